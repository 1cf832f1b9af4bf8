"""What the cells of a result with a goal or a limit mean, where they could mean two things."""

from collections.abc import Iterator, Sequence
from functools import partial

from gollum_core.campaign.columns.results.fractions import Cell, Lot, Written, scales_of, with_scale
from gollum_core.campaign.columns.results.numbers import read_results
from gollum_core.campaign.columns.results.unclear import (
    Enantiomer,
    enantiomer_of,
    nd_runs,
    other_enantiomer_runs,
)
from gollum_core.campaign.edits import readings
from gollum_core.campaign.edits.readings import set_enantiomer
from gollum_core.campaign.questions.question import Choice, Question
from gollum_core.campaign.records.setup import Reading
from gollum_core.campaign.records.state import State
from gollum_core.campaign.reports.data_checks import places
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.sheets.cells.results import DASHES
from gollum_core.utils.rounding import without_noise
from gollum_core.utils.wording import listing

_ENANTIOMERS: dict[Enantiomer, str] = {
    "either": "Yes, either will do",
    "positive": "No, I need the first, or positive, one",
    "negative": "No, I need the second, or negative, one",
}
_DASHES: dict[str, tuple[Reading, str]] = {
    "zero": (0.0, "It gave nothing: count it as 0"),
    "missing": ("lost", "It was not measured: leave those runs out"),
    "pending": ("pending", "There is no result yet"),
}
_MOST_DASHES = 0.75
"""Where more of a column than this is dashes, they stand for its blanks."""


def questions(state: State) -> Iterator[Question]:
    for result in state.setup.measured_aims():
        yield from _dashes(state, result)
        yield from _nd(state, result)
        yield from _scales(state, result)
        yield from _enantiomer(state, result)


def _dashes(state: State, result: str) -> Iterator[Question]:
    is_selectivity = headers.names_selectivity(result)
    if is_selectivity and result != state.setup.goal.result:
        # No answer would give it a number, nor change which runs are done.
        return
    typed = [(run, run.results[result].typed) for run in state.runs if result in run.results]
    runs = [run for run, text in typed if text in DASHES]
    own = state.setup.column(result).readings
    said = {own.get(run.results[result].typed) for run in runs}
    if not runs or (said == {None} and len(runs) > _MOST_DASHES * len(typed)):
        return
    words = [word for word in _DASHES if word != "zero" or not is_selectivity]
    answer = next((word for word in words if said == {_DASHES[word][0]}), None)
    if answer is None and None not in said:
        # The chemist has given the dashes readings of their own.
        return
    yield Question(
        f"dashes in {result}",
        f"“{result}” has a dash in {places(runs, 12)}. What does that mean?",
        tuple(
            Choice(word, _DASHES[word][1], partial(_set_dashes, result, _DASHES[word][0]))
            for word in words
        ),
        answer,
    )


def _set_dashes(result: str, reading: Reading, state: State) -> State:
    dashes = DASHES & {run.results[result].typed for run in state.runs if result in run.results}
    own = {**state.setup.column(result).readings, **dict.fromkeys(sorted(dashes), reading)}
    return read_results(state.with_column(result, readings=own), [result])


def _nd(state: State, result: str) -> Iterator[Question]:
    if not (runs := nd_runs(state, result)):
        return
    is_zero = state.setup.column(result).nd_is_zero
    set_nd = partial(readings.set_nd, result=result)
    yield Question(
        f"n.d. in {result}",
        f"“{result}” reads “n.d.” in {places(runs, 12)}. What does that mean?",
        (
            Choice("zero", "Not detected: count it as 0", partial(set_nd, is_zero=True)),
            Choice(
                "missing", "Not determined: leave those runs out", partial(set_nd, is_zero=False)
            ),
        ),
        {True: "zero", False: "missing", None: None}[is_zero],
        option="nd",
    )


def _scales(state: State, result: str) -> Iterator[Question]:
    scales = scales_of(state, result)
    others = [cell for lot in scales.lots for cell in lot.having("large", "percent", "bound")]
    for lot in scales.doubtful:
        if not (small := lot.having("small") or lot.having("one")):
            continue
        example = write_number(small[0].value)
        hundredfold = write_number(without_noise(100 * small[0].value))
        details = [f"Could be either: {_cells(result, small)}."]
        if others:
            details.append(f"In per cent: {_cells(result, others)}.")
        set_scale = partial(_set_scale, result, lot)
        yield Question(
            lot.key,
            f"“{result}” has small numbers in {places(cell.run for cell in small)}. "
            "Are those per cent, or fractions of one?",
            (
                Choice(
                    "percent", f"Per cent: {example} is {example}%", partial(set_scale, "percent")
                ),
                Choice(
                    "fractions",
                    f"Fractions: {example} is {hundredfold}%",
                    partial(set_scale, "fractions"),
                ),
            ),
            lot.answer,
            tuple(details),
        )


def _cells(result: str, cells: Sequence[Cell]) -> str:
    return listing(f"{cell.run.results[result].typed} ({cell.run.place})" for cell in cells)


def _set_scale(result: str, lot: Lot, word: Written, state: State) -> State:
    return read_results(with_scale(state, lot.key, word, lot.covers), [result])


def _enantiomer(state: State, result: str) -> Iterator[Question]:
    if not (runs := other_enantiomer_runs(state, result)):
        return
    answer = enantiomer_of(state, result)
    if answer is None and any(limit.result == result for limit in state.setup.limits):
        # A limit names the sign that is wanted.
        return
    yield Question(
        f"enantiomer of {result}",
        f"“{result}” favours the other enantiomer in {places(runs)}. Will either one do?",
        tuple(
            Choice(word, label, partial(set_enantiomer, result=result, wanted=word))
            for word, label in _ENANTIOMERS.items()
        ),
        answer,
        option="enantiomer",
    )
