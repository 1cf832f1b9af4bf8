"""A range from its ends: the finest step that it gets, and how many settings it may have."""

import math
from dataclasses import replace
from itertools import count

from gollum_core.campaign.records.setup import MAX_SPAN_STEPS, Span
from gollum_core.errors import InputError
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.amounts import write_amount
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.utils.rounding import without_noise

_FINE_ENOUGH = 60
"""A usual step is the largest power of ten that cuts a range into so many parts."""
_FEWEST_STEPS = 5
_FINEST = {
    **dict.fromkeys(["°C", "K", "s", "min", "nm"], 1.0),
    **dict.fromkeys(["h", "d", "bar", "atm", "µL", "mg", "%", "wt%", "vol%"], 0.1),
    **dict.fromkeys(["equiv", "mol%"], 0.01),
    "rpm": 10.0,
}
"""By unit, what common equipment can be set to."""
_DIGITS_OVER_DECADES = 2
_GRID_STEPS = 10


def span_between(lowest: float, highest: float, step: float) -> Span:
    """Over decades, where even steps would be too many, the settings have two digits."""
    if not -math.inf < lowest < highest < math.inf:
        raise InputError("A range has two different ends, as in 30 to 110.")
    span = Span(lowest, highest, step)
    if not 0 < step <= span.width:
        raise InputError(
            f"The finest step has to be above 0, and at most {span.width:g}, which is the "
            "width of the range."
        )
    if span.over_decades and not span.is_sound():
        span = replace(span, digits=_DIGITS_OVER_DECADES)
    if span.is_sound():
        return span
    raise InputError(
        f"From {write_number(lowest)} to {write_number(highest)} in steps of {write_number(step)} "
        f"is more than {MAX_SPAN_STEPS:,} steps, which is the limit. Give a coarser step, or a "
        "narrower range."
    )


def usual_step(name: str, unit: str, lowest: float, highest: float) -> float:
    """Fine enough to find an optimum, and no finer than a chemist can set."""
    step = even_step(name, unit, highest - lowest)
    return min(step, _power_below(lowest)) if Span(lowest, highest, step).over_decades else step


def even_step(name: str, unit: str, width: float) -> float:
    """The usual step where the low end needs no finer one than the high end."""
    if not 0 < width < math.inf:
        return 1.0
    finest = _FINEST.get(unit or ("°C" if headers.names_temperature(name) else ""), 0.0)
    if "ph" in headers.words(name):
        finest = 0.1
    finest = min(finest, _power_below(width / _FEWEST_STEPS))
    return max(finest, _power_below(width / _FINE_ENOUGH))


def round_settings(span: Span, most_steps: int) -> list[float]:
    """The multiples of the finest round step that cuts the range into so few parts."""
    factors = (digit * 10**power for power in count() for digit in (1, 2, 5))
    steps = (factor * span.step for factor in factors)
    step = next(each for each in steps if without_noise(span.width / each) <= most_steps)
    return [each for each in span.settings if without_noise(each / step).is_integer()]


def grid_of(span: Span) -> tuple[float, ...]:
    """A few settings to stand for a range: its ends, and round ones between them."""
    if span.over_decades:
        inner = [each for each in span.settings if f"{each:.3e}".startswith(("1.000", "3.000"))]
    else:
        inner = round_settings(span, _GRID_STEPS)
    return tuple(sorted({span.lowest, *inner, span.highest}))


def range_in_words(span: Span, unit: str) -> str:
    """As in `from 30 to 110 °C in steps of 1`."""
    ends = f"from {write_number(span.lowest)} to {write_amount(span.highest, unit)}"
    digits = f", to {span.digits} significant digits" if span.digits else ""
    return f"{ends} in steps of {write_number(span.step)}{digits}"


def _power_below(value: float) -> float:
    return float(f"1e{math.floor(math.log10(without_noise(value)))}")
