"""The numbers of a campaign's results, from what was typed, its goals and the answers given."""

from collections.abc import Sequence
from dataclasses import replace

from gollum_core.campaign.columns.results.cells import typed_in
from gollum_core.campaign.columns.results.fractions import Written, scales_of
from gollum_core.campaign.columns.results.reading_rule import Rule, rule_for
from gollum_core.campaign.records.setup import Setup
from gollum_core.campaign.records.state import Measurement, State
from gollum_core.sheets.cells import headers


def rule_of(state: State, result: str) -> Rule:
    return state.once(("rule", result), lambda: _rule(state, result))


def _rule(state: State, result: str) -> Rule:
    # Excluded runs count here, so that the column keeps its unit and form.
    typed = [text for run in state.runs if (text := typed_in(run, result))]
    scales = scales_of(state, result)
    rule = rule_for(state.setup.column(result), typed, fractions=scales.fractions)
    return replace(
        rule,
        mainly_percent=rule.mainly_percent and not any(lot.answer for lot in scales.doubtful),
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
