"""The model's settings, which a chemist need never open."""

from typing import Any

import streamlit as st

from gollum_core.campaign.edits.model import set_advanced
from gollum_core.campaign.records.methods import ACQUISITION_NAMES, ACQUISITIONS, METHODS, PLACES
from gollum_core.campaign.records.model_settings import MAX_SEED
from gollum_core.campaign.records.state import State
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.text import say
from gollum_core.ui.experiments.language_model import model_choice
from gollum_core.utils.progress import duration

_SHARES = (0.1, 0.25, 0.5, 1.0)


def advanced(campaign: Opened) -> None:
    # Drawing the widgets only while they are seen keeps the page quick.
    popover = st.popover("Advanced", type="tertiary", key="advanced", on_change="rerun")
    if popover.open:
        with popover:
            _settings(campaign)


def _settings(campaign: Opened) -> None:
    setup = campaign.state.setup
    method = setup.capabilities

    def saving(setting: str, words: str) -> dict[str, Any]:
        def edit(state: State, value: Any) -> State:
            return set_advanced(state, **{setting: value})

        return campaign.saving(setting, getattr(setup, setting), f"Changed the {words}", edit)

    with st.container(width=430):
        st.selectbox(
            "Method",
            list(METHODS),
            list(METHODS).index(setup.method),
            lambda name: METHODS[name].label,
            **saving("method", "method"),
        )
        say(f"{method.about} {_time(campaign)}", "quiet")
        if method.adapts_blocks:
            shares = sorted({*_SHARES, setup.adapted_share})
            with st.container(horizontal=True):
                st.selectbox(
                    "Share of blocks to finetune",
                    shares,
                    shares.index(setup.adapted_share),
                    "{:.0%}".format,
                    **saving("adapted_share", "share of finetuned blocks"),
                )
                st.selectbox(
                    "Counted from the",
                    PLACES,
                    PLACES.index(setup.adapted_place),
                    **saving("adapted_place", "place of the finetuned blocks"),
                )
        if method.learns:
            st.selectbox(
                "How to pick",
                list(ACQUISITIONS),
                list(ACQUISITIONS).index(setup.acquisition),
                ACQUISITIONS.__getitem__,
                help=f"In order: {', '.join(ACQUISITION_NAMES.values())}.",
                **saving("acquisition", "way of picking"),
            )
        if method.reads != "nothing":
            model_choice(campaign)
        st.number_input(
            "Seed",
            0,
            MAX_SEED,
            setup.seed,
            help="The same data, settings and seed give the same suggestions.",
            **saving("seed", "seed"),
        )
        if (survey := campaign.view.survey) and (strength := survey.strength) is not None:
            say(f"Held-out results set the last finetuning to {strength:.0%} strength.", "quiet")


def _time(campaign: Opened) -> str:
    cost = campaign.cost
    first = f", and {duration(cost.reading)} more the first time" if cost.reading > 5 else ""
    return f"A suggestion takes about {duration(cost.fit)}{first}."
