"""Telling the chemist why something was not saved, beside the widget that it came from."""

import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from gollum_core.errors import GollumError
from gollum_core.ui.common.widgets import say


@dataclass(frozen=True)
class _Refusal:
    id: str
    message: str
    box: str


def refusal_counts() -> Counter[str]:
    """How often each box has been refused in this tab."""
    counts: Counter[str] = st.session_state.setdefault("refusals", Counter())
    return counts


def refuse(message: str, box: str = "") -> None:
    """Show why an entry was not taken, and put its widget back to what is stored.

    `box` is how the widget's key begins. Without it, all widgets are put back, and the message
    goes beside what was last pressed.
    """
    st.session_state["refusal"] = _Refusal(uuid.uuid4().hex, message, box)
    refusal_counts()[box] += 1


def attempt(action: Callable[..., None], *arguments: object) -> None:
    try:
        action(*arguments)
    except GollumError as error:
        refuse(str(error))


def clear_refusal(box: str) -> None:
    if (refusal := st.session_state.get("refusal")) and refusal.box == box:
        del st.session_state["refusal"]


def show_refusal() -> None:
    """`assets/refusal.js` moves it to its box, and takes it away once the chemist has gone on."""
    # The container is always there, so that what follows it keeps its place and its focus.
    with st.container(key="refusal"):
        if refusal := st.session_state.get("refusal"):
            about = {"refusal": refusal.id, "box": refusal.box}
            say(refusal.message, "error", lead="Not saved.", data=about)
