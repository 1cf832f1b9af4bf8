"""Changes to a campaign's runs: suggesting them, starting them and recording their results."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from gollum_core.campaign.parameters import Conditions, Parameter, conditions_of, parameters_of
from gollum_core.campaign.records import Measurement, Prediction, Run, Stage, State
from gollum_core.errors import InputError
from gollum_core.sheets.results import in_fractions, is_pending, read_result
from gollum_core.sheets.table import tidy

RUN_ID = "run_id"
_LOST = "lost"


def replace_drafts(state: State, picks: Sequence[tuple[Conditions, Prediction | None]]) -> State:
    """Make these picks the drafts, as a new plate, and close the runs whose results are in.

    An earlier draft keeps its row, in case a result is still typed for it on another screen.
    """
    parameters = parameters_of(state)
    runs = {run.id: run for run in state.runs}
    for run in state.runs:
        if run.stage == "draft":
            stage: Stage = "listed" if run.sheet_row else "replaced"
            runs[run.id] = replace(run, stage=stage, plate=None, well=None, predictions={})
        elif run.stage == "running" and state.status(run) != "running":
            runs[run.id] = replace(run, stage="closed")
    spare = {
        conditions_of(run.cells, parameters): run
        for run in reversed(runs.values())
        if state.status(run) == "candidate"
    }
    unused = {tuple(sorted(r.cells.items())): r for r in runs.values() if r.stage == "replaced"}
    plate = 1 + max((run.plate or 0 for run in runs.values()), default=0)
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


def withdraw_runs(state: State, run_ids: Collection[int]) -> State:
    """Turn suggested runs that were started, and have no result, back into drafts."""
    withdrawn = [
        replace(run, stage="draft")
        for run in state.runs
        if run.id in run_ids and run.plate and state.status(run) == "running"
    ]
    return _with_runs(state, withdrawn)


def entry_problem(run_id: int, typed: str) -> str | None:
    """Why a typed result cannot be taken, if it cannot."""
    text = tidy(typed)
    if read_result(text, fractions=False) is not None or is_pending(text) or text.lower() == _LOST:
        return None
    return (
        f"Run {run_id}: “{text}” is not clearly a number. Type one such as 62.5, "
        f"or “{_LOST}” if the run gave no result."
    )


def record_results(state: State, result: str, typed: Mapping[int, str]) -> State:
    """Record what was typed for each run. A blank takes a result away; `lost` marks a lost run."""
    entries = {run_id: tidy(text) for run_id, text in typed.items()}
    for run_id, text in entries.items() if result == state.setup.goal.result else ():
        if problem := entry_problem(run_id, text):
            raise InputError(problem)
    before = {run.id: run.results[result].typed for run in state.runs if result in run.results}
    entries = {run_id: text for run_id, text in entries.items() if text or run_id in before}
    column = before | entries
    fractions = in_fractions(result, list(column.values()))
    # A new entry can show that a column was never in fractions, and all of it shares one scale.
    reread = entries if fractions == in_fractions(result, list(before.values())) else column
    changed = []
    for run in state.runs:
        if run.id in reread:
            from_sheet = run.stage == "listed" and state.status(run) in ("done", "lost")
            stays = run.id not in entries or run.stage == "closed" or from_sheet
            measurement = Measurement(
                column[run.id], read_result(column[run.id], fractions=fractions)
            )
            results = {**run.results, result: measurement}
            changed.append(replace(run, stage=run.stage if stays else "running", results=results))
    return _with_runs(state, changed)


def cells_for(
    state: State, parameters: Sequence[Parameter], conditions: Conditions
) -> dict[str, str]:
    """The row for a new run: its levels, what follows from them, and the constants."""
    cells = {c.name: c.constant for c in state.setup.columns if c.constant is not None}
    for parameter, level in zip(parameters, conditions, strict=True):
        cells[parameter.name] = level
        cells |= {name: by_level.get(level, "") for name, by_level in parameter.followers.items()}
    return cells


def _with_runs(state: State, changed: Iterable[Run]) -> State:
    by_id = {run.id: run for run in changed}
    return replace(state, runs=tuple(by_id.get(run.id, run) for run in state.runs))
