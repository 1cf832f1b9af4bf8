"""Which result to improve, and which way."""

from collections.abc import Iterator
from functools import partial

from gollum_core.campaign.edits.columns import set_role
from gollum_core.campaign.edits.goals import set_goal, set_result
from gollum_core.campaign.edits.parameters import add_result
from gollum_core.campaign.edits.start import USUAL_RESULT
from gollum_core.campaign.questions.question import Choice, Question
from gollum_core.campaign.records.plans import Direction, Goal
from gollum_core.campaign.records.state import State
from gollum_core.sheets.cells import headers


def questions(state: State) -> Iterator[Question]:
    setup = state.setup
    names = [column.name for column in setup.columns]
    if setup.goal_candidates:
        choices = [
            Choice(name, name, partial(set_result, result=name))
            for name in names
            if name in setup.goal_candidates
        ]
        if not headers.names_result(setup.goal.result) and not {USUAL_RESULT, "none"} & {*names}:
            choices.append(
                Choice("none", "None of these: there are no results yet", _without_results)
            )
        yield Question(
            "goal", "Which column holds the result to improve?", tuple(choices), option="target"
        )
    elif setup.direction_is_guess:
        yield Question(
            "direction",
            f"Should “{setup.goal.result}” be as high or as low as possible?",
            (
                Choice("max", "As high as possible", partial(_aimed, direction="max")),
                Choice("min", "As low as possible", partial(_aimed, direction="min")),
            ),
            option="target",
        )


def _aimed(state: State, direction: Direction) -> State:
    return set_goal(state, Goal(state.setup.goal.result, direction))


def _without_results(state: State) -> State:
    guess = state.setup.goal.result
    state = set_result(add_result(state, USUAL_RESULT), USUAL_RESULT)
    return set_role(state, guess, "parameter" if state.values(guess) else "ignored")
