"""Fits points into a square, and moves those apart that would hide each other."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.float64]
"""(points, 2)."""

_SPACING = 0.68
"""The distance that points keep, as a share of what an even grid would give them."""
_STEPS = 30
_STAR, _ALL_STARS = 0.045, 0.16
"""The distance that marked points keep, and the most room that they take together."""


def spaced(positions: Positions, marked: Sequence[int] = ()) -> Positions:
    """The same points, from 0 to 1 on both axes. The `marked` ones need more room."""
    if len(positions) < 3:
        return np.array([[0.3, 0.5], [0.7, 0.5]])[: len(positions)]
    jitter = np.random.default_rng(0).normal(scale=1e-4, size=positions.shape)
    positions = _repelled(_min_max_scaled(positions) + jitter, _SPACING / np.sqrt(len(positions)))
    if stars := list(marked):
        positions[stars] = _repelled(positions[stars], min(_STAR, _ALL_STARS / np.sqrt(len(stars))))
    return _min_max_scaled(positions)


def nearest_to(spots: Positions, positions: Positions, count: int) -> NDArray[np.intp]:
    """The places of the points around each spot, the nearest first, as (spots, count)."""
    # SciPy takes a while to import, and most pages never need it.
    from scipy.spatial import KDTree

    return np.reshape(KDTree(positions).query(spots, count)[1], (len(spots), count))


def _min_max_scaled(positions: Positions) -> Positions:
    scaled: Positions = (positions - positions.min(0)) / np.ptp(positions, axis=0).clip(1e-9)
    return scaled


def _repelled(positions: Positions, radius: float) -> Positions:
    """In each step, two points at a distance d below the radius r each move off by 0.4 (r − d)."""
    from scipy.spatial import KDTree

    count = len(positions)
    for _ in range(_STEPS):
        tree = KDTree(positions, balanced_tree=False)
        first, second = tree.query_pairs(radius, output_type="ndarray").T
        offsets = positions[first] - positions[second]
        distances = np.hypot(*offsets.T).clip(1e-12)
        moves = [
            np.bincount(first, force, count) - np.bincount(second, force, count)
            for force in 0.4 * offsets.T * (radius / distances - 1)
        ]
        positions = positions + np.column_stack(moves).clip(-radius / 2, radius / 2)
    return positions
