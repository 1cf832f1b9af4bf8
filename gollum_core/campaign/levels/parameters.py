"""Parameters and their levels, from the cells of a campaign's runs."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain
from typing import TypeVar

from gollum_core.campaign.levels.cell_levels import CellLevels, without_spaces
from gollum_core.campaign.levels.matches import Matcher
from gollum_core.campaign.levels.other_columns import substance_of
from gollum_core.campaign.levels.reagent_names import ReagentNames
from gollum_core.campaign.levels.spans import grid_of
from gollum_core.campaign.records.identity import Identity
from gollum_core.campaign.records.setup import Column, Mark, MarkedRange, Span
from gollum_core.chemistry.reagents import is_none
from gollum_core.chemistry.structures import holds_smiles
from gollum_core.chemistry.substances import Substance
from gollum_core.errors import InputError
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.amounts import common_unit, named_unit, write_amount
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.utils.grouping import grouped
from gollum_core.utils.rounding import without_noise
from gollum_core.utils.wording import listing

BLANK = ""
_LOWEST_KELVIN = 190
_SIGNS = {"good": 1, "poor": -1}
_TICKS = {"true", "yes", "y", "x", "✓", "✔", "+"}
_NO_TICKS = {"false", "no", "n", "none", "-", "–", "0", BLANK}

T = TypeVar("T")
Rows = Sequence[tuple[Mapping[str, str], int | None]]
"""Each run's cells, and its row of the sheet if it has one."""
Conditions = tuple[str, ...]
"""One level of each parameter. A level is text, and a number has one spelling."""
_NEAR = 0.1
"""Amounts in a range that differ by no more than this share of it are much the same."""
MOST_TO_MATCH = 1_000
"""More levels make a library, whose members are only matched one at a time, to be weighed."""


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
    words: Mapping[str, float]
    """The number of each level that is a word."""
    unspaced: Mapping[str, str]
    """The level for each text without its spaces."""
    header_unit: str
    followers: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each column that follows this parameter, its cell for each level."""
    smiles: Mapping[str, str] = field(default_factory=dict)
    """By level, as the chemist or the sheet gives it, or else from the reagent list."""
    withdrawn: frozenset[str] = frozenset()
    given: str | None = None
    prices: Mapping[str, float] = field(default_factory=dict)
    matcher: Matcher = field(default_factory=Matcher)
    own_names: frozenset[str] = frozenset()
    """Those that the chemist has treated as levels of their own, even if no run has them now."""
    expected: Mapping[str, int] = field(default_factory=dict)
    """By level and in their order: 1 if it is marked as probably good, and -1 as probably poor."""
    span: Span | None = None
    """Set for a continuous range, whose choices are all that can be dialled."""

    @property
    def is_matched(self) -> bool:
        """Whether all its levels are held against the reagent list."""
        return not self.numeric and len(self.levels) <= MOST_TO_MATCH

    @cached_property
    def substances(self) -> Mapping[str, Substance]:
        """By level, without those that are unknown or in doubt."""
        levels = self.levels if self.is_matched else ()
        return {level: s for level in levels if (s := self.matcher.match(level).substance)}

    def structure(self, level: str) -> str:
        """Its SMILES or an empty text, also for a name that is none of the levels yet."""
        if level in self.smiles or level in self.known_cells or not self.is_matched:
            return self.smiles.get(level, "")
        return self.matcher.structure(level)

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
        if (amount := self.amount(level)) is not None:
            return amount != 0
        return not is_none(level)

    def level_at(self, amount: float) -> str:
        return self.spellings.get(without_noise(amount)) or write_amount(amount, self.unit)

    def level(self, cell: str) -> str:
        """The level that a cell stands for."""
        if cell in self.known_cells:
            return self.known_cells[cell]
        value = self.number(cell)
        if value is None:
            level = self.unspaced.get(without_spaces(cell))
            return (self.synonym(cell) or cell) if level is None else level
        return self.level_at(value)

    def synonym(self, cell: str) -> str | None:
        """The one level that is the same substance as the cell, by whichever name."""
        entry = (
            self.matcher.entry(cell)
            if self._levels_by_entry and cell not in self.own_names
            else None
        )
        levels = self._levels_by_entry.get(entry.name, []) if entry else []
        return levels[0] if len(levels) == 1 else None

    @cached_property
    def _levels_by_entry(self) -> dict[str, list[str]]:
        levels = self.levels if self.is_matched else ()
        return grouped((e.name, level) for level in levels if (e := self.matcher.entry(level)))

    def number(self, level: str) -> float | None:
        quantity = read_quantity(level) if self.numeric else None
        return quantity.in_unit(self.measured_in) if quantity else self.words.get(level)

    def amount(self, level: str) -> float | None:
        """For rules: also a number among words, as 80 beside `rt`, and 1 for a tick."""
        if self.is_ticked:
            return float(level.lower() in _TICKS)
        quantity = None if self.numeric else read_quantity(level)
        return quantity.value if quantity else self.number(level)

    @cached_property
    def settings(self) -> dict[float, str]:
        """The choices that have a number, by that number."""
        return {n: choice for choice in self.choices if (n := self.number(choice)) is not None}

    def nearest_setting(self, value: float) -> float:
        place = bisect_left(self._in_order, value)
        neighbours = self._in_order[max(place - 1, 0) : place + 1]
        return min(neighbours, key=lambda setting: abs(setting - value))

    def aimed_at(self, level: str) -> str:
        """The setting that a measured value was a try at, or else the level itself."""
        value = self.number(level)
        if not self.measured or value is None:
            return level
        nearest = self.nearest_setting(value)
        lowest, highest = self._in_order[0], self._in_order[-1]
        if self.span and lowest <= value <= highest:
            return self.settings[nearest]
        scale = min(abs(nearest), highest - lowest or abs(nearest))
        return self.settings[nearest] if abs(nearest - value) <= 0.02 * scale else level

    @cached_property
    def _in_order(self) -> list[float]:
        return sorted(self.settings)

    def near(self, level: str, planned: Iterable[str]) -> str | None:
        """In a range, the nearest of the planned levels, if it is much the same as this one."""
        if self.span is None or (value := self.number(level)) is None:
            return None
        gaps = {abs(n - value): each for each in planned if (n := self.number(each)) is not None}
        least = min(gaps, default=math.inf)
        reach = _NEAR * (abs(value) if self.span.over_decades else self.span.width)
        return gaps[least] if least <= reach * (1 + 1e-9) else None

    @property
    def few_choices(self) -> tuple[str, ...]:
        """To try each in turn: all choices, or a few that stand for a range."""
        return tuple(map(self.level_at, grid_of(self.span))) if self.span else self.choices

    def price(self, level: str) -> float:
        if self.span and self.prices and level not in self.prices:
            value = self.number(level)
            level = level if value is None else self.level_at(self.span.dialled(value))
        return self.prices.get(level, 0.0)


def check_parameters(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"“{name}” is not a parameter. These are: {listing(known, 20)}.")


def conditions_of(cells: Mapping[str, str], parameters: Iterable[Parameter]) -> Conditions:
    return tuple([parameter.level(cells.get(parameter.name, BLANK)) for parameter in parameters])


def conditions_of_each(
    rows: Sequence[Mapping[str, str]], parameters: Sequence[Parameter]
) -> list[Conditions]:
    """Column by column, which is quicker for many rows."""
    if not parameters:
        return [()] * len(rows)
    levels = (map(cache(p.level), [cells.get(p.name, BLANK) for cells in rows]) for p in parameters)
    return list(zip(*levels, strict=True))


def cost_of(parameters: Sequence[Parameter], row: Conditions) -> float:
    """Rounded, so that prices of 0.1 and 0.2 meet a limit of 0.3."""
    prices = (p.price(level) for p, level in zip(parameters, row, strict=True))
    return without_noise(sum(prices))


def _are_ticks(levels: Iterable[str]) -> bool:
    marks = {level.lower() for level in levels}
    return len(marks & _TICKS) == 1 and len(marks - _TICKS) > 0 and marks - _TICKS <= _NO_TICKS


def parameter_of(
    column: Column, columns: Sequence[Column], rows: Rows, listed_only: bool = False
) -> Parameter:
    """Where only a sheet's own list of candidates is suggested from, a range waits."""
    is_range = column.span is not None
    if listed_only:
        column = replace(column, span=None)
    typed = Counter([cells.get(column.name, BLANK) for cells, _ in rows])
    typed.update(dict.fromkeys(column.added, 0))
    if column.aliases.get(BLANK) in column.added:
        typed.update({BLANK: 0})
    read = CellLevels(column, typed)
    choices = _choices(column, read, rows)
    off_the_settings = set(read.known_cells.values()) - {*choices, BLANK}
    by_level = (column.withdrawn, column.prices, column.smiles, column.marks)
    treated = chain(*column.kept_apart, *by_level, [column.given])
    parameter = Parameter(
        name=column.name,
        levels=read.levels,
        choices=choices,
        numeric=column.numeric,
        measured=is_range or bool(column.settings and off_the_settings),
        unit=read.unit,
        known_cells=read.known_cells,
        spellings=read.spellings,
        words=read.words,
        unspaced=read.unspaced,
        header_unit=named_unit(column.name, column.unit),
        matcher=Matcher(ReagentNames(column.name, read.levels)),
        own_names=frozenset(filter(None, treated)).difference(read.known_cells),
        span=column.span,
    )
    return _with_facts(parameter, column, [c for c in columns if c.follows == column.name], rows)


