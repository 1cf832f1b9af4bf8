"""Short labels for the parts of the map, each true of nearly all points around it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gollum_core.insight.map.spacing import Positions, nearest_to
from gollum_core.insight.map.traits import Trait

Standing = Literal["best", "worst", "least known"]

PURITY = 0.85
"""The least share of a region's points that its label holds of."""
FEWEST_POINTS = 5
_COMMONEST = 0.55
"""What holds of more of the map than this says little about a part."""
_SIZES = (6, 12, 24, 48)
"""A region has one in so many of the points."""
_CENTRES = 120
_MOST = 9


@dataclass(frozen=True)
class Region:
    label: str
    x: float
    y: float
    standing: Standing | None = None
    """Without one, the label says nothing of the results."""
    figure: str = ""
    """What goes with the standing, such as `about 40%`."""

    @property
    def text(self) -> str:
        return ", ".join(filter(None, (self.label, self.figure)))


def label_of(traits: Iterable[Trait]) -> str:
    return " · ".join(trait.label for trait in sorted(traits, key=lambda trait: trait.parameter))


def regions(positions: Positions, traits: Sequence[Trait]) -> list[Region]:
    """Label the best neighbourhoods of random centres, as far as they do not overlap.

    One of k points scores k^0.7 · purity⁴ · −log(prevalence), where its label holds of the share
    `purity` of those points and of the share `prevalence` of the whole map.
    """
    count = len(positions)
    traits = [trait for trait in traits if trait.holds.mean() <= _COMMONEST]
    if not traits or count < 2 * FEWEST_POINTS:
        return []
    table = np.array([trait.holds for trait in traits])
    by_point = np.ascontiguousarray(table.T)
    sizes = sorted({max(FEWEST_POINTS, count // share) for share in _SIZES})
    centres = positions[np.random.default_rng(0).permutation(count)[:_CENTRES]]
    offers = []
    for around in nearest_to(centres, positions, sizes[-1]):
        for members in (around[:size] for size in sizes):
            if chosen := _telling(traits, table, by_point[members]):
                holds = np.logical_and.reduce(table[chosen])
                purity, prevalence = holds[members].mean(), np.count_nonzero(holds) / count
                score = len(members) ** 0.7 * purity**4 * -np.log(prevalence)
                offers.append((score, label_of(traits[index] for index in chosen), members))
    found: dict[str, Region] = {}
    covered = np.zeros(count, dtype=bool)
    for _, label, members in sorted(offers, key=lambda offer: -offer[0]):
        if label not in found and covered[members].mean() < 0.25:
            found[label] = Region(label, *positions[members[0]].round(4).tolist())
            covered[members] = True
    return list(found.values())[:_MOST]


def _telling(
    traits: Sequence[Trait], table: NDArray[np.bool_], inside: NDArray[np.bool_]
) -> list[int]:
    """The members' rarest shared trait, and one that narrows it if any.

    The `table` is (traits, points), and `inside` is (members, traits).
    """
    least = PURITY * len(inside)
    shared = np.flatnonzero(inside.sum(0, dtype=np.int16) >= least).tolist()
    if not shared:
        return []
    first = min(shared, key=lambda index: np.count_nonzero(table[index]))
    joint = {
        other: np.count_nonzero(table[first] & table[other])
        for other in shared
        if (other == first or traits[other].goes_with(traits[first]))
        and np.count_nonzero(inside[:, first] & inside[:, other]) >= least
    }
    second = min(joint, key=joint.__getitem__)
    return [first, second] if joint[second] < 0.7 * joint[first] else [first]
