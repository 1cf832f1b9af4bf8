"""UMAP. It compiles for a minute or two after a fresh install, so it has a process of its own."""

import warnings

import numpy as np
import umap

from gollum_core.engine.outcome import LatentSpace
from gollum_core.insight.layout import Distances, Map, Positions, lay_out, pca_map, principal_plane
from gollum_core.progress import Progress

_FEWEST_POINTS = 8


def umap_map(space: LatentSpace, previous: Map | None, progress: Progress) -> Map:
    if len(space.points) < _FEWEST_POINTS:
        return pca_map(space, previous)
    return lay_out(space, previous, "UMAP", _place)


def warm_up(progress: Progress) -> None:
    """Compile everything that a real map needs."""
    points = np.random.default_rng(0).random((600, 4), dtype=np.float32)
    _place(np.square(points[:, None] - points).sum(-1), None)


def _place(distances: Distances, start: Positions | None) -> Positions:
    start = principal_plane(distances) if start is None else start
    reducer = umap.UMAP(
        n_neighbors=max(3, min(30, len(distances) // 3)),
        min_dist=1.0,
        metric="precomputed",
        n_epochs=250,
        init=start + np.random.default_rng(0).normal(scale=0.03, size=start.shape),
        # The default scales the start up until each island of a factorial space is a dot.
        init_rescale="isotropic",
        compatibility_layout=False,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        positions: Positions = reducer.fit_transform(np.sqrt(distances)).astype(np.float64)
    if not np.isfinite(positions).all():
        raise FloatingPointError("UMAP gave positions that are not finite")
    return positions
