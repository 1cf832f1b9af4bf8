"""Menus that rename or delete a parameter or a level. Each closes once its change is saved."""

from collections.abc import Callable

import streamlit as st

from gollum_core.campaign.edits.naming import levels, parameters
from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.sheets.table import tidy
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.widgets import labelled_row, say
from gollum_core.utils.wording import shortened


def chosen_parameter(campaign: Opened) -> str:
    return st.selectbox("Parameter", list(campaign.parameters), key=_choice_key(campaign))


def _choice_key(campaign: Opened) -> str:
    return f"parameter-{campaign.id}"


def parameter_menu(campaign: Opened, name: str) -> None:
    key = campaign.form_key(f"menu of {name}")
    menu = st.popover("Rename or delete", key=key, on_change="rerun")
    if not menu.open:
        return
    stays = parameters.why_parameter_stays(campaign.state, name)
    label, done = ("Ignore it", "Ignored") if stays else ("Delete it", "Deleted")

    def rename(new: str) -> None:
        event = f"Renamed the parameter {name} to {new}"
        if campaign.submit(event, parameters.rename_parameter, name, new):
            st.session_state[_choice_key(campaign)] = new

    def delete() -> None:
        campaign.submit(f"{done} the parameter {name}", parameters.delete_parameter, name)

    with menu:
        _renaming(key, name, rename)
        say(stays or "Its rules and the drafts go with it. History can undo that.", "quiet")
        st.button(label, f"{key} delete", on_click=delete)


def level_menu(campaign: Opened, parameter: Parameter, level: str) -> None:
    name, short = parameter.name, shortened(level, 40)
    key = campaign.form_key(f"menu of {hash((name, level))}")
    menu = st.popover("Edit", key=key, on_change="rerun")
    if not menu.open:
        return
    stays = levels.why_level_stays(campaign.state, name, level)
    label, done = ("Withdraw it", "Withdrew") if stays else ("Delete it", "Deleted")

    def rename(new: str) -> None:
        event = f"Renamed {short} to {shortened(new, 40)}"
        campaign.submit(event, levels.rename_level, name, level, new)

    def delete() -> None:
        campaign.submit(f"{done} {short}", levels.delete_level, name, level)

    with menu:
        if levels.can_rename(parameter, level):
            _renaming(key, level, rename)
        say(stays or "Drafts that have it go with it. History can undo that.", "quiet")
        st.button(label, f"{key} delete", on_click=delete)


def _renaming(key: str, name: str, rename: Callable[[str], None]) -> None:
    with st.form(f"{key} form", border=False), labelled_row(wrap=False):
        st.text_input("New name", name, key=f"{key} name", width=300)
        st.form_submit_button(
            "Rename", on_click=lambda: rename(tidy(st.session_state[f"{key} name"]))
        )
