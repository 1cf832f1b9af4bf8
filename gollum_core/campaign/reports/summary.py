"""A campaign in a few lines: what is improved by changing what, and what is left out.

`summary_of` is for the card of the Data page, and `summary_lines` for a script's log.
"""

from dataclasses import dataclass

from gollum_core.campaign.levels.spans import range_in_words
from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.records.setup import Column, ColumnKind, Setup
from gollum_core.campaign.reports.data_checks import findings
from gollum_core.campaign.space.candidates import space_of
from gollum_core.campaign.space.inferred_rules import active_ties, made_up_by_others
from gollum_core.campaign.state import State
from gollum_core.campaign.template import parse_template
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.utils.grouping import grouped
from gollum_core.utils.wording import counted, listing, shortened

_MOST_NAMES = 3
_LONGEST_NAME = 60
_ABOUT: dict[ColumnKind, str] = {
    "chosen": "as chosen",
    "not chosen": "not chosen",
    "varies": "varies",
    "measured": "measured",
    "structure": "SMILES of {owner}",
    "follows": "follows from {owner}",
    "mostly follows": "in nearly all runs, follows from {owner}",
    "worked out": "worked out from {sources}",
    "constant": "the same in every run",
    "nearly constant": "all but the same in every run",
    "identifier": "an identifier",
    "bookkeeping": "bookkeeping",
    "notes": "notes",
    "dates": "dates",
    "prediction": "a prediction",
    "metadata": "marked as metadata",
    "reaction": "the whole reaction",
    "deviations": "spread over columns of its own",
    "empty": "empty",
}


def about_column(column: Column) -> str:
    sources = ", ".join(column.formula.columns) if column.formula else "another column"
    return _ABOUT[column.kind].format(owner=column.follows, sources=sources)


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
    def why(column: Column) -> str:
        if column.constant is not None:
            return "the same in every run"
        if column.follows or column.formula:
            return "decided by the parameters"
        return about_column(column)

    phrases = []
    for about, own in grouped((why(column), column) for column in columns).items():
        names = listing((shortened(column.name, _LONGEST_NAME) for column in own), _MOST_NAMES)
        # These are carried into every export, so nothing is lost with them.
        carried = own[0].constant is not None or own[0].follows or own[0].formula
        if carried and len(own) > _MOST_NAMES:
            names = counted(len(own), "column")
        phrases.append(f"{names} ({about})")
    return tuple(phrases)


def summary_lines(state: State) -> list[str]:
    """The goal, the candidates, the findings, and what is not used."""
    setup, parameters = state.setup, state.parameters
    space = space_of(state)
    goals, ties = setup.describe_goals(), active_ties(state)
    if setup.goal_candidates or setup.direction_is_guess:
        goals = "The goal is not settled. It would be learned"
    lines = [
        f"{goals} from {counted(len(state.values()), 'result')}, "
        f"over {listing(setup.named('parameter'), 20) or 'no parameter, since none varies'}.",
        *([space.describe()] if parameters else []),
        *(f"{tie.text} Suggestions keep to that." for tie in ties),
        *findings(state),
    ]
    if unused := [
        f"{c.name} ({about_column(c)})"
        for c in setup.columns
        if c.role in ("ignored", "result") and c.name not in setup.aimed() and not c.doubt
    ]:
        lines.append(f"Not used by the model: {listing(unused, 40)}.")
    making_up = made_up_by_others(state)
    for parameter in parameters:
        if parameter.measured and space.listed is None and parameter.name not in making_up:
            span, unit = parameter.span, parameter.measured_in
            how = range_in_words(span, unit) if span else f"from {listing(parameter.choices, 12)}"
            lines.append(f"Suggesting “{parameter.name}” {how}.")
    if setup.template and (left_out := parse_template(setup).left_out(parameters)):
        lines.append(f"The template leaves out {listing(left_out)}.")
    return lines
