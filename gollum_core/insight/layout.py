"""Places the latent space on a plane, and keeps it the same way up from fit to fit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.parameters import Conditions
from gollum_core.engine.outcome import LatentSpace

Positions = NDArray[np.float64]
Distances = NDArray[np.float32]
Method = Literal["UMAP", "PCA"]

_COMPONENTS = 16
_GOLDEN_ANGLE = 2.39996


@dataclass(frozen=True)
class Map:
    """Lists run parallel to `points`. A map made without results has no predictions."""

    digest: str
    parameters: list[str]
    method: Method
    points: list[Conditions]
    total: int
    pretrained: list[list[float]]
    positions: list[list[float]]
    predicted: list[float] | None
    half_widths: list[float] | None


def principal_plane(distances: Distances, start: Positions | None = None) -> Positions:
    """The first two principal components, nudged by the next few.

    Two components of a factorial space see two parameters, and would stack all else in dots.
    Components swap places between fits, so given a `start`, their plane is turned to face it.
    """
    count = len(distances)
    gram = -0.5 * (distances - distances.mean(0) - distances.mean(1)[:, None] + distances.mean())
    basis = np.random.default_rng(0).normal(size=(count, min(count, _COMPONENTS)))
    for _ in range(8):
        basis = np.linalg.qr(gram @ basis.astype(np.float32))[0].astype(np.float64)
    values, vectors = np.linalg.eigh(basis.T @ (gram @ basis.astype(np.float32)))
    components = (basis @ vectors * np.sqrt(values.clip(0)))[:, ::-1]
    if start is not None:
        left, _, right = np.linalg.svd(components.T @ start, full_matrices=False)
        return _normalised(components @ left @ right)
    rank = np.arange(components.shape[1])
    angles = np.where(rank < 2, rank * np.pi / 2, rank * _GOLDEN_ANGLE)
    lengths = np.where(rank < 2, 1.0, 0.4)
    directions = np.column_stack([np.cos(angles), np.sin(angles)]) * lengths[:, None]
    return _normalised(components @ directions)


def aligned(positions: Positions, target: Positions) -> Positions:
    """Turn or mirror `positions` to lie closest to `target`, whose unknown rows are NaN."""
    known = np.isfinite(target[:, 0])
    if known.sum() < 2:
        return positions
    own, other = (each[known] - each[known].mean(0) for each in (positions, target))
    left, _, right = np.linalg.svd(own.T @ other)
    turned: Positions = positions @ left @ right
    return turned


def lay_out(
    space: LatentSpace,
    previous: Map | None,
    method: Method,
    place: Callable[[Distances, Positions | None], Positions],
) -> Map:
    """The map, from a function that places points given their distances and a start."""
    earlier = dict(zip(previous.points, previous.positions, strict=True)) if previous else {}
    target = np.array([earlier.get(point, [np.nan, np.nan]) for point in space.points])
    pretrained = positions = _normalised(place(space.pretrained, None))
    if space.finetuned is not None:
        carry_on = previous is not None and previous.method == method and np.isfinite(target).all()
        positions = _normalised(place(space.finetuned, target if carry_on else pretrained))
    positions = aligned(positions, target)
    return Map(
        digest=space.digest,
        parameters=space.parameters,
        method=method,
        points=space.points,
        total=space.total,
        pretrained=aligned(pretrained, positions).round(4).tolist(),
        positions=positions.round(4).tolist(),
        predicted=space.predicted,
        half_widths=space.half_widths,
    )


def pca_map(space: LatentSpace, previous: Map | None) -> Map:
    return lay_out(space, previous, "PCA", principal_plane)


def _normalised(positions: Positions) -> Positions:
    centred: Positions = positions - positions.mean(0)
    return centred / (float(centred.std()) or 1.0)
