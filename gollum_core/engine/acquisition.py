"""Picks a batch one run at a time, each given the runs picked or started before it."""

from typing import Any

import torch
from botorch.acquisition.analytic import (
    LogExpectedImprovement,
    LogProbabilityOfImprovement,
    UpperConfidenceBound,
)
from botorch.models.model import Model
from botorch.posteriors import TorchPosterior
from torch import Tensor

from gollum_core.engine.process import Process

_LEAST_VARIANCE = 1e-10
_BETA = 4.0
"""The upper confidence bound is the mean plus its square root in standard deviations."""
_SHORTLIST = 1_500
_JITTER = 1e-6


class _Marginals(Model):  # type: ignore[misc]
    """A posterior that is looked up by row, so BoTorch scores rows and not feature vectors."""

    num_outputs = 1

    def __init__(self, means: Tensor, variances: Tensor) -> None:
        super().__init__()
        self._means, self._deviations = means, variances.clamp_min(_LEAST_VARIANCE).sqrt()

    def posterior(self, X: Tensor, *args: Any, **kwargs: Any) -> TorchPosterior:  # noqa: N803
        rows = X.long()
        return TorchPosterior(torch.distributions.Normal(self._means[rows], self._deviations[rows]))


def scores(acquisition: str, means: Tensor, variances: Tensor, best: float) -> Tensor:
    """Higher is more worth running. Thompson sampling draws among the highest upper bounds."""
    model = _Marginals(means, variances)
    if acquisition == "logei":
        score = LogExpectedImprovement(model, best)
    elif acquisition == "pi":
        score = LogProbabilityOfImprovement(model, best)
    else:
        score = UpperConfidenceBound(model, _BETA)
    values: Tensor = score(torch.arange(len(means), dtype=torch.float64)[:, None, None])
    return values


class _Believer:
    """The posterior over some points, as runs are taken to have given their predicted results."""

    def __init__(self, process: Process, points: Tensor, most: int) -> None:
        self._process, self._points = process, points
        self._rows = len(process.points)
        explained = process.explained(points)
        self.means = process.means(explained)
        self.variances = process.kernel.variance - explained.square().sum(0)
        self._explained = torch.cat([explained, explained.new_zeros(most, len(points))])

    def covariance(self, rows: slice) -> Tensor:
        explained = self._explained[: self._rows]
        prior = self._process.kernel.covariance(self._points[rows], self._points)
        return prior - explained[:, rows].T @ explained

    def believe(self, row: int) -> None:
        spread = (self.variances[row].clamp_min(0) + self._process.noise).sqrt()
        self._explained[self._rows] = self.covariance(slice(row, row + 1))[0] / spread
        self.variances -= self._explained[self._rows].square()
        self._rows += 1


def pick_batch(
    process: Process,
    running: Tensor,
    candidates: Tensor,
    size: int,
    acquisition: str,
    *,
    margin: float,
    seed: int,
) -> list[int]:
    """Up to `size` of the candidates. Of those that tie, the first is picked.

    A run under way counts as if it had given its predicted result, which removes the
    uncertainty around it.
    """
    best = float(process.targets.max())
    if len(candidates) > _SHORTLIST:
        # Earlier picks only ever lower a score, so later ones come from near the top too.
        values = scores(acquisition, *process.marginals(candidates), best + margin)
        candidates = candidates[values.argsort(descending=True, stable=True)[:_SHORTLIST]]
    points, size = torch.cat([running, candidates]), min(size, len(candidates))
    posterior = _Believer(process, points, len(running) + size)
    for row in range(len(running)):
        posterior.believe(row)
        best = max(best, float(posterior.means[row]))
    allowed = torch.arange(len(points)) >= len(running)
    draws = _draws(posterior, size, seed) if acquisition == "thompson" else None
    picks = []
    for step in range(size):
        if draws is None:
            values = scores(acquisition, posterior.means, posterior.variances, best + margin)
        else:
            values = draws[step]
        row = int(values.masked_fill(~allowed, -torch.inf).argmax())
        picks.append(int(points[row]))
        allowed[row] = False
        if draws is None and step < size - 1:
            posterior.believe(row)
            best = max(best, float(posterior.means[row]))
    return picks


def _draws(posterior: _Believer, count: int, seed: int) -> Tensor:
    covariance = posterior.covariance(slice(None))
    covariance.diagonal().add_(_JITTER * (1 + covariance.diagonal().max()))
    generator = torch.Generator().manual_seed(seed)
    noise = torch.randn(count, len(covariance), generator=generator, dtype=torch.float64)
    draws: Tensor = posterior.means + noise @ torch.linalg.cholesky(covariance).T
    return draws
