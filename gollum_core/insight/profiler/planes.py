"""What lies on a contour besides the predictions: the runs, and where little is known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.dials import Dials
from gollum_core.campaign.snapshot.snapshot import Aim
from gollum_core.outputs import Section

NEAR = 0.15
"""A run is near a plane if each other amount is within this share of its range."""
_LITTLE_KNOWN = 0.4
"""In SDs of the measured results, the doubt about the mean from which the model knows little."""


@dataclass(frozen=True)
class Spot:
    """A measured set of conditions on a plane, with its mean result."""

    row: Conditions
    x: float
    y: float
    value: float
    is_near: bool


def little_known(plane: Section, result: str) -> list[bool]:
    """For each of its rows. A cost that follows from prices is known everywhere."""
    return [
        doubt > _LITTLE_KNOWN for doubt in plane.doubts.get(result, [0] * len(plane.slice.rows))
    ]


def spots(dials: Dials, settings: Conditions, pair: Sequence[int], aim: Aim) -> Iterator[Spot]:
    """The parts that make up a sum count by their proportions, since the plane keeps those."""
    parts = dials.making_up(pair)
    held = [place for place in range(len(settings)) if place not in (*pair, *parts)]

    @cache
    def amount(place: int, level: str) -> float | None:
        return dials[place].parameter.number(level) if dials[place].amounts else None

    @cache
    def is_close(place: int, level: str) -> bool:
        own, wanted = amount(place, level), amount(place, settings[place])
        if own is None or wanted is None:
            return level == settings[place]
        return abs(dials[place].position(own) - dials[place].position(wanted)) <= NEAR

    def shares(row: Conditions) -> list[float]:
        amounts = [amount(place, row[place]) or 0 for place in parts]
        return [each / (sum(amounts) or 1) for each in amounts]

    usual = shares(settings)
    for row, value in aim.means().items():
        x, y = (amount(place, row[place]) for place in pair)
        if x is not None and y is not None:
            is_near = all(is_close(place, row[place]) for place in held)
            if is_near and any(own := shares(row)):
                is_near = all(abs(a - b) <= NEAR for a, b in zip(own, usual, strict=True))
            yield Spot(row, x, y, value, is_near)
