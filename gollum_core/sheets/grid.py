"""Tells a table's header and runs from the titles, units and footnotes around them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from gollum_core.errors import InputError
from gollum_core.sheets.numbers import UNIT
from gollum_core.sheets.results import is_number

Grid = Mapping[int, Sequence[str]]
"""The rows that hold anything, by their number in the spreadsheet."""

_HEADER_SEARCH_ROWS = 40
_USUAL_HEADER = re.compile(
    r"(?<![a-z])(entry|ligand|base|solvent|catalyst|additive|temp(erature)?|time|smiles|yield"
    r"|conversion)(?![a-z])",
    re.IGNORECASE,
)
_SUMMARY = re.compile(
    r"(average|avg|mean|median|total|sum|max(imum)?|min(imum)?|best|sd|std|stdev)\b", re.IGNORECASE
)
_FOOTNOTE_MARK = re.compile(r"\[?[a-z*†]\]?|[Nn]otes?:?|[Cc]onditions:?")


def find_header(grid: Grid) -> int:
    """The number of the header row: the row with the most usual headers or, failing that, the
    fullest row of names above the first row of numbers.
    """
    top = list(grid)[:_HEADER_SEARCH_ROWS]
    if not top:
        raise InputError("The sheet is empty.")
    filled = {number: sum(map(bool, grid[number])) for number in top}
    numbers = {number: sum(map(is_number, grid[number])) for number in top}
    wide = [number for number in top if filled[number] >= 0.6 * max(filled.values())]
    usual = {
        number: sum(len(cell) < 40 and bool(_USUAL_HEADER.search(cell)) for cell in grid[number])
        for number in wide
        if numbers[number] <= filled[number] / 4
    }
    if max(usual.values(), default=0) >= 2:
        return max(usual, key=usual.__getitem__)
    first_data = next((number for number in wide if numbers[number]), top[-1] + 1)
    seen = Counter(cell for number in top for cell in enumerate(grid[number]))

    def names(number: int) -> int:
        return sum(bool(cell[1]) and seen[cell] == 1 for cell in enumerate(grid[number]))

    above = [number for number in wide if number < first_data]
    if above:
        return max(above, key=names)
    # A header may hold a number, such as a wavelength. A row of data has numbers below its own.
    below = [numbers[number] for number in wide[1:]]
    if below and numbers[first_data] < min(below) and names(first_data) == filled[first_data]:
        return first_data
    raise InputError(
        f"Row {first_data} holds numbers, and there are no column names above it. "
        "Add a header row, such as: ligand, base, temperature, yield."
    )


def is_unit_row(row: Sequence[str]) -> bool:
    cells = [cell for cell in row if cell.strip("-–()[]")]
    if set(cells) <= {"TYPE", "DATA", "METADATA"}:
        return True
    bracketed = [cell for cell in cells if cell[0] + cell[-1] in ("()", "[]")]
    # One letter may be a level: K is also potassium.
    sure = bracketed or any(not cell.isalpha() or len(cell) > 1 for cell in cells)
    return bool(sure) and all(cell in bracketed or UNIT.fullmatch(cell) for cell in cells)


def find_asides(body: Grid, columns: int) -> list[int]:
    """Totals, footnotes, and rows that have only their number so far."""
    filled = {number: [cell for cell in row if cell] for number, row in body.items()}
    full = [body[number] for number, cells in filled.items() if len(cells) > 2][:50]
    # In a plain list of compounds, a row with one cell is a candidate.
    name_columns = {
        index
        for index, column in enumerate(zip(*full, strict=True))
        if all(cell and not is_number(cell) for cell in column)
    }

    def is_aside(number: int) -> bool:
        first, *rest = cells = filled[number]
        if len(cells) >= columns:
            return False
        if _SUMMARY.match(first) and rest:
            return all(map(is_number, rest))
        lacks_names = any(not body[number][index] for index in name_columns)
        sentence = len(cells[-1].split()) > 2 and not any(map(str.isdigit, cells[-1].split()[0]))
        if not rest:
            return columns > 2 and (lacks_names or (sentence and len(full) > len(body) / 2))
        return len(rest) == 1 and sentence and bool(_FOOTNOTE_MARK.fullmatch(first))

    return list(filter(is_aside, filled))
