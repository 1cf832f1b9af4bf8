"""The numbers of a campaign's results, from what was typed, its goals and the answers given."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from statistics import median

from gollum_core.campaign.records.setup import Setup
from gollum_core.campaign.results.fractions import Written, scales_of, typed_in
from gollum_core.campaign.results.reading_rule import Ratios, Rule
from gollum_core.campaign.state import Measurement, State, per_state
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.results import read_cell

_FIRST = 5
_HANDS = (("R", "S"), ("R,R", "S,S"), ("+", "-"), ("+", "−"))


@per_state
def rule_of(state: State, result: str) -> Rule:
    column, scales = state.setup.column(result), scales_of(state, result)
    is_excess, is_percentage = headers.names_excess(result), headers.names_percentage(result)
    # Excluded runs count here, so that the column keeps its unit and form.
    typed = [text for run in state.runs if (text := typed_in(run, result))]
    read = {text: read_cell(result, text) for text in set(typed)}
    cells = [read[text] for text in typed if text not in column.readings]
    units = [cell.quantity.unit for cell in cells if cell.quantity]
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
        asides = {cell.aside for cell in read.values()}
        mirrored = {second for one, second in _HANDS if {one, second} <= asides}
    answered = any(lot.answer for lot in scales.doubtful)
    return Rule(
        column,
        read,
        fractions,
        unit,
        ratios,
        mainly_ratios,
        mainly_percent=not (fractions or answered) and units.count("%") > len(units) / 2,
        mirrored_asides=frozenset(mirrored),
        zero_is_worst=_zero_is_worst(state.setup, result),
        written_in=scales.written_in,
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
    runs = list(state.runs)
    for result in state.setup.named("result") if names is None else names:
        rule = rule_of(state, result)
        read: dict[tuple[str, Written | None], Measurement] = {}
        for index, run in enumerate(runs):
            if (text := typed_in(run, result)) is None:
                continue
            key = text, rule.written_in.get(run.id)
            if key not in read:
                read[key] = Measurement(text, rule.for_run(run).value(text))
            if run.results.get(result) != read[key]:
                runs[index] = replace(run, results={**run.results, result: read[key]})
    return replace(state, runs=tuple(runs))
