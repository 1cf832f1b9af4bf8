"""Plain facts that hold of some points and not of others: a level, a range, a family, a group."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.snapshot.names import readable
from gollum_core.chemistry.families import families_of
from gollum_core.chemistry.functional_groups import HALIDES, groups_in
from gollum_core.chemistry.reagents import is_none
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.utils.rounding import without_noise
from gollum_core.utils.wording import shortened

_LONGEST, _LONG = 22, 18
_FEW_AMOUNTS = 3
_MANY_AMOUNTS = 12
_MANY_MOLECULES = 12
_MOST_LEVELS = 200
_QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)
_MAJORITY = 0.6
_MOST_TRAITS = 4


@dataclass(frozen=True, eq=False)
class Trait:
    parameter: int
    label: str
    """For the map, such as `iodide`."""
    phrase: str
    """For a sentence, such as `aryl halide 3-iodopyridine`."""
    holds: NDArray[np.bool_]
    """(points,)."""
    is_group: bool = False

    def goes_with(self, other: "Trait") -> bool:
        """A molecule has many groups, but a run only one level or range of a parameter."""
        groups = self.is_group and other.is_group and self.phrase != other.phrase
        return self.parameter != other.parameter or groups


def traits_of(parameters: Sequence[Parameter], points: Sequence[Conditions]) -> list[Trait]:
    found: list[Trait] = []
    for index, parameter in enumerate(parameters):
        column = _Column(parameters, index, points)
        few = len(column.levels) <= _FEW_AMOUNTS
        found += column.ranges() if parameter.numeric and not few else column.single_levels()
        found += column.families()
        if parameter.smiles and len(column.levels) > _MANY_MOLECULES:
            found += column.functional_groups()
    return [trait for trait in found if not trait.holds.all()]


def in_common(chosen: Sequence[int], traits: Sequence[Trait]) -> str:
    """The traits that most of the chosen points have, and clearly more often than the map.

    They are ranked by p³ log(p / q), for a trait's share p among them and q on the whole map.
    """
    offers = []
    for trait in traits:
        share, usual = float(trait.holds[list(chosen)].mean()), float(trait.holds.mean())
        if share >= _MAJORITY and share - usual >= 0.4 * (1 - usual):
            offers.append((share**3 * np.log(share / usual), share, usual, trait))
    said: dict[Trait, str] = {}
    for _, share, usual, trait in sorted(offers, key=lambda offer: -offer[0]):
        how_many = "all" if share == 1 else f"{min(share, 0.99):.0%}"
        if all(map(trait.goes_with, said)):
            said[trait] = (
                f"{how_many} have {shortened(trait.phrase, 80)} ({max(usual, 0.01):.0%} of the map)"
            )
    if not said:
        return "No level stands out among them."
    text = "; ".join(list(said.values())[:_MOST_TRAITS])
    return f"{text[0].upper()}{text[1:]}."


def _families(parameter: Parameter) -> dict[str, list[str]]:
    return {level: families_of(substance) for level, substance in parameter.substances.items()}


class _Column:
    def __init__(
        self, parameters: Sequence[Parameter], index: int, points: Sequence[Conditions]
    ) -> None:
        self._index, self._parameter = index, parameters[index]
        self._others = [*parameters[:index], *parameters[index + 1 :]]
        self._name = readable(self._parameter)
        units = [readable(parameter).unit for parameter in parameters]
        self._needs_no_name = self._name.unit == "°C" and units.count("°C") == 1
        aims = {level: self._parameter.aimed_at(level) for level in {p[index] for p in points}}
        levels, self._codes = np.unique([aims[p[index]] for p in points], return_inverse=True)
        self.levels: list[str] = levels.tolist()

    def _trait(self, words: str, holds: Sequence[bool], label: str = "") -> Trait:
        name = self._name.words
        if self._needs_no_name and words.endswith("°C"):
            label = words
        elif not label:
            short = shortened(name, _LONGEST)
            label = f"no {short}" if is_none(words) else f"{short} {shortened(words, _LONGEST)}"
        return Trait(self._index, label, f"{name} {words}", np.array(holds)[self._codes])

    def _amount(self, number: float) -> str:
        return self._name.amount(write_number(without_noise(number)))

    def single_levels(self) -> Iterator[Trait]:
        elsewhere = {level for other in self._others for level in other.levels}
        for code, count in Counter(self._codes.tolist()).most_common(_MOST_LEVELS):
            if count < 2:
                break
            level = self.levels[code]
            # A name that speaks for itself needs no parameter before it.
            plain = len(level) > 1 and level not in elsewhere and level.lower() != "none"
            label = self._short(level) if plain and self._parameter.amount(level) is None else ""
            number = self._parameter.number(level)
            words = (
                level if number is None or level in self._parameter.words else self._amount(number)
            )
            yield self._trait(words or "(blank)", [each == level for each in self.levels], label)

    def _short(self, level: str) -> str:
        """A long name gives way to its halide, where other levels have other halides."""
        if len(level) > _LONG and len(self.levels) <= _MANY_MOLECULES:
            groups = {each: groups_in(self._parameter.smiles.get(each, "")) for each in self.levels}
            own = groups.pop(level).difference(*groups.values()) & HALIDES.keys()
            if len(own) == 1 and any(each & HALIDES.keys() for each in groups.values()):
                return min(own)
        return shortened(level, _LONGEST)

    def ranges(self) -> Iterator[Trait]:
        numbers = np.array([self._parameter.number(level) for level in self.levels], dtype=float)
        if np.isnan(numbers).all():
            return
        cuts = np.nanquantile(numbers[self._codes], _QUANTILES, method="nearest")
        if len(self.levels) > _MANY_AMOUNTS and (width := np.ptp(cuts)):
            # Round numbers: 70 °C, and not 68 °C.
            cuts = cuts.round(-math.floor(math.log10(width / 4)))
        cuts = np.unique(cuts).tolist()
        for cut in cuts:
            for sign, holds in (("≤", numbers <= cut), ("≥", numbers >= cut)):
                if holds.any():
                    is_one = holds.sum() == 1
                    words = (
                        self._amount(numbers[holds][0]) if is_one else f"{sign} {self._amount(cut)}"
                    )
                    yield self._trait(words, holds.tolist())
        inner = [cut for cut in cuts if np.nanmin(numbers) < cut < np.nanmax(numbers)]
        for low, high in combinations(inner, 2):
            if (holds := (low <= numbers) & (numbers <= high)).any():
                yield self._trait(f"{write_number(low)} to {self._amount(high)}", holds.tolist())

    def families(self) -> Iterator[Trait]:
        own = _families(self._parameter)
        elsewhere = {
            name for other in self._others for each in _families(other).values() for name in each
        }
        counts = Counter(name for level in self.levels for name in own.get(level, ()))
        for name in (name for name, count in counts.items() if count > 1):
            holds = [name in own.get(level, ()) for level in self.levels]
            label = (
                f"{shortened(self._name.words, _LONGEST)}: {name}" if name in elsewhere else name
            )
            yield replace(self._trait(name, holds, label), phrase=f"{self._name.words}: {name}")

    def functional_groups(self) -> Iterator[Trait]:
        groups = [groups_in(self._parameter.smiles.get(level, "")) for level in self.levels]
        for group, count in sorted(Counter(name for each in groups for name in each).items()):
            if count > 1:
                holds = [group in each for each in groups]
                label = (
                    f"{shortened(self._name.words, _LONGEST)}: {group}" if self._others else group
                )
                yield replace(self._trait(f"with {group}", holds, label), is_group=True)
