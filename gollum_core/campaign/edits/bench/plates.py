"""The next plate: the request for it, putting its picks into wells, pinning and rejecting."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from gollum_core.campaign.edits.bench import zoning
from gollum_core.campaign.edits.bench.numbering import next_plate
from gollum_core.campaign.edits.bench.runs import cells_for
from gollum_core.campaign.edits.parameters import known_level
from gollum_core.campaign.edits.rules import add_rule
from gollum_core.campaign.levels.parameters import Conditions, Parameter, conditions_of
from gollum_core.campaign.levels.typed_levels import check_setting
from gollum_core.campaign.records.plans import (
    WELLS_IN_A_ROW,
    Exclusion,
    PlatePlan,
    Zones,
    check_batch,
    check_zone_count,
    wells_in_a_row,
)
from gollum_core.campaign.snapshot.room import check_room, most_wells_of
from gollum_core.campaign.snapshot.snapshot import Pick, Request, Zone, snapshot_of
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


def plan_of(state: State) -> PlatePlan:
    """The plan, but for what it says of columns that are no parameters now."""
    names = state.setup.named("parameter")
    return state.setup.plate.with_parameters_renamed(lambda name: name if name in names else None)


def set_hold(state: State, name: str, held: bool, level: str | None = None) -> State:
    """Held or not, the parameter is in zones no more."""
    plan = plan_of(state)
    if held and level:
        check_setting(state.parameter(name), level)
    holds = _without(plan.holds, name) | ({name: level} if held else {})
    zones = None if plan.zones and plan.zones.parameter == name else plan.zones
    return set_plan(state, holds=holds, zones=zones)


def set_zones(state: State, zones: Zones) -> State:
    """They take the place of any others, and of a hold or a cap on the parameter's levels."""
    plan, name = plan_of(state), zones.parameter
    parameter = state.parameter(name)
    check_zone_count(len(zones.levels))
    if zones.along not in ("columns", "rows"):
        raise InputError(f"Zones are made of “columns” or “rows”, not “{zones.along}”.")
    for level in filter(None, zones.levels):
        check_setting(parameter, level)
    levels = tuple(parameter.level(level) if level else None for level in zones.levels)
    return set_plan(
        state,
        zones=replace(zones, levels=levels),
        holds=_without(plan.holds, name),
        most_levels=_without(plan.most_levels, name),
    )


def set_most_levels(state: State, name: str, most: int | None) -> State:
    others = _without(plan_of(state).most_levels, name)
    return set_plan(state, most_levels=others | ({name: most} if most else {}))


def set_most_wells(state: State, name: str, most: int | None) -> State:
    """Cap the wells that each level of the parameter gets. None lifts the cap."""
    state.parameter(name)
    others = _without(plan_of(state).most_wells, name)
    return set_plan(state, most_wells=others | _well_cap(name, most))


def set_scarce(state: State, name: str, level: str, most: int | None) -> State:
    """Cap the wells of one level, such as a ligand of which little is left."""
    scarce = plan_of(state).scarce
    if level not in scarce.get(name, ()):
        _, level = known_level(state, name, level)
    caps = {**scarce.get(name, {}), **_well_cap(level, most)}
    caps = _without(caps, level) if most is None else caps
    return set_plan(state, scarce={**scarce, name: caps} if caps else _without(scarce, name))


def _well_cap(name: str, most: int | None) -> dict[str, int]:
    if most is not None and most < 1:
        raise InputError(
            "Allow 1 or more wells. To leave a level out, untick it on the Space page."
        )
    return {} if most is None else {name: most}


