"""A program's arguments as a campaign and its settings, where the app would ask."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gollum_core.campaign.edits import dosing, goals
from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.edits.parameters import (
    add_result,
    empty_campaign,
    set_continuous,
    set_settings,
    set_step,
)
from gollum_core.campaign.questions.results import ENANTIOMER, ND
from gollum_core.campaign.questions.rows import ABSENT_PAIRS, BLANK_ROWS
from gollum_core.campaign.questions.scripts import with_answers, with_option
from gollum_core.campaign.records.model_settings import is_vectors
from gollum_core.campaign.records.plans import Along, Clause, Goal, Limit, Zones, check_zone_count
from gollum_core.campaign.records.setup import BlankRows
from gollum_core.campaign.results.numbers import Enantiomer
from gollum_core.campaign.state import State
from gollum_core.errors import InputError
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.amounts import is_range, read_amount, read_ends, with_to
from gollum_core.sheets.table import Sheet, cell_of, tidy
from gollum_core.utils.wording import listing

Targets = Mapping[str, Literal["max", "min"] | float]
"""By result, the main one first: its direction, or the value to hit."""
Limits = Mapping[str, tuple[float | None, float | None]]
AbsentPairs = Literal["exclude", "offer"]
Nd = Literal["zero", "missing"]


class Answers(NamedTuple):
    """What a program says ahead of the questions."""

    by_key: Mapping[str, str]
    blank_rows: BlankRows
    absent_pairs: AbsentPairs
    nd: Nd | None
    enantiomer: Enantiomer | None
    unsigned: Collection[str] = ()
    """The targets that were named without a direction."""


def from_sheet(
    sheet: Sheet,
    targets: Targets | None,
    limits: Limits | None,
    parameters: Sequence[str] | None,
    answers: Answers,
) -> tuple[State, list[str]]:
    """Also gives a note on each answer that was not needed."""
    wanted, bounds = [] if targets is None else _goals(targets), _limits(limits)
    others = [goal.result for goal in wanted[1:]] + [limit.result for limit in bounds]
    if both := set(others) & set(parameters or ()):
        raise InputError(f"“{min(both)}” cannot be both a result and a parameter.")
    main = wanted[0].result if wanted else None
    state = start_campaign(sheet, "Campaign", main, parameters=parameters, results=others)
    state = with_option(_with_aims(state, wanted, bounds), BLANK_ROWS, answers.blank_rows)
    for goal in wanted:
        # A direction says which enantiomer is wanted.
        if headers.names_enantioselectivity(goal.result) and goal.result not in answers.unsigned:
            state = state.with_column(goal.result, either_sign=False)
    state, notes = with_answers(state, answers.by_key)
    state = with_option(state, ABSENT_PAIRS, answers.absent_pairs)
    if answers.nd is not None:
        state = with_option(state, ND, answers.nd)
    if answers.enantiomer:
        state = with_option(state, ENANTIOMER, answers.enantiomer)
    return state, notes


def model_given(model: str | os.PathLike[str]) -> str:
    """A file of vectors gets its whole path, so that a saved campaign finds it from anywhere."""
    name = os.fspath(model)
    return str(Path(name).expanduser().absolute()) if is_vectors(name) else name


def from_nothing(targets: Targets, limits: Limits | None) -> State:
    wanted, bounds = _goals(targets), _limits(limits)
    first, *others = dict.fromkeys([g.result for g in wanted] + [limit.result for limit in bounds])
    state = empty_campaign("Campaign", first)
    for result in others:
        state = add_result(state, result)
    return _with_aims(state, wanted, bounds)


def levels_given(levels: Iterable[object]) -> dict[str, str]:
    if isinstance(levels, str):
        if read_ends(levels) or is_range(with_to(tidy(levels))):
            return {tidy(levels): ""}
        raise InputError(f'Give the levels as a list, as in ["{levels}"].')
    smiles = levels if isinstance(levels, Mapping) else dict.fromkeys(levels)
    return {cell_of(level): str(text or "") for level, text in smiles.items()}


def with_range(
    state: State, name: str, ends: str | tuple[float, float] | None, step: float | str | None
) -> State:
    state.parameter(name)
    if ends is None:
        state = set_continuous(state, name, True)
    else:
        text = ends if isinstance(ends, str) else " to ".join(map(cell_of, ends_of(name, ends)))
        if not read_ends(text):
            raise InputError(f"Give the range of “{name}” by its two ends, as in 30 to 110.")
        state = set_settings(state, name, text)
    if step is None:
        return state
    return set_step(state, name, read_amount(cell_of(step), state.parameter(name).measured_in))


def with_grid(state: State, name: str, amounts: str | Iterable[object] | None) -> State:
    state.parameter(name)
    if amounts is not None:
        text = amounts if isinstance(amounts, str) else "; ".join(map(cell_of, amounts))
        if not tidy(text):
            raise InputError(f"Give the amounts of “{name}”, as in 30; 70; 110 or 30 to 110 by 10.")
        state = set_settings(state, name, text)
    return set_continuous(state, name, False)


def ends_of(name: str, ends: object) -> tuple[float | None, float | None]:
    numbers = isinstance(ends, Sequence) and all(e is None or isinstance(e, Real) for e in ends)
    if not isinstance(ends, Sequence) or not numbers or len(ends) != 2:
        raise InputError(f"Give the range of “{name}” by its ends, as in (95, None), not {ends}.")
    low, high = (None if end is None else float(end) for end in ends)
    return low, high


def clause_given(name: str, value: object) -> Clause:
    """From a level, a list of levels, or a tuple of a range's ends."""
    if isinstance(value, tuple):
        return Clause(name, (), *ends_of(name, value))
    return Clause(name, tuple(levels_given(value if isinstance(value, list) else [value])))


