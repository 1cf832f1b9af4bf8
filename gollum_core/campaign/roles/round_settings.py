"""Round settings for a column of measured values, such as loadings of 2.499 and 2.501."""

import math
from collections.abc import Sequence
from itertools import pairwise

from gollum_core.utils.rounding import to_digits, without_noise

SCATTER = 0.02
"""The range of a setting that was weighed or logged in each run, as a share of its size."""
_MOST_SETTINGS = 8
_MOST_LEVELS = 12
_MANY_BELOW = 0.3


def propose_settings(values: Sequence[float]) -> tuple[float, ...] | None:
    """A few round values within the range, or None where the values are settings already.

    The values are clustered by single linkage. A few tight clusters give a setting each, and any
    other spread gives a grid, which is logarithmic where the median is under a tenth of the top.
    """
    distinct = sorted(set(map(without_noise, values)))
    if len(distinct) < 3:
        return None
    low, middle, high = distinct[0], distinct[len(distinct) // 2], distinct[-1]
    span = high - low
    clusters = [[low]]
    for before, value in pairwise(distinct):
        if _is_scatter(before, value, span):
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
    tight = all(each[-1] - each[0] <= 0.1 * span for each in clusters)
    recurring = len(clusters) <= len(values) / 2 or not fine or len(clusters) <= 3
    if tight and recurring and len(clusters) <= _MOST_SETTINGS:
        return tuple(sorted({_aimed_at(each, span) for each in clusters}))
    if low > 0 and middle < high / 10:
        return _log_grid(low, high)
    first, second, *others = _grid(low, high)
    grid = {first, second, *others}
    # An end of the range that several runs aimed at is a setting too, and often the best one.
    for end in (low, high):
        tries = sorted(value for value in values if abs(value - end) <= 0.01 * span)
        if len(tries) > 2 and min(abs(setting - end) for setting in grid) > 0.05 * span:
            grid.add(_aimed_at(tries, span))
    # Where many runs had less than any setting, as a mixture's ingredients do, a little is one.
    below = sum(value < first for value in values)
    if low > 0 and min(grid) == first and below > _MANY_BELOW * len(values):
        fifth = (second - first) / 5
        grid.add(without_noise(math.ceil(without_noise(low / fifth)) * fifth))
    return tuple(sorted(grid))


def roundest(value: float, low: float, high: float) -> float:
    """The value to the fewest significant digits that leave it between `low` and `high`."""
    options = (to_digits(value, digits) for digits in range(1, 18))
    return next(option for option in options if low <= option <= high)


def _digits(value: float) -> int:
    """How many significant digits it has, up to 12."""
    return len(f"{abs(value):.11e}".split("e")[0].replace(".", "").rstrip("0"))


def _slack(value: float, span: float) -> float:
    """How far apart two tries at a setting of this size may be, in a column of this range."""
    return min(SCATTER * abs(value), 0.03 * span)


def _is_scatter(low: float, high: float, span: float) -> bool:
    """Whether two values look like two tries at one setting."""
    near = high - low <= _slack(max(abs(low), abs(high)), span)
    return near and max(_digits(low), _digits(high)) > 2


def _aimed_at(cluster: list[float], span: float) -> float:
    """The roundest setting that a sorted cluster of values was plausibly aimed at."""
    middle = cluster[len(cluster) // 2]
    slack = _slack(middle, span)
    return roundest(middle, cluster[0] - slack, cluster[-1] + slack)


def _grid(low: float, high: float) -> tuple[float, ...]:
    """The finest even grid of round values that has only a few between the ends."""
    unit = 10.0 ** math.floor(math.log10((high - low) / _MOST_SETTINGS))
    slack = 0.005 * (high - low)
    for step in (unit, 2 * unit, 2.5 * unit, 5 * unit, 10 * unit, 20 * unit):
        multiples = range(math.ceil((low - slack) / step), math.floor((high + slack) / step) + 1)
        if len(multiples) < _MOST_SETTINGS:
            break
    grid = [without_noise(multiple * step) for multiple in multiples]
    # None of a reagent is another experiment than a little of it.
    return tuple(value for value in grid if value or low <= 0 <= high)


def _log_grid(low: float, high: float) -> tuple[float, ...]:
    """For values that span decades: steps of 1, 2, 5, or wider ones where those are too many."""
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in ((1, 2, 5), (1, 3), (1,)):
        values = (float(f"{step}e{decade}") for decade in decades for step in steps)
        grid = tuple(v for v in values if low * (1 - SCATTER) <= v <= high * (1 + SCATTER))
        if len(grid) <= _MOST_SETTINGS + 1:
            break
    return grid
