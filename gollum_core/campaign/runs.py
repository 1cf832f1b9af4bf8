"""Changes to a campaign's runs: suggesting them, starting them and recording their results."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from gollum_core.campaign import headers
from gollum_core.campaign.parameters import Conditions, Parameter, conditions_of, parameters_of
from gollum_core.campaign.readings import Rule, read_results, rule_for
from gollum_core.campaign.records import Formula, Measurement, Prediction, Run, State
from gollum_core.errors import InputError
from gollum_core.sheets.numbers import read_quantity, write_number
from gollum_core.sheets.results import is_nd, is_pending, named_quantity
from gollum_core.sheets.table import tidy

RUN_ID = "run_id"
_LOST = "lost"


def discard_drafts(state: State) -> State:
    """A draft keeps its row and prediction, in case it is still taken up on another screen."""
    drafts = [run for run in state.runs if run.stage == "draft"]
    return _with_runs(
        state, (replace(r, stage="listed" if r.sheet_row else "replaced") for r in drafts)
    )


def replace_drafts(state: State, picks: Sequence[tuple[Conditions, Prediction | None]]) -> State:
    """Make these picks the drafts, as a new plate, and close the runs whose results are in."""
    parameters = parameters_of(state)
    runs = {run.id: run for run in discard_drafts(state).runs}
    for run in state.runs:
        if run.stage == "running" and state.status(run) != "running":
            runs[run.id] = replace(run, stage="closed")
    wanted = {conditions for conditions, _ in picks}
    spare = {
        conditions: run
        for run in reversed(runs.values())
        if (conditions := conditions_of(run.cells, parameters)) in wanted
        and state.status(run) == "candidate"
    }
    unused = {tuple(sorted(r.cells.items())): r for r in runs.values() if r.stage == "replaced"}
    started = [run for run in runs.values() if run.stage in ("running", "closed")]
    plate = 1 + max((run.plate or 0 for run in started), default=0)
    for well, (conditions, prediction) in enumerate(picks, start=1):
        cells = cells_for(state, parameters, conditions)
        run = (
            spare.get(conditions)
            or unused.get(tuple(sorted(cells.items())))
            or Run(max(runs) + 1, "draft", cells)
        )
        predictions = {state.setup.goal.result: prediction} if prediction else {}
        runs[run.id] = replace(run, stage="draft", plate=plate, well=well, predictions=predictions)
    return replace(state, runs=tuple(runs.values()))


def start_runs(state: State, run_ids: Collection[int]) -> State:
    """Mark runs as under way, so that no later fit replaces or repeats them."""
    started = [
        replace(run, stage="running")
        for run in state.runs
        if run.id in run_ids and state.status(run) in ("candidate", "draft", "replaced")
    ]
    return _with_runs(state, started)


def can_withdraw(run: Run) -> bool:
    no_result = all(is_pending(measurement.typed) for measurement in run.results.values())
    return run.plate is not None and run.stage == "running" and no_result


def withdraw_runs(state: State, run_ids: Collection[int]) -> State:
    """Turn suggested runs that were started, and have no result, back into drafts."""
    withdrawn = [
        replace(run, stage="draft") for run in state.runs if run.id in run_ids and can_withdraw(run)
    ]
    return _with_runs(state, withdrawn)


def enter_result(state: State, result: str, run_id: int, text: str, seen: Collection[str]) -> State:
    """Record one typed result, unless it would replace one that the chemist has not `seen`."""
    stored = next(run for run in state.runs if run.id == run_id).results.get(result)
    if stored and stored.typed not in {"", text, *seen}:
        raise InputError(
            f"Run {run_id} was given “{stored.typed}” elsewhere meanwhile. "
            "Type your value again to replace it."
        )
    return record_results(state, result, {run_id: text})


def _check_entry(run_id: int, text: str, rule: Rule) -> None:
    column = rule.column
    settled = text in column.readings or (is_nd(text) and column.nd_is_zero is not None)
    if settled or is_pending(text) or text.lower() == _LOST:
        return
    if is_nd(text):
        raise InputError(
            f"Run {run_id}: “{text}” could mean two things. Type 0 if it was not detected, "
            f"or “{_LOST}” if it was not determined."
        )
    unit = rule.unit or ("%" if headers.names_percentage(column.name) else "")
    if unit and (quantity := named_quantity(text)) and quantity.in_unit(unit) is None:
        raise InputError(f"Run {run_id}: “{text}” is not in {unit}.")
    if rule.value(text) is None:
        kind, example = ("ratio", "95:5") if rule.mainly_ratios else ("number", "62.5")
        raise InputError(
            f"Run {run_id}: “{text}” is not clearly a {kind}. Type one such as {example}, "
            f"or “{_LOST}” if the run gave no result."
        )


def record_results(state: State, result: str, typed: Mapping[int, str]) -> State:
    """Record what was typed for each run. A blank takes a result away; `lost` marks a lost run."""
    entries = {run_id: tidy(text) for run_id, text in typed.items()}
    if result == state.setup.goal.result:
        before = [run.results[result].typed for run in state.runs if result in run.results]
        rule = rule_for(state.setup.column(result), before)
        for run_id, text in entries.items():
            _check_entry(run_id, text, rule)
    changed = []
    for run in state.runs:
        if run.id in entries and (entries[run.id] or result in run.results):
            from_sheet = run.stage == "listed" and state.status(run) in ("done", "lost")
            stage = run.stage if run.stage == "closed" or from_sheet else "running"
            results = {**run.results, result: Measurement(entries[run.id], None)}
            changed.append(replace(run, stage=stage, results=results))
    return read_results(_with_runs(state, changed), [result])


def cells_for(
    state: State, parameters: Sequence[Parameter], conditions: Conditions
) -> dict[str, str]:
    """The row for a new run: its levels, what follows from them, and the constants."""
    cells = {c.name: c.constant for c in state.setup.columns if c.constant is not None}
    for parameter, level in zip(parameters, conditions, strict=True):
        cells[parameter.name] = level
        cells |= {name: by_level.get(level, "") for name, by_level in parameter.followers.items()}
    return cells | {c.name: _worked_out(c.formula, cells) for c in state.setup.columns if c.formula}


def _worked_out(formula: Formula, cells: Mapping[str, str]) -> str:
    numbers = [q.value for name in formula.columns if (q := read_quantity(cells.get(name, "")))]
    if len(numbers) < len(formula.columns):
        return ""
    value = formula.factor * math.prod(numbers) + formula.offset
    return f"{write_number(float(f'{value:.5g}'))} {formula.unit}".strip().replace(" %", "%")


def _with_runs(state: State, changed: Iterable[Run]) -> State:
    by_id = {run.id: run for run in changed}
    return replace(state, runs=tuple(by_id.get(run.id, run) for run in state.runs))
