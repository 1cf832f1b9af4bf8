"""A run's doses, worked out from the scale and the reagents as they are now."""

from gollum_core.campaign.records.plans import Reagent
from gollum_core.campaign.state import Cells, Dose, State
from gollum_core.campaign.weighing import units
from gollum_core.chemistry.reagents import is_none
from gollum_core.chemistry.structures import molar_mass
from gollum_core.sheets.cells.numbers import Quantity, read_quantity
from gollum_core.sheets.cells.units import convert
from gollum_core.utils.rounding import to_digits

_EQUIVALENTS = {"equiv": 1.0, "mol%": 0.01}


def rounded(amount: float) -> float:
    return to_digits(amount, 4)


class Balance:
    """Works out doses for any cells, from one state's scale and reagents."""

    def __init__(self, state: State) -> None:
        setup = state.setup
        self._state, self.scale = state, setup.millimoles or 0.0
        self._parameters = state.parameters_by_name
        self._constants = {c.name: c.constant or "" for c in setup.columns}
        self._reagents = {reagent.name: reagent for reagent in setup.reagents}
        self._units = {r.name: units.unit_of(state, r) for r in setup.reagents}
        shares = (r for r in setup.reagents if self._units[r.name] in units.SHARES)
        self._wholes = {r.name: units.whole_of(state, r) for r in shares}

    def doses(self, cells: Cells) -> dict[str, Dose]:
        """By reagent, without those that the run has none of."""
        if not self.scale:
            return {}
        doses = {name: self._dose(reagent, cells) for name, reagent in self._reagents.items()}
        return {name: dose for name, dose in doses.items() if dose}

    def level(self, name: str, cells: Cells) -> str:
        """What a run has in a column. A name that is no column's stands for itself."""
        if name in self._parameters:
            return self._parameters[name].level(cells.get(name, ""))
        return (cells.get(name) or self._constants[name]) if name in self._constants else name

    def lacking(self, reagent: Reagent, cells: Cells) -> str:
        """Why the run's dose of this reagent cannot be worked out."""
        level, amount = self.level(reagent.name, cells), self._amount(reagent, cells)
        if not level:
            return f"A run has nothing under “{reagent.name}”."
        if amount is None:
            return f"A run has no number under “{reagent.amount_from}”."
        if self._absolute(reagent, cells):
            return "A molar mass is missing below."
        whole = self._wholes.get(reagent.name)
        if amount.unit == "%":
            return "Choose which kind of percentage this is."
        if amount.unit not in units.SHARES:
            return f"An amount in {amount.unit} cannot be worked out."
        if amount.unit == units.BY_MASS:
            if whole:
                return f"{amount.unit} needs the mass of {whole}. Give that its molar mass."
            return f"{amount.unit} needs the substrate's mass. Add it as a reagent, and choose it."
        if whole:
            return f"A run has no number under “{whole}”."
        return (
            f"{amount.unit} needs the run's volume. Choose a column with that or with the "
            "concentration, or add one on Space, such as “volume (mL)”."
        )

    def _dose(self, reagent: Reagent, cells: Cells) -> Dose | None:
        level, amount = self.level(reagent.name, cells), self._amount(reagent, cells)
        # A column that is no parameter has no cell in a new run, and that does not mean none.
        unknown = not level and reagent.name not in self._parameters
        if (is_none(level) and not unknown) or (amount and not amount.value):
            return None
        absolute = None if unknown else self._absolute(reagent, cells)
        if absolute and absolute.unit == "µL":
            return Dose(level, rounded(absolute.value), "µL")
        if stock := reagent.stocks.get(level):
            millimoles = self._in_unit(reagent, cells, absolute, "mmol")
            volume = None if millimoles is None else rounded(1000 * millimoles / stock)
            return Dose(level, volume, "µL")
        weight = self._in_unit(reagent, cells, absolute, "mg")
        unit = "µL" if amount and amount.unit == units.BY_VOLUME else "mg"
        return Dose(level, None if weight is None else rounded(weight), unit)

    def _amount(self, reagent: Reagent, cells: Cells) -> Quantity | None:
        unit = self._units[reagent.name]
        if not reagent.amount_from:
            return Quantity(reagent.equivalents, unit)
        amount = read_quantity(self.level(reagent.amount_from, cells))
        if amount is None:
            return None
        # Under `water (% v/v)`, the cell `10%` is by volume too.
        if not amount.unit or (amount.unit == "%" and unit in units.PERCENTAGES):
            return Quantity(amount.value, unit)
        return Quantity(amount.value, units.usual_spelling(amount.unit))

    def _absolute(self, reagent: Reagent, cells: Cells) -> Quantity | None:
        """The amount in mmol, mg or µL."""
        amount = self._amount(reagent, cells)
        if amount is None:
            return None
        if amount.unit in _EQUIVALENTS:
            return Quantity(self.scale * amount.value * _EQUIVALENTS[amount.unit], "mmol")
        if amount.unit in units.SHARES:
            name = self._wholes.get(reagent.name)
            if name is None or amount.unit != self._units[reagent.name]:
                return None
            by_mass = amount.unit == units.BY_MASS
            whole = self._mass(name, cells) if by_mass else self._volume(name, cells)
            unit = "µL" if amount.unit == units.BY_VOLUME else "mg"
            return Quantity(whole * amount.value / 100, unit) if whole else None
        for unit in ("mmol", "mg", "µL"):
            if (value := amount.in_unit(unit)) is not None:
                return Quantity(value, unit)
        return None

    def _mass(self, name: str, cells: Cells) -> float | None:
        reagent = self._reagents[name]
        return self._in_unit(reagent, cells, self._absolute(reagent, cells), "mg")

    def _volume(self, name: str, cells: Cells) -> float | None:
        """In µL, from a column with the volume or the concentration."""
        given = read_quantity(self.level(name, cells))
        if given is None:
            return None
        unit = given.unit or units.stated_unit(self._state, name)
        molarity = convert(given.value, unit, "M")
        return 1000 * self.scale / molarity if molarity else convert(given.value, unit, "µL")

    def _in_unit(
        self, reagent: Reagent, cells: Cells, amount: Quantity | None, unit: str
    ) -> float | None:
        """From mg to mmol, or back."""
        if amount is None or amount.unit == "µL":
            return None
        if amount.unit == unit:
            return amount.value
        level, parameter = self.level(reagent.name, cells), self._parameters.get(reagent.name)
        smiles = parameter.smiles.get(level, "") if parameter else ""
        if not (mass := reagent.molar_masses.get(level) or molar_mass(smiles)):
            return None
        return amount.value * mass if unit == "mg" else amount.value / mass
