"""A table that is printed in halves side by side, each under the same headers."""

import re
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from gollum_core.sheets.footnotes.marks import unmarked_header
from gollum_core.sheets.layout.joint_results import RESULT

_ENTRY = re.compile(r"entry|run|exp(eriment|t?\.?)|no\.?|#", re.IGNORECASE)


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
