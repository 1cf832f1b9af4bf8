"""The zones of a plate: how many, of rows or columns, and the level of each."""

from dataclasses import replace
from functools import partial
from typing import Any, get_args

import streamlit as st

from gollum_core.campaign.edits.bench import plates, zoning
from gollum_core.campaign.records.plans import MAX_ZONES, Along, Zones, wells_in_a_row
from gollum_core.campaign.state import State
from gollum_core.ui.common.saving import Field
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.widgets import in_order, labels, row, say
from gollum_core.ui.space.amounts import setting_box

MOST_TO_LIST = 200
MODELS_PICK = "model's pick"
_EVENT = "Changed the zones"


def zones(campaign: Opened, now: Zones) -> None:
    size, parameter = campaign.state.setup.plate.size, campaign.parameters[now.parameter]

    def changed(state: State, field: str, value: Any) -> State:
        return plates.set_zones(state, replace(now, **{field: value}))

    def set_count(state: State, count: int) -> State:
        return changed(state, "levels", (*now.levels, *[None] * count)[:count])

    def set_level(state: State, place: int, level: str | None) -> State:
        levels = (*now.levels[:place], level or None, *now.levels[place + 1 :])
        return changed(state, "levels", levels)

    def set_amount(place: int, state: State, level: str | None) -> State:
        return set_level(state, place, level)

    offered = [*parameter.usable[:MOST_TO_LIST], *now.levels]
    levels = in_order(dict.fromkeys(filter(None, offered)), parameter)
    label = labels(levels)
    words = {"": "as the model picks"} | {level: label(level) for level in levels}
    blocks = zoning.blocks(now, wells_in_a_row(size))
    with st.container(border=True):
        with row():
            count = Field(campaign, len(now.levels), _EVENT, set_count)
            count.menu("Number of zones", range(2, MAX_ZONES + 1), bare=True, width=80)
            say("zones of whole", "label")
            along = Field(campaign, now.along, _EVENT, changed, "along")
            along.menu("Zones are made of", get_args(Along), bare=True, width=120)
        with st.container(horizontal=True, vertical_alignment="center"):
            for place, level in enumerate(now.levels):
                zone = f"Zone {place + 1}"
                if parameter.span:
                    say(zone, "label")
                    edit = partial(set_amount, place)
                    setting_box(campaign, parameter, level, _EVENT, edit, zone, MODELS_PICK)
                else:
                    field = Field(campaign, level or "", _EVENT, set_level, place)
                    field.menu(zone, words, words.__getitem__, width=170)
        if blocks:
            where = ", ".join(block.describe() for block in blocks)
            say(f"With {size} wells, they are {where}.", "quiet")
