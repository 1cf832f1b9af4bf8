"""What the columns are, where the sheet leaves that open: first the goal, and then the others."""

from collections.abc import Iterator, Sequence
from typing import Literal

from gollum_core.campaign.edits.columns import meant_cells, set_role
from gollum_core.campaign.edits.goals import set_direction, set_result
from gollum_core.campaign.edits.new_campaign import USUAL_RESULT
from gollum_core.campaign.edits.parameters import add_result
from gollum_core.campaign.questions.question import Choice, Question, choices_of
from gollum_core.campaign.records.setup import Column, Doubt
from gollum_core.campaign.roles.derived_columns import is_free_setting
from gollum_core.campaign.state import State
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.amounts import holds_numbers
from gollum_core.utils.wording import listing, shortened

_TEXTS: dict[Doubt, str] = {
    "set or measured": "Did you set {column}, or did you measure it?",
    "set or bookkeeping": "Is {column} something that you set, or only bookkeeping?",
    "set or worked out": "{column} seems to follow from other amounts. Do you set it on its own?",
}
_LABELS = {
    "parameter": "I set it, so vary it",
    "result": "I measured it",
    "ignored": "Leave it out",
}
_LABELS_FOR_ALL = {
    "parameter": "I set them all",
    "result": "I measured them all",
    "each": "Some of each",
}
_LABELS_FOR_SET = {"apart": "Yes, suggest new combinations", "together": "No, they belong together"}
_ALL = "roles"
_MOST_ONE_BY_ONE = 2
_DIRECTIONS = {"max": "As high as possible", "min": "As low as possible"}


def about_goal(state: State) -> Iterator[Question]:
    setup = state.setup
    names = [column.name for column in setup.columns]
    if setup.goal_candidates:
        choices = choices_of({n: n for n in names if n in setup.goal_candidates}, set_result)
        if not headers.names_result(setup.goal.result) and not {USUAL_RESULT, "none"} & {*names}:
            none = Choice("none", "None of these: there are no results yet", _without_results)
            choices = (*choices, none)
        yield Question(
            "goal", "Which column holds the result to improve?", choices, option="target"
        )
    elif setup.direction_is_guess:
        yield Question(
            "direction",
            f"Should “{setup.goal.result}” be as high or as low as possible?",
            choices_of(_DIRECTIONS, set_direction),
            option="target",
        )


def _without_results(state: State) -> State:
    guess = state.setup.goal.result
    state = set_result(add_result(state, USUAL_RESULT), USUAL_RESULT)
    return set_role(state, guess, "parameter" if state.values(guess) else "ignored")


def about_roles(state: State) -> Iterator[Question]:
    doubtful = [column for column in state.setup.columns if column.doubt]
    measurable = [column.name for column in doubtful if column.doubt == "set or measured"]
    if len(measurable) > _MOST_ONE_BY_ONE and _ALL not in state.setup.answers:
        text = f"Did you set or measure {_quoted(measurable)}?"
        choices = choices_of(_LABELS_FOR_ALL, _set_all, measurable)
        yield Question(_ALL, text, choices, option="parameters")
        doubtful = [column for column in doubtful if column.name not in measurable]
    for column in doubtful:
        if column.doubt == "together or apart":
            yield _about_set(state, column)
        elif column.doubt:
            yield _about_one(state, column.name, column.doubt)


def _about_one(state: State, name: str, doubt: Doubt) -> Question:
    cells = list(dict.fromkeys(filter(None, (run.cells.get(name) for run in state.runs[:50]))))
    examples = [shortened(cell, 20) for cell in cells[:3]]
    if len(cells) > 3:
        examples.append("…")
    labels = dict(_LABELS)
    if doubt != "set or measured":
        del labels["result"]
    text = _TEXTS[doubt].format(column=f"“{name}” ({', '.join(examples)})")
    choices = choices_of(labels, set_role, name)
    return Question(f"role of {name}", text, choices, option="parameters")


def _set_all(
    state: State, names: Sequence[str], word: Literal["parameter", "result", "each"]
) -> State:
    if word == "each":
        return state.with_answer(_ALL, word)
    for name in names:
        state = set_role(state, name, word)
    return state


def _about_set(state: State, owner: Column) -> Question:
    followers = [c.name for c in state.setup.columns if c.follows == owner.name]
    if owner.numeric or headers.may_name_recipe(owner.name):
        amounts = [name for name in followers if holds_numbers(name, meant_cells(state, name))]
    else:
        # A reagent's other numbers describe it.
        amounts = [name for name in followers if is_free_setting(name)]
    return Question(
        f"columns with {owner.name}",
        f"In this sheet, “{owner.name}” decides {_quoted(amounts)}. Can each be set on its own?",
        choices_of(_LABELS_FOR_SET, _settle_set, owner, amounts),
        option="parameters",
    )


def _settle_set(state: State, owner: Column, amounts: Sequence[str], word: str) -> State:
    if word == "apart":
        state = _set_all(state, amounts, "parameter")
        if headers.may_name_recipe(owner.name) and not owner.numeric:
            return set_role(state, owner.name, "ignored")
    return set_role(state, owner.name, "parameter")


def _quoted(names: Sequence[str]) -> str:
    return listing((f"“{name}”" for name in names), 12)
