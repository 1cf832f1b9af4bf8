"""The level that each cell of a parameter's column stands for, however it is spelt."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from gollum_core.campaign.records.setup import Column
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.amounts import common_unit, write_amount
from gollum_core.sheets.cells.numbers import is_code, is_gap, read_quantity, write_number
from gollum_core.utils.rounding import without_noise

_SPACE = re.compile(r"(?<!\d) | (?!\d)")
_DASHES = str.maketrans("‐‑–—−", "-----")


class CellLevels:
    """Read from how often each cell was typed. `Parameter` says what each attribute holds."""

    def __init__(self, column: Column, typed: Mapping[str, int]) -> None:
        meant: Counter[str] = Counter()
        for cell, count in typed.items():
            meant[column.aliases.get(cell, cell)] += count
        cells, commonest = sorted(meant), _merge_spaces(meant)
        self.known_cells = known = {cell: commonest[without_spaces(cell)] for cell in cells}
        self.unit = ""
        self.spellings: dict[float, str] = {}
        self.words: dict[str, float] = {}
        if column.numeric:
            self._read_amounts(column, cells)
        elif not all(_is_bare_number(cell) for cell in cells if cell):
            known |= _merge_amounts(cells, column.name)
        known |= {cell: known[column.aliases[cell]] for cell in typed if cell in column.aliases}
        # A level's former name is in no run, but may be in a run sheet.
        known |= {
            cell: known[alias]
            for cell, alias in column.aliases.items()
            if cell and cell not in known and alias in known
        }
        self.unspaced = {key: known[cell] for key, cell in commonest.items()}
        in_order = [self.spellings[number] for number in sorted(self.spellings)]
        self.levels = tuple(dict.fromkeys([*in_order, *known.values()]))

    def level_at(self, number: float) -> str:
        return self.spellings[without_noise(number)]

    def _read_amounts(self, column: Column, cells: Sequence[str]) -> None:
        self.unit, known = common_unit(column.name, cells), self.known_cells
        amounts = ((cell, q.in_unit(self.unit)) for cell in cells if (q := read_quantity(cell)))
        values = {cell: value for cell, value in amounts if value is not None}
        # The shortest spelling comes last and stays: 0.3, not 0.30000000000000004.
        numbers = [*values.values(), *column.offered]
        for value in sorted(numbers, key=lambda value: -len(write_number(value))):
            self.spellings[without_noise(value)] = write_amount(value, self.unit)
        known |= {cell: self.level_at(value) for cell, value in values.items()}
        known |= dict.fromkeys(filter(is_gap, cells), "")
        self.words = words = {word: n for word, n in column.numbers.items() if word in known}
        for word, value in words.items():
            if value not in values.values():
                self.spellings[without_noise(value)] = word
        known |= {cell: self.level_at(words[word]) for cell, word in known.items() if word in words}


def without_spaces(cell: str) -> str:
    """Letter case counts, since `Co` is not `CO`, except in words such as TRUE."""
    if cell.lower() in ("true", "false", "yes") or cell == "No":
        return cell.lower()
    return _SPACE.sub("", cell).translate(_DASHES)


def _merge_spaces(counts: Counter[str]) -> dict[str, str]:
    """For each text without its spaces, its commonest spelling."""
    commonest_last = sorted(counts, key=lambda cell: (counts[cell], -len(cell), cell))
    spellings = {without_spaces(cell): cell for cell in commonest_last}
    if spellings.keys() >= {"yes", "no", "NO"}:
        spellings["NO"] = spellings["no"]
    return spellings


def _is_bare_number(cell: str) -> bool:
    quantity = read_quantity(cell)
    return quantity is not None and not quantity.unit


def _merge_amounts(cells: Sequence[str], header: str) -> dict[str, str]:
    """Beside words such as `rt`, the cells `80`, `80.0` and `80 °C` are still one level."""
    amounts = {c: q for c in cells if (q := read_quantity(c)) and not is_code(c)}
    units = {amount.unit for amount in amounts.values()} - {""}
    implied = headers.unit(header) or (units.pop() if len(units) == 1 else "")
    first: dict[tuple[float, str], str] = {}
    return {c: first.setdefault((q.value, q.unit or implied), c) for c, q in amounts.items()}
