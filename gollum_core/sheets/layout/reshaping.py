"""Tables that papers print to save room, made plain.

One in halves side by side is stacked, and a column such as `Yield/ee (%)` becomes one for each.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from gollum_core.sheets.cells.results import named_quantity
from gollum_core.sheets.cells.units import UNIT
from gollum_core.sheets.footnotes.marks import unmarked_header
from gollum_core.utils.wording import listing

_AMOUNTS = r"yields?|yld|conv(?:ersion)?|recovery|rsm"
_EXCESSES = r"e\.?e|d\.?e"
_UNITLESS = r"[edr]\.?r|ton|tof"
_ENTRY = re.compile(r"entry|run|exp(eriment|t?\.?)|no\.?|#", re.IGNORECASE)


def _any_of(*words: str) -> re.Pattern[str]:
    """The letter after a word is a footnote mark that was not raised."""
    return re.compile(rf"(?<![a-z])(?:{'|'.join(words)})[a-d]?(?![a-z])", re.IGNORECASE)


RESULT = _any_of(_AMOUNTS, _EXCESSES, _UNITLESS, "sel|selectivity|purity")
_OF_EACH_PRODUCT = _any_of(_AMOUNTS, _EXCESSES)
"""Unlike these, `dr syn/anti` and `selectivity 3a/4a` are one ratio."""
_AMOUNT, _NO_UNIT = _any_of(_AMOUNTS), _any_of(_UNITLESS)
_RATIO = re.compile(r"\bratio\b", re.IGNORECASE)
_PERCENT = re.compile(r" ?(?:\(%(?:/%)*\)|\[%(?:/%)*\]|[/,]? ?%)$")
_LABEL = r"(?:(?i:run|cycle|trial) )?[\w'′]+(?: (?:h|min)\b)?"
_LABELS = re.compile(rf"(?<=[(\[])[^()\[\]]+/[^()\[\]]+(?=[)\]])|\b{_LABEL}(?: ?/ ?{_LABEL})+")
_COMPOUNDS = re.compile(r"\d+[a-z]*['′]?(?: ?/ ?\d+[a-z]*['′]?)+ ?")
_PIECE = re.compile(r"(?:\([^()]*\)|\[[^\[\]]*\]|\b[nN]/[adrADR]\b|\+/-|[^/])+")
"""Up to a slash that is neither in brackets nor part of a word."""


def split_results(
    headers: list[str], rows: Mapping[int, list[str]], units: dict[str, str]
) -> list[str]:
    """Rewrites the headers, the rows and the units, and returns the notes for the chemist."""
    if "run_id" in headers:
        return []
    notes = []
    for header in [header for header in headers if "/" in header]:
        index = headers.index(header)
        cells = {row[index] for row in rows.values()}
        names = _names(header, cells)
        if not names or len({*headers, *names}) < len(headers) + len(names):
            continue
        shared_out = {cell: _shared_out(cell, names) for cell in cells}
        unsplit = {cell for cell in cells if cell and shared_out[cell][0] == cell}
        lone = {cell for cell in unsplit if not any(shared_out[cell][1:])}
        notes.append(_note(header, names, [n for n, row in rows.items() if row[index] in lone]))
        for row in rows.values():
            row[index : index + 1] = shared_out[row[index]]
        headers[index : index + 1] = names
        if units.pop(header, "") == "%":
            units.update({name: "%" for name in names if not _NO_UNIT.search(name)})
    return notes


def _note(header: str, names: Sequence[str], alone: Sequence[int]) -> str:
    columns = listing(f"“{name}”" for name in names)
    note = f"“{header}” holds {len(names)} results, and was split into {columns}."
    if alone:
        note += f" Where it has only one, that counts as “{names[0]}”: row {listing(alone, 12)}."
    return note


def _names(header: str, cells: set[str]) -> list[str]:
    """A header for each result, if the header names as many as the cells hold."""
    if _RATIO.search(header):
        return []
    percent = _PERCENT.search(header)
    bare, unit = (header[: percent.start()], " (%)") if percent else (header, "")
    parts = _pieces(bare)
    if len(parts) > 1 and all(map(RESULT.search, parts)):
        names = [p if "%" in p or _NO_UNIT.search(p) else p + unit for p in parts]
        if not any(cells):
            return names
    elif unit and _COMPOUNDS.fullmatch(bare) and not _add_up_to_100(cells):
        names = [part + unit for part in parts]
    else:
        names = [name + unit for name in _by_label(bare, in_percent="%" in header)]
    holds_them = (len(_pieces(cell)) == len(names) for cell in cells if re.search(r"\d", cell))
    return names if len(names) > 1 and any(holds_them) else []


def _by_label(header: str, *, in_percent: bool) -> list[str]:
    """`Yield 3a` and `Yield 4a`, for `Yield 3a/4a`."""
    for found in _LABELS.finditer(header):
        before, after, labels = header[: found.start()], header[found.end() :], _pieces(found[0])
        is_unit = not in_percent and any(map(UNIT.fullmatch, labels))
        if _OF_EACH_PRODUCT.search(f"{before} {after}") and not is_unit:
            return [before + label + after for label in labels]
    return []


def _add_up_to_100(cells: set[str]) -> bool:
    """Such cells are a ratio."""
    rows = (list(map(named_quantity, _pieces(cell))) for cell in cells)
    sums = (sum(q.value for q in row if q) for row in rows if len(row) > 1 and all(row))
    return all(abs(total - 100) <= 1 for total in sums)


def _pieces(text: str) -> list[str]:
    return [piece.strip() for piece in _PIECE.findall(text)]


def _shared_out(cell: str, names: Sequence[str]) -> list[str]:
    pieces = _pieces(cell)
    if cell.startswith("/"):
        pieces.insert(0, "")
    if cell.endswith("/"):
        pieces.append("")
    if len(pieces) == len(names):
        return pieces
    # A run without product has no ee. Words such as `n.r.` hold for all of its yields.
    quantity = named_quantity(cell)
    for_all = not quantity.value if quantity else not re.search(r"\d", cell)
    return [cell, *(cell if for_all and _AMOUNT.search(name) else "" for name in names[1:])]


class Stacked(NamedTuple):
    header: list[str]
    body: dict[int, list[str]]
    moved_from: dict[int, int]
    """By the number that a moved run now has, the row of the sheet that it stands in."""
    note: str


def stacked(
    header: Sequence[str], body: Mapping[int, Sequence[str]], units: Mapping[int, str], last: int
) -> Stacked | None:
    """The table with its further parts moved below the `last` row, if it has any."""
    parts = _parts(header)
    if not parts or len({tuple(map(units.get, part)) for part in parts}) > 1:
        return None
    unnamed = [index for index, name in enumerate(header) if not name]
    if any(row[index] for row in body.values() for index in unnamed):
        return None
    first, width = parts[0], parts[1][0]
    free = count(last + 1)
    rows, moved_from = {}, {}
    for part in parts:
        source = dict(zip(first, part, strict=True))
        for number, row in body.items():
            cells = [row[source[index]] if index in source else "" for index in range(width)]
            if not any(cells):
                continue
            place = number if part is first else next(free)
            rows[place] = cells
            if place != number:
                moved_from[place] = number
    note = f"The table is printed in {len(parts)} parts side by side, which are read as one."
    if moved_from:
        note += f" The runs to the right of the first part count as rows {last + 1} and on."
    return Stacked(list(header[:width]), rows, moved_from, note)


def _parts(header: Sequence[str]) -> list[list[int]]:
    """The columns of each part. `Solvent, mL, Solvent, mL` is no such table, but two solvents."""
    named = [index for index, name in enumerate(header) if name]
    names = [unmarked_header(header[index]).text for index in named]
    size = len(set(names))
    if not 1 < size < len(names) or names != names[:size] * (len(names) // size):
        return []
    if not _ENTRY.fullmatch(names[0]) and not any(map(RESULT.search, names)):
        return []
    return [named[start : start + size] for start in range(0, len(named), size)]
