"""What the rest of a result column settles about any one of its cells."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from gollum_core.campaign.records.setup import Column
from gollum_core.campaign.results.fractions import HIGHEST_FRACTION, Written
from gollum_core.campaign.results.typed import ReadCells
from gollum_core.campaign.state import LOST, Run
from gollum_core.errors import InputError
from gollum_core.sheets.cells import headers, results
from gollum_core.sheets.cells.numbers import Quantity, read_quantity
from gollum_core.utils.rounding import to_digits, without_noise

Ratios = Literal["share", "quotient", "excess"] | None
"""Whether `95:5` is 95, 19 or 90. In a yield it is no number."""
_SIDES = {">": 1, "≥": 1, "<": -1, "≤": -1}
_RACEMIC = re.compile(r"rac(\.|emic)?")


@dataclass(frozen=True)
class Rule:
    column: Column
    cells: ReadCells
    """What a text in the column says on its own."""
    fractions: bool
    unit: str
    ratios: Ratios
    mainly_ratios: bool
    mainly_percent: bool
    mirrored_asides: frozenset[str]
    """`S`, in a column that has both `85 (R)` and `60 (S)`."""
    zero_is_worst: bool
    """Where it is not, a reaction that gave nothing has no number, since 0 could be the best."""
    written_in: Mapping[int, Written]
    """By ID, the scale of those runs that the chemist's answers settle."""
    written: Written | None = None

    def for_run(self, run: Run) -> "Rule":
        """The rule for this run, whose plate may have been typed in another scale."""
        written = self.written_in.get(run.id)
        return self if written == self.written else replace(self, written=written)

    @property
    def whole(self) -> float:
        return 1.0 if self.fractions else 100.0

    def value(self, typed: str) -> float | None:
        value = self.signed(typed)
        if value is None or not self.column.either_sign:
            return value
        return without_noise(max(value, self.mirrored(value)))

    def mirrored(self, value: float) -> float:
        """The same selectivity for the other enantiomer."""
        return self.whole - value if self.ratios == "share" else -value

    def signed(self, typed: str) -> float | None:
        column = self.column
        if typed in column.readings:
            chosen = column.readings[typed]
            return None if isinstance(chosen, str) else chosen
        if results.is_nd(typed):
            return 0.0 if column.nd_is_zero else None
        bare, aside, quantity, ratio = self.cells[typed]
        if quantity:
            value = self._number(bare, quantity)
        elif ratio:
            value = self._ratio(*ratio)
        else:
            return self._word(bare)
        return self.mirrored(value) if value and aside in self.mirrored_asides else value

    def side(self, typed: str) -> int:
        """1 if the result is at least its number, -1 if it is at most that, and else 0."""
        bare, aside, *_ = self.cells[typed]
        side = 0 if typed in self.column.readings else _SIDES.get(bare[:1], 0)
        turned = (aside in self.mirrored_asides) != (self.value(typed) != self.signed(typed))
        return -side if turned else side

    def check_typed(self, run_id: int, text: str) -> None:
        """Refuse an entry that is not clearly a number, a lost run or no result yet."""
        column, is_nd = self.column, results.is_nd(text)
        settled = text in column.readings or (is_nd and column.nd_is_zero is not None)
        if settled or results.is_pending(text) or text.lower() == LOST:
            return
        if is_nd:
            raise InputError(
                f"Run {run_id}: “{text}” could mean two things. Type 0 if it was not detected, "
                f"or “{LOST}” if it was not determined."
            )
        unit = self.unit or ("%" if headers.names_percentage(column.name) else "")
        bare, _, quantity, _ = self.cells[text]
        if unit and quantity and quantity.in_unit(unit) is None:
            raise InputError(f"Run {run_id}: “{text}” is not in {unit}.")
        if self.value(text) is None and not results.is_no_reaction(bare):
            kind, example = ("ratio", "95:5") if self.mainly_ratios else ("number", "62.5")
            raise InputError(
                f"Run {run_id}: “{text}” is not clearly a {kind}. Type one such as {example}, "
                f"or “{LOST}” if the run gave no result."
            )

    def is_evident(self, typed: str) -> bool:
        """Whether the cell is blank, or is plainly the number that is used."""
        quantity = read_quantity(typed)
        if not quantity or typed in self.column.readings:
            return not typed
        return quantity.value == self.signed(typed) and not self.lacks_percent_sign(typed)

    def lacks_percent_sign(self, typed: str) -> bool:
        """A plain 0.85 among percentages may be an 85% that lost its format."""
        quantity = read_quantity(typed) if self.mainly_percent else None
        return bool(quantity and not quantity.unit and 0 < quantity.value <= 1)

    def _number(self, typed: str, quantity: Quantity) -> float | None:
        if self.mainly_ratios and not 50 <= quantity.value <= 100:
            # Excel stores `30:70` as 1.2986, and a bare 19 could be 19:1 or 19%.
            return None
        if self.unit and quantity.unit not in ("", self.unit) and "%" not in quantity.unit:
            return quantity.in_unit(self.unit)
        if self.written and not quantity.unit:
            percent = self.written == "percent" or abs(quantity.value) > HIGHEST_FRACTION
            if percent or results.says_percent(typed):
                return to_digits(quantity.value * self.whole / 100, 15)
            return to_digits(quantity.value * self.whole, 15)
        return results.read_result(typed, fractions=self.fractions)

    def _ratio(self, first: float, rest: float) -> float | None:
        if self.ratios == "quotient":
            return without_noise(first / rest) if rest else None
        part = first - rest if self.ratios == "excess" else first
        return without_noise(self.whole * part / (first + rest)) if self.ratios else None

    def _word(self, typed: str) -> float | None:
        if headers.names_enantioselectivity(self.column.name) and _RACEMIC.fullmatch(typed.lower()):
            return self._ratio(1, 1)
        # A reaction that gave nothing has no selectivity, and is not the purest either.
        failed = results.is_no_reaction(typed) and not self.zero_is_worst
        if failed or headers.names_selectivity(self.column.name):
            return None
        return results.read_result(typed, fractions=self.fractions)
