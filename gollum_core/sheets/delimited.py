"""CSV and its kin, as spreadsheets save them."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from bs4.dammit import UnicodeDammit

from gollum_core.errors import InputError
from gollum_core.sheets.grid import find_header
from gollum_core.sheets.results import is_number, is_pending
from gollum_core.sheets.table import Sheet, check_size, tidy, to_sheet
from gollum_core.sheets.write import unguard

_SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma"}


def decode(data: bytes) -> str | None:
    """The text in a file, or None where it holds none."""
    # This goes by the byte-order mark and then tries these in order. Detectors that weigh
    # the text take a short UTF-8 sheet with `°C` or `≥` in it for Windows text.
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    return None if text is None or "\x00" in text else text


def read_delimited(data: bytes) -> Sheet:
    text = decode(data)
    if text is None:
        raise InputError("This file is not a spreadsheet. Save it as CSV or .xlsx and try again.")
    separator = max(_SEPARATORS, key=lambda each: _regularity(text, each))
    grid: dict[int, list[str]] = {}
    rows_read = 0
    try:
        for row in _rows(text, separator, strict=True):
            if _swallows_a_row(row, separator):
                raise csv.Error("a cell runs on into the next row")
            rows_read += 1
            cells = [unguard(tidy(cell)) for cell in row]
            if any(cells):
                grid[rows_read] = cells
                check_size(len(grid), len(cells))
    except csv.Error as error:
        raise InputError(
            f"Row {rows_read + 1} cannot be read, most likely for a stray quotation mark ({error})."
        ) from error
    header_row = find_header(grid)
    _check_widths(grid, header_row, _SEPARATORS[separator])
    sheet = to_sheet(grid, header_row, dot_may_group=separator != ",")
    _check_ragged({number: grid[number] for number in sheet.row_numbers}, grid[header_row])
    return sheet


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _swallows_a_row(row: list[str], separator: str) -> bool:
    """Whether two ditto marks, one below the other, were taken as quotes around one cell."""
    return any(
        "\n" in cell
        and cell.count(separator) >= max(2, len(row) - 1)
        and cell.lstrip(" ").startswith((separator, "\r", "\n"))
        for cell in row
    )


def _regularity(text: str, separator: str) -> int:
    """How many of the first rows this separator cuts into the same number of cells."""
    rows = islice(_rows(text[:100_000], separator, strict=False), 50)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _check_widths(grid: dict[int, list[str]], header_row: int, separator: str) -> None:
    """Refuse a row with a cell too many, since its columns may have shifted."""
    width = len(grid[header_row])
    body = {number: row for number, row in grid.items() if number > header_row}
    if len({len(row) for row in body.values()}) == 1:
        body = {number: row for number, row in body.items() if any(row[width:])}
    for number, row in body.items():
        if len(row) > width:
            raise InputError(
                f"Row {number} has {len(row)} cells, but the header has {width}. If a name "
                f'holds a {separator}, put it in quotation marks, as in "1,4-dioxane".'
            )


def _check_ragged(body: dict[int, list[str]], header: list[str]) -> None:
    """Among rows of different lengths, refuse an odd one whose cells do not fit their columns."""
    usual = Counter(map(len, body.values())).most_common(1)[0][0]
    odd = {number: row for number, row in body.items() if len(row) != usual}
    for column in range(min(usual - 1, len(header))) if odd else ():
        cells = {row[column] for row in body.values() if len(row) == usual}
        kinds = {is_number(cell) for cell in cells if not is_pending(cell)}
        for number, row in odd.items() if len(kinds) == 1 else ():
            cell = row[column] if column < len(row) else ""
            if not is_pending(cell) and is_number(cell) not in kinds:
                raise InputError(
                    f"Row {number} has {len(row)} cells where most have {usual}, and “{cell}” "
                    f"lands under “{header[column]}”. Look for a missing cell, or for a name "
                    'that needs quotation marks, as in "1,4-dioxane".'
                )
