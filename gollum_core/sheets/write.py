"""Tables to CSV and Excel, with text kept as text."""

import csv
import io
import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from gollum_core.sheets.cells.numbers import write_number
from gollum_core.sheets.table import FORMULA

Value = str | float | None
Table = Mapping[str, Sequence[Value]]
"""Columns by header."""
RUNS_TAB = "Experiments"


def _guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if FORMULA.match(text) else text


def to_csv(table: Table) -> str:
    out = io.StringIO()
    # Without quotation marks, a semicolon in every row would pass for the separator.
    quoted = any(";" in header for header in table)
    writer = csv.writer(
        out, lineterminator="\n", quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
    )
    for row in [tuple(table), *zip(*table.values(), strict=True)]:
        writer.writerow(map(_csv_cell, row))
    return out.getvalue()


def _csv_cell(value: Value) -> str:
    if value is None:
        return ""
    return _guard(value) if isinstance(value, str) else write_number(value)


def to_csv_file(table: Table) -> bytes:
    """CSV with the byte-order mark that Excel needs to show `°` and `µ`."""
    return to_csv(table).encode("utf-8-sig")


def to_excel(
    table: Table,
    more: Mapping[str, tuple[str, Table]] | None = None,
    footer: str = "",
    folded: Collection[str] = (),
) -> bytes:
    """A workbook set up for printing. `more` has further sheets by name, each with a heading.

    The `folded` columns are there, but hidden until their group is opened.
    """
    import openpyxl
    from openpyxl.styles import Alignment
    from openpyxl.worksheet.properties import PageSetupProperties

    book: Any = openpyxl.Workbook()
    first = book.worksheets[0]
    first.title = RUNS_TAB
    first.freeze_panes = "B2"
    first.print_title_rows = "1:1"
    _fill(first, table, top=1, widest=22)
    for cell, header in zip(first[1], table, strict=True):
        if header in folded:
            size = first.column_dimensions[cell.column_letter]
            size.hidden, size.outlineLevel = True, 1
    for name, (heading, own) in (more or {}).items():
        sheet = book.create_sheet(name)
        sheet.cell(1, 1, heading).data_type = "s"
        _fill(sheet, own, top=3, widest=max(13, 140 // len(own)))
        sheet.merge_cells(start_row=1, end_row=1, start_column=1, end_column=len(own))
        sheet["A1"].alignment = Alignment(wrap_text=True, vertical="top")
        sheet.row_dimensions[1].height = 15 * (1 + len(heading) // (10 * len(own)))
    for sheet in book.worksheets:
        sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
        sheet.page_margins.top = sheet.page_margins.left = sheet.page_margins.right = 0.4
        sheet.oddFooter.left.text, sheet.oddFooter.right.text = footer, "&P / &N"
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def _fill(sheet: Any, table: Table, top: int, widest: int) -> None:
    from openpyxl.styles import Alignment, Border, Font, Side
    from openpyxl.utils import get_column_letter

    line = Side(style="thin", color="BBBBBB")
    border = Border(line, line, line, line)
    wrapped = Alignment("center", "center", wrap_text=True)
    heights: dict[int, int] = {}
    for column, (header, values) in enumerate(table.items(), start=1):
        # As text, a typed `95:5` does not turn into a time.
        ratios = bool(re.search(r"(?i)(?<![a-z])[edr]\.?r(?![a-z])", header))
        for row, value in enumerate([header, *values], start=top):
            cell = sheet.cell(row, column, value)
            cell.border, cell.alignment = border, wrapped
            if isinstance(value, str):
                # An apostrophe of the text's own must not pass for a guard on the way back.
                cell.value = _guard(value) if value.startswith("'") else value
                # The format keeps it text when the cell is edited.
                cell.data_type, cell.number_format = "s", "@"
            elif value is None and ratios:
                cell.number_format = "@"
        sheet.cell(top, column).font = Font(name="Calibri", size=11, bold=True)
        texts = [header, *("" if value is None else str(value) for value in values)]
        width = _width(texts, widest)
        sheet.column_dimensions[get_column_letter(column)].width = width + 2
        for row, text in enumerate(texts, start=top):
            if len(text) > width or "\n" in text:
                lines = sum(len(textwrap.wrap(line, width)) for line in text.split("\n"))
                heights[row] = max(lines, heights.get(row, 1))
    # Not every spreadsheet fits a row to its text on opening.
    for row in range(top, sheet.max_row + 1):
        sheet.row_dimensions[row].height = min(5 + 15 * heights.get(row, 1), 400)


def _width(texts: Sequence[str], widest: int) -> int:
    """A header may wrap between its words, and an empty column has room to write in."""
    header, *cells = texts
    longest = max((len(line) for cell in cells for line in cell.split("\n")), default=0)
    words = re.split("[ _]", header) if len(header) > 8 else [header]
    return min(max(longest or 8, *map(len, words)), widest)
