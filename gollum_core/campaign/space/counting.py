"""Combinations of levels as paths through steps: counted, walked and drawn without a list.

A rule bounds a sum over a run's levels, and a subtotal is that sum over the parameters so far.
"""

import itertools
import random
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.levels.parameters import Conditions

Places = NDArray[np.intp]


@dataclass(frozen=True)
class Step:
    """The ways to add one parameter, in order. Each leads from a subtotal to the next one."""

    sources: Places
    classes: Places
    targets: Places

    def leaving(self, subtotals: Places) -> tuple[Places, Places]:
        """The first way from each of these subtotals, and the one after its last."""
        return self.sources.searchsorted(subtotals), self.sources.searchsorted(subtotals, "right")


@dataclass(frozen=True)
class Combinations:
    """Those that the rules allow within one group of parameters, with a step for each parameter.

    Levels that no rule tells apart form one class, and so do beginnings that have come to the
    same subtotal under every rule. Every path goes on to the end.
    """

    indices: list[int]
    """The places of the group's parameters among all."""
    classes: list[list[list[str]]]
    """For each parameter, the levels of each class."""
    steps: list[Step]
    _forks: dict[tuple[int, int], tuple[int, list[int]]] = field(default_factory=dict)

    @cached_property
    def _weights(self) -> list[NDArray[np.object_]]:
        """For each way of each step, the combinations of this and the later parameters."""
        weights, counts = [], np.ones(1, dtype=object)
        for classes, step in zip(self.classes[::-1], self.steps[::-1], strict=True):
            sizes = np.array(list(map(len, classes)), dtype=object)
            weights.append(sizes[step.classes] * counts[step.targets])
            counts = np.zeros(step.sources.max(initial=0) + 1, dtype=object)
            np.add.at(counts, step.sources, weights[-1])
        return weights[::-1]

    @cached_property
    def count(self) -> int:
        return int(self._weights[0].sum())

    def __iter__(self) -> Iterator[Conditions]:
        paths, subtotals = np.zeros((1, 0), dtype=np.int32), np.zeros(1, dtype=np.intp)
        for step in self.steps:
            rows, ways = spans_of(*step.leaving(subtotals))
            paths = np.column_stack([paths[rows], step.classes[ways].astype(np.int32)])
            subtotals = step.targets[ways]
        for path in paths:
            yield from itertools.product(*map(list.__getitem__, self.classes, path))

    @cached_property
    def _only_path(self) -> list[list[str]] | None:
        if any(len(step.classes) > 1 for step in self.steps):
            return None
        return [own[step.classes[0]] for own, step in zip(self.classes, self.steps, strict=True)]

    def draw(self, generator: random.Random) -> Conditions:
        return tuple(map(generator.choice, self._only_path or self._drawn_path(generator)))

    def _drawn_path(self, generator: random.Random) -> list[list[str]]:
        if self.count < 2**53:
            rank = int(generator.random() * self.count)
        else:
            rank = generator.randrange(self.count)
        path, subtotal = [], 0
        for place, step in enumerate(self.steps):
            first, starts = self._fork(place, subtotal)
            way = bisect(starts, rank) - 1
            path.append(self.classes[place][step.classes[first + way]])
            rank, subtotal = (rank - starts[way]) // len(path[-1]), int(step.targets[first + way])
        return path

    def _fork(self, place: int, subtotal: int) -> tuple[int, list[int]]:
        """The first way from a subtotal, and how many combinations come before each way."""
        if (place, subtotal) not in self._forks:
            (first,), (end,) = self.steps[place].leaving(np.array([subtotal]))
            starts = itertools.accumulate(self._weights[place][first : end - 1], initial=0)
            self._forks[place, subtotal] = int(first), list(starts)
        return self._forks[place, subtotal]


def spans_of(starts: Places, ends: Places) -> tuple[Places, Places]:
    """For every place from a start up to its end: which span it is in, and the place."""
    sizes = ends - starts
    spans = np.repeat(np.arange(len(sizes)), sizes)
    return spans, np.arange(len(spans)) + (ends - sizes.cumsum())[spans]
