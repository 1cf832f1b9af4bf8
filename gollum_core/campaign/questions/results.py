"""What the cells of a result with a goal or a limit mean, where they could mean two things."""

from collections.abc import Iterator, Sequence

from gollum_core.campaign.edits.columns import set_enantiomer, set_nd
from gollum_core.campaign.questions.question import Option, Question, choices_of
from gollum_core.campaign.records.setup import Reading
from gollum_core.campaign.results import numbers
from gollum_core.campaign.results.fractions import Form, Lot, Written, scales_of, with_scale
from gollum_core.campaign.results.typed import typed_of
from gollum_core.campaign.state import Run, State, places
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.sheets.cells.results import DASHES
from gollum_core.utils.rounding import without_noise
from gollum_core.utils.wording import listing

_DASH_LABELS = {
    "zero": "It gave nothing: count it as 0",
    "missing": "It was not measured: leave those runs out",
    "pending": "There is no result yet",
}
_DASH_READINGS: dict[str, Reading] = {"zero": 0.0, "missing": "lost", "pending": "pending"}
_MOST_DASHES = 0.75
"""Where more of a column than this is dashes, they stand for its blanks."""


def about_results(state: State) -> Iterator[Question]:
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
    if not (runs := typed_of(state, result).runs_with(DASHES.__contains__)):
        return
    own = state.setup.column(result).readings
    said = {own.get(run.typed(result)) for run in runs}
    if said == {None} and len(runs) > _MOST_DASHES * sum(result in r.results for r in state.runs):
        return
    labels = dict(_DASH_LABELS)
    if is_selectivity:
        del labels["zero"]
    answer = next((word for word in labels if said == {_DASH_READINGS[word]}), None)
    if answer is None and None not in said:
        # The chemist has given the dashes readings of their own.
        return
    yield Question(
        f"dashes in {result}",
        f"“{result}” has a dash in {places(runs, 12)}. What does that mean?",
        choices_of(labels, _set_dashes, result),
        answer,
    )


def _set_dashes(state: State, result: str, word: str) -> State:
    dashes = DASHES & {run.typed(result) for run in state.runs}
    said = dict.fromkeys(sorted(dashes), _DASH_READINGS[word])
    own = {**state.setup.column(result).readings, **said}
    return numbers.read_results(state.with_column(result, readings=own), [result])


def _nd(state: State, result: str) -> Iterator[Question]:
    if not (runs := numbers.nd_runs(state, result)):
        return
    answer = None
    if (is_zero := state.setup.column(result).nd_is_zero) is not None:
        answer = "zero" if is_zero else "missing"
    yield Question(
        f"n.d. in {result}",
        f"“{result}” reads “n.d.” in {places(runs, 12)}. What does that mean?",
        choices_of(ND.labels, _set_nd, result),
        answer,
        option=ND.name,
    )


def _set_nd(state: State, result: str, word: str) -> State:
    return set_nd(state, result, is_zero=word == "zero")


def _set_all_nd(state: State, word: str) -> State:
    for result in state.setup.measured_aims():
        # An ee that was not detected is not 0.
        state = _set_nd(state, result, "missing" if headers.names_selectivity(result) else word)
    return state


ND = Option(
    "nd",
    {"zero": "Not detected: count it as 0", "missing": "Not determined: leave those runs out"},
    "“n.d.” counts as",
    _set_all_nd,
)


def _scales(state: State, result: str) -> Iterator[Question]:
    scales = scales_of(state, result)
    if not scales.doubtful:
        return
    others = [run for lot in scales.lots for run in lot.runs_with("large", "percent", "bound")]
    for lot in scales.doubtful:
        form: Form = "small" if lot.having("small") else "one"
        if not (small := lot.runs_with(form)):
            continue
        value = next(lot.values(form))
        example, hundredfold = write_number(value), write_number(without_noise(100 * value))
        details = [f"Could be either: {_cells(result, small)}."]
        if others:
            details.append(f"In per cent: {_cells(result, others)}.")
        labels = {
            "percent": f"Per cent: {example} is {example}%",
            "fractions": f"Fractions: {example} is {hundredfold}%",
        }
        yield Question(
            lot.key,
            f"“{result}” has small numbers in {places(small)}. "
            "Are those per cent, or fractions of one?",
            choices_of(labels, _set_scale, result, lot),
            lot.answer,
            tuple(details),
        )


def _cells(result: str, runs: Sequence[Run]) -> str:
    return listing(f"{run.typed(result)} ({run.place})" for run in runs)


def _set_scale(state: State, result: str, lot: Lot, word: Written) -> State:
    return numbers.read_results(with_scale(state, lot.key, word, lot.covers), [result])


def _enantiomer(state: State, result: str) -> Iterator[Question]:
    if not (runs := numbers.other_enantiomer_runs(state, result)):
        return
    answer = numbers.enantiomer_of(state, result)
    if answer is None and any(limit.result == result for limit in state.setup.limits):
        # A limit names the sign that is wanted.
        return
    yield Question(
        f"enantiomer of {result}",
        f"“{result}” favours the other enantiomer in {places(runs)}. Will either one do?",
        choices_of(ENANTIOMER.labels, set_enantiomer, result),
        answer,
        option=ENANTIOMER.name,
    )


def _set_all_enantiomers(state: State, word: numbers.Enantiomer) -> State:
    for result in filter(headers.names_enantioselectivity, state.setup.measured_aims()):
        state = set_enantiomer(state, result, word)
    return state


ENANTIOMER = Option(
    "enantiomer",
    {
        "either": "Yes, either will do",
        "positive": "No, I need the first, or positive, one",
        "negative": "No, I need the second, or negative, one",
    },
    "The enantiomer is",
    _set_all_enantiomers,
)
