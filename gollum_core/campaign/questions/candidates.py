"""What may be suggested: the sheet's rows without a result, and the pairings that it lacks."""

from collections.abc import Iterator

from gollum_core.campaign.edits.setup import set_blank_rows
from gollum_core.campaign.questions.question import Option, Question, choices_of
from gollum_core.campaign.space.inferred_rules import keep_tie, ties_of
from gollum_core.campaign.state import State
from gollum_core.utils.wording import counted


def questions(state: State) -> Iterator[Question]:
    if rows := state.blank_rows:
        yield Question(
            "blank rows",
            f"The sheet has {counted(len(rows), 'row')} without a result. What are they?",
            choices_of(BLANK_ROWS.labels, set_blank_rows),
            state.setup.blank_rows,
            option=BLANK_ROWS.name,
            usual="candidates",
        )
    answers = {key: "exclude" if kept else "offer" for key, kept in state.setup.kept_ties.items()}
    for tie in ties_of(state):
        if tie.is_question:
            yield Question(
                f"pairings of {tie.key}",
                f"{tie.text} Can they be run?",
                choices_of(ABSENT_PAIRS.labels, _set_pairings, tie.key),
                answers.get(tie.key),
                option=ABSENT_PAIRS.name,
                usual="exclude",
            )


def _set_pairings(state: State, key: str, word: str) -> State:
    return keep_tie(state, key, word == "exclude")


def _set_all_pairings(state: State, word: str) -> State:
    """The usual word leaves the questions open, so that the script is told what was left out."""
    if word == "exclude" or state.setup.goal_candidates:
        return state
    for tie in ties_of(state):
        if tie.is_question and tie.key not in state.setup.kept_ties:
            state = _set_pairings(state, tie.key, word)
    return state


BLANK_ROWS = Option(
    "blank_rows",
    {
        "candidates": "Candidates: suggest only from these rows",
        "running": "Under way: I am running these, so suggest others",
    },
    "Rows without a result are",
    set_blank_rows,
)
ABSENT_PAIRS = Option(
    "absent_pairs",
    {"exclude": "No, leave them out", "offer": "Yes, suggest them too"},
    "Absent pairs are to",
    _set_all_pairings,
)
