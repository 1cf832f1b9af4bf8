"""Which points may join a plate: those within its caps on reagents, and no near-copies."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.snapshot import Request
from gollum_core.engine.gp.distances import amounts, levels_of
from gollum_core.engine.methods.base import Features

_NEAR = 0.095
"""Runs are near-copies if their labels agree and no amount differs by this share of its range.
It is just under a tenth, since the settings of a ten-step grid are meant to differ."""


class Restrictions:
    """Each test gives a mask over `points`, given the points that are `present` on the plate."""

    def __init__(
        self, features: Features, candidates: Sequence[Conditions], request: Request
    ) -> None:
        self._features = features
        self._beside: list[int] = features.indices(request.beside).tolist()
        self._caps: dict[int, int] = {}
        self._amounts: dict[int, Tensor] = {}
        """Every point's amount, for the parameters with settings close enough for near-copies."""
        for index, parameter in enumerate(features.snapshot.parameters):
            if parameter.name in request.most_levels:
                self._caps[index] = request.most_levels[parameter.name]
            if parameter.numeric and request.size > 1:
                levels = levels_of(parameter, index, features.points)
                scaled = amounts(parameter, levels.names)[:, 0]
                by_level = dict(zip(levels.names, scaled.tolist(), strict=True))
                offered = sorted({by_level[row[index]] for row in candidates})
                if any(high - low < _NEAR for low, high in pairwise(offered)):
                    self._amounts[index] = scaled.float()[levels.codes]

    def any(self) -> bool:
        return bool(self._caps or self._amounts)

    def admits(self, before: list[int], strictly: bool, points: Tensor, picks: list[int]) -> Tensor:
        """For a batch under way, whose earlier picks have been asked about already."""
        within = self.within_caps(points, before + picks)
        return within & self.distinct(points, picks[-1:]) if strictly else within

    def within_caps(self, points: Tensor, present: list[int]) -> Tensor:
        allowed = torch.ones(len(points), dtype=torch.bool)
        for index, most in self._caps.items():
            codes = self._features.codes[:, index]
            used = torch.unique(codes[self._beside + present])
            if len(used) >= most:
                allowed &= torch.isin(codes[points], used)
        return allowed

    def distinct(self, points: Tensor, present: list[int]) -> Tensor:
        distinct = torch.ones(len(points), dtype=torch.bool)
        if self._amounts and present:
            codes = self._features.codes
            codes = codes[:, [i for i in range(codes.shape[1]) if i not in self._amounts]]
            for point in present:
                near = (codes[points] == codes[point]).all(1)
                for values in self._amounts.values():
                    near &= (values[points] - values[point]).abs() < _NEAR
                distinct &= ~near
        return distinct
