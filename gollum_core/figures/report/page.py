"""A campaign's report: one web page that holds all that it needs."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import count

from markupsafe import Markup
from plotly.io import templates as styles
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.snapshot.standings import pareto_front, within_limits
from gollum_core.campaign.state import State
from gollum_core.errors import FitNotAtHandError, GollumError
from gollum_core.figures import checks, matters, scope
from gollum_core.figures.blocks import Block, Chart, Drawing, Heading, Table, Text, macro, templates
from gollum_core.figures.latent_map import map_caption, map_figure
from gollum_core.figures.map_colours import Colouring
from gollum_core.figures.profiler.report import profiler_section
from gollum_core.figures.report import naming
from gollum_core.figures.report.conclusion import conclusion
from gollum_core.figures.report.methods import methods
from gollum_core.figures.report.next_runs import next_runs
from gollum_core.figures.report.runs_table import FILES, RunsTable, made_runs, runs_file, runs_table
from gollum_core.figures.report.scheme import Scheme, scheme_of
from gollum_core.figures.style import plot_config
from gollum_core.figures.trade_off import trade_off_figure
from gollum_core.insight.view import Subject, View
from gollum_core.insight.window.asking import window_sentence
from gollum_core.outputs import Ask
from gollum_core.utils.wording import counted

_BEST_RUNS, _BEST_COMPROMISES = 5, 10
_MOST_ENTRIES, _BEST_ENTRIES = 400, 100
"""Of more runs than the first, so many of the best are printed."""
_NO_FIT = "The operating window is left out. Open the Profiler page, and save the report again."

Part = Block | Scheme | RunsTable


def report_page(
    state: State, view: View, ask: Ask | None = None, *, with_others: bool = False
) -> str:
    """Measured values are today's. What comes from the model is marked if it is older.

    The operating window takes a fit to `ask`. Only `with_others` does the report name earlier
    campaigns, and say how the next runs did in them.
    """
    snapshot = snapshot_of(state)
    view = view.about(state.setup)
    each = [Subject(state, snapshot, view, result) for result in state.setup.measured_aims()]
    main = each[0]
    found = conclusion(main)
    drawn = scheme_of(state, found)

    def about(subject: Subject) -> str:
        return f": {naming.result_name(state, subject.result).words}" if len(each) > 1 else ""

    sections: dict[str, list[Part]] = {
        "The reaction" if drawn and drawn.substrates else "Structures": [drawn] if drawn else [],
        "Best conditions": list(_best(main) if snapshot.across is None else scope.for_report(main)),
        "Progress": list(checks.progress(main)) if state.values() else [],
        "The map": list(_map(main)),
        "Around the best conditions": list(_surroundings(main, ask)),
        **{f"What matters{about(subject)}": list(_matters(subject)) for subject in each},
        "Never tried": list(matters.levels_never_tried(main)) if state.values() else [],
        "Next experiments": list(next_runs(main, with_others)),
        "All runs": list(_runs(state)),
        "Methods": list(methods(main, with_others)),
        **{f"Can I trust it{about(subject)}": list(_checks(subject)) for subject in each},
        "Replay": list(checks.replay(main)),
    }
    numbers = count()
    return (
        templates()
        .get_template("report.html")
        .render(
            title=state.setup.name,
            summary=f"Aim: {naming.goals(state)}. {counted(len(state.values()), 'result')} on "
            f"{date.today().day} {date.today():%B %Y}.",
            conclusion=found[:3],
            warning=_age(main),
            sections={title: _grouped(parts) for title, parts in sections.items() if parts},
            plot=lambda chart: _plot(chart, next(numbers)),
            style=Markup(to_json_plotly(styles["plotly_white"])),
            script=Markup(get_plotlyjs()),
        )
    )


def _grouped(parts: Sequence[Part]) -> list[tuple[list[Part], bool]]:
    """A figure with what leads up to it and its caption, and whether that stays on one page."""
    groups: list[list[Part]] = [[]]
    for part in parts:
        is_caption = isinstance(part, Text) and part.tone == "quiet"
        has_figure = any(not isinstance(each, Heading | Text) for each in groups[-1])
        if (has_figure and not is_caption) or (groups[-1] and isinstance(part, Heading)):
            groups.append([])
        groups[-1].append(part)
    return [(own, not any(isinstance(each, Table | RunsTable) for each in own)) for own in groups]


def _plot(chart: Chart, number: int) -> Markup:
    """Plotly writes `<`, `>` and `/` in JSON as escapes, so no text can end the script."""
    parts = to_json_plotly([chart.figure, plot_config(chart.name)])
    return Markup(
        f'<div id="plot{number}" class="plot"></div><script>draw({number}, ...{parts})</script>'
    )


def _age(main: Subject) -> str:
    if not (survey := main.view.survey):
        return "The model has not been fitted yet, so this report holds measured results only."
    if survey.digest == main.whole.digest:
        return ""
    return (
        "The predictions are older than the data: results or settings have changed since the "
        f"model was fitted to {counted(survey.results, 'result')}. Measured values are up to date."
    )


def _best(main: Subject) -> Iterator[Part]:
    state, survey = main.state, main.view.survey
    runs, caption = within_limits(state)[:_BEST_RUNS], "The best runs"
    if state.setup.trade_offs and len(front := pareto_front(state)) > 1:
        runs = front[:_BEST_COMPROMISES]
        caption = "The best compromises: no other run matches one of these in all goals"
    if runs:
        caption += f", among those with {naming.limits(state)}." if state.setup.limits else "."
        yield replace(runs_table(state, runs, with_notes=False), caption=caption)
    if main.view.trusts(main.result) and survey and (place := survey.favourite) is not None:
        said = [
            f"{naming.result_name(state, result).words} "
            + naming.predicted(replace(main, result=result), forecast.at(place))
            for result, forecast in survey.forecasts.items()
            if main.view.trusts(result) and result in state.setup.measured_aims()
        ]
        conditions = naming.settings(main.whole.parameters, survey.points[place])
        lead = "Best predicted (older than the data):" if _age(main) else "Best predicted:"
        yield Text(f"{naming.joined(said)}, with {conditions}.", lead=lead)
    for other in state.setup.aimed()[1:] if state.values() else ():
        yield Chart(f"trade-off with {other}", trade_off_figure(state, other))


def _map(main: Subject) -> Iterator[Block]:
    if main.view.map:
        yield Text(map_caption(main.whole, main.view), "quiet")
        colouring = Colouring("result", main.result)
        yield Chart("map", map_figure(main.state, main.whole, main.view, [colouring], 440))


def _surroundings(main: Subject, ask: Ask | None) -> Iterator[Block]:
    if _age(main):
        return
    yield from profiler_section(main.state, main.view)
    try:
        said = window_sentence(main.state, main.view, ask) if ask else None
    except FitNotAtHandError:
        yield Text(_NO_FIT, "quiet")
    except GollumError as problem:
        yield Text(str(problem), "quiet", "No operating window:")
    else:
        if said:
            yield Heading("The operating window")
            yield Text(said)


def _matters(subject: Subject) -> Iterator[Block]:
    if not subject.aim.values:
        return
    yield from matters.importance(subject)
    yield from matters.effects(subject)
    if len(pair := matters.leading_pair(subject)) == 2:
        yield Heading("Two parameters together")
        yield from matters.pairs(subject, *pair, predicted=True)


def _runs(state: State) -> Iterator[Part]:
    if not (runs := made_runs(state)):
        return
    if len(runs) > _MOST_ENTRIES:
        best = (within_limits(state) or state.with_status("done") or runs)[:_BEST_ENTRIES]
        yield Text(
            f"Only {len(best)} of the {len(runs):,} runs are printed, the best within any limits. "
            "The files for Word and Excel have all.",
            "quiet",
        )
        ids = {run.id for run in best}
        runs = [run for run in runs if run.id in ids]
    yield runs_table(state, runs)
    yield _files(state)


def _files(state: State) -> Drawing:
    """Links that hold the table's files themselves."""
    files = [
        (program, f"runs{ending}", base64.b64encode(runs_file(state, ending)).decode())
        for program, ending in FILES.items()
    ]
    return Drawing(macro("files", files, file="report_parts.html"))


def _checks(subject: Subject) -> Iterator[Block]:
    yield from checks.cross_validation(subject)
    if subject.aim.values:
        yield from checks.track_record(subject)
        yield from checks.typing_errors(subject)
