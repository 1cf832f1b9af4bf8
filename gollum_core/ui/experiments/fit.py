"""Asking for experiments, and following the fit."""

import itertools

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gollum_core.campaign.questions.asked import open_questions
from gollum_core.campaign.records.plans import MAX_BATCH
from gollum_core.campaign.space.candidates import counted_candidates
from gollum_core.insight.standing import best_measured, best_predicted
from gollum_core.ui.common import questions, session
from gollum_core.ui.common.session import Opened, lab, start_fit
from gollum_core.ui.common.text import say
from gollum_core.ui.experiments.advanced import advanced
from gollum_core.ui.experiments.bench import own_idea
from gollum_core.ui.experiments.language_model import model_question
from gollum_core.utils.wording import counted

_TICK = 0.2


def ready_campaign() -> Opened:
    """The open campaign. If it cannot be fitted yet, the page asks for what it lacks and ends."""
    campaign = session.open_campaign()
    # A result that raises a question must not take away the table that it is typed into.
    if not campaign.state.bench() and (asked := open_questions(campaign.state)):
        say("", "title", lead=campaign.state.setup.name)
        session.show_refusal()
        questions.ask(campaign, asked)
        st.stop()
    if not campaign.state.setup.named("parameter"):
        say("This campaign has no parameter yet.", "info")
        session.link("space", "Add parameters")
        st.stop()
    return campaign


def heading(campaign: Opened) -> None:
    state = campaign.state
    snapshot, view = campaign.snapshot, campaign.view
    facts = [counted(len(state.values()), "result"), counted_candidates(snapshot.space.count())]
    say("· " + " · ".join(facts), "title", lead=state.setup.name)
    with st.container(key="standing", gap=None):
        say(best_measured(state, snapshot), "line", lead="Best measured:")
        best = best_predicted(snapshot, view.survey)
        late = best and view.survey and view.survey.digest != snapshot.digest
        lead = f"Best predicted{' (older than the last change)' * bool(late)}:"
        if (
            best
            and (verdict := view.verdict(snapshot.goal.result))
            and verdict.kind in ("guesses", "too few")
        ):
            best, lead = (
                "none yet, until the model has shown that it can predict",
                "Best predicted:",
            )
        say(best or "after a fit", "line", lead=lead)


def controls(campaign: Opened) -> DeltaGenerator:
    """Show the button, and return the place beside it where progress goes."""
    key, asked = f"batch-{campaign.id}", open_questions(campaign.state)

    def start() -> None:
        start_fit(campaign.id, st.session_state[key])

    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="controls"):
        say("How many", "label")
        st.number_input(
            "How many experiments",
            1,
            MAX_BATCH,
            campaign.state.setup.plate.size,
            key=key,
            persist_state="session",
            label_visibility="collapsed",
            width=120,
        )
        st.button("Suggest experiments", type="primary", on_click=start, disabled=bool(asked))
        own_idea(campaign)
        advanced(campaign)
        beside = st.container()
    with st.container():
        questions.ask(campaign, asked)
        model_question(campaign)
        if problem := st.session_state.pop("not started", None) or lab().round(campaign.id).error:
            say(problem, "error")
        if campaign.state.values() and not campaign.snapshot.space.count():
            say(
                "No candidates are left. Add levels on the Space page, or check your best runs.",
                "info",
            )
            st.button("Repeat the best runs", on_click=_repeat, args=(campaign, key))
    return beside


def _repeat(campaign: Opened, key: str) -> None:
    start_fit(campaign.id, st.session_state[key], repeats_only=True)


def news(campaign_id: str) -> object:
    """Changes whenever background work has something new to show."""
    rounds = lab().round(campaign_id), lab().replaying(campaign_id)
    return [(work.active(), work.error) for work in rounds], lab().views.get(campaign_id)


def follow(campaign_id: str, drawn: object, *, replay: bool = False) -> None:
    """Show the progress, and redraw the page when there is news since it was `drawn`."""
    active = lab().round(campaign_id).active()
    replaying = replay and bool(lab().replaying(campaign_id).active())
    waiting_long = replaying or (active == ["map"] and not lab().umap_ready())
    busy = active or replaying or news(campaign_id) != drawn
    ticks = itertools.count()

    @st.fragment(run_every=(1.0 if waiting_long else _TICK) if busy else None)
    def watch() -> None:
        job, cancel = lab().round(campaign_id).jobs.get("fit"), lab().cancel
        if job and job.active and next(ticks):
            # Waiting here, and not for the next tick, shows the suggestions as soon as they exist.
            job.finished.wait(0.9 * _TICK)
        if news(campaign_id) != drawn:
            st.rerun()
        if replaying:
            job, cancel = lab().replaying(campaign_id).jobs.get("replay"), lab().cancel_replay
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            if job and job.active:
                st.progress(min(1.0, job.share), job.step)
                st.button("Cancel", on_click=cancel, args=(campaign_id,))

    watch()
