"""Tells a table's header and runs from the titles, units and footnotes around them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice, pairwise

from gollum_core.errors import InputError
from gollum_core.sheets.cells.results import is_number
from gollum_core.sheets.cells.superscripts import LETTER_MARKS
from gollum_core.sheets.cells.units import UNIT
from gollum_core.sheets.footnotes.below import find_footnotes

Grid = Mapping[int, Sequence[str]]
"""The rows that hold anything, by their number in the spreadsheet."""

_HEADER_SEARCH_ROWS = 40
_USUAL_HEADER = re.compile(
    r"(?<![a-z])(entry|ligand|base|solvent|catalyst|additive|temp(erature)?|time|smiles|yield"
    r"|conversion)(?![a-z])",
    re.IGNORECASE,
)
_AVERAGE = re.compile(
    r"(average|avg|mean|median|total|sum|stdev|mittelwert|summe|moyenne)\b[^\d-]*", re.IGNORECASE
)
_EXTREME = re.compile(r"(max(imum)?|min(imum)?|best|sd|std)\b[^\d-]*", re.IGNORECASE)
"""These may also be a chemist's name, or that of a run."""
_TYPE = re.compile(
    r"type|(meta)?data|text|str(ing)?|num(ber|eric(al)?)?|int(eger)?|float|double|categor(y|ical)"
    r"|continuous|discrete|input|output|parameter|factor|response|result|objective|name|units?",
    re.IGNORECASE,
)
_REMARK = re.compile(r"[Nn]otes?:?|[Cc]onditions:?")
_MARK_ON_UNIT = re.compile(rf"{LETTER_MARKS}|(?<=[)%\]])[a-k]$")


def find_header(grid: Grid) -> int:
    """The number of the header row: the row with the most usual headers or, failing that, the
    fullest row of names above the first row of numbers.
    """
    top = list(islice(grid, _HEADER_SEARCH_ROWS))
    if not top:
        raise InputError("The sheet is empty.")
    filled = {number: sum(map(bool, grid[number])) for number in top}
    # A footnote that was cut at its commas can be wider than the table.
    footnotes = find_footnotes({number: grid[number] for number in top})
    top = [number for number in top if number not in footnotes or filled[number] <= 2]
    numbers = {number: sum(map(is_number, grid[number])) for number in top}
    wide = [number for number in top if filled[number] >= 0.6 * max(filled[n] for n in top)]
    usual = {
        number: sum(len(cell) < 40 and bool(_USUAL_HEADER.search(cell)) for cell in grid[number])
        for number in wide
        if numbers[number] <= filled[number] / 4
    }
    # Once a row of names has runs below it, no later row is the header, nor a line of settings.
    for row, *runs in zip(wide, wide[1:], wide[2:], strict=False):
        follow = runs[1] == runs[0] + 1 <= row + 2
        alike = all(numbers[run] and filled[run] <= filled[row] + 1 for run in runs)
        if follow and alike and not numbers[row] and _same_kinds(*(grid[run] for run in runs)):
            usual = {n: count for n, count in usual.items() if n <= row and not numbers[n]}
            start = min(usual, default=row)
            wide = [n for n in wide if n >= start and (n >= row or not numbers[n])]
            break
    if max(usual.values(), default=0) >= 2:
        return max(usual, key=usual.__getitem__)
    first_data = next((number for number in wide if numbers[number]), top[-1] + 1)
    seen = Counter(cell for number in top for cell in enumerate(grid[number]))

    def names(number: int) -> int:
        return sum(bool(cell[1]) and seen[cell] == 1 for cell in enumerate(grid[number]))

    above = [number for number in wide if number < first_data]
    if above:
        return max(above, key=names)
    # A header may hold a number, such as a wavelength. A row of data has numbers below its own.
    below = [numbers[number] for number in wide[1:]]
    if below and numbers[first_data] < min(below) and names(first_data) == filled[first_data]:
        return first_data
    raise InputError(
        f"Row {first_data} holds numbers, and there are no column names above it. "
        "Add a header row, such as: ligand, base, temperature, yield."
    )


