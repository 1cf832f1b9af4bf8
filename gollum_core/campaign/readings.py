"""How a result column's cells become numbers, and the chemist's say in that."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import median
from typing import Literal

from gollum_core.campaign import headers
from gollum_core.campaign.plans import Goal
from gollum_core.campaign.records import Column, Measurement, Reading, Run, State
from gollum_core.errors import InputError
from gollum_core.sheets import results
from gollum_core.sheets.numbers import Quantity, read_quantity, without_noise, write_number
from gollum_core.sheets.table import tidy

Enantiomer = Literal["either", "positive", "negative"]
Nd = Literal["zero", "missing"]

_FIRST = 5
_HANDS = (("R", "S"), ("R,R", "S,S"), ("+", "-"), ("+", "−"))


@dataclass(frozen=True)
class Rule:
    """What the rest of a column settles about any one cell."""

    column: Column
    fractions: bool
    unit: str
    ratios: Literal["share", "quotient", "excess"] | None
    """Whether `95:5` is 95, 19 or 90. In a yield it is no number."""
    mainly_ratios: bool
    mainly_percent: bool
    mirrored_asides: frozenset[str]
    """`S`, in a column that has both `85 (R)` and `60 (S)`."""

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
        bare, aside = _bare(column.name, typed)
        if quantity := results.named_quantity(bare):
            value = self._number(bare, quantity)
            return self.mirrored(value) if value and aside in self.mirrored_asides else value
        if ratio := results.read_ratio(bare):
            value = self._ratio(*ratio)
            return self.mirrored(value) if value and aside in self.mirrored_asides else value
        if headers.names_enantioselectivity(column.name) and re.fullmatch(
            r"rac(\.|emic)?", typed.lower()
        ):
            return self._ratio(1, 1)
        # A reaction that gave nothing has no selectivity, and is not the purest either.
        failed = results.is_no_reaction(typed) and not headers.counts_product(column.name)
        if failed or headers.names_selectivity(column.name):
            return None
        return results.read_result(typed, fractions=self.fractions)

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
        return results.read_result(typed, fractions=self.fractions)

    def _ratio(self, first: float, rest: float) -> float | None:
        if self.ratios == "quotient":
            return without_noise(first / rest) if rest else None
        part = first - rest if self.ratios == "excess" else first
        return without_noise(self.whole * part / (first + rest)) if self.ratios else None


def _bare(name: str, typed: str) -> tuple[str, str]:
    """The cell without footnotes and with `95/5` as a ratio, and any remark in brackets."""
    if headers.names_selectivity(name) and "+/" not in typed:
        typed = typed.replace("/", ":")
    in_a_unit = (quantity := results.named_quantity(typed)) and quantity.unit
    if in_a_unit and not (headers.names_percentage(name) or headers.names_selectivity(name)):
        return typed, ""
    return results.without_asides(typed)


def rule_for(column: Column, typed: Sequence[str]) -> Rule:
    name = column.name
    split = {text: _bare(name, text) for text in set(typed)}
    cells = [split[text][0] for text in typed if text and text not in column.readings]
    numbers = [quantity for quantity in map(results.named_quantity, cells) if quantity]
    # The first few cells settle the form, so that a later entry changes no other's number.
    first = list(
        islice((c for c in cells if results.named_quantity(c) or results.read_ratio(c)), _FIRST)
    )
    plain = [quantity for quantity in map(results.named_quantity, first) if quantity]
    mainly_ratios = len(plain) < len(first) / 2 and not headers.names_excess(name)
    fractions = not mainly_ratios and results.in_fractions(f"{name} {column.unit}", cells)
    written = [quantity.unit for quantity in numbers if quantity.unit]
    unit = headers.unit(name) or headers.unit(f"({column.unit})")
    if not unit and written:
        # Beside bare yields, the odd `12 mg` does not set the unit.
        among_bare = sum(not each.unit for each in plain) >= len(plain) / 2 or "%" in written
        unit = "%" if among_bare and headers.names_percentage(name) else written[0]

    form: Literal["share", "quotient", "excess"] | None = "share"
    if headers.names_excess(name):
        form = "excess"
    elif headers.names_percentage(name) and not headers.names_selectivity(name):
        form, mainly_ratios = None, False
    elif plain and not (mainly_ratios or fractions or unit):
        form = "quotient" if median(each.value for each in plain) < 50 else "share"
    mainly_percent = not fractions and written.count("%") > len(numbers) / 2
    asides = (
        {aside for _, aside in split.values()} if headers.names_enantioselectivity(name) else ()
    )
    mirrored = frozenset(b for a, b in _HANDS if a in asides and b in asides and form != "quotient")
    return Rule(column, fractions, unit, form, mainly_ratios, mainly_percent, mirrored)


def rule_of(state: State, result: str) -> Rule:
    typed = [
        run.results[result].typed
        for run in state.runs
        if result in run.results and not run.excluded
    ]
    return rule_for(state.setup.column(result), typed)


def read_results(state: State, names: Sequence[str] | None = None) -> State:
    """Bring the numbers in line with what was typed. One entry can change a column's scale."""
    runs = list(state.runs)
    for result in state.setup.named("result") if names is None else names:
        typed = {
            index: run.results[result].typed if result in run.results else run.cells[result]
            for index, run in enumerate(runs)
            if result in run.results or (run.cells.get(result) and run.stage != "replaced")
        }
        rule = rule_for(
            state.setup.column(result), [t for i, t in typed.items() if not runs[i].excluded]
        )
        read = {text: Measurement(text, rule.value(text)) for text in set(typed.values())}
        for index, text in typed.items():
            if (run := runs[index]).results.get(result) != read[text]:
                runs[index] = replace(run, results={**run.results, result: read[text]})
    return replace(state, runs=tuple(runs))


