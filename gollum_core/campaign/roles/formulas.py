"""Finds the amounts that are worked out from others: another unit, a weight, a pump's rate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.records.setup import Column, Formula
from gollum_core.campaign.roles.derived_columns import is_beyond_chance
from gollum_core.campaign.roles.evidence import Evidence
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.sheets.cells.units import convert
from gollum_core.utils.rounding import to_digits

Numbers = NDArray[np.float64]

_ENOUGH_VALUES = 8
"""So many different values in one proportion are no coincidence."""
_MOST_AMOUNTS = 30
_MOST_ROWS = 400
_SPARE_ROWS = 6
"""How many more rows than terms a fit needs, for a close one to be no luck."""
_CLOSE = 0.02
"""What a fit may leave over, as a share of the column's standard deviation."""


@dataclass(frozen=True)
class _Amount:
    name: str
    unit: str
    values: Numbers
    """NaN for a blank."""
    rounding: Numbers
    """How far each may be from the number that was rounded to it."""

    @property
    def levels(self) -> int:
        return len(np.unique(self.values[~np.isnan(self.values)]))

    @property
    def is_coded(self) -> bool:
        """As a design's −1, 0 and 1."""
        return {-1, 1} <= set(self.values) and self.values.min() == -self.values.max()


class Formulas:
    """Turns the `free` columns that are worked out from parameters into ignored ones."""

    def __init__(
        self, columns: dict[str, Column], sheet: Mapping[str, Evidence], free: Sequence[str]
    ) -> None:
        self._columns, self._sheet, self._free = columns, sheet, free
        names = [
            name
            for name, column in columns.items()
            if (column.role == "parameter" or name in free) and sheet[name].holds_numbers
        ][:_MOST_AMOUNTS]
        # Replicates repeat every proportion, and so are no sign of one.
        rows = zip(*(sheet[name].cells for name in names), strict=True)
        places = list({row: place for place, row in enumerate(rows)}.values())
        self._rows = places[:: 1 + len(places) // _MOST_ROWS]
        amounts = (_amount(name, [sheet[name].cells[i] for i in self._rows]) for name in names)
        self._amounts = [amount for amount in amounts if amount]

    def find_restated(self) -> None:
        """An amount in another unit, in proportion to another, or logged beside its setting."""
        for first, second in combinations(self._amounts, 2):
            # Of a setting and its logged value, the setting has fewer different ones.
            logged_first = first.levels > second.levels and _is_logged(first, second)
            coded_first = first.is_coded and not second.is_coded
            own, source = (first, second) if logged_first or coded_first else (second, first)
            owner = self._columns[source.name]
            if self._is_open(own) and owner.numeric and (formula := self._restated(own, source)):
                self._work_out(own, formula)

    def find_combined(self) -> None:
        """A product, a quotient or a sum of other amounts."""
        for own in self._amounts:
            # A concentration that is a stock's strength times the equivalents gives way to those.
            formula = self._product_of_two(own) if self._is_open(own) else None
            if formula and any(self._columns[name].follows for name in formula.columns):
                self._work_out(own, formula)
        # Of other amounts that give each other, the first ones are kept as the parameters.
        for own in reversed(self._amounts):
            if self._is_open(own) and (formula := self._product_of_two(own)):
                self._work_out(own, formula)
            elif self._is_open(own) and own.levels >= _ENOUGH_VALUES:
                self._fit(own)
        for own in reversed(self._amounts):
            column = self._columns[own.name]
            undoubted = own.name in self._free and column.role == "parameter" and not column.doubt
            if undoubted and (self._is_curve(own) or self._is_weight(own)):
                self._columns[own.name] = replace(column, doubt="set or worked out")

    def _is_curve(self, own: _Amount) -> bool:
        sources = self._whole_sources(own)
        return own.levels >= _ENOUGH_VALUES and _is_smooth_function(own, sources)

    def _is_weight(self, own: _Amount) -> bool:
        """Whether it is in proportion to another amount, by a factor that a reagent decides."""
        if convert(1, own.unit or headers.unit(own.name), "mg") is None:
            return False
        reagents = [
            c.name for c in self._columns.values() if c.role == "parameter" and not c.numeric
        ]
        return any(
            _is_in_proportion_by_level(
                own, source, [self._sheet[name].cells[i] for i in self._rows]
            )
            for source in self._whole_sources(own)
            for name in reagents
        )

    def _whole_sources(self, own: _Amount) -> list[_Amount]:
        """Those without blanks or doubts, where it has no blanks itself."""
        if np.isnan(own.values).any():
            return []
        sources = (each for each in self._sources(own) if not self._columns[each.name].doubt)
        return [each for each in sources if not np.isnan(each.values).any()]

    def _product_of_two(self, own: _Amount) -> Formula | None:
        for first, second in combinations(self._sources(own), 2):
            # A design's `AB` has few values. So has a factor that is only confounded with it.
            named = own.is_coded and first.name in own.name and second.name in own.name
            fewest = 2 if named else _ENOUGH_VALUES
            if factor := _factor(own, first.values * second.values, 0.001, fewest):
                return Formula((first.name, second.name), factor)
        return None

    def _fit(self, own: _Amount) -> None:
        sources = self._whole_sources(own)
        if sources and (formula := _as_sum(own, sources) or _as_product(own, sources)):
            self._work_out(own, formula)

    def _is_open(self, own: _Amount) -> bool:
        """Whether it can still be worked out. What others are worked out from cannot."""
        column = self._columns[own.name]
        needed = any(
            c.follows == own.name or (c.formula and own.name in c.formula.columns)
            for c in self._columns.values()
        )
        return own.name in self._free and not (needed or column.formula or column.follows)

    def _sources(self, own: _Amount) -> list[_Amount]:
        known = (self._columns[each.name] for each in self._amounts)
        usable = {c.name for c in known if c.numeric or c.follows} - {own.name}
        return [each for each in self._amounts if each.name in usable]

    def _work_out(self, own: _Amount, formula: Formula) -> None:
        formula = replace(formula, unit=own.unit)
        self._columns[own.name] = Column(own.name, "ignored", "worked out", formula=formula)

    def _restated(self, own: _Amount, source: _Amount) -> Formula | None:
        given, wanted = (each.unit or headers.unit(each.name) for each in (source, own))
        zero, one = convert(0, given, wanted), convert(1, given, wanted)
        if given != wanted and zero is not None and one is not None:
            both = ~np.isnan(own.values + source.values)
            converted = (one - zero) * source.values[both] + zero
            if both.any() and np.allclose(own.values[both], converted, 0.002 if zero else 0.03):
                return Formula((source.name,), one - zero, zero)
        if own.is_coded and not source.is_coded and (formula := _as_code(own, source)):
            return formula
        if own.levels > source.levels and _is_logged(own, source):
            return Formula((source.name,), 1.0)
        factor = _factor(own, source.values, 0.01, 3)
        cells = (self._sheet[each.name].cells for each in (own, source))
        if factor and (source.levels >= _ENOUGH_VALUES or is_beyond_chance(*cells)):
            return Formula((source.name,), factor)
        return None


def _amount(name: str, cells: Sequence[str]) -> _Amount | None:
    """A column of numbers that are all written in one unit, or in none."""
    quantities = {cell: read_quantity(cell) for cell in set(cells) - {""}}
    units = {quantity and quantity.unit for quantity in quantities.values()}
    if len(units) != 1 or (unit := units.pop()) is None:
        return None
    numbers = {cell: quantity.value for cell, quantity in quantities.items() if quantity}
    values = np.array([numbers.get(cell) for cell in cells], dtype=float)
    filled = values[~np.isnan(values)]
    decimals = next((n for n in range(12) if (filled.round(n) == filled).all()), 12)
    # Whole numbers and single digits are more likely exact than rounded.
    half_step = 0.5 * 10.0**-decimals if decimals else 0.0
    return _Amount(name, unit, values, np.minimum(half_step, 0.05 * np.abs(values)))


def _as_code(own: _Amount, source: _Amount) -> Formula | None:
    if len(own.values) < _SPARE_ROWS or np.isnan(source.values).any() or source.levels < 2:
        return None
    factor, offset = np.polyfit(source.values, own.values, 1)
    if np.allclose(factor * source.values + offset, own.values, atol=0.01):
        return Formula((source.name,), to_digits(factor, 9), to_digits(offset, 9))
    return None


def _is_logged(own: _Amount, setting: _Amount) -> bool:
    both = ~np.isnan(own.values + setting.values)
    if both.sum() < _SPARE_ROWS:
        return False
    return bool(np.abs(own.values - setting.values)[both].max() < 0.2 * setting.values[both].std())


def _factor(own: _Amount, product: Numbers, tolerance: float, fewest: int) -> float | None:
    """The fixed factor from `product` to the column, if it holds for `fewest` different values."""
    both = ~np.isnan(own.values + product)
    values, product, rounding = own.values[both], product[both], own.rounding[both]
    used = product != 0
    if len(np.unique(product[used])) < fewest:
        return None
    factor = float(np.median(values[used] / product[used]))
    fits = np.abs(values - factor * product) <= tolerance * np.abs(values) + rounding
    return factor if fits.all() else None


def _close_fit(target: Numbers, terms: Sequence[Numbers]) -> dict[int, float] | None:
    """The weights of the fewest terms that, with a constant, give the target closely."""

    def fit(places: list[int]) -> tuple[float, Numbers]:
        design = np.column_stack([*(terms[place] for place in places), np.ones(len(target))])
        weights = np.linalg.lstsq(design, target)[0]
        spare = len(target) - len(places) - 1
        return float(np.sqrt(np.sum((design @ weights - target) ** 2) / spare)), weights

    kept = list(range(len(terms)))[: max(0, len(target) - _SPARE_ROWS)]
    if not kept or (error := fit(kept)[0]) > _CLOSE * target.std():
        return None
    for place in reversed(list(kept)):
        fewer = [each for each in kept if each != place]
        if fewer and fit(fewer)[0] <= 2 * error + 1e-6 * target.std():
            kept = fewer
    return dict(zip(kept, map(float, fit(kept)[1]), strict=False))


def _as_sum(own: _Amount, sources: Sequence[_Amount]) -> Formula | None:
    """A total of parts, or its inverse, as a residence time is of the flows.

    What makes up a mixture has negative weights, and stays a parameter.
    """
    forms = {1: own.values, -1: 1 / own.values} if own.values.all() else {1: own.values}
    for power, target in forms.items():
        weights = _close_fit(target, [source.values for source in sources])
        if not weights or min(weights.values()) <= 0:
            continue
        parts = np.sum([weight * sources[place].values for place, weight in weights.items()], 0)
        offset = float(np.mean(target - parts))
        if power == 1 or abs(offset) < _CLOSE * target.mean():
            names = tuple(sources[place].name for place in weights)
            exact = tuple(to_digits(weight, 6) for weight in weights.values())
            offset = 0.0 if abs(offset) < 1e-3 * target.std() else to_digits(offset, 6)
            return Formula(names, 1.0, offset, weights=exact, inverted=power == -1)
    return None


def _as_product(own: _Amount, sources: Sequence[_Amount]) -> Formula | None:
    positive = [source for source in sources if (source.values > 0).all()]
    if not (own.values > 0).all():
        return None
    fitted = _close_fit(np.log(own.values), [np.log(source.values) for source in positive])
    powers = {place: round(power) for place, power in (fitted or {}).items() if round(power)}
    if not powers:
        return None
    product = np.prod([positive[place].values ** power for place, power in powers.items()], 0)
    if factor := _factor(own, product, 0.03, _ENOUGH_VALUES):
        names = tuple(positive[place].name for place in powers)
        return Formula(names, factor, powers=tuple(powers.values()))
    return None


def _is_in_proportion_by_level(own: _Amount, source: _Amount, levels: Sequence[str]) -> bool:
    if len(levels) - len(set(levels)) < _SPARE_ROWS:
        return False
    for level in set(levels):
        rows = np.array(levels) == level
        part = _Amount(own.name, own.unit, own.values[rows], own.rounding[rows])
        if not _factor(part, source.values[rows], 0.05, 1):
            return False
    return True


def _is_smooth_function(own: _Amount, sources: Sequence[_Amount]) -> bool:
    """Whether the others settle it in some other way, going by a curve through its logarithm."""
    logs = [np.log(source.values) for source in sources if (source.values > 0).all()]
    linear = _close_fit(own.values, [source.values for source in sources])
    if linear or not (own.values > 0).all():
        return False
    return _close_fit(np.log(own.values), [*logs, *(each**2 for each in logs)]) is not None
