"""Finds room for the regions' labels, so that none hides another or a run that is to be made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gollum_core.insight.map.regions import Region
from gollum_core.insight.map.spacing import Positions

X_RANGE, Y_RANGE = (-0.04, 1.04), (-0.08, 1.12)
"""Of the plot. The points lie from 0 to 1, which leaves labels some room above and below."""
KEEP_CLEAR = 1e3
"""The cost of hiding a point that has to be seen."""

_LETTER, _LINE, _PADDING = 6.4, 15.5, 9
"""In pixels, and on the generous side."""
_LONGEST_LINE = 30
_MOST_PLAIN, _PLAIN_COST = 4, 6
"""Beside labels with a standing: how many plain ones there are, and what each may cost."""
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_AWAY = (14, 26, 42, 62, 90, 125, 165)
_NEARBY = (-1, 8, 20, 34)
"""From a region to its label's edge, in pixels. A plain label may also lie right on it."""
_PER_PIXEL = 0.08
"""The cost of that distance, where hiding a hundredth of the candidates costs 4."""


@dataclass(frozen=True)
class Callout:
    region: Region
    lines: list[str]
    """With a standing, the first one starts with that."""
    x: float
    y: float
    """The label's centre."""
    is_apart: bool
    """Whether it needs a line to its region."""


def callouts(
    regions: Sequence[Region], positions: Positions, costs: NDArray[np.float64], plot: Sequence[int]
) -> Iterator[Callout]:
    """Each label in turn takes its cheapest spot. A plain one without a free spot is left out.

    `costs` are for hiding each point, and `plot` is the width and the height in pixels.
    """
    origin = np.array([X_RANGE[0], Y_RANGE[0]])
    pixels = np.array(plot) / (np.array([X_RANGE[1], Y_RANGE[1]]) - origin)
    points = ((positions - origin) * pixels).astype(np.float32)
    named = [region for region in regions if region.standing]
    # Each has a centre and half a size. The places that labels point at stay in sight too.
    taken = [((np.array([r.x, r.y]) - origin) * pixels, np.full(2, 5.0)) for r in named]
    left = len(named) + _MOST_PLAIN if named else len(regions)
    dearest = _PLAIN_COST if named else KEEP_CLEAR
    for region in regions:
        lines = _lines(region)
        half = (np.array([_LETTER * max(map(len, lines)), _LINE * len(lines)]) + _PADDING) / 2
        anchor = (np.array([region.x, region.y]) - origin) * pixels
        spots = _spots(anchor, half, _AWAY if region.standing else _NEARBY)
        spots = spots.clip(half, np.array(plot) - half)
        gaps = np.linalg.norm((np.abs(spots - anchor) - half).clip(0), axis=1)
        across, down = (np.abs(points[:, i] - spots[:, i, None]) < half[i] + 4 for i in (0, 1))
        cost = (across & down) @ costs + _PER_PIXEL * gaps
        for centre, size in taken:
            cost += 100 * KEEP_CLEAR * (np.abs(spots - centre) < half + size + 1).all(1)
        best = int(cost.argmin())
        if left and (region.standing or cost[best] < dearest):
            left -= 1
            taken.append((spots[best], half))
            # So does the line from the label to its region.
            taken += [(each, np.full(2, 2.0)) for each in np.linspace(anchor, spots[best], 8)]
            x, y = (spots[best] / pixels + origin).round(4).tolist()
            yield Callout(region, lines, x, y, is_apart=bool(gaps[best] > 0))


def _lines(region: Region) -> list[str]:
    """It breaks between traits, and before the figure."""
    parts = [f"{part} ·" for part in region.label.split(" · ") if part]
    if parts:
        parts[-1] = parts[-1].removesuffix(" ·") + ("," if region.figure else "")
    lines = [f"{region.standing.capitalize()}:"] if region.standing else []
    for part in filter(None, [*parts, region.figure]):
        if lines and len(lines[-1]) + len(part) < _LONGEST_LINE:
            lines[-1] += f" {part}"
        else:
            lines.append(part)
    return lines


def _spots(anchor: Positions, half: Positions, gaps: Sequence[int]) -> Positions:
    """Centres for a label in every direction, with each of these gaps to its edge."""
    directions = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    to_edge = (half / np.abs(directions).clip(1e-9)).min(1, keepdims=True)
    return np.vstack([anchor + directions * (to_edge + gap) * (gap >= 0) for gap in gaps])
