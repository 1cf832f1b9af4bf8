"""How likely the average results are to meet their limits: at one setting, and at many at once."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.stats import qmc
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.plans import Limit
from gollum_core.campaign.snapshot.window import WindowRequest
from gollum_core.engine.acquisition.models import Models
from gollum_core.engine.gp.priors import JITTER
from gollum_core.engine.methods.fit import Fit
from gollum_core.errors import InputError
from gollum_core.utils.progress import Progress

DRAWS = 2_000
_MOST_CORNERS = 64
_INNER = 64
_TINY = 1e-300


@cache
def corners(size: int) -> NDArray[np.float64]:
    """Those of the unit cube, as corners × size. Of too many, an even choice."""
    if 2**size <= _MOST_CORNERS:
        return np.array(list(itertools.product([0.0, 1.0], repeat=size)))
    return np.asarray(qmc.Sobol(size, seed=0).random(_MOST_CORNERS).round())


@cache
def throughout(size: int) -> NDArray[np.float64]:
    """Points that stand for the whole cube: its corners, and more on its sides and inside."""
    inner = (2 * qmc.Sobol(size, seed=0).random(_INNER) - 0.5).clip(0, 1)
    return np.vstack([corners(size), np.full((1, size), 0.5), inner])


@dataclass(frozen=True)
class Draws:
    """Joint draws of the average results at some rows."""

    warped: dict[str, Tensor]
    """By result, as rows × draws."""
    meeting: list[Tensor]
    """For each limit, whether it is met, as rows × draws."""

    @property
    def met(self) -> Tensor:
        """Whether all are."""
        return torch.stack(self.meeting).all(0)

    @property
    def probability(self) -> float:
        """That all limits are met at all rows."""
        return float(self.met.all(0).double().mean())


class Chances:
    """The threshold is the first of the `limits`. Results are taken to be independent."""

    def __init__(self, models: Models, request: WindowRequest, progress: Progress) -> None:
        self.models, self._progress = models, progress
        self.limits = [request.threshold, *request.limits]
        if models.cost_limit in self.limits:
            self.limits.remove(models.cost_limit)
        for limit in self.limits:
            if limit.result not in models.trained:
                raise InputError(f"“{limit.result}” has a limit, but too few results to predict.")
        self._ends = [_warped(models.trained[limit.result], limit) for limit in self.limits]
        self._noise: dict[str, Tensor] = {}

    def placed(self, rows: Sequence[Conditions]) -> tuple[dict[str, Fit], Tensor]:
        """The fits by result, and the rows' points in them."""
        models = self.models.including(rows, self._progress)
        return models.trained, models.features.indices(rows)

    def risks(self, rows: Sequence[Conditions]) -> NDArray[np.float64]:
        """For each row on its own, about −log of its chance. This only guides a search."""
        fits, points = self.placed(rows)
        risks = torch.full((len(rows),), _TINY, dtype=torch.float64)
        for limit, (low, high) in zip(self.limits, self._ends, strict=True):
            means, variances = fits[limit.result].posterior.marginals(points)
            mean = means.mean(0)
            stds = (variances + (means - mean).square() + JITTER).mean(0).sqrt()
            for room in (mean - low, high - mean):
                risks -= torch.special.log_ndtr((room / stds).clamp_min(-1e3))
        return risks.numpy()

    def safety(self, rows: Sequence[Conditions]) -> NDArray[np.float64]:
        return -self.risks(rows)

    def draws(self, rows: Sequence[Conditions]) -> Draws:
        """Each member has an equal share of them.

        Unlike `Fit.draws`, they stay warped and use the same random numbers again, since a search
        compares many sets of rows.
        """
        (fits, points), warped = self.placed(rows), {}
        for result in dict.fromkeys(limit.result for limit in self.limits):
            means, covariances = fits[result].posterior.joint(points)
            covariances.diagonal(dim1=1, dim2=2).add_(JITTER)
            factors = torch.linalg.cholesky(covariances).float()
            own = means[..., None].float() + factors @ self._standard(result)[:, : len(rows)]
            warped[result] = torch.cat(list(own), 1)
        meeting = [
            (warped[limit.result] >= low) & (warped[limit.result] <= high)
            for limit, (low, high) in zip(self.limits, self._ends, strict=True)
        ]
        return Draws(warped, meeting)

    def single_run(self, row: Conditions) -> float:
        """The chance that one run meets all limits, by the intervals that `predict` gives."""
        fits, point = self.placed([row])
        return math.prod(
            float(fits[each.result].predictive(point).chances_between(each.lowest, each.highest))
            for each in self.limits
        )

    def _standard(self, result: str) -> Tensor:
        """Student's t, as members × most rows × draws."""
        if result not in self._noise:
            fit, seed = self.models.trained[result], self.models.features.snapshot.settings.seed
            generator = np.random.default_rng([seed, len(self._noise)])
            members, degrees = fit.posterior.members, fit.degrees_of_freedom
            count = DRAWS // members
            z = generator.normal(size=(members, _MOST_CORNERS + 1 + _INNER, count))
            if math.isfinite(degrees):
                z /= np.sqrt(generator.chisquare(degrees, (members, 1, count)) / degrees)
            self._noise[result] = torch.from_numpy(z).float()
        return self._noise[result]


def _warped(fit: Fit, limit: Limit) -> tuple[float, float]:
    """Nothing lies beyond the result's range: a yield is never below 0, nor above 100."""

    def warped(end: float) -> float:
        if fit.bounds[0] < end < fit.bounds[1]:
            return float(fit.warp(torch.tensor([end], dtype=torch.float64)))
        return math.inf if end > fit.bounds[0] else -math.inf

    low = -math.inf if limit.lowest is None else limit.lowest
    return warped(low), warped(math.inf if limit.highest is None else limit.highest)
