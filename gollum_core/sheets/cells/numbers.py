"""Numbers as chemists write them."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from gollum_core.sheets.cells.units import UNIT, convert, same_unit

_GROUPED = {
    ",": re.compile(r"[1-9]\d{0,2}(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,})"),
    ".": re.compile(r"[1-9]\d{0,2}(?:(?:\.\d{3})+,\d+|(?:\.\d{3}){2,})"),
    " ": re.compile(r"[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d+)?"),
    "'": re.compile(r"[1-9]\d{0,2}(?:'\d{3})+(?:[.,]\d+)?"),
}
_PLAIN = re.compile(r"(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_THREE_DIGITS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_NUMBER = re.compile(
    rf"([+\-−–]?)((?>[\d.,](?:[\d.,']| (?=\d))*(?:[eE][+-]?\d+)?)) ?(|{UNIT.pattern})"
)
"""Its sign, its digits and its unit."""
_GAP = re.compile(r"[-–—]?|n/?a|nan|#[A-Z/0]+[!?]?", re.IGNORECASE)


class Quantity(NamedTuple):
    value: float
    unit: str

    def in_unit(self, unit: str) -> float | None:
        """A bare number is taken to be in this unit already."""
        return convert(self.value, self.unit or unit, unit)


@lru_cache(maxsize=2**16)
def read_quantity(text: str) -> Quantity | None:
    """Read `80`, `85,5`, `−78 °C` or `1,234.5`. `1,234` could be two numbers, so it is none."""
    if not (found := _NUMBER.fullmatch(text)):
        return None
    sign, digits, unit = found.groups()
    if "," in digits and _doubtful_in(digits):
        return None
    if not _PLAIN.fullmatch(digits) and not _PLAIN.fullmatch(digits := _ungrouped(digits)):
        return None
    value = float(digits.replace(",", "."))
    if value and not 1e-100 < value < 1e100:
        return None
    return Quantity(value if sign in ("", "+") else 0.0 - value, same_unit(unit))


def _ungrouped(digits: str) -> str:
    for mark, grouped in _GROUPED.items():
        if grouped.fullmatch(digits):
            digits = digits.replace(mark, "")
    return digits


def is_gap(text: str) -> bool:
    """Whether a cell among numbers stands for a missing one: a dash, `n/a` or an Excel error."""
    return bool(_GAP.fullmatch(text))


def doubtful_mark(text: str) -> str | None:
    """The mark in a number such as `1,234` or `1.234`, which may group thousands or not."""
    found = _NUMBER.fullmatch(text)
    return _doubtful_in(found[2]) if found else None


def _doubtful_in(digits: str) -> str | None:
    three = _THREE_DIGITS.fullmatch(digits)
    return three[1] if three else None


def decimal_mark(text: str) -> str | None:
    """The decimal mark that a number proves its writer uses, if it proves one."""
    found = _NUMBER.fullmatch(text)
    if not found or _doubtful_in(found[2]) or read_quantity(text) is None:
        return None
    if _GROUPED[","].fullmatch(found[2]):
        return "."
    if "," in found[2] or _GROUPED["."].fullmatch(found[2]):
        return ","
    return "." if "." in found[2] else None


def write_number(value: float) -> str:
    """The shortest text that reads back as this number: `80`, not `80.0`."""
    return repr(float(value) + 0.0).removesuffix(".0")


def differ(first: str, second: str, tolerance: float) -> bool:
    """Whether two cells say different things. Numbers may differ by this share."""
    one, other = read_quantity(first), read_quantity(second)
    if one is None or other is None:
        return first != second
    value = other.in_unit(one.unit or other.unit)
    return value is None or not math.isclose(one.value, value, rel_tol=tolerance)


def is_code(text: str) -> bool:
    """Whether digits such as `007` are a label, going by their leading zero."""
    return bool(re.match(r"0\d", text))
