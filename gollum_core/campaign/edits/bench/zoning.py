"""Where a plate's zones lie, and which runs belong in which.

A zone is a fixed part of a plate of 24, 48 or 96 wells, however many of its wells are used.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, zip_longest
from string import ascii_uppercase

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.plans import WELLS_IN_A_ROW, Zones, wells_in_a_row
from gollum_core.campaign.snapshot.snapshot import Zone
from gollum_core.campaign.state import Run, State
from gollum_core.errors import InputError
from gollum_core.utils.grouping import grouped
from gollum_core.utils.wording import counted

_SIZES = {per_row: size for size, per_row in WELLS_IN_A_ROW.items()}


@dataclass(frozen=True)
class Block:
    lines: tuple[str, ...]
    """Its rows or columns, as the plate labels them."""
    wells: tuple[int, ...]

    def describe(self) -> str:
        """As in `columns 1–6`, or `row A`."""
        first, last = self.lines[0], self.lines[-1]
        kind = "column" if first.isdigit() else "row"
        return f"{kind} {first}" if first == last else f"{kind}s {first}–{last}"


def _lines(zones: Zones, per_row: int) -> Sequence[str]:
    if zones.along == "rows":
        return ascii_uppercase[: _SIZES[per_row] // per_row]
    return [str(column + 1) for column in range(per_row)]


def blocks(zones: Zones, per_row: int) -> list[Block]:
    """As even as whole lines allow, the larger first. None if the plate has too few lines."""
    lines, count = _lines(zones, per_row), len(zones.levels)
    if count > len(lines):
        return []
    widths = [len(lines[place::count]) for place in range(count)]
    line_of = {
        well + 1: well // per_row if zones.along == "rows" else well % per_row
        for well in range(_SIZES[per_row])
    }
    return [
        Block(tuple(lines[start:end]), tuple(w for w, at in line_of.items() if start <= at < end))
        for start, end in pairwise(accumulate(widths, initial=0))
    ]


def split(zones: Zones, size: int) -> tuple[Zone, ...]:
    """A new plate's wells, shared evenly among the zones as far as they have room."""
    per_row, count = wells_in_a_row(size), len(zones.levels)
    parts = blocks(zones, per_row)
    if not parts:
        raise InputError(
            f"A plate of up to {_SIZES[per_row]} wells has {len(_lines(zones, per_row))} "
            f"{zones.along}, which is too few for {count} zones."
        )
    if size < count:
        raise InputError(f"{counted(size, 'well')} cannot fill {count} zones.")
    in_turn = [well for turn in zip_longest(*(p.wells for p in parts)) for well in turn if well]
    used = set(in_turn[:size])
    return tuple(
        Zone(tuple(well for well in part.wells if well in used), level)
        for part, level in zip(parts, zones.levels, strict=True)
    )


def levels_found(state: State, zones: Zones, runs: Sequence[Run]) -> list[str | None] | None:
    """The level that one plate's runs have in each zone. None if they do not lie in these zones.

    A started run at an amount off the settings, such as 83 °C, says nothing of its zone.
    """
    parameter = state.parameter(zones.parameter)
    cells = {run.id: parameter.level(run.cells.get(parameter.name, "")) for run in runs}
    planned = {*filter(None, zones.levels), *(cells[r.id] for r in runs if r.stage == "draft")}
    levels = {}
    for run in runs:
        level = parameter.near(cells[run.id], planned) or parameter.aimed_at(cells[run.id])
        if run.stage == "draft" or level in parameter.choices:
            levels[run.well] = level
    if not runs:
        return [None] * len(zones.levels)
    found = [
        {levels[w] for w in part.wells if w in levels} for part in blocks(zones, runs[0].per_row)
    ]
    if not found or any(len(own) > 1 for own in found):
        return None
    return [min(own, default=None) for own in found]


def are_kept(state: State, zones: Zones, runs: Sequence[Run]) -> bool:
    """Whether one plate's runs lie in these zones, at any levels that the plan has set."""
    found, parameter = levels_found(state, zones, runs), state.parameter(zones.parameter)
    return found is not None and all(
        not level or not wanted or level == parameter.level(wanted)
        for level, wanted in zip(found, zones.levels, strict=True)
    )


def to_refill(
    state: State, zones: Zones, present: Sequence[Run], emptied: Sequence[Run]
) -> tuple[Zone, ...]:
    """The empty wells, each at its neighbours' level. A plate without these zones has none."""
    found = levels_found(state, zones, present)
    if not emptied or found is None:
        return ()
    empty = {run.well for run in emptied}
    parts = zip(blocks(zones, emptied[0].per_row), found, zones.levels, strict=False)
    return tuple(
        Zone(tuple(well for well in part.wells if well in empty), level or wanted)
        for part, level, wanted in parts
    )


def wells_for(
    state: State, zoned: str, zones: Sequence[Zone], rows: Sequence[Conditions]
) -> list[int]:
    """For each row in turn, the next well at its level."""
    index = state.setup.named("parameter").index(zoned)
    free = grouped((zone.level, well) for zone in zones for well in zone.wells)
    return [free[row[index]].pop(0) for row in rows]


def open_to(
    state: State, zones: Zones, present: Sequence[Run], row: Conditions, per_row: int
) -> list[int]:
    """The wells of the zones that have this row's level, or else of the first that has none yet."""
    name, parts = zones.parameter, blocks(zones, per_row)
    own = row[state.setup.named("parameter").index(name)]
    found = levels_found(state, zones, present)
    if found is None or not parts:
        raise InputError("This plate does not have the planned zones. Suggest a new one first.")
    levels = [level or wanted for level, wanted in zip(found, zones.levels, strict=True)]
    if own in levels:
        at_level = (part for part, level in zip(parts, levels, strict=True) if level == own)
        return [well for part in at_level for well in part.wells]
    if None in levels:
        return list(parts[levels.index(None)].wells)
    wanted = " or ".join(dict.fromkeys(filter(None, levels)))
    raise InputError(f"This plate has “{name}” in zones, at {wanted}.")


def zones_on(state: State, plate: int) -> list[tuple[Block, str]]:
    """A plate's zones with their levels, if it has the planned ones and those differ."""
    zones = state.setup.plate.zones
    runs = [r for r in state.runs if r.plate == plate and r.stage not in ("listed", "replaced")]
    if not zones or zones.parameter not in state.parameters_by_name:
        return []
    found = levels_found(state, zones, runs) or []
    if len(set(found) - {None}) < 2:
        return []
    parts = zip(blocks(zones, runs[0].per_row), found, strict=True)
    return [(part, level) for part, level in parts if level]
