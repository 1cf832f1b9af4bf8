"""The Insights page: the scope, what matters, whether to trust it, the replay and the report."""

from collections.abc import Iterable
from functools import partial
from itertools import chain

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gollum_core.campaign.records.plans import MAX_BATCH
from gollum_core.figures import checks, matters, scope
from gollum_core.figures.blocks import Block, Chart, Heading, Text
from gollum_core.figures.report.runs_table import FILES, runs_file
from gollum_core.figures.style import plot_config
from gollum_core.insight.coverage import names_of
from gollum_core.insight.predictions_table import predictions_table
from gollum_core.insight.rounds import entries_of
from gollum_core.insight.scope import ranking_in, ranking_table
from gollum_core.insight.view import Subject
from gollum_core.sheets.write import to_csv_file
from gollum_core.ui.common.downloads import download_button
from gollum_core.ui.common.fitting import CHECKING, show_obstacles
from gollum_core.ui.common.session import Opened, lab, start
from gollum_core.ui.common.widgets import in_order, paged, row, say
from gollum_core.ui.memory.report import report_button
from gollum_core.utils.wording import counted

_SETS_A_PAGE = 10


def heading(campaign: Opened) -> tuple[Subject, DeltaGenerator]:
    """Show the page's top, and return what the page is about and the place for progress."""
    state, view, active = campaign.state, campaign.view, campaign.active_jobs
    results = state.setup.measured_aims()
    result = results[0]
    current = campaign.is_surveyed()
    with row("controls"):
        say(f"· {counted(len(state.values()), 'result')}", "title", lead=state.setup.name)
        if len(results) > 1:
            result = st.selectbox("Result", results, label_visibility="collapsed", width=200)
        if not active and not (current and view.map and view.verdict(result)):
            st.button(
                "Update the model" if view.survey else "Fit the model",
                type="primary",
                help="Your drafts stay as they are.",
                on_click=start,
                args=(lab().study, campaign.id),
            )
        _downloads(campaign, busy=bool(active) and lab().umap_ready())
    with st.container():
        progress = st.container()
        show_obstacles(campaign, lab().replaying(campaign.id).error)
        if {"survey", "verdict"} & active:
            say(CHECKING, "info")
        elif view.survey and not current and not active:
            changed = "Results or settings have changed since the model was fitted."
            say(changed, "warning", lead="The predictions are older than the data.")
    return Subject(state, campaign.snapshot, view, result), progress


def _downloads(campaign: Opened, *, busy: bool) -> None:
    state, view = campaign.state, campaign.view
    report_button(campaign, busy=busy)
    with st.popover("Table of runs", icon=":material/table:", disabled=not entries_of(state)):
        say("For a paper's supporting information.", "quiet")
        for program, ending in FILES.items():
            download_button(
                campaign, program, "runs", ending[1:], partial(runs_file, state, ending)
            )
    download_button(
        campaign,
        "All predictions",
        "predictions",
        "csv",
        lambda: to_csv_file(predictions_table(state, view)),
        help="Every run and scored candidate, with its place on the map.",
        disabled=busy or not view.survey,
    )


def _show(*parts: Iterable[Block]) -> None:
    for block in chain(*parts):
        if isinstance(block, Heading):
            say("", "heading", lead=block.text)
        elif isinstance(block, Text):
            say(block.text, block.tone, lead=block.lead)
        elif isinstance(block, Chart):
            st.plotly_chart(block.figure, config=plot_config(block.name), key=f"chart {block.name}")
        else:
            st.html(block.html())


def whole_scope(campaign: Opened, subject: Subject) -> None:
    state, snapshot = subject.state, subject.whole
    _show(scope.standing(subject))
    if not (ranking := ranking_in(subject.view.survey, snapshot)):
        return
    # Made ahead, since a file that is built on the click may be dropped while a fit redraws.
    file = state.memo.get(
        "ranking file",
        (state, subject.view),
        lambda: to_csv_file(ranking_table(state, ranking, rounded=True)),
    )
    table = st.container()
    with row():
        download_button(
            campaign,
            "The whole table",
            "scope",
            "csv",
            file,
            help="Every ranked set of conditions, with a measured and a predicted column a level.",
        )
        places = paged(range(len(ranking.rows)), _SETS_A_PAGE, f"scope-{campaign.id}")
    levels = in_order(ranking.levels, state.parameter(ranking.across))
    with table:
        _show([scope.legend(snapshot, ranking), scope.grid(snapshot, ranking, places, levels)])


def what_matters(subject: Subject) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        _show(matters.importance(subject), matters.effects(subject))
    with right:
        _pairs(subject)
        _show(matters.never_tried(subject))
        advanced = st.expander("Advanced: the paper's diagnostics", key="more", on_change="rerun")
        if advanced.open:
            with advanced:
                _show(matters.diagnostics(subject))


def _pairs(subject: Subject) -> None:
    names = list(names_of(subject.whole).values())
    if len(names) < 2:
        return
    _show([Heading("Two parameters together")])
    with row():
        one, other = matters.leading_pair(subject)
        first = st.selectbox("First parameter", names, one, label_visibility="collapsed")
        second = st.selectbox("Second parameter", names, other, label_visibility="collapsed")
        predicted = subject.view.trusts(subject.result) and st.toggle("Predicted", True)
    if first == second:
        say("Choose two different parameters.", "quiet")
    else:
        _show(matters.pairs(subject, names.index(first), names.index(second), predicted=predicted))


def trust(subject: Subject) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        _show(checks.cross_validation(subject), checks.typing_errors(subject))
    with right:
        _show([Heading("Progress")], checks.progress(subject), checks.track_record(subject))


def replay(campaign: Opened, subject: Subject) -> None:
    say(
        "How soon would the best of your measured runs have been found? The replay hides your "
        "results, and gives each back only when a method picks that run. It says the most for a "
        "fully measured screen, and takes a minute or more."
    )
    with row():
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
            args=(lab().replay, campaign.id, batch),
        )
    with st.container(width=900):
        _show(checks.replay(subject))
