"""What rules mean, and the combinations that they allow in each group of parameters."""

import math
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.records.plans import AtMost, Clause, Exclusion, Rule, Sum
from gollum_core.campaign.space.counting import Combinations, Places, Step, spans_of
from gollum_core.errors import InputError
from gollum_core.utils.grouping import grouped
from gollum_core.utils.wording import listing

MAX_COMBINATIONS = 5_000_000
_TOLERANCE = 1e-9

Numbers = NDArray[np.float64]


def check_cases(cases: int, names: Sequence[str]) -> None:
    if cases > MAX_COMBINATIONS:
        raise InputError(
            f"The rules and links on {listing(names, 12)} leave more than {MAX_COMBINATIONS:,} "
            "cases to check, which is the limit. Use fewer levels, or rounder amounts."
        )


def combinations_by_group(
    parameters: Sequence[Parameter],
    choices: Sequence[Sequence[str]],
    rules: Sequence[Rule],
    last: Collection[str] = (),
) -> list[Combinations]:
    """The parameters in `last` are joined after the others of their groups."""
    groups = [{parameter.name} for parameter in parameters]
    for rule in rules:
        joined = set().union(*(group for group in groups if group & set(rule.parameters)))
        groups = [group for group in groups if not group & joined] + [joined]
    members = sorted([i for i, p in enumerate(parameters) if p.name in group] for group in groups)
    for indices in members:
        indices.sort(key=lambda index: parameters[index].name in last)
    return [_combinations(indices, parameters, choices, rules) for indices in members]


def _combinations(
    indices: list[int],
    parameters: Sequence[Parameter],
    choices: Sequence[Sequence[str]],
    rules: Sequence[Rule],
) -> Combinations:
    """Join one parameter at a time, and drop at once what can no longer obey.

    A parameter's `table` of `value_for` is classes × rules, and `subtotals` is beginnings × rules.
    """
    own = [parameters[index] for index in indices]
    rules = [rule for rule in rules if rule.parameters[0] in {p.name for p in own}]
    classes, values = [], []
    for index, parameter in zip(indices, own, strict=True):
        effects = (tuple(value_for(r, parameter, level) for r in rules) for level in choices[index])
        alike = grouped(zip(effects, choices[index], strict=True))
        classes.append(list(alike.values()))
        values.append(np.array(list(alike), dtype=float).reshape(len(alike), len(rules)))
    if not all(classes):
        nowhere = np.zeros(0, dtype=np.intp)
        return Combinations(indices, classes, [Step(nowhere, nowhere, nowhere)] * len(own))

    steps, subtotals = [], np.zeros((1, len(rules)))
    for place, table in enumerate(values):
        least, most = np.zeros((2, len(rules)))
        for later in values[place + 1 :]:
            least, most = least + later.min(axis=0), most + later.max(axis=0)
        order, starts, ends = _within_reach(rules, subtotals + least, subtotals + most, table)
        check_cases(int((ends - starts).sum()), [parameter.name for parameter in own])
        sources, places = spans_of(starts, ends)
        added, keep = order[places], np.ones(len(sources), dtype=bool)
        for r, rule in enumerate(rules):
            totals = subtotals[sources, r] + table[added, r]
            keep &= _can_obey(rule, totals + least[r], totals + most[r])
        ways = np.flatnonzero(keep)[np.lexsort((added[keep], sources[keep]))]
        step, subtotals = _step(rules, subtotals, table, sources[ways], added[ways], most)
        steps.append(step)
    return Combinations(indices, classes, _without_dead_ends(steps))


def _within_reach(
    rules: Sequence[Rule], least: Numbers, most: Numbers, table: Numbers
) -> tuple[Places, Places, Places]:
    """An order of the classes and, for each subtotal, the span of it that a fixed sum leaves."""
    for r, rule in enumerate(rules):
        if is_exact(rule) and np.ptp(table[:, r]):
            order, (low, high) = table[:, r].argsort(), _bounds(rule)
            starts = table[order, r].searchsorted(low - most[:, r])
            return order, starts, table[order, r].searchsorted(high - least[:, r], "right")
    return np.arange(len(table)), np.full(len(least), 0), np.full(len(least), len(table))


