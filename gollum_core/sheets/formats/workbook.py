"""What the workbook readers hand over, and from there to the table that the chemist sees."""

import datetime
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

from gollum_core.errors import InputError
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.sheets.cells.results import is_number
from gollum_core.sheets.cells.superscripts import joined
from gollum_core.sheets.layout.grid import find_header
from gollum_core.sheets.limits import check_cell_length, check_size
from gollum_core.sheets.table import Sheet, cell_text, to_sheet
from gollum_core.sheets.write import RUNS_TAB
from gollum_core.utils.rounding import to_digits
from gollum_core.utils.wording import listing

NOT_CALCULATED = "=formula"
"""Stands for a formula without a stored value, so that it cannot pass for a blank."""
PASSWORD = "This workbook has a password. Save a copy without one, and use that."
_LITERALS = re.compile(r'"[^"]*"|\\.|_.')
_GLANCE = 50


class SeveralSheetsError(InputError):
    """A workbook has more than one sheet with a table, and none was named."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(f"The workbook has several sheets: {listing(names, 12)}. Choose one.")
        self.names = names


class Piece(NamedTuple):
    """A stretch of a cell's text in one font."""

    text: str
    raised: bool
    struck: bool


Cell = tuple[str, bool | Literal["partly"]]
"""Its text, and whether that is struck through."""


def formatted(pieces: Sequence[Piece]) -> Cell:
    """The text of a cell in several fonts. What is struck beside a correction is left out."""
    struck = {piece.struck for piece in pieces if piece.text.strip() and not piece.raised}
    corrected = len(struck) > 1
    text = joined([(p.text, p.raised) for p in pieces if not (corrected and p.struck)])
    return shown(text), "partly" if corrected else True in struck


class Row(NamedTuple):
    """Rows and columns count from 1."""

    number: int
    texts: dict[int, str]
    """Its filled cells, by column."""
    mark: str
    """One of those in `Sheet.marked`, or blank."""


def row_of(number: int, cells: Mapping[int, Cell], *, hidden: bool) -> Row:
    texts = {column: text for column, (text, _) in cells.items() if text}
    strikes = [struck for text, struck in cells.values() if text and struck]
    if not strikes:
        return Row(number, texts, "hidden" if hidden else "")
    mostly = strikes.count(True) > len(texts) / 2
    return Row(number, texts, "struck through" if mostly else "partly struck through")


class Merge(NamedTuple):
    """Cells merged down one column, which repeat their value. One across holds a title."""

    column: int
    top: int
    bottom: int


@dataclass(frozen=True)
class Tab:
    name: str
    visible: bool
    contents: Callable[[], Iterable[Row | Merge]]

    def filled_rows(self) -> Iterator[dict[int, str]]:
        return (each.texts for each in self.contents() if isinstance(each, Row) and each.texts)


def shown(value: object, number_format: str = "") -> str:
    """A stored value as text: in full, but a percentage as one."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, (int, float)):
        if "%" in number_format and "%" in _LITERALS.sub("", number_format):
            return write_number(to_digits(value * 100, 15)) + "%"
        return str(value) if isinstance(value, int) else write_number(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return cell_text(str(value))


def check_xml_size(xml: bytes, row_end: bytes, values: Sequence[bytes]) -> None:
    """Count a sheet's rows and values without parsing it, so that a refusal is quick."""
    rows = columns = start = 0
    while (end := xml.find(row_end, start)) >= 0:
        if filled := sum([xml.count(value, start, end) for value in values]):
            rows, columns = rows + 1, max(columns, filled)
            check_size(rows, columns)
        start = end + 1


def read_tab(tabs: Sequence[Tab], name: str | None) -> Sheet:
    tab, notes = _choose(tabs, name)
    grid: dict[int, list[str]] = {}
    merges, marked, width = [], {}, 0
    for each in tab.contents():
        if isinstance(each, Merge):
            merges.append(each)
        elif texts := each.texts:
            width = max(width, *texts)
            check_size(len(grid) + 1, width)
            check_cell_length(each.number, max(map(len, texts.values())))
            grid[each.number] = [texts.get(column, "") for column in range(1, max(texts) + 1)]
            marked[each.number] = each.mark
    numbers = sorted(grid)
    grid = {number: grid[number] + [""] * (width - len(grid[number])) for number in numbers}

    header_row = find_header(grid)
    for column, top, bottom in merges:
        if top in grid and column <= width:
            last = bottom if top > header_row else min(bottom, header_row)
            for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, last)]:
                grid[number][column - 1] = grid[top][column - 1]
    sheet = to_sheet(grid, header_row, mark_of=marked.get)
    return replace(sheet, notes=(*notes, *sheet.notes))


def _choose(tabs: Sequence[Tab], name: str | None) -> tuple[Tab, list[str]]:
    """The named sheet, or the only one that could hold runs, and a note on those passed over."""
    for tab in tabs:
        if tab.name == name and any(tab.filled_rows()):
            return tab, []
    tops = {tab: list(islice(tab.filled_rows(), _GLANCE)) for tab in tabs}
    filled = [tab for tab in tabs if tops[tab]]
    if not filled:
        raise InputError("The workbook is empty.")
    if name is not None:
        names = listing((tab.name for tab in filled), 12)
        raise InputError(f"No sheet with data is called “{name}”. There are: {names}.")
    visible = [tab for tab in filled if tab.visible] or filled
    tables = [tab for tab in visible if _is_table(tops[tab])] or visible
    # A run sheet comes with its layout and totals.
    run_sheets = [tab for tab in tables if "run_id" in tops[tab][0].values()]
    if len(run_sheets) == 1 and run_sheets[0].name == RUNS_TAB:
        return run_sheets[0], []
    if len(tables) > 1:
        raise SeveralSheetsError([tab.name for tab in tables])
    others = listing(f"“{tab.name}”" for tab in filled if tab is not tables[0])
    notes = [f"The sheet “{tables[0].name}” is used, and not {others}."] if others else []
    return tables[0], notes


def _is_table(rows: Sequence[dict[int, str]]) -> bool:
    """A cover or a read-me has one column, or two of words alone."""
    wide = [cells for cells in rows if len(cells) > 1]
    return len(wide) > 1 and any(
        len(cells) > 2 or any(map(is_number, cells.values())) for cells in wide
    )
