"""Rules on combinations: what they mean, and how they read."""

from collections.abc import Iterable, Sequence

from gollum_core.campaign.columns.parameters import Parameter
from gollum_core.campaign.records.plans import AtMost, Clause, Rule, Sum
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.utils.wording import listing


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


def describe(rule: Rule) -> str:
    if isinstance(rule, AtMost):
        return f"At most {rule.count} of {', '.join(rule.parameters)}"
    if isinstance(rule, Sum):
        relation = "is at most" if rule.at_most else "is"
        return f"{' + '.join(rule.parameters)} {relation} {write_number(rule.total)}"
    return "No " + " with ".join(map(_describe_clause, rule.clauses))


def _describe_clause(clause: Clause) -> str:
    name, negated = clause.parameter, clause.negated
    if clause.levels:
        which = listing((level or "blank" for level in clause.levels), 8).replace(", ", " or ")
        return f"{name} other than {which}" if negated else f"{name} {which}"
    low, high = (None if n is None else write_number(n) for n in (clause.lowest, clause.highest))
    if low and high:
        return f"{name} {'outside' if negated else 'from'} {low} to {high}"
    if low:
        return f"{name} below {low}" if negated else f"{name} {low} or above"
    return f"{name} above {high}" if negated else f"{name} {high} or below"


def can_be_left_out(parameter: Parameter) -> bool:
    return not all(map(parameter.is_present, parameter.levels))
