"""UMAP. It compiles for a minute or two after a fresh install, so it has a process of its own."""

import warnings

import numpy as np
import umap
from scipy.spatial import KDTree

from gollum_core.insight.map.extremes import Outlook
from gollum_core.insight.map.layout import Map, lay_out, pca_map, principal_plane
from gollum_core.insight.map.spacing import Positions
from gollum_core.outputs import LatentSpace, Neighbours
from gollum_core.utils.memo import Memo
from gollum_core.utils.progress import Progress

_FEWEST_POINTS = 8
_EPOCHS = {200: 200, 800: 60}
"""By the number of points. From the principal plane, more make the map slower and no better."""
_SMALL_AND_LARGE = (100, 4_200)
"""Numbers of points, for which UMAP has different code."""


class Mapper:
    """What the map's worker process can be asked to do."""

    def __init__(self) -> None:
        self._memo = Memo()

    def draw(
        self, space: LatentSpace, outlook: Outlook | None, previous: Map | None, progress: Progress
    ) -> Map:
        if len(space.points) < _FEWEST_POINTS:
            return pca_map(space, outlook, previous)
        return lay_out(space, outlook, previous, "UMAP", _place, self._memo)

    def warm_up(self, progress: Progress) -> None:
        """Compile everything that a real map needs."""
        for count in _SMALL_AND_LARGE:
            points = np.random.default_rng(0).random((count, 4))
            distances, indices = KDTree(points).query(points, 8)
            _place(
                Neighbours(np.array(indices, np.int32), np.array(distances, np.float32), points),
                None,
            )


def _place(near: Neighbours, facing: Positions | None) -> Positions:
    start = principal_plane(near.components, facing)
    reducer = umap.UMAP(
        n_neighbors=near.indices.shape[1],
        precomputed_knn=(near.indices.copy(), near.distances.copy()),
        min_dist=0.5,
        n_epochs=int(np.interp(len(start), list(_EPOCHS), list(_EPOCHS.values()))),
        init=start + np.random.default_rng(0).normal(scale=0.03, size=start.shape),
        # The default scales the start up until each island of a factorial space is a dot.
        init_rescale="isotropic",
        compatibility_layout=False,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        positions: Positions = reducer.fit_transform(near.components).astype(np.float64)
    if not np.isfinite(positions).all():
        raise FloatingPointError("UMAP gave positions that are not finite")
    return positions
