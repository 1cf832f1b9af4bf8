"""A range from its ends: the finest step that it gets, and how many settings it may have."""

import math

from gollum_core.campaign.records.setup import MAX_SPAN_STEPS, Span
from gollum_core.errors import InputError
from gollum_core.sheets.cells import headers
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
_DECADES = 100
"""A range spans decades if its top is so many times its bottom."""
_DIGITS_OVER_DECADES = 2


def span_between(lowest: float, highest: float, step: float) -> Span:
    """Over decades, where even steps would be too many, the settings have two digits."""
    if not lowest < highest:
        raise InputError("A range has two different ends, as in 30 to 110.")
    if not 0 < step <= without_noise(highest - lowest):
        raise InputError(
            f"The finest step has to be above 0, and at most {highest - lowest:.6g}, which is the "
            "width of the range."
        )
    for digits in (None, _DIGITS_OVER_DECADES) if _spans_decades(lowest, highest) else (None,):
        if (span := Span(lowest, highest, step, digits)).is_sound():
            return span
    raise InputError(
        f"From {write_number(lowest)} to {write_number(highest)} in steps of {write_number(step)} "
        f"is more than {MAX_SPAN_STEPS:,} steps, which is the limit. Give a coarser step, or a "
        "narrower range."
    )


def usual_step(name: str, unit: str, lowest: float, highest: float) -> float:
    """Fine enough to find an optimum, and no finer than a chemist can set."""
    step = even_step(name, unit, highest - lowest)
    return min(step, _power_below(lowest)) if _spans_decades(lowest, highest) else step


def even_step(name: str, unit: str, width: float) -> float:
    """The usual step where the low end needs no finer one than the high end."""
    if not width > 0:
        return 1.0
    finest = _FINEST.get(unit or ("°C" if headers.names_temperature(name) else ""), 0.0)
    if "ph" in headers.words(name):
        finest = 0.1
    step = _power_below(width / _FINE_ENOUGH)
    return finest if step < finest <= width / _FEWEST_STEPS else step


def _spans_decades(lowest: float, highest: float) -> bool:
    return 0 < _DECADES * lowest <= highest


def _power_below(value: float) -> float:
    return float(f"1e{math.floor(math.log10(without_noise(value)))}")
