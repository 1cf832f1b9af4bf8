"""Whether to use the rows that a workbook has hidden or struck through."""

from collections.abc import Iterator
from dataclasses import replace

from gollum_core.campaign.columns.results.numbers import read_results
from gollum_core.campaign.questions.question import Question, choices_of
from gollum_core.campaign.state import Run, State, places
from gollum_core.utils.wording import shortened

_ASKED = {
    "hidden": ("hidden rows", "The workbook hides {}, perhaps by a filter."),
    "struck through": ("struck rows", "The workbook has {} struck through."),
    "partly struck through": ("struck cells", "The workbook has a cell struck through in {}."),
}
_LABELS = {"exclude": "No, leave them out", "use": "Yes, use them like the others"}
_MOST_SHOWN = 5


def questions(state: State) -> Iterator[Question]:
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
