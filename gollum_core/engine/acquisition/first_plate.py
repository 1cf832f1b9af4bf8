"""A plate without a model: levels balanced, and pairs of levels covered as evenly as can be.

Two runs *coincide* by the sum, over the parameters in which they agree, of the number of levels.
The sum of the squared coincidences is least for an orthogonal array (Xu, Technometrics, 2002).
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.room import Room, less
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.acquisition.batch import Admits
from gollum_core.engine.acquisition.local_moves import with_levels
from gollum_core.engine.acquisition.restrictions import Restrictions
from gollum_core.engine.methods.base import Features

_MOST_EARLIER = 500
_MOST_PARAMETERS = 40
_MOST_WORK = 3e7
_MOST_STEPS = 3_000
_MOST_REFUSALS = 30
"""They bound the improving of a plate: in cells compared, in steps, and in a step's swaps."""


def spread_out(
    features: Features, running: list[int], candidates: Tensor, size: int, admits: Admits | None
) -> list[int]:
    """Each pick has the levels used least so far and, among those, the least Σ k(x, earlier)²."""
    earlier = sorted({*features.indices(features.snapshot.measured).tolist(), *running})
    kernel, levels = features.prior_kernel(), _strata(features, len(earlier) + size)
    uses = torch.zeros(len(candidates), dtype=torch.float64)
    similarity = torch.zeros_like(uses)

    def count(point: int) -> None:
        uses.add_((levels[candidates] == levels[point]).sum(1))
        similarity.add_(kernel.covariance(candidates, torch.tensor([point]))[:, 0].square())

    for point in earlier:
        count(point)
    picks: list[int] = []
    while len(picks) < size and uses.isfinite().any():
        row = int(similarity.masked_fill(uses > uses.min(), torch.inf).argmin())
        picks.append(int(candidates[row]))
        count(picks[-1])
        uses[row] = torch.inf
        if admits:
            uses[~admits(candidates, picks)] = torch.inf
    return picks


def _strata(features: Features, runs: int) -> Tensor:
    """The levels' codes. Many amounts are cut into one range a run, as in a Latin hypercube."""
    codes = features.codes.clone()
    for index, parameter in enumerate(features.snapshot.parameters):
        if parameter.numeric and len(parameter.levels) > runs:
            levels = features.levels[index]
            shares = levels.amounts()[:, 0]
            if not parameter.span:
                shares = shares.argsort(stable=True).argsort().double() / len(shares)
            codes[:, index] = (shares * runs + 1e-9).long().clamp(0, runs - 1)[levels.codes]
    return codes


def evened_out(
    snapshot: Snapshot,
    rows: Sequence[Conditions],
    present: Sequence[Conditions],
    *,
    pool: Collection[Conditions],
    beyond_pool: Callable[[list[Conditions]], bool],
    restrictions: Restrictions,
    chance: random.Random,
) -> list[Conditions]:
    """The rows, evened out beside those `present` on the plate and all earlier runs.

    Swaps keep to the holds and caps, and a change takes only a level that those allow. A changed
    row is one of the `pool`, unless `beyond_pool` allows it.
    """
    offered = []
    for index, parameter in enumerate(snapshot.parameters):
        levels = sorted({row[index] for row in (rows if index in restrictions.caps else pool)})
        # So many amounts are spread out by their distances, which swaps know nothing of.
        offered.append([] if parameter.numeric and len(levels) > len(rows) else levels)

    def allows(changed: Sequence[Conditions], others: Sequence[Conditions]) -> bool:
        new = [row for row in changed if row not in pool]
        if new and not (set(present).isdisjoint(new) and beyond_pool(new)):
            return False
        return restrictions.are_distinct(changed, [*others, *present])

    earlier = [*snapshot.measured, *snapshot.running, *present][-_MOST_EARLIER:]
    return _improved(rows, earlier, offered, less(restrictions.room, present), allows, chance)


