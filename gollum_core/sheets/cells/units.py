"""Units as chemists write them, and converting between those of one kind."""

import re
from functools import lru_cache

from gollum_core.utils.rounding import without_noise

_CELSIUS = r"(?:[°º˚] ?|deg ?|o)?C|℃"
UNIT = re.compile(
    rf"%|(?:mol|wt|vol) ?%|{_CELSIUS}|[°º˚] ?F?|K"
    r"|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|d|days?"
    r"|eq\.?|equivs?\.?|equivalents?"
    r"|[mµμun]?(?:M|mol|[Ll]|g)(?:/(?:min|h|m?[Ll]))?|kg|m?bar|atm|psi|[kM]?Pa|[mµμun]m|rpm"
    r"|ppm|m?[WV]|mA"
)
_SYNONYMS = {
    "°C": re.compile(_CELSIUS),
    "s": re.compile(r"sec.*"),
    "min": re.compile(r"min.*"),
    "h": re.compile(r"h(r|our)s?"),
    "d": re.compile(r"days?"),
    "equiv": re.compile(r"eq.*"),
}
_PREFIXES = {"n": 1e-9, "µ": 1e-6, "m": 1e-3, "": 1.0, "k": 1e3}


def _prefixed(*bases: str) -> dict[str, float]:
    return {prefix + base: size for base in bases for prefix, size in _PREFIXES.items()}


_SIZES: dict[str, dict[str, float]] = {
    "temperature": {"K": 1, "°C": 1},
    "time": {"s": 1, "min": 60, "h": 3600, "d": 86400},
    "concentration": _prefixed("M", "mol/L"),
    "pressure": _prefixed("Pa") | {"mbar": 100, "bar": 1e5, "MPa": 1e6, "atm": 101_325},
    "moles": _prefixed("mol"),
    "volume": _prefixed("L"),
    "mass": _prefixed("g"),
    "length": _prefixed("m"),
    "power": _prefixed("W"),
    "voltage": _prefixed("V"),
    "current": {"mA": 1},
    "stirring": {"rpm": 1},
    "flow rate": {"mL/min": 1},
}
"""By what they measure, the units that convert into each other, and their sizes."""
_ZEROS = {"°C": 273.15}
_KINDS = {unit: kind for kind, sizes in _SIZES.items() for unit in sizes}


@lru_cache(maxsize=500)
def same_unit(unit: str) -> str:
    """One spelling for each unit: `h` for `hrs`, `µL` for `ul`."""
    known = next((name for name, spelling in _SYNONYMS.items() if spelling.fullmatch(unit)), None)
    return known or re.sub(r"(?<!mo)l(?=$|/)", "L", re.sub("^[uμ]", "µ", unit.replace(" ", "")))


def kind_of(unit: str) -> str:
    """What the unit measures, such as `time` for `h`. Blank where that is not known."""
    return _KINDS.get(unit, "")


def size_of(unit: str) -> float:
    return _SIZES[_KINDS[unit]][unit] if unit in _KINDS else 1


def convert(value: float, given: str, wanted: str) -> float | None:
    """The value in another unit, or None where the two measure different things."""
    if given == wanted:
        return value
    if not kind_of(given) or kind_of(given) != kind_of(wanted):
        return None
    in_base = value * size_of(given) + _ZEROS.get(given, 0)
    return without_noise((in_base - _ZEROS.get(wanted, 0)) / size_of(wanted))
