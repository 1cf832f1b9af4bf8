"""Which points may join a plate: those within its caps, and neither near-copies nor a long shot."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import torch
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.room import Room
from gollum_core.campaign.snapshot.snapshot import Request
from gollum_core.engine.acquisition.batch import Admits
from gollum_core.engine.methods.base import Features

_NEAR = 0.095
"""Runs are near-copies if their labels agree and no amount differs by this share of its range.
It is just under a tenth, since the settings of a ten-step grid are meant to differ."""
_FEW_RESULTS = 2
_LARGE_PLATE, _MANY_LEVELS = 12, 6
"""From these sizes on, a level with so few results gets a third of the wells at most."""


class Restrictions:
    """Each test gives a mask over `points`, given the points that are `present` on the plate."""

    def __init__(
        self, features: Features, candidates: Sequence[Conditions], request: Request
    ) -> None:
        self._features, snapshot = features, features.snapshot
        self._most_unproven = request.size // 3
        self._unproven: dict[int, Tensor] = {}
        """By parameter, whether each of its levels has few results."""
        self._beside: list[int] = features.indices(request.beside).tolist()
        self.caps: dict[int, int] = {}
        """By parameter, the most levels that the plate may have."""
        self.room: Room = {}
        self._room_by_code: dict[int, Tensor] = {}
        self._amounts: dict[int, dict[str, float]] = {}
        """Each level's share of the range, where settings are close enough for near-copies."""
        for index, parameter in enumerate(snapshot.parameters):
            if parameter.name in request.most_levels:
                self.caps[index] = request.most_levels[parameter.name]
            if not parameter.numeric and request.size >= _LARGE_PLATE and snapshot.values:
                self._note_unproven(index, candidates)
            if parameter.numeric and request.size > 1:
                levels = features.levels[index]
                by_level = dict(zip(levels.names, levels.amounts()[:, 0].tolist(), strict=True))
                offered = sorted({by_level[row[index]] for row in candidates})
                if any(high - low < _NEAR for low, high in pairwise(offered)):
                    self._amounts[index] = by_level

    def _codes_of(self, index: int) -> dict[str, int]:
        levels = (point[index] for point in self._features.points)
        return dict(zip(levels, self._features.codes[:, index].tolist(), strict=True))

    def keep_to(self, room: Room) -> None:
        self.room, self._room_by_code = room, {}
        for index, caps in room.items():
            codes = self._codes_of(index)
            levels = sorted(codes, key=codes.__getitem__)
            self._room_by_code[index] = torch.tensor(
                [caps.get(level, math.inf) for level in levels]
            )

    def _note_unproven(self, index: int, candidates: Sequence[Conditions]) -> None:
        features = self._features
        if features.snapshot.method.learns and len({r[index] for r in candidates}) >= _MANY_LEVELS:
            codes, measured = features.codes[:, index], features.indices(features.snapshot.measured)
            results = torch.bincount(codes[measured], minlength=int(codes.max()) + 1)
            self._unproven[index] = results <= _FEW_RESULTS

    def any(self) -> bool:
        return bool(self.caps or self.room or self._amounts or self._unproven)

    def preferred(self, points: Tensor, present: list[int]) -> tuple[Tensor, Admits | None]:
        """The points to pick from first, and the test that further picks have to pass.

        Long shots come when nothing else is left, and near-copies after those.
        """
        distinct = points[self.distinct(points, present)]
        hedged = distinct[self.hedged(distinct, present)]

        def admits(points: Tensor, picks: list[int]) -> Tensor:
            allowed = self.within_caps(points, present + picks)
            if len(distinct):
                allowed &= self.distinct(points, picks[-1:])
            return allowed & self.hedged(points, present + picks) if len(hedged) else allowed

        pool = next(each for each in (hedged, distinct, points) if len(each))
        return pool, admits if self.any() else None

    def evenly(
        self, index: int, points: Tensor, present: list[int], size: int, admits: Admits | None
    ) -> tuple[Tensor, Admits]:
        """The points and the test, so that no level of this parameter exceeds an even share."""
        codes = self._features.codes[:, index]

        def wells(picks: list[int]) -> Tensor:
            return torch.bincount(codes[present + picks], minlength=int(codes.max()) + 1)

        offered = wells([])[torch.unique(codes[points])]
        share = math.ceil((int(offered.sum()) + size) / len(offered))

        def also_even(points: Tensor, picks: list[int]) -> Tensor:
            allowed = (wells(picks) < share)[codes[points]]
            return allowed & admits(points, picks) if admits else allowed

        return points[(wells([]) < share)[codes[points]]], also_even

    def hedged(self, points: Tensor, present: list[int]) -> Tensor:
        """One or two results may be wrong, however good, so no plate is staked on them."""
        allowed = torch.ones(len(points), dtype=torch.bool)
        for index, unproven in self._unproven.items():
            codes = self._features.codes[:, index]
            wells = torch.bincount(codes[present], minlength=len(unproven))
            allowed &= ~(unproven & (wells >= self._most_unproven))[codes[points]]
        return allowed

    def with_room(self, points: Tensor, present: list[int]) -> Tensor:
        allowed = torch.ones(len(points), dtype=torch.bool)
        for index, room in self._room_by_code.items():
            codes = self._features.codes[:, index]
            allowed &= (torch.bincount(codes[present], minlength=len(room)) < room)[codes[points]]
        return allowed

    def within_caps(self, points: Tensor, present: list[int]) -> Tensor:
        allowed = self.with_room(points, present)
        for index, most in self.caps.items():
            codes = self._features.codes[:, index]
            used = torch.unique(codes[self._beside + present])
            if len(used) >= most:
                allowed &= torch.isin(codes[points], used)
        return allowed

    def distinct(self, points: Tensor, present: list[int]) -> Tensor:
        if not self._amounts or not present:
            return torch.ones(len(points), dtype=torch.bool)
        return _apart(self._point_positions[points], self._point_positions[present])

    def are_distinct(self, rows: Sequence[Conditions], others: Sequence[Conditions]) -> bool:
        """From each other and from the `others`. None of them has to be among the points."""
        if not self._amounts:
            return True
        positions = self._positions([*rows, *others])
        return all(_apart(positions[i + 1 :], positions[i : i + 1]).all() for i in range(len(rows)))

    def _positions(self, rows: Sequence[Conditions]) -> Tensor:
        """As rows × parameters. Any two labels lie 1 or more apart."""
        columns = []
        for index, levels in enumerate(zip(*rows, strict=True)):
            places = self._amounts.get(index) or {level: i for i, level in enumerate(levels)}
            columns.append([places[level] for level in levels])
        return torch.tensor(columns, dtype=torch.float64).T

    @cached_property
    def _point_positions(self) -> Tensor:
        return self._positions(self._features.points).float()


def _apart(positions: Tensor, others: Tensor) -> Tensor:
    """For each position, whether it is a near-copy of none of the `others`."""
    apart = torch.ones(len(positions), dtype=torch.bool)
    for other in others:
        apart &= ((positions - other).abs() >= _NEAR).any(1)
    return apart
