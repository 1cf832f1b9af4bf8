"""Places the latent space on a plane, and keeps it the same way up from fit to fit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.insight.map.filling import Positions, filled
from gollum_core.insight.map.regions import Region, regions
from gollum_core.insight.map.traits import traits_of
from gollum_core.outputs import LatentSpace, Neighbours

Method = Literal["UMAP", "PCA"]

_GOLDEN_ANGLE = 2.39996


@dataclass(frozen=True)
class Layout:
    positions: list[list[float]]
    """From 0 to 1 on both axes, in the order of the map's points."""
    regions: list[Region]


@dataclass(frozen=True, eq=False)
class Map:
    digest: str
    parameters: list[str]
    method: Method
    points: list[Conditions]
    total: int
    pretrained: Layout
    finetuned: Layout | None


def principal_plane(components: NDArray[np.float64], facing: Positions | None) -> Positions:
    """Project (points, components) on the first two components, nudged by the next few.

    Two components of a factorial space see two parameters, and would stack all else in dots.
    Components swap places between fits, so their plane can be turned to face an earlier one.
    """
    if facing is not None:
        return _standardised(_procrustes(components, components.T @ (facing - facing.mean(0))))
    rank = np.arange(components.shape[1])
    angles = np.where(rank < 2, rank * np.pi / 2, rank * _GOLDEN_ANGLE)
    lengths = np.where(rank < 2, 1.0, 0.4)
    directions = np.column_stack([np.cos(angles), np.sin(angles)]) * lengths[:, None]
    return _standardised(components @ directions)


def _procrustes(points: NDArray[np.float64], cross: NDArray[np.float64]) -> Positions:
    """X U Vᵀ, where XᵀY = U Σ Vᵀ is `cross`: the orthogonal map of X (n, d) towards Y (n, 2)."""
    u, _, vt = np.linalg.svd(cross, full_matrices=False)
    turned: Positions = points @ u @ vt
    return turned


def _aligned(positions: Positions, target: Positions) -> Positions:
    """Turn or mirror `positions` to lie closest to `target`, whose unknown rows are NaN."""
    known = np.isfinite(target[:, 0])
    if known.sum() < 2:
        return positions
    own, other = (each[known] - each[known].mean(0) for each in (positions, target))
    return _procrustes(positions, own.T @ other)


def lay_out(
    space: LatentSpace,
    previous: Map | None,
    method: Method,
    place: Callable[[Neighbours, Positions | None], Positions],
) -> Map:
    """The map, from a function that places points and may be told which way to face."""
    earlier = {}
    if previous:
        positions = (previous.finetuned or previous.pretrained).positions
        earlier = dict(zip(previous.points, positions, strict=True))
    target = np.array([earlier.get(point, [np.nan, np.nan]) for point in space.points])
    traits = traits_of(space.parameters, space.points)

    def finished(positions: Positions, like: Positions) -> Layout:
        positions = filled(_aligned(positions, like))
        return Layout(positions.round(4).tolist(), regions(positions, traits))

    finetuned = None
    if space.finetuned:
        known = np.isfinite(target[:, 0])
        carry_on = previous and previous.finetuned and known.mean() > 0.9
        facing = np.where(known[:, None], target, 0.5) if carry_on else None
        finetuned = finished(place(space.finetuned, facing), target)
        target = np.array(finetuned.positions)
    pretrained = finished(place(space.pretrained, None), target)
    names = [parameter.name for parameter in space.parameters]
    return Map(space.digest, names, method, space.points, space.total, pretrained, finetuned)


def pca_map(space: LatentSpace, previous: Map | None) -> Map:
    return lay_out(
        space, previous, "PCA", lambda near, facing: principal_plane(near.components, facing)
    )


def _standardised(positions: Positions) -> Positions:
    centred: Positions = positions - positions.mean(0)
    return centred / (float(centred.std()) or 1.0)
