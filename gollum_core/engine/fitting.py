"""What every method makes of a snapshot: features, and a model fitted to its results."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar

import numpy as np
import torch
from scipy import stats
from torch import Tensor

from gollum_core.campaign.parameters import Conditions
from gollum_core.campaign.records import Prediction
from gollum_core.campaign.snapshot import Aim, Snapshot
from gollum_core.engine.process import Kernel, Process
from gollum_core.engine.warp import Warp
from gollum_core.memo import Memo
from gollum_core.progress import Progress

T = TypeVar("T")
_made = Memo()
_QUANTILES = torch.from_numpy(stats.norm.ppf((np.arange(9) + 0.5) / 9))


@dataclass(frozen=True)
class Fit:
    snapshot: Snapshot
    forecast: Process
    """Predicts the warped results."""
    warp: Warp
    ranking: Process
    """Scores the candidates. Higher is better, whatever the goal."""
    margin: float = 0.0
    """How far above the best of its targets an improvement starts."""
    degrees: float = math.inf
    """The degrees of freedom of Student's t for a new run."""
    widening: float = 1.0
    """A factor on a new run's variance."""
    reach: float = 0.0
    """How much longer the better half of a forecast is, for a run sure to be among the best."""
    strength: float | None = None
    """Of the finetuning, from 0 to 1, where held-out results set it."""

    def predictions(self, points: Tensor) -> list[Prediction]:
        """The GP's mean, and the central 90% of what one new run would give."""
        scale = self.snapshot.scale
        means, spreads = self._new_run(points)
        rows, (medians, factors) = (
            self._unbounded(means, spreads),
            self._better_half(means, spreads),
        )
        better = 2 if self.snapshot.goal.sign > 0 else 1
        rows[:, better] = medians + factors * (rows[:, better] - medians)
        rows = rows.clamp(scale.lowest, scale.highest)
        return [Prediction(*row) for row in rows.tolist()]

    def medians(self, points: Tensor) -> Tensor:
        scale = self.snapshot.scale
        return self.warp.inverse(self.forecast.marginals(points)[0]).clamp(
            scale.lowest, scale.highest
        )

    def half_widths(self, points: Tensor) -> Tensor:
        """Without the reach and the cut to the result's range, which would hide the variance."""
        return self._unbounded(*self._new_run(points))[:, 1:].diff()[:, 0] / 2

    def _unbounded(self, means: Tensor, spreads: Tensor) -> Tensor:
        edge = float(stats.t.ppf(0.95, self.degrees))
        steps = torch.cat([torch.tensor([-edge, edge]), _QUANTILES])
        values = self.warp.inverse(means[:, None] + spreads[:, None] * steps)
        return torch.cat([values[:, 2:].mean(1, keepdim=True), values[:, :2]], 1)

    def log_density(self, points: Tensor, values: Tensor) -> Tensor:
        """Of these results at these points, per unit of the result."""
        means, spreads = self._new_run(points)
        medians, factors = self._better_half(means, spreads)
        factors = torch.where(self.snapshot.goal.sign * (values - medians) > 0, factors, 1)
        values = values - (values - medians) * (1 - 1 / factors)
        density = stats.t.logpdf(self.warp(values), self.degrees, means, spreads)
        return torch.from_numpy(density) + self.warp.log_slope(values) - factors.log()

    def _better_half(self, means: Tensor, spreads: Tensor) -> tuple[Tensor, Tensor]:
        """Each forecast's median, and the factor on how far a better result lies from that."""
        sign = self.snapshot.goal.sign
        good = (sign * self.forecast.targets).quantile(0.75)
        chances = torch.special.ndtr((sign * means - good) / spreads)
        return self.warp.inverse(means), 1 + self.reach * chances

    def _new_run(self, points: Tensor) -> tuple[Tensor, Tensor]:
        means, variances = self.forecast.marginals(points)
        return means, (self.widening * (variances + self.forecast.noise)).sqrt()


def can_fit(values: Sequence[float]) -> bool:
    """A model needs results that differ."""
    return len(set(values)) > 1


class Features(ABC):
    """The snapshot's points, followed by any `extra` ones, ready to be fitted."""

    def __init__(self, snapshot: Snapshot, extra: Sequence[Conditions]) -> None:
        snapshot.check_size()
        self.snapshot = snapshot
        self.points = list(dict.fromkeys([*snapshot.points, *extra]))
        self._index = {point: index for index, point in enumerate(self.points)}

    def _kept(self, source: object, make: Callable[[], T]) -> T:
        """Reuse what the last fit made of the same points and `source`, as the next often can."""
        snapshot = self.snapshot
        same = (snapshot.method, snapshot.parameters, snapshot.template, len(snapshot.points))
        return _made.get((source, same, self.points), make)

    def about(self, aim: Aim) -> Self:
        """The same points, for fitting a further result."""
        features = copy.copy(self)
        features.snapshot = self.snapshot.about(aim)
        return features

    @cached_property
    def codes(self) -> Tensor:
        """A number for each point's level of each parameter."""
        columns = (
            np.unique(each, return_inverse=True)[1] for each in zip(*self.points, strict=True)
        )
        return torch.from_numpy(np.column_stack(list(columns)))

    def indices(self, rows: Sequence[Conditions]) -> Tensor:
        return torch.tensor([self._index[row] for row in rows], dtype=torch.long)

    def fit(self, progress: Progress, rows: Sequence[int] | None = None) -> Fit:
        """Fit to all of the snapshot's results, or to these `rows` of them."""
        snapshot = self.snapshot
        rows = range(len(snapshot.values)) if rows is None else rows
        values = torch.tensor([snapshot.values[row] for row in rows], dtype=torch.float64)
        points = self.indices([snapshot.measured[row] for row in rows])
        progress("Fitting the results", 0)
        with torch.enable_grad():
            return self._fit(points, values, progress)

    def hints(self, progress: Progress) -> tuple[Tensor, Tensor] | None:
        """What the background predicts at every point, for the forecast and for the ranking."""
        return None

    @abstractmethod
    def prior_kernel(self) -> Kernel:
        """The kernel before any result."""

    @abstractmethod
    def _fit(self, points: Tensor, values: Tensor, progress: Progress) -> Fit: ...
