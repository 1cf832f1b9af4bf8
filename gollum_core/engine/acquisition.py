"""Picks a batch one run at a time, each given the runs picked or started before it."""

from typing import Any

import torch
from botorch.acquisition.analytic import LogExpectedImprovement
from botorch.models.model import Model
from botorch.posteriors import TorchPosterior
from torch import Tensor

_LEAST_VARIANCE = 1e-10


class _Marginals(Model):  # type: ignore[misc]
    """A posterior that is looked up by row, so BoTorch scores rows and not feature vectors."""

    num_outputs = 1

    def __init__(self, means: Tensor, variances: Tensor) -> None:
        super().__init__()
        self._means, self._deviations = means, variances.clamp_min(_LEAST_VARIANCE).sqrt()

    def posterior(self, X: Tensor, *args: Any, **kwargs: Any) -> TorchPosterior:  # noqa: N803
        rows = X.long()
        return TorchPosterior(torch.distributions.Normal(self._means[rows], self._deviations[rows]))


def scores(means: Tensor, variances: Tensor, best: float) -> Tensor:
    """Log expected improvement over `best`."""
    score = LogExpectedImprovement(_Marginals(means, variances), best)
    values: Tensor = score(torch.arange(len(means), dtype=torch.float64)[:, None, None])
    return values


def pick_batch(
    means: Tensor,
    covariance: Tensor,
    noise: float,
    started: int,
    best: float,
    size: int,
) -> list[int]:
    """Pick up to `size` rows of a joint posterior whose first `started` rows are under way.

    A run under way counts as if it had given its predicted result, which removes the
    uncertainty around it.
    """
    variances = covariance.diagonal().clone()
    explained = means.new_zeros(started + size, len(means))
    allowed = torch.arange(len(means)) >= started
    picks: list[int] = []
    for step in range(started + size):
        row = step
        if step >= started:
            if not allowed.any():
                break
            row = int(scores(means, variances, best).masked_fill(~allowed, -torch.inf).argmax())
            allowed[row] = False
            picks.append(row)
        remaining = covariance[row] - explained[:step, row] @ explained[:step]
        explained[step] = remaining / (variances[row].clamp_min(0) + noise).sqrt()
        variances -= explained[step].square()
        best = max(best, float(means[row]))
    return picks
