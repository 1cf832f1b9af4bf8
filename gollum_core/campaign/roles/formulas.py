"""Finds the amounts that are worked out from others: another unit, a weight, a pump's rate.

This decides which column gives way to which. The numerical tests are in `formula_fits`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from gollum_core.campaign.records.setup import Column, Formula
from gollum_core.campaign.roles import formula_fits as fits
from gollum_core.campaign.roles.derived_columns import is_beyond_chance
from gollum_core.campaign.roles.evidence import Evidence
from gollum_core.sheets.cells.units import convert

_MOST_AMOUNTS = 30
_MOST_ROWS = 400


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
        amounts = (fits.amount_of(name, self._sampled(name)) for name in names)
        self._amounts = [amount for amount in amounts if amount]

    def find_restated(self) -> None:
        """An amount in another unit, in proportion to another, or logged beside its setting."""
        for source, own in combinations(self._amounts, 2):
            # The later column gives way, unless the earlier one is its logged value or its code.
            if fits.is_logged(source, own) or (source.is_coded and not own.is_coded):
                source, own = own, source
            owner = self._columns[source.name]
            if self._is_open(own) and owner.numeric and (formula := self._restated(own, source)):
                self._work_out(own, formula)

    def find_combined(self) -> None:
        """A product, a quotient or a sum of other amounts."""
        for own in filter(self._is_open, self._amounts):
            # A concentration that is a stock's strength times the equivalents gives way to those.
            formula = fits.as_product_of_two(own, self._sources(own))
            if formula and any(self._columns[name].follows for name in formula.columns):
                self._work_out(own, formula)
        # Of other amounts that give each other, the first ones are kept as the parameters.
        for own in filter(self._is_open, reversed(self._amounts)):
            formula = fits.as_product_of_two(own, self._sources(own))
            if not formula and own.levels >= fits.ENOUGH_VALUES and (whole := self._whole(own)):
                formula = fits.as_sum(own, whole) or fits.as_power_law(own, whole)
            if formula:
                self._work_out(own, formula)
        for own in reversed(self._amounts):
            column = self._columns[own.name]
            undoubted = own.name in self._free and column.role == "parameter" and not column.doubt
            if undoubted and (fits.is_curve(own, self._whole(own)) or self._is_weight(own)):
                self._columns[own.name] = replace(column, doubt="set or worked out")

    def _sampled(self, name: str) -> list[str]:
        cells = self._sheet[name].cells
        return [cells[row] for row in self._rows]

    def _is_weight(self, own: fits.Amount) -> bool:
        """Whether it is in proportion to another amount, by a factor that a reagent decides."""
        if convert(1, own.measured_in, "mg") is None:
            return False
        reagents = [c for c in self._columns.values() if c.role == "parameter" and not c.numeric]
        return any(
            fits.is_proportional_by_level(own, source, self._sampled(reagent.name))
            for source in self._whole(own)
            for reagent in reagents
        )

    def _is_open(self, own: fits.Amount) -> bool:
        """Whether it can still be worked out. What others are worked out from cannot."""
        column = self._columns[own.name]
        needed = any(
            c.follows == own.name or (c.formula and own.name in c.formula.columns)
            for c in self._columns.values()
        )
        return own.name in self._free and not (needed or column.formula or column.follows)

    def _sources(self, own: fits.Amount) -> list[fits.Amount]:
        """The amounts that it could be worked out from."""
        known = (self._columns[each.name] for each in self._amounts)
        usable = {c.name for c in known if c.numeric or c.follows} - {own.name}
        return [each for each in self._amounts if each.name in usable]

    def _whole(self, own: fits.Amount) -> list[fits.Amount]:
        """Its sources without blanks or doubts, where it has no blanks itself."""
        if own.has_blanks:
            return []
        return [s for s in self._sources(own) if not (s.has_blanks or self._columns[s.name].doubt)]

    def _work_out(self, own: fits.Amount, formula: Formula) -> None:
        formula = replace(formula, unit=own.unit)
        self._columns[own.name] = Column(own.name, "ignored", "worked out", formula=formula)

    def _restated(self, own: fits.Amount, source: fits.Amount) -> Formula | None:
        if formula := fits.as_conversion(own, source) or fits.as_code(own, source):
            return formula
        if fits.is_logged(own, source):
            return Formula((source.name,), 1.0)
        factor = fits.fixed_ratio(own, source.values, 0.01, 3)
        cells = (self._sheet[each.name].cells for each in (own, source))
        if factor and (source.levels >= fits.ENOUGH_VALUES or is_beyond_chance(*cells)):
            return Formula((source.name,), factor)
        return None
