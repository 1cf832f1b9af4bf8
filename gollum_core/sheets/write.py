"""Tables to CSV and Excel, with text kept as text."""

import csv
import io
from collections.abc import Mapping, Sequence

from gollum_core.sheets.numbers import write_number
from gollum_core.sheets.table import FORMULA

Value = str | float | None
Table = Mapping[str, Sequence[Value]]
"""Columns by header."""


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
        writer.writerow(
            "" if v is None else _guard(v) if isinstance(v, str) else write_number(v) for v in row
        )
    return out.getvalue()


def to_csv_file(table: Table) -> bytes:
    """CSV with the byte-order mark that Excel needs to show `°` and `µ`."""
    return to_csv(table).encode("utf-8-sig")


def to_excel(table: Table) -> bytes:
    import openpyxl
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Experiments"
    sheet.freeze_panes = "A2"
    for column, (header, values) in enumerate(table.items(), start=1):
        for row, value in enumerate([header, *values], start=1):
            cell = sheet.cell(row, column, value)
            if isinstance(value, str):
                # An apostrophe of the text's own must not pass for a guard on the way back.
                cell.value = _guard(value) if value.startswith("'") else value
                # The format keeps it text when the cell is edited.
                cell.data_type, cell.number_format = "s", "@"
        sheet.cell(1, column).font = Font(bold=True)
        longest = max(len(str(value or "")) for value in [header, *values])
        sheet.column_dimensions[get_column_letter(column)].width = min(longest + 3, 45)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()