def zones_given(zones: Mapping[str, int | Sequence[object]], along: Along) -> Zones | None:
    if not zones:
        return None
    if len(zones) > 1:
        raise InputError(f"A plate has zones of one parameter, not of {listing(zones)}.")
    ((name, given),) = zones.items()
    if isinstance(given, Integral):
        check_zone_count(int(given))
        return Zones(name, (None,) * int(given), along)
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"Give the zones of “{name}” as their number, or as a list of levels.")
    return Zones(name, tuple(None if level is None else cell_of(level) for level in given), along)


def well_caps(
    caps: Mapping[str, int | Mapping[object, int]],
) -> tuple[dict[str, int], dict[str, dict[str, int]]]:
    """Those on each level of a parameter, and those on single levels."""
    each = {name: most for name, most in caps.items() if not isinstance(most, Mapping)}
    scarce = {
        name: {cell_of(level): most for level, most in own.items()}
        for name, own in caps.items()
        if isinstance(own, Mapping)
    }
    return each, scarce


def with_vial(state: State, millimoles: float | None, concentration: float | None) -> State:
    """What is None stays as the sheet has it."""
    if millimoles is not None:
        state = dosing.prefill(dosing.set_scale(state, millimoles))
    if concentration is not None:
        state = dosing.change_vial(state, molarity=concentration, volume_from=None)
    return state


def _goals(targets: Mapping[str, Any]) -> list[Goal]:
    if not isinstance(targets, Mapping) or not targets:
        raise InputError(f'Give the results to improve as in {{"yield": "max"}}, not {targets}.')
    return [
        Goal(tidy(str(name)), "target", float(aim))
        if isinstance(aim, Real)
        else Goal(tidy(str(name)), aim)
        for name, aim in targets.items()
    ]


def _limits(limits: Limits | None) -> list[Limit]:
    return [Limit(tidy(str(name)), *ends_of(name, ends)) for name, ends in (limits or {}).items()]


def _with_aims(state: State, wanted: Sequence[Goal], limits: Sequence[Limit]) -> State:
    for goal in wanted:
        state = goals.set_trade_off(state, goal.result, goal)
    for limit in limits:
        state = goals.set_limit(state, limit)
    return state
