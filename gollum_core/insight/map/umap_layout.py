"""UMAP. It compiles for a minute or two after a fresh install, so it has a process of its own."""

import warnings

import numpy as np
import umap

from gollum_core.insight.map.filling import Positions
from gollum_core.insight.map.layout import Map, lay_out, pca_map, principal_plane
from gollum_core.outputs import LatentSpace, Neighbours
from gollum_core.utils.memo import Memo
from gollum_core.utils.progress import Progress

_FEWEST_POINTS = 8
_EPOCHS = {2_000: 500, 6_000: 200}
"""By the number of points."""


class Mapper:
    """What the map's worker process can be asked to do."""

    def __init__(self) -> None:
        self._memo = Memo()

    def draw(self, space: LatentSpace, previous: Map | None, progress: Progress) -> Map:
        if len(space.points) < _FEWEST_POINTS:
            return pca_map(space, previous)

        def place(near: Neighbours, facing: Positions | None) -> Positions:
            if near is not space.pretrained:
                return _place(near, facing)
            # Results make no difference to this one.
            source = (near.indices.tobytes(), near.distances.tobytes())
            return self._memo.get("pretrained", source, lambda: _place(near, facing))

        return lay_out(space, previous, "UMAP", place)

    def warm_up(self, progress: Progress) -> None:
        """Compile everything that a real map needs."""
        points = np.random.default_rng(0).random((600, 4))
        distances = np.linalg.norm(points[:, None] - points, axis=-1).astype(np.float32)
        indices = distances.argsort(1)[:, :15].astype(np.int32)
        _place(Neighbours(indices, np.take_along_axis(distances, indices, 1), points), None)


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
