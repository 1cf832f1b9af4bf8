"""What the chemist asks of an operating window, and the runs that confirm one."""

import math
from collections.abc import Collection, Sequence

from gollum_core.campaign.edits.bench.plates import add_own
from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.records.plans import Limit
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.snapshot.window import (
    MAX_VARIED,
    PROBABILITIES,
    threshold_of,
    variable_amounts,
)
from gollum_core.campaign.state import State
from gollum_core.errors import InputError
from gollum_core.sheets.cells.amounts import read_amount, write_amount
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.sheets.table import tidy
from gollum_core.utils.rounding import without_noise
from gollum_core.utils.wording import listing


def set_threshold(state: State, lowest: float | None, highest: float | None) -> State:
    """An end that is None goes back to the goal's limit, or to a value that the results suggest."""
    ends = [end for end in (lowest, highest) if end is not None]
    if not all(map(math.isfinite, ends)):
        raise InputError("A threshold is a number.")
    limit = Limit(state.setup.goal.result, lowest, highest)
    state = state.with_setup(threshold=limit if ends else None)
    now = threshold_of(state)
    if now.lowest is not None and now.highest is not None and now.lowest >= now.highest:
        raise InputError("The lower threshold has to be below the upper one.")
    return state


def set_probability(state: State, probability: float) -> State:
    least, most = PROBABILITIES[0], PROBABILITIES[-1]
    if not least <= probability <= most:
        raise InputError(f"Ask for a probability from {least} to {most}, not {probability}.")
    return state.with_setup(window_probability=probability)


def set_varied(state: State, names: Collection[str]) -> State:
    """The amounts that a window spans. It holds the others at one setting."""
    amounts = [parameter.name for parameter in variable_amounts(snapshot_of(state))]
    for name in names:
        if name not in amounts:
            raise InputError(f"“{name}” is no amount that can vary. These are: {listing(amounts)}.")
    if not 1 <= len(names) <= MAX_VARIED:
        raise InputError(f"A window spans 1 to {MAX_VARIED} amounts.")
    for name in amounts:
        state = state.with_column(name, in_window=name in names)
    return state


def read_tolerance(text: str, unit: str) -> float | None:
    """From `3`, `± 3 K` or `30 s`, and None from a blank. It is a difference, so 3 K are 3 °C."""
    if not (text := tidy(text).removeprefix("+/-").removeprefix("±").strip()):
        return None
    size, typed = read_amount(text, unit), read_quantity(text)
    return without_noise(size - read_amount(write_amount(0, typed.unit if typed else ""), unit))


def set_tolerance(state: State, name: str, size: float | None) -> State:
    """How far an amount may drift either way. None and 0 take the tolerance away."""
    parameter = state.parameter(name)
    if not parameter.numeric:
        raise InputError(f"“{name}” is no amount, so it has no tolerance.")
    most = _widest_tolerance(parameter)
    if size and not 0 < size <= most:
        largest = write_amount(most, parameter.measured_in)
        raise InputError(f"The tolerance of “{name}” is from 0 to {largest}.")
    return state.with_column(name, tolerance=size or None)


def _widest_tolerance(parameter: Parameter) -> float:
    """Half of all that the campaign covers. The model knows nothing far beyond that."""
    numbers = [n for n in map(parameter.number, parameter.levels) if n is not None]
    return (max(numbers, default=0) - min(numbers, default=0)) / 2


def unplanned(state: State, rows: Sequence[Conditions]) -> list[Conditions]:
    """Those that are neither pinned to the plate nor under way."""
    pinned = [run for run in state.with_status("draft") if run.pinned]
    planned = set(map(state.conditions, [*pinned, *state.with_status("running")]))
    return [row for row in rows if row not in planned]


def add_confirming(state: State, rows: Sequence[Conditions]) -> State:
    """Pin these runs to the plate: all that are not there yet, or else none."""
    names = [parameter.name for parameter in state.parameters]
    for row in unplanned(state, rows):
        state = add_own(state, dict(zip(names, row, strict=True)))
    return state