def _choices(column: Column, read: CellLevels, rows: Rows) -> tuple[str, ...]:
    if column.span:
        return tuple(map(read.level_at, column.span.settings))
    choices = tuple(level for level in read.levels if level != BLANK)
    if len(choices) == 1 and _are_ticks(read.levels):
        choices = read.levels
    if not column.numeric:
        return choices
    # An amount that a run was made at, off the grid, is no setting.
    chosen = {read.known_cells[cell] for cell in column.added}
    if column.settings:
        chosen.update(map(read.level_at, column.settings))
    else:
        in_sheet = {cells.get(column.name, BLANK) for cells, sheet_row in rows if sheet_row}
        chosen.update(read.known_cells[cell] for cell in in_sheet)
    return tuple(level for level in choices if level in chosen) or choices


def _with_facts(
    parameter: Parameter, column: Column, following: Sequence[Column], rows: Rows
) -> Parameter:
    """With what the columns that follow it and the chemist say of its levels."""

    def by_level(facts: Mapping[str, T]) -> dict[str, T]:
        return {parameter.level(cell): fact for cell, fact in facts.items()}

    followers: dict[str, dict[str, str]] = {}
    smiles: dict[str, str] = {}
    chosen = _chosen(parameter, column.substances)
    own = {
        text: each.smiles for text, each in chosen.items() if each.source == "own" and each.smiles
    }
    for other in following:
        pairs = Counter(
            (parameter.known_cells[cells.get(column.name, BLANK)], cells[other.name])
            for cells, _ in rows
            if cells.get(other.name)
        )
        # Where rows disagree, the commonest cell comes last and stays.
        in_runs = dict(sorted(pairs, key=lambda pair: (pairs[pair], pair)))
        if other.role == "structure":
            smiles = smiles or in_runs
            followers[other.name] = in_runs | by_level(column.smiles) | own
        else:
            followers[other.name] = in_runs | by_level(other.filled)
    if not smiles and not column.numeric and holds_smiles(parameter.levels):
        smiles = {level: level for level in parameter.levels}
    cas_numbers = (cells for name, cells in followers.items() if _is_cas_of(name, column.name))
    matcher = replace(
        parameter.matcher,
        smiles=smiles,
        cas_numbers=next(cas_numbers, {}),
        typed=by_level(column.smiles),
        chosen=chosen,
    )
    smiles = {**smiles, **matcher.typed}
    for level in parameter.levels if parameter.is_matched else matcher.chosen:
        smiles[level] = matcher.structure(level)
    return replace(
        parameter,
        followers=followers,
        matcher=matcher,
        smiles={level: text for level, text in smiles.items() if text},
        withdrawn=frozenset(map(parameter.level, column.withdrawn)),
        given=None if column.given is None else parameter.level(column.given),
        prices=_prices(parameter, by_level(column.prices)),
        expected=_expected(parameter, column),
    )


