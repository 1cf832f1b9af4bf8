"""Adding and removing rules on combinations."""

import math
from collections.abc import Iterable, Mapping

from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.records.plans import AtMost, Clause, Exclusion, Rule, Sum
from gollum_core.campaign.state import State
from gollum_core.errors import InputError
from gollum_core.utils.wording import listing


def add_rule(state: State, rule: Rule) -> State:
    parameters = {name: state.parameter(name) for name in rule.parameters}
    if isinstance(rule, Sum):
        _check_sum(rule, parameters)
    elif isinstance(rule, AtMost):
        _check_count(rule, parameters)
    elif not rule.clauses:
        raise InputError("Choose at least one parameter, and what to exclude of it.")
    else:
        for clause in rule.clauses:
            _check_clause(clause, parameters[clause.parameter])
    return with_rules(state, [*state.setup.rules(), rule])


def _check_sum(rule: Sum, parameters: Mapping[str, Parameter]) -> None:
    if len(set(rule.parameters)) < 2 or not math.isfinite(rule.total):
        raise InputError("A sum takes two or more parameters, and a total.")
    if labels := [name for name in rule.parameters if not parameters[name].numeric]:
        raise InputError(f"“{labels[0]}” does not hold amounts, so it cannot be in a sum.")
    units = {parameters[name].measured_in for name in rule.parameters} - {""}
    if len(units) > 1:
        raise InputError(f"The parts of a sum need one unit, not {listing(sorted(units))}.")


def _check_count(rule: AtMost, parameters: Mapping[str, Parameter]) -> None:
    if rule.count not in range(1, len(set(rule.parameters))):
        raise InputError(
            "Choose two or more ingredients, and allow at least one of them but not all."
        )
    for name in rule.parameters:
        if all(map(parameters[name].is_present, parameters[name].levels)):
            mend = (
                "Start its range at 0" if parameters[name].span else "Add 0 or “none” to its levels"
            )
            raise InputError(f"“{name}” is in every run. {mend} first.")


def _check_clause(clause: Clause, parameter: Parameter) -> None:
    name, low, high = parameter.name, clause.lowest, clause.highest
    for level in clause.levels:
        if parameter.level(level) not in parameter.levels and parameter.number(level) is None:
            raise InputError(f"“{name}” has no level “{level}”.")
    if not clause.levels and low is None and high is None:
        raise InputError(f"Say which levels of “{name}” to exclude.")
    if low is not None and high is not None and low > high:
        raise InputError(f"The range of “{name}” ends below its start.")
    if not clause.levels and all(parameter.amount(level) is None for level in parameter.levels):
        raise InputError(f"“{name}” does not hold amounts, so it has no range.")


def remove_rule(state: State, rule: Rule) -> State:
    return with_rules(state, [each for each in state.setup.rules() if each != rule])


def keep_tie(state: State, key: str, kept: bool) -> State:
    return state.with_setup(kept_ties={**state.setup.kept_ties, key: kept})


def forget_rejected(state: State) -> State:
    return state.with_setup(rejected=())


def with_rules(state: State, rules: Iterable[Rule]) -> State:
    """These take the place of all the chemist's rules."""
    distinct = dict.fromkeys(rules)
    return state.with_setup(
        exclusions=tuple(rule for rule in distinct if isinstance(rule, Exclusion)),
        sums=tuple(rule for rule in distinct if isinstance(rule, Sum)),
        at_most=tuple(rule for rule in distinct if isinstance(rule, AtMost)),
    )
