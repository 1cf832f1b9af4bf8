"""A grid of cells as a table: its header, its rows and where each came from."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Rational, Real

from gollum_core.errors import InputError
from gollum_core.sheets.cells.numbers import decimal_mark, doubtful_mark, write_number
from gollum_core.sheets.footnotes.below import find_footnotes, meanings
from gollum_core.sheets.footnotes.unmarking import take_off_marks
from gollum_core.sheets.layout.grid import Grid, check_table, find_asides, joined_header, pop_units
from gollum_core.sheets.layout.reshaping import split_results, stacked
from gollum_core.utils.wording import listing

FORMULA = re.compile(r"'*[=+\-@]")
"""The start of a text that a spreadsheet would run, with any apostrophes that guard it."""
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ud800-\udfff\ufeff\ufffe\uffff]"
)


@dataclass(frozen=True)
class Sheet:
    """A table of text. `notes` tell the chemist what was left out or reread on the way."""

    headers: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    row_numbers: tuple[int, ...]
    notes: tuple[str, ...] = ()
    units: Mapping[str, str] = field(default_factory=dict)
    """By header, what a row of units or types below it says."""
    marked: Mapping[int, str] = field(default_factory=dict)
    """By number, the rows that a workbook has `hidden`, `struck through` or
    `partly struck through`."""

    def column(self, header: str) -> list[str]:
        index = self.headers.index(header)
        return [row[index] for row in self.rows]


def tidy(text: str) -> str:
    """A cell without stray spaces, line breaks and invisible characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_FULL_WIDTH)
    return " ".join(_INVISIBLE.sub("", text).split())


@lru_cache(maxsize=2**16)
def cell_text(text: str) -> str:
    """A file's cell, tidy and without the apostrophe that an export puts before a formula."""
    text = tidy(text)
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def cell_of(value: object) -> str:
    """A program's value as a cell."""
    if isinstance(value, Real) and not isinstance(value, Rational):
        return write_number(float(value))
    return tidy(str(value))


def check_headers(headers: Iterable[str]) -> None:
    if twice := [f"“{name}”" for name, count in Counter(headers).items() if count > 1]:
        raise InputError(
            f"More than one column is headed {listing(twice)}. Give each column its own name."
        )


def to_sheet(
    grid: Grid,
    header_row: int,
    *,
    dot_may_group: bool = False,
    mark_of: Callable[[int], str | None] = lambda _: None,
) -> Sheet:
    """The table that starts at `header_row`.

    `dot_may_group` is for text files from regions that write one thousand as `1.000`.
    `mark_of` tells whether a row of the grid is hidden or struck through.
    """
    width = max(map(len, grid.values()))
    padded = {number: [*row] + [""] * (width - len(row)) for number, row in grid.items()}
    header, first, last = joined_header(padded, header_row)
    repeats = (padded[first], padded[last])
    body = {n: row for n, row in padded.items() if n > last and row not in repeats}
    notes = []
    if first < last:
        notes.append(f"The header is made of rows {first} and {last}.")
    if min(grid) < first:
        notes.append(f"The header is in row {first}. The rows above it are not used.")
    units, about_units = pop_units(body)
    notes += about_units
    check_table(header, body)
    footnotes = {number: body.pop(number) for number in find_footnotes(body)}
    if footnotes:
        notes.append(f"Left out as footnotes: row {listing(footnotes, 12)}.")
    moved_from: dict[int, int] = {}
    if halves := stacked(header, body, units, max(grid)):
        header, body, moved_from, note = halves
        notes.append(note)
    if asides := find_asides(body, sum(map(bool, header))):
        notes.append(f"Left out as remarks or totals: row {listing(asides)}.")
        body = {number: body[number] for number in sorted(body.keys() - asides)}
    if not body:
        raise InputError("The sheet has a header but no rows below it.")

    kept = [i for i, name in enumerate(header) if name or any(row[i] for row in body.values())]
    headers = [header[i] or f"unnamed column {i + 1}" for i in kept]
    check_headers(headers)
    rows = body
    if len(kept) < len(header):
        rows = {number: [row[i] for i in kept] for number, row in body.items()}
    notes += take_off_marks(headers, rows, meanings(list(footnotes.values())))
    named = {name: units[i] for name, i in zip(headers, kept, strict=True) if i in units}
    notes += split_results(headers, rows, named)
    notes += _fix_decimals(headers, rows, dot_may_group)
    marked = {n: mark for n in rows if (mark := mark_of(moved_from.get(n, n)))}
    cells = tuple(map(tuple, rows.values()))
    return Sheet(tuple(headers), cells, tuple(rows), tuple(notes), named, marked)


def _fix_decimals(headers: list[str], rows: dict[int, list[str]], dot_may_group: bool) -> list[str]:
    """Rewrite numbers like `1,234` to have one meaning, going by the other numbers written."""
    distinct = [set(cells) for cells in zip(*rows.values(), strict=True)]
    grouping = re.compile("[.,]" if dot_may_group else ",")
    if not any(any(map(doubtful_mark, filter(grouping.search, cells))) for cells in distinct):
        return []
    by_column = [set(map(decimal_mark, cells)) - {None} for cells in distinct]
    in_sheet = set().union(*by_column)
    notes = []
    for index, header in enumerate(headers):
        marks = by_column[index] or in_sheet
        # Beside 850, a 1.200 from such a region is more likely twelve hundred.
        hundreds = any(cell.isdecimal() and len(cell) == 3 for cell in distinct[index])
        doubts = {","}
        if dot_may_group and ("," in marks or (hundreds and not marks)):
            doubts.add(".")
        doubtful = {
            cell: mark for cell in distinct[index] if (mark := doubtful_mark(cell)) in doubts
        }
        if not doubtful:
            continue
        example = None
        for number, row in rows.items():
            typed = row[index]
            if (mark := doubtful.get(typed)) is None:
                continue
            as_decimal, as_thousands = typed.replace(mark, "."), typed.replace(mark, "")
            if len(marks) != 1 or (mark == "." and not by_column[index]):
                raise InputError(
                    f"Row {number}, column “{header}”: {typed} could be a decimal number or "
                    f"{as_thousands}. Save the sheet as .xlsx with these cells as numbers."
                )
            row[index] = as_decimal if mark in marks else as_thousands
            if mark not in marks:
                example = example or f"{typed} is read as {as_thousands}"
        if example:
            notes.append(f"In “{header}”, {example}, going by the sheet's other numbers.")
    return notes
