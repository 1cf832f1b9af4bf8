"""Whether a column holds amounts, and in which unit."""

import math
import re
from collections.abc import Iterable

from gollum_core.campaign import headers
from gollum_core.errors import InputError
from gollum_core.sheets.numbers import is_code, is_gap, read_quantity
from gollum_core.sheets.units import size_of

MAX_STEPS = 1_000
_SETTING = re.compile(r"(\S+)(?: +to +(\S+) +(?:by|step|in steps of) +(\S+))?")
_EXAMPLE = "Type the settings like this: 1; 2.5; 5 or 20 to 80 by 20"


def common_unit(name: str, cells: Iterable[str]) -> str:
    """The unit to spell the levels in: the one written, or else the header's, or the smallest."""
    units = {quantity.unit for quantity in map(read_quantity, cells) if quantity}
    written = sorted(units - {""})
    if len(units) <= 1:
        return "".join(written)
    return headers.unit(name) or min(written, key=lambda unit: (size_of(unit), unit == "K"))


def holds_numbers(name: str, cells: Iterable[str]) -> bool:
    """Whether all cells are numbers in units of one kind. Codes such as `007` are not."""
    filled = {cell for cell in set(cells) if not is_gap(cell)}
    quantities = [quantity for quantity in map(read_quantity, filled) if quantity]
    if not filled or len(quantities) < len(filled) or any(map(is_code, filled)):
        return False
    units, unit = {quantity.unit for quantity in quantities}, common_unit(name, filled)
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


def read_settings(text: str) -> list[float]:
    """Numbers with spaces or semicolons between them, and ranges such as `20 to 80 by 20`."""
    if re.fullmatch(r"\s*[1-9]\d*,\d\d+\s*", text):
        raise InputError(f"“{text}” could be one number or two. {_EXAMPLE}")
    values: set[float] = set()
    for found in _SETTING.finditer(text.replace(";", " ").replace(", ", " ")):
        start, *rest = (_number(word) for word in found.groups() if word)
        end, step = rest or (start, 1)
        if not (step > 0 and 0 <= (end - start) / step < MAX_STEPS):
            raise InputError(f"A range goes upwards, in at most {MAX_STEPS:,} steps. {_EXAMPLE}")
        steps = range(math.floor((end - start) / step + 1e-9) + 1)
        values |= {round(start + index * step, 12) if index else start for index in steps}
    if not values:
        raise InputError(_EXAMPLE)
    return sorted(values)


def _number(word: str) -> float:
    if (quantity := read_quantity(word)) is None:
        raise InputError(f"“{word}” is not a number. {_EXAMPLE}")
    return quantity.value
