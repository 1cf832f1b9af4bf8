"""What charts call a parameter's levels, where many amounts are gathered into a few bins."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import count, pairwise

from gollum_core.campaign.levels.parameters import Parameter

_MOST_AMOUNTS = 12
_MOST_ROUND_BINS = 8
_EQUAL_BINS = 6


def groups_of(parameter: Parameter, more: Iterable[str] = ()) -> dict[str, str]:
    """What charts call each level and any `more`: itself, its setting or its bin, in order."""
    every = dict.fromkeys([*parameter.levels, *parameter.choices, *more])
    names = {level: parameter.aimed_at(level) for level in every}
    numbers = {level: n for level, aim in names.items() if (n := parameter.number(aim)) is not None}
    amounts = parameter.settings
    if len(amounts) <= _MOST_AMOUNTS:
        amounts = {numbers[each]: names[each] for each in parameter.levels if each in numbers}
    if parameter.measured and 1 < len(parameter.settings) <= _MOST_AMOUNTS:
        for level, number in numbers.items():
            names[level] = f"≈ {parameter.settings[parameter.nearest_setting(number)]}"
    elif len(amounts) > _MOST_AMOUNTS:
        bins = _bins(sorted(amounts))
        edges = [(below[-1] + above[0]) / 2 for below, above in pairwise(bins)]
        labels = [" to ".join(_short(n, amounts[n]) for n in (own[0], own[-1])) for own in bins]
        names |= {level: labels[bisect_left(edges, number)] for level, number in numbers.items()}
    order = [*sorted(numbers, key=numbers.__getitem__), *names]
    return {level: names[level] or "(blank)" for level in order}


def _bins(amounts: Sequence[float]) -> list[Sequence[float]]:
    """Even steps are cut at round numbers, and others so that each bin has as many."""
    # The steps at the ends of a range may be short ones.
    steps = [high - low for low, high in pairwise(amounts[1:-1])]
    if max(steps) < 1.01 * min(steps):
        cuts = _round_cuts(amounts, steps[0])
    else:
        cuts = [len(amounts) * part // _EQUAL_BINS for part in range(1, _EQUAL_BINS)]
    return [amounts[start:end] for start, end in pairwise([0, *cuts, len(amounts)])]


def _round_cuts(amounts: Sequence[float], step: float) -> list[int]:
    """The places at which bins start. A sliver at either end joins its neighbour."""
    low, high = amounts[0], amounts[-1]
    least = 0.999 * max((high - low) / _MOST_ROUND_BINS, 2 * step)
    # Quarters suit only steps that are fine enough to fill them alike.
    sizes = (1, 2, 2.5, 5) if least > 4 * step else (1, 2, 5)
    widths = (size * 10.0**n for n in count(math.floor(math.log10(least))) for size in sizes)
    width = next(each for each in widths if each >= least)
    multiples = range(math.ceil(low / width + 0.4), math.floor(high / width - 0.4) + 1)
    cuts = (bisect_left(amounts, each * width - step / 1000) for each in multiples)
    return [cut for cut in cuts if 1 < cut < len(amounts) - 1]


def _short(number: float, level: str) -> str:
    return level if len(level) < 9 else f"{number:.4g}"
