"""CSV and its kin, as spreadsheets save them."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from gollum_core.errors import InputError
from gollum_core.sheets.cells.results import is_number, is_pending
from gollum_core.sheets.footnotes.below import find_footnotes
from gollum_core.sheets.layout.grid import find_header
from gollum_core.sheets.limits import MAX_CELL_LENGTH, check_cell_length, check_size
from gollum_core.sheets.table import Sheet, cell_text, to_sheet
from gollum_core.utils.wording import listing, shortened

_WESTERN = "windows-1252"
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
"""Byte-order marks. UTF-32's comes first, since it starts with UTF-16's."""
_SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma"}
_OTHER_DOCUMENT = re.compile(
    r'\s*(%PDF|\{\\rtf|<\?xml|<!doctype|<html|<table|\[?\s*\{\s*")', re.IGNORECASE
)
_NO_SPREADSHEET = "This file is not a spreadsheet: {}. Save it as CSV or .xlsx."
_CUT_NAME = re.compile(r"[\dN]'?,[\dN]'?-[A-Za-z(]")
_MOST_LINES = 2**21
"""Twice what Excel can save, with or without anything in them."""


def decode(data: bytes) -> str | None:
    """The text in a file, or None where it holds none."""
    return _decoded(data)[0]


def _decoded(data: bytes) -> tuple[str | None, str]:
    """The text, and the encoding that it was taken to have."""
    # Detectors that weigh the text take a short UTF-8 sheet with `°C` or `≥` for Windows text.
    mark = next(filter(data.startswith, _MARKS), b"")
    body = data[len(mark) :]
    for encoding in filter(None, (_MARKS.get(mark), "utf-8", _WESTERN)):
        with suppress(UnicodeDecodeError):
            text = body.decode(encoding)
            break
    else:
        text, encoding = body.decode(_MARKS.get(mark, "utf-8"), "replace"), ""
    return None if "\x00" in text else text, encoding


def read_delimited(data: bytes) -> Sheet:
    text, encoding = _decoded(data)
    if text is None:
        raise InputError(_NO_SPREADSHEET.format("it holds bytes that no text has"))
    if _OTHER_DOCUMENT.match(text):
        raise InputError(_NO_SPREADSHEET.format("it is another kind of document"))
    if encoding.startswith("utf"):
        return _table(text)
    if encoding != _WESTERN:
        raise InputError(
            "This file is neither Unicode nor Western Windows text, so its names and units would "
            "be garbled. Save it as “CSV UTF-8” or .xlsx."
        )
    sheet = _table(text)
    cells = dict.fromkeys(chain(sheet.headers, *sheet.rows))
    if not (shown := [f"“{shortened(cell, 40)}”" for cell in cells if not cell.isascii()]):
        return sheet
    note = (
        f"This file is not Unicode, and was taken for Western Windows text: {listing(shown, 6)}. "
        "If any of that looks wrong, save the sheet as “CSV UTF-8” or .xlsx, and start again."
    )
    return replace(sheet, notes=(note, *sheet.notes))


def _table(text: str) -> Sheet:
    separator = max(_SEPARATORS, key=lambda each: _regularity(text[:100_000], each))
    text = _with_ditto_marks(text, separator)
    grid, lengths = _split(text, separator)
    grid = {number: row for number, row in grid.items() if any(row)}
    header_row = find_header(grid)
    _check_widths(grid, lengths, header_row, _SEPARATORS[separator])
    sheet = to_sheet(grid, header_row, dot_may_group=separator != ",")
    if body := {number: grid[number] for number in sheet.row_numbers if number in grid}:
        _check_ragged(body, lengths, grid[header_row])
    if separator == ",":
        _check_cut_names(sheet)
    return sheet


def _split(text: str, separator: str) -> tuple[dict[int, list[str]], dict[int, int]]:
    """The tidy rows up to their last filled cell, and how many cells each had."""
    grid, lengths = {}, {}
    number = width = 0
    try:
        for number, row in enumerate(_rows(text, separator, strict=True), start=1):
            if number > _MOST_LINES:
                check_size(number, 0)
            if not (whole := "".join(row)):
                continue
            if "\n" in whole and _swallows_a_row(row, separator):
                number -= 1
                raise csv.Error("a cell runs on into the next row")
            lengths[number] = len(row)
            while not row[-1]:
                row.pop()
            grid[number], width = list(map(cell_text, row)), max(width, len(row))
            check_size(len(grid), width)
            if len(whole) > MAX_CELL_LENGTH:
                check_cell_length(number, max(map(len, row)))
    except csv.Error as error:
        raise InputError(
            f"Row {number + 1} cannot be read, most likely for a stray quotation mark ({error})."
        ) from error
    return grid, lengths


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _with_ditto_marks(text: str, separator: str) -> str:
    """A bare `"` put in quotes as a cell of its own, where that gives the more regular table."""
    if '"' not in text:
        return text
    bare_or_quoted = rf'(?<![^{separator}\r\n]) *+(?:(") *(?![^{separator}\r\n])|"(?:[^"]++|"")*+")'
    quoted = re.sub(bare_or_quoted, lambda found: '""""' if found[1] else found[0], text)
    if quoted != text and _rows_alike(quoted, separator) > _rows_alike(text, separator):
        return quoted
    return text


