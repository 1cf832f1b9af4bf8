"""The reagents and settings that a table varies: which change is to which, and what is in doubt."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from gollum_core.campaign.deviations.changes import Change, cut
from gollum_core.campaign.deviations.quantities import SETTINGS, same_setting, unit_of
from gollum_core.campaign.deviations.reagent_names import (
    METAL,
    metal_in,
    part_named,
    part_of,
    same_reagent,
    same_series,
    spelling_key,
)

ADDITION = "addition"
_ONLY_ONE = ("light", "atmosphere", ADDITION)
_NO_REAGENTS = {*SETTINGS, *_ONLY_ONE, "anode", "cathode"}
_CATALYSTS = (METAL, "photocatalyst", "catalyst")
_SUBSTRATE = re.compile(r"\d+[a-z]?|(Ar|R)[-–]?[A-Z].*")
_TOGETHER = re.compile(r",? (?:and|&|\+) |, |/")


@dataclass(eq=False)
class Factor:
    """A reagent or a setting of the standard conditions that some entry changes."""

    called: str
    """The words of the first entry that speaks of it."""
    standard: str = ""
    amount: str = ""
    """The standard level and the standard amount, where an entry states them."""
    stated_part: str = ""
    levels: list[str] = field(default_factory=list)
    could_be: list["Factor"] | None = None
    """The other factors that it may be. None where it is sure to be one of its own."""

    @property
    def part(self) -> str:
        known = Counter(filter(None, map(part_of, self.levels)))
        if self.stated_part or not (self.standard or known):
            return self.stated_part
        if own := part_of(self.standard):
            if own == "solvent" and not self.levels:
                # What can be left out is not the solvent, or not all of it.
                return ""
            # An iridium complex is a photocatalyst where its alternatives are.
            return "photocatalyst" if own == METAL and known["photocatalyst"] else own
        usual = known.most_common(1)
        return usual[0][0] if usual and 2 * usual[0][1] >= len(self.levels) else ""

    @property
    def metal(self) -> str:
        return metal_in(self.standard or self.called)

    def is_standard(self, name: str) -> bool:
        same = same_setting if self.stated_part in SETTINGS else same_reagent
        return bool(self.standard) and same(self.standard, name)


Placed = list[tuple[Factor, Change]]


class Factors:
    """The factors that a table changes. Entries that say more are placed first."""

    def __init__(self, changes: Iterable[Change], stated: Iterable[Change]) -> None:
        self.all: list[Factor] = []
        self._placed: dict[Change, Placed] = {}
        distinct = list(dict.fromkeys([*changes, *_as_omissions(stated)]))
        self._replacements = {spelling_key(c.new) for c in distinct if c.how == "swap"}
        self.place(sorted(distinct, key=self._rank))

    def place(self, changes: Sequence[Change]) -> Placed:
        """The factors that the changes are to, each with what a change means for that one."""
        for change in changes:
            if change not in self._placed:
                self._placed[change] = [self._place(each) for each in self._taken_apart(change)]
        return [each for change in changes for each in self._placed[change]]

    def _rank(self, change: Change) -> tuple[int, bool]:
        if not change.old:
            return (5 if change.how == "dose" else 4), bool(change.amount)
        if part_named(change.old):
            return 3, False
        if change.how != "swap":
            return 2, False
        builds_on_others = spelling_key(change.old) in self._replacements
        return 1, builds_on_others or len(cut(change.old, _TOGETHER)) > 1

    def _taken_apart(self, change: Change) -> list[Change]:
        """A complex in place of a salt and its ligand replaces the one, and omits the other."""
        olds = cut(change.old, _TOGETHER)
        if len(olds) == 1 or self._with_standard(change.old) or change.how == "dose":
            return [change]
        if change.how == "omit" and all(map(part_named, olds)):
            return [Change("omit", old=old) for old in olds]
        if not any(map(self._with_standard, olds)) or part_of(change.old) == "solvent":
            return [change]
        if len(news := cut(change.new, _TOGETHER)) == len(olds):
            return [Change("swap", new, old) for new, old in zip(news, olds, strict=True)]
        return [replace(change, old=olds[0]), *(Change("omit", old=old) for old in olds[1:])]

    def _place(self, change: Change) -> tuple[Factor, Change]:
        if change.how in ("use", "with") and change.amount and self._is_dose(change):
            change = Change("dose", old=change.new, amount=change.amount)
        if change.old:
            factor = self._spoken_of(change)
        elif change.how == "dose":
            factor = self._dosed(change)
        else:
            factor = self._taking(change)
        if change.new:
            factor.levels.append(change.new)
        factor.amount = factor.amount or change.old_amount
        if change.how == "swap":
            factor.stated_part = factor.stated_part or change.part
        return factor, change

    def _is_dose(self, change: Change) -> bool:
        """Whether `X (2 equiv)` is more or less of a reagent, and not a new one."""
        if self._with_standard(change.new):
            return True
        if change.part or self._with_level(change.new):
            return False
        is_substrate = bool(_SUBSTRATE.fullmatch(change.new))
        return is_substrate or (change.how == "use" and not self._playing(_part(change)))

    def _spoken_of(self, change: Change) -> Factor:
        """The factor that the standard conditions have as `change.old`."""
        old = change.old
        if part := part_named(old):
            return self._by_part(part, old)
        if known := self._with_standard(old):
            return known
        if change.how == "swap" and (known := self._with_level(old)):
            return known
        part = change.part or part_of(old)
        alike = [f for f in self._playing(part) if part != METAL or f.metal == metal_in(old)]
        if alike and (part in _ONLY_ONE or not alike[0].standard):
            alike[0].standard = alike[0].standard or old
            return alike[0]
        if change.how != "swap":
            # It may be one of several in a mixture. Otherwise it is a further reagent.
            alike = [f for f in self.all if any(same_reagent(old, n) for n in _members(f))]
        if " or " in old:
            alike = self._sure()
        return self._new(Factor(old, old, stated_part=change.part, could_be=alike or None))

    def _by_part(self, part: str, words: str) -> Factor:
        """The factor that words such as `base` or `Ni` stand for."""
        metal = metal_in(words)
        found = [f for f in self.all if f.metal == metal] if metal else self._playing(part)
        if not found and part == "catalyst":
            found = self._playing(*_CATALYSTS)
        if len(found) == 1:
            return found[0]
        if said := [f for f in found if f.called.lower() == words.lower()]:
            return said[0]
        if not found and part not in _NO_REAGENTS:
            found = [f for f in self.all if f.standard and _may_play(f, part)]
        return self._new(Factor(words, stated_part=part, could_be=found or None))

    def _dosed(self, change: Change) -> Factor:
        """The factor whose amount a bare `5 mol% instead of 10 mol%` changes."""
        unit = unit_of(change.amount)
        if change.old_amount:
            found = [f for f in self.all if f.amount == change.old_amount]
            if len(found) == 1:
                return found[0]
        called = {"mol%": "loading", "equiv": "equivalents"}.get(unit, f"amount in {unit}")
        for factor in self.all:
            if factor.called == called and change.old_amount in ("", factor.amount):
                return factor
        reagents = [f for f in self._sure() if f.part not in _NO_REAGENTS]
        reagents = [f for f in reagents if f.part != "solvent" or unit not in ("mol%", "equiv")]
        return self._new(Factor(called, could_be=reagents or None))

    def _taking(self, change: Change) -> Factor:
        """The factor that gets `change.new` as a level, where the cell names no standard one."""
        new, part = change.new, _part(change)
        if change.how == "add":
            return self._additions()
        if change.part not in SETTINGS and (known := self._with_standard(new)):
            return known
        if not change.part and (known := self._with_level(new)):
            return known
        series = [f for f in self.all if any(same_series(new, n) for n in (f.standard, *f.levels))]
        if len(series) == 1 and not change.part:
            return series[0]
        alike = self._playing(part)
        if part == METAL:
            alike = [f for f in alike if f.metal == metal_in(new)] or alike
        may_be_added = change.how == "with" and part not in _ONLY_ONE
        if len(alike) == 1 and not may_be_added:
            return alike[0]
        if alike:
            return self._new(Factor(new, could_be=alike))
        if may_be_added:
            return self._additions()
        if part:
            return self._by_part(part, part)
        unknown = [f for f in self.all if f.could_be is not None and f.levels and not f.part]
        return self._new(Factor(new, could_be=[*self._sure(), *unknown]))

    def _sure(self) -> list[Factor]:
        return [factor for factor in self.all if factor.could_be is None]

    def _additions(self) -> Factor:
        found = self._playing(ADDITION)
        return found[0] if found else self._new(Factor(ADDITION, "none", stated_part=ADDITION))

    def _with_standard(self, name: str) -> Factor | None:
        return next((factor for factor in self.all if factor.is_standard(name)), None)

    def _with_level(self, name: str) -> Factor | None:
        """The one factor that has this alternative, as in a chain of one swap after another."""
        key = spelling_key(name)
        found = [f for f in self.all if key in map(spelling_key, f.levels) and f.part != ADDITION]
        return found[0] if len(found) == 1 else None

    def _playing(self, *parts: str) -> list[Factor]:
        """One that is in doubt is most likely one of the sure ones, and so gives way to them."""
        found = [factor for factor in self.all if factor.part and factor.part in parts]
        sure = {factor.part for factor in found if factor.could_be is None}
        return [factor for factor in found if factor.could_be is None or factor.part not in sure]

    def _new(self, factor: Factor) -> Factor:
        self.all.append(factor)
        return factor


def _as_omissions(stated: Iterable[Change]) -> Iterator[Change]:
    """Saying that something is left out names a standard too, and gives it no other level."""
    for change in stated:
        name = change.new or change.old
        if name and (change.part or change.amount or part_of(name)):
            part = change.part or ("solvent" if _part(change) == "solvent" else "")
            yield Change("omit", old=name, part=part, old_amount=change.amount)


def _part(change: Change) -> str:
    """Equivalents of water or methanol are no solvent."""
    part = change.likely_part
    return "" if part == "solvent" and unit_of(change.amount) in ("equiv", "mol%") else part


def _members(factor: Factor) -> list[str]:
    return re.split(r"[/:+]| and | \(", factor.standard)


def _may_play(factor: Factor, part: str) -> bool:
    """Whether a reagent that is not known for a part could have it here."""
    if part == "solvent":
        return part_of(factor.standard) == "solvent"
    if not factor.part:
        return not _SUBSTRATE.fullmatch(factor.standard)
    if factor.part == "catalyst":
        return part in _CATALYSTS
    if factor.part == METAL and part == "photocatalyst":
        return factor.metal in ("Ir", "Ru")
    return factor.part == METAL and part == "oxidant" and factor.metal in ("Ag", "Cu")
