"""Whether a row's cells say what a run has, however a spreadsheet has spelt them."""

import math
from collections.abc import Sequence

from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.results.numbers import rule_of
from gollum_core.campaign.state import Cells, Run, State
from gollum_core.sheets.cells.numbers import differ, read_quantity

NOISE = 1e-12
"""Excel keeps 15 digits."""


def other_levels(own: Cells, row: Cells, parameters: Sequence[Parameter]) -> dict[str, str]:
    """By parameter, the row's level where that is not the one in a run's `own` cells."""
    found = {}
    for parameter in parameters:
        if not (cell := row.get(parameter.name)):
            continue
        planned, given = parameter.level(own.get(parameter.name, "")), parameter.level(cell)
        if given != planned and (cell in parameter.known_cells or not is_respelt(given, planned)):
            found[parameter.name] = given
    return found


def is_respelt(cell: str, own: str, tolerance: float = NOISE) -> bool:
    """Whether both say the same. A spreadsheet makes `TRUE` of `true`, and `7` of `007`."""
    return cell in (own, own.upper()) or not differ(cell, own, tolerance)


def result_number(state: State, run: Run, result: str, text: str) -> float | None:
    return rule_of(state, result).for_run(run).signed(text)


def is_same_result(state: State, run: Run, result: str, first: str, second: str) -> bool:
    """An export writes `85,5` as `85.5`."""
    if first == second or not first or not second:
        return first == second
    one, other = (result_number(state, run, result, text) for text in (first, second))
    if one is not None and other is not None:
        return math.isclose(one, other, rel_tol=NOISE)
    return is_respelt(second, first)


def has_result(state: State, run: Run, result: str, cell: str) -> bool:
    """Whether the cell is what was typed, or the number that this counts as."""
    if (own := run.results.get(result)) is None:
        return False
    if is_same_result(state, run, result, own.typed, cell):
        return True
    given = read_quantity(cell)
    if own.value is None or given is None or given.unit:
        return False
    return math.isclose(given.value, own.value, rel_tol=NOISE)


def results_agree(state: State, run: Run, cells: Cells) -> bool | None:
    """Whether a row has the run's results, or its last sheet's. None if they share none."""
    shared = []
    for name, own in run.results.items():
        cell, uploaded = cells.get(name, ""), run.uploaded.get(name, "")
        if not state.is_pending(name, own.typed) and not state.is_pending(name, cell):
            as_uploaded = is_same_result(state, run, name, uploaded, cell)
            shared.append(as_uploaded or has_result(state, run, name, cell))
    return all(shared) if shared else None
