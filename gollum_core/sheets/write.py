"""Tables to CSV and Excel, with text kept as text."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate
from typing import Any

from gollum_core.sheets.cells.numbers import write_number
from gollum_core.sheets.table import FORMULA
from gollum_core.utils.garbage import uncollected

Value = str | float | None
Table = Mapping[str, Sequence[Value]]
"""Columns by header."""
RUNS_TAB = "Experiments"

_FONT, _POINTS, _SCALE = "Arial", 10, 92
"""Printed at this many per cent, which gives 9.2 pt. Arial has a twin on every system."""
_PAGE, _PAGE_HEIGHT = 140, 520
"""What fits a page of A4 or Letter: across in digits, and below the headers in points."""
_LINE = 12.5
_PADDING = 1.5
_WIDEST, _WIDEST_PROSE = 24, 60
_NARROWEST = 14
_MOST_REPEATED = 0.6 * _PAGE


@dataclass(frozen=True)
class Tab:
    """A further sheet of a workbook."""

    name: str
    heading: Sequence[str]
    """The paragraphs above its table."""
    table: Table
    is_grid: bool = False
    """Whether its columns are alike, but for the first. A wide one is then cut into even parts."""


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
    writer.writerow(map(_csv_cell, table))
    text = cache(_csv_cell)
    writer.writerows(zip(*(map(text, values) for values in table.values()), strict=True))
    return out.getvalue()


def _csv_cell(value: Value) -> str:
    if value is None:
        return ""
    return _guard(value) if isinstance(value, str) else write_number(value)


def to_csv_file(table: Table) -> bytes:
    """CSV with the byte-order mark that Excel needs to show `°` and `µ`."""
    return to_csv(table).encode("utf-8-sig")


@uncollected()
def to_excel(
    table: Table,
    tabs: Sequence[Tab] = (),
    footer: str = "",
    folded: Collection[str] = (),
    repeated: Sequence[Collection[str]] = (),
) -> bytes:
    """A workbook that prints at one size, on as many pages as that takes.

    The `folded` columns are there, but hidden until their group is opened. Every page has the
    headers, the first group of `repeated` columns, and the further groups if there is room.
    """
    import openpyxl
    from openpyxl.styles import Font

    book: Any = openpyxl.Workbook()
    # A column's width counts in digits of the workbook's first font.
    book._fonts = type(book._fonts)([Font(name=_FONT, size=_POINTS)])
    book._named_styles["Normal"].font = Font(name=_FONT, size=_POINTS)
    first = book.worksheets[0]
    first.title = RUNS_TAB
    first.freeze_panes = "B2"
    widths = [_width(header, values) for header, values in table.items()]
    printed = [0 if name in folded else width for name, width in zip(table, widths, strict=True)]
    ends = [
        max((n for n, name in enumerate(table, 1) if name in own), default=1) for own in repeated
    ]
    fitting = [end for end in ends[1:] if sum(printed[:end]) <= _MOST_REPEATED]
    count = max([1, *ends[:1], *fitting])
    if printed and printed[-1] >= _WIDEST:
        widths[-1] = _last_width(printed, count, list(table.values())[-1])
    _fill(first, table, widths, top=1, repeated=count, folded=folded)
    for tab in tabs:
        _add(book.create_sheet(tab.name), tab)
    for sheet in book.worksheets:
        sheet.page_setup.orientation, sheet.page_setup.scale = "landscape", _SCALE
        sheet.page_margins.top = sheet.page_margins.left = sheet.page_margins.right = 0.4
        sheet.page_margins.bottom, sheet.page_margins.footer = 0.6, 0.3
        for part, text in ((sheet.oddFooter.left, footer), (sheet.oddFooter.right, "&A, &P / &N")):
            part.text, part.font, part.size = text, f"{_FONT},Regular", _POINTS
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def _last_width(widths: Sequence[float], repeated: int, values: Sequence[Value]) -> float:
    """Sentences take the rest of the last page or a page of their own, whichever saves paper."""
    start = used = sum(widths[:repeated])
    pages = 1
    for width in widths[repeated:-1]:
        if used + width > _PAGE:
            pages, used = pages + 1, start
        used += width
    texts = Counter(str(value or "") for value in values)

    def paper(across: int, width: float) -> int:
        height = sum(count * _height(_lines(text, width)) for text, count in texts.items())
        return across * math.ceil(height / _PAGE_HEIGHT)

    rest, whole = _PAGE - used, max(_PAGE - start, _WIDEST)
    return rest if rest >= _WIDEST / 2 and paper(pages, rest) <= paper(pages + 1, whole) else whole


def _squeezed(widths: list[float]) -> list[float]:
    """The widest columns give way, if that brings the table onto one page."""
    for most in range(math.ceil(max(widths)), _NARROWEST - 1, -1):
        if sum(squeezed := [min(width, most) for width in widths]) <= _PAGE:
            return squeezed
    return widths


def _add(sheet: Any, tab: Tab) -> None:
    from openpyxl.styles import Alignment

    widths = [_width(header, values, widest_header=11) for header, values in tab.table.items()]
    *_, last = tab.table.values()
    if tab.is_grid:
        wells, room = len(widths) - 1, _PAGE - widths[0]
        widest = min(max(widths[1:]), _WIDEST + _PADDING)
        # A name may take a second line, where that saves a page.
        pages = math.ceil(wells * widest * 0.8 / room)
        widths[1:] = [room / math.ceil(wells / pages)] * wells
    elif widths[-1] > _WIDEST + _PADDING:
        widths[-1] = _last_width(widths, 1, last)
    else:
        widths = _squeezed(widths)
    # A narrow table is stretched, since the heading is only as wide as that.
    stretch = min(max(1, _PAGE / sum(widths)), 2)
    widths = [stretch * width for width in widths]
    on_first_page = max(1, sum(end <= _PAGE + 0.01 for end in accumulate(widths)))
    paragraphs = list(filter(None, tab.heading))
    for row, text in enumerate(paragraphs, start=1):
        cell = sheet.cell(row, 1, text)
        cell.data_type, cell.alignment = "s", Alignment(wrap_text=True, vertical="top")
        sheet.merge_cells(start_row=row, end_row=row, start_column=1, end_column=on_first_page)
        sheet.row_dimensions[row].height = _height(_lines(text, sum(widths[:on_first_page])))
    _fill(sheet, tab.table, widths, top=len(paragraphs) + 2, repeated=1)


def _fill(
    sheet: Any,
    table: Table,
    widths: Sequence[float],
    top: int,
    repeated: int,
    folded: Collection[str] = (),
) -> None:
    from openpyxl.cell import Cell
    from openpyxl.styles import Alignment, Border, Font, Side
    from openpyxl.utils import get_column_letter

    line = Side(style="thin", color="BBBBBB")
    border = Border(line, line, line, line)
    centred, prose = (Alignment(side, "center", wrap_text=True) for side in ("center", "left"))
    lines: dict[int, int] = {}
    for column, ((header, values), width) in enumerate(zip(table.items(), widths, strict=True), 1):
        # As text, a typed `95:5` does not turn into a time.
        ratios = bool(re.search(r"(?i)(?<![a-z])[edr]\.?r(?![a-z])", header))
        # Giving a cell its looks takes ten times as long as copying them from another.
        plain: Any = Cell(sheet, top, column)
        as_text: Any = Cell(sheet, top, column)
        plain.border = as_text.border = border
        plain.alignment = as_text.alignment = prose if width > 2 * _WIDEST else centred
        # The format keeps it text when the cell is edited.
        as_text.number_format = "@"
        lines_of = cache(partial(_lines, width=width))
        for row, value in enumerate([header, *values], start=top):
            cell = sheet.cell(row, column, value)
            is_text = isinstance(value, str) or (value is None and ratios)
            cell._style = copy((as_text if is_text else plain)._style)
            if isinstance(value, str):
                # An apostrophe of the text's own must not pass for a guard on the way back.
                if value.startswith("'"):
                    cell.value = _guard(value)
                cell.data_type = "s"
                if header not in folded:
                    lines[row] = max(lines.get(row, 1), lines_of(value, bold=row == top))
        sheet.cell(top, column).font = Font(name=_FONT, size=_POINTS, bold=True)
        size = sheet.column_dimensions[get_column_letter(column)]
        size.width = width
        if header in folded:
            size.hidden, size.outlineLevel = True, 1
    # Not every spreadsheet fits a row to its text on opening.
    for row in range(top, sheet.max_row + 1):
        sheet.row_dimensions[row].height = _height(lines.get(row, 1))
    sheet.print_title_rows = f"{top}:{top}"
    sheet.print_title_cols = f"A:{get_column_letter(repeated)}"


def _height(lines: int) -> float:
    return min(4 + _LINE * lines, 400)


def _length(text: str, bold: bool = False) -> float:
    """Roughly, in digits."""
    narrow = sum(map(text.count, " .,:;'()[]/-ijlrtfI"))
    wide = sum(map(str.isupper, text)) + sum(map(text.count, "mw%"))
    return (len(text) - 0.4 * narrow + 0.4 * wide) * (1.08 if bold else 1)


def _lines(text: str, width: float, *, bold: bool = False) -> int:
    """How many the text takes, where it wraps between words and within those that are too long."""
    count, room = 0, width - _PADDING + 0.01
    for paragraph in text.split("\n"):
        used = math.inf
        for word in paragraph.split(" "):
            if (used := used + _length(f" {word}", bold)) > room:
                full, used = divmod(_length(word, bold), room)
                count += int(full) + 1
    return count


def _width(header: str, values: Sequence[Value], widest_header: int = 19) -> float:
    """A header may wrap between its words, and an empty column has room to write in."""
    cells = {
        value if isinstance(value, str) else write_number(value)
        for value in values
        if value is not None
    }
    lines = [line for cell in cells for line in cell.split("\n")]
    longest = max(map(_length, lines), default=8)
    is_prose = any(line.count(" ") > 4 for line in lines)
    words = (min(_length(word, bold=True), widest_header) for word in header.split())
    return min(max([longest, *words]), _WIDEST_PROSE if is_prose else _WIDEST) + _PADDING