def _improved(
    rows: Sequence[Conditions],
    earlier: Sequence[Conditions],
    offered: Sequence[Sequence[str]],
    room: Room,
    allows: Callable[[Sequence[Conditions], Sequence[Conditions]], bool],
    chance: random.Random,
) -> list[Conditions]:
    """The rows after swaps and changes of single levels, which even them out beside `earlier`.

    A row may change to the levels `offered` for each parameter, while they have `room`. `allows` is
    asked about the changed rows and the plate's others. At a dead end, a random swap leads on.
    """
    design = _Design(rows, earlier, offered)
    best, least = list(rows), (math.inf, math.inf, math.inf)
    columns = [column for column, levels in enumerate(offered) if len(levels) > 1]
    stuck = 0

    def take(moves: Iterator[dict[int, str]], column: int) -> bool:
        for move, _ in zip(moves, range(_MOST_REFUSALS), strict=False):
            changed = [with_levels(design.rows[row], {column: to}) for row, to in move.items()]
            others = [row for place, row in enumerate(design.rows) if place not in move]
            if len({*changed} - {*others}) == len(move) and allows(changed, others):
                design.make(move, column)
                return True
        return False

    steps = min(_MOST_STEPS, len(rows) ** 2 * len(columns) * 4, _MOST_WORK // design.size)
    for step in range(int(steps) if 1 < len(columns) <= _MOST_PARAMETERS else 0):
        column = columns[step % len(columns)]
        stuck = 0 if take(design.gains(column, room.get(column, {})), column) else stuck + 1
        if stuck < len(columns) and step < steps - 1:
            continue
        tied, uneven = design.faults()
        if (merit := (design.imbalance(), tied, design.cost())) <= least:
            best, least = list(design.rows), merit
            if not uneven:
                break
        else:
            design = _Design(best, earlier, offered)
        for column in chance.choices(columns, k=2):
            take(design.random_swaps(column, chance), column)
        stuck = 0
    return best


class _Design:
    """The plate's rows come first in `codes`, and the earlier ones after them."""

    def __init__(
        self,
        rows: Sequence[Conditions],
        earlier: Sequence[Conditions],
        offered: Sequence[Sequence[str]],
    ) -> None:
        self.rows, self._offered = list(rows), offered
        columns = list(zip(*rows, *earlier, strict=True))
        self._places = [
            {level: code for code, level in enumerate(dict.fromkeys([*own, *column]))}
            for own, column in zip(offered, columns, strict=True)
        ]
        codes = [list(map(p.get, c)) for p, c in zip(self._places, columns, strict=True)]
        self._codes = np.array(codes)
        self._weights = [float(min(len(levels), len(rows))) for levels in offered]
        self._balance = 4 * sum(self._weights) ** 2
        """On each coincidence as such, so that levels stay balanced whatever pairs might gain."""
        self._coincidences = sum(w * self._agree(c) for c, w in enumerate(self._weights))
        self.size = len(rows) * (len(rows) + len(earlier))

    def _agree(self, column: int) -> NDArray[np.float64]:
        """Rows × all rows."""
        codes = self._codes[column]
        agree: NDArray[np.float64] = (codes[: len(self.rows), None] == codes).astype(float)
        np.fill_diagonal(agree, 0)
        return agree

    def imbalance(self) -> float:
        return float(sum(np.square(np.bincount(codes)).sum() for codes in self._codes))

    def cost(self) -> float:
        costs = np.square(self._coincidences)
        return float(costs.sum() - costs[:, : len(self.rows)].sum() / 2)

    def faults(self) -> tuple[int, int]:
        """How often a level that recurs has one partner only, and how many tables are uneven.

        The table of two parameters is uneven if a pair of levels occurs twice more than another.
        """
        tied = uneven = 0
        used = (np.unique(codes, return_inverse=True)[1] for codes in self._codes)
        varying = [codes for codes in used if codes.any()]
        for first, second in combinations(varying, 2):
            table = np.zeros((first.max() + 1, second.max() + 1), dtype=int)
            np.add.at(table, (first, second), 1)
            uneven += np.ptp(table) > 1
            tied += sum(
                ((own.max(1) > 1) & (own.max(1) == own.sum(1))).sum() for own in (table, table.T)
            )
        return int(tied), int(uneven)

    def gains(self, column: int, room: Mapping[str, int]) -> Iterator[dict[int, str]]:
        """The moves that lower the cost, the best first, each as new levels by row."""
        count, weight, levels = len(self.rows), self._weights[column], self._offered[column]
        codes, own = self._codes[column], self._codes[column, :count]
        rest = self._coincidences - weight * self._agree(column)
        with_level = np.zeros((len(self._places[column]), count))
        np.add.at(with_level, codes, rest.T)
        moving = 2 * weight * (with_level.T - with_level[own, range(count)][:, None])
        swaps = moving[:, own] + moving[:, own].T - 4 * weight * rest[:, :count]
        swaps = np.triu(swaps * (own[:, None] != own))
        uses = np.bincount(codes, minlength=len(with_level))
        changes = moving + (weight**2 + self._balance) * (uses - uses[own, None] + 1)
        if room:
            wells = Counter(row[column] for row in self.rows)
            full = [i for i, level in enumerate(levels) if wells[level] >= room.get(level, count)]
            changes[:, full] = 0
        both = np.hstack([swaps, changes[:, : len(levels)]])
        rows, targets = np.nonzero(both < -1e-9)
        for place in both[rows, targets].argsort(kind="stable"):
            row, target = int(rows[place]), int(targets[place])
            yield (
                self._swap(column, row, target) if target < count else {row: levels[target - count]}
            )

    def random_swaps(self, column: int, chance: random.Random) -> Iterator[dict[int, str]]:
        while len(self.rows) > 1:
            yield self._swap(column, *chance.sample(range(len(self.rows)), 2))

    def _swap(self, column: int, first: int, second: int) -> dict[int, str]:
        return {first: self.rows[second][column], second: self.rows[first][column]}

    def make(self, move: dict[int, str], column: int) -> None:
        before = self._agree(column)
        for row, level in move.items():
            self.rows[row] = with_levels(self.rows[row], {column: level})
            self._codes[column, row] = self._places[column][level]
        self._coincidences += self._weights[column] * (self._agree(column) - before)
