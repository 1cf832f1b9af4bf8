"""Plain parts of a page: text, rows, long lists, menus, and the widgets that `assets/` draws.

`say` shows text as it is. Streamlit's own messages would read a SMILES as Markdown.
"""

import html
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, Literal, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.snapshot.names import readable
from gollum_core.errors import GollumError
from gollum_core.sheets.formats.workbook import SeveralSheetsError
from gollum_core.sheets.read import read_sheet
from gollum_core.sheets.table import Sheet
from gollum_core.utils.paths import app_folder
from gollum_core.utils.wording import Tone, shortened

Item = TypeVar("Item")
_ROLES = {
    "error": ' role="alert"',
    "title": ' role="heading" aria-level="1"',
    "heading": ' role="heading" aria-level="2"',
}
Style = Tone | Literal["line", "label", "centred", "title", "heading", "sample", "error"]


def say(
    text: str, tone: Style = "plain", *, lead: str = "", data: Mapping[str, str] | None = None
) -> None:
    """A paragraph, after a `lead` in bold. `data` is for the page's scripts."""
    start = f"<b>{html.escape(lead)}</b> " if lead else ""
    attributes = _ROLES.get(tone, "")
    for name, value in (data or {}).items():
        attributes += f' data-{name}="{html.escape(value)}"'
    st.html(f'<div class="say {tone}"{attributes}>{start}{html.escape(text)}</div>')


@contextmanager
def showing_errors() -> Iterator[None]:
    """A fault that the chemist can put right ends the block, and is shown in its place."""
    try:
        yield
    except GollumError as error:
        say(str(error), "error")


def local_time(stored: str) -> str:
    try:
        return f"{datetime.fromisoformat(stored).astimezone():%d %b %Y, %H:%M}"
    except ValueError:
        return stored


@st.cache_resource(show_spinner=False)
def component(name: str, *, isolated: bool = True) -> Callable[..., Any]:
    """A widget of our own, from its script and its style sheet in `assets/`."""
    css, js = ((app_folder() / "assets" / f"{name}.{e}").read_text("utf-8") for e in ("css", "js"))
    return st.components.v2.component(name, css=css, js=js, isolate_styles=isolated)


def row(key: str | None = None) -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", wrap=False, key=key)


def labelled_row(*, wrap: bool = True) -> DeltaGenerator:
    """A row in which a button lines up with boxes that have their labels above them."""
    return st.container(horizontal=True, vertical_alignment="bottom", wrap=wrap)


def paged(items: Sequence[Item], size: int, key: str) -> Sequence[Item]:
    """Show the page numbers of a long list, and return the items on the chosen page."""
    with st.container():
        pages = math.ceil(len(items) / size)
        page = st.pagination(pages, key=f"{key}-{pages}") if pages > 1 else 1
    return items[(page - 1) * size : page * size]


def in_order(levels: Iterable[str], parameter: Parameter) -> list[str]:
    """With L2 before L10. Amounts are in order already."""

    def key(level: str) -> str:
        return re.sub("[0-9]+", lambda digits: digits[0].zfill(9), level.lower())

    return list(levels) if parameter.numeric else sorted(levels, key=key)


def labels(levels: Iterable[str]) -> Callable[[str], str]:
    """Short labels for a menu. Streamlit finds the choice by its label, so no two are alike."""
    short = {level: shortened(level, 60) or "(blank)" for level in levels}
    if len(set(short.values())) < len(short):
        return lambda level: level or "(blank)"
    return lambda level: short.get(level, level)


def chosen_sheet(data: bytes) -> Sheet | None:
    """The file's table, once the chemist has chosen among a workbook's sheets."""
    try:
        return read_sheet(data)
    except SeveralSheetsError as several:
        tab = st.selectbox("Which sheet holds the runs?", several.names, index=None)
        return None if tab is None else read_sheet(data, tab)


def menu_words(headers: Sequence[str]) -> Callable[[str], str]:
    """Streamlit finds a choice by its label, so headers that read alike stay as they are."""
    words = {header: readable(header).words for header in headers}
    return words.__getitem__ if len(set(words.values())) == len(words) else str
