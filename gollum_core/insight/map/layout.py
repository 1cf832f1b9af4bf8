"""Places the latent space on a plane, and keeps it the same way up from fit to fit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.insight.map.extremes import Outlook, extremes
from gollum_core.insight.map.regions import Region, regions
from gollum_core.insight.map.spacing import Positions, spaced
from gollum_core.insight.map.traits import traits_of
from gollum_core.outputs import LatentSpace, Neighbours
from gollum_core.utils.memo import Memo

Method = Literal["UMAP", "PCA"]

_GOLDEN_ANGLE = 2.39996
_LEADING = 16


@dataclass(frozen=True)
class Layout:
    positions: list[list[float]]
    """From 0 to 1 on both axes, in the order of the map's points."""
    regions: list[Region]
    """Any with a standing come first."""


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
    components = components[:, :_LEADING]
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


def _upright(positions: Positions, merits: NDArray[np.float64]) -> Positions:
    """Turned so that the results get better towards the top."""
    centred = positions - positions.mean(0)
    angle = np.arctan2(*(merits - merits.mean()) @ centred)
    turned: Positions = centred @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    return turned


def _earlier(previous: Map | None, layout: Layout | None, points: list[Conditions]) -> Positions:
    """Where the points lay in that layout of the last map, with NaN for those that it lacked."""
    known = dict(zip(previous.points, layout.positions, strict=True)) if previous and layout else {}
    return np.array([known.get(point, [np.nan, np.nan]) for point in points])


def lay_out(
    space: LatentSpace,
    outlook: Outlook | None,
    previous: Map | None,
    method: Method,
    place: Callable[[Neighbours, Positions | None], Positions],
    memo: Memo,
) -> Map:
    """The map, from a function that places points and may be told which way to face."""
    traits = traits_of(space.parameters, space.points)

    def finished(positions: Positions, outlook: Outlook | None = None) -> Layout:
        positions = spaced(positions, outlook.marked if outlook else ())
        named = extremes(positions, traits, outlook) if outlook else []
        said = {region.label for region in named}
        plain = [region for region in regions(positions, traits) if region.label not in said]
        return Layout(positions.round(4).tolist(), named + plain)

    finetuned = None
    if space.finetuned and outlook:
        target = _earlier(previous, previous.finetuned if previous else None, space.points)
        known = np.isfinite(target[:, :1])
        facing = np.where(known, target, 0.5) if known.mean() > 0.9 else None
        positions = _upright(place(space.finetuned, facing), outlook.merits)
        finetuned = finished(_aligned(positions, target), outlook)

    def pretrained() -> Layout:
        target = _earlier(previous, previous.pretrained if previous else None, space.points)
        if finetuned and not previous:
            target = np.array(finetuned.positions)
        return finished(_aligned(place(space.pretrained, None), target))

    # Results make no difference to this one, so it stays exactly as it is from fit to fit.
    near, labels = space.pretrained, [(trait.label, trait.holds.tobytes()) for trait in traits]
    kept = memo.get(
        "pretrained", (near.indices.tobytes(), near.distances.tobytes(), labels), pretrained
    )
    names = [parameter.name for parameter in space.parameters]
    return Map(space.digest, names, method, space.points, space.total, kept, finetuned)


def pca_map(space: LatentSpace, outlook: Outlook | None, previous: Map | None) -> Map:
    def place(near: Neighbours, facing: Positions | None) -> Positions:
        return principal_plane(near.components, facing)

    return lay_out(space, outlook, previous, "PCA", place, Memo())


def _standardised(positions: Positions) -> Positions:
    centred: Positions = positions - positions.mean(0)
    return centred / (float(centred.std()) or 1.0)
