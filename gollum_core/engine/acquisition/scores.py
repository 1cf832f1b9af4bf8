"""The acquisition function, from BoTorch's: for one goal, a target, limits or a trade-off.

A score is a mean over *scenarios*: the posterior's members, and for each some draws of what the
runs under way may give. Tensors are members × draws × points, or broadcast to that.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import torch
from botorch.acquisition import analytic
from botorch.models.model import Model
from botorch.posteriors import TorchPosterior
from botorch.utils.safe_math import logmeanexp
from botorch.utils.sampling import sample_hypersphere
from torch import Tensor
from torch.distributions import Normal

from gollum_core.engine.gp.posterior import Posterior

SCENARIOS = 120
_LEAST_VARIANCE = 1e-10
_BETA = 4.0
"""The upper confidence bound is the mean plus its square root in standard deviations."""
_CELLS_AT_ONCE = 200_000


class Moments(NamedTuple):
    means: Tensor
    variances: Tensor

    @property
    def stds(self) -> Tensor:
        return self.variances.clamp_min(_LEAST_VARIANCE).sqrt()


class _Marginals(Model):  # type: ignore[misc]
    """A posterior that is known already, so that BoTorch scores all scenarios in one call."""

    num_outputs = 1

    def __init__(self, moments: Moments) -> None:
        super().__init__()
        self._normal = Normal(moments.means, moments.stds, validate_args=False)

    def posterior(self, *args: Any, **kwargs: Any) -> TorchPosterior:
        means, stds = (each.reshape(-1, 1, 1) for each in (self._normal.loc, self._normal.scale))
        return TorchPosterior(Normal(means, stds, validate_args=False))

    def scored(self, function: Any, setting: object) -> Tensor:
        shape = self._normal.batch_shape
        rows = self._normal.loc.new_zeros(1, 1, 1).expand(shape.numel(), 1, 1)
        scores: Tensor = function(self, setting)(rows)
        return scores.view(shape)


@dataclass(frozen=True)
class Outcome:
    """A result that counts, on its warped scale."""

    posterior: Posterior
    train_y: Tensor


@dataclass(frozen=True)
class Objective(Outcome):
    """Its value times `sign` is to be high or, where there is a target, it is to be near that."""

    sign: int = 1
    target: float | None = None

    def merits(self, values: Tensor) -> Tensor:
        return self.sign * values if self.target is None else -(values - self.target).abs()

    def merit_moments(self, moments: Moments) -> Moments:
        if self.target is None:
            return Moments(self.sign * moments.means, moments.variances)
        off, std = moments.means - self.target, moments.stds
        miss = std * math.sqrt(2 / math.pi) * (-(off / std).square() / 2).exp()
        miss += off * torch.erf(off / std / math.sqrt(2))
        return Moments(-miss, off.square() + moments.variances - miss.square())

    @property
    def worst(self) -> float:
        offsets = self.posterior.mean.offsets
        # Before there are two results, as for a cost, the prior mean is all that there is.
        values = offsets if len(self.train_y) <= 1 and offsets is not None else self.train_y
        return float(self.merits(values).min())


@dataclass(frozen=True)
class Constraint(Outcome):
    lowest: float | None
    highest: float | None

    def holds(self, values: Tensor) -> Tensor:
        lowest = -math.inf if self.lowest is None else self.lowest
        return (values >= lowest) & (values <= (math.inf if self.highest is None else self.highest))

    def log_chances(self, moments: Moments) -> Tensor:
        """It is the run's own result that has to meet a limit, noise included."""
        noisy = Moments(moments.means, moments.variances + self.posterior.noise[..., None])
        ends = {0: (self.lowest, self.highest)}
        return _Marginals(noisy).scored(analytic.LogProbabilityOfFeasibility, ends)


