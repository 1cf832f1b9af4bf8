"""What is still missing for any run to be weighed out, before a plate is suggested."""

import math
from collections.abc import Iterator
from dataclasses import replace

from gollum_core.campaign.records.dosing import Handling, Reagent, Stock
from gollum_core.campaign.state import Cells, State, per_state
from gollum_core.campaign.weighing import units
from gollum_core.campaign.weighing.balance import balance_of, has_scale
from gollum_core.campaign.weighing.stated import stated
from gollum_core.chemistry.mixtures import read_mixture
from gollum_core.chemistry.reagents import is_none

_MOST_LEVELS = 200


def usual_cells(state: State) -> Cells:
    """A run to show: the first on the bench, or else one with something of each parameter."""
    if bench := state.bench():
        return bench[0].cells
    cells: Cells = state.setup.constants()
    if state.runs:
        cells = {**cells, **state.runs[0].cells}
    for parameter in state.parameters:
        present = [*filter(parameter.is_present, parameter.usable), *parameter.choices]
        if present and parameter.level(cells.get(parameter.name, "")) not in present:
            cells = with_level(state, cells, parameter.name, present[0])
    return cells


def with_level(state: State, cells: Cells, name: str, level: str) -> Cells:
    parameter = state.parameters_by_name.get(name)
    followers = parameter.followers if parameter else {}
    return {**cells, name: level, **{n: own.get(level, "") for n, own in followers.items()}}


def levels_to_dose(state: State, name: str) -> list[str]:
    if name in state.parameters_by_name:
        levels = list(state.parameter(name).levels)
    else:
        amounts = balance_of(state).amounts
        levels = sorted({amounts.level(name, c) for c in ({}, *(r.cells for r in state.runs))})
    return [level for level in levels if not is_none(level)]


def stock_of(state: State, reagent: Reagent, level: str) -> Stock | None:
    """The one that this level is dosed from. One in each well's own solvent names none."""
    balance, cells = balance_of(state), usual_cells(state)
    if any(column.name == reagent.name for column in state.setup.columns):
        cells = with_level(state, cells, reagent.name, level)
    source = state.parameters_by_name.get(reagent.amount_from or "")
    trials = [{**cells, source.name: each} for each in source.few_choices] if source else [cells]
    doses = filter(None, (balance.doses(each).get(reagent.name) for each in trials))
    stock = next((dose.basis.stock for dose in doses if dose.basis and dose.basis.stock), None)
    handling = reagent.handling.get(level, Handling())
    if stock is None and level in reagent.stocks:
        return Stock(reagent.stocks[level], handling.solvent, handling.evaporated)
    if stock and not (stock.evaporated or handling.solvent or read_mixture(level).medium):
        return replace(stock, solvent="")
    return stock


def _trials(state: State) -> Iterator[Cells]:
    """Runs that have, between them, each level that is dosed and can be suggested."""
    yield from (run.cells for run in state.with_status("draft"))
    yield (cells := usual_cells(state))
    setup = state.setup
    names = {r.name for r in setup.reagents} | {s.name for s in setup.vial.solvents}
    names |= {reagent.amount_from for reagent in setup.reagents if reagent.amount_from}
    for parameter in state.parameters:
        if names & {parameter.name, *parameter.followers}:
            levels = parameter.few_choices if parameter.span else parameter.usable
            for level in levels[:_MOST_LEVELS]:
                yield with_level(state, cells, parameter.name, level)


@per_state
def lacking(state: State) -> dict[str, list[str]]:
    """By reagent or solvent, why a new run could show `?`. The scale is taken as given."""
    balance = balance_of(state if has_scale(state) else state.with_setup(millimoles=1.0))
    found: dict[str, dict[str, None]] = {}
    for cells in _trials(state):
        for name, dose in balance.doses(cells).items():
            if dose.amount is None and dose.basis:
                found.setdefault(name, {})[dose.basis.caution] = None
    return {name: list(reasons) for name, reasons in found.items()}


def missing(state: State) -> list[str]:
    """A sentence for each thing to give. With none, no run would show `?`."""
    found = [] if has_scale(state) else ["Give the scale of one run."]
    if not state.setup.reagents and not state.setup.vial.solvents:
        found.append("Add the reagents.")
    return list(dict.fromkeys(found + [text for own in lacking(state).values() for text in own]))


def left_out(state: State) -> list[str]:
    """What a whole vial would have too. The chemist may have it ready, so it is only a hint."""
    setup = state.setup
    if not setup.reagents:
        return []
    hints = []
    if not any(_may_be_limiting(state, reagent) for reagent in setup.reagents):
        hints.append("No substrate is listed. Add it by its name or SMILES, at 1 equiv.")
    if not setup.vial.solvents:
        hints.append("No solvent is listed.")
    return hints


def _may_be_limiting(state: State, reagent: Reagent) -> bool:
    return units.names_substrate(reagent.name) or units.could_be_substrate(state, reagent)


def unlike_the_sheet(state: State) -> list[str]:
    """Where a column of the run sheet says something that the doses do not follow."""
    setup, said = state.setup, stated(state)
    typed = [(said.scale_from, setup.millimoles, "mmol")]
    if not setup.vial.volume_from:
        typed.append((said.volume_from, setup.vial.molarity, "M"))
    sources = {reagent.name: reagent.amount_from for reagent in said.reagents}
    for reagent in setup.reagents:
        if not reagent.amount_from:
            typed.append(
                (sources.get(reagent.name), reagent.equivalents, units.unit_of(state, reagent))
            )
    used = {reagent.amount_from for reagent in setup.reagents} | {setup.vial.volume_from}
    unread = [f"The doses take no account of “{name}”." for name in said.unread if name not in used]
    return unread + [
        f"The doses are for {value:g} {unit}, whatever “{name}” says."
        for name, value, unit in typed
        if name and value and not math.isclose(units.constant_in(state, name, unit) or 0, value)
    ]
