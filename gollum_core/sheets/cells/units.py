"""Units as chemists write them, and converting between those of one kind."""

import re

from gollum_core.utils.rounding import to_digits

UNIT = re.compile(
    r"%|(?:mol|wt|vol) ?%|[°º˚] ?[CF]?|℃|(?:deg ?|o)?C|K"
    r"|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|d|days?"
    r"|eq\.?|equivs?\.?|equivalents?"
    r"|[mµμun]?(?:M|mol|[Ll]|g)(?:/(?:min|h|m?[Ll]))?|kg|m?bar|atm|psi|[kM]?Pa|[mµμun]m|rpm"
    r"|ppm|m?[WV]|mA"
)
_SYNONYMS = {
    "°C": re.compile(r"(?:[°º˚] ?|deg ?|o)?C|℃"),
    "s": re.compile(r"sec.*"),
    "min": re.compile(r"min.*"),
    "h": re.compile(r"h(r|our)s?"),
    "d": re.compile(r"days?"),
    "equiv": re.compile(r"eq.*"),
}
_PREFIXES = {"n": 1e-9, "µ": 1e-6, "m": 1e-3, "": 1.0, "k": 1e3}
_SIZES: dict[str, tuple[str, float, float]] = {
    **{
        prefix + base: (base, size, 0)
        for base in ("M", "mol", "L", "g", "m", "W", "V", "Pa")
        for prefix, size in _PREFIXES.items()
    },
    **{f"{prefix}mol/L": ("M", size, 0) for prefix, size in _PREFIXES.items()},
    **{unit: ("s", size, 0) for unit, size in {"s": 1, "min": 60, "h": 3600, "d": 86400}.items()},
    **{"mbar": ("Pa", 100, 0), "bar": ("Pa", 1e5, 0), "MPa": ("Pa", 1e6, 0)},
    **{"atm": ("Pa", 101_325, 0), "°C": ("K", 1, 273.15), "K": ("K", 1, 0)},
}
"""Each unit's base unit, and its size and zero in that."""


def same_unit(unit: str) -> str:
    """One spelling for each unit: `h` for `hrs`, `µL` for `ul`."""
    known = next((name for name, spelling in _SYNONYMS.items() if spelling.fullmatch(unit)), None)
    return known or re.sub(r"(?<!mo)l(?=$|/)", "L", re.sub("^[uμ]", "µ", unit.replace(" ", "")))


def convert(value: float, given: str, wanted: str) -> float | None:
    """The value in another unit, or None where the two measure different things."""
    if given == wanted:
        return value
    if given not in _SIZES or wanted not in _SIZES or _SIZES[given][0] != _SIZES[wanted][0]:
        return None
    (_, size, zero), (_, new_size, new_zero) = _SIZES[given], _SIZES[wanted]
    return to_digits((value * size + zero - new_zero) / new_size, 12)


def size_of(unit: str) -> float:
    return _SIZES[unit][1] if unit in _SIZES else 1
