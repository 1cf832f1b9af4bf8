"""How a result column's cells become numbers, and the chemist's say in that."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Literal

from gollum_core.campaign import headers
from gollum_core.campaign.records import Column, Goal, Measurement, Reading, Run, State
from gollum_core.errors import InputError
from gollum_core.sheets import results
from gollum_core.sheets.numbers import Quantity, read_quantity, without_noise, write_number
from gollum_core.sheets.table import tidy

Enantiomer = Literal["either", "positive", "negative"]
Nd = Literal["zero", "missing"]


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
        bare = typed if results.named_quantity(typed) else results.without_footnote(typed)
        if quantity := results.named_quantity(bare):
            return self._number(bare, quantity)
        if ratio := results.read_ratio(bare):
            return self._ratio(*ratio)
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
        if self.mainly_ratios:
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


def rule_for(column: Column, cells: Sequence[str]) -> Rule:
    name = column.name
    cells = [cell for cell in cells if cell and cell not in column.readings]
    numbers = [quantity for quantity in map(results.named_quantity, cells) if quantity]
    ratios = sum(":" in cell and results.read_ratio(cell) is not None for cell in cells)
    mainly_ratios = ratios > len(numbers) and not headers.names_excess(name)
    fractions = not mainly_ratios and results.in_fractions(f"{name} {column.unit}", cells)
    written = Counter(quantity.unit for quantity in numbers if quantity.unit)
    unit = headers.unit(name) or headers.unit(f"({column.unit})")
    if not unit and written:
        # Beside bare yields, the odd `12 mg` does not set the unit.
        among_bare = written.total() <= len(numbers) / 2 and headers.names_percentage(name)
        unit = "%" if among_bare else max(sorted(written), key=written.__getitem__)

    form: Literal["share", "quotient", "excess"] | None = "share"
    if headers.names_excess(name):
        form = "excess"
    elif headers.names_percentage(name) and not headers.names_selectivity(name):
        form, mainly_ratios = None, False
    elif numbers and not (mainly_ratios or fractions or unit):
        form = "quotient" if median(each.value for each in numbers) < 50 else "share"
    mainly_percent = not fractions and written["%"] > len(numbers) / 2
    return Rule(column, fractions, unit, form, mainly_ratios, mainly_percent)


def rule_of(state: State, result: str) -> Rule:
    typed = [run.results[result].typed for run in state.runs if result in run.results]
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
        rule = rule_for(state.setup.column(result), list(typed.values()))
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


def other_enantiomer_runs(state: State) -> list[Run]:
    """Where the goal is an ee or an er: the runs that clearly favour the second enantiomer."""
    result = state.setup.goal.result
    if not headers.names_enantioselectivity(result):
        return []
    rule = rule_of(state, result)
    if rule.ratios == "quotient":
        return []
    signed = ((run, rule.signed(state.measurement(run).typed)) for run in state.runs)
    return [r for r, v in signed if v is not None and rule.mirrored(v) - v > 0.1 * rule.whole]


def enantiomer_of(state: State) -> Enantiomer | None:
    goal = state.setup.goal
    either = state.setup.column(goal.result).either_sign
    if either is None:
        return None
    return "either" if either else "positive" if goal.direction == "max" else "negative"


def set_enantiomer(state: State, wanted: Enantiomer) -> State:
    result = state.setup.goal.result
    if wanted not in ("either", "positive", "negative"):
        raise InputError(f"The enantiomer is “either”, “positive” or “negative”, not “{wanted}”.")
    if not headers.names_enantioselectivity(result):
        raise InputError(f"“{result}” is neither an ee nor an er, so it has no enantiomer.")
    goal = Goal(result, "min" if wanted == "negative" else "max")
    state = replace(state, setup=replace(state.setup, goal=goal))
    return read_results(state.with_column(result, either_sign=wanted == "either"), [result])


def answer(state: State, nd: Nd | None, enantiomer: Enantiomer | None) -> State:
    """Take the answers that a program gives ahead of the questions."""
    if nd not in (None, "zero", "missing"):
        raise InputError(f"“n.d.” counts as “zero” or “missing”, not “{nd}”.")
    if nd:
        state = set_nd(state, state.setup.goal.result, nd == "zero")
    return set_enantiomer(state, enantiomer) if enantiomer else state


def needs_nd_answer(state: State) -> bool:
    result = state.setup.goal.result
    return state.setup.column(result).nd_is_zero is None and bool(nd_runs(state, result))


def needs_enantiomer_answer(state: State) -> bool:
    return enantiomer_of(state) is None and bool(other_enantiomer_runs(state))
