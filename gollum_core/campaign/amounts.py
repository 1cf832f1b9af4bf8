"""Whether a column holds amounts, and in which unit."""

from collections.abc import Iterable

from gollum_core.campaign import headers
from gollum_core.sheets.numbers import is_code, is_gap, read_quantity
from gollum_core.sheets.units import size_of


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
    # Beside `30 min` and `2 h`, a bare 16 could be either.
    doubtful = "" in units and len(units) > 2 and not headers.unit(name)
    return not doubtful and all(quantity.in_unit(unit) is not None for quantity in quantities)
