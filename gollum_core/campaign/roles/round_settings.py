"""What to suggest from a column of measured values, such as loadings of 2.499 and 2.501."""

import math
from collections.abc import Sequence
from itertools import pairwise

from gollum_core.campaign.levels.spans import even_step, span_between, usual_step
from gollum_core.campaign.records.setup import Span
from gollum_core.errors import InputError
from gollum_core.utils.rounding import to_digits, without_noise

SCATTER = 0.02
"""The range of a setting that was weighed or logged in each run, as a share of its size."""
_MOST_SETTINGS = 8
_MOST_LEVELS = 12


def propose_settings(
    values: Sequence[float], name: str = "", unit: str = ""
) -> tuple[float, ...] | Span | None:
    """A few round values or a range, or None where the values are settings already.

    The values are clustered by single linkage. A few tight clusters give a setting each, and any
    other spread gives a range.
    """
    distinct = sorted(set(map(without_noise, set(values))))
    if len(distinct) < 3:
        return None
    width = distinct[-1] - distinct[0]
    clusters = [[distinct[0]]]
    for before, value in pairwise(distinct):
        if _is_scatter(before, value, width):
            clusters[-1].append(value)
        else:
            clusters.append([value])

    fine = sum(_digits(value) > 3 for value in distinct) > len(distinct) / 2
    seldom_repeated = len(distinct) > len(values) / 2
    gaps = {to_digits(value - before, 6) for before, value in pairwise(distinct)}
    uneven = sum(_digits(2 * value) > 2 and _digits(value) > 2 for value in distinct)
    crowded = len(distinct) > _MOST_LEVELS and len(gaps) > 3 and uneven > len(distinct) / 2
    measured = len(clusters) < len(distinct) or (seldom_repeated and (fine or crowded))
    if len(gaps) == 1 or not measured:
        return None
    tight = all(each[-1] - each[0] <= 0.1 * width for each in clusters)
    recurring = len(clusters) <= len(values) / 2 or not fine or len(clusters) <= 3
    if tight and recurring and len(clusters) <= _MOST_SETTINGS:
        return tuple(sorted({_aimed_at(each, width) for each in clusters}))
    try:
        return _range(distinct, name, unit)
    except InputError:
        # They span more decades than a range can.
        return None


def roundest(value: float, low: float, high: float) -> float:
    """The value to the fewest significant digits that leave it between `low` and `high`."""
    options = (to_digits(value, digits) for digits in range(1, 18))
    return next(option for option in options if low <= option <= high)


def _digits(value: float) -> int:
    """How many significant digits it has, up to 12."""
    return len(f"{abs(value):.11e}".split("e")[0].replace(".", "").rstrip("0"))


def _slack(value: float, width: float) -> float:
    """How far apart two tries at a setting of this size may be, in a column of this range."""
    return min(SCATTER * abs(value), 0.03 * width)


def _is_scatter(low: float, high: float, width: float) -> bool:
    """Whether two values look like two tries at one setting."""
    near = high - low <= _slack(max(abs(low), abs(high)), width)
    return near and max(_digits(low), _digits(high)) > 2


def _aimed_at(cluster: list[float], width: float) -> float:
    """The roundest setting that a sorted cluster of values was plausibly aimed at."""
    middle = cluster[len(cluster) // 2]
    slack = _slack(middle, width)
    return roundest(middle, cluster[0] - slack, cluster[-1] + slack)


def _range(distinct: Sequence[float], name: str, unit: str) -> Span:
    """Its ends are round, and beyond the sorted values by no more than their scatter."""
    low, middle, high = distinct[0], distinct[len(distinct) // 2], distinct[-1]
    width = high - low
    below, above = (min(SCATTER * abs(end), 0.005 * width) for end in (low, high))
    lowest = roundest(low, low - below, low + SCATTER * width)
    highest = roundest(high, high - SCATTER * width, high + above)
    if low > 0 and middle < high / 10:
        return span_between(lowest, highest, usual_step(name, unit, lowest, highest))
    step = even_step(name, unit, highest - lowest)
    if all(value.is_integer() for value in distinct):
        step = max(step, 1.0)
    # A little of a reagent never becomes none, which is another experiment.
    lowest = step * math.ceil(without_noise(lowest / step))
    highest = step * math.floor(without_noise(highest / step))
    return span_between(without_noise(lowest), without_noise(highest), step)