@dataclass(frozen=True)
class Acquisition:
    """Lists of values or moments have the objectives', and then the constraints'.

    `best` is the merit to beat in each scenario, and -inf while no run meets the limits.
    """

    objectives: Sequence[Objective]
    constraints: Sequence[Constraint] = ()
    kind: str = "logei"
    margin: float = 0.0

    @property
    def outcomes(self) -> list[Outcome]:
        return [*self.objectives, *self.constraints]

    @property
    def posteriors(self) -> list[Posterior]:
        return [outcome.posterior for outcome in self.outcomes]

    @property
    def is_plain(self) -> bool:
        return len(self.outcomes) == 1 and self.objectives[0].target is None

    @property
    def is_drawn(self) -> bool:
        """Whether picks are the best of a draw, and not of a score."""
        return self.kind == "thompson" and self.is_plain

    @property
    def members(self) -> int:
        return max(posterior.members for posterior in self.posteriors)

    @property
    def central(self) -> "Acquisition":
        """With each posterior's first member alone."""
        objectives = [replace(each, posterior=each.posterior.central) for each in self.objectives]
        constraints = [replace(each, posterior=each.posterior.central) for each in self.constraints]
        return replace(self, objectives=objectives, constraints=constraints)

    def best_of(self, points: Tensor) -> Tensor:
        """Among the runs at these points. A missing result is its posterior mean."""
        columns = []
        for outcome in self.outcomes:
            train_x = outcome.posterior.train_x
            of_replicates = "mean"
            if isinstance(outcome, Objective) and outcome.target is None:
                of_replicates = "amax" if outcome.sign > 0 else "amin"
            size = 1 + max([*points.tolist(), *train_x.tolist()], default=0)
            known = outcome.train_y.new_full((size,), torch.nan).scatter_reduce(
                0, train_x, outcome.train_y, of_replicates, include_self=False
            )[points]
            if (missing := known.isnan()).any():
                known[missing] = outcome.posterior.marginals(points[missing])[0].mean(0)
            columns.append(known[None, None])
        merits = torch.nn.functional.pad(self.merits(columns), (1, 0), value=-math.inf)
        return merits.amax(-1, keepdim=True)

    def aiming_higher(self, margin: float) -> "Acquisition":
        """With this much more margin, if there is one goal and nothing else to aim at."""
        return replace(self, margin=self.margin + margin) if self.is_plain else self

    def best_with(self, best: Tensor, drawn: Sequence[Tensor]) -> Tensor:
        """The merit to beat once a further run has these results, which are drawn without noise."""
        # A margin below the best allows for its luck, and these results have none.
        return torch.maximum(best, self.merits(drawn) - min(0, self.margin))

    def merits(self, values: Sequence[Tensor]) -> Tensor:
        """Of runs with these results, and -inf for those that miss a limit."""
        count = len(self.objectives)
        merits, *others = map(Objective.merits, self.objectives, values)
        if others:
            scaled = map(self._along, range(count), [merits, *others])
            merits = torch.stack(torch.broadcast_tensors(*scaled)).amin(0)  # type: ignore[no-untyped-call]
        for limit, own in zip(self.constraints, values[count:], strict=True):
            merits = torch.where(limit.holds(own), merits, -math.inf)
        return merits

    def scores(self, moments: Sequence[Moments], best: Tensor) -> Tensor:
        """A score a point. Thompson sampling scores by the upper bound, and draws among the top."""
        count = len(self.objectives)
        scores = (self._one if count == 1 else self._several)(moments[:count], best)
        for limit, own in zip(self.constraints, moments[count:], strict=True):
            scores = scores + limit.log_chances(own)
        scores = scores.flatten(0, 1)
        mean: Tensor = logmeanexp(scores, 0) if self.in_logs else scores.mean(0)
        return mean.nan_to_num(-1e30)

    def first_scores(self, marginals: Sequence[tuple[Tensor, Tensor]], best: Tensor) -> Tensor:
        """Each point's score as the first pick of a plate, from each posterior's marginals."""
        count, size = marginals[0][0].shape[1], _CELLS_AT_ONCE // (self.members * best.shape[1])
        parts = (
            [Moments(*(each[:, None, start : start + size] for each in own)) for own in marginals]
            for start in range(0, count, size)
        )
        return torch.cat([self.scores(moments, best) for moments in parts])

    def scores_at(self, points: Tensor, made: Tensor) -> Tensor:
        """The first scores, to beat the runs that were `made`."""
        marginals = [posterior.marginals(points) for posterior in self.posteriors]
        return self.first_scores(marginals, self.best_of(made))

    def relative_scores(self, points: Tensor, made: Tensor, rivals: Tensor) -> Tensor:
        """The first scores from 0 to 100, for the highest among the `rivals`, which are places."""
        scores = self.scores_at(points, made)
        lowest, highest = scores[rivals].aminmax()
        if self.in_logs:
            return 100 * (scores - highest).clamp_max(0).exp()
        return 100 * ((scores - lowest) / (highest - lowest).clamp_min(1e-12)).clamp(0, 1)

    @property
    def in_logs(self) -> bool:
        return not self.is_plain or self.kind in ("logei", "pi")

    def _one(self, moments: Sequence[Moments], best: Tensor) -> Tensor:
        """By default the log expected improvement (Ament et al., 2023) on the best plus margin."""
        (objective,), ((means, variances),) = self.objectives, moments
        if objective.target is not None:
            # The expected gain on a miss of d is d² times the density in a window of that size.
            miss = best.nan_to_num(neginf=1).abs().clamp_min(1e-3)
            std = (variances + objective.posterior.noise[..., None] + miss**2 / 6).sqrt()
            return -(((means - objective.target) / std) ** 2) / 2 + (miss**2 / std).log()
        means = objective.sign * means
        if not self.in_logs:
            return _Marginals(Moments(means, variances)).scored(
                analytic.UpperConfidenceBound, _BETA
            )
        # Until a run meets the limits, any result that does is a gain.
        gains = Moments(means - (best + self.margin).nan_to_num(neginf=objective.worst), variances)
        if self.kind == "pi":
            return _Marginals(gains).scored(analytic.LogProbabilityOfImprovement, 0.0)
        return _Marginals(gains).scored(analytic.LogExpectedImprovement, 0.0)

    def _several(self, moments: Sequence[Moments], best: Tensor) -> Tensor:
        """The log expected gain in how far the front reaches along each scenario's direction.

        Over all directions, that reach to the power of the number of goals is the hypervolume
        (Golovin and Zhang, ICML, 2020). The front moves if every goal passes it, and by the least
        of their leads, which are taken to be exponential. BoTorch's exact improvement takes
        minutes for a plate with four goals.
        """
        reach, log_chance, rate = best.clamp_min(0), best.new_zeros(()), best.new_zeros(())
        for index, merits in enumerate(map(Objective.merit_moments, self.objectives, moments)):
            stds = merits.stds / self._directions[index]
            z = ((self._along(index, merits.means) - reach) / stds).clamp_min(-1e3)
            own = torch.special.log_ndtr(z)
            lead = stds * (z + (-z.square() / 2 - own).exp() / math.sqrt(2 * math.pi))
            log_chance, rate = log_chance + own, rate + 1 / lead
        return log_chance - rate.log() + (len(moments) - 1) * (reach + 1 / rate).log()

    def _along(self, index: int, merits: Tensor) -> Tensor:
        """How far each direction can be followed from just below the worst, by one objective."""
        return (merits - (self.objectives[index].worst - 0.1)) / self._directions[index]

    @cached_property
    def _directions(self) -> Tensor:
        """Unit vectors, as objectives × members × draws × 1."""
        count = len(self.objectives)
        vectors: Tensor = sample_hypersphere(count, SCENARIOS, True, 0, dtype=torch.float64)
        return vectors.abs().clamp_min(0.02).T.reshape(count, self.members, -1, 1)
