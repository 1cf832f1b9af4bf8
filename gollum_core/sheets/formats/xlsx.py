"""The sheets of an .xlsx workbook."""

import io
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import TextBlock
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from gollum_core.sheets.formats import workbook

_PIECE = "{*}is/{*}r"


class _Parser(WorkSheetParser):
    """openpyxl's streaming sheets know no merges, and its whole ones take 50 times the memory."""

    def parse_cell(self, element: Element) -> Any:
        # The parser for text in several fonts drops `x005F_` from any text.
        self.rich_text = element.get("t") == "inlineStr" and element.find(_PIECE) is not None
        cell = super().parse_cell(element)
        blank = cell["value"] is None and element.get("t") != "str"
        if blank and element.find(FORMULA_TAG) is not None:
            cell["value"] = workbook.NOT_CALCULATED
        return cell


def tabs(archive: zipfile.ZipFile, data: bytes) -> list[workbook.Tab]:
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            workbook.check_xml_size(archive.read(name), b"</row>", [b"</v>", b"</is>"])
    book = openpyxl.load_workbook(
        io.BytesIO(data), read_only=True, keep_links=False, rich_text=True
    )
    return [
        workbook.Tab(sheet.title, sheet.sheet_state == "visible", partial(_contents, book, sheet))
        for sheet in book.worksheets
    ]


def _contents(book: Any, sheet: Any) -> Iterator[workbook.Row | workbook.Merge]:
    styles: dict[int, tuple[str, bool]] = {}
    with sheet._get_source() as source:
        parser = _Parser(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        for number, row in parser.parse():
            cells = {}
            for cell in row:
                if cell["value"] is None:
                    continue
                if cell["style_id"] not in styles:
                    styled = ReadOnlyCell(sheet, **cell)
                    styles[cell["style_id"]] = styled.number_format or "", bool(styled.font.strike)
                cells[cell["column"]] = _read(cell["value"], *styles[cell["style_id"]])
            hidden = parser.row_dimensions.pop(str(number), {}).get("hidden") in ("1", "true")
            yield workbook.row_of(number, cells, hidden=hidden)
    if parser.merged_cells:
        for merge in parser.merged_cells.mergeCell:
            if merge.min_col == merge.max_col:
                yield workbook.Merge(merge.min_col, merge.min_row, merge.max_row)


def _read(value: object, number_format: str, struck: bool) -> workbook.Cell:
    if not isinstance(value, list):
        return workbook.shown(value, number_format), struck
    return workbook.formatted(
        [
            workbook.Piece(each.text, each.font.vertAlign == "superscript", bool(each.font.strike))
            if isinstance(each, TextBlock)
            else workbook.Piece(each, False, struck)
            for each in value
        ]
    )
