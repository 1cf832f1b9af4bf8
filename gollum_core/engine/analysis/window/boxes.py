"""Grows a box of settings from the safest one, to as large a size as holds."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import product, takewhile
from statistics import fmean, geometric_mean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.engine.analysis.window.axes import ROUGH, Axes, Position
from gollum_core.engine.analysis.window.chances import Chances, corners, throughout

_LEAST_STEP, _GROWTH = 0.02, 0.25
"""A side moves by this share of its range, or by this share of the box's width if that is more."""
_NEARLY_AS_CHEAP = 2.0
_FREE = 0.05
"""A rise of the log risk, for each factor of e in size, below which all moves count alike."""
_MOST_TRIALS = 12

Side = tuple[int, int]
"""An axis, and -1 for its lower end or 1 for its upper."""


class Box(NamedTuple):
    lows: Position
    highs: Position

    @property
    def counts(self) -> list[int]:
        """Of the settings that each axis has in it."""
        return [high - low + 1 for low, high in zip(self.lows, self.highs, strict=True)]

    def at(self, shares: NDArray[np.float64]) -> list[Position]:
        """The positions nearest to these points of the unit cube, once each."""
        places = (self.lows + shares * np.subtract(self.highs, self.lows)).round().astype(int)
        return list(dict.fromkeys(map(tuple, places.tolist())))


class Boxes:
    def __init__(self, axes: Axes, chances: Chances) -> None:
        self.axes, self._chances, size = axes, chances, len(axes.free)
        self._sides: list[Side] = list(product(range(size), (-1, 1)))
        middles = 0.5 + np.vstack([np.eye(size), -np.eye(size)]) / 2
        self._outline = np.vstack([corners(size), middles])
        self._risks: dict[Position, float] = {}
        safest = axes.best(chances.safety, ROUGH)
        self._start = Box(safest, safest)

    def rows(self, box: Box) -> list[Conditions]:
        """Those that stand for the whole box, its corners first."""
        return list(map(self.axes.row, box.at(throughout(len(box.lows)))))

    def width(self, box: Box) -> float:
        """As a share of the ranges: the geometric mean over the axes."""
        return geometric_mean(np.divide(box.counts, self.axes.sizes).tolist())

    def largest(self, probability: float) -> Box:
        """It is the safest setting alone where nothing larger holds, and even that may not.

        The chances of single settings give a series of growing boxes cheaply. Joint draws then
        find the last that holds, and any side of it that can still be moved.
        """

        def may_hold(box: Box) -> bool:
            return max(self._risks_of([box])[0]) <= -math.log(probability)

        def fails(box: Box) -> bool:
            return self._chances.draws(self.rows(box)).probability < probability

        series = list(takewhile(may_hold, self.growing()))
        if not (holding := bisect_left(series, True, key=fails)):
            return self._start
        box = series[holding - 1]
        moves = deque((side, math.ceil(self._step(box, side) / 3)) for side in self._sides)
        trials = 0
        while moves and trials < _MOST_TRIALS:
            side, step = moves.popleft()
            if (wider := self._widened(box, side, step)) == box:
                continue
            if self._is_allowed(wider):
                trials += 1
                if not fails(wider):
                    box = wider
                    moves.append((side, step))
                    continue
            if step > 1:
                moves.append((side, step // 2))
        return box

    def growing(self) -> Iterator[Box]:
        """Each box holds the last. Those sides move that add the least risk for what they gain."""
        box = self._start
        yield box
        while options := {
            side: wider for side in self._sides if (wider := self._moved(box, side)) != box
        }:
            risk, *risks = (
                math.log(fmean(own)) for own in self._risks_of([box, *options.values()])
            )
            size, prices = math.prod(box.counts), {}
            for (side, wider), own in zip(options.items(), risks, strict=True):
                prices[side] = max((own - risk) / math.log(math.prod(wider.counts) / size), _FREE)
            dearest = _NEARLY_AS_CHEAP * min(prices.values())
            series = [box]
            for side in sorted(prices, key=prices.__getitem__):
                if prices[side] <= dearest:
                    series.append(self._moved(series[-1], side))
            # In one go, for whoever asks next.
            self._risks_of(series)
            yield from series[1:]
            box = series[-1]

    def _step(self, box: Box, side: Side) -> int:
        axis = side[0]
        return math.ceil(max(_LEAST_STEP * self.axes.sizes[axis], _GROWTH * box.counts[axis]))

    def _moved(self, box: Box, side: Side) -> Box:
        """By a step, or by as much of one as the rules allow."""
        step = self._step(box, side)
        while step and not self._is_allowed(self._widened(box, side, step)):
            step //= 2
        return self._widened(box, side, step)

    def _widened(self, box: Box, side: Side, step: int) -> Box:
        axis, way = side
        if way < 0:
            return Box(self.axes.turned(box.lows, axis, -step), box.highs)
        return Box(box.lows, self.axes.turned(box.highs, axis, step))

    def _is_allowed(self, box: Box) -> bool:
        positions = [*box.at(self._outline), *self.axes.nearest_to_breaking(*box)]
        return len(self.axes.allowed(positions)) == len(positions)

    def _risks_of(self, boxes: Sequence[Box]) -> list[list[float]]:
        """For each, the risks at its corners and in the middle of its sides."""
        outlines = [box.at(self._outline) for box in boxes]
        every = dict.fromkeys(position for own in outlines for position in own)
        if new := [position for position in every if position not in self._risks]:
            risks = self._chances.risks(list(map(self.axes.row, new)))
            self._risks.update(zip(new, risks.tolist(), strict=True))
        return [[self._risks[position] for position in own] for own in outlines]
