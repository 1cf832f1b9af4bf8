"""One result's fitted model, and the predictive distribution of a new run."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import stats
from torch import Tensor

from gollum_core.campaign.snapshot.snapshot import Aim
from gollum_core.campaign.state import Prediction
from gollum_core.engine.gp.posterior import JITTER, Posterior
from gollum_core.engine.gp.warp import Warp

_QUANTILES = torch.from_numpy(stats.norm.ppf((np.arange(9) + 0.5) / 9))


@dataclass(frozen=True)
class Fit:
    """A method's subclass adds whatever else it learned, for `Features.place`."""

    aim: Aim
    forecast: Posterior
    """Predicts the warped results."""
    warp: Warp
    ranking: Posterior
    """Scores the candidates. Higher is better, whatever the goal."""
    margin: float = 0.0
    """How far above the ranking's best target an improvement starts."""
    degrees_of_freedom: float = math.inf
    variance_factor: float = 1.0
    tail_stretch: float = 0.0
    """These three shape the predictive distribution."""
    odds_factor: float = 1.0
    """On the odds of beating the best. Picks are the runs that the model overrates most."""
    strength: float | None = None
    """Of the finetuning, from 0 to 1, where held-out results set it."""

    @property
    def bounds(self) -> tuple[float, float]:
        return self.aim.scale.lowest, self.aim.scale.highest

    def predictive(self, points: Tensor) -> "Predictive":
        means, variances = self.forecast.marginals(points)
        scales = (self.variance_factor * (variances + self.forecast.noise)).sqrt()
        return Predictive(self, means, scales)

    def predictions(self, points: Tensor) -> list[Prediction]:
        return [Prediction(*row) for row in self.predictive(points).intervals().tolist()]

    def draws(self, points: Tensor, count: int, seed: int) -> Tensor:
        """Joint draws of the results without their noise, warped back, as points × count."""
        means, covariance = self.forecast.joint(points)
        covariance.diagonal().add_(JITTER)
        generator, degrees = np.random.default_rng(seed), self.degrees_of_freedom
        z = generator.normal(size=(len(points), count)) * math.sqrt(self.variance_factor)
        if math.isfinite(degrees):
            z /= np.sqrt(generator.chisquare(degrees, count) / degrees)
        warped = means[:, None] + torch.linalg.cholesky(covariance) @ torch.from_numpy(z)
        return self.warp.inverse(warped).clamp(*self.bounds)


@dataclass(frozen=True)
class Predictive:
    """The result of one new run at each of some points. Tensors have an entry for each.

    Warped, it is Student's t about the posterior mean, with a squared scale of variance_factor ×
    (posterior variance + noise). Warped back, its better half is stretched about the median by
    1 + tail_stretch × p, where p is the chance of being among the best quarter of the results.
    """

    fit: Fit
    means: Tensor
    scales: Tensor

    def intervals(self) -> Tensor:
        """The mean before the stretch, and the ends of the central 90%, as points × 3."""
        rows, medians = self._plain_intervals.clone(), self.medians()
        better = 2 if self._sign > 0 else 1
        rows[:, better] = medians + self._stretches() * (rows[:, better] - medians)
        return rows.clamp(*self.fit.bounds)

    def medians(self) -> Tensor:
        """The medians, not cut to the result's range, where many might tie."""
        return self.fit.warp.inverse(self.means)

    def merits(self) -> Tensor:
        """The medians, with higher as better for the goal."""
        return torch.tensor(list(map(self.fit.aim.goal.merit, self.medians().tolist())))

    def half_widths(self) -> Tensor:
        """Half of each interval, before the stretch and the cut, which would hide the variance."""
        return self._plain_intervals[:, 1:].diff()[:, 0] / 2

    def log_density(self, values: Tensor) -> Tensor:
        """The log density of these results, per unit of the result."""
        values, stretches = self._unstretched(values)
        warp, degrees = self.fit.warp, self.fit.degrees_of_freedom
        density = stats.t.logpdf(warp(values), degrees, self.means, self.scales)
        return torch.from_numpy(density) + warp.log_slope(values) - stretches.log()

    def cdf(self, values: Tensor) -> Tensor:
        warped, degrees = self.fit.warp(self._unstretched(values)[0]), self.fit.degrees_of_freedom
        return torch.from_numpy(stats.t.cdf(warped, degrees, self.means, self.scales))

    def chances_between(self, lowest: float | None, highest: float | None) -> Tensor:
        """Nothing lies beyond the result's range: a yield of 100 cannot be beaten."""

        def below(end: float) -> Tensor:
            if not self.fit.bounds[0] < end < self.fit.bounds[1]:
                return torch.full_like(self.means, end > self.fit.bounds[0])
            return self.cdf(torch.full_like(self.means, end))

        low = -math.inf if lowest is None else lowest
        high = math.inf if highest is None else highest
        return below(high) - below(low)

    @property
    def _sign(self) -> int:
        return self.fit.aim.goal.sign

    @cached_property
    def _plain_intervals(self) -> Tensor:
        edge = float(stats.t.ppf(0.95, self.fit.degrees_of_freedom))
        z = torch.cat([torch.tensor([-edge, edge]), _QUANTILES])
        values = self.fit.warp.inverse(self.means[:, None] + self.scales[:, None] * z)
        return torch.cat([values[:, 2:].mean(1, keepdim=True), values[:, :2]], 1)

    def _stretches(self) -> Tensor:
        good = (self._sign * self.fit.forecast.train_y).quantile(0.75)
        chances: Tensor = torch.special.ndtr((self._sign * self.means - good) / self.scales)
        return 1 + self.fit.tail_stretch * chances

    def _unstretched(self, values: Tensor) -> tuple[Tensor, Tensor]:
        """Where these results would lie without the stretch, and the factor that it put on each."""
        away = values - self.medians()
        stretches = torch.where(self._sign * away > 0, self._stretches(), 1)
        return values - away * (1 - 1 / stretches), stretches
