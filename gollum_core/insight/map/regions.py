"""Short labels for the parts of the map, each true of nearly all points around it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gollum_core.insight.map.filling import Positions
from gollum_core.insight.map.traits import Trait

_PURITY = 0.85
"""The least share of a region's points that its label holds of."""
_COMMONEST = 0.55
"""What holds of more of the map than this says little about a part."""
_SIZES = (6, 12, 24, 48)
"""A region has one in so many of the points."""
_FEWEST_POINTS = 5
_CENTRES = 200
_MOST = 9
_LETTER, _LINE = 0.015, 0.075
"""The room that a label takes, as a share of the plot."""


@dataclass(frozen=True)
class Region:
    label: str
    x: float
    y: float

    @property
    def width(self) -> float:
        return len(self.label) * _LETTER


def regions(positions: Positions, traits: Sequence[Trait]) -> list[Region]:
    """Label the best neighbourhoods of random centres, as far as they do not overlap.

    One of k points scores k^0.7 · purity⁴ · −log(prevalence), where its label holds of the share
    `purity` of those points and of the share `prevalence` of the whole map.
    """
    count = len(positions)
    traits = [trait for trait in traits if trait.holds.mean() <= _COMMONEST]
    if not traits or count < 2 * _FEWEST_POINTS:
        return []
    table = np.column_stack([trait.holds for trait in traits])
    centres = positions[np.random.default_rng(0).permutation(count)[:_CENTRES]]
    neighbours = np.square(centres[:, None] - positions).sum(-1).argsort(1)
    offers = []
    for size in sorted({max(_FEWEST_POINTS, count // share) for share in _SIZES}):
        for members in neighbours[:, :size]:
            if chosen := _telling(table, members):
                chosen.sort(key=lambda index: traits[index].parameter)
                holds = np.logical_and.reduce(table[:, chosen], 1)
                score = size**0.7 * float(holds[members].mean()) ** 4 * -np.log(holds.mean())
                offers.append((score, " · ".join(traits[i].label for i in chosen), members))
    found: list[Region] = []
    covered = np.zeros(count, dtype=bool)
    for _, label, members in sorted(offers, key=lambda offer: -offer[0]):
        x, y = np.median(positions[members], axis=0).round(4).tolist()
        margin = min(0.5, len(label) * _LETTER / 2 - 0.02)
        region = Region(label, min(max(x, margin), 1 - margin), y)
        if covered[members].mean() < 0.25 and not any(_clash(region, other) for other in found):
            found.append(region)
            covered[members] = True
    return found[:_MOST]


def _telling(table: NDArray[np.bool_], members: NDArray[np.intp]) -> list[int]:
    """In (points, traits), the members' rarest shared trait, and one that narrows it if any."""
    inside = table[members]
    shared = np.flatnonzero(inside.mean(0) >= _PURITY)
    if not len(shared):
        return []
    prevalence = table[:, shared].mean(0)
    first = int(shared[prevalence.argmin()])
    joint = {
        int(other): (table[:, first] & table[:, other]).mean()
        for other in shared
        if (inside[:, first] & inside[:, other]).mean() >= _PURITY
    }
    second = min(joint, key=joint.__getitem__)
    return [first, second] if joint[second] < 0.7 * prevalence.min() else [first]


def _clash(one: Region, other: Region) -> bool:
    width = (one.width + other.width) / 2 + _LETTER
    touching = abs(one.x - other.x) < width and abs(one.y - other.y) < _LINE
    return touching or one.label == other.label
