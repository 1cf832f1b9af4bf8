"""Headers as a chemist would say them: `t_res` is the residence time, and `yld` the yield."""

import re
from functools import lru_cache
from typing import NamedTuple

from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.snapshot.snapshot import Aim
from gollum_core.sheets.cells.amounts import named_unit
from gollum_core.sheets.cells.units import UNIT, same_unit

_SPELLED_UNITS = {
    r"\bdeg(?:rees?)? ?c(?:elsius)?\b|\bcelsius\b": "°C",
    r"\bmol ?(?:pct|percent)\b|\bmol %": "mol%",
    r"^mol ?%$": "loading mol%",
    r"\bmol l$": "(M)",
    r"\b(?:pct|percent)\b": "%",
}
_SPELLED_OUT = {
    r"(?i:t ?res|res ?time)|tau": "residence time",
    r"(?i:temp\.?)|^T$": "temperature",
    r"(?i:conc\.?)": "concentration",
    r"(?i:cat\.?)": "catalyst",
    r"(?i:solv\.?)": "solvent",
    r"(?i:lig\.?)": "ligand",
    r"(?i:yld)": "yield",
    r"(?i:conv\.?)": "conversion",
    r"(?i:rxn)": "reaction",
    r"(?i:startingmat)": "starting material",
    r"ton": "TON",
    r"tof": "TOF",
    r"sty": "STY",
    r"ph": "pH",
}
_WAY_OF_NAMING = re.compile(r" (?:name|short ?hand|smiles|cas)$", re.IGNORECASE)


class Name(NamedTuple):
    """As text, it is `temperature (°C)`. It is the user's text still, and has to be escaped."""

    words: str
    unit: str
    """Blank where the sheet does not tell."""

    def __str__(self) -> str:
        return f"{self.words} ({self.unit})" if self.unit else self.words

    def amount(self, number: str) -> str:
        """With the unit, as in `70 °C` and `40%`."""
        return number + ("" if self.unit in ("", "%") else " ") + self.unit


def readable(column: Parameter | Aim | str) -> Name:
    """The name of a parameter or a result, or else of a bare header."""
    if isinstance(column, str):
        return _read(column)
    if isinstance(column, Aim):
        words, unit = _read(column.goal.result)
        if column.scale.unit:
            return Name(words, "%")
        # Fractions stay fractions, whatever the header says.
        return Name(words, "" if unit == "%" and column.scale.highest < 100 else unit)
    words, unit = _read(column.name)
    if column.numeric:
        return Name(words, column.measured_in or unit)
    # SURF calls a base `reagent_1`.
    if re.fullmatch("reagent 1", words, re.IGNORECASE):
        kinds = {substance.kind for substance in column.substances.values()} - {""}
        words = kinds.pop() if len(kinds) == 1 else words
    return Name(words, unit)


@lru_cache(maxsize=2_000)
def _read(header: str) -> Name:
    text = " ".join(re.sub(r"_|(?<=[a-z]{3})(?=[A-Z][a-z]{2})", " ", header).split())
    for spelling, sign in _SPELLED_UNITS.items():
        text = re.sub(spelling, sign, text, flags=re.IGNORECASE)
    words, unit = _without_unit(text)
    words = _WAY_OF_NAMING.sub("", words)
    for short, full in _SPELLED_OUT.items():
        words = re.sub(rf"(?<!\S)(?:{short})(?!\S)", full, words)
    return Name(words, unit) if words else Name(header, "")


def _without_unit(text: str) -> tuple[str, str]:
    if found := re.fullmatch(r"(.+?) ?(?:[(\[]|[/,] | /)([^()\[\]]+)[)\]]?", text):
        inner = found[2].strip()
        if UNIT.fullmatch(inner):
            return found[1], same_unit(inner)
        if UNIT.fullmatch(inner.split("/")[0]):
            return found[1], inner
    if found := re.fullmatch(r"(.+?) ?((?:mol|wt|vol)?%)", text):
        return found[1], found[2]
    if found := re.fullmatch(r"(.*\b(?i:conc\w*)) M", text):
        return found[1], "M"
    if unit := named_unit(text):
        return text.rsplit(" ", 1)[0], unit
    return text, ""
