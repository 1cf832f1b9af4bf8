"""CSV and its kin, as spreadsheets save them."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from bs4.dammit import UnicodeDammit

from gollum_core.errors import InputError
from gollum_core.sheets.table import Sheet, check_size, find_header, tidy, to_sheet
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
    number = 0
    try:
        for number, row in enumerate(_rows(text, separator, strict=True), start=1):
            cells = [unguard(tidy(cell)) for cell in row]
            if any(cells):
                grid[number] = cells
                check_size(len(grid), len(cells))
    except csv.Error as error:
        raise InputError(
            f"Row {number + 1} cannot be read, most likely for a stray quotation mark ({error})."
        ) from error
    header_row = find_header(grid)
    _check_widths(grid, header_row, _SEPARATORS[separator])
    return to_sheet(grid, header_row, dot_may_group=separator != ",")


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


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
