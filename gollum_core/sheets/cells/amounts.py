"""Amounts with their units: in a column, under a header, or typed one by one or as a range."""

import math
import re
from collections.abc import Iterable

from gollum_core.errors import InputError
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import Quantity, is_code, is_gap, read_quantity, write_number
from gollum_core.sheets.cells.units import UNIT, kind_of, same_unit, size_of
from gollum_core.sheets.table import tidy

MAX_STEPS = 1_000
_LONGEST_RANGE = 80
_AMOUNT = rf"(\S+(?: (?:{UNIT.pattern})(?!\S))?)"
_SETTING = re.compile(rf"{_AMOUNT}(?: to {_AMOUNT}(?: (?:by|step|in steps of) {_AMOUNT})?)?")
_DASH = "[-‐‑–—−]"
_BETWEEN_ENDS = re.compile(rf" ?(?:to|\.{{2,3}}|…|~) ?| {_DASH} |(?<! ){_DASH} ?", re.IGNORECASE)
"""In `-78 -40`, the dash is a sign."""
STEP_WORD = re.compile(r" (?:by|step|in steps of) ")
_EXAMPLE = "Type a range such as 20 to 80, or the settings: 1; 2.5; 5 or 20 to 80 by 20"


def common_unit(name: str, cells: Iterable[str]) -> str:
    """The unit to spell the levels in: the one written, or else the header's, or the smallest."""
    units = {quantity.unit for quantity in map(read_quantity, cells) if quantity}
    written = sorted(units - {""})
    if len(units) <= 1:
        return "".join(written)
    return headers.unit(name) or min(written, key=lambda unit: (size_of(unit), unit == "K"))


def named_unit(name: str, below: str = "") -> str:
    """The unit in a header such as `time (h)` or `time_h`, or in the row `below` it."""
    if unit := headers.unit(name) or headers.unit(f"({below.strip('()[]')})"):
        return unit
    *others, last = re.split("[_ ]", name)
    unit = same_unit(last) if others and UNIT.fullmatch(last) else ""
    # The ends of `salt C` and `pH min` are no units.
    if kind_of(unit) == "time":
        return unit if headers.names_time(name) else ""
    if kind_of(unit) == "temperature":
        return unit if headers.names_temperature(name) else ""
    return unit if len(unit) > 1 else ""


def write_amount(value: float, unit: str) -> str:
    return write_number(value) + ("" if unit in ("", "%") else " ") + unit


def holds_numbers(name: str, cells: Iterable[str]) -> bool:
    """Whether all cells are numbers in units of one kind. Codes such as `007` are not."""
    filled = {cell for cell in set(cells) if not is_gap(cell)}
    quantities = [quantity for quantity in map(read_quantity, filled) if quantity]
    if not filled or len(quantities) < len(filled) or any(map(is_code, filled)):
        return False
    units = {quantity.unit for quantity in quantities}
    unit = common_unit(name, filled)
    if _has_labels(name, filled, bare="" in units):
        return False
    # Beside `30 min` and `2 h`, a bare 16 could be either.
    doubtful = "" in units and len(units) > 2 and not headers.unit(name)
    return not doubtful and all(quantity.in_unit(unit) is not None for quantity in quantities)


def _has_labels(name: str, cells: set[str], *, bare: bool) -> bool:
    """Whether `2d` is a compound or has a footnote, and is not two days."""
    letters = {cell[-1] for cell in cells if re.fullmatch(r"\d+[a-z]", cell)}
    if headers.names_compound(name):
        # Compounds 2.1 and 2.10 are not one.
        return bool(letters) or any(
            c + "0" in cells for c in cells if re.fullmatch(r"\d+\.\d*[1-9]", c)
        )
    if headers.names_time(name):
        return bare and "d" in letters and headers.unit(name) != "d"
    return "d" in letters or len(letters) > 1


def read_amount(text: str, unit: str) -> float:
    """What was typed into a box for an amount in this unit, which a bare number is in."""
    return _in_unit(_quantity(tidy(text)), unit)


