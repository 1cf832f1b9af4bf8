"""How much of each reagent goes into a well."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from gollum_core.campaign import headers
from gollum_core.campaign.parameters import Parameter, parameters_of
from gollum_core.campaign.plans import Reagent
from gollum_core.campaign.reagents import is_none
from gollum_core.campaign.records import Run, State
from gollum_core.campaign.structures import molar_mass
from gollum_core.errors import InputError
from gollum_core.sheets.numbers import read_quantity
from gollum_core.sheets.table import tidy
from gollum_core.sheets.write import Value


@dataclass(frozen=True)
class Dose:
    level: str
    amount: float | None
    """None where the molar mass or the equivalents are not known."""
    unit: str


def set_scale(state: State, millimoles: float | None) -> State:
    _check_positive(millimoles)
    return state.with_setup(millimoles=millimoles)


def add_reagent(state: State, name: str) -> State:
    if not (name := tidy(name)) or name in (reagent.name for reagent in state.setup.reagents):
        raise InputError("Choose a column, or type the name of a reagent that is not listed yet.")
    return state.with_setup(reagents=(*state.setup.reagents, Reagent(name)))


def remove_reagent(state: State, name: str) -> State:
    return state.with_setup(reagents=tuple(r for r in state.setup.reagents if r.name != name))


def change_reagent(state: State, name: str, **fields: Any) -> State:
    _check_positive(fields.get("equivalents"))
    if source := fields.get("amount_from"):
        cells = " ".join([source, *{run.cells.get(source, "") for run in state.runs}])
        fields["per_cent"] = "%" in cells or "loading" in headers.words(source)
    reagents = (replace(r, **fields) if r.name == name else r for r in state.setup.reagents)
    return state.with_setup(reagents=tuple(reagents))


def set_figure(state: State, name: str, figure: str, level: str, value: float | None) -> State:
    """Set a level's entry in a reagent's `molar_masses` or `stocks`."""
    _check_positive(value)
    known: dict[str, float] = next(
        (getattr(r, figure) for r in state.setup.reagents if r.name == name), {}
    )
    entries = {each: v for each, v in {**known, level: value}.items() if v is not None}
    return change_reagent(state, name, **{figure: entries})


def _check_positive(value: float | None) -> None:
    if value is not None and not 0 < value < math.inf:
        raise InputError("Amounts, molar masses and concentrations are above 0.")


def levels_to_dose(state: State, reagent: Reagent) -> dict[str, float | None]:
    """Each level of the reagent, with the molar mass of its SMILES."""
    parameter = next((p for p in parameters_of(state) if p.name == reagent.name), None)
    levels = {_level(state, reagent.name, run, {}) for run in state.runs if parameter is None}
    named = parameter.levels if parameter else sorted(levels or [reagent.name])
    smiles = parameter.smiles if parameter else {}
    return {level: molar_mass(smiles.get(level, "")) for level in named if not is_none(level)}


def _level(state: State, name: str, run: Run, parameters: dict[str, Parameter]) -> str:
    if name in parameters:
        return parameters[name].level(run.cells.get(name, ""))
    column = next((column for column in state.setup.columns if column.name == name), None)
    return (run.cells.get(name) or column.constant or "") if column else name


def doses(state: State, runs: Sequence[Run]) -> dict[str, list[Dose | None]]:
    """By reagent, each run's dose, or None for a run without it."""
    setup, parameters = state.setup, {p.name: p for p in parameters_of(state)}
    if setup.millimoles is None:
        return {}
    scale = setup.millimoles

    def dose(reagent: Reagent, run: Run) -> Dose | None:
        level = _level(state, reagent.name, run, parameters)
        equivalents: float | None = reagent.equivalents
        if reagent.amount_from:
            quantity = read_quantity(_level(state, reagent.amount_from, run, parameters))
            equivalents = quantity and quantity.value
        equivalents = equivalents and equivalents / (100 if reagent.per_cent else 1)
        if is_none(level) or equivalents == 0:
            return None
        if stock := reagent.stocks.get(level):
            return Dose(level, equivalents and 1000 * scale * equivalents / stock, "µL")
        smiles = (
            parameters[reagent.name].smiles.get(level, "") if reagent.name in parameters else ""
        )
        mass = reagent.molar_masses.get(level) or molar_mass(smiles)
        return Dose(level, equivalents and mass and scale * equivalents * mass, "mg")

    return {reagent.name: [dose(reagent, run) for run in runs] for reagent in setup.reagents}


def _rounded(amount: float | None) -> Value:
    return "?" if amount is None else float(f"{amount:.4g}")


def dose_columns(state: State, runs: Sequence[Run]) -> dict[str, list[Value]]:
    return {
        f"{name}: add ({unit})": [_rounded(d.amount) if d and d.unit == unit else None for d in own]
        for name, own in doses(state, runs).items()
        for unit in sorted({dose.unit for dose in own if dose})
    }


def totals(state: State, runs: Sequence[Run]) -> dict[str, list[Value]]:
    """What the runs take of each level in all, with nothing to spare."""
    amounts: defaultdict[tuple[str, str, str], list[float | None]] = defaultdict(list)
    for name, own in doses(state, runs).items():
        for dose in sorted(filter(None, own), key=lambda dose: dose.level):
            amounts[name, dose.level, dose.unit].append(dose.amount)
    return {
        "reagent": [name for name, _, _ in amounts],
        "level": [level for _, level, _ in amounts],
        "wells": [len(each) for each in amounts.values()],
        "total": [_rounded(None if None in e else sum(filter(None, e))) for e in amounts.values()],
        "unit": [unit for _, _, unit in amounts],
    }
