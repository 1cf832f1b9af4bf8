"""Excel workbooks, read as the chemist sees them on the screen."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable

import openpyxl
from openpyxl.cell.cell import Cell
from openpyxl.worksheet.worksheet import Worksheet

from gollum_core.errors import InputError, listing
from gollum_core.sheets.grid import find_header
from gollum_core.sheets.numbers import write_number
from gollum_core.sheets.table import Sheet, check_size, tidy, to_sheet

MAX_UNPACKED_BYTES = 100_000_000
_LITERALS = re.compile(r'"[^"]*"|\\.|_.')


class SeveralSheetsError(InputError):
    """A workbook has more than one sheet with data, and none was named."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(f"The workbook has several sheets: {listing(names, 12)}. Choose one.")
        self.names = names


def read_workbook(data: bytes, sheet_name: str | None) -> Sheet:
    book = _load(data, values=True)
    names = [sheet.title for sheet in book.worksheets if any(_filled(sheet))]
    if not names:
        raise InputError("The workbook is empty.")
    if sheet_name is None:
        names = [name for name in names if book[name].sheet_state == "visible"] or names
    if sheet_name is None and len(names) > 1:
        raise SeveralSheetsError(names)
    name = sheet_name or names[0]
    if name not in names:
        raise InputError(f"No sheet with data is called “{name}”. There are: {listing(names, 12)}.")

    # A formula that was never calculated keeps its text, so that it cannot pass for a blank.
    calculated = {(c.row, c.column) for c in _cells(book[name]) if c.data_type in ("s", "str")}
    cells = {
        (cell.row, cell.column): "" if (cell.row, cell.column) in calculated else "=formula"
        for cell in _filled(_load(data, values=False)[name])
        if cell.data_type == "f"
    }
    cells |= {(cell.row, cell.column): _shown(cell) for cell in _filled(book[name])}
    width = max(column for _, column in cells)
    numbers = sorted({row for (row, _), text in cells.items() if text})
    check_size(len(numbers), width)
    grid = {n: [cells.get((n, column + 1), "") for column in range(width)] for n in numbers}

    header_row = find_header(grid)
    for merged in book[name].merged_cells.ranges:
        top, left = merged.min_row, merged.min_col
        # A merge down a column repeats its value. A merge across holds a remark or a title.
        if left == merged.max_col and (top, left) in cells:
            last = merged.max_row if top > header_row else min(merged.max_row, header_row)
            for number in range(top, last + 1):
                if number in grid:
                    grid[number][left - 1] = cells[top, left]
    return to_sheet(grid, header_row)


def _load(data: bytes, *, values: bool) -> openpyxl.Workbook:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        if unpacked <= MAX_UNPACKED_BYTES:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                return openpyxl.load_workbook(io.BytesIO(data), data_only=values)
    except Exception as error:  # openpyxl raises whatever its parsers do
        raise InputError(
            "This file is damaged, or is not an .xlsx workbook. Save it again as .xlsx or CSV."
        ) from error
    raise InputError(
        f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB, which is the "
        "limit. Save the sheet you need on its own, as CSV."
    )


def _cells(sheet: Worksheet) -> Iterable[Cell]:
    # `iter_rows` would create every cell up to the last formatted one, which can be millions.
    return (cell for cell in sheet._cells.values() if isinstance(cell, Cell))


def _filled(sheet: Worksheet) -> Iterable[Cell]:
    return (cell for cell in _cells(sheet) if cell.value is not None)


def _shown(cell: Cell) -> str:
    value = cell.value
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return tidy(str(value))
    if "%" in _LITERALS.sub("", cell.number_format):
        return write_number(float(f"{value * 100:.15g}")) + "%"
    return str(value) if isinstance(value, int) else write_number(value)
