"""What a run takes, whatever is in the bottle: its scale, its volume and each reagent's amount."""

import math
import re
from collections.abc import Iterator
from itertools import product

from gollum_core.campaign.records.dosing import Reagent
from gollum_core.campaign.state import Cells, State
from gollum_core.campaign.weighing import units
from gollum_core.campaign.weighing.materials import material_of
from gollum_core.sheets.cells.numbers import Quantity, read_quantity
from gollum_core.sheets.cells.units import convert

_EQUIVALENTS = {"equiv": 1.0, "mol%": 0.01}
_MOST_MOLAR = 15
"""Hardly a neat substrate has more. A higher concentration is in mM, or in mg/mL."""
_MOST_WITHOUT_UNIT = 4
"""A column of 1, 5 and 10 is more likely in mM."""
_VOLUMES = re.compile(r"[(\[, ][\d.,]+ ?(V|vol(ume)?s?\.?|mL/g)[)\]]?$")
_TOO_HIGH = "“{}” is too high for mol/L. Put its unit in its name."


class MissingError(Exception):
    """An amount cannot be worked out. The message says what to give."""


class Amounts:
    """Reads any run's cells by one state's scale, reagents and concentration."""

    def __init__(self, state: State) -> None:
        setup = state.setup
        self._state, self._vial = state, setup.vial
        self._parameters = state.parameters_by_name
        self._columns = {column.name: column for column in setup.columns}
        self._reagents = {reagent.name: reagent for reagent in setup.reagents}
        self._units = {r.name: units.unit_of(state, r) for r in setup.reagents}
        shares = (r for r in setup.reagents if self._units[r.name] in units.SHARES)
        self._wholes = {r.name: units.whole_of(state, r) for r in shares}

    def level(self, name: str, cells: Cells) -> str:
        """What a run has in a column. A name that is no column's stands for its substance."""
        if name in self._parameters:
            return self._parameters[name].level(cells.get(name, ""))
        if name in self._columns:
            return cells.get(name) or self._columns[name].constant or ""
        return self._reagents[name].substance or name if name in self._reagents else name

    def is_unknown(self, name: str, cells: Cells) -> bool:
        """A column that is no parameter has no cell in a new run, and that does not mean none."""
        return not self.level(name, cells) and name not in self._parameters

    def number(self, name: str, cells: Cells) -> Quantity:
        """A run's number in a column, in the cell's own unit if it has one."""
        if (given := read_quantity(self.level(name, cells))) is None or given.value < 0:
            raise MissingError(f"A run has no number under “{name}”.")
        return given

    def _measure(self, name: str, cells: Cells) -> Quantity:
        given = self.number(name, cells)
        return Quantity(given.value, given.unit or units.stated_unit(self._state, name))

    def scale(self, cells: Cells) -> float:
        """In mmol."""
        if self._state.setup.millimoles:
            return self._state.setup.millimoles
        if not (name := self._vial.scale_from):
            raise MissingError("Give the scale of one run.")
        if not (millimoles := convert(*self._measure(name, cells), "mmol")):
            raise MissingError(f"A run has no amount in moles under “{name}”.")
        return millimoles

    def volume(self, cells: Cells, name: str | None = None) -> float:
        """In µL: the run's own, or by a column with a volume or a concentration."""
        if name:
            return self._column_volume(name, cells)
        solvents = [solvent.name for solvent in self._vial.solvents]
        level = self.level(solvents[0], cells) if len(solvents) == 1 else ""
        if _VOLUMES.search(level):
            raise MissingError(f"{level} is in mL per gram. Rename it with its mol/L or its mL.")
        own = units.volume_in(level)
        if name := self._vial.volume_from:
            volume = self._column_volume(name, cells)
            if own and not math.isclose(self._in_microlitres(own, level, cells), volume):
                raise MissingError(f"{level} disagrees with “{name}”. Rename the level.")
            return volume
        if own:
            return self._in_microlitres(own, level, cells)
        if self._vial.molarity:
            return 1000 * self.scale(cells) / self._vial.molarity
        if level and (in_header := units.volume_in(solvents[0])):
            return self._in_microlitres(in_header, solvents[0], cells)
        raise MissingError("Give the concentration.")

    def _column_volume(self, name: str, cells: Cells) -> float:
        is_bare = units.is_bare_concentration(self._state, name)
        if is_bare and units.highest(self._state, name) > _MOST_WITHOUT_UNIT:
            raise MissingError(_TOO_HIGH.format(name))
        return self._in_microlitres(self._measure(name, cells), name, cells)

    def _in_microlitres(self, given: Quantity, name: str, cells: Cells) -> float:
        if molarity := convert(*given, "M"):
            if molarity > _MOST_MOLAR:
                raise MissingError(_TOO_HIGH.format(name))
            return 1000 * self.scale(cells) / molarity
        if not (volume := convert(*given, "µL")):
            raise MissingError(f"A run has no concentration or volume under “{name}”.")
        return volume

    def stated(self, reagent: Reagent, cells: Cells) -> Quantity:
        """The reagent's amount as it was given, such as 5 mol%."""
        unit = self._units[reagent.name]
        if not reagent.amount_from:
            if own := self._own_amount(reagent, cells):
                return own
            if reagent.equivalents is None:
                raise MissingError(f"Give the amount of {reagent.name}.")
            return Quantity(reagent.equivalents, unit)
        amount = self.number(reagent.amount_from, cells)
        # Under `water (% v/v)`, the cell `10%` is by volume too.
        if not amount.unit or (amount.unit == "%" and unit in units.PERCENTAGES):
            return Quantity(amount.value, unit)
        return Quantity(amount.value, units.usual_spelling(amount.unit))

    def _own_amount(self, reagent: Reagent, cells: Cells) -> Quantity | None:
        return None if reagent.by_mass else units.amount_in(self.level(reagent.name, cells))

    def absolute(self, reagent: Reagent, cells: Cells) -> Quantity:
        """The amount in mmol, mg or µL."""
        level, stated = self.level(reagent.name, cells), self.stated(reagent, cells)
        amount = self._absolute(reagent, stated, cells)
        if amount.unit == "mmol" and units.counted_metal(reagent):
            atoms = material_of(self._state, reagent, level).metal_atoms
            amount = Quantity(amount.value / atoms, "mmol")
        if reagent.amount_from and (own := self._own_amount(reagent, cells)):
            material = material_of(self._state, reagent, level)
            one, other = map(material.millimoles, (amount, self._absolute(reagent, own, cells)))
            if one and other and not math.isclose(one, other, rel_tol=0.02):
                raise MissingError(
                    f"{level} disagrees with “{reagent.amount_from}”. Rename the level."
                )
        return amount

    def _absolute(self, reagent: Reagent, amount: Quantity, cells: Cells) -> Quantity:
        if amount.unit in _EQUIVALENTS:
            return Quantity(self.scale(cells) * amount.value * _EQUIVALENTS[amount.unit], "mmol")
        if amount.unit in units.SHARES and amount.unit == self._units[reagent.name]:
            by_mass = amount.unit == units.BY_MASS
            whole = self._whole_mass(reagent, cells) if by_mass else self._whole(reagent, cells)
            unit = "µL" if amount.unit == units.BY_VOLUME else "mg"
            return Quantity(whole * amount.value / 100, unit)
        for unit in ("mmol", "mg", "µL"):
            if (value := amount.in_unit(unit)) is not None:
                return Quantity(value, unit)
        if amount.unit == "%":
            raise MissingError(f"Choose which kind of percentage {reagent.name} is given in.")
        raise MissingError(f"An amount of {reagent.name} in {amount.unit} cannot be worked out.")

    def _whole(self, reagent: Reagent, cells: Cells) -> float:
        name = self._wholes[reagent.name]
        if not (name or self._vial.volume_from or self._vial.molarity):
            unit = self._units[reagent.name]
            raise MissingError(f"{unit} needs the run's volume. Give the concentration.")
        return self.volume(cells, name)

    def _whole_mass(self, reagent: Reagent, cells: Cells) -> float:
        if (name := self._wholes[reagent.name]) is None:
            raise MissingError(
                f"{units.BY_MASS} needs the substrate's mass. Add it as a reagent, and choose it."
            )
        whole = self._reagents[name]
        material = material_of(self._state, whole, self.level(name, cells))
        if not (mass := material.milligrams(self.absolute(whole, cells))):
            raise MissingError(
                f"{units.BY_MASS} needs the mass of {name}. Give that its molar mass."
            )
        return mass

    def span(self, reagent: Reagent, cells: Cells) -> list[Quantity]:
        """The amounts that runs with this level of the reagent can have, none of them 0."""
        names = [reagent.amount_from, self._vial.scale_from]
        if self._units[reagent.name] in units.SHARES:
            names.append(self._wholes[reagent.name] or self._vial.volume_from)
        found = []
        for other in self._variants(cells, names, fixed=reagent.name):
            try:
                found.append(self.absolute(reagent, other))
            except MissingError:
                continue
        return [amount for amount in found if amount.value]

    def is_settled_by_level(self, reagent: Reagent) -> bool:
        """Whether its span is the same for all runs with one level of it."""
        return self._units[reagent.name] != units.BY_MASS

    def smallest_volume(self, cells: Cells) -> float | None:
        """Of any run, in µL."""
        found = []
        for other in self._variants(cells, [self._vial.volume_from, self._vial.scale_from]):
            try:
                found.append(self.volume(other))
            except MissingError:
                continue
        return min(found, default=None)

    def _variants(self, cells: Cells, names: list[str | None], fixed: str = "") -> Iterator[Cells]:
        """The cells with each value that new runs can have in these columns."""
        values = {name: self._values(name, fixed) for name in names if name in self._columns}
        varying = {name: own for name, own in values.items() if name and own}
        for chosen in product(*varying.values()):
            yield {**cells, **dict(zip(varying, chosen, strict=True))}

    def _values(self, name: str, fixed: str) -> list[str]:
        column = self._columns[name]
        if name in self._parameters:
            return list(self._parameters[name].few_choices)
        if column.follows in self._parameters and column.follows != fixed:
            return sorted(set(self._parameters[column.follows].followers[name].values()))
        if column.formula:
            return sorted({run.cells.get(name, "") for run in self._state.sheet_runs()})
        return []
