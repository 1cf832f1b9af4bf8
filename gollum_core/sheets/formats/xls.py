"""The sheets of an .xls workbook."""

import datetime
import io
import re
import struct
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import xlrd

from gollum_core.errors import InputError
from gollum_core.sheets.formats import workbook
from gollum_core.sheets.limits import MAX_XLS_MEGABYTES, check_file_size

_END, _FORMULA, _SHARED_FORMULA = 0x000A, 0x0006, 0x04BC
_SUPERSCRIPT = 1
_EMPTY_TEXT = b"\x17\x00\x00"


def tabs(data: bytes) -> list[workbook.Tab]:
    # An .xlsx workbook with a password comes in the same container.
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise InputError(workbook.PASSWORD)
    check_file_size(len(data), MAX_XLS_MEGABYTES)
    try:
        book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            ragged_rows=True,
            on_demand=True,
            logfile=io.StringIO(),
        )
    except xlrd.biffh.XLRDError as error:
        if "encrypted" in str(error):
            raise InputError(workbook.PASSWORD) from error
        raise
    return [
        workbook.Tab(s.name, s.visibility == 0, partial(_contents, book, s)) for s in book.sheets()
    ]


def _contents(book: Any, sheet: Any) -> Iterator[workbook.Row | workbook.Merge]:
    doubtful = _doubtful_zeros(book, sheet) if book.user_name == "Calc" else set()
    for top, bottom, left, right in sheet.merged_cells:
        if right == left + 1:
            yield workbook.Merge(right, top + 1, bottom)
    hidden = {row + 1 for row, info in sheet.rowinfo_map.items() if info.hidden}
    for number, row in enumerate(sheet.get_rows(), start=1):
        cells = {}
        for column, cell in enumerate(row, start=1):
            if cell.value != "":
                fonts = sheet.rich_text_runlist_map.get((number - 1, column - 1))
                text, struck = _read(book, cell, fonts)
                if (number, column) in doubtful:
                    text = workbook.NOT_CALCULATED
                cells[column] = text, struck
        yield workbook.row_of(number, cells, hidden=number in hidden)


def _read(book: Any, cell: Any, fonts: list[tuple[int, int]] | None) -> workbook.Cell:
    """`fonts` has the place in the text at which each further font starts."""
    style = book.xf_list[cell.xf_index]
    if not fonts:
        number_format = book.format_map[style.format_key].format_str or ""
        text = workbook.shown(_value(cell, number_format, book.datemode), number_format)
        return text, bool(book.font_list[style.font_index].struck_out)
    pieces = []
    for (start, index), (end, _) in pairwise([(0, style.font_index), *fonts, (len(cell.value), 0)]):
        font = book.font_list[index]
        raised = font.escapement == _SUPERSCRIPT
        pieces.append(workbook.Piece(cell.value[start:end], raised, bool(font.struck_out)))
    return workbook.formatted(pieces)


def _doubtful_zeros(book: Any, sheet: Any) -> set[tuple[int, int]]:
    """The zeros of formulas that can give an empty text, which LibreOffice also stores as 0."""
    records = list(_records(book.mem, book._sh_abs_posn[sheet.number]))
    shared = any(kind == _SHARED_FORMULA and _EMPTY_TEXT in body[10:] for kind, body in records)
    return {
        (int.from_bytes(body[:2], "little") + 1, int.from_bytes(body[2:4], "little") + 1)
        for kind, body in records
        if kind == _FORMULA
        and not any(body[6:14])
        and (shared if body[22] == 1 else _EMPTY_TEXT in body[22:])
    }


def _records(stream: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    """A sheet's formula records, of which xlrd keeps only the values."""
    while (head := struct.unpack_from("<HH", stream, position))[0] != _END:
        position += 4 + head[1]
        if head[0] in (_FORMULA, _SHARED_FORMULA):
            yield head[0], stream[position - head[1] : position]


def _value(cell: Any, number_format: str, datemode: Any) -> object:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[cell.value]
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    if cell.ctype != xlrd.XL_CELL_DATE:
        return cell.value
    if cell.value < 1 or re.search(r"\[(h+|m+|s+)\]", number_format, re.IGNORECASE):
        return datetime.timedelta(days=cell.value)
    return xlrd.xldate_as_datetime(cell.value, datemode)
