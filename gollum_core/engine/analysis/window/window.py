"""The largest box of settings in which the threshold and all limits are likely to hold."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy import stats

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.plans import Limit
from gollum_core.campaign.snapshot.window import Easier, Window, WindowAnswer, WindowRequest
from gollum_core.engine.acquisition.models import Models
from gollum_core.engine.analysis.window.axes import Axes
from gollum_core.engine.analysis.window.boxes import Box, Boxes
from gollum_core.engine.analysis.window.chances import Chances, Draws, corners
from gollum_core.utils.progress import Progress
from gollum_core.utils.rounding import without_noise

_NARROW, _USEFUL = 0.05, 0.1
"""Widths of a box, as shares of the ranges."""
_CORNERS = 3


def find_window(models: Models, request: WindowRequest, *, progress: Progress) -> WindowAnswer:
    axes, chances = Axes(models, request), Chances(models, request, progress)
    boxes = Boxes(axes, chances)
    box = boxes.largest(request.probability)
    window = _described(boxes, box, chances) if box.lows != box.highs else None
    if window and boxes.width(box) >= _NARROW:
        return WindowAnswer(request, window, None)
    easier = _easier(chances, _useful(boxes), request)
    if easier.threshold:
        # A threshold that is out of reach leads to where the model knows least.
        guide = Chances(models, replace(request, threshold=easier.threshold), progress)
        again = _easier(chances, _useful(Boxes(axes, guide)), request)
        easier = replace(easier, threshold=again.threshold or easier.threshold)
    return WindowAnswer(request, window, easier)


def _described(boxes: Boxes, box: Box, chances: Chances) -> Window:
    axes, rows, size = boxes.axes, boxes.rows(box), len(box.lows)
    draws = chances.draws(rows)
    weakest = _weakest(chances, draws, rows[: len(box.at(corners(size)))])
    spans = [
        (axis, axis.numbers[low], axis.numbers[high])
        for axis, low, high in zip(axes.free, *box, strict=True)
    ]
    return Window(
        axes.row(tuple(axis.nearest((low + high) / 2) for axis, low, high in spans)),
        {axis.parameter.name: (low, high) for axis, low, high in spans if low < high},
        tuple(axis.parameter.name for axis, _ in axes.making_up),
        draws.probability,
        weakest,
        _scatter(chances, rows),
        chances.single_run(weakest[0]),
    )


def _weakest(chances: Chances, draws: Draws, rows: Sequence[Conditions]) -> tuple[Conditions, ...]:
    """Each is the corner that fails most often while those before it hold, so they differ."""
    left, missed = list(np.argsort(chances.safety(rows))), ~draws.met[: len(rows)]
    chosen: list[Conditions] = []
    while left and len(chosen) < _CORNERS:
        worst = left.pop(int(missed[left].sum(1).argmax()))
        missed = missed[:, ~missed[worst]]
        chosen.append(rows[worst])
    return tuple(chosen)


def _scatter(chances: Chances, rows: Sequence[Conditions]) -> float:
    """Half the central 90% of the noise, warped back, on average over the rows."""
    fits, points = chances.placed(rows)
    fit = fits[chances.limits[0].result]
    means = fit.posterior.marginals(points)[0].mean(0)
    reach = stats.norm.ppf(0.95) * fit.posterior.noise.mean().sqrt()
    return float((fit.warp.inverse(means + reach) - fit.warp.inverse(means - reach)).mean() / 2)


def _useful(boxes: Boxes) -> list[Conditions]:
    """The rows of the first box that is wide enough, or else of the largest there is."""
    for box in boxes.growing():
        if box.lows != box.highs and boxes.width(box) >= _USEFUL:
            break
    return boxes.rows(box)


def _easier(chances: Chances, rows: Sequence[Conditions], request: WindowRequest) -> Easier:
    draws = chances.draws(rows)
    threshold, holding = request.threshold, torch.stack(draws.meeting).all(1)
    hardest = chances.limits[int(holding.sum(1).argmin())]
    fit, warped = chances.models.trained[threshold.result], draws.warped[threshold.result]
    least, most = (
        fit.warp.inverse(end.double()).clamp(*fit.bounds) for end in warped.aminmax(dim=0)
    )
    # By how much the threshold would have to give way, in each draw.
    needed = torch.zeros_like(least).masked_fill(~holding[1:].all(0), math.inf)
    if threshold.lowest is not None:
        needed = needed.maximum(threshold.lowest - least)
    if threshold.highest is not None:
        needed = needed.maximum(most - threshold.highest)
    way = float(needed.quantile(request.probability, interpolation="higher"))
    if not 0 < way < math.inf:
        return Easier(None, draws.probability, hardest)
    # Outwards, to the first digit of the way, and to whole points of a percentage.
    step = 10.0 ** max(math.floor(math.log10(way)), -fit.aim.scale.decimals)
    step = min(step, 1.0) if fit.aim.scale.unit else step
    lowest, highest = threshold.lowest, threshold.highest
    eased = Limit(
        threshold.result,
        None if lowest is None else without_noise(math.floor((lowest - way) / step) * step),
        None if highest is None else without_noise(math.ceil((highest + way) / step) * step),
    )
    return Easier(eased, draws.probability, hardest)