def _step(
    rules: Sequence[Rule],
    subtotals: Numbers,
    table: Numbers,
    sources: Places,
    added: Places,
    most_to_come: Numbers,
) -> tuple[Step, Numbers]:
    """The step with these ways, and the different subtotals that they lead to."""

    def reached(r: int, ways: Places) -> Numbers:
        totals: Numbers = (subtotals[sources[ways], r] + table[added[ways], r]).round(11)
        low, high = _bounds(rules[r])
        # Once a rule is sure to hold, its subtotal no longer matters.
        if low == -math.inf:
            totals[totals + most_to_come[r] <= high] = -math.inf
        return totals

    every_way = np.arange(len(sources))
    targets, firsts = np.zeros_like(every_way), every_way[:1]
    for r in range(len(rules)):
        codes = np.unique(reached(r, every_way), return_inverse=True)[1]
        merged = targets * len(sources) + codes
        _, firsts, targets = np.unique(merged, return_index=True, return_inverse=True)
    after = np.array([reached(r, firsts) for r in range(len(rules))])
    return Step(sources, added, targets), after.reshape(len(rules), len(firsts)).T


def _without_dead_ends(steps: Sequence[Step]) -> list[Step]:
    """All ways of the last step obey the rules, and so have one end."""
    kept = [Step(steps[-1].sources, steps[-1].classes, np.zeros_like(steps[-1].targets))]
    for step in steps[-2::-1]:
        goes_on = np.isin(step.targets, kept[-1].sources)
        kept.append(Step(step.sources[goes_on], step.classes[goes_on], step.targets[goes_on]))
    return kept[::-1]


def in_force(rules: Iterable[Rule], parameters: Sequence[Parameter]) -> tuple[Rule, ...]:
    """A rule waits while any of its columns is no parameter."""
    names = {parameter.name for parameter in parameters}
    return tuple(rule for rule in rules if rule.parameters and set(rule.parameters) <= names)


def value_for(rule: Rule, parameter: Parameter, level: str) -> float:
    """What a level adds to a sum or a count, or how many of an exclusion's clauses it meets."""
    if isinstance(rule, AtMost):
        return parameter.name in rule.parameters and parameter.is_present(level)
    if isinstance(rule, Sum):
        return (parameter.amount(level) or 0.0) if parameter.name in rule.parameters else 0.0
    return sum(_meets(c, parameter, level) for c in rule.clauses if c.parameter == parameter.name)


def _meets(clause: Clause, parameter: Parameter, level: str) -> bool:
    if clause.levels:
        return (level in map(parameter.level, clause.levels)) != clause.negated
    amount = parameter.amount(level)
    return amount is not None and clause.covers(amount) != clause.negated


def is_exact(rule: Rule) -> bool:
    return isinstance(rule, Sum) and not rule.at_most


def _bounds(rule: Rule) -> tuple[float, float]:
    """The range that the sum of `value_for` over all parameters has to lie in."""
    if isinstance(rule, Exclusion):
        return -math.inf, len(rule.clauses) - 1
    if isinstance(rule, AtMost):
        return -math.inf, rule.count
    slack = _TOLERANCE * max(1, math.fabs(rule.total))
    return -math.inf if rule.at_most else rule.total - slack, rule.total + slack


def _can_obey(rule: Rule, least: Numbers, most: Numbers) -> NDArray[np.bool_]:
    low, high = _bounds(rule)
    return (least <= high) & (most >= low)


def obey(
    parameters: Sequence[Parameter], rows: Sequence[Conditions], rules: Sequence[Rule]
) -> NDArray[np.bool_]:
    obeys = np.ones(len(rows), dtype=bool)
    for rule in rules:
        totals, names = np.zeros(len(rows)), set(rule.parameters)
        for index, parameter in enumerate(parameters):
            if parameter.name in names:
                levels = [row[index] for row in rows]
                values = {level: value_for(rule, parameter, level) for level in set(levels)}
                totals += [values[level] for level in levels]
        obeys &= _can_obey(rule, totals, totals)
    return obeys
