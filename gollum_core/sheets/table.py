"""A grid of cells as a table: its header, its rows and where each came from."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gollum_core.errors import InputError, listing
from gollum_core.sheets.numbers import UNIT, decimal_mark, doubtful_mark, read_quantity

MAX_ROWS = 200_000
MAX_COLUMNS = 500
MAX_CELL_LENGTH = 10_000
_HEADER_SEARCH_ROWS = 40
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\u200b\ufeff\ufffe\uffff]")
_SUMMARY = re.compile(r"(average|avg|mean|median|total|sum|maximum|minimum)[.:]?", re.IGNORECASE)

Grid = Mapping[int, Sequence[str]]
"""The rows that hold anything, by their number in the spreadsheet."""


@dataclass(frozen=True)
class Sheet:
    """A table of text. `notes` tell the chemist what was left out or reread on the way."""

    headers: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    row_numbers: tuple[int, ...]
    notes: tuple[str, ...] = ()

    def column(self, header: str) -> list[str]:
        index = self.headers.index(header)
        return [row[index] for row in self.rows]


def tidy(text: str) -> str:
    """A cell without stray spaces, line breaks and invisible characters."""
    return " ".join(_INVISIBLE.sub("", text).split())


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS + 1:
        raise InputError(f"The sheet has more than {MAX_ROWS:,} rows, which is the limit.")
    if columns > MAX_COLUMNS:
        raise InputError(f"The sheet has more than {MAX_COLUMNS} columns, which is the limit.")


def find_header(grid: Grid) -> int:
    """The number of the header row: the fullest row of names above the first row of numbers."""
    top = list(grid)[:_HEADER_SEARCH_ROWS]
    if not top:
        raise InputError("The sheet is empty.")
    filled = {number: sum(map(bool, grid[number])) for number in top}
    numbers = {number: sum(read_quantity(c) is not None for c in grid[number]) for number in top}
    wide = [number for number in top if filled[number] >= 0.6 * max(filled.values())]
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


def to_sheet(grid: Grid, header_row: int, *, dot_may_group: bool = False) -> Sheet:
    """The table that starts at `header_row`.

    `dot_may_group` is for text files from regions that write one thousand as `1.000`.
    """
    width = max(map(len, grid.values()))
    check_size(len(grid), width)
    padded = {number: [*row, *[""] * (width - len(row))] for number, row in grid.items()}
    header = padded[header_row]
    body = {n: row for n, row in padded.items() if n > header_row and row != header}
    notes = []
    if min(grid) < header_row:
        notes.append(f"The header is in row {header_row}. The rows above it are not used.")
    if body and _is_unit_row(body[min(body)]):
        notes.append(f"Row {min(body)} holds units or types, so it is not a run.")
        del body[min(body)]
    named = sum(map(bool, header))
    if asides := [number for number, row in body.items() if _is_aside(row, named)]:
        notes.append(f"Left out as remarks or totals: row {listing(asides)}.")
        body = {number: body[number] for number in sorted(body.keys() - asides)}
    if not body:
        raise InputError("The sheet has a header but no rows below it.")
    for number, row in body.items():
        if max(map(len, row)) > MAX_CELL_LENGTH:
            raise InputError(
                f"Row {number} has a cell of more than {MAX_CELL_LENGTH:,} characters, "
                "which is the limit."
            )

    kept = [i for i in range(width) if header[i] or any(row[i] for row in body.values())]
    headers = [header[i] or f"unnamed column {i + 1}" for i in kept]
    twice = [name for name, count in Counter(headers).items() if count > 1]
    if twice:
        raise InputError(
            f"More than one column is headed {listing(f'“{name}”' for name in twice)}. "
            "Give each column its own name."
        )
    rows = {number: [row[i] for i in kept] for number, row in body.items()}
    notes += _settle_marks(headers, rows, dot_may_group)
    return Sheet(tuple(headers), tuple(map(tuple, rows.values())), tuple(rows), tuple(notes))


def _is_unit_row(row: Sequence[str]) -> bool:
    cells = [cell.strip("()[]") for cell in row if cell.strip("-–")]
    if cells and set(cells) <= {"TYPE", "DATA", "METADATA"}:
        return True
    units = [cell for cell in cells if UNIT.fullmatch(cell)]
    # One letter may be a level: K is also potassium.
    return any(not unit.isalpha() or len(unit) > 1 for unit in units) and units == cells


def _is_aside(row: Sequence[str], columns: int) -> bool:
    """A footnote, a row that has only its number so far, or an average below the table."""
    cells = [cell for cell in row if cell]
    return (len(cells) == 1 and columns > 2) or bool(_SUMMARY.fullmatch(cells[0]))


def _settle_marks(headers: list[str], rows: dict[int, list[str]], dot_may_group: bool) -> list[str]:
    """Rewrite numbers like `1,234` to have one meaning, going by the other numbers written."""
    distinct = [{row[index] for row in rows.values()} for index in range(len(headers))]
    by_column = [set(map(decimal_mark, cells)) - {None} for cells in distinct]
    in_sheet = set().union(*by_column)
    notes = []
    for index, header in enumerate(headers):
        marks = by_column[index] or in_sheet
        doubts = {",", "."} if dot_may_group and "," in marks else {","}
        doubtful = {
            cell: mark for cell in distinct[index] if (mark := doubtful_mark(cell)) in doubts
        }
        example = None
        for number, row in rows.items() if doubtful else ():
            typed = row[index]
            if (mark := doubtful.get(typed)) is None:
                continue
            as_decimal, as_thousands = typed.replace(mark, "."), typed.replace(mark, "")
            if len(marks) != 1 or (mark == "." and not by_column[index]):
                raise InputError(
                    f"Row {number}, column “{header}”: {typed} could be a decimal number or "
                    f"{as_thousands}. Save the sheet as .xlsx with these cells as numbers."
                )
            row[index] = as_decimal if mark in marks else as_thousands
            if mark not in marks:
                example = example or f"{typed} is read as {as_thousands}"
        if example:
            notes.append(f"In “{header}”, {example}, going by the sheet's other numbers.")
    return notes
