"""What every method makes of a snapshot: features, and a model fitted to its results."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from scipy import stats
from torch import Tensor

from gollum_core.campaign.records.state import Prediction
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.gp.posterior import Process
from gollum_core.engine.gp.warp import Warp

_JITTER = 1e-6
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
    odds: float = 1.0
    """A factor on the odds of beating the best. Picks are those that the model overrates most."""
    strength: float | None = None
    """Of the finetuning, from 0 to 1, where held-out results set it."""

    @property
    def bounds(self) -> tuple[float, float]:
        return self.snapshot.scale.lowest, self.snapshot.scale.highest

    def about(self, points: Tensor) -> "NewRuns":
        means, variances = self.forecast.marginals(points)
        return NewRuns(self, means, (self.widening * (variances + self.forecast.noise)).sqrt())

    def predictions(self, points: Tensor) -> list[Prediction]:
        return [Prediction(*row) for row in self.about(points).intervals().tolist()]

    def draws(self, points: Tensor, count: int) -> Tensor:
        """Results that the points might have together, without noise. One draw a column."""
        means, covariance = self.forecast.joint(points)
        covariance.diagonal().add_(_JITTER)
        generator = np.random.default_rng(self.snapshot.settings.seed)
        steps = generator.normal(size=(len(points), count)) * math.sqrt(self.widening)
        if math.isfinite(self.degrees):
            steps /= np.sqrt(generator.chisquare(self.degrees, count) / self.degrees)
        warped = means[:, None] + torch.linalg.cholesky(covariance) @ torch.from_numpy(steps)
        return self.warp.inverse(warped).clamp(*self.bounds)


@dataclass(frozen=True)
class NewRuns:
    """What one new run at each of some points would give."""

    fit: Fit
    means: Tensor
    spreads: Tensor
    """Both of the warped result."""

    def intervals(self) -> Tensor:
        """A row each: the GP's mean, and the ends of the central 90%."""
        rows, medians = self._unbounded(), self.medians()
        better = 2 if self.fit.snapshot.goal.sign > 0 else 1
        rows[:, better] = medians + self._reaches() * (rows[:, better] - medians)
        return rows.clamp(*self.fit.bounds)

    def medians(self) -> Tensor:
        """Not cut to the result's range, where many might tie."""
        return self.fit.warp.inverse(self.means)

    def half_widths(self) -> Tensor:
        """Without the reach and the cut to the result's range, which would hide the variance."""
        return self._unbounded()[:, 1:].diff()[:, 0] / 2

    def log_density(self, values: Tensor) -> Tensor:
        """Of these results, per unit of the result."""
        warp, (values, factors) = self.fit.warp, self._without_reach(values)
        density = stats.t.logpdf(warp(values), self.fit.degrees, self.means, self.spreads)
        return torch.from_numpy(density) + warp.log_slope(values) - factors.log()

    def chances_below(self, values: Tensor) -> Tensor:
        warped = self.fit.warp(self._without_reach(values)[0])
        return torch.from_numpy(stats.t.cdf(warped, self.fit.degrees, self.means, self.spreads))

    def chances_between(self, lowest: float | None, highest: float | None) -> Tensor:
        """Nothing lies beyond the result's range: a yield of 100 cannot be beaten."""

        def below(end: float) -> Tensor:
            if not self.fit.bounds[0] < end < self.fit.bounds[1]:
                return torch.full_like(self.means, end > self.fit.bounds[0])
            return self.chances_below(torch.full_like(self.means, end))

        low, high = (
            -math.inf if lowest is None else lowest,
            math.inf if highest is None else highest,
        )
        return below(high) - below(low)

    def _unbounded(self) -> Tensor:
        edge = float(stats.t.ppf(0.95, self.fit.degrees))
        steps = torch.cat([torch.tensor([-edge, edge]), _QUANTILES])
        values = self.fit.warp.inverse(self.means[:, None] + self.spreads[:, None] * steps)
        return torch.cat([values[:, 2:].mean(1, keepdim=True), values[:, :2]], 1)

    def _reaches(self) -> Tensor:
        """The factor on how far from the median a better result lies."""
        sign = self.fit.snapshot.goal.sign
        good = (sign * self.fit.forecast.targets).quantile(0.75)
        chances: Tensor = torch.special.ndtr((sign * self.means - good) / self.spreads)
        return 1 + self.fit.reach * chances

    def _without_reach(self, values: Tensor) -> tuple[Tensor, Tensor]:
        """Where these results would lie without it, and the factor that it put on each."""
        away = values - self.medians()
        factors = torch.where(self.fit.snapshot.goal.sign * away > 0, self._reaches(), 1)
        return values - away * (1 - 1 / factors), factors
