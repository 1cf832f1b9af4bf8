"""What matters, whether to trust it, the replay and the report."""

from collections.abc import Iterable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gollum_core.campaign.records.plans import MAX_BATCH
from gollum_core.figures import checks, matters
from gollum_core.figures.common import plot_config
from gollum_core.figures.parts import Block, Chart, Heading, Subject, Text
from gollum_core.figures.report import report_page
from gollum_core.insight.table import predictions_table
from gollum_core.sheets.write import to_csv_file
from gollum_core.ui.common import widgets
from gollum_core.ui.common.downloads import file_name
from gollum_core.ui.common.session import Opened, lab, start
from gollum_core.ui.common.text import say
from gollum_core.ui.experiments.language_model import model_question
from gollum_core.utils.wording import counted


def heading(campaign: Opened) -> tuple[Subject, DeltaGenerator]:
    """Show the page's top, and return what the page is about and the place for progress."""
    state, view, active = campaign.state, campaign.view, lab().round(campaign.id).active()
    results = state.setup.measured_aims()
    result = results[0]
    current = view.survey is not None and view.survey.digest == campaign.snapshot.digest
    with widgets.row("controls"):
        say(f"· {counted(len(state.values()), 'result')}", "title", lead=state.setup.name)
        if len(results) > 1:
            result = st.selectbox("Result", results, label_visibility="collapsed", width=200)
        if not active and not (current and view.map and view.verdict(result)):
            st.button(
                "Update the model" if view.survey else "Fit the model",
                type="primary",
                help="Your drafts stay as they are.",
                on_click=start,
                args=(partial(lab().study, campaign.id),),
            )
        _downloads(campaign, busy=bool(active) and lab().umap_ready())
    with st.container():
        progress = st.container()
        model_question(campaign)
        errors = (work(campaign.id).error for work in (lab().round, lab().replaying))
        if problem := st.session_state.pop("not started", None) or next(filter(None, errors), None):
            say(problem, "error")
        if {"survey", "verdict"} & set(active):
            say("Checking how well the model predicts results it has not seen…", "info")
        elif view.survey and not current and not active:
            changed = "Results or settings have changed since the model was fitted."
            say(changed, "warning", lead="The predictions are older than the data.")
    return Subject(state, campaign.snapshot, view, result), progress


def _downloads(campaign: Opened, *, busy: bool) -> None:
    state, view = campaign.state, campaign.view
    button = partial(st.download_button, icon=":material/download:", on_click="ignore")
    button(
        "Report",
        lambda: report_page(state, view).encode(),
        file_name(campaign, "report", "html"),
        help="One file that opens in any browser, offline, and prints.",
        disabled=busy,
    )
    button(
        "All predictions",
        lambda: to_csv_file(predictions_table(state, view)),
        file_name(campaign, "predictions", "csv"),
        help="Every run and scored candidate, with its place on the map.",
        disabled=busy or not view.survey,
    )


def show(*parts: Iterable[Block]) -> None:
    for block in (block for part in parts for block in part):
        if isinstance(block, Heading):
            say("", "heading", lead=block.text)
        elif isinstance(block, Text):
            say(block.text, block.tone, lead=block.lead)
        elif isinstance(block, Chart):
            st.plotly_chart(block.figure, config=plot_config(block.name), key=f"chart {block.name}")
        else:
            st.html(block.html())


def what_matters(subject: Subject) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        show(matters.importance(subject), matters.effects(subject))
    with right:
        _pairs(subject)
        show(matters.never_tried(subject))
        advanced = st.expander("Advanced: the paper's diagnostics", key="more", on_change="rerun")
        if advanced.open:
            with advanced:
                show(matters.diagnostics(subject))


def _pairs(subject: Subject) -> None:
    names = [parameter.name for parameter in subject.snapshot.parameters]
    if len(names) < 2:
        return
    show([Heading("Two parameters together")])
    with widgets.row():
        first, second = (
            names.index(st.selectbox(label, names, place, label_visibility="collapsed"))
            for label, place in zip(
                ("First parameter", "Second parameter"), matters.leading_pair(subject), strict=True
            )
        )
        trusted = subject.view.trusts(subject.result)
        predicted = trusted and st.toggle("Predicted", True)
    if first == second:
        say("Choose two different parameters.", "quiet")
    else:
        show(matters.pairs(subject, first, second, predicted=predicted))


def trust(subject: Subject) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        show(checks.cross_validation(subject), checks.typing_errors(subject))
    with right:
        show(checks.progress(subject), checks.track_record(subject))


def replay(campaign: Opened, subject: Subject) -> None:
    say(
        "How soon would the best of your measured runs have been found? The replay hides your "
        "results, and gives each back only when a method picks that run. It says the most for a "
        "fully measured screen, and takes a minute or more."
    )
    with widgets.row():
        say("Runs a round", "label")
        size = campaign.state.setup.plate.size
        batch = st.number_input(
            "Runs a round", 1, MAX_BATCH, size, label_visibility="collapsed", width=120
        )
        st.button(
            "Start the replay",
            type="primary",
            disabled=bool(lab().replaying(campaign.id).active()),
            on_click=start,
            args=(partial(lab().replay, campaign.id, batch),),
        )
    with st.container(width=900):
        show(checks.replay(subject))
