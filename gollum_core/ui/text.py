"""Shows text as it is. Streamlit's own messages would read a SMILES as Markdown."""

import html
from datetime import datetime
from typing import Literal

import streamlit as st

Tone = Literal[
    "plain",
    "quiet",
    "line",
    "label",
    "centred",
    "title",
    "heading",
    "sample",
    "info",
    "good",
    "warning",
    "error",
]
_ROLES = {
    "error": ' role="alert"',
    "title": ' role="heading" aria-level="1"',
    "heading": ' role="heading" aria-level="2"',
}


def say(text: str, tone: Tone = "plain", *, lead: str = "") -> None:
    """A paragraph, after a `lead` in bold."""
    start = f"<b>{html.escape(lead)}</b> " if lead else ""
    role = _ROLES.get(tone, "")
    st.html(f'<div class="say {tone}"{role}>{start}{html.escape(text)}</div>')


def local_time(stored: str) -> str:
    try:
        return f"{datetime.fromisoformat(stored).astimezone():%d %b %Y, %H:%M}"
    except ValueError:
        return stored
