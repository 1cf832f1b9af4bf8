"""Caps on the wells that a level gets: for each level of a parameter, or for a scarce one."""

import streamlit as st

from gollum_core.campaign.edits.bench import plates
from gollum_core.campaign.records.plans import MAX_BATCH
from gollum_core.campaign.state import State
from gollum_core.ui.common.saving import edit_button
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.widgets import in_order, labelled_row, labels, row, say
from gollum_core.utils.wording import counted

_MOST_TO_LIST = 2_000


def well_caps(campaign: Opened) -> None:
    plan = plates.plan_of(campaign.state)
    caps = [(name, "", most) for name, most in plan.most_wells.items()]
    caps += [(name, *cap) for name, own in plan.scarce.items() for cap in own.items()]
    _new_cap(campaign)
    with st.container():
        for name, level, most in caps:
            with row():
                event = f"Lifted the cap on wells of {level or name}"
                edit_button(campaign, "Lift", event, _set_cap, name, level, None)
                which = f"{name} {level}" if level else f"each level of {name}"
                say(f"At most {counted(most, 'well')} for {which}.")


def _set_cap(state: State, name: str, level: str, most: int | None) -> State:
    """A blank level stands for each of them."""
    if level:
        return plates.set_scarce(state, name, level, most)
    return plates.set_most_wells(state, name, most)


def _new_cap(campaign: Opened) -> None:
    key = campaign.form_key("well cap")
    with labelled_row():
        name = st.selectbox("Cap the wells of", list(campaign.parameters), key=key, width=200)
        if name is None:
            return
        parameter = campaign.parameters[name]
        offered = () if parameter.span else parameter.usable[:_MOST_TO_LIST]
        levels = in_order(filter(None, offered), parameter)
        label = labels(levels)
        words = {"": "each level"} | {level: label(level) for level in levels}
        level_key, most_key = f"{key} level of {name}", f"{key} most"
        st.selectbox(
            "For the level", list(words), format_func=words.__getitem__, key=level_key, width=200
        )
        st.number_input("Most wells", 1, MAX_BATCH, 2, key=most_key, width=90)

        def add() -> None:
            level, most = st.session_state[level_key], st.session_state[most_key]
            campaign.change(f"Capped the wells of {level or name}", _set_cap, name, level, most)

        st.button("Cap", on_click=add)
