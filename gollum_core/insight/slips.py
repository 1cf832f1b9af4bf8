"""Results that look like typing errors. They are pointed out, and go on counting."""

from collections.abc import Iterator
from dataclasses import dataclass

from gollum_core.campaign.columns.parameters import conditions_of, parameters_of
from gollum_core.campaign.columns.results.result_range import scale_of
from gollum_core.campaign.records.state import Run, State
from gollum_core.campaign.reports.data_checks import odd_results
from gollum_core.insight.view import View
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.utils.rounding import to_digits


@dataclass(frozen=True)
class Slip:
    run: Run
    why: str


def slips(state: State, result: str, view: View) -> list[Slip]:
    """Those out of the result's range, and those that the other runs contradict."""
    found = {
        run.id: Slip(run, "Far outside the usual range.") for run in odd_results(state, result)
    }
    checked, parameters = view.examination(result), parameters_of(state)
    unlikely = {(s.conditions, s.value): s.prediction for s in checked.suspects} if checked else {}
    text = scale_of(state, result).text
    for run in state.runs if unlikely else ():
        value = state.value(run, result)
        if value is None or not (
            said := unlikely.get((conditions_of(run.cells, parameters), value))
        ):
            continue
        why = f"The other runs point to {text(said.lower)} to {text(said.upper)}."
        if fitting := [each for each in _meant(value) if said.lower <= each <= said.upper]:
            likeliest = min(fitting, key=lambda each: abs(each - said.value))
            why += f" Was it {write_number(to_digits(likeliest, 6))}?"
        found[run.id] = Slip(run, why)
    return [found[run_id] for run_id in sorted(found)]


def _meant(value: float) -> Iterator[float]:
    """With the decimal point moved, the sign turned, or two digits swapped."""
    yield from (value * factor for factor in (10, 0.1, 100, 0.01, -1) if value)
    if 10 <= value < 100:
        tens, units = divmod(int(value), 10)
        yield value + 9 * (units - tens)
