"""The numbers of a campaign's results, and what the cells that are not plainly one count as."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress, count, islice
from statistics import median
from typing import Literal

from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.records.setup import Reading, Setup
from gollum_core.campaign.results.fractions import scales_of
from gollum_core.campaign.results.reading_rule import Ratios, Rule
from gollum_core.campaign.results.typed import read_cells, typed_in, typed_of
from gollum_core.campaign.state import Measurement, Run, State, per_state
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.sheets.cells.results import is_nd
from gollum_core.utils.grouping import grouped
from gollum_core.utils.rounding import to_digits

_FIRST = 5
_BOUND_SIGNS = frozenset("<>≤≥")
_HANDS = (("R", "S"), ("R,R", "S,S"), ("+", "-"), ("+", "−"))
Enantiomer = Literal["either", "positive", "negative"]


@per_state
def rule_of(state: State, result: str) -> Rule:
    column, scales = state.setup.column(result), scales_of(state, result)
    is_excess, is_percentage = headers.names_excess(result), headers.names_percentage(result)
    # Excluded runs count here, so that the column keeps its unit and form.
    typed, read = typed_of(state, result), read_cells(state, result)
    units = _units(state, result)
    cells = (read[text] for text in typed.texts if text and text not in column.readings)
    # The first few cells settle the form, so that a later entry changes no other's number.
    first = list(islice((cell for cell in cells if cell.quantity or cell.ratio), _FIRST))
    plain = [cell.quantity for cell in first if cell.quantity]
    mainly_ratios = len(plain) < len(first) / 2 and not is_excess
    fractions = scales.fractions and not mainly_ratios
    unit = headers.unit(result) or headers.unit(f"({column.unit})")
    if not unit and any(units):
        # Beside bare yields, the odd `12 mg` does not set the unit.
        among_bare = sum(not each.unit for each in plain) >= len(plain) / 2 or "%" in units
        unit = "%" if among_bare and is_percentage else next(filter(None, units))

    ratios: Ratios = "share"
    if is_excess:
        ratios = "excess"
    elif is_percentage and not headers.names_selectivity(result):
        ratios, mainly_ratios = None, False
    elif plain and not (mainly_ratios or fractions or unit):
        ratios = "quotient" if median(each.value for each in plain) < 50 else "share"
    mirrored = set()
    if headers.names_enantioselectivity(result) and ratios != "quotient":
        asides = {read[text].aside for text in typed.counts}
        mirrored = {second for one, second in _HANDS if {one, second} <= asides}
    answered = any(lot.answer for lot in scales.doubtful)
    return Rule(
        column,
        read,
        fractions,
        unit,
        ratios,
        mainly_ratios,
        mainly_percent=not (fractions or answered) and units["%"] > units.total() / 2,
        mirrored_asides=frozenset(mirrored),
        zero_is_worst=_zero_is_worst(state.setup, result),
        written_in=scales.written_in,
    )


def _units(state: State, result: str) -> Counter[str]:
    """How many numbers have each unit, or none, in the order in which those first come."""
    own, read = state.setup.column(result).readings, read_cells(state, result)

    def unit(run: Run) -> str | None:
        text = typed_in(result, run)
        quantity = read[text].quantity if text and text not in own else None
        return quantity.unit if quantity else None

    units = state.by_run(("unit", result), unit, own)
    return state.memo.get(
        ("units", result), (units,), lambda: Counter(u for u in units if u is not None)
    )


def _zero_is_worst(setup: Setup, result: str) -> bool:
    """By the result's goal or its limit. Only one that has neither goes by its header."""
    for goal in setup.goals():
        if goal.result == result:
            return goal.direction == "max"
    for limit in setup.limits:
        if limit.result == result:
            return limit.highest is None
    return headers.counts_product(result)


def read_results(state: State, names: Sequence[str] | None = None) -> State:
    """Bring the numbers in line, after a change of what was typed, a goal, a limit or an answer."""
    changed: dict[int, dict[str, Measurement]] = {}
    for result in state.setup.named("result") if names is None else names:
        corrections = _corrections(state, result)
        places = compress(count(), corrections)
        for place, right in zip(places, filter(None, corrections), strict=True):
            if place not in changed:
                changed[place] = dict(state.runs[place].results)
            changed[place][result] = right
    if not changed:
        return state
    runs = list(state.runs)
    for place, results in changed.items():
        runs[place] = replace(runs[place], results=results)
    return replace(state, runs=tuple(runs))


def _corrections(state: State, result: str) -> Sequence[Measurement | None]:
    """For each run, the measurement that it should have, unless it has that."""
    rule = rule_of(state, result)
    in_scale = cache(lambda written: replace(rule, written=written))
    read = cache(lambda text, written: Measurement(text, in_scale(written).value(text)))

    def correction(run: Run) -> Measurement | None:
        if (text := typed_in(result, run)) is None:
            return None
        right, stored = read(text, rule.written_in.get(run.id)), run.results.get(result)
        return None if stored and stored.value == right.value else right

    return state.by_run(("correction", result), correction, rule)


def bounds(state: State, result: str) -> Iterator[tuple[Run, float, int]]:
    """The runs whose result counts as a bound, each with its number and its side."""
    for run in typed_of(state, result).runs_with(lambda text: not _BOUND_SIGNS.isdisjoint(text)):
        if (value := state.value(run, result)) is None:
            continue
        if side := rule_of(state, result).for_run(run).side(run.typed(result)):
            yield run, value or 0.0, side


@dataclass(frozen=True)
class Reread:
    """A text in a result column that is not plainly a number, and what it counts as."""

    result: str
    typed: str
    reading: Reading
    runs: tuple[Run, ...]
    side: int
    """1 or -1 where the reading is a lower or an upper bound."""

    @property
    def bound(self) -> str:
        return ("", "at least ", "at most ")[self.side]


def rereads(state: State, result: str) -> list[Reread]:
    rule = rule_of(state, result)
    unclear = typed_of(state, result).runs_with(lambda text: not rule.is_evident(text))
    found = []
    for typed, runs in grouped((run.typed(result), run) for run in unclear).items():
        value = rule.for_run(runs[0]).signed(typed)
        without: Reading = "pending" if state.is_pending(result, typed) else "lost"
        reading, side = (without, 0) if value is None else (value, rule.side(typed))
        found.append(Reread(result, typed, reading, tuple(runs), side))
    return found


def reading_text(reading: Reading) -> str:
    return reading if isinstance(reading, str) else write_number(to_digits(reading, 6))


def nd_runs(state: State, result: str) -> list[Run]:
    """The runs whose result reads `n.d.`, and has no reading of its own."""
    own = state.setup.column(result).readings
    return typed_of(state, result).runs_with(lambda text: is_nd(text) and text not in own)


def other_enantiomer_runs(state: State, result: str) -> list[Run]:
    """For an ee or an er: the runs that clearly favour the second enantiomer."""
    if not headers.names_enantioselectivity(result):
        return []
    rule = rule_of(state, result)
    if rule.ratios == "quotient":
        return []
    entered = (run for run in state.runs if result in run.results)
    signed = ((run, rule.for_run(run).signed(run.typed(result))) for run in entered)
    return [r for r, v in signed if v is not None and rule.mirrored(v) - v > 0.1 * rule.whole]


def enantiomer_of(state: State, result: str) -> Enantiomer | None:
    """Which one the chemist wants. None until that has been said."""
    if (either := state.setup.column(result).either_sign) is None:
        return None
    if either:
        return "either"
    return "negative" if Goal(result, "min") in state.setup.goals() else "positive"
