"""Which result to improve, and which way."""

from collections.abc import Iterator

from gollum_core.campaign.edits.columns import set_role
from gollum_core.campaign.edits.goals import set_direction, set_result
from gollum_core.campaign.edits.parameters import add_result
from gollum_core.campaign.edits.start import USUAL_RESULT
from gollum_core.campaign.questions.question import Choice, Question, choices_of
from gollum_core.campaign.state import State
from gollum_core.sheets.cells import headers

_DIRECTIONS = {"max": "As high as possible", "min": "As low as possible"}


def questions(state: State) -> Iterator[Question]:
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