def _rows_alike(text: str, separator: str) -> int:
    try:
        lengths = Counter(map(len, filter(None, _rows(text, separator, strict=True))))
    except csv.Error:
        return -1
    return max(lengths.values(), default=0)


def _swallows_a_row(row: list[str], separator: str) -> bool:
    """Whether two ditto marks, one below the other, were taken as quotes around one cell."""
    return any(
        "\n" in cell
        and cell.count(separator) >= max(2, len(row) - 1)
        and cell.lstrip(" ").startswith((separator, "\r", "\n"))
        for cell in row
    )


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows this separator cuts alike, and how few quotes it leaves over."""
    rows = list(islice(_rows(_with_ditto_marks(text, separator), separator, strict=False), 50))
    alike = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
    return alike, -sum(cell.count('"') for row in rows for cell in row)


def _check_widths(
    grid: dict[int, list[str]], lengths: dict[int, int], header_row: int, separator: str
) -> None:
    """Refuse a row with a cell too many, since its columns may have shifted."""
    width = lengths[header_row]
    body = [number for number in grid if number > header_row]
    if all(lengths[number] <= width for number in body):
        return
    footnotes = set(find_footnotes({number: grid[number] for number in body}))
    body = [number for number in body if number not in footnotes]
    if len({lengths[number] for number in body}) == 1:
        body = [number for number in body if any(grid[number][width:])]
    for number in body:
        if lengths[number] > width:
            raise InputError(
                f"Row {number} has {lengths[number]} cells, but the header has {width}. If a name "
                f'holds a {separator}, put it in quotation marks, as in "1,4-dioxane".'
            )


def _check_ragged(body: dict[int, list[str]], lengths: dict[int, int], header: list[str]) -> None:
    """Among rows of different lengths, refuse an odd one whose cells do not fit their columns."""
    usual = Counter(lengths[number] for number in body).most_common(1)[0][0]
    odd = {number: row for number, row in body.items() if lengths[number] != usual}
    if not odd:
        return
    for column in range(min(usual - 1, len(header))):
        cells = {row[column] for n, row in body.items() if n not in odd and column < len(row)}
        kinds = {is_number(cell) for cell in cells if not is_pending(cell)}
        if len(kinds) != 1:
            continue
        for number, row in odd.items():
            cell = row[column] if column < len(row) else ""
            if not is_pending(cell) and is_number(cell) not in kinds:
                raise InputError(
                    f"Row {number} has {lengths[number]} cells where most have {usual}, and "
                    f"“{cell}” lands under “{header[column]}”. Look for a missing cell, or for a "
                    'name that needs quotation marks, as in "1,4-dioxane".'
                )


def _check_cut_names(sheet: Sheet) -> None:
    """Refuse `1,4-dioxane` cut in two, also where a missing last cell makes the row look whole."""
    rows = dict(zip(sheet.row_numbers, sheet.rows, strict=True))
    for index, cells in enumerate(list(zip(*sheet.rows, strict=True))[1:]):
        if "-" not in "".join(cells):
            continue
        cut = {
            number: row
            for number, row in rows.items()
            if len(row[index]) < 3 and _CUT_NAME.match(f"{row[index]},{row[index + 1]}")
        }
        if not cut:
            continue
        others = {row[index] for number, row in rows.items() if number not in cut}
        if others and all(len(other) > 2 and not is_number(other) for other in others):
            number, row = next(iter(cut.items()))
            raise InputError(
                f"In row {number}, “{row[index]},{row[index + 1]}” is cut in two at its comma. "
                'Put it in quotation marks, as in "1,4-dioxane".'
            )
