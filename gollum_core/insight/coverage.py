"""Which levels and pairs of levels have been tried, and what they gave."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from gollum_core.campaign.columns.level_groups import groups_of
from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.snapshot.snapshot import Snapshot

MOST_LEVELS = 24
Cell = tuple[str, str]


@dataclass(frozen=True)
class Pairs:
    """A table over the levels of two parameters."""

    rows: list[str]
    columns: list[str]
    means: dict[Cell, float]
    results: Counter[Cell]
    left_out: int
    """How many levels there was no room for: those with the fewest results."""


def _groups(snapshot: Snapshot, index: int) -> dict[str, str]:
    return groups_of(snapshot.parameters[index], {row[index] for row in snapshot.candidates})


def pairs_of(
    snapshot: Snapshot, first: int, second: int, values: Iterable[tuple[Conditions, float]]
) -> Pairs:
    """The mean of the `values` for each pair of levels."""
    down, across = _groups(snapshot, first), _groups(snapshot, second)
    gathered = defaultdict(list)
    for row, value in values:
        if row[first] in down and row[second] in across:
            gathered[down[row[first]], across[row[second]]].append(value)
    results = Counter((down[row[first]], across[row[second]]) for row in snapshot.measured)
    axes, left_out = [], 0
    for index, groups in ((first, down), (second, across)):
        names = list(dict.fromkeys(groups.values()))
        uses = Counter(groups[row[index]] for row in snapshot.measured)
        kept = set(sorted(names, key=lambda name: -uses[name])[:MOST_LEVELS])
        axes.append([name for name in names if name in kept])
        left_out += len(names) - len(kept)
    means = {cell: fmean(each) for cell, each in gathered.items()}
    return Pairs(axes[0], axes[1], means, results, left_out)


def untried_levels(snapshot: Snapshot) -> dict[str, list[str]]:
    """By parameter, the levels that candidates have and no result has."""
    found = {}
    for index, parameter in enumerate(snapshot.parameters):
        groups = _groups(snapshot, index)
        offered = {groups[row[index]] for row in snapshot.candidates}
        offered -= {groups[row[index]] for row in snapshot.measured}
        if offered:
            found[parameter.name] = [n for n in dict.fromkeys(groups.values()) if n in offered]
    return found


def untried_pairs(snapshot: Snapshot) -> dict[Cell, list[Cell]]:
    """By pair of parameters, the levels that have each been tried, and could be together."""
    groups = [_groups(snapshot, index) for index in range(len(snapshot.parameters))]
    measured, offered = (
        [[own[row[index]] for row in rows] for index, own in enumerate(groups)]
        for rows in (snapshot.measured, snapshot.candidates)
    )
    found = {}
    for a, b in combinations(range(len(groups)), 2):
        known = set(measured[a]), set(measured[b])
        missing = {*zip(offered[a], offered[b], strict=True)}
        missing -= {*zip(measured[a], measured[b], strict=True)}
        if cells := sorted((x, y) for x, y in missing if x in known[0] and y in known[1]):
            found[snapshot.parameters[a].name, snapshot.parameters[b].name] = cells
    return found