def _without(by_name: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {other: value for other, value in by_name.items() if other != name}


def request_for(state: State, size: int | None, *, repeats_only: bool = False) -> Request:
    """A whole plate by the plan, keeping pinned drafts. Without a size, only the empty wells."""
    plan = plan_of(state)
    drafts = sorted(state.with_status("draft"), key=lambda run: run.well or 0)
    kept = {r.id: state.conditions(r) for r in drafts if r.pinned or size is None}
    request = Request(
        0, plan.holds, plan.most_levels, most_wells=plan.most_wells, scarce=plan.scarce
    )
    if size is None:
        emptied, present = rejected_runs(state), _open_plate(state)
        if plan.zones and (zones := zoning.to_refill(state, plan.zones, present, emptied)):
            request = replace(request, zoned=plan.zones.parameter, zones=zones)
        beside = tuple(map(state.conditions, present))
        return replace(
            request, size=len(kept) + len(emptied), kept=kept, refill=True, beside=beside
        )
    if plan.zones:
        check_batch(size)
        request = replace(request, zoned=plan.zones.parameter, zones=zoning.split(plan.zones, size))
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
    return replace(
        request, size=size, control=control, controls=controls, replicates=replicates, kept=kept
    )


def why_impossible(state: State) -> str | None:
    """Why the zones and the caps on wells allow no plate of the planned size, if so."""
    plan = plan_of(state)
    if plan.zones or plan.most_wells or plan.scarce:
        try:
            check_room(snapshot_of(state), request_for(state, plan.size))
        except InputError as error:
            return str(error)
    return None


def _open_plate(state: State) -> list[Run]:
    """The runs on the plate that is being put together."""
    open_wells = rejected_runs(state) or state.with_status("draft")
    plate = max((run.plate for run in open_wells if run.plate), default=0)
    return [r for r in state.runs if r.plate == plate and r.stage not in ("listed", "replaced")]


def against_plan(state: State, more: Sequence[Conditions] = ()) -> str | None:
    """How the open plate, with any `more` runs, breaks a hold, a cap or its zones."""
    plan, present = plan_of(state), _open_plate(state)
    if plan.zones and not zoning.are_kept(state, plan.zones, present):
        return f"A plate has “{plan.zones.parameter}” in {plan.zones.describe()}."
    rows = [*map(state.conditions, present), *more]
    planned = [*(state.conditions(run) for run in present if run.stage == "draft"), *more]
    for index, parameter in enumerate(state.parameters):
        name = parameter.name
        aims = {row[index] for row in planned}
        levels = [parameter.near(r[index], aims) or parameter.aimed_at(r[index]) for r in rows]
        if name in plan.holds and levels:
            held = parameter.level(plan.holds[name] or levels[0])
            if set(levels) != {held}:
                return f"This plate holds “{name}” at {held}."
        if len(set(levels)) > plan.most_levels.get(name, len(levels)):
            return f"A plate has at most {counted(plan.most_levels[name], 'level')} of “{name}”."
        caps = most_wells_of(parameter, levels, plan)
        for level, wells in Counter(levels).items():
            if wells > caps.get(level, wells):
                return f"A plate has at most {counted(caps[level], 'well')} of {name} {level}."
    return None


def place(
    state: State,
    picks: Sequence[Pick],
    *,
    refill: bool = False,
    zoned: str | None = None,
    zones: Sequence[Zone] = (),
) -> tuple[State, list[int]]:
    """Make these picks the drafts, and close the runs whose results are in. Also gives the IDs."""
    emptied = rejected_runs(state)
    runs = {run.id: run for run in state.without_drafts().runs}
    runs |= {run.id: replace(run, kind="") for run in emptied}
    if refill:
        if zoned:
            by_well = {run.well: run for run in emptied}
            new = [pick.conditions for pick in picks if pick.run_id is None]
            emptied = [by_well[well] for well in zoning.wells_for(state, zoned, zones, new)]
        spare = iter(emptied)
        wells = [runs[pick.run_id] if pick.run_id is not None else next(spare) for pick in picks]
        places = [(run.plate, run.well, run.per_row) for run in wells]
    else:
        for run in state.runs:
            if run.stage == "running" and state.status(run) != "running":
                runs[run.id] = replace(run, stage="closed")
        order = _dosing_order([pick.conditions for pick in picks], state.parameters)
        numbers: Sequence[int] = range(1, len(picks) + 1)
        if zoned:
            numbers = zoning.wells_for(state, zoned, zones, [picks[i].conditions for i in order])
        plate = next_plate(state)
        per_row = wells_in_a_row(sum(len(zone.wells) for zone in zones) or len(picks))
        places = [(plate, numbers[order.index(index)], per_row) for index in range(len(picks))]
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
    if zones := plan_of(state).zones:
        per_row = used[0].per_row if used else wells_in_a_row(state.setup.plate.size)
        wells = zoning.open_to(state, zones, _open_plate(state), row, per_row)
        free = [well for well in wells if well not in {run.well for run in used}]
    else:
        per_row = used[0].per_row if used else 6
        wells = list(range(1, 1 + max((run.well or 0 for run in used), default=0)))
        free = [] if WELLS_IN_A_ROW.get(len(wells)) == per_row else [len(wells) + 1]
    if free:
        well = free[0]
    else:
        loose = {r.well: r for r in drafts if r.well in wells and not r.pinned and not r.kind}
        if not loose:
            raise InputError(f"All {counted(len(wells), 'well')} are pinned or reserved.")
        well = max(filter(None, loose))
        state = state.with_runs([loose[well].set_aside()])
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
