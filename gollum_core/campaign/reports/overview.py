"""A campaign in a few lines: what is improved by changing what, and what is left out."""

from collections import defaultdict
from dataclasses import dataclass

from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.records.setup import Column, Setup
from gollum_core.campaign.roles.wording import about_column
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.utils.wording import counted, listing, shortened

_MOST_NAMES = 3
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Summary:
    aims: tuple[tuple[str, str, str], ...]
    """For each goal its verb, its result and any value to hit. Empty while that is a guess."""
    parameters: tuple[str, ...]
    measured: tuple[str, ...]
    left_out: tuple[str, ...]
    """Phrases such as `vial (an identifier)`."""


def summary_of(setup: Setup) -> Summary:
    """Columns in doubt are in none of its lists, since their questions follow."""
    goals = [] if setup.goal_candidates else setup.goals()
    aimed = {goal.result for goal in goals}
    sure = [c for c in setup.columns if not c.doubt and c.name not in aimed]
    return Summary(
        tuple(_aim(goal, setup.direction_is_guess and goal == setup.goal) for goal in goals),
        tuple(c.name for c in sure if c.role == "parameter"),
        tuple(c.name for c in sure if c.role == "result"),
        _left_out([column for column in sure if column.role == "ignored"]),
    )


def _aim(goal: Goal, is_guess: bool) -> tuple[str, str, str]:
    if goal.target is not None:
        return "bring", goal.result, f" to {write_number(goal.target)}"
    if is_guess:
        return "improve", goal.result, ""
    return "raise" if goal.sign > 0 else "lower", goal.result, ""


def _left_out(columns: list[Column]) -> tuple[str, ...]:
    groups = defaultdict(list)
    for column in columns:
        if column.constant is not None:
            groups["the same in every run"].append(column)
        elif column.follows or column.formula:
            groups["decided by the parameters"].append(column)
        else:
            groups[about_column(column)].append(column)
    phrases = []
    for about, own in groups.items():
        names = listing((shortened(column.name, _LONGEST_NAME) for column in own), _MOST_NAMES)
        # These are carried into every export, so nothing is lost with them.
        carried = own[0].constant is not None or own[0].follows or own[0].formula
        if carried and len(own) > _MOST_NAMES:
            names = counted(len(own), "column")
        phrases.append(f"{names} ({about})")
    return tuple(phrases)
