"""Levels that teach the model, and that no chemist wants suggested."""

import re
from collections.abc import Mapping, Sequence

from gollum_core.campaign.deviations.layout import Varied
from gollum_core.campaign.results.numbers import rule_of
from gollum_core.campaign.state import State
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.results import is_no_reaction

_NEXT_TO_NOTHING = 0.1
"""As a share of the best result."""
_VAGUE = re.compile(
    r"\b(others?|another|various|different|several|alternative|or|etc)\b(?!-)"
    r"|\b(solvents|bases|ligands|catalysts|acids|salts|sources|additives|oxidants|reductants"
    r"|amines|phosphines|metals)\b",
    re.IGNORECASE,
)
"""Words for a group of reagents, which nobody can weigh out."""


def gave_something(state: State, rows: Sequence[Mapping[str, str]]) -> list[bool]:
    """For each row of typed results, whether it shows that the reaction ran."""
    goal = state.setup.goal
    measures = [name for name in state.setup.named("result") if headers.names_yield(name)][:1]
    if not measures and goal.direction == "max":
        measures = [goal.result]
    if not measures:
        typed = (row.get(goal.result, "") for row in rows)
        rule = rule_of(state, goal.result)
        return [rule.value(text) is not None and not is_no_reaction(text) for text in typed]
    rule = rule_of(state, measures[0])
    least = _NEXT_TO_NOTHING * max(state.values(measures[0]), default=0)
    values = (rule.value(row.get(measures[0], "")) for row in rows)
    return [value is not None and value > least for value in values]


def unwanted(column: Varied, worked: Sequence[bool]) -> list[str]:
    """Controls that never gave anything, and the likes of `other solvents`."""
    useful = {cell for cell, flag in zip(column.cells, worked, strict=True) if flag}
    return [
        level
        for level in dict.fromkeys(column.cells)
        if level in column.controls - useful or (level != column.standard and _VAGUE.search(level))
    ]
