"""Which rows count, and which may be suggested: hidden and struck ones, blank ones, pairings."""

from collections.abc import Iterator
from dataclasses import replace

from gollum_core.campaign.edits.rules import keep_tie
from gollum_core.campaign.edits.setup import set_blank_rows
from gollum_core.campaign.questions.question import Option, Question, choices_of
from gollum_core.campaign.results.numbers import read_results
from gollum_core.campaign.space.inferred_rules import ties_of
from gollum_core.campaign.state import Run, State, places
from gollum_core.utils.wording import counted, shortened

_ASKED = {
    "hidden": ("hidden rows", "The workbook hides {}, perhaps by a filter."),
    "struck through": ("struck rows", "The workbook has {} struck through."),
    "partly struck through": ("struck cells", "The workbook has a cell struck through in {}."),
}
_LABELS = {"exclude": "No, leave them out", "use": "Yes, use them like the others"}
_MOST_SHOWN = 5


def about_marked(state: State) -> Iterator[Question]:
    for mark, (key, text) in _ASKED.items():
        if runs := _marked(state, mark):
            yield Question(
                key,
                f"{text.format(places(runs, 12))} Are those rows to be used?",
                choices_of(_LABELS, _settle, mark, key),
                state.setup.answers.get(key),
                tuple(_line(state, run) for run in runs[:_MOST_SHOWN]),
            )


def _marked(state: State, mark: str) -> list[Run]:
    rows = {number for number, how in state.setup.marked_rows.items() if how == mark}
    return [run for run in state.runs if run.sheet_row in rows] if rows else []


def _line(state: State, run: Run) -> str:
    names = [*state.setup.named("parameter"), *state.setup.measured_aims()]
    cells = ", ".join(f"{name} {run.cells[name]}" for name in names if run.cells.get(name))
    return f"Row {run.sheet_row}: {shortened(cells, 160)}"


def _settle(state: State, mark: str, key: str, word: str) -> State:
    # A first “use” leaves alone a run that was excluded for another reason.
    if word != state.setup.answers.get(key, "use"):
        runs = [replace(run, excluded=word == "exclude") for run in _marked(state, mark)]
        state = read_results(state.with_runs(runs))
    return state.with_answer(key, word)


def about_candidates(state: State) -> Iterator[Question]:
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
