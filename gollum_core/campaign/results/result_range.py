"""The range and the wording of a result."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median

from gollum_core.campaign.results.numbers import rule_of
from gollum_core.campaign.state import Prediction, State, per_state
from gollum_core.sheets.cells import headers
from gollum_core.utils.rounding import without_noise

_DECADE = 10
_SLIP, _HEADROOM = 1.5, 1.25
_SIGNED = re.compile(r"[Δδ∆]|delta|\blog|\bln\b|energy|potential|°|\bdd?g\b|change", re.IGNORECASE)
"""Headers of results that can be negative."""


@dataclass(frozen=True)
class Scale:
    lowest: float
    highest: float
    """What a result can be: a yield is not predicted below 0, nor above 100 unless some were."""
    unit: str
    """What a difference is counted in, with its leading space: ` points` for percentages."""
    decimals: int

    def text(self, value: float) -> str:
        return f"{round(value, self.decimals) + 0.0:.{self.decimals}f}"

    def interval(self, said: Prediction) -> str:
        return f"{self.text(said.value)} ({self.text(said.lower)} to {self.text(said.upper)})"

    def difference(self, size: float) -> str:
        """An error or a half-width, which is never rounded to nothing."""
        return self.text(size) if size >= 10**-self.decimals else f"{size:.1g}"


def scale_of(state: State, result: str | None = None) -> Scale:
    return _scale(state, result or state.setup.goal.result)


@per_state
def _scale(state: State, result: str) -> Scale:
    values = state.values(result)
    low, high = min(values, default=0.0), max(values, default=0.0)
    # Values far above 100 are no percentages, whatever the header says.
    percent = not values or median(values) <= 100
    highest = _ceiling(100.0, values) if percent else math.inf
    # Best results near 1 are fractions. Those of a failed screen in per cent are lower, or marked.
    if 0.5 <= high <= 1.1 and sum(value > 0 for value in values) >= 5:
        highest = _ceiling(1.0, values) if rule_of(state, result).fractions else highest
    unit = " points" if percent and max(high, -low) > 1.1 else ""
    percentage, selectivity = headers.names_percentage(result), headers.names_selectivity(result)
    decimals = _decimals(set(values), in_points=bool(unit) and (percentage or selectivity))
    if "ee" in headers.words(result):
        floor = 0.0 if state.setup.column(result).either_sign else min(-100.0, low)
        return Scale(floor, highest, unit, decimals)
    # A baseline can put a measured yield just below zero.
    shares = selectivity and rule_of(state, result).mainly_ratios
    if (shares or percentage) and low >= -5:
        return Scale(min(0.0, low), highest, unit, decimals)
    # What spans a decade and was never negative is an amount, such as an IC50 or a peak area.
    amount = len(values) > 1 and 0 <= _DECADE * low <= high
    return Scale(
        0.0 if amount and not _SIGNED.search(result) else -math.inf, math.inf, "", decimals
    )


def _ceiling(whole: float, values: Sequence[float]) -> float:
    """It lies well above any result that exceeds the whole. A lone one far above is a slip."""
    if sum(value > _SLIP * whole for value in values) > 1:
        return math.inf
    highest = max((value for value in values if value <= _SLIP * whole), default=0)
    return whole if highest <= whole else _HEADROOM * highest


def _decimals(values: Collection[float], *, in_points: bool) -> int:
    """Enough to tell the usual results apart, however far off a few others lie."""
    if not values:
        return 0
    middle = median(values)
    spread = 2 * median(abs(value - middle) for value in values)
    if in_points:
        wanted = min(1, _for_digits(2, spread))
    else:
        wanted = max(_for_digits(2, spread), _for_digits(3, middle))
    # Beyond two digits of the range, no more are shown than were measured.
    decimals = _for_digits(2, max(values) - min(values))
    while decimals < wanted and any(round(v, decimals) != without_noise(v) for v in values):
        decimals += 1
    return decimals


def _for_digits(digits: int, size: float) -> int:
    """The decimals that give a number of this size so many digits."""
    return max(0, digits - 1 - math.floor(math.log10(abs(size)))) if size else 0
