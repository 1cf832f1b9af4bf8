"""The acquisition function, from BoTorch's: for one goal, a target, limits or a trade-off."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from botorch.acquisition import analytic
from botorch.acquisition.multi_objective.analytic import ExpectedHypervolumeImprovement
from botorch.models.model import Model
from botorch.posteriors import TorchPosterior
from botorch.utils.multi_objective.box_decompositions import FastNondominatedPartitioning
from torch import Tensor

from gollum_core.engine.gp.posterior import Posterior

_LEAST_VARIANCE = 1e-10
_BETA = 4.0
"""The upper confidence bound is the mean plus its square root in standard deviations."""
_CELLS_AT_ONCE = 1_000_000


class _Marginals(Model):  # type: ignore[misc]
    """A posterior that is looked up by row, so BoTorch scores rows and not feature vectors."""

    def __init__(self, means: Tensor, variances: Tensor) -> None:
        super().__init__()
        self._means, self._stds = means, variances.clamp_min(_LEAST_VARIANCE).sqrt()

    @property
    def num_outputs(self) -> int:
        return self._means.shape[1]

    @property
    def rows(self) -> Tensor:
        return torch.arange(len(self._means), dtype=torch.float64)[:, None, None]

    def posterior(self, X: Tensor, *args: Any, **kwargs: Any) -> TorchPosterior:  # noqa: N803
        rows = X[..., 0].long()
        return TorchPosterior(torch.distributions.Normal(self._means[rows], self._stds[rows]))


@dataclass(frozen=True)
class Objective:
    """Its value is to be high or, where there is a target on its scale, near that."""

    posterior: Posterior
    target: float | None = None


@dataclass(frozen=True)
class Constraint:
    posterior: Posterior
    lowest: float | None
    highest: float | None


@dataclass(frozen=True)
class Acquisition:
    """Outcomes, means and variances are points × posteriors: the objectives, then the constraints.

    `incumbents` are the merits to improve on, as feasible runs × objectives.
    """

    objectives: Sequence[Objective]
    constraints: Sequence[Constraint] = ()
    kind: str = "logei"
    margin: float = 0.0

    @property
    def posteriors(self) -> list[Posterior]:
        return [o.posterior for o in self.objectives] + [c.posterior for c in self.constraints]

    @property
    def is_plain(self) -> bool:
        return len(self.posteriors) == 1 and self.objectives[0].target is None

    def incumbents(self, points: Tensor) -> Tensor:
        """The incumbents among the runs at these points. A missing result is its posterior mean."""
        columns = []
        for index, posterior in enumerate(self.posteriors):
            size = 1 + int(torch.cat([points, posterior.train_x, points.new_zeros(1)]).max())
            maximised = index < len(self.objectives) and self.objectives[index].target is None
            of_replicates = "amax" if maximised else "mean"
            known = torch.full((size,), torch.nan, dtype=torch.float64).scatter_reduce(
                0, posterior.train_x, posterior.train_y, of_replicates, include_self=False
            )[points]
            if (missing := known.isnan()).any():
                known[missing] = posterior.marginals(points[missing])[0]
            columns.append(known)
        return self.feasible_merits(torch.stack(columns, 1))

    def feasible_merits(self, outcomes: Tensor) -> Tensor:
        """The merits of those outcomes that meet the constraints."""
        meets = torch.ones(len(outcomes), dtype=torch.bool)
        for column, limit in zip(outcomes.T[len(self.objectives) :], self.constraints, strict=True):
            if limit.lowest is not None:
                meets &= column >= limit.lowest
            if limit.highest is not None:
                meets &= column <= limit.highest
        return self._merits(outcomes[meets], torch.zeros_like(outcomes[meets]))[0]

    def scores(self, marginals: Iterable[tuple[Tensor, Tensor]], incumbents: Tensor) -> Tensor:
        """A score a point, from each posterior's marginals. Constraints add their log probability.

        Thompson sampling scores by the upper bound, and draws among the highest.
        """
        means, variances = (torch.stack(each, 1) for each in zip(*marginals, strict=True))
        count = len(self.objectives)
        scores = (self._one if count == 1 else self._several)(means, variances, incumbents)
        if self.constraints:
            # It is the run's own result that has to meet a limit, noise included.
            noise = means.new_tensor([limit.posterior.noise for limit in self.constraints])
            model = _Marginals(means[:, count:], variances[:, count:] + noise)
            ends = {i: (limit.lowest, limit.highest) for i, limit in enumerate(self.constraints)}
            feasibility = analytic.LogProbabilityOfFeasibility(model, ends)
            scores = scores + feasibility(model.rows).reshape(-1)
        return scores.nan_to_num(-1e300)

    def first_scores(self, points: Tensor, incumbents: Tensor) -> Tensor:
        """Each point's score as the first pick of a batch."""
        return self.scores([each.marginals(points) for each in self.posteriors], incumbents)

    def relative_scores(self, points: Tensor, made: Tensor, rivals: Tensor) -> Tensor:
        """The first scores from 0 to 100, for the highest among the `rivals`, which are places."""
        scores = self.first_scores(points, self.incumbents(made))
        lowest, highest = scores[rivals].aminmax()
        if self.is_plain and self.kind in ("ucb", "thompson"):
            return 100 * ((scores - lowest) / (highest - lowest).clamp_min(1e-12)).clamp(0, 1)
        return 100 * (scores - highest).clamp_max(0).exp()

    def _one(self, means: Tensor, variances: Tensor, incumbents: Tensor) -> Tensor:
        """By default the log expected improvement (Ament et al., 2023) on the best plus margin."""
        (objective,) = self.objectives
        if objective.target is not None:
            # The expected gain on a miss of d is d² times the density in a window of that size.
            miss = float(incumbents.max()) if len(incumbents) else 1.0
            std = (variances[:, 0] + objective.posterior.noise + miss**2 / 6).sqrt()
            return -(((means[:, 0] - objective.target) / std) ** 2) / 2 - std.log()
        # Until a run meets the limits, any result that does is a gain.
        best = self._worst(objective)
        if len(incumbents):
            best = float(incumbents.max() + self.margin)
        model = _Marginals(means[:, :1], variances[:, :1])
        if self.kind == "pi":
            score = analytic.LogProbabilityOfImprovement(model, best)
        elif self.kind == "logei" or not self.is_plain:
            score = analytic.LogExpectedImprovement(model, best)
        else:
            score = analytic.UpperConfidenceBound(model, _BETA)
        values: Tensor = score(model.rows)
        return values

    def _several(self, means: Tensor, variances: Tensor, incumbents: Tensor) -> Tensor:
        """The log expected hypervolume improvement (Yang et al., 2019), above the worst results."""
        reference = means.new_tensor([self._worst(each) - 0.1 for each in self.objectives])
        above = incumbents[(incumbents > reference).all(1)]
        model = _Marginals(*self._merits(means, variances))
        boxes = FastNondominatedPartitioning(reference, above)
        gain = ExpectedHypervolumeImprovement(model, reference.tolist(), boxes)
        at_once = max(1, _CELLS_AT_ONCE // (len(gain.cell_lower_bounds) * 2 ** len(reference)))
        gains = torch.cat([gain(rows) for rows in torch.split(model.rows, at_once)])
        return gains.clamp_min(1e-300).log()

    @staticmethod
    def _worst(objective: Objective) -> float:
        posterior = objective.posterior
        values = posterior.train_y
        if not len(values) and posterior.offsets is not None:
            values = posterior.offsets
        if objective.target is not None:
            values = -(values - objective.target).abs()
        return float(values.min())

    def _merits(self, means: Tensor, variances: Tensor) -> tuple[Tensor, Tensor]:
        """The objectives with higher as better. For a target, the moments of -|y - target|."""
        count = len(self.objectives)
        means, variances = means[:, :count].clone(), variances[:, :count].clone()
        for index, objective in enumerate(self.objectives):
            if objective.target is not None:
                off, variance = means[:, index] - objective.target, variances[:, index]
                std = variance.clamp_min(_LEAST_VARIANCE).sqrt()
                miss = std * (2 / torch.pi) ** 0.5 * (-((off / std) ** 2) / 2).exp()
                miss += off * torch.erf(off / std / 2**0.5)
                means[:, index], variances[:, index] = -miss, off**2 + variance - miss**2
        return means, variances
