"""Blends between those of a sheet, where its own amounts add up in hardly any other way."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.space.combinations import combinations_by_group
from gollum_core.campaign.space.inferred_rules import Tie, choices_under
from gollum_core.campaign.space.mixtures.portions import own_amounts
from gollum_core.campaign.state import State

_ENOUGH_UNTESTED = 8
_FEWEST_PARTS = 3
_FEWEST_AMOUNTS = 3
_FEWEST_STEPS = 5
_MOST_TRIES = 6
_MOST_ROWS = 1_000
_MOST_CASES = 100_000


def steps_between(state: State, inferred: Sequence[Tie]) -> dict[str, float]:
    """By ingredient, the roundest step that leaves enough to choose from.

    Only the sheet decides, so that the amounts stay the same as runs are made and rules added.
    """
    free = {p.name: replace(p, withdrawn=frozenset(), given=None) for p in state.parameters}
    blends = []
    for mixture in (each.mixture for each in inferred):
        if mixture and not mixture.is_one_of:
            parts = [free[name] for name in mixture.rule.parameters]
            if _is_continuous(state, parts):
                blends.append(parts)
    runs = [run for run in state.runs if run.sheet_row]
    lasts = {parts[-1].name for parts in blends}
    others = [parameter for name, parameter in free.items() if name not in lasts]
    if not blends or len(runs) > _MOST_ROWS or _cases(others, {}) > _MOST_CASES:
        return {}
    tested = set(map(state.conditions, runs))
    rules = [rule for each in inferred for rule in each.rules]
    steps: dict[str, float] = {}
    for round_steps in zip(*map(_round_steps, blends), strict=True):
        choices = choices_under(list(free.values()), inferred, (), steps)
        groups = combinations_by_group(state.parameters, choices, rules)
        count = math.prod(each.count for each in groups)
        finer = {
            part.name: step
            for parts, step in zip(blends, round_steps, strict=True)
            for part in parts[:-1]
        }
        if count - len(tested) >= _ENOUGH_UNTESTED or _cases(others, finer) > _MOST_CASES:
            break
        steps = finer
    return steps


def _is_continuous(state: State, parts: Sequence[Parameter]) -> bool:
    """Two parts vary as one parameter does, and settings are all that the chemist wants."""
    if len(parts) < _FEWEST_PARTS:
        return False
    if any(not part.numeric or state.setup.column(part.name).offered for part in parts):
        return False
    return max(len(part.choices) for part in parts) >= _FEWEST_AMOUNTS


def _span(parameter: Parameter) -> float:
    amounts = own_amounts(parameter)
    return max(amounts) - min(amounts)


def _round_steps(parts: Sequence[Parameter]) -> Iterator[float]:
    """Such as 5, 2, 1, 0.5 and 0.2."""
    largest = max(map(_span, parts)) / _FEWEST_STEPS
    power = math.ceil(math.log10(largest))
    steps = (digit * 10.0**each for each in range(power, power - 4, -1) for digit in (5, 2, 1))
    return islice((step for step in steps if step <= 1.001 * largest), _MOST_TRIES)


def _cases(parameters: Sequence[Parameter], steps: Mapping[str, float]) -> int:
    """At most so many combinations have to be checked."""
    return math.prod(
        len(each.choices) + (int(_span(each) / steps[each.name]) if each.name in steps else 0)
        for each in parameters
    )
