"""The settings that some amounts can be turned to while all else stays, and a search among them."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.levels.parameters import BLANK, Conditions, Parameter, cost_of
from gollum_core.campaign.records.plans import Sum
from gollum_core.campaign.snapshot.window import WindowRequest
from gollum_core.campaign.space.combinations import is_exact, value_for
from gollum_core.engine.acquisition.models import Models
from gollum_core.errors import InputError

Position = tuple[int, ...]
"""For each axis, the place of a setting among its own."""
Score = Callable[[Sequence[Conditions]], NDArray[np.float64]]
"""Higher is better."""

ROUGH = 0.02
"""The finest step of a search whose result is only a start, as a share of each range."""
_MOST_STARTS = 200
_FIRST_STEP = 0.1
_MOST_ROUNDS = 30


class Axis(NamedTuple):
    column: int
    """The parameter's place in a row."""
    parameter: Parameter
    numbers: list[float]
    levels: list[str]

    def nearest(self, number: float) -> int:
        """The place of the nearest setting."""
        above = bisect_left(self.numbers, number, 1, len(self.numbers) - 1)
        return min(above - 1, above, key=lambda place: abs(self.numbers[place] - number))


class Axes:
    """The varied amounts. In an exact sum, the one with the largest settings makes up the total."""

    def __init__(self, models: Models, request: WindowRequest) -> None:
        self._models, self._snapshot = models, models.features.snapshot
        self.parameters, self._space = self._snapshot.parameters, self._snapshot.space
        self._held = [request.held.get(parameter.name, BLANK) for parameter in self.parameters]
        self.free: list[Axis] = []
        for column, parameter in enumerate(self.parameters):
            if parameter.name in request.varied:
                settings = {parameter.number(each): each for each in self._space.choices[column]}
                numbers = sorted(number for number in settings if number is not None)
                self.free.append(Axis(column, parameter, numbers, [settings[n] for n in numbers]))
        self.making_up: list[tuple[Axis, Sum]] = []
        for rule in self._space.rules:
            parts = [axis for axis in self.free if axis.parameter.name in rule.parameters]
            if isinstance(rule, Sum) and is_exact(rule) and parts:
                largest = max(parts, key=lambda axis: axis.numbers[-1])
                self.free.remove(largest)
                self.making_up.append((largest, rule))
        if not self.free:
            raise InputError("No amount is free to vary. One in a fixed sum cannot vary alone.")

    @cached_property
    def sizes(self) -> list[int]:
        return [len(axis.levels) for axis in self.free]

    def position(self, row: Conditions) -> Position:
        """The settings nearest to the row's amounts."""
        return tuple(
            axis.nearest(axis.parameter.number(row[axis.column]) or 0) for axis in self.free
        )

    def row(self, position: Position) -> Conditions:
        levels = list(self._held)
        for axis, place in zip(self.free, position, strict=True):
            levels[axis.column] = axis.levels[place]
        for axis, rule in self.making_up:
            pairs = zip(self.parameters, levels, strict=True)
            rest = round(rule.total - sum(value_for(rule, *pair) for pair in pairs), 9)
            # Where that is out of its range, the sum is missed and the row is not allowed.
            rest = min(max(rest, axis.numbers[0]), axis.numbers[-1])
            levels[axis.column] = axis.parameter.level_at(rest)
        return tuple(levels)

    def allowed(self, positions: Sequence[Position]) -> list[Position]:
        """Those that obey the rules, and any limit on their cost."""
        limit = self._models.cost_limit
        if not self._space.rules and not limit:
            return list(positions)
        rows = list(map(self.row, positions))
        fine = set(self._space.obeying(rows))
        if limit:
            fine = {row for row in fine if limit.holds(cost_of(self.parameters, row))}
        return [position for position, row in zip(positions, rows, strict=True) if row in fine]

    def best(self, score: Score, finest: float = 0.0) -> Position:
        """Climbs from the best of the runs and some candidates, each moved to the held levels."""
        positions = (
            self.position(row)
            for rows in (self._models.found, self._snapshot.made, self._snapshot.candidates)
            for row in rows[:: 1 + len(rows) // _MOST_STARTS]
        )
        starts = self.allowed(list(dict.fromkeys(positions)))
        if not starts or not self._space.runnable([self.row(starts[0])]):
            raise InputError(
                "A rule, the cost or a withdrawn level excludes the levels that are held."
            )
        return self.climbed(starts[int(score(list(map(self.row, starts))).argmax())], score, finest)

    def nearest_to_breaking(self, lows: Position, highs: Position) -> list[Position]:
        """For each rule, the position between these ends that breaks it if any does."""
        return [
            tuple(
                low + int(own[low : high + 1].argmax())
                for own, low, high in zip(values, lows, highs, strict=True)
            )
            for values in self._rule_values
        ]

    def climbed(self, position: Position, score: Score, finest: float = 0.0) -> Position:
        """A compass search, whose steps end at one setting or at the `finest` share of a range.

        Each round also tries all of the last round's good turns at once.
        """
        scores: dict[Position, float] = {}
        share, together = _FIRST_STEP, position

        def best_of(positions: Sequence[Position]) -> Position:
            return max(positions, key=lambda each: scores.get(each, -math.inf))

        for _ in range(_MOST_ROUNDS):
            steps = [math.ceil(share * size) for size in self.sizes]
            turns = [
                [position, self.turned(position, axis, -step), self.turned(position, axis, step)]
                for axis, step in enumerate(steps)
            ]
            tried = list(dict.fromkeys([*chain(*turns), together]))
            if new := self.allowed([each for each in tried if each not in scores]):
                scores.update(zip(new, score(list(map(self.row, new))), strict=True))
            together = tuple(best_of(own)[axis] for axis, own in enumerate(turns))
            if (best := best_of(tried)) != position:
                position = best
            elif max(steps) == 1 or share <= finest:
                break
            else:
                share /= 3
        return position

    def turned(self, position: Position, axis: int, step: int) -> Position:
        """With one axis turned, as far as it goes."""
        place = min(max(position[axis] + step, 0), self.sizes[axis] - 1)
        return (*position[:axis], place, *position[axis + 1 :])

    @cached_property
    def _rule_values(self) -> list[list[NDArray[np.float64]]]:
        """By rule and axis, what each setting adds to it."""
        return [
            [
                np.array([value_for(rule, d.parameter, level) for level in d.levels])
                for d in self.free
            ]
            for rule in self._space.rules
        ]
