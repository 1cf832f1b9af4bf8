"""The model's settings, which a chemist need never open."""

from typing import Any

import streamlit as st

from gollum_core.campaign.edits.model import set_advanced
from gollum_core.campaign.records.methods import ACQUISITION_NAMES, ACQUISITIONS, METHODS, PLACES
from gollum_core.campaign.records.model_settings import MAX_SEED
from gollum_core.campaign.records.state import State
from gollum_core.ui.common.saving import Field
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.text import say
from gollum_core.ui.next_experiments.language_model import model_choice
from gollum_core.utils.progress import duration

_SHARES = (0.1, 0.25, 0.5, 1.0)


def model_settings(campaign: Opened) -> None:
    # Drawing the widgets only while they are seen keeps the page quick.
    popover = st.popover("Advanced", type="tertiary", key="advanced", on_change="rerun")
    if popover.open:
        with popover:
            _settings(campaign)


def _settings(campaign: Opened) -> None:
    setup = campaign.state.setup
    method = setup.capabilities

    def field(setting: str, words: str) -> Field:
        return Field(campaign, getattr(setup, setting), f"Changed the {words}", _set, setting)

    with st.container(width=430):
        field("method", "method").menu("Method", METHODS, lambda name: METHODS[name].label)
        say(f"{method.about} {_time(campaign)}", "quiet")
        if method.adapts_blocks:
            shares = sorted({*_SHARES, setup.adapted_share})
            with st.container(horizontal=True):
                share = field("adapted_share", "share of finetuned blocks")
                share.menu("Share of blocks to finetune", shares, "{:.0%}".format)
                place = field("adapted_place", "place of the finetuned blocks")
                place.menu("Counted from the", PLACES)
        if method.learns:
            about = f"In order: {', '.join(ACQUISITION_NAMES.values())}."
            picking = field("acquisition", "way of picking")
            picking.menu("How to pick", ACQUISITIONS, ACQUISITIONS.__getitem__, help=about)
        if method.reads != "nothing":
            model_choice(campaign)
        about = "The same data, settings and seed give the same suggestions."
        seed = field("seed", "seed")
        seed.box(st.number_input, "Seed", min_value=0, max_value=MAX_SEED, help=about)
        if (survey := campaign.view.survey) and (strength := survey.strength) is not None:
            say(f"Held-out results set the last finetuning to {strength:.0%} strength.", "quiet")


def _set(state: State, setting: str, value: Any) -> State:
    return set_advanced(state, **{setting: value})


def _time(campaign: Opened) -> str:
    cost = campaign.cost
    first = f", and {duration(cost.reading)} more the first time" if cost.reading > 5 else ""
    return f"A suggestion takes about {duration(cost.fit)}{first}."