def _prices(parameter: Parameter, given: dict[str, float]) -> dict[str, float]:
    """In a range, they run in straight lines between the given ones, and on beyond them."""
    if not parameter.span:
        return given
    points = sorted(
        (n, p) for each, p in given.items() if (n := parameter.number(each)) is not None
    )
    if len(points) < 2:
        return {level: price for _, price in points for level in parameter.levels}
    prices = {}
    for level in parameter.levels:
        if (value := parameter.number(level)) is not None:
            place = bisect_left(points, (value,), 1, len(points) - 1)
            (left, low), (right, high) = points[place - 1 : place + 1]
            price = low + (high - low) * (value - left) / (right - left)
            prices[level] = max(0.0, without_noise(price))
    return prices


def level_marks(parameter: Parameter, column: Column) -> dict[str, Mark]:
    """Those on single levels. That of a merged level passes to the other, unless it has its own."""
    own_last = sorted(column.marks, key=lambda cell: parameter.level(cell) == cell)
    marks = {parameter.level(cell): column.marks[cell] for cell in own_last}
    return {level: marks[level] for level in parameter.levels if level in marks}


def levels_within(parameter: Parameter, marked: MarkedRange) -> list[str]:
    covers = marked.clause(parameter.name).covers
    amounts = ((level, parameter.amount(level)) for level in parameter.levels)
    return [level for level, amount in amounts if amount is not None and covers(amount)]


def _expected(parameter: Parameter, column: Column) -> dict[str, int]:
    marks: dict[str, Mark] = {}
    for marked in column.marked_ranges:
        marks |= dict.fromkeys(levels_within(parameter, marked), marked.mark)
    singles = level_marks(parameter, column)
    # In a range, a mark on one amount also holds for those around it.
    for level in parameter.levels if parameter.span and singles else ():
        if nearest := parameter.near(level, singles):
            marks[level] = singles[nearest]
    marks |= singles
    return {level: _SIGNS[marks[level]] for level in parameter.levels if level in marks}


def _is_cas_of(header: str, name: str) -> bool:
    """A catalyst that follows the ligand has a CAS number too, which is not the ligand's."""
    return "cas" in headers.words(header) and substance_of(header) in ("", substance_of(name))


def _chosen(parameter: Parameter, said: Mapping[str, Identity]) -> dict[str, Identity]:
    """What was said of a merged level passes to the other, unless that is known by its name."""
    chosen = dict(said)
    for text, identity in said.items():
        level = parameter.known_cells.get(text, text)
        if level != text and len(parameter.matcher.names.entries(level)) != 1:
            chosen.setdefault(level, identity)
    return chosen
