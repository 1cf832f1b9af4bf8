"""Rows, long lists, menus, the choice of a sheet, and the widgets that `assets/` draws."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.sheets.formats.workbook import SeveralSheetsError
from gollum_core.sheets.read import read_sheet
from gollum_core.sheets.table import Sheet
from gollum_core.utils.paths import app_folder
from gollum_core.utils.wording import shortened

Item = TypeVar("Item")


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
