"""Small arrangements that several pages share."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gollum_core.campaign.columns.parameters import Parameter
from gollum_core.campaign.records.state import State
from gollum_core.sheets.cells.amounts import read_amount, write_amount
from gollum_core.sheets.table import tidy
from gollum_core.ui.common.session import Opened
from gollum_core.utils.paths import app_folder
from gollum_core.utils.wording import shortened


@st.cache_resource(show_spinner=False)
def component(name: str, *, isolated: bool = True) -> Callable[..., Any]:
    """A widget of our own, from its script and its style sheet in `assets/`."""
    css, js = ((app_folder() / "assets" / f"{name}.{e}").read_text("utf-8") for e in ("css", "js"))
    return st.components.v2.component(name, css=css, js=js, isolate_styles=isolated)


def row(key: str | None = None) -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", wrap=False, key=key)


def action(
    campaign: Opened, label: str, event: str, edit: Callable[..., State], *arguments: Any
) -> None:
    """A button that saves `edit(state, *arguments)`."""
    key = campaign.key(label, repr(arguments))
    st.button(label, key=key, on_click=campaign.change, args=(event, edit, *arguments))


def number(
    campaign: Opened,
    label: str,
    value: float | None,
    event: str,
    edit: Callable[[State, float | None], State],
    *,
    about: object = "",
    placeholder: str = "",
    unit: str = "",
) -> None:
    """A narrow box that may be empty. `about` tells it from others with its label.

    The value is in `unit`. The box shows that, and converts what is typed in another.
    """

    def save(state: State, text: str) -> State:
        return edit(state, read_amount(text, unit) if tidy(text) else None)

    # Streamlit's number box cannot be emptied once it has a value.
    st.text_input(
        label,
        "" if value is None else write_amount(value, unit),
        placeholder=placeholder or unit,
        label_visibility="collapsed",
        width=110,
        **campaign.saving(f"{label}-{hash(about)}", value, event, save),
    )


def in_order(levels: Iterable[str], parameter: Parameter) -> list[str]:
    """With L2 before L10. Amounts are in order already."""

    def key(level: str) -> str:
        return re.sub("[0-9]+", lambda digits: digits[0].zfill(9), level.lower())

    return list(levels) if parameter.numeric else sorted(levels, key=key)


def labels(levels: Iterable[str]) -> Callable[[str], str]:
    """Short labels for a menu. Streamlit finds the choice by its label, so no two are alike."""
    whole: Sequence[str] = list(levels)
    short = {level: shortened(level, 60) or "(blank)" for level in whole}
    unique = len(set(short.values())) == len(short)
    return lambda level: short.get(level, level) if unique else level or "(blank)"
