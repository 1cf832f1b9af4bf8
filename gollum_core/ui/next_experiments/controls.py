"""The top of the page: where the campaign stands, and asking for experiments."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gollum_core.campaign.edits.bench.plates import add_own
from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.questions.asked import open_questions
from gollum_core.campaign.records.plans import MAX_BATCH
from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.scope import scope_of
from gollum_core.campaign.space.candidates import counted_candidates
from gollum_core.insight.scope import best_overall, most_tried
from gollum_core.insight.wording import best_measured, best_predicted
from gollum_core.ui.common import questions
from gollum_core.ui.common.fitting import show_obstacles
from gollum_core.ui.common.session import Opened, lab, start
from gollum_core.ui.common.widgets import in_order, labels, row, say
from gollum_core.ui.next_experiments.model_settings import model_settings
from gollum_core.utils.wording import counted


def heading(campaign: Opened) -> None:
    state, snapshot, view = campaign.state, campaign.snapshot, campaign.view
    results = counted(len(state.values()), "result")
    space = snapshot.space
    candidates = (
        "any setting in the ranges" if space.has_ranges else counted_candidates(space.count())
    )
    say(f"· {results} · {candidates}", "title", lead=state.setup.name)
    with st.container(key="standing", gap=None):
        if scope := scope_of(snapshot):
            say(most_tried(scope), "line", lead="Most tried:")
            best = best_overall(scope, view.survey)
        else:
            say(best_measured(state, snapshot), "line", lead="Best measured:")
            best = best_predicted(snapshot, view.survey)
        verdict = view.verdict(snapshot.goal.result)
        lead = "Best predicted:"
        if best and verdict and verdict.kind in ("guesses", "too few"):
            best = "none yet, until the model has shown that it can predict"
        elif best and not campaign.is_surveyed():
            lead = "Best predicted (older than the last change):"
        elif best and view.remembers(snapshot.goal.result):
            lead = "Best predicted, going by earlier campaigns:"
        say(best or "after a fit", "line", lead=lead)


def controls(campaign: Opened) -> DeltaGenerator:
    """Show the button, and return the place beside it where progress goes."""
    key, asked = f"batch-{campaign.id}", open_questions(campaign.state)

    def suggest(repeats_only: bool = False) -> None:
        start(lab().suggest, campaign.id, st.session_state[key], repeats_only=repeats_only)

    with row("controls"):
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
        st.button("Suggest experiments", type="primary", on_click=suggest, disabled=bool(asked))
        _own_idea(campaign)
        model_settings(campaign)
        beside = st.container()
    with st.container():
        questions.ask(campaign, asked)
        show_obstacles(campaign)
        if campaign.state.values() and not campaign.snapshot.space.count():
            say(
                "No candidates are left. Add levels on the Space page, or check your best runs.",
                "info",
            )
            st.button("Repeat the best runs", on_click=lambda: suggest(repeats_only=True))
    return beside


def _own_idea(campaign: Opened) -> None:
    popover = st.popover("Add your own", type="tertiary", key="own idea", on_change="rerun")
    if not popover.open:
        return
    key, parameters = campaign.form_key("idea"), campaign.snapshot.parameters

    def add() -> None:
        cells = {p.name: st.session_state[f"{key} {i}"] or "" for i, p in enumerate(parameters)}
        st.session_state["own idea"] = False
        if campaign.submit("Added an idea", add_own, cells):
            start(lab().suggest, campaign.id, None)

    with popover, st.form(key, border=False, width=420):
        say("It gets a well and a prediction, and stays through later fits.", "quiet")
        for index, parameter in enumerate(parameters):
            with row():
                with st.container(width=140):
                    say("", lead=str(readable(parameter)))
                _level_box(parameter, f"Level of parameter {index + 1}", f"{key} {index}")
        st.form_submit_button("Add to the plate", on_click=add)


def _level_box(parameter: Parameter, label: str, key: str) -> None:
    if (span := parameter.span) and parameter.given is None:
        ends = f"{span.lowest:g} to {span.highest:g}"
        st.text_input(label, placeholder=ends, key=key, label_visibility="collapsed")
        return
    st.selectbox(
        label,
        in_order(parameter.usable, parameter),
        0 if len(parameter.usable) == 1 else None,
        labels(parameter.usable),
        key=key,
        accept_new_options=parameter.numeric,
        label_visibility="collapsed",
    )
