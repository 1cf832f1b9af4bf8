"""The result cells that are not plainly numbers, and what each counts as."""

from dataclasses import dataclass
from typing import Literal

from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.records.setup import Reading
from gollum_core.campaign.results.numbers import rule_of
from gollum_core.campaign.state import Run, State
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.sheets.cells.results import is_nd
from gollum_core.utils.grouping import grouped
from gollum_core.utils.rounding import to_digits

Enantiomer = Literal["either", "positive", "negative"]


@dataclass(frozen=True)
class Reread:
    """A text in a result column that is not plainly a number, and what it counts as."""

    result: str
    typed: str
    reading: Reading
    runs: tuple[Run, ...]


def rereads(state: State, result: str) -> list[Reread]:
    rule = rule_of(state, result)
    by_text = grouped((typed, run) for run, typed in typed_results(state, result))
    found = []
    for typed, runs in by_text.items():
        if not rule.is_evident(typed):
            value = rule.for_run(runs[0]).signed(typed)
            without: Reading = "pending" if state.is_pending(result, typed) else "lost"
            found.append(Reread(result, typed, without if value is None else value, tuple(runs)))
    return found


def reading_text(reading: Reading) -> str:
    return reading if isinstance(reading, str) else write_number(to_digits(reading, 6))


def nd_runs(state: State, result: str) -> list[Run]:
    """The runs whose result reads `n.d.`, and has no reading of its own."""
    own = state.setup.column(result).readings
    return [run for run, typed in typed_results(state, result) if is_nd(typed) and typed not in own]


def other_enantiomer_runs(state: State, result: str) -> list[Run]:
    """For an ee or an er: the runs that clearly favour the second enantiomer."""
    if not headers.names_enantioselectivity(result):
        return []
    rule = rule_of(state, result)
    if rule.ratios == "quotient":
        return []
    signed = ((run, rule.for_run(run).signed(typed)) for run, typed in typed_results(state, result))
    return [r for r, v in signed if v is not None and rule.mirrored(v) - v > 0.1 * rule.whole]


def enantiomer_of(state: State, result: str) -> Enantiomer | None:
    """Which one the chemist wants. None until that has been said."""
    if (either := state.setup.column(result).either_sign) is None:
        return None
    if either:
        return "either"
    return "negative" if Goal(result, "min") in state.setup.goals() else "positive"


def typed_results(state: State, result: str) -> list[tuple[Run, str]]:
    return [(run, run.typed(result)) for run in state.runs if result in run.results]
