"""Spreads points over a square, so that none hides another and neighbours stay neighbours."""

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.float64]

_EVENNESS = 0.7
"""From 0, which leaves islands where they are, to 1, which leaves no gap between them."""
_ROOM = 0.68
"""The distance that points keep, as a share of what an even grid would give them."""
_DIRECTIONS = 16
_SLIDES = 12
_PUSHES = 30


def filled(positions: Positions) -> Positions:
    """The same points, from 0 to 1 on both axes."""
    if len(positions) < 3:
        return np.array([[0.3, 0.5], [0.7, 0.5]])[: len(positions)]
    generator = np.random.default_rng(0)
    positions = _stretched(positions) + generator.normal(scale=1e-4, size=positions.shape)
    even = _evened(positions, generator)
    return _stretched(_pushed_apart(positions + _EVENNESS * (even - positions)))


def _stretched(positions: Positions) -> Positions:
    stretched: Positions = (positions - positions.min(0)) / np.ptp(positions, axis=0).clip(1e-9)
    return stretched


def _evened(positions: Positions, generator: np.random.Generator) -> Positions:
    """Sliced optimal transport: along many lines, each point moves to its rank's even place."""
    count = len(positions)
    angles = np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS
    directions = np.array([np.cos(angles), np.sin(angles)])
    sample = np.sort(generator.random((20_000, 2)) @ directions, axis=0)
    places = sample[((np.arange(count) + 0.5) * len(sample) / count).astype(int)]
    for _ in range(_SLIDES):
        along = positions @ directions
        wanted = np.empty_like(along)
        np.put_along_axis(wanted, along.argsort(0), places, 0)
        positions = positions + (wanted - along) @ directions.T * (2 / _DIRECTIONS)
    return positions


def _pushed_apart(positions: Positions) -> Positions:
    # SciPy takes a while to import, and most pages never need it.
    from scipy.spatial import KDTree

    room = _ROOM / np.sqrt(len(positions))
    for _ in range(_PUSHES):
        first, second = KDTree(positions).query_pairs(room, output_type="ndarray").T
        away = positions[first] - positions[second]
        lengths = np.hypot(*away.T).clip(1e-12)[:, None]
        pushes, moves = 0.3 * away * (room - lengths) / lengths, np.zeros_like(positions)
        np.add.at(moves, first, pushes)
        np.add.at(moves, second, -pushes)
        positions = positions + moves.clip(-room / 2, room / 2)
    return positions
