"""What a result cell says."""

import re
from collections.abc import Sequence

from gollum_core.sheets.numbers import read_quantity

_NOT_YET = {"", "-", "–", "—", "pending", "tbd"}
_NOTHING_FORMED = {"trace", "traces", "n.r.", "n.r", "nr", "no reaction"}
_QUANTITATIVE = {"quant", "quant.", "quantitative"}
_QUALIFIED = re.compile(r"(?:[<>]=?|[≤≥~≈]|ca\.?)? ?(.*?)(?: ?(?:±|\+/-) ?[\d.,]+ ?(%?))?")


def is_pending(typed: str) -> bool:
    """Whether the cell says that there is no result yet."""
    return typed.lower() in _NOT_YET


def in_fractions(header: str, column: Sequence[str]) -> bool:
    """Whether a column is mainly fractions of one, so that `90%` among them is 0.9."""
    plain = [abs(q.value) for q in map(read_quantity, column) if q and not q.unit]
    fractions = sum(0 < value < 1 for value in plain)
    percentages = sum(cell.endswith("%") for cell in column)
    return "%" not in header and fractions >= max(2, percentages) and max(plain) <= 1.1


def result_unit(typed: str) -> str:
    """The unit written in a result cell, if any."""
    found = _QUALIFIED.fullmatch(typed)
    quantity = read_quantity(found[1]) if found else None
    return (quantity.unit or found[2] or "") if found and quantity else ""


def read_result(typed: str, *, fractions: bool) -> float | None:
    """The number in a result cell, or None where it holds none.

    A bound or an estimate (`>99`, `~85`, `85 ± 2`) counts as the number it names.
    """
    if typed.lower() in _NOTHING_FORMED:
        return 0.0
    if typed.lower() in _QUANTITATIVE:
        return 1.0 if fractions else 100.0
    found = _QUALIFIED.fullmatch(typed)
    quantity = read_quantity(found[1]) if found else None
    if quantity is None:
        return None
    percent = result_unit(typed) == "%" or (not quantity.unit and quantity.value >= 5)
    return quantity.value / 100 if fractions and percent else quantity.value


def is_number(typed: str) -> bool:
    return read_result(typed, fractions=False) is not None
