"""Asking for experiments, and following the fit."""

import itertools

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gollum_core.campaign.records import MAX_BATCH
from gollum_core.campaign.snapshot import Request
from gollum_core.errors import GollumError, counted
from gollum_core.sheets.numbers import write_number
from gollum_core.ui.advanced import advanced, model_question
from gollum_core.ui.session import Opened, lab
from gollum_core.ui.text import say

_DEFAULT_BATCH = 8
_TICK = 0.2


def heading(campaign: Opened) -> None:
    state = campaign.state
    values, goal = state.values(), state.setup.goal
    facts = [counted(len(values), "result")]
    if values:
        best = max(values) if goal.direction == "max" else min(values)
        facts.append(f"best {goal.result} so far {write_number(float(f'{best:.4g}'))}")
    facts.append(counted(campaign.snapshot.space.count(), "candidate"))
    say("· " + " · ".join(facts), "title", lead=state.setup.name)


def controls(campaign: Opened) -> DeltaGenerator:
    """Show the button, and return the place beside it where progress goes."""
    key = f"batch-{campaign.id}"

    def start() -> None:
        try:
            lab().suggest(campaign.id, Request(st.session_state[key]))
        except GollumError as error:
            st.session_state["not started"] = str(error)

    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="controls"):
        say("How many", "label")
        st.number_input(
            "How many experiments",
            1,
            MAX_BATCH,
            _DEFAULT_BATCH,
            key=key,
            persist_state="session",
            label_visibility="collapsed",
            width=120,
        )
        st.button("Suggest experiments", type="primary", on_click=start)
        advanced(campaign)
        beside = st.container()
    with st.container():
        model_question(campaign)
        if problem := st.session_state.pop("not started", None) or lab().round(campaign.id).error:
            say(problem, "error")
    return beside


def news(campaign_id: str) -> object:
    """Changes whenever background work has something new to show."""
    work = lab().round(campaign_id)
    return work.active(), work.error, lab().views.get(campaign_id)


def follow(campaign_id: str, drawn: object) -> None:
    """Show the fit's progress, and redraw the page when there is news since it was `drawn`."""
    active = lab().round(campaign_id).active()
    waiting_long = active == ["map"] and not lab().umap_ready()
    busy = active or news(campaign_id) != drawn
    ticks = itertools.count()

    @st.fragment(run_every=(1.0 if waiting_long else _TICK) if busy else None)
    def watch() -> None:
        fit = lab().round(campaign_id).jobs.get("fit")
        if fit and fit.active and next(ticks):
            # Waiting here, and not for the next tick, shows the suggestions as soon as they exist.
            fit.finished.wait(0.9 * _TICK)
        if news(campaign_id) != drawn:
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            if fit and fit.active:
                st.progress(min(1.0, fit.share), fit.step)
                st.button("Cancel", on_click=lab().cancel, args=(campaign_id,))

    watch()
