"""What goes into a vial, each with its amount: substrates, reagents and other conditions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.memory.substrates import (
    holds_substrates,
    molecules,
    names_screen,
    names_substrate,
    shared_substrates,
)
from gollum_core.campaign.records.setup import Column
from gollum_core.campaign.snapshot.names import Name, readable
from gollum_core.campaign.state import State, per_state
from gollum_core.campaign.weighing.units import unit_of
from gollum_core.chemistry.reagents import is_none
from gollum_core.figures.report.naming import labelled, setting, spoken
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.amounts import write_amount
from gollum_core.sheets.cells.numbers import read_quantity, write_number
from gollum_core.utils.wording import shortened

_DOSES = ("equiv", "mol%")


@dataclass(frozen=True)
class Item:
    column: str
    name: Name
    text: str
    """On its own, as in `temperature 70 °C`."""
    substance: str = ""
    """Its name, if it is one."""
    smiles: str = ""
    is_substrate: bool = False
    dose: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.dose})" if self.dose else self.text


def _is_condition(column: Column) -> bool:
    name = column.name
    is_record = headers.names_identifier(name) or headers.names_remark(name) or names_screen(name)
    return not (is_record or headers.surely_names_result(name) or names_product(name))


def names_product(header: str) -> bool:
    return readable(header).words.lower().split()[:1] == ["product"]


@per_state
def further_columns(state: State) -> tuple[list[Column], list[Column]]:
    """The conditions that are no parameters: those that all runs share, and those that vary."""
    fixed, varying, made = [], [], state.made()
    columns = [each for each in state.setup.columns if each.role != "result"]
    named = {readable(c.name).words for c in columns if not _is_code(c) and not _dose_unit(c)}
    for column in columns:
        if column.role == "parameter" or not _is_condition(column):
            continue
        if _is_code(column) and readable(column.name).words in named:
            continue
        cells = {run.cells.get(column.name) or column.constant for run in made} - {None}
        if column.constant and cells <= {column.constant}:
            fixed.append(column)
        elif column.constant or (column.follows and _dose_unit(column)):
            varying.append(column)
    return fixed, varying


def _is_code(column: Column) -> bool:
    return headers.names_structure(column.name) or "cas" in headers.words(column.name)


def _dose_unit(column: Column) -> bool:
    return readable(column.name).unit in _DOSES


def _constant(state: State, column: Column) -> Item:
    name, text = spoken(column.name), column.constant or ""
    if (quantity := read_quantity(text)) and not headers.names_compound(column.name):
        name = Name(name.words, quantity.unit or name.unit or column.unit)
        return Item(column.name, name, labelled(name, name.amount(write_number(quantity.value))))
    smiles = state.matcher(column.name).structure(text)
    is_substrate = names_substrate(column.name) or name.words.lower() in ("smiles", "compound")
    return Item(column.name, name, labelled(name, shortened(text, 80)), text, smiles, is_substrate)


def _varied(parameter: Parameter, level: str) -> Item:
    item = Item(parameter.name, spoken(parameter), setting(parameter, level))
    if parameter.numeric or is_none(level):
        return item
    smiles = parameter.structure(level)
    return replace(item, substance=level, smiles=smiles, is_substrate=holds_substrates(parameter))


def _of_the_vial(state: State) -> Iterator[Item]:
    """What the Plate page adds to every run, and no column holds."""
    setup, columns = state.setup, {column.name for column in state.setup.columns}
    for reagent in setup.reagents:
        if reagent.name not in columns:
            substance = reagent.substance or reagent.name
            smiles = state.matcher(substance).structure(substance)
            is_substrate = not set(molecules([smiles])).isdisjoint(shared_substrates(state))
            yield Item(
                reagent.name, Name(reagent.name, ""), substance, substance, smiles, is_substrate
            )
    for solvent in setup.vial.solvents:
        if solvent.name not in columns:
            yield Item(solvent.name, Name("solvent", ""), solvent.name, solvent.name)


def contents(state: State, row: Conditions | None = None) -> list[Item]:
    """Of a run with these conditions or, without any, what all runs share."""
    items = [] if row is None else list(map(_varied, state.parameters, row))
    items += [_constant(state, column) for column in further_columns(state)[0]]
    items += _of_the_vial(state)
    doses = {
        reagent.name: write_amount(reagent.equivalents, unit_of(state, reagent))
        for reagent in state.setup.reagents
        if reagent.equivalents and not reagent.amount_from
    }
    # `base (equiv)` is the amount of the `base`.
    substances = {spoken(item.column).words: item for item in items if item.substance}
    varied = {spoken(each.name).words: each for each in state.parameters if not each.numeric}
    for item in [each for each in items if each.name.unit in _DOSES]:
        dose = item.text.removeprefix(item.name.words).strip(": ")
        if own := substances.get(item.name.words):
            doses[own.column] = dose
            items.remove(item)
        elif parameter := varied.get(item.name.words):
            items[items.index(item)] = replace(item, text=labelled(spoken(parameter), dose))
    return [replace(item, dose=doses.get(item.column, "")) for item in items]
