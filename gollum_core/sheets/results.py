"""What a result cell says."""

import re
from collections.abc import Iterable

from gollum_core.sheets.numbers import read_quantity

_NOT_YET = {"", "-", "–", "—", "pending", "tbd"}
_NOTHING_FORMED = {"trace", "traces", "n.r.", "n.r", "nr", "no reaction"}
_QUANTITATIVE = {"quant", "quant.", "quantitative"}
_QUALIFIED = re.compile(r"(?:[<>]=?|[≤≥~≈]|ca\.?)? ?(.*?)(?: ?(?:±|\+/-) ?[\d.,]+ ?(%?))?")


def is_pending(typed: str) -> bool:
    """Whether the cell says that there is no result yet."""
    return typed.lower() in _NOT_YET


def in_fractions(column: Iterable[str]) -> bool:
    """Whether a column's plain numbers are fractions of one, so that `90%` among them is 0.9."""
    plain = [q.value for q in map(read_quantity, column) if q and not q.unit]
    return any(0 < abs(v) < 1 for v in plain) and all(abs(v) <= 1.1 for v in plain)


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
    return quantity.value / 100 if fractions and result_unit(typed) == "%" else quantity.value
