"""The next plate: the request for it, putting its picks into wells, pinning and rejecting."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from gollum_core.campaign.edits.bench.runs import cells_for
from gollum_core.campaign.edits.rules import add_rule
from gollum_core.campaign.levels.parameters import Conditions, Parameter, conditions_of
from gollum_core.campaign.records.plans import WELLS_IN_A_ROW, Exclusion, check_batch
from gollum_core.campaign.snapshot.snapshot import Pick, Request
from gollum_core.campaign.space.candidates import space_of
from gollum_core.campaign.space.combinations import obey
from gollum_core.campaign.state import Run, State
from gollum_core.errors import InputError
from gollum_core.sheets.table import tidy
from gollum_core.utils.wording import counted


def set_plan(state: State, **fields: Any) -> State:
    plan = replace(state.setup.plate, **fields)
    check_batch(plan.size)
    if min(plan.controls, plan.replicates, *(most - 1 for most in plan.most_levels.values())) < 0:
        raise InputError("A plate has 0 or more reserved wells, and 1 or more levels.")
    for name in {*fields.get("holds", ()), *fields.get("most_levels", ())}:
        state.parameter(name)
    return state.with_setup(plate=plan)


def set_hold(state: State, name: str, held: bool, level: str | None = None) -> State:
    holds = _current(state, state.setup.plate.holds, without=name)
    if held:
        holds[name] = level
    return set_plan(state, holds=holds)


def set_most_levels(state: State, name: str, most: int | None) -> State:
    most_levels = _current(state, state.setup.plate.most_levels, without=name)
    if most:
        most_levels[name] = most
    return set_plan(state, most_levels=most_levels)


def _current(state: State, by_name: Mapping[str, Any], without: str = "") -> dict[str, Any]:
    names = set(state.setup.named("parameter")) - {without}
    return {name: value for name, value in by_name.items() if name in names}


def request_for(state: State, size: int | None, *, repeats_only: bool = False) -> Request:
    """A whole plate by the plan, keeping pinned drafts. Without a size, only the empty wells."""
    plan = state.setup.plate
    drafts = sorted(state.with_status("draft"), key=lambda run: run.well or 0)
    kept = {r.id: state.conditions(r) for r in drafts if r.pinned or size is None}
    holds, caps = _current(state, plan.holds), _current(state, plan.most_levels)
    if size is None:
        size = len(kept) + len(rejected_runs(state))
        beside = [state.conditions(run) for run in _open_plate(state)]
        return Request(size, holds, caps, kept=kept, refill=True, beside=tuple(beside))
    # A pinned run gives way to what has been withdrawn or ruled out since.
    runnable = space_of(state).runnable(list(kept.values()))
    kept = {run_id: row for run_id, row in kept.items() if row in runnable}
    repeated = next((run for run in state.runs if run.id == plan.control), None)
    control = state.conditions(repeated) if repeated else None
    kinds = [run.kind for run in drafts if run.id in kept]
    controls = max(0, plan.controls - kinds.count("control")) if control else 0
    replicates = max(0, plan.replicates - kinds.count("replicate"))
    if repeats_only:
        replicates = max(0, size - len(kept) - controls)
    return Request(size, holds, caps, control, controls, replicates, kept)


def _open_plate(state: State) -> list[Run]:
    """The runs on the plate that is being put together."""
    open_wells = rejected_runs(state) or state.with_status("draft")
    plate = max((run.plate for run in open_wells if run.plate), default=0)
    return [r for r in state.runs if r.plate == plate and r.stage not in ("listed", "replaced")]


def against_plan(state: State, more: Sequence[Conditions] = ()) -> str | None:
    """How the open plate, with any `more` runs, breaks a hold or a cap."""
    plan = state.setup.plate
    rows = [*(state.conditions(run) for run in _open_plate(state)), *more]
    for index, parameter in enumerate(state.parameters):
        name = parameter.name
        levels = [parameter.aimed_at(row[index]) for row in rows]
        if name in plan.holds and levels:
            held = parameter.level(plan.holds[name] or levels[0])
            if set(levels) != {held}:
                return f"This plate holds “{name}” at {held}."
        if len(set(levels)) > plan.most_levels.get(name, len(levels)):
            return f"A plate has at most {counted(plan.most_levels[name], 'level')} of “{name}”."
    return None


def place(state: State, picks: Sequence[Pick], *, refill: bool = False) -> tuple[State, list[int]]:
    """Make these picks the drafts, and close the runs whose results are in. Also gives the IDs."""
    emptied = rejected_runs(state)
    runs = {run.id: run for run in state.without_drafts().runs}
    runs |= {run.id: replace(run, kind="") for run in emptied}
    if refill:
        spare = iter(emptied)
        wells = [runs[pick.run_id] if pick.run_id is not None else next(spare) for pick in picks]
        places = [(run.plate, run.well, run.per_row) for run in wells]
    else:
        for run in state.runs:
            if run.stage == "running" and state.status(run) != "running":
                runs[run.id] = replace(run, stage="closed")
        order = _dosing_order([pick.conditions for pick in picks], state.parameters)
        plate = next_plate(state)
        per_row = next((row for size, row in WELLS_IN_A_ROW.items() if len(picks) <= size), 12)
        places = [(plate, order.index(index) + 1, per_row) for index in range(len(picks))]
    drafts = _runs_for(state, runs, picks)
    for run, pick, (number, well, per_row) in zip(drafts, picks, places, strict=True):
        if pick.run_id is None:
            run = replace(run, kind=pick.kind, pinned=False)
        run = replace(run, stage="draft", predictions=dict(pick.predictions))
        runs[run.id] = replace(run, plate=number, well=well, per_row=per_row)
    return replace(state, runs=tuple(runs.values())), [run.id for run in drafts]


def _runs_for(state: State, runs: Mapping[int, Run], picks: Sequence[Pick]) -> list[Run]:
    """Each pick's own run, or its row of the sheet, or a replaced twin, or a new one."""
    kept = {pick.run_id for pick in picks}
    wanted = {pick.conditions for pick in picks}
    spare: defaultdict[object, list[Run]] = defaultdict(list)
    for run in runs.values():
        if run.id in kept:
            continue
        if run.stage == "replaced":
            spare[frozenset(run.cells.items())].append(run)
            continue
        row = state.conditions(run)
        if row in wanted and state.status(run) == "candidate":
            spare[row].append(run)
    free_ids = count(1 + max(runs, default=0))
    found = []
    for pick in picks:
        if pick.run_id is not None:
            found.append(runs[pick.run_id])
            continue
        cells = cells_for(state, pick.conditions)
        twins = spare[pick.conditions] or spare[frozenset(cells.items())]
        found.append(twins.pop(0) if twins else Run(next(free_ids), "draft", cells))
    return found


