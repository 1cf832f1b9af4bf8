"""The setting whose worst prediction within the tolerances is the best."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.snapshot.window import Drifting, Robustness, WindowRequest
from gollum_core.engine.acquisition.models import Models
from gollum_core.engine.analysis.window.axes import ROUGH, Axes
from gollum_core.engine.analysis.window.chances import Chances, corners, throughout
from gollum_core.utils.progress import Progress

_LIMITS_FIRST = 1e6
_TIE_BREAK = 1e-3


def find_robust(models: Models, request: WindowRequest, *, progress: Progress) -> Robustness:
    """The plain best is sought in the same way, without tolerances."""
    axes, chances = Axes(models, request), Chances(models, request, progress)
    plain, drifting = (partial(_scores, chances, each) for each in ({}, request.tolerances))
    best = axes.best(plain)
    # A broader peak may lie elsewhere, most likely where the threshold is safest.
    starts = [best, axes.best(chances.safety, ROUGH)]
    robust = axes.climbed(starts[int(drifting(list(map(axes.row, starts))).argmax())], drifting)
    both = (_described(chances, request.tolerances, axes.row(each)) for each in (robust, best))
    return Robustness(*both)


def _drifted(
    parameters: Sequence[Parameter],
    tolerances: Mapping[str, float],
    row: Conditions,
    shares: NDArray[np.float64],
) -> list[Conditions]:
    """The row, and then its drifts to these points of the unit cube.

    An amount may drift off its dial and out of its range, but not below nothing.
    """
    columns = [[level] * len(shares) for level in row]
    names = [parameter.name for parameter in parameters]
    for (name, size), own in zip(tolerances.items(), shares.T.tolist(), strict=True):
        index = names.index(name)
        parameter = parameters[index]
        if (number := parameter.number(row[index])) is not None:
            floor = 0 if number >= 0 and parameter.measured_in != "°C" else -math.inf
            drifts = {share: max(floor, number + (2 * share - 1) * size) for share in own}
            levels = {share: parameter.level_at(round(n, 9)) for share, n in drifts.items()}
            columns[index] = [levels[share] for share in own]
    return [row, *zip(*columns, strict=True)]


def _scores(
    chances: Chances, tolerances: Mapping[str, float], rows: Sequence[Conditions]
) -> NDArray[np.float64]:
    """The worst prediction of the goal, less a heavy penalty for any limit that one misses."""
    snapshot = chances.models.features.snapshot
    if tolerances:
        drifts = partial(_drifted, snapshot.parameters, tolerances)
        every = [each for row in rows for each in drifts(row, corners(len(tolerances)))]
    else:
        every = list(rows)
    fits, points = chances.placed(every)
    said = {name: fit.predictive(points) for name, fit in fits.items()}
    values = {name: own.intervals()[:, 0].numpy() for name, own in said.items()}
    goal, spreads = (
        snapshot.goal,
        {aim.goal.result: np.ptp(aim.values or 0) for aim in snapshot.aims},
    )
    # The medians tell predictions apart that are cut off at 100.
    merits = np.array(list(map(goal.merit, values[goal.result].tolist())))
    merits = (merits + _TIE_BREAK * said[goal.result].merits().numpy()) / (
        spreads[goal.result] or 1
    )
    for limit in snapshot.limits:
        if (own := values.get(limit.result)) is not None:
            miss = np.abs(own - np.clip(own, limit.lowest, limit.highest))
            merits -= _LIMITS_FIRST * miss / (spreads[limit.result] or 1)
    return np.asarray(merits.reshape(len(rows), -1).min(1))


def _described(chances: Chances, tolerances: Mapping[str, float], row: Conditions) -> Drifting:
    parameters = chances.models.features.snapshot.parameters
    # Each amount at either end or in the middle: a grid's text is read anew for every number.
    shares = (2 * throughout(len(tolerances))).round() / 2
    rows = list(dict.fromkeys(_drifted(parameters, tolerances, row, shares)))
    fits, points = chances.placed(rows)
    values = {name: [said.value for said in fit.predictions(points)] for name, fit in fits.items()}
    return Drifting(
        row,
        {name: own[0] for name, own in values.items()},
        {name: min(own, key=fits[name].aim.goal.merit) for name, own in values.items()},
        chances.draws(rows).probability,
    )
