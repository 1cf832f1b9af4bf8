"""Picks a batch one run at a time, each given those before it: by its score, or to spread out."""

from collections.abc import Callable

import torch
from torch import Tensor

from gollum_core.engine.acquisition.scores import Acquisition
from gollum_core.engine.gp.posterior import JITTER, Posterior
from gollum_core.engine.methods.base import Features

Admits = Callable[[Tensor, list[int]], Tensor]
"""Which of some points may join the points that were picked for the plate so far."""

_SHORTLIST = 1_500


class _KrigingBeliever:
    """The posterior over some points, as runs are taken to have given their posterior means.

    Each keeps the means, and adds a row to the posterior's v (Ginsbourger et al., 2010).
    """

    def __init__(self, posterior: Posterior, points: Tensor, most: int) -> None:
        self._posterior, self._points = posterior, points
        self.means, v = posterior.conditioned(points)
        self.variances = posterior.kernel.variance - v.square().sum(0)
        self._rows = len(v)
        self._v = torch.cat([v, v.new_zeros(most, len(points))])

    def covariance(self, rows: slice) -> Tensor:
        v = self._v[: self._rows]
        prior = self._posterior.kernel.covariance(self._points[rows], self._points)
        return prior - v[:, rows].T @ v

    def believe(self, row: int) -> None:
        std = (self.variances[row].clamp_min(0) + self._posterior.noise).sqrt()
        self._v[self._rows] = self.covariance(slice(row, row + 1))[0] / std
        self.variances -= self._v[self._rows].square()
        self._rows += 1


def pick_batch(
    acquisition: Acquisition,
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
    incumbents = acquisition.incumbents(made)
    if len(candidates) > _SHORTLIST:
        # Earlier picks mostly lower a score, so later ones come from near the top too.
        scores = acquisition.first_scores(candidates, incumbents)
        candidates = candidates[scores.argsort(descending=True, stable=True)[:_SHORTLIST]]
    points = torch.cat([running, candidates])
    size = min(size, len(candidates))
    posteriors = [
        _KrigingBeliever(each, points, len(running) + size) for each in acquisition.posteriors
    ]
    predicted = torch.stack([posterior.means for posterior in posteriors], 1)

    def believe(row: int) -> Tensor:
        for posterior in posteriors:
            posterior.believe(row)
        return torch.cat([incumbents, acquisition.feasible_merits(predicted[row : row + 1])])

    for row in range(len(running)):
        incumbents = believe(row)
    allowed = torch.arange(len(points)) >= len(running)
    thompson = acquisition.kind == "thompson" and acquisition.is_plain
    draws = _draws(posteriors[0], size, seed) if thompson else None
    picks: list[int] = []
    while len(picks) < size and allowed.any():
        if draws is None:
            scores = acquisition.scores([(p.means, p.variances) for p in posteriors], incumbents)
        else:
            scores = draws[len(picks)]
        row = int(scores.masked_fill(~allowed, -torch.inf).argmax())
        picks.append(int(points[row]))
        allowed[row] = False
        if admits and len(picks) < size:
            allowed &= admits(points, picks)
        if draws is None and len(picks) < size:
            incumbents = believe(row)
    return picks


def _draws(posterior: _KrigingBeliever, count: int, seed: int) -> Tensor:
    """Joint draws from the posterior, as count × points."""
    covariance = posterior.covariance(slice(None))
    covariance.diagonal().add_(JITTER * (1 + covariance.diagonal().max()))
    generator = torch.Generator().manual_seed(seed)
    z = torch.randn(count, len(covariance), generator=generator, dtype=torch.float64)
    draws: Tensor = posterior.means + z @ torch.linalg.cholesky(covariance).T
    return draws


def spread_out(
    features: Features, running: list[int], candidates: Tensor, size: int, admits: Admits | None
) -> list[int]:
    """Each pick has the levels used least so far and, among those, the least Σ k(x, earlier)²."""
    kernel, levels = features.prior_kernel(), features.codes
    uses = torch.zeros(len(candidates), dtype=torch.float64)
    similarity = torch.zeros_like(uses)

    def count(point: int) -> None:
        uses.add_((levels[candidates] == levels[point]).sum(1))
        similarity.add_(kernel.covariance(candidates, torch.tensor([point]))[:, 0].square())

    measured = features.indices(features.snapshot.measured)
    for point in sorted({*measured.tolist(), *running}):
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
