"""Which levels and pairs of levels have been tried, and what they gave."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from gollum_core.campaign.levels.groups import groups_of
from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.snapshot import Snapshot

MOST_LEVELS = 24
Cell = tuple[str, str]


@dataclass(frozen=True)
class Pairs:
    """A table over the levels of two parameters."""

    names: tuple[str, str]
    rows: list[str]
    columns: list[str]
    means: dict[Cell, float]
    results: Counter[Cell]
    left_out: int
    """How many levels there was no room for: those with the fewest results."""


def names_of(snapshot: Snapshot) -> dict[str, str]:
    """By header, each parameter's name and unit. Two that read the same keep their headers."""
    names = {parameter.name: str(readable(parameter)) for parameter in snapshot.parameters}
    uses = Counter(names.values())
    return {header: name if uses[name] == 1 else header for header, name in names.items()}


class _Levels:
    """One parameter's levels as charts show them, where many amounts are gathered into groups."""

    def __init__(self, snapshot: Snapshot, index: int, names: Mapping[str, str]) -> None:
        self.parameter = names[snapshot.parameters[index].name]
        offered = [row[index] for row in snapshot.candidates]
        self.group_of = groups_of(snapshot.parameters[index], set(offered))
        self.names = list(dict.fromkeys(self.group_of.values()))
        self.measured = [self.group_of[row[index]] for row in snapshot.measured]
        self.offered = [self.group_of[level] for level in offered]

    def most_tried(self) -> list[str]:
        uses = Counter(self.measured)
        kept = set(sorted(self.names, key=lambda name: -uses[name])[:MOST_LEVELS])
        return [name for name in self.names if name in kept]


def _all_levels(snapshot: Snapshot) -> list[_Levels]:
    names = names_of(snapshot)
    return [_Levels(snapshot, index, names) for index in range(len(names))]


def pairs_of(
    snapshot: Snapshot, first: int, second: int, values: Iterable[tuple[Conditions, float]]
) -> Pairs:
    """The mean of the `values` for each pair of levels. The longer side goes down."""
    down, across = (_Levels(snapshot, index, names_of(snapshot)) for index in (first, second))
    if len(across.most_tried()) > len(down.most_tried()):
        first, second, down, across = second, first, across, down
    gathered = defaultdict(list)
    for row, value in values:
        if row[first] in down.group_of and row[second] in across.group_of:
            gathered[down.group_of[row[first]], across.group_of[row[second]]].append(value)
    means = {cell: fmean(each) for cell, each in gathered.items()}
    results = Counter(zip(down.measured, across.measured, strict=True))
    rows, columns = down.most_tried(), across.most_tried()
    left_out = len(down.names) - len(rows) + len(across.names) - len(columns)
    return Pairs((down.parameter, across.parameter), rows, columns, means, results, left_out)


def untried_levels(snapshot: Snapshot) -> dict[str, list[str]]:
    """By parameter, the levels that candidates have and no result has."""
    found = {}
    for levels in _all_levels(snapshot):
        if untried := set(levels.offered) - set(levels.measured):
            found[levels.parameter] = [name for name in levels.names if name in untried]
    return found


def untried_pairs(snapshot: Snapshot) -> dict[Cell, list[Cell]]:
    """By pair of parameters, the levels that have each been tried, and could be together."""
    found = {}
    for a, b in combinations(_all_levels(snapshot), 2):
        tried_a, tried_b = set(a.measured), set(b.measured)
        missing = set(zip(a.offered, b.offered, strict=True))
        missing -= set(zip(a.measured, b.measured, strict=True))
        if cells := sorted((x, y) for x, y in missing if x in tried_a and y in tried_b):
            found[a.parameter, b.parameter] = cells
    return found