def _same_kinds(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two rows are runs, and not lines such as `Scale, 0.1` that each name a setting."""
    both = sum(is_number(a) and is_number(b) for a, b in zip(first, second, strict=False))
    return bool(both) and sum(map(bool, first)) > 2 and not any(c.endswith(":") for c in first)


def check_table(header: Sequence[str], body: Grid) -> None:
    """Refuse columns that came as one, and a second header. One that is the same is left out."""
    names = list(filter(None, header))
    if len(names) == 1 and len(_USUAL_HEADER.findall(names[0])) > 2:
        raise InputError(
            f"“{names[0]}” came as one column. Columns need tabs, commas or semicolons between "
            "them: paste the table into a spreadsheet first, and copy it from there."
        )
    named = [index for index, name in enumerate(header) if name and not is_number(name)]
    own = {header[index] for index in named}
    for number, row in body.items():
        if own.isdisjoint(row):
            continue
        if sum(row[index] == header[index] for index in named) >= max(2, len(named) / 2):
            raise InputError(
                f"Row {number} looks like the header of a second table, with other columns. "
                "Put all runs under one header, with a column for everything that varies."
            )


def joined_header(grid: Grid, row: int) -> tuple[list[str], int, int]:
    """The column names, and the first and last row that they come from.

    A name that spans columns, as `Yield` over `NMR` and `isolated`, goes before each of theirs.
    """
    for first in (row, row - 1):
        upper, lower = grid.get(first), grid.get(first + 1)
        if not upper or not lower or any(map(is_number, lower)) or _is_unit_row(lower):
            continue
        if sum(map(bool, upper)) < 2:
            continue
        groups = [next(filter(None, upper[i::-1]), "") for i in range(len(upper))]
        names = [
            above if below in ("", above) else f"{group} {below}".strip()
            for above, below, group in zip(upper, lower, groups, strict=True)
        ]
        spans_across = any(
            upper[i - 1] and lower[i - 1] and lower[i] and not upper[i]
            for i in range(1, len(upper))
        )
        spans_down = any(a and b in ("", a) for a, b in zip(upper, lower, strict=True))
        twins = len(set(filter(None, lower))) < sum(map(bool, lower))
        # Under a column without a header, a first run looks much the same, but its cells recur.
        later = {cell for n in range(first + 2, first + 50) for cell in enumerate(grid.get(n, ()))}
        is_run = first == row and (
            any(cell[1] and cell in later for cell in enumerate(lower))
            or not any(lower[i] and is_number(cell) for i, cell in later)
        )
        if spans_across and (spans_down or twins) and not is_run:
            return names, first, first + 1
    return list(grid[row]), row, row


def pop_units(body: dict[int, list[str]]) -> tuple[dict[int, str], list[str]]:
    """Take the rows of units or types off the top. Gives each column's, and notes on the rows."""
    units: dict[int, str] = {}
    notes = []
    for top, below in pairwise([*islice(body, 4), 0]):
        if not _is_unit_row(body[top], body.get(below, ())):
            break
        notes.append(f"Row {top} holds units or types, so it is not a run.")
        for index, cell in enumerate(body.pop(top)):
            if cell:
                units.setdefault(index, _MARK_ON_UNIT.sub("", cell).strip("()[]"))
    return units, notes


def _is_unit_row(row: Sequence[str], below: Sequence[str] = ()) -> bool:
    row = [_MARK_ON_UNIT.sub("", cell) for cell in row]
    cells = [cell for cell in row if cell.strip("-–()[]")]
    bracketed = [c for c in cells if c[0] + c[-1] in ("()", "[]") or _TYPE.fullmatch(c)]
    # One letter may be a level, as K is potassium, unless it stands above a number.
    above_number = any(a in cells and is_number(b) for a, b in zip(row, below, strict=False))
    sure = bracketed or above_number or any(not c.isalpha() or len(c) > 1 for c in cells)
    return not cells or (bool(sure) and all(c in bracketed or UNIT.fullmatch(c) for c in cells))


def find_asides(body: Grid, columns: int) -> list[int]:
    """Totals, remarks, and rows that have only their number so far."""
    filled = {number: list(filter(None, row)) for number, row in body.items()}
    full = list(islice((body[number] for number, cells in filled.items() if len(cells) > 2), 50))
    # In a plain list of compounds, a row with one cell is a candidate.
    name_columns = {
        index
        for index, column in enumerate(zip(*full, strict=True))
        if all(cell and not is_number(cell) for cell in column)
    }

    firsts = Counter(cells[0] for cells in filled.values())
    averages, extremes = (set(filter(words.fullmatch, firsts)) for words in (_AVERAGE, _EXTREME))

    def is_run(number: int) -> bool:
        first, *rest = filled[number]
        is_total = firsts[first] == 1 and (first in averages or first in extremes)
        return not is_total and any(map(is_number, rest))

    last_run = next(filter(is_run, sorted(filled, reverse=True)), 0)

    def is_aside(number: int) -> bool:
        first, *rest = cells = filled[number]
        if (first in averages or first in extremes) and rest and all(map(is_number, rest)):
            return first in averages or number > last_run
        if len(cells) >= columns:
            return False
        lacks_names = any(not body[number][index] for index in name_columns)
        sentence = len(cells[-1].split()) > 2 and not any(map(str.isdigit, cells[-1].split()[0]))
        if not rest:
            return columns > 2 and (lacks_names or (sentence and len(full) > len(body) / 2))
        return len(rest) == 1 and sentence and bool(_REMARK.fullmatch(first))

    unusual = (n for n, cells in filled.items() if len(cells) < columns or cells[0] in averages)
    return list(filter(is_aside, unusual))