@dataclass(frozen=True)
class Reread:
    """A text in a result column that is not plainly a number, and what it counts as."""

    result: str
    typed: str
    reading: Reading
    runs: tuple[Run, ...]


def rereads(state: State, result: str) -> list[Reread]:
    rule = rule_of(state, result)
    by_text: dict[str, list[Run]] = {}
    for run in state.runs:
        if result in run.results:
            by_text.setdefault(run.results[result].typed, []).append(run)
    found = []
    for typed, runs in by_text.items():
        if not rule.is_evident(typed):
            value = rule.signed(typed)
            without: Reading = "pending" if state.is_pending(result, typed) else "lost"
            found.append(Reread(result, typed, without if value is None else value, tuple(runs)))
    return found


def reading_text(reading: Reading) -> str:
    return reading if isinstance(reading, str) else write_number(float(f"{reading:.6g}"))


def set_reading(state: State, result: str, typed: str, text: str) -> State:
    """Have a text count as a number, as `lost` or as `pending`. A blank goes back to the rule."""
    readings = dict(state.setup.column(result).readings)
    text, word = tidy(text), tidy(text).lower()
    if not text:
        readings.pop(typed, None)
    elif word in ("lost", "pending"):
        readings[typed] = "lost" if word == "lost" else "pending"
    else:
        rule = rule_of(state, result)
        plain = replace(rule.column, readings={})
        value = replace(rule, column=plain, mainly_ratios=False).signed(text)
        if value is None:
            raise InputError(f"“{text}” is not a number. Type one, or “lost”, or “pending”.")
        readings[typed] = value
    return read_results(state.with_column(result, readings=readings), [result])


def nd_runs(state: State, result: str) -> list[Run]:
    """The runs whose result reads `n.d.`, and has no reading of its own."""
    own = state.setup.column(result).readings
    return [
        run
        for run in state.runs
        if (m := run.results.get(result)) and results.is_nd(m.typed) and m.typed not in own
    ]


def set_nd(state: State, result: str, is_zero: bool) -> State:
    return read_results(state.with_column(result, nd_is_zero=is_zero), [result])


def other_enantiomer_runs(state: State, result: str) -> list[Run]:
    """For an ee or an er: the runs that clearly favour the second enantiomer."""
    if not headers.names_enantioselectivity(result):
        return []
    rule = rule_of(state, result)
    runs = [run for run in state.runs if result in run.results and rule.ratios != "quotient"]
    signed = ((run, rule.signed(run.results[result].typed)) for run in runs)
    return [r for r, v in signed if v is not None and rule.mirrored(v) - v > 0.1 * rule.whole]


def enantiomer_of(state: State, result: str) -> Enantiomer | None:
    setup = state.setup
    if (either := setup.column(result).either_sign) is None:
        return None
    lowered = any(goal.result == result and goal.direction == "min" for goal in setup.goals())
    return "either" if either else "negative" if lowered else "positive"


def set_enantiomer(state: State, result: str, wanted: Enantiomer) -> State:
    if wanted not in ("either", "positive", "negative"):
        raise InputError(f"The enantiomer is “either”, “positive” or “negative”, not “{wanted}”.")
    aim = Goal(result, "min" if wanted == "negative" else "max")
    main, *others = (
        aim if g.result == result and g.target is None else g for g in state.setup.goals()
    )
    state = state.with_setup(goal=main, trade_offs=tuple(others))
    return read_results(state.with_column(result, either_sign=wanted == "either"), [result])


def answer(state: State, nd: Nd | None, enantiomer: Enantiomer | None) -> State:
    """Take the answers that a program gives ahead of the questions, for all of its results."""
    if nd not in (None, "zero", "missing"):
        raise InputError(f"“n.d.” counts as “zero” or “missing”, not “{nd}”.")
    for result in state.setup.measured_aims():
        # An ee that was not detected is not 0.
        is_zero = nd == "zero" and not headers.names_selectivity(result)
        state = set_nd(state, result, is_zero) if nd else state
        if enantiomer and headers.names_enantioselectivity(result):
            state = set_enantiomer(state, result, enantiomer)
    return state


def unsettled_nds(state: State) -> list[str]:
    """The results with a goal or a limit that hold an `n.d.` of unknown meaning."""
    unasked = (r for r in state.setup.measured_aims() if state.setup.column(r).nd_is_zero is None)
    return [result for result in unasked if nd_runs(state, result)]


def unsettled_enantiomers(state: State) -> list[str]:
    unasked = (r for r in state.setup.measured_aims() if enantiomer_of(state, r) is None)
    return [result for result in unasked if other_enantiomer_runs(state, result)]
