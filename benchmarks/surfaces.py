"""Smooth made-up yields over 3 to 6 ranges and three catalysts.

`SURFACES` are for the figures. `TUNING` have the same six shapes, drawn with other seeds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import Bounds, differential_evolution
from scipy.special import expit
from scipy.stats import ortho_group

Array = NDArray[np.float64]
Height = Callable[[Array], Array]
"""Of points in the unit cube, a row each."""

BEST = 95.0
NOISE = 3.0
CATALYSTS = ("cat A", "cat B", "cat C")
RANGES = {
    "temperature": (30.0, 110.0),
    "time": (10.0, 120.0),
    "loading": (0.5, 5.0),
    "equivalents": (1.0, 3.0),
    "concentration": (0.1, 1.0),
    "water": (0.0, 50.0),
}
_SHIFT = 0.12
"""The SD by which a catalyst moves the surface, as a share of each range."""


def _bump(random: np.random.Generator, widths: Array, *, turned: bool = False) -> Height:
    centre = random.uniform(0.2, 0.8, len(widths))
    axes = ortho_group.rvs(len(widths), random_state=random) if turned else np.eye(len(widths))
    return lambda x: np.exp(-np.square((x - centre) @ axes / widths).sum(1) / 2)


def peak(random: np.random.Generator, size: int) -> Height:
    return _bump(random, random.uniform(0.2, 0.4, size))


def ridge(random: np.random.Generator, size: int) -> Height:
    """Narrow across and long along, at an angle to the ranges."""
    return _bump(random, np.geomspace(0.13, 0.7, size), turned=True)


def kinetics(random: np.random.Generator, size: int) -> Height:
    """A product that forms, and decays when it is hot."""
    forming, decay = random.uniform(2, 3.5), random.uniform(5, 7)
    rest = _bump(random, random.uniform(0.3, 0.5, size - 3))

    def height(x: Array) -> Array:
        heat, time, loading = x[:, 0], np.exp(2 * x[:, 1] - 1), np.exp(1.5 * x[:, 2] - 1)
        formed = 1 - np.exp(-np.exp(forming * (heat - 0.5)) * loading * time)
        left = np.exp(-0.3 * np.exp(decay * (heat - 0.65)) * time * np.sqrt(loading))
        return np.asarray(formed * left * rest(x[:, 3:]))

    return height


def two_peaks(random: np.random.Generator, size: int) -> Height:
    """A broad low one, and a narrow high one."""
    low, high = (_bump(random, width * random.uniform(0.8, 1.2, size)) for width in (0.35, 0.2))
    return lambda x: 0.6 * low(x) + high(x)


def plateau(random: np.random.Generator, size: int) -> Height:
    """One range has a threshold, one is best at its end, two have a peak, and the rest idle."""
    threshold, rest = random.uniform(0.3, 0.6), _bump(random, random.uniform(0.2, 0.35, 2))
    return lambda x: expit((x[:, 0] - threshold) * 10) * (1 - 0.4 * x[:, 1]) * rest(x[:, 2:4])


def hill(random: np.random.Generator, size: int) -> Height:
    """All ranges matter, and together."""
    return _bump(random, random.uniform(0.3, 0.6, size), turned=True)


@dataclass(frozen=True)
class Surface:
    shape: Callable[[np.random.Generator, int], Height]
    size: int
    seed: int

    @property
    def name(self) -> str:
        return f"{self.shape.__name__}-{self.seed}"

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return dict(list(RANGES.items())[: self.size])

    @property
    def levels(self) -> dict[str, str | list[str]]:
        """For `Campaign.from_levels`."""
        ranges = {name: f"{low:g} to {high:g}" for name, (low, high) in self.ranges.items()}
        return {"catalyst": list(CATALYSTS), **ranges}

    def truth(self, runs: pd.DataFrame) -> Array:
        """Each run's yield without noise, of which the highest is `BEST`."""
        lows, highs = np.array(list(self.ranges.values())).T
        x = (runs[list(self.ranges)].to_numpy(float) - lows) / (highs - lows)
        catalysts = runs["catalyst"].map(CATALYSTS.index).to_numpy(int)
        return BEST * self._heights(x, catalysts) / self._highest

    def measured(self, runs: pd.DataFrame, random: np.random.Generator) -> Array:
        return (self.truth(runs) + random.normal(0, NOISE, len(runs))).clip(0, 100).round(1)

    @cached_property
    def _drawn(self) -> tuple[Height, Array, Array]:
        random = np.random.default_rng(self.seed)
        height = self.shape(random, self.size)
        shifts = random.normal(0, _SHIFT, (len(CATALYSTS), self.size))
        return height, shifts, random.permutation([1.0, 0.8, 0.5])

    def _heights(self, x: Array, catalysts: NDArray[np.int_] | int) -> Array:
        height, shifts, factors = self._drawn
        return np.asarray(factors[catalysts] * height(x + shifts[catalysts]))

    @cached_property
    def _highest(self) -> float:
        def depths(x: Array, /) -> Any:
            each = [self._heights(x.T.reshape(-1, self.size), c) for c in range(len(CATALYSTS))]
            return np.asarray(-np.max(each, 0))

        bounds = Bounds(np.zeros(self.size), np.ones(self.size))
        found = differential_evolution(
            depths, bounds, seed=0, tol=1e-6, polish=False, vectorized=True, updating="deferred"
        )
        return -float(found.fun)


_SHAPES = ((peak, 3), (ridge, 3), (kinetics, 4), (two_peaks, 4), (plateau, 5), (hill, 6))
SURFACES = [Surface(shape, size, seed) for seed, (shape, size) in enumerate(_SHAPES, 1)]
TUNING = [Surface(shape, size, seed) for seed, (shape, size) in enumerate(_SHAPES * 2, 101)]
