"""What makes a run worth doing: one goal, a target, limits or a trade-off, scored by BoTorch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from botorch.acquisition.analytic import (
    LogExpectedImprovement,
    LogProbabilityOfFeasibility,
    LogProbabilityOfImprovement,
    UpperConfidenceBound,
)
from botorch.acquisition.multi_objective.analytic import ExpectedHypervolumeImprovement
from botorch.models.model import Model
from botorch.posteriors import TorchPosterior
from botorch.utils.multi_objective.box_decompositions import FastNondominatedPartitioning
from torch import Tensor

from gollum_core.engine.gp.posterior import Process

_LEAST_VARIANCE = 1e-10
_BETA = 4.0
"""The upper confidence bound is the mean plus its square root in standard deviations."""
_CELLS_AT_ONCE = 1_000_000


class _Marginals(Model):  # type: ignore[misc]
    """A posterior that is looked up by row, so BoTorch scores rows and not feature vectors."""

    def __init__(self, means: Tensor, variances: Tensor) -> None:
        super().__init__()
        self._means, self._deviations = means, variances.clamp_min(_LEAST_VARIANCE).sqrt()

    @property
    def num_outputs(self) -> int:
        return self._means.shape[1]

    @property
    def rows(self) -> Tensor:
        return torch.arange(len(self._means), dtype=torch.float64)[:, None, None]

    def posterior(self, X: Tensor, *args: Any, **kwargs: Any) -> TorchPosterior:  # noqa: N803
        rows = X[..., 0].long()
        return TorchPosterior(torch.distributions.Normal(self._means[rows], self._deviations[rows]))


@dataclass(frozen=True)
class Objective:
    """The process is to be high or, where there is a target on its scale, near that."""

    process: Process
    target: float | None = None


@dataclass(frozen=True)
class Constraint:
    process: Process
    lowest: float | None
    highest: float | None


@dataclass(frozen=True)
class Criteria:
    """Means and variances have a column for each objective, and then for each constraint."""

    objectives: Sequence[Objective]
    constraints: Sequence[Constraint] = ()
    acquisition: str = "logei"
    margin: float = 0.0

    @property
    def processes(self) -> list[Process]:
        return [o.process for o in self.objectives] + [c.process for c in self.constraints]

    @property
    def is_plain(self) -> bool:
        return len(self.processes) == 1 and self.objectives[0].target is None

    def outcomes(self, points: Tensor) -> Tensor:
        """What each process has measured at these points, or else predicts."""
        columns = []
        for index, process in enumerate(self.processes):
            size = 1 + int(torch.cat([points, process.points, points.new_zeros(1)]).max())
            best = index < len(self.objectives) and self.objectives[index].target is None
            known = torch.full((size,), torch.nan, dtype=torch.float64).scatter_reduce(
                0, process.points, process.targets, "amax" if best else "mean", include_self=False
            )[points]
            if (missing := known.isnan()).any():
                known[missing] = process.marginals(points[missing])[0]
            columns.append(known)
        return torch.stack(columns, 1)

    def achieved(self, outcomes: Tensor) -> Tensor:
        """The merits of those outcomes that meet the constraints."""
        meets = torch.ones(len(outcomes), dtype=torch.bool)
        for column, limit in zip(outcomes.T[len(self.objectives) :], self.constraints, strict=True):
            meets &= (limit.lowest is None or column >= limit.lowest) & torch.as_tensor(
                limit.highest is None or column <= limit.highest
            )
        return self._merits(outcomes[meets], torch.zeros_like(outcomes[meets]))[0]

    def scores(self, means: Tensor, variances: Tensor, achieved: Tensor) -> Tensor:
        """Higher is more worth running. Thompson sampling draws among the highest upper bounds."""
        count = len(self.objectives)
        scores = (self._one if count == 1 else self._several)(means, variances, achieved)
        if not self.constraints:
            return scores
        # It is the run's own result that has to meet a limit, noise included.
        noise = means.new_tensor([limit.process.noise for limit in self.constraints])
        model = _Marginals(means[:, count:], variances[:, count:] + noise)
        ends = {i: (limit.lowest, limit.highest) for i, limit in enumerate(self.constraints)}
        chances: Tensor = LogProbabilityOfFeasibility(model, ends)(model.rows)
        return scores + chances.reshape(-1)

    def worths(self, points: Tensor, made: Tensor, rivals: Tensor) -> Tensor:
        """Each point's score as a first pick, from 0 to 100 for the highest of its `rivals`."""
        scores = self.first_scores(points, self.achieved(self.outcomes(made))).nan_to_num(-1e300)
        lowest, highest = scores[rivals].aminmax()
        if self.is_plain and self.acquisition in ("ucb", "thompson"):
            return 100 * ((scores - lowest) / (highest - lowest).clamp_min(1e-12)).clamp(0, 1)
        return 100 * (scores - highest).clamp_max(0).exp()

    def first_scores(self, points: Tensor, achieved: Tensor) -> Tensor:
        means, variances = zip(*(each.marginals(points) for each in self.processes), strict=True)
        return self.scores(torch.stack(means, 1), torch.stack(variances, 1), achieved)

    def _one(self, means: Tensor, variances: Tensor, achieved: Tensor) -> Tensor:
        (objective,) = self.objectives
        if objective.target is not None:
            # The expected gain on a miss of d is d² times the density in a window of that size.
            miss = float(achieved.max()) if len(achieved) else 1.0
            spread = (variances[:, 0] + objective.process.noise + miss**2 / 6).sqrt()
            return -(((means[:, 0] - objective.target) / spread) ** 2) / 2 - spread.log()
        # Until a run meets the limits, any result that does is a gain.
        best = float(
            achieved.max() + self.margin if len(achieved) else objective.process.targets.min()
        )
        model = _Marginals(means[:, :1], variances[:, :1])
        if self.acquisition == "pi":
            score = LogProbabilityOfImprovement(model, best)
        elif self.acquisition == "logei" or not self.is_plain:
            score = LogExpectedImprovement(model, best)
        else:
            score = UpperConfidenceBound(model, _BETA)
        values: Tensor = score(model.rows)
        return values

    def _several(self, means: Tensor, variances: Tensor, achieved: Tensor) -> Tensor:
        """The log of the expected gain in the volume that the achieved merits dominate."""
        floor = means.new_tensor([self._worst(each) - 0.1 for each in self.objectives])
        above = achieved[(achieved > floor).all(1)]
        model = _Marginals(*self._merits(means, variances))
        boxes = FastNondominatedPartitioning(floor, above)
        gain = ExpectedHypervolumeImprovement(model, floor.tolist(), boxes)
        at_once = max(1, _CELLS_AT_ONCE // (len(gain.cell_lower_bounds) * 2 ** len(floor)))
        gains = torch.cat([gain(rows) for rows in torch.split(model.rows, at_once)])
        return gains.clamp_min(1e-300).log()

    @staticmethod
    def _worst(objective: Objective) -> float:
        process = objective.process
        values = (
            process.targets if len(process.targets) or process.offsets is None else process.offsets
        )
        return float(
            (values if objective.target is None else -(values - objective.target).abs()).min()
        )

    def _merits(self, means: Tensor, variances: Tensor) -> tuple[Tensor, Tensor]:
        """The objectives with higher as better. For a target, the moments of minus the miss."""
        count = len(self.objectives)
        means, variances = means[:, :count].clone(), variances[:, :count].clone()
        for index, objective in enumerate(self.objectives):
            if objective.target is not None:
                off, variance = means[:, index] - objective.target, variances[:, index]
                spread = variance.clamp_min(_LEAST_VARIANCE).sqrt()
                miss = spread * (2 / torch.pi) ** 0.5 * (-((off / spread) ** 2) / 2).exp()
                miss += off * torch.erf(off / spread / 2**0.5)
                means[:, index], variances[:, index] = -miss, off**2 + variance - miss**2
        return means, variances
