"""Spreads points over a square, so that none hides another and neighbours stay neighbours."""

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.float64]
"""(points, 2)."""

_EVENNESS = 0.7
"""From 0, which leaves islands where they are, to 1, which leaves no gap between them."""
_SPACING = 0.68
"""The distance that points keep, as a share of what an even grid would give them."""
_DIRECTIONS = 16
_TRANSPORT_STEPS = 12
_REPULSION_STEPS = 30


def filled(positions: Positions) -> Positions:
    """The same points, from 0 to 1 on both axes."""
    if len(positions) < 3:
        return np.array([[0.3, 0.5], [0.7, 0.5]])[: len(positions)]
    generator = np.random.default_rng(0)
    positions = _min_max_scaled(positions) + generator.normal(scale=1e-4, size=positions.shape)
    uniform = _transported_to_uniform(positions, generator)
    return _min_max_scaled(_repelled(positions + _EVENNESS * (uniform - positions)))


def _min_max_scaled(positions: Positions) -> Positions:
    scaled: Positions = (positions - positions.min(0)) / np.ptp(positions, axis=0).clip(1e-9)
    return scaled


def _transported_to_uniform(positions: Positions, generator: np.random.Generator) -> Positions:
    """Sliced optimal transport to the uniform square, along k unit directions Θ (2, k).

    A step is X += 2/k (Q − XΘ) Θᵀ, where Q (points, k) holds the quantile of the square's
    projection that matches each point's rank in XΘ.
    """
    count = len(positions)
    angles = np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS
    directions = np.array([np.cos(angles), np.sin(angles)])
    sample = np.sort(generator.random((20_000, 2)) @ directions, axis=0)
    quantiles = sample[((np.arange(count) + 0.5) * len(sample) / count).astype(int)]
    for _ in range(_TRANSPORT_STEPS):
        projections = positions @ directions
        targets = np.empty_like(projections)
        np.put_along_axis(targets, projections.argsort(0), quantiles, 0)
        positions = positions + (targets - projections) @ directions.T * (2 / _DIRECTIONS)
    return positions


def _repelled(positions: Positions) -> Positions:
    """In each step, two points at a distance d below the radius r each move off by 0.3 (r − d)."""
    # SciPy takes a while to import, and most pages never need it.
    from scipy.spatial import KDTree

    radius = _SPACING / np.sqrt(len(positions))
    for _ in range(_REPULSION_STEPS):
        first, second = KDTree(positions).query_pairs(radius, output_type="ndarray").T
        offsets = positions[first] - positions[second]
        distances = np.hypot(*offsets.T).clip(1e-12)[:, None]
        forces = 0.3 * offsets * (radius - distances) / distances
        moves = np.zeros_like(positions)
        np.add.at(moves, first, forces)
        np.add.at(moves, second, -forces)
        positions = positions + moves.clip(-radius / 2, radius / 2)
    return positions
