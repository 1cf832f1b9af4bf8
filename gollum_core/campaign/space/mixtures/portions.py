"""The amounts that a mixture's ingredients are suggested at."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from gollum_core.campaign.levels.parameters import BLANK, Conditions, Parameter
from gollum_core.campaign.records.plans import Sum
from gollum_core.campaign.space.combinations import MAX_COMBINATIONS, check_cases
from gollum_core.campaign.space.mixtures.finding import Mixture
from gollum_core.campaign.space.mixtures.thinning import thinned
from gollum_core.utils.rounding import without_noise

Choices = Mapping[str, tuple[str, ...]]
"""By parameter, the levels to combine."""

_FEW_AMOUNTS = 6
_MOST_RESTS = 300


def weighable(rule: Sum, parameters: Mapping[str, Parameter], choices: Choices) -> Choices:
    """Amounts with many digits, rounded where they would add up in too many ways to count."""
    if not _is_vast(rule.parameters, choices) or rule.total <= 0:
        return {}
    thousandth = 3 - math.floor(math.log10(rule.total))
    rounded = {}
    for name in rule.parameters:
        if (parameter := parameters[name]).span:
            continue
        amounts = [parameter.number(level) or 0 for level in choices[name]]
        if len(amounts) <= _FEW_AMOUNTS or all(round(a, thousandth + 1) == a for a in amounts):
            continue
        # A trace keeps two digits of its own.
        own = 1 - math.floor(math.log10(max(map(abs, amounts))))
        decimals = min(max(thousandth, own), thousandth + 2)
        near = {round(amount, decimals) for amount in amounts}
        within = {amount for amount in near if min(amounts) <= amount <= max(amounts)}
        rounded[name] = _levels(parameter, within or near)
    return rounded


def in_steps(parameter: Parameter, step: float) -> tuple[str, ...]:
    """Its own amounts, and the multiples of the step that lie between them."""
    own = own_amounts(parameter)
    multiples = range(math.ceil(min(own) / step), math.floor(max(own) / step) + 1)
    return _levels(parameter, own | {round(each * step, 10) for each in multiples})


def own_amounts(parameter: Parameter) -> set[float]:
    return {parameter.number(level) or 0 for level in parameter.choices}


def with_zeros(mixture: Mixture, parameters: Mapping[str, Parameter], choices: Choices) -> Choices:
    """An ingredient that the sheet leaves out with a blank can be left out."""
    return {
        name: tuple(dict.fromkeys([*_levels(parameters[name], [0]), *choices[name]]))
        for name in mixture.left_blank
    }


def follower(mixture: Mixture, parameters: Mapping[str, Parameter]) -> str | None:
    """The ingredient whose amounts follow from the others'. Ranges that are alike need none."""
    rule = mixture.rule
    spans = [span for name in rule.parameters if (span := parameters[name].span)]
    if len(spans) == len(rule.parameters):
        steps = [span.step for span in spans]
        are_alike = min(span.width for span in spans) >= _FEW_AMOUNTS * max(steps)
        if are_alike and without_noise(rule.total / min(steps)).is_integer():
            return None
    return rule.parameters[-1]


def making_up(mixture: Mixture, parameters: Mapping[str, Parameter], choices: Choices) -> Choices:
    """The last ingredient takes whatever makes up the total, within its range."""
    rule = mixture.rule
    *others, last = (parameters[name] for name in rule.parameters)
    if not last.numeric or not follower(mixture, parameters):
        return {}
    fewer = thinned(Sum(rule.parameters[:-1], rule.total, at_most=True), parameters, choices)
    choices = {**choices, **fewer}
    low, high = min(last.spellings), max(last.spellings)
    if len(others) == 1 or last.name in mixture.left_blank:
        low = min(0, low)
    if len(others) == 1:
        high = math.inf
    amounts = [[other.amount(level) or 0 for level in choices[other.name]] for other in others]
    sums = np.array([rule.total], dtype=float)
    for step, own in enumerate(amounts):
        check_cases(len(sums) * len(own), rule.parameters)
        sums = np.unique(np.subtract.outer(sums, own).round(10))
        least_to_come = sum(min(later, default=0) for later in amounts[step + 1 :])
        sums = sums[sums - least_to_come >= low - 1e-9]
    # What only the rounding of the others leaves over is too little to weigh.
    crumb = min([2.5 * mixture.rounding, *(amount for amount in last.spellings if amount > 0)])
    rests = [rest for rest in sums.tolist() if low <= rest <= high and not 0 < rest < crumb]
    if _is_vast(rule.parameters[:-1], choices):
        rests = _roundest(rests)
    return {**fewer, last.name: _levels(last, rests)}


def settled(
    mixtures: Iterable[Mixture], parameters: Sequence[Parameter], row: Conditions
) -> Conditions:
    """A run as it would be suggested: with 0 for a blank, and with the exact totals."""
    for mixture in mixtures:
        row = _settled(mixture, parameters, row)
    return row


def _settled(mixture: Mixture, parameters: Sequence[Parameter], row: Conditions) -> Conditions:
    parts = {i: p for i, p in enumerate(parameters) if p.name in mixture.rule.parameters}
    amounts = [parameter.amount(row[index]) or 0 for index, parameter in parts.items()]
    miss = round(mixture.rule.total - sum(amounts), 9)
    if abs(miss) > mixture.rounding:
        return row
    levels = list(row)
    for index, parameter in parts.items():
        if row[index] == BLANK and parameter.name in mixture.left_blank:
            levels[index] = parameter.level_at(0)
    if miss:
        last = max(index for index, amount in zip(parts, amounts, strict=True) if amount)
        levels[last] = parts[last].level_at(round((parts[last].amount(row[last]) or 0) + miss, 9))
    return tuple(levels)


def _is_vast(names: Iterable[str], choices: Choices) -> bool:
    return math.prod(len(choices[name]) for name in names) > MAX_COMBINATIONS


def _roundest(amounts: list[float]) -> list[float]:
    """Of too many amounts, those with the fewest decimals."""
    for decimals in range(9, -6, -1):
        if len(amounts) > _MOST_RESTS:
            amounts = [each for each in amounts if round(each, decimals) == each] or amounts
    return amounts


def _levels(parameter: Parameter, amounts: Iterable[float]) -> tuple[str, ...]:
    return tuple(filter(parameter.is_usable, map(parameter.level_at, sorted(amounts))))
