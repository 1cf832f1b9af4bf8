"""Picks a batch one run at a time, each for what it adds to those before it."""

from collections.abc import Callable

import torch
from torch import Tensor

from gollum_core.engine.acquisition.scores import SCENARIOS, Acquisition, Moments
from gollum_core.engine.gp.posterior import Posterior
from gollum_core.engine.gp.priors import JITTER

Admits = Callable[[Tensor, list[int]], Tensor]
"""Which of some points may join the points that were picked for the plate so far."""

_SHORTLIST = 1_500
_RESCORED = 200
_MOST_UNDER_WAY = 200
"""With more runs under way than these, only the posterior's first member is followed."""
_QUANTILES = torch.special.ndtri((torch.arange(SCENARIOS).double() + 0.5) / SCENARIOS)


class _Fantasies:
    """The posterior over some points, as runs are taken to have given results drawn from it.

    Each run adds a row to the posterior's v, and moves every draw's means along that row.
    """

    def __init__(self, posterior: Posterior, points: Tensor, most: int) -> None:
        self._posterior, self._points = posterior, points
        means, v = posterior.conditioned(points)
        self._means = means[:, None]
        self._variances = posterior.prior_variances(points) - v.square().sum(1)
        self._rows = v.shape[1]
        self._v = torch.cat([v, v.new_zeros(len(v), most, len(points))], 1)

    def at(self, places: Tensor) -> Moments:
        return Moments(self._means[..., places], self._variances[:, None, places])

    def covariances(self, places: slice) -> Tensor:
        v, posterior = self._v[:, : self._rows], self._posterior
        prior = posterior.kernel.covariances(self._points, self._points[places], posterior.members)
        return prior.mT - v[..., places].mT @ v

    def run(self, place: int, z: Tensor) -> Tensor:
        """`z` is the run's surprise in each scenario. Returns what it is then thought to give."""
        std = (self._variances[:, place, None].clamp_min(0) + self._posterior.noise).sqrt()
        row = self._v[:, self._rows] = self.covariances(slice(place, place + 1))[:, 0] / std
        self._rows += 1
        self._variances -= row.square()
        self._means = torch.addcmul(self._means, z, row[:, None])
        return self._means[..., place, None]

    def draws(self, count: int, generator: torch.Generator) -> Tensor:
        """Joint draws, as count × points. The members take turns."""
        covariances = self.covariances(slice(None))[:count]
        diagonal = covariances.diagonal(dim1=1, dim2=2)
        diagonal.add_(JITTER * (1 + diagonal.max()))
        shape = (len(covariances), -(-count // len(covariances)), len(self._points))
        z = torch.randn(shape, generator=generator, dtype=torch.float64)
        means = self._means.mean(1, keepdim=True)[:count]
        draws: Tensor = means + z @ torch.linalg.cholesky(covariances).mT
        return draws.transpose(0, 1).flatten(0, 1)


def surprises(acquisition: Acquisition, generator: torch.Generator) -> list[Tensor]:
    """For each posterior, how far one run's result is from its mean in each scenario, in SDs."""
    # A result to minimise gets the mirrored draws, and so the same picks as its negative would.
    signs = [each.sign for each in acquisition.objectives] + [1] * len(acquisition.constraints)
    orders = (torch.randperm(SCENARIOS, generator=generator) for _ in signs)
    return [
        sign * _QUANTILES[order].view(acquisition.members, -1, 1)
        for sign, order in zip(signs, orders, strict=True)
    ]


def pick_batch(
    acquisition: Acquisition,
    made: Tensor,
    running: Tensor,
    candidates: Tensor,
    size: int,
    *,
    seed: int,
    admits: Admits | None = None,
    bonus: Callable[[Tensor, list[int]], Tensor] | None = None,
) -> list[int]:
    """Up to `size` of the candidates, to beat the runs that were `made`. Of a tie, the first.

    A pick's score is what it adds to the best result, over all that the runs under way and the
    earlier picks may give. That is the greedy way to the batch's joint expected improvement
    (Wilson et al., NeurIPS, 2018). `bonus` is added to a log score. The batch ends early where
    `admits` leaves none of the best candidates.
    """
    if len(candidates) > _SHORTLIST:
        central = acquisition.central
        marginals = [posterior.rough_marginals(candidates) for posterior in central.posteriors]
        scores = central.first_scores(marginals, central.best_of(made))
        candidates = candidates[scores.argsort(descending=True, stable=True)[:_SHORTLIST]]
    if len(running) > _MOST_UNDER_WAY:
        acquisition = acquisition.central
    points, size = torch.cat([running, candidates]), min(size, len(candidates))
    fantasies = [_Fantasies(each, points, len(running) + size) for each in acquisition.posteriors]
    generator, best = torch.Generator().manual_seed(seed), acquisition.best_of(made)
    picks: list[int] = []

    def run(place: int) -> Tensor:
        drawn = zip(fantasies, surprises(acquisition, generator), strict=True)
        return acquisition.best_with(best, [each.run(place, z) for each, z in drawn])

    def scored(places: Tensor) -> Tensor:
        scores = acquisition.scores([each.at(places) for each in fantasies], best)
        return (
            scores + bonus(points[places], running.tolist() + picks)
            if bonus and acquisition.in_logs
            else scores
        )

    for place in range(len(running)):
        best = run(place)
    allowed = torch.arange(len(points)) >= len(running)
    draws = None
    if acquisition.is_drawn:
        draws = acquisition.objectives[0].sign * fantasies[0].draws(size, generator)
    scores = scored(torch.arange(len(points)))
    while len(picks) < size and allowed.any():
        if draws is not None:
            scores = draws[len(picks)]
        elif picks:
            _rescore(scores.masked_fill_(~allowed, -torch.inf), scored)
        place = int(scores.masked_fill(~allowed, -torch.inf).argmax())
        picks.append(int(points[place]))
        allowed[place] = False
        if admits and len(picks) < size:
            allowed &= admits(points, picks)
        if draws is None and len(picks) < size:
            best = run(place)
    return picks


def _rescore(scores: Tensor, scored: Callable[[Tensor], Tensor]) -> None:
    """Bring the highest scores up to date, until one of those leads (Minoux, 1978).

    A further pick only takes from what another run would add, so the rest cannot have caught up.
    """
    order = scores.argsort(descending=True, stable=True)[: int(scores.isfinite().sum())]
    leading = -torch.inf
    for places in torch.split(order, _RESCORED):
        if leading >= scores[places[0]]:
            break
        scores[places] = scored(places)
        leading = max(leading, float(scores[places].max()))
