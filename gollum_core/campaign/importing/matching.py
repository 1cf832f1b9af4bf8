"""Which run each row of a sheet is about. A run takes one row, so true replicates stay apart."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

from gollum_core.campaign.edits.bench.numbering import plate_number
from gollum_core.campaign.history.events import former_values
from gollum_core.campaign.importing.agreement import other_levels, results_agree
from gollum_core.campaign.importing.rows import Rows
from gollum_core.campaign.importing.without_ids import by_results, first_free
from gollum_core.campaign.levels.parameters import conditions_of
from gollum_core.campaign.reports.run_sheet import place_header
from gollum_core.campaign.reports.surf_sheet import came_as_surf, planned_cells
from gollum_core.campaign.roles.surf import REACTION_ID, VIAL
from gollum_core.campaign.state import RUN_ID, Run, State
from gollum_core.errors import InputError
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.utils.grouping import grouped

_Place = tuple[int | None, str]
"""A plate and a well."""
_MOST_SWAPS = 2
"""A whole plate may have been run in another solvent, or at another temperature too."""


def match(state: State, rows: Rows, struck: set[int], *, by_conditions: bool) -> dict[int, Run]:
    """By row, its run: from its run ID, or else from its well, its own ID or its conditions."""
    matches = _by_run_id(state, rows, struck)
    _check_own(state, rows, {n: run for n, run in matches.items() if n not in struck})
    if not by_conditions:
        return matches
    for unstruck in (True, False):
        for way in (_by_well, _by_own_id, by_results):
            taken = {run.id for run in matches.values()}
            left = {
                number: cells
                for number, cells in rows.items()
                if number not in matches and not cells.get(RUN_ID)
                if (number not in struck) == unstruck
            }
            if left:
                free = [r for r in state.runs if r.id not in taken and r.stage != "replaced"]
                matches |= way(state, left, free)
    return matches


def _whole_number(cell: str) -> int | None:
    number = read_quantity(cell)
    return int(number.value) if number and number.value.is_integer() else None


def _by_run_id(state: State, rows: Rows, struck: set[int]) -> dict[int, Run]:
    named: defaultdict[int | str | None, deque[Run]] = defaultdict(deque)
    labels = {label for cells in rows.values() if (label := cells.get(RUN_ID))}
    numbers = set(map(_whole_number, labels))
    for run in state.runs:
        if run.id in numbers:
            named[run.id].append(run)
        if (label := run.cells.get(RUN_ID)) in labels:
            named[label].append(run)
    matches = {}
    taken: set[int] = set()
    for number in sorted(rows, key=struck.__contains__):
        if not (label := rows[number].get(RUN_ID)):
            continue
        keys = [key for key in (_whole_number(label), label) if key in named]
        found = next(filter(None, (first_free(named[key], taken) for key in keys)), None)
        if found:
            matches[number] = found
            taken.add(found.id)
        elif number in struck:
            continue
        elif keys:
            raise InputError(f"Run {label} is in the table twice. Give a replicate no run ID.")
        else:
            raise InputError(f"This campaign has no run {label}.")
    return matches


def _strangers(state: State, rows: Rows, matches: Mapping[int, Run]) -> dict[int, dict[str, str]]:
    """The rows with other levels than their runs, if those are too many for changes of plan."""
    amounts = {p.name: set(p.choices) for p in state.parameters if p.numeric}
    found = {}
    for number, run in matches.items():
        levels = other_levels(run.cells, rows[number], state.parameters)
        # An amount off the settings is a measured one, as is one in a range that is near its plan.
        swaps = {
            name: new
            for name, new in levels.items()
            if name not in amounts or new in amounts[name]
            if not state.parameter(name).near(new, [run.cells.get(name, "")])
        }
        if swaps:
            found[number] = swaps
    kinds = {swap for swaps in found.values() for swap in swaps.items()}
    return found if len(found) > len(matches) / 2 and len(kinds) > _MOST_SWAPS else {}


def _check_own(state: State, rows: Rows, matches: Mapping[int, Run]) -> None:
    if strangers := _strangers(state, rows, matches):
        number, swaps = next(iter(strangers.items()))
        name, run = next(iter(swaps)), matches[number]
        raise InputError(
            f"In {len(strangers):,} of {len(matches):,} rows, the conditions are not those of the "
            f"run ID: run {run.id} has {name} “{run.cells.get(name, '')}”, but the sheet says "
            f"“{swaps[name]}”. Is this another campaign's sheet, or was only a part of it sorted? "
            f"If these are further runs, delete the column {RUN_ID}."
        )


def _by_well(state: State, rows: Rows, free: Sequence[Run]) -> dict[int, Run]:
    """A copy of a run sheet has the same wells, so a finished run has to agree with its row."""
    plate, well = (place_header(state, name) for name in ("plate", "well"))
    wells = {(run.plate, run.well_name): run for run in free if run.well_name}
    in_surf = _surf_places(state, free)
    # The chemist's own sheet may have a plate 1 as well.
    own = {(run.cells.get(plate), run.cells.get(well)) for run in state.runs}
    matches = {}
    votes: Counter[int | None] = Counter()
    for number, cells in rows.items():
        written = (cells.get(plate, ""), cells.get(well, ""))
        place = _place(*written)
        if not cells.get(well):
            place = in_surf.get((cells.get(REACTION_ID), _well(cells.get(VIAL, ""))), place)
        run = wells.get(place)
        if run is None or (RUN_ID not in cells and written in own):
            continue
        fits = results_agree(state, run, cells)
        if fits is not None:
            votes[run.plate] += 1 if fits else -1
        elif state.is_pending(state.setup.goal.result, state.measurement(run).typed):
            fits = True
        else:
            fits = not other_levels(run.cells, cells, state.parameters)
        if fits:
            matches[number] = wells.pop(place)
    # Where most results differ, it is another plate, and a few agree by chance.
    matches = {number: run for number, run in matches.items() if votes[run.plate] >= 0}
    return {} if _strangers(state, rows, matches) else matches


def _surf_places(state: State, runs: Sequence[Run]) -> dict[tuple[str | None, str], _Place]:
    """By the reaction ID and the vial that a SURF export has for it, where a run is."""
    if not came_as_surf(state):
        return {}
    labelled = ((planned_cells(state, run), run) for run in runs if run.well_name)
    places = grouped(
        ((cells.get(REACTION_ID), cells.get(VIAL, "")), (run.plate, run.well_name))
        for cells, run in labelled
        if REACTION_ID in cells
    )
    # An earlier release began at plate 1, whatever the sheet had.
    for run in state.sheet_runs():
        if not run.well_name:
            places.pop((run.cells.get(REACTION_ID), _well(run.cells.get(VIAL, ""))), None)
    return {label: own[0] for label, own in places.items() if len(own) == 1}


def _place(plate: str, well: str) -> _Place:
    return _whole_number(plate) or plate_number("plate", plate), _well(well)


def _well(cell: str) -> str:
    """Instruments write A1 as `A01`."""
    return cell[:1].upper() + cell[1:].lstrip("0")


def in_other_wells(state: State, rows: Rows, matches: Mapping[int, Run]) -> set[int]:
    """The rows with the ID of one run and the well of another."""
    plate, well = (place_header(state, name) for name in ("plate", "well"))
    placed = (run for run in state.runs if run.stage != "replaced" and run.well_name)
    wells = {(run.plate, run.well_name) for run in placed}
    found = set()
    for number, run in matches.items():
        cells = rows[number]
        if not cells.get(RUN_ID) or not cells.get(well) or not run.well_name:
            continue
        place = _place(cells.get(plate) or str(run.plate), cells[well])
        is_anothers = place in wells and place != (run.plate, run.well_name)
        if is_anothers and place not in _former_places(state, run):
            found.add(number)
    return found


def _former_places(state: State, run: Run) -> set[_Place]:
    """The plates and wells that a suggestion may have had, before a later fit gave it another."""
    plates, wells, lengths = (
        [getattr(run, name), *former_values(state).get(("run", run.id, name), ())]
        for name in ("plate", "well", "per_row")
    )
    return {
        (plate, replace(run, well=well, per_row=per_row).well_name)
        for plate, well, per_row in product(plates, wells, lengths)
    }


def _by_own_id(state: State, rows: Rows, free: Sequence[Run]) -> dict[int, Run]:
    matches = {}
    taken: set[int] = set()
    for name in (c.name for c in state.setup.columns if c.kind == "identifier"):
        uses = Counter(run.cells.get(name) for run in state.runs)
        named = {label: r for r in free if (label := r.cells.get(name)) and uses[label] == 1}
        for number, cells in rows.items():
            run = named.get(cells.get(name, ""))
            if run is None or number in matches or run.id in taken:
                continue
            if conditions_of(cells, state.parameters) == state.conditions(run):
                matches[number] = run
                taken.add(run.id)
    return matches
