"""A table of deviations as columns, given what the chemist has said about its doubtful entries."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from gollum_core.campaign.deviations.entries import Entry
from gollum_core.campaign.deviations.names import METAL, metal_in, part_named, spelling_key
from gollum_core.campaign.deviations.phrases import Change
from gollum_core.campaign.deviations.quantities import ROOM, SETTINGS, unit_of
from gollum_core.campaign.deviations.things import ADDITION, Placed, Thing, Things
from gollum_core.utils.wording import shortened

STANDARD, NONE = "standard", "none"
OWN, OUT, ABOVE = "own", "out", "above"
"""Answers: a condition of its own, leave the run out, and as in the row before."""
_LONGEST_NAME = 40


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
        self._things = Things(
            (change for entry in entries for change in entry.changes),
            (change for entry in entries for change in entry.stated),
        )
        self._taken = {OWN, OUT, ABOVE, STANDARD}
        self._names = self._name_things()
        self._merged: dict[Thing, Thing] = {}
        self.doubts: list[Doubt] = []
        placed = [self._place(entry.changes) for entry in entries]
        for thing in self._things.all:
            own = [i for i, each in enumerate(placed) if any(t is thing for t, _ in each)]
            if own and thing.could_be is not None:
                others = {self._names[other]: other for other in thing.could_be}
                key = self._ask(thing.called, own, [*others, OWN])
                if (word := answers.get(key, OWN)) in others:
                    self._merged[thing] = self._merged.get(others[word], others[word])
        for index, entry in enumerate(entries):
            if entry.above and answers.get(self._ask("", [index], [STANDARD, ABOVE])) == ABOVE:
                placed[index] = self._place(entry.above)
        self.left_out = {i for d in self.doubts if answers.get(d.key) == OUT for i in d.entries}
        self.doubts.sort(key=lambda doubt: doubt.entries)
        placed = [[(self._merged.get(t, t), change) for t, change in each] for each in placed]
        kept = (each for index, each in enumerate(placed) if index not in self.left_out)
        self.columns = [
            column
            for thing in dict.fromkeys(thing for each in kept for thing, _ in each)
            for column in self._columns(thing, [[c for t, c in e if t is thing] for e in placed])
        ]

    def _place(self, changes: Sequence[Change]) -> Placed:
        return [each for change in changes for each in self._things.place(change)]

    def _ask(self, subject: str, entries: Sequence[int], words: Sequence[str]) -> str:
        asked = {doubt.key for doubt in self.doubts}
        first = f"change in row {self.entries[entries[0]].row}"
        key = next(k for n in count(1) if (k := first if n == 1 else f"{first}.{n}") not in asked)
        self.doubts.append(Doubt(key, subject, tuple(entries), (*words, OUT)))
        return key

    def _name_things(self) -> dict[Thing, str]:
        """By its part where no other thing has that, and else after its standard level."""
        usual = {thing: _usual_name(thing) for thing in self._things.all}
        uses = Counter(name for thing, name in usual.items() if thing.could_be is None)
        names = {}
        for thing, name in usual.items():
            if thing.part in SETTINGS or thing.part == ADDITION:
                names[thing] = self._unique(name)
            else:
                clear = uses[name] == (1 if thing.could_be is None else 0)
                clear = clear and name.lower() not in self._taken
                names[thing] = self._unique(name if clear else thing.standard or thing.called)
        return names

    def _unique(self, wanted: str) -> str:
        wanted = shortened(wanted, _LONGEST_NAME)
        options = (wanted if n == 1 else f"{wanted} {n}" for n in count(1))
        name = next(name for name in options if name.lower() not in self._taken)
        self._taken.add(name.lower())
        return name

    def _columns(self, thing: Thing, changes: Sequence[Sequence[Change]]) -> list[Varied]:
        """One for what is used, and one for how much where an entry changes only that."""
        name, every = self._names[thing], [change for each in changes for change in each]
        usual_amount = thing.amount or next((c.old_amount for c in every if c.old_amount), "")
        doses = [change for change in every if change.how == "dose"]
        columns = []
        if not doses or any(change.new for change in every):
            standard = thing.standard or STANDARD
            spellings = {spelling_key(standard): standard}
            cells, controls = [], {NONE}
            for own in changes:
                levels = [_level(thing, c, c.amount != usual_amount and not doses) for c in own]
                levels = [level for level in levels if level]
                level = " + ".join(levels if thing.part == ADDITION else levels[-1:]) or standard
                cells.append(spellings.setdefault(spelling_key(level), level))
                if thing.part in (ADDITION, "atmosphere") or (own and own[-1].how == "omit"):
                    controls.add(cells[-1])
            if thing.part == "temperature":
                controls.update(self._only_beside_omissions(cells))
            if not thing.standard and not thing.part:
                controls.update(cells)
            columns.append(Varied(name, standard, tuple(cells), frozenset(controls - {standard})))
        if doses:
            unit = unit_of(doses[0].amount)
            standard, nothing = (usual_amount, f"0 {unit}") if usual_amount else (STANDARD, NONE)
            cells = [_amount(own, nothing) or standard for own in changes]
            label = name
            if thing.standard or thing.part:
                what = "loading" if unit == "mol%" else "amount"
                label = self._unique(f"{name.removesuffix(' source')} {what}")
            owner = name if columns else None
            columns.append(Varied(label, standard, tuple(cells), frozenset([nothing]), owner))
        return [column for column in columns if set(column.cells) != {column.standard}]

    def _only_beside_omissions(self, cells: Sequence[str]) -> set[str]:
        """The heat in `dark, 80 °C` tests whether heat can stand in for light."""
        omits = (any(change.how == "omit" for change in entry.changes) for entry in self.entries)
        return set(cells) - {cell for cell, flag in zip(cells, omits, strict=True) if not flag}


def _usual_name(thing: Thing) -> str:
    if thing.part == METAL and (thing.levels or not thing.standard):
        metals = {metal_in(name) for name in (thing.standard, thing.called, *thing.levels)} - {""}
        return f"{metals.pop()} source" if len(metals) == 1 else thing.standard or METAL
    if thing.part == ADDITION:
        return "added"
    # What is only left out or dosed may well play another part than its usual one.
    if thing.stated_part or (thing.part and thing.levels and thing.could_be is None):
        return thing.part
    return thing.standard or thing.called


def _level(thing: Thing, change: Change, with_amount: bool) -> str:
    if change.how == "omit" and thing.part == "temperature":
        return ROOM
    if change.how == "omit" and thing.part in SETTINGS and unit_of(thing.standard):
        return f"0 {unit_of(thing.standard)}"
    if change.how == "omit":
        whole = part_named(change.old) or not thing.standard or thing.is_standard(change.old)
        return NONE if whole else f"no {change.old}"
    if change.new and change.amount and with_amount:
        return f"{change.new} ({change.amount})"
    return change.new


def _amount(changes: Sequence[Change], nothing: str) -> str:
    amounts = [nothing if change.how == "omit" else change.amount for change in changes]
    return next(filter(None, reversed(amounts)), "")
