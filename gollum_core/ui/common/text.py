"""Shows text as it is. Streamlit's own messages would read a SMILES as Markdown."""

import html
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Literal

import streamlit as st

from gollum_core.errors import GollumError
from gollum_core.utils.wording import Tone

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
