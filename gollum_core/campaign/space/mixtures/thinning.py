"""Fewer settings of the ranges in a sum, where all of them would add up in too many ways.

Only the sample of candidates is drawn from these. A pick can still have any setting.
"""

import math
from collections.abc import Mapping, Sequence

from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.levels.spans import round_settings
from gollum_core.campaign.records.plans import Sum

_MOST_CASES = 60_000
_MOST_STEPS = (200, 100, 50, 20, 10)


def balancing(parts: Sequence[Parameter], choices: Mapping[str, Sequence[str]]) -> str:
    """The name of the part that can best make up a total, or a blank where no range varies.

    That is the widest range, unless the last part's choices were worked out for this.
    """
    widths = {p.name: p.span.width for p in parts if p.span and len(choices[p.name]) > 1}
    if widths and not set(choices[parts[-1].name]) <= set(parts[-1].choices):
        return parts[-1].name
    return max(widths, key=widths.__getitem__, default="")


def thinned(
    rule: Sum, parameters: Mapping[str, Parameter], choices: Mapping[str, Sequence[str]]
) -> dict[str, tuple[str, ...]]:
    """The parts that get fewer choices. The one that makes up the total keeps all."""
    parts = [parameters[name] for name in rule.parameters]
    whole = balancing(parts, choices)
    others = [part for part in parts if part.name != whole]
    fewer: dict[str, tuple[str, ...]] = {}
    for most in _MOST_STEPS if whole else ():
        if _cases(rule, others, {**choices, **fewer}, len(choices[whole])) <= _MOST_CASES:
            break
        for part in others:
            if part.span and len(choices[part.name]) > most:
                kept = set(map(part.level_at, round_settings(part.span, most)))
                fewer[part.name] = tuple(each for each in choices[part.name] if each in kept)
    return fewer


def _cases(
    rule: Sum, others: Sequence[Parameter], choices: Mapping[str, Sequence[str]], last: int
) -> float:
    """About how many ways there are from one part's subtotals to the next one's, in all."""
    cases, subtotals, reach, finest = 0.0, 1.0, 0.0, math.inf
    for part in others:
        own = choices[part.name]
        cases += subtotals * len(own)
        subtotals *= len(own)
        if part.span and len(own) > 1:
            reach += part.span.width
            finest = min(finest, part.span.width / (len(own) - 1))
            subtotals = min(subtotals, 1 + min(reach, abs(rule.total) or reach) / finest)
    return cases + subtotals * (last if rule.at_most else 1)
