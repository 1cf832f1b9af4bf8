"""Starting runs, taking them back, and recording their results."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.setup import Formula
from gollum_core.campaign.results.numbers import read_results, rule_of
from gollum_core.campaign.results.typed import first_reading
from gollum_core.campaign.state import Run, State, per_state
from gollum_core.campaign.weighing.doses import with_present_doses
from gollum_core.errors import InputError
from gollum_core.sheets.cells.numbers import read_quantity, write_number
from gollum_core.sheets.cells.results import is_pending
from gollum_core.sheets.table import tidy
from gollum_core.utils.grouping import grouped
from gollum_core.utils.rounding import to_digits


def start_runs(state: State, run_ids: Collection[int]) -> State:
    """Mark runs as under way. They keep their doses, and no later fit replaces or repeats them."""
    started = [
        replace(_taken_up(state, run), stage="running")
        for run in state.runs_among(run_ids)
        if state.is_planned(run)
    ]
    state = state.with_runs(with_present_doses(state, started))
    if state.with_status("draft"):
        return state
    # The plate has gone to the bench, so its empty wells are not refilled any more.
    return state.with_runs(replace(r, kind="") for r in state.runs if r.kind == "rejected")


def _taken_up(state: State, run: Run) -> Run:
    """A replaced draft that was run after all keeps its well, unless another run has that now."""
    if run.stage not in ("listed", "replaced") or run.well is None:
        return run
    if (run.plate, run.well) in _filled_wells(state):
        return replace(run, kind="", plate=None, well=None)
    return replace(run, kind="" if run.kind == "rejected" else run.kind)


@per_state
def _filled_wells(state: State) -> set[tuple[int | None, int | None]]:
    return {(r.plate, r.well) for r in state.runs if r.stage in ("draft", "running", "closed")}


def set_excluded(state: State, run_ids: Collection[int], excluded: bool) -> State:
    """An excluded run stays in the table, and counts as if it had never been made."""
    made = {run.id: run for run in state.made()}
    if unknown := [run_id for run_id in run_ids if run_id not in made]:
        raise InputError(f"Run {unknown[0]} is not one that has been started.")
    return read_results(state.with_runs(replace(made[i], excluded=excluded) for i in run_ids))


def can_withdraw(run: Run) -> bool:
    no_result = all(is_pending(measurement.typed) for measurement in run.results.values())
    return run.plate is not None and run.stage == "running" and no_result and not run.excluded


def withdraw_runs(state: State, run_ids: Collection[int]) -> State:
    """Turn suggested runs that were started, and have no result, back into drafts."""
    withdrawn = [
        replace(run, stage="draft", doses=None, uploaded={})
        for run in state.runs_among(run_ids)
        if can_withdraw(run)
    ]
    return state.with_runs(withdrawn)


def expect_entries(state: State) -> None:
    """Do ahead of time what the first typed result would wait for in a large campaign."""
    read_results(state).runs_among(())


def enter_result(state: State, result: str, run_id: int, text: str, seen: Collection[str]) -> State:
    """Record one typed result, unless it would replace one that the chemist has not `seen`."""
    # The browser keeps an entry for as long as it takes, and the campaign may have changed.
    if result not in state.setup.named("result"):
        raise InputError(f"Run {run_id}: “{result}” is no longer a result.")
    if not (runs := state.runs_among([run_id])):
        raise InputError(f"Run {run_id} is no longer in the campaign.")
    stored = runs[0].results.get(result)
    if stored and stored.typed not in {"", text, *seen}:
        raise InputError(
            f"Run {run_id} was given “{stored.typed}” elsewhere meanwhile. "
            "Type your value again to replace it."
        )
    return record_results(state, result, {run_id: text})


def record_results(
    state: State, result: str, typed: Mapping[int, str], *, strict: bool = True
) -> State:
    """Record what was typed for each run. A blank takes a result away; `lost` marks a lost run.

    If `strict`, a text that is no number is refused for a result with a goal or a limit.
    """
    entries = {run_id: tidy(text) for run_id, text in typed.items()}
    if strict and result in state.setup.aimed():
        rule = rule_of(state, result)
        for run_id, text in entries.items():
            rule.check_typed(run_id, text)
    runs = state.runs_among(entries)
    # A result starts a suggestion, as accepting it would have.
    suggested = [run for run in runs if entries[run.id] and run.plate and state.is_planned(run)]
    dosed = {run.id: run for run in with_present_doses(state, suggested)}
    changed = []
    for run in runs:
        if entries[run.id] or result in run.results:
            from_sheet = run.stage == "listed" and state.status(run) in ("done", "lost")
            stage = run.stage if run.stage == "closed" or from_sheet else "running"
            results = {**run.results, result: first_reading(entries[run.id])}
            taken = _taken_up(state, dosed.get(run.id, run))
            changed.append(replace(taken, stage=stage, results=results))
    return read_results(state.with_runs(changed), [result])


def cells_for(state: State, conditions: Conditions) -> dict[str, str]:
    """The row for a new run: its levels, what follows from them, and the constants."""
    cells = state.setup.constants()
    for parameter, level in zip(state.parameters, conditions, strict=True):
        cells[parameter.name] = level
        cells |= {name: by_level.get(level, "") for name, by_level in parameter.followers.items()}
    return cells | {c.name: worked_out(c.formula, cells) for c in state.setup.columns if c.formula}


def worked_out(formula: Formula, cells: Mapping[str, str]) -> str:
    numbers = [q.value for name in formula.columns if (q := read_quantity(cells.get(name, "")))]
    if len(numbers) < len(formula.columns) or (value := formula.value(numbers)) is None:
        return ""
    return f"{write_number(to_digits(value, 5))} {formula.unit}".strip().replace(" %", "%")


def withdrawable(state: State) -> dict[int, list[int]]:
    """By plate, the newest first, the IDs of the runs that could be drafts again."""
    return grouped(
        (r.plate, r.id) for r in state.bench() if r.plate is not None and can_withdraw(r)
    )
