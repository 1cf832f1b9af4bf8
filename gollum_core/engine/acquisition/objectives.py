"""A fit for each result that has a goal or a limit, and the criteria that they make."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from gollum_core.campaign.columns.parameters import cost_of
from gollum_core.campaign.records.plans import COST, Goal
from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.records.state import Prediction
from gollum_core.engine.acquisition.criteria import Constraint, Criteria, Objective
from gollum_core.engine.gp.posterior import Process
from gollum_core.engine.gp.warp import Warp
from gollum_core.engine.methods.base import Features, can_fit
from gollum_core.engine.methods.forecast import Fit
from gollum_core.engine.methods.plain import PlainKernel
from gollum_core.utils.progress import Progress

_CERTAIN = 1e-10


@dataclass(frozen=True)
class Models:
    features: Features
    fits: dict[str, Fit]
    """By result. One that has no differing values yet is missing."""
    found: Sequence[Conditions] = ()
    """The best candidates beyond the snapshot's sample."""
    searched: str = ""
    """How a space was searched, if it is larger than the sample."""

    @cached_property
    def candidates(self) -> list[Conditions]:
        return list(dict.fromkeys([*self.features.snapshot.candidates, *self.found]))

    @property
    def main(self) -> Fit | None:
        return self.fits.get(self.features.snapshot.goal.result)

    def predictions(self, points: Tensor) -> list[dict[str, Prediction]]:
        said = {
            name: fit.predictions(points)
            for name, fit in self.fits.items()
            if self.is_measured(name)
        }
        return [{name: rows[row] for name, rows in said.items()} for row in range(len(points))]

    def is_measured(self, result: str) -> bool:
        return not any(
            aim.priced and aim.goal.result == result for aim in self.features.snapshot.others
        )

    def criteria(self) -> Criteria | None:
        snapshot, fits = self.features.snapshot, self.fits
        if self.main is None:
            return None
        goals = [snapshot.goal, *(aim.goal for aim in snapshot.others if aim.improved)]
        objectives = [_objective(goal, fits[goal.result]) for goal in goals if goal.result in fits]
        constraints = [
            Constraint(fit.forecast, _warped(fit, limit.lowest, -1), _warped(fit, limit.highest, 1))
            for limit in snapshot.limits
            if (fit := fits.get(limit.result))
        ]
        return Criteria(objectives, constraints, snapshot.settings.acquisition, self.main.margin)

    def within_limits(self, points: Tensor) -> Tensor:
        """Those that are predicted to meet the limits."""
        for limit in self.features.snapshot.limits:
            if (fit := self.fits.get(limit.result)) and len(points):
                values = fit.about(points).medians().clamp(*fit.bounds).tolist()
                points = points[torch.tensor(list(map(limit.holds, values)))]
        return points

    def best_predicted(self, points: Tensor) -> int | None:
        """Of the points that are predicted to meet the limits, the best for the main goal."""
        snapshot, points = self.features.snapshot, self.within_limits(points)
        if self.main is None or not len(points):
            return None
        values = self.main.about(points).medians()
        return int(points[torch.tensor(list(map(snapshot.goal.merit, values.tolist()))).argmax()])


def fit_all(features: Features, progress: Progress) -> Models:
    snapshot, fits = features.snapshot, {}
    if not snapshot.method.learns:
        return Models(features, {})
    if can_fit(snapshot.values):
        fits[snapshot.goal.result] = features.fit(progress)
    for aim in snapshot.others:
        costs = [cost_of(snapshot.parameters, row) for row in features.points] if aim.priced else []
        if can_fit(costs):
            fits[COST] = _known(features.about(aim), costs)
        elif can_fit(aim.values):
            fits[aim.goal.result] = features.about(aim).fit(progress)
    return Models(features, fits)


def _known(features: Features, costs: Sequence[float]) -> Fit:
    """A process without uncertainty, whose prior mean is the cost."""
    values = torch.tensor(costs, dtype=torch.float64)
    warp, nothing = Warp.of(values), values[:0]
    kernel = PlainKernel(values[:, None] * 0, values.new_ones(()), values.new_tensor(_CERTAIN))
    forecast, ranking = (
        Process(kernel, nothing.long(), nothing, 0.0, _CERTAIN, offsets=sign * warp(values))
        for sign in (1, features.snapshot.goal.sign)
    )
    return Fit(features.snapshot, forecast, warp, ranking)


def _objective(goal: Goal, fit: Fit) -> Objective:
    if goal.target is None:
        return Objective(fit.ranking)
    return Objective(fit.forecast, _warped(fit, goal.target, 0))


def _warped(fit: Fit, value: float | None, outwards: int) -> float | None:
    """A limit lies a hair outwards, so that a value right on it meets it."""
    if value is None:
        return None
    return float(fit.warp(torch.tensor([value], dtype=torch.float64))[0]) + 1e-4 * outwards
