"""Picks a batch one run at a time, each given the runs picked or started before it."""

from collections.abc import Callable

import torch
from torch import Tensor

from gollum_core.engine.acquisition.criteria import Criteria
from gollum_core.engine.gp.posterior import Process

Admits = Callable[[Tensor, list[int]], Tensor]
"""Which of some points may join the points that were picked for the plate so far."""

_SHORTLIST = 1_500
_JITTER = 1e-6


class _Believer:
    """The posterior over some points, as runs are taken to have given their predicted results."""

    def __init__(self, process: Process, points: Tensor, most: int) -> None:
        self._process, self._points = process, points
        self._rows = len(process.points)
        explained = process.explained(points)
        self.means = process.means(points, explained)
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
    criteria: Criteria,
    made: Tensor,
    running: Tensor,
    candidates: Tensor,
    size: int,
    *,
    seed: int,
    admits: Admits | None = None,
) -> list[int]:
    """Up to `size` of the candidates, to beat the runs that were `made`. Of a tie, the first.

    A run under way counts as if it had given its predicted results, which removes the
    uncertainty around it. The batch ends early where `admits` leaves none of the best candidates.
    """
    achieved = criteria.achieved(criteria.outcomes(made))
    if len(candidates) > _SHORTLIST:
        # Earlier picks mostly lower a score, so later ones come from near the top too.
        values = criteria.first_scores(candidates, achieved)
        candidates = candidates[values.argsort(descending=True, stable=True)[:_SHORTLIST]]
    points, size = torch.cat([running, candidates]), min(size, len(candidates))
    posteriors = [_Believer(each, points, len(running) + size) for each in criteria.processes]
    predicted = torch.stack([posterior.means for posterior in posteriors], 1)

    def believe(row: int) -> Tensor:
        for posterior in posteriors:
            posterior.believe(row)
        return torch.cat([achieved, criteria.achieved(predicted[row : row + 1])])

    for row in range(len(running)):
        achieved = believe(row)
    allowed = torch.arange(len(points)) >= len(running)
    by_lot = criteria.acquisition == "thompson" and criteria.is_plain
    draws = _draws(posteriors[0], size, seed) if by_lot else None
    picks: list[int] = []
    while len(picks) < size and allowed.any():
        if draws is None:
            unknown = torch.stack([posterior.variances for posterior in posteriors], 1)
            values = criteria.scores(predicted, unknown, achieved)
        else:
            values = draws[len(picks)]
        row = int(values.nan_to_num(-1e300).masked_fill(~allowed, -torch.inf).argmax())
        picks.append(int(points[row]))
        allowed[row] = False
        if admits and len(picks) < size:
            allowed &= admits(points, picks)
        if draws is None and len(picks) < size:
            achieved = believe(row)
    return picks


def _draws(posterior: _Believer, count: int, seed: int) -> Tensor:
    covariance = posterior.covariance(slice(None))
    covariance.diagonal().add_(_JITTER * (1 + covariance.diagonal().max()))
    generator = torch.Generator().manual_seed(seed)
    noise = torch.randn(count, len(covariance), generator=generator, dtype=torch.float64)
    draws: Tensor = posterior.means + noise @ torch.linalg.cholesky(covariance).T
    return draws
