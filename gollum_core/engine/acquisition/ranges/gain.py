"""What one more run adds to some others, as a function of its amounts."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from gollum_core.engine.acquisition.batch import surprises
from gollum_core.engine.acquisition.scores import Acquisition, Moments
from gollum_core.engine.gp.kernel import ConditionsKernel
from gollum_core.engine.gp.posterior import Posterior
from gollum_core.engine.gp.sliding import SlidingCovariances

Sliding = Callable[[Tensor, Tensor], Tensor]
"""Takes the places of some starts, and each one's share of each range. Gives their scores."""


class _Fantasy:
    """A posterior, in each scenario of what the other runs may give."""

    def __init__(self, posterior: Posterior, others: Tensor, z: Tensor) -> None:
        self.posterior, self._z = posterior, z
        self.given = torch.cat([posterior.train_x, others])
        means, self._v = posterior.conditioned(others)
        covariances = posterior.kernel.covariances(others, others, posterior.members)
        covariances = covariances - self._v.mT @ self._v
        noise = posterior.noise[..., None] * torch.eye(len(others))
        self._cholesky = torch.linalg.cholesky(covariances + noise)
        self.results = means[:, None] + z @ self._whitened(covariances).triu()
        """What each of the others is thought to give, once it and those before it have been run."""

    def _whitened(self, covariances: Tensor) -> Tensor:
        whitened: Tensor = torch.linalg.solve_triangular(self._cholesky, covariances, upper=False)
        return whitened

    def moments(self, points: Tensor, covariances: Tensor) -> Moments:
        """From the points' prior covariances with the `given` ones, as members × points × given."""
        count = len(self.posterior.train_x)
        means, v = self.posterior.conditioned_by(points, covariances[..., :count])
        w = self._whitened(covariances[..., count:].mT - self._v.mT @ v)
        variances = self.posterior.prior_variances(points) - v.square().sum(1) - w.square().sum(1)
        return Moments(means[:, None] + self._z @ w, variances[:, None])


class Gain:
    """The score that `pick_batch` would give a run, after the `others`."""

    def __init__(self, acquisition: Acquisition, made: Tensor, others: Tensor, seed: int) -> None:
        self._acquisition, generator = acquisition, torch.Generator().manual_seed(seed)
        drawn = [surprises(acquisition, generator) for _ in others]
        self._fantasies = []
        for place, posterior in enumerate(acquisition.posteriors):
            none = torch.empty(acquisition.members, 1, 0, dtype=torch.float64)
            z = torch.cat([own[place] for own in drawn] or [none], 2)
            self._fantasies.append(_Fantasy(posterior, others, z))
        self._best = acquisition.best_of(made)
        if drawn:
            results = [each.results for each in self._fantasies]
            self._best = acquisition.best_with(self._best, results).amax(-1, keepdim=True)

    def at(self, points: Tensor) -> Tensor:
        moments = [each.moments(points, _covariances(each, points)) for each in self._fantasies]
        return self._acquisition.scores(moments, self._best)

    def sliding(self, starts: Tensor, parameters: Sequence[int]) -> Sliding:
        """As the ranges at these places slide away from the starts."""
        parts = [_sliding(each, starts, parameters) for each in self._fantasies]

        def scores(which: Tensor, shares: Tensor) -> Tensor:
            pairs = zip(self._fantasies, parts, strict=True)
            moments = [each.moments(starts[which], part(which, shares)) for each, part in pairs]
            return self._acquisition.scores(moments, self._best)

        return scores


def _covariances(fantasy: _Fantasy, points: Tensor) -> Tensor:
    return fantasy.posterior.kernel.covariances(points, fantasy.given, fantasy.posterior.members)


def _sliding(fantasy: _Fantasy, starts: Tensor, parameters: Sequence[int]) -> Sliding:
    kernel, members = fantasy.posterior.kernel, fantasy.posterior.members
    if isinstance(kernel, ConditionsKernel):
        return SlidingCovariances(kernel, members, parameters, starts, fantasy.given).at
    # A cost, which is known.
    return lambda which, _: _covariances(fantasy, starts[which])
