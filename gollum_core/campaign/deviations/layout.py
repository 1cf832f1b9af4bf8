"""A table of deviations as columns, given what the chemist has said about its doubtful entries."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from gollum_core.campaign.deviations.changes import Change
from gollum_core.campaign.deviations.entries import Entry
from gollum_core.campaign.deviations.factors import ADDITION, Factor, Factors
from gollum_core.campaign.deviations.quantities import ROOM, SETTINGS, unit_of
from gollum_core.campaign.deviations.reagent_names import METAL, metal_in, part_named, spelling_key
from gollum_core.utils.wording import shortened

STANDARD, NONE = "standard", "none"
OWN, OUT, ABOVE = "own", "out", "above"
"""Answers: a condition of its own, leave the run out, and as in the row before."""
_LONGEST_NAME = 40
_ByEntry = Sequence[Sequence[Change]]


@dataclass(frozen=True)
class Varied:
    """One of the columns."""

    name: str
    standard: str
    cells: tuple[str, ...]
    """One for each entry."""
    controls: frozenset[str]
    """The levels that test whether something is needed or borne, and are not meant to improve."""
    amount_of: str | None = None

    @property
    def places(self) -> list[int]:
        """Those of the entries that change it."""
        return [index for index, cell in enumerate(self.cells) if cell != self.standard]


@dataclass(frozen=True)
class Doubt:
    key: str
    subject: str
    entries: tuple[int, ...]
    """By their places in the table."""
    words: tuple[str, ...]
    """The answers that it takes: columns, and the words above."""


class Layout:
    """An entry in doubt counts as a condition of its own until its key is in `answers`."""

    def __init__(self, entries: Sequence[Entry], answers: Mapping[str, str]) -> None:
        self.entries = entries
        self._factors = Factors(
            (change for entry in entries for change in entry.changes),
            (change for entry in entries for change in entry.stated),
        )
        self._taken = {OWN, OUT, ABOVE, STANDARD}
        self._names = self._name_factors()
        merged: dict[Factor, Factor] = {}
        self.doubts: list[Doubt] = []
        placed = [self._factors.place(entry.changes) for entry in entries]
        for factor in self._factors.all:
            own = [i for i, each in enumerate(placed) if any(f is factor for f, _ in each)]
            if own and factor.could_be is not None:
                others = {self._names[other]: other for other in factor.could_be}
                key = self._ask(factor.called, own, [*others, OWN])
                if (word := answers.get(key, OWN)) in others:
                    merged[factor] = merged.get(others[word], others[word])
        for index, entry in enumerate(entries):
            if entry.above and answers.get(self._ask("", [index], [STANDARD, ABOVE])) == ABOVE:
                placed[index] = self._factors.place(entry.above)
        self.left_out = {i for d in self.doubts if answers.get(d.key) == OUT for i in d.entries}
        self.doubts.sort(key=lambda doubt: doubt.entries)
        placed = [[(merged.get(f, f), change) for f, change in each] for each in placed]
        kept = (each for index, each in enumerate(placed) if index not in self.left_out)
        self.columns: list[Varied] = []
        for factor in dict.fromkeys(factor for each in kept for factor, _ in each):
            changes = [[change for to, change in each if to is factor] for each in placed]
            self.columns += self._columns(factor, changes)

    def _ask(self, subject: str, entries: Sequence[int], words: Sequence[str]) -> str:
        row = self.entries[entries[0]].row
        earlier = sum(self.entries[doubt.entries[0]].row == row for doubt in self.doubts)
        key = f"change in row {row}.{earlier + 1}" if earlier else f"change in row {row}"
        self.doubts.append(Doubt(key, subject, tuple(entries), (*words, OUT)))
        return key

    def _name_factors(self) -> dict[Factor, str]:
        """By its part where no other factor has that, and else after its standard level."""
        usual = {factor: _usual_name(factor) for factor in self._factors.all}
        uses = Counter(name for factor, name in usual.items() if factor.could_be is None)
        names = {}
        for factor, name in usual.items():
            shared = uses[name] != (1 if factor.could_be is None else 0)
            if factor.part not in (*SETTINGS, ADDITION) and (shared or name.lower() in self._taken):
                name = factor.standard or factor.called
            names[factor] = self._unique(name)
        return names

    def _unique(self, wanted: str) -> str:
        wanted = shortened(wanted, _LONGEST_NAME)
        options = (wanted if n == 1 else f"{wanted} {n}" for n in count(1))
        name = next(name for name in options if name.lower() not in self._taken)
        self._taken.add(name.lower())
        return name

    def _columns(self, factor: Factor, changes: _ByEntry) -> list[Varied]:
        """One for what is used, and one for how much where an entry changes only that."""
        every = [change for each in changes for change in each]
        doses = [change for change in every if change.how == "dose"]
        usual_amount = factor.amount or next((c.old_amount for c in every if c.old_amount), "")
        name = self._names[factor]
        columns = []
        if not doses or any(change.new for change in every):
            columns.append(self._levels(factor, changes, None if doses else usual_amount))
        if doses:
            unit = unit_of(doses[0].amount)
            standard, nothing = (usual_amount, f"0 {unit}") if usual_amount else (STANDARD, NONE)
            cells = tuple(_amount(own, nothing) or standard for own in changes)
            label = name
            if factor.standard or factor.part:
                what = "loading" if unit == "mol%" else "amount"
                label = self._unique(f"{name.removesuffix(' source')} {what}")
            owner = name if columns else None
            columns.append(Varied(label, standard, cells, frozenset([nothing]), owner))
        return [column for column in columns if column.places]

    def _levels(self, factor: Factor, changes: _ByEntry, usual_amount: str | None) -> Varied:
        """`usual_amount` is None where the amounts have a column of their own."""
        standard = factor.standard or STANDARD
        spellings = {spelling_key(standard): standard}
        cells, controls = [], {NONE}
        for own in changes:
            levels = list(filter(None, (_level(factor, change, usual_amount) for change in own)))
            level = " + ".join(levels if factor.part == ADDITION else levels[-1:]) or standard
            cells.append(spellings.setdefault(spelling_key(level), level))
            if factor.part in (ADDITION, "atmosphere") or (own and own[-1].how == "omit"):
                controls.add(cells[-1])
        if factor.part == "temperature":
            controls.update(self._only_beside_omissions(cells))
        if not factor.standard and not factor.part:
            controls.update(cells)
        return Varied(self._names[factor], standard, tuple(cells), frozenset(controls - {standard}))

    def _only_beside_omissions(self, cells: Sequence[str]) -> set[str]:
        """The heat in `dark, 80 °C` tests whether heat can stand in for light."""
        omits = (any(change.how == "omit" for change in entry.changes) for entry in self.entries)
        return set(cells) - {cell for cell, flag in zip(cells, omits, strict=True) if not flag}


def _usual_name(factor: Factor) -> str:
    if factor.part == METAL and (factor.levels or not factor.standard):
        metals = set(map(metal_in, (factor.standard, factor.called, *factor.levels))) - {""}
        return f"{metals.pop()} source" if len(metals) == 1 else factor.standard or METAL
    if factor.part == ADDITION:
        return "added"
    # What is only left out or dosed may well play another part than its usual one.
    if factor.stated_part or (factor.part and factor.levels and factor.could_be is None):
        return factor.part
    return factor.standard or factor.called


def _level(factor: Factor, change: Change, usual_amount: str | None) -> str:
    if change.how == "omit" and factor.part == "temperature":
        return ROOM
    if change.how == "omit" and factor.part in SETTINGS and unit_of(factor.standard):
        return f"0 {unit_of(factor.standard)}"
    if change.how == "omit":
        whole = part_named(change.old) or not factor.standard or factor.is_standard(change.old)
        return NONE if whole else f"no {change.old}"
    if change.new and change.amount and usual_amount not in (None, change.amount):
        return f"{change.new} ({change.amount})"
    return change.new


def _amount(changes: Sequence[Change], nothing: str) -> str:
    amounts = [nothing if change.how == "omit" else change.amount for change in changes]
    return next(filter(None, reversed(amounts)), "")
