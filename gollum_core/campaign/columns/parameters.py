"""Parameters and their levels, from the cells of a campaign's runs."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.records.setup import Column
from gollum_core.campaign.records.state import Run, State
from gollum_core.chemistry.reagents import is_none
from gollum_core.chemistry.structures import holds_smiles
from gollum_core.errors import InputError
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.amounts import common_unit, named_unit, write_amount
from gollum_core.sheets.cells.numbers import is_code, is_gap, read_quantity, write_number
from gollum_core.utils.rounding import without_noise
from gollum_core.utils.wording import listing

BLANK = ""
_SPACE = re.compile(r"(?<!\d) | (?!\d)")
_DASHES = str.maketrans("‐‑–—−", "-----")
_LOWEST_KELVIN = 190
_TICKS = {"true", "yes", "y", "x", "✓", "✔", "+"}
_NO_TICKS = {"false", "no", "n", "none", "-", "–", "0", BLANK}


@dataclass(frozen=True)
class Parameter:
    name: str
    levels: tuple[str, ...]
    """Every level that was run, listed or set, in order."""
    choices: tuple[str, ...]
    """The levels that new combinations are made from."""
    numeric: bool
    measured: bool
    """Whether runs hold measured values, so that 2.499 and 2.501 are not different settings."""
    unit: str
    """The one that the levels are written with."""
    known_cells: Mapping[str, str]
    """The level for each cell in the campaign."""
    spellings: Mapping[float, str]
    """The level for each number, to 12 digits."""
    followers: Mapping[str, Mapping[str, str]]
    """For each column that follows this parameter, its cell for each level."""
    smiles: Mapping[str, str]
    words: Mapping[str, float]
    """The number of each level that is a word."""
    unspaced: Mapping[str, str]
    """The level for each text without its spaces."""
    withdrawn: frozenset[str] = frozenset()
    given: str | None = None
    prices: Mapping[str, float] = field(default_factory=dict)
    header_unit: str = ""

    @cached_property
    def measured_in(self) -> str:
        """The unit of its numbers, whether the cells or the header give it."""
        written = self.unit if self.numeric else common_unit(self.name, self.levels)
        return written or self.header_unit or ("°C" if self._is_in_celsius() else "")

    def _is_in_celsius(self) -> bool:
        if not headers.names_temperature(self.name) or headers.words(self.name) & {"f", "k"}:
            return False
        numbers = [quantity.value for quantity in map(read_quantity, self.levels) if quantity]
        return min(numbers, default=_LOWEST_KELVIN) < _LOWEST_KELVIN

    @property
    def usable(self) -> tuple[str, ...]:
        """The choices that can be had now."""
        return tuple(filter(self.is_usable, self.choices if self.given is None else [self.given]))

    def is_usable(self, level: str) -> bool:
        return level not in self.withdrawn and self.given in (None, level)

    @cached_property
    def is_ticked(self) -> bool:
        """Whether it only says if something was used, with TRUE and FALSE or with x and a blank."""
        return _are_ticks(self.levels)

    def is_present(self, level: str) -> bool:
        """Whether a run with this level has any of the ingredient."""
        amount = self.amount(level)
        return level != BLANK and not is_none(level) if amount is None else amount != 0

    def level_at(self, amount: float) -> str:
        return self.spellings.get(without_noise(amount)) or write_amount(amount, self.unit)

    def level(self, cell: str) -> str:
        """The level that a cell stands for."""
        if cell in self.known_cells:
            return self.known_cells[cell]
        value = self.number(cell)
        if value is None:
            return self.unspaced.get(_unspaced(cell), cell)
        return self.level_at(value)

    def number(self, level: str) -> float | None:
        quantity = read_quantity(level) if self.numeric else None
        return quantity.in_unit(self.measured_in) if quantity else self.words.get(level)

    def amount(self, level: str) -> float | None:
        """For rules: also a number among words, as 80 beside `rt`, and 1 for a tick."""
        if self.is_ticked:
            return float(level.lower() in _TICKS)
        quantity = None if self.numeric else read_quantity(level)
        return quantity.value if quantity else self.number(level)

    def aimed_at(self, level: str) -> str:
        """The setting that a measured value was a try at, or else the level itself."""
        value = self.number(level)
        if not self.measured or value is None:
            return level
        settings = {n: choice for choice in self.choices if (n := self.number(choice)) is not None}
        nearest = min(settings, key=lambda setting: abs(setting - value))
        scale = min(abs(nearest), max(settings) - min(settings) or abs(nearest))
        return settings[nearest] if abs(nearest - value) <= 0.02 * scale else level


def parameters_of(state: State) -> tuple[Parameter, ...]:
    """The parameters. Excluded runs, and suggestions never taken up, leave no trace in them."""
    return state.once("parameters", lambda: _parameters_in(state))


def _parameters_in(state: State) -> tuple[Parameter, ...]:
    columns = state.setup.columns
    runs = [r for r in state.runs if r.sheet_row or r.stage not in ("draft", "replaced")]
    if any(run.excluded for run in runs):
        listed = {run.id for run in state.blank_rows()}
        runs = [run for run in runs if not run.excluded or run.id in listed]
    # Most changes leave all cells as they were, and comparing those is far quicker than reading.
    return state.memo.get(
        "parameters",
        (columns, [(run.cells, run.sheet_row) for run in runs]),
        lambda: tuple(_parameter(c, columns, runs) for c in columns if c.role == "parameter"),
    )


def parameter_named(state: State, name: str) -> Parameter:
    parameters = {parameter.name: parameter for parameter in parameters_of(state)}
    if name not in parameters:
        raise InputError(f"“{name}” is not a parameter. These are: {listing(parameters, 20)}.")
    return parameters[name]


def conditions_of(cells: Mapping[str, str], parameters: Iterable[Parameter]) -> Conditions:
    return tuple([parameter.level(cells.get(parameter.name, BLANK)) for parameter in parameters])


def _are_ticks(levels: Iterable[str]) -> bool:
    marks = {level.lower() for level in levels}
    return len(marks & _TICKS) == 1 and len(marks - _TICKS) > 0 and marks - _TICKS <= _NO_TICKS


def _merge_amounts(cells: Sequence[str], header: str) -> dict[str, str]:
    """Beside words such as `rt`, the cells `80`, `80.0` and `80 °C` are still one level."""
    amounts = {c: q for c in cells if (q := read_quantity(c)) and not is_code(c)}
    units = {amount.unit for amount in amounts.values()} - {""}
    implied = headers.unit(header) or (units.pop() if len(units) == 1 else "")
    first: dict[tuple[float, str], str] = {}
    return {c: first.setdefault((q.value, q.unit or implied), c) for c, q in amounts.items()}


def _unspaced(cell: str) -> str:
    """Letter case counts, since `Co` is not `CO`, except in words such as TRUE."""
    if cell.lower() in ("true", "false", "yes") or cell == "No":
        return cell.lower()
    return _SPACE.sub("", cell).translate(_DASHES)


def _merge_spaces(counts: Counter[str]) -> dict[str, str]:
    """For each text without its spaces, its commonest spelling."""
    spellings = {_unspaced(c): c for c in sorted(counts, key=lambda c: (counts[c], -len(c), c))}
    if spellings.keys() >= {"yes", "no", "NO"}:
        spellings["NO"] = spellings["no"]
    return spellings


def _parameter(column: Column, columns: Sequence[Column], runs: Sequence[Run]) -> Parameter:
    typed = Counter(run.cells.get(column.name, BLANK) for run in runs)
    typed.update(dict.fromkeys(column.added, 0))
    if column.aliases.get(BLANK) in column.added:
        typed.update({BLANK: 0})
    meant: Counter[str] = Counter()
    for cell, count in typed.items():
        meant[column.aliases.get(cell, cell)] += count
    cells = sorted(meant)
    unspaced = _merge_spaces(meant)
    level_of = {cell: unspaced[_unspaced(cell)] for cell in cells}
    spellings: dict[float, str] = {}
    words: dict[str, float] = {}
    unit = ""
    if column.numeric:
        unit = common_unit(column.name, cells)
        amounts = ((cell, q.in_unit(unit)) for cell in cells if (q := read_quantity(cell)))
        values = {cell: value for cell, value in amounts if value is not None}
        # The shortest spelling comes last and stays: 0.3, not 0.30000000000000004.
        numbers = [*values.values(), *(column.settings or ())]
        for value in sorted(numbers, key=lambda value: -len(write_number(value))):
            spellings[without_noise(value)] = write_amount(value, unit)
        level_of |= {cell: spellings[without_noise(value)] for cell, value in values.items()}
        level_of |= {cell: BLANK for cell in cells if is_gap(cell)}
        words = {word: value for word, value in column.numbers.items() if word in meant}
        for word, value in words.items():
            if value not in values.values():
                spellings[without_noise(value)] = word
        level_of |= {
            c: spellings[without_noise(words[w])] for c, w in level_of.items() if w in words
        }
    elif not all((q := read_quantity(cell)) and not q.unit for cell in cells if cell):
        level_of |= _merge_amounts(cells, column.name)
    level_of |= {cell: level_of[column.aliases[cell]] for cell in typed if cell in column.aliases}
    # A level's former name is in no run, but may be in a run sheet.
    level_of |= {
        cell: level_of[alias]
        for cell, alias in column.aliases.items()
        if cell and cell not in level_of and alias in level_of
    }
    in_order = [spellings[key] for key in sorted(spellings)]
    levels = tuple(dict.fromkeys([*in_order, *level_of.values()]))
    choices = tuple(level for level in levels if level != BLANK)
    if len(choices) == 1 and _are_ticks(levels):
        choices = levels
    if column.numeric:
        # An amount that a run was made at, off the grid, is no setting.
        in_sheet = {run.cells.get(column.name, BLANK) for run in runs if run.sheet_row}
        chosen = {spellings[without_noise(value)] for value in column.settings or ()}
        chosen = chosen or {level_of[cell] for cell in in_sheet}
        chosen |= {level_of[cell] for cell in column.added}
        choices = tuple(level for level in choices if level in chosen) or choices

    followers: dict[str, dict[str, str]] = {}
    smiles: dict[str, str] = {}
    for other in columns:
        if other.follows == column.name:
            pairs = Counter(
                (level_of[run.cells.get(column.name, BLANK)], run.cells[other.name])
                for run in runs
                if run.cells.get(other.name)
            )
            # Where rows disagree, the commonest cell comes last and stays.
            followers[other.name] = dict(sorted(pairs, key=lambda pair: (pairs[pair], pair)))
            if other.role == "structure":
                smiles = smiles or followers[other.name]
    if not smiles and not column.numeric and holds_smiles(levels):
        smiles = {level: level for level in levels}
    measured = bool(column.settings) and not set(level_of.values()) <= {*choices, BLANK}
    parameter = Parameter(
        column.name,
        levels,
        choices,
        column.numeric,
        measured,
        unit,
        level_of,
        spellings,
        followers,
        smiles,
        words,
        {key: level_of[cell] for key, cell in unspaced.items()},
        header_unit=named_unit(column.name, column.unit),
    )
    own = {parameter.level(level): text for level, text in column.smiles.items()}
    for other in columns:
        if other.follows == column.name:
            filled = {parameter.level(level): cell for level, cell in other.filled.items()}
            followers[other.name] = followers[other.name] | (
                own if other.role == "structure" else filled
            )
    return replace(
        parameter,
        smiles=smiles | own,
        withdrawn=frozenset(map(parameter.level, column.withdrawn)),
        given=None if column.given is None else parameter.level(column.given),
        prices={parameter.level(level): price for level, price in column.prices.items()},
    )


def cost_of(parameters: Sequence[Parameter], row: Conditions) -> float:
    """Rounded, so that prices of 0.1 and 0.2 meet a limit of 0.3."""
    prices = (p.prices.get(level, 0.0) for p, level in zip(parameters, row, strict=True))
    return without_noise(sum(prices))
