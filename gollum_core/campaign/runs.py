"""Changes to a campaign's runs: suggesting them, starting them and recording their results."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from gollum_core.campaign.parameters import Conditions, Parameter, conditions_of, parameters_of
from gollum_core.campaign.records import Measurement, Prediction, Run, Stage, State
from gollum_core.errors import InputError, listing
from gollum_core.sheets.numbers import read_quantity, write_number
from gollum_core.sheets.results import in_fractions, is_pending, read_result
from gollum_core.sheets.table import Sheet, tidy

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
        cells = _cells(state, parameters, conditions)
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
    runs = {run.id: run for run in state.runs}
    known = [run.results[result].typed for run in state.runs if result in run.results]
    fractions = in_fractions([*known, *map(tidy, typed.values())])
    changed = []
    for run_id, raw in typed.items():
        text = tidy(raw)
        value = read_result(text, fractions=fractions)
        if problem := entry_problem(run_id, text):
            raise InputError(problem)
        run = runs[run_id]
        if not text and result not in run.results:
            continue
        off_bench = run.stage == "closed" or (
            run.stage == "listed" and state.status(run) in ("done", "lost")
        )
        results = {**run.results, result: Measurement(text, value)}
        changed.append(replace(run, stage=run.stage if off_bench else "running", results=results))
    return _with_runs(state, changed)


def record_table(state: State, table: Sheet) -> State:
    """Record a table's results. Rows are matched by run ID, and those without one are new runs."""
    goal = state.setup.goal.result
    results = [name for name in state.setup.named("result") if name in table.headers]
    if not results:
        raise InputError(f"The table has no column “{goal}” to take the results from.")
    parameters = parameters_of(state)
    runs = {run.id: run for run in state.runs}
    by_text = {str(run_id): run for run_id, run in runs.items()}
    matched: dict[int, dict[str, str]] = {}
    for row in table.rows:
        cells = dict(zip(table.headers, row, strict=True))
        if label := cells.get(RUN_ID):
            number = read_quantity(label)
            run = by_text.get(write_number(number.value) if number else label)
            if run is None:
                raise InputError(f"This campaign has no run {label}.")
            if run.id in matched:
                raise InputError(f"Run {label} is in the table twice. Give a replicate no run ID.")
            _check_unchanged(run, cells, parameters)
        else:
            check_conditions(cells, parameters)
            own = _cells(state, parameters, conditions_of(cells, parameters))
            given = {c.name: cells[c.name] for c in state.setup.columns if cells.get(c.name)}
            run = Run(max(runs) + 1, "running", {**own, **given})
            runs[run.id] = run
        matched[run.id] = cells
    state = replace(state, runs=tuple(runs.values()))
    for result in results:
        typed = {i: cells[result] for i, cells in matched.items() if not is_pending(cells[result])}
        state = record_results(state, result, typed)
    return state


def check_conditions(cells: Mapping[str, str], parameters: Sequence[Parameter]) -> None:
    """Refuse a row that does not say what its conditions are."""
    missing = [p.name for p in parameters if p.name not in cells]
    if missing:
        raise InputError(f"The table lacks the column {listing(missing)}.")
    for parameter in parameters:
        cell = cells[parameter.name]
        if not cell and cell not in parameter.levels:
            raise InputError(f"A row has no value for “{parameter.name}”.")
        if cell and parameter.numeric:
            quantity = read_quantity(cell)
            if quantity is None or quantity.unit not in ("", parameter.unit):
                raise InputError(
                    f"“{parameter.name}” holds numbers, and “{cell}” does not fit them."
                )


def _check_unchanged(run: Run, cells: Mapping[str, str], parameters: Sequence[Parameter]) -> None:
    for parameter in parameters:
        planned, given = run.cells.get(parameter.name, ""), cells.get(parameter.name)
        if given and parameter.level(given) != parameter.level(planned):
            raise InputError(
                f"Run {run.id} has {parameter.name} “{planned}”, but the table says “{given}”. "
                "If you ran other conditions, give that row no run ID."
            )


def _cells(state: State, parameters: Sequence[Parameter], conditions: Conditions) -> dict[str, str]:
    cells = {c.name: c.constant for c in state.setup.columns if c.constant is not None}
    for parameter, level in zip(parameters, conditions, strict=True):
        cells[parameter.name] = level
        cells |= {name: by_level.get(level, "") for name, by_level in parameter.followers.items()}
    return cells


def _with_runs(state: State, changed: Iterable[Run]) -> State:
    by_id = {run.id: run for run in changed}
    return replace(state, runs=tuple(by_id.get(run.id, run) for run in state.runs))
