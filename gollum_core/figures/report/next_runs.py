"""The runs that are drafted or under way, each with its prediction and its reason."""

from collections.abc import Iterator

from gollum_core.campaign.edits.bench.ruled_out import describe_ruled_out, why_ruled_out
from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.plans import MAX_BATCH
from gollum_core.campaign.reports.run_warnings import cost_warnings, safety_flags, sealed_note
from gollum_core.campaign.space.hazards import NO_ASSESSMENT
from gollum_core.campaign.state import Run
from gollum_core.figures.blocks import Block, Table, Text
from gollum_core.figures.report import naming
from gollum_core.insight.map.markers import Marker
from gollum_core.insight.precedents import known_before
from gollum_core.insight.reasons import reasons_for
from gollum_core.insight.view import Subject


def next_runs(main: Subject, with_others: bool) -> Iterator[Block]:
    state, snapshot = main.state, main.whole
    runs = [run for run in state.bench() if state.status(run) in ("draft", "running")]
    if not runs:
        return
    shown, lines = runs[:MAX_BATCH], []
    rows = [state.conditions(run) for run in shown]
    for run, row, flagged in zip(shown, rows, safety_flags(state, shown), strict=True):
        why = reasons_for(Marker(row, "suggested", [run]), state, snapshot, main.view)
        lines.append(
            (
                f"{run.id} {run.well_name}",
                ". ⚠ ".join([naming.settings(snapshot.parameters, row, in_full=True), *flagged]),
                _predicted(main, run, row),
                f"{why.purpose}. {why.chance}".strip() if why.purpose else why.chance,
                "".join(why.nearest[:1]),
            )
        )
    predicted = f"Predicted {naming.result_name(state, main.result)}, with 90% interval"
    names = ("Run ID, well", "Conditions", predicted, "Why", "Nearest result")
    table = dict(zip(names, zip(*lines, strict=True), strict=True))
    if with_others and (known := known_before(state, shown)):
        table["Known before"] = tuple(known.get(run.id, "") for run in shown)
    yield Table(table)
    if out := why_ruled_out(state):
        yield Text(describe_ruled_out(out), "warning", "Now ruled out.")
    for warning in filter(None, [sealed_note(state, runs), *cost_warnings(state, runs)]):
        yield Text(warning, "warning")
    more = f"The first {MAX_BATCH} of {len(runs):,}. " if len(runs) > MAX_BATCH else ""
    yield Text(more + NO_ASSESSMENT, "quiet")


def _predicted(main: Subject, run: Run, row: Conditions) -> str:
    """By the latest fit, like the rest of the report."""
    interval, now = main.aim.scale.interval, main.view.prediction(main.result, row)
    if now is None:
        saved = run.predictions.get(main.result)
        return f"{interval(saved)} when suggested" if saved else ""
    if saved := main.view.superseded(run, main.aim, row):
        return f"{interval(now)}; {interval(saved)} when suggested"
    return interval(now)