def _dosing_order(rows: Sequence[Conditions], parameters: Sequence[Parameter]) -> list[int]:
    """Wells with the same reagent lie together, first for the reagent with the fewest levels."""
    columns = sorted(
        range(len(parameters)), key=lambda i: (parameters[i].numeric, len({row[i] for row in rows}))
    )

    def key(index: int) -> list[tuple[float, str]]:
        return [(parameters[i].number(rows[index][i]) or 0, rows[index][i]) for i in columns]

    return sorted(range(len(rows)), key=key)


def next_plate(state: State) -> int:
    started = (run.plate or 0 for run in state.runs if run.stage in ("running", "closed"))
    return 1 + max(started, default=0)


def rejected_runs(state: State) -> list[Run]:
    return [r for r in state.runs if r.kind == "rejected" and r.stage in ("listed", "replaced")]


def _draft(state: State, run_id: int) -> Run:
    for run in state.with_status("draft"):
        if run.id == run_id:
            return run
    raise InputError(f"Run {run_id} is no longer a draft.")


def set_pinned(state: State, run_id: int, pinned: bool) -> State:
    return state.with_runs([replace(_draft(state, run_id), pinned=pinned)])


def reject(state: State, run_id: int) -> State:
    """Empty a draft's well for a refill. Its conditions are not suggested again."""
    run = _draft(state, run_id)
    if run.kind == "control":
        return empty_wells(state, [run])
    twins = [r for r in state.with_status("draft") if r.cells == run.cells and r.kind != "control"]
    state = empty_wells(state, twins)
    cells = {name: run.cells.get(name, "") for name in state.setup.named("parameter")}
    return state.with_setup(rejected=(*state.setup.rejected, cells))


def rule_out(state: State, rule: Exclusion) -> State:
    """Add a rule, and empty the wells of the drafts that break it."""
    drafts = state.with_status("draft")
    obeys = obey(state.parameters, [state.conditions(run) for run in drafts], [rule])
    broken = (run for run, fine in zip(drafts, obeys, strict=True) if not fine)
    return empty_wells(add_rule(state, rule), broken)


def empty_wells(state: State, drafts: Iterable[Run]) -> State:
    """Leave the wells of these drafts to a refill."""
    emptied = (replace(run.set_aside(), kind="rejected", pinned=False) for run in drafts)
    return state.with_runs(emptied)


def add_own(state: State, cells: Mapping[str, str]) -> State:
    """Add the chemist's idea as a pinned draft. On a full plate, the last suggestion gives way."""
    row = conditions_of({name: tidy(cell) for name, cell in cells.items()}, state.parameters)
    _check_own(state, row)
    drafts = state.with_status("draft")
    plate = max((run.plate or 0 for run in drafts), default=next_plate(state))
    used = [run for run in state.runs if run.plate == plate and run.well_name]
    well = 1 + max((run.well or 0 for run in used), default=0)
    per_row = used[0].per_row if used else 6
    if WELLS_IN_A_ROW.get(well - 1) == per_row:
        loose = [run for run in drafts if not run.pinned and not run.kind]
        if not loose:
            raise InputError(f"All {counted(well - 1, 'well')} are pinned or reserved.")
        last = max(loose, key=lambda run: run.well or 0)
        state = state.with_runs([last.set_aside()])
        well = last.well or well
    run_id = 1 + max((run.id for run in state.runs), default=0)
    run = Run(run_id, "draft", cells_for(state, row), kind="own", pinned=True)
    return replace(state, runs=(*state.runs, replace(run, plate=plate, well=well, per_row=per_row)))


def _check_own(state: State, row: Conditions) -> None:
    for parameter, level in zip(state.parameters, row, strict=True):
        is_given = parameter.number(level) is not None if parameter.numeric else bool(level)
        if not is_given and level not in parameter.levels:
            wanted = "number" if parameter.numeric else "level"
            raise InputError(f"Give “{parameter.name}” a {wanted}.")
    if not against_plan(state) and (problem := against_plan(state, [row])):
        raise InputError(problem)
    if not space_of(state).runnable([row]):
        raise InputError(
            "A rule, or a level that is withdrawn or given, excludes these conditions."
        )