def read_ends(text: str) -> tuple[Quantity, Quantity] | None:
    """The lower and upper end of `30 to 110` or `-78 – 0 °C`, in the smallest unit named."""
    text = re.sub("^from ", "", tidy(text), flags=re.IGNORECASE)
    for found in _BETWEEN_ENDS.finditer(text, 1, _LONGEST_RANGE):
        words = (text[: found.start()], text[found.end() :])
        first, second = (None if is_code(word) else read_quantity(word) for word in words)
        if first and second:
            unit = _smallest_unit([first, second])
            low, high = sorted(_in_unit(end, unit) for end in (first, second))
            return Quantity(low, unit), Quantity(high, unit)
    return None


def with_to(text: str) -> str:
    """`30-110 by 10` as `30 to 110 by 10`. Any other text stays as it is."""
    step = STEP_WORD.search(text)
    if not step or is_range(text) or not (ends := read_ends(text[: step.start()])):
        return text
    return f"{write_amount(*ends[0])} to {write_amount(*ends[1])}{text[step.start() :]}"


def _smallest_unit(quantities: Iterable[Quantity]) -> str:
    return min((each.unit for each in quantities if each.unit), key=size_of, default="")


def is_range(text: str) -> bool:
    """Whether it reads like `20 to 80`, with or without a step."""
    found = _SETTING.fullmatch(text)
    return bool(found and found[2] and read_quantity(found[1]) and read_quantity(found[2]))


def read_range(text: str) -> list[Quantity]:
    """The steps of `20 to 80 by 20` or `30 min to 2 h by 30 min`, in the smallest unit named."""
    found = _SETTING.fullmatch(text)
    if not found or not found[3]:
        raise InputError(
            f"Beside other values, give “{text}” a step, as in 20 to 80 by 20. On its own, it is "
            "a range."
        )
    ends = [_quantity(word) for word in found.groups()]
    unit = _smallest_unit(ends)
    start, end = (_in_unit(each, unit) for each in ends[:2])
    # A step of 10 K is one of 10 °C.
    step = _in_unit(ends[2], unit) - _in_unit(ends[2]._replace(value=0), unit)
    if not (step > 0 and 0 <= (end - start) / step < MAX_STEPS):
        raise InputError(f"A range goes upwards, in at most {MAX_STEPS:,} steps. {_EXAMPLE}")
    steps = range(math.floor((end - start) / step + 1e-9) + 1)
    return [Quantity(round(start + index * step, 12) if index else start, unit) for index in steps]


def read_settings(text: str, unit: str = "") -> list[float]:
    """Amounts with spaces or semicolons between them, and ranges such as `20 to 80 by 20`."""
    if re.fullmatch(r"\s*[1-9]\d*,\d\d+\s*", text):
        raise InputError(f"“{text}” could be one number or two. {_EXAMPLE}")
    quantities = []
    for found in _SETTING.finditer(tidy(with_to(text).replace(";", " ").replace(", ", " "))):
        quantities += read_range(found[0]) if found[2] else [_quantity(found[0], _EXAMPLE)]
    if not quantities:
        raise InputError(_EXAMPLE)
    return sorted({_in_unit(quantity, unit) for quantity in quantities})


def _quantity(text: str, advice: str = "Type one such as 2.5.") -> Quantity:
    if (quantity := read_quantity(text)) is None:
        raise InputError(f"“{text}” is not a number. {advice}")
    return quantity


def _in_unit(quantity: Quantity, unit: str) -> float:
    if quantity.unit == "%" and (not unit or unit.endswith("%")):
        return quantity.value
    if (value := quantity.in_unit(unit)) is not None:
        return value
    typed = write_amount(*quantity)
    if unit:
        raise InputError(f"“{typed}” cannot be converted to {unit}.")
    raise InputError(
        f"No unit is known here, so “{typed}” cannot be converted. Type a plain number."
    )
