"""What may be suggested: the sheet's rows without a result, and the pairings that it lacks."""

from collections.abc import Iterator
from functools import partial

from gollum_core.campaign.columns.parameters import parameters_of
from gollum_core.campaign.edits.setup import set_blank_rows
from gollum_core.campaign.questions.question import Choice, Question
from gollum_core.campaign.records.setup import BlankRows
from gollum_core.campaign.records.state import State
from gollum_core.campaign.space.inferred_rules import keep_tie, ties_of
from gollum_core.utils.wording import counted

_BLANK_ROWS: dict[BlankRows, str] = {
    "candidates": "Candidates: suggest only from these rows",
    "running": "Under way: I am running these, so suggest others",
}


def questions(state: State) -> Iterator[Question]:
    if rows := state.blank_rows():
        yield Question(
            "blank rows",
            f"The sheet has {counted(len(rows), 'row')} without a result. What are they?",
            tuple(
                Choice(word, label, partial(set_blank_rows, meaning=word))
                for word, label in _BLANK_ROWS.items()
            ),
            state.setup.blank_rows,
            option="blank_rows",
            usual="candidates",
        )
    for tie in ties_of(state, parameters_of(state)):
        if tie.is_question:
            keep = partial(keep_tie, key=tie.key)
            yield Question(
                f"pairings of {tie.key}",
                f"{tie.text} Can they be run?",
                (
                    Choice("exclude", "No, leave them out", partial(keep, kept=True)),
                    Choice("offer", "Yes, suggest them too", partial(keep, kept=False)),
                ),
                {True: "exclude", False: "offer", None: None}[state.setup.kept_ties.get(tie.key)],
                option="absent_pairs",
                usual="exclude",
            )
