"""Round numbers for axes, and what both pictures need to know of a result."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from gollum_core.campaign.records.plans import Limit
from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.snapshot import Aim, Snapshot
from gollum_core.insight.view import View
from gollum_core.utils.rounding import without_noise


def round_step(width: float, most: int) -> float:
    """The finest round step that cuts the width into at most so many parts."""
    power = 10.0 ** math.floor(math.log10(width / most))
    return next(
        power * digit for digit in (1, 2, 2.5, 5, 10) if width <= most * power * digit * 1.001
    )


def ticks_within(low: float, high: float, most: int) -> list[float]:
    step = round_step(high - low, most)
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [without_noise(each * step) for each in multiples]


def ends_of(values: Iterable[float]) -> tuple[float, float]:
    """Round ends that take in all of the values, and are never equal."""
    low, high = min(known := list(values)), max(known)
    step = round_step(high - low or abs(high) or 1, 10)
    low, high = math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
    return low, high if high > low else low + step


def edges(centres: Sequence[float]) -> list[float]:
    """Halfway between rising numbers, from the first to the last."""
    return [centres[0], *((a + b) / 2 for a, b in pairwise(centres)), centres[-1]]


def limit_on(snapshot: Snapshot, aim: Aim) -> Limit | None:
    """With the result's name as it is said."""
    for limit in snapshot.limits:
        if limit.result == aim.goal.result:
            return Limit(readable(aim).words, limit.lowest, limit.highest)
    return None


def is_proven(view: View, aim: Aim) -> bool:
    return aim.priced or view.trusts(aim.goal.result)
