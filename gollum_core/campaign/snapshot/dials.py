"""What each parameter can be set to in the profiler, and the runs along its curves and contours."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice, product

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.records.model_settings import is_vectors
from gollum_core.campaign.records.plans import Sum
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.space.candidates import Space
from gollum_core.campaign.space.combinations import is_exact
from gollum_core.errors import InputError
from gollum_core.utils.rounding import without_noise

MOST_NAMES = 200
_CURVE_STOPS = 41
_PLANE_STOPS = 25
_LOG_RATIO = 100
_MOST_TRIES = 40
"""For each part of a sum, in the search for settings that make it up."""


def why_no_profile(snapshot: Snapshot) -> str | None:
    """A profile takes a method that can quickly predict any conditions."""
    method = snapshot.method
    if method.learns and not method.compares_vectors and not is_vectors(snapshot.settings.model):
        return None
    return (
        f"The method “{method.label}” has no profiler. Choose one of the GOLLuM Lab methods, "
        "with a language model."
    )


@dataclass(frozen=True)
class Slice:
    """The runs that differ from one only in the parameters at `places`, and in what keeps a sum."""

    places: tuple[int, ...]
    rows: list[Conditions]
    allowed: list[bool]
    """Whether each could be run now."""


@dataclass(frozen=True)
class Dial:
    """One parameter's settings, with those that are withdrawn."""

    parameter: Parameter
    levels: Sequence[str]
    amounts: Sequence[float] = ()
    """The number of each level, in rising order. Named levels have none."""

    @cached_property
    def is_logarithmic(self) -> bool:
        if span := self.parameter.span:
            return span.over_decades
        return len(self.amounts) > 2 and 0 < _LOG_RATIO * self.amounts[0] <= self.amounts[-1]

    def position(self, amount: float) -> float:
        """Along its axis, from 0 at the lowest setting to 1 at the highest."""
        low, high = self.amounts[0], self.amounts[-1]
        if self.is_logarithmic:
            return math.log(max(amount, low / _LOG_RATIO) / low) / math.log(high / low)
        return (amount - low) / (high - low)

    def at(self, position: float) -> str:
        low, high = self.amounts[0], self.amounts[-1]
        if self.is_logarithmic:
            return self.nearest(low * (high / low) ** position)
        return self.nearest(low + position * (high - low))

    def nearest(self, amount: float) -> str:
        return self.levels[next(_by_distance(self.amounts, amount))]

    def beside(self, level: str, steps: int) -> str:
        """The setting that lies so many steps higher, or else the last one that way."""
        start = next(_by_distance(self.amounts, self.parameter.number(level) or 0))
        return self.levels[min(max(start + steps, 0), len(self.levels) - 1)]

    def stops(self, most: int) -> list[str]:
        """All settings or, of more than `most`, amounts at even distances and the first names."""
        if len(self.levels) <= most or not self.amounts:
            return list(self.levels[:most])
        return list(dict.fromkeys(self.at(stop / (most - 1)) for stop in range(most)))

    def read(self, text: str) -> str:
        """The level that was typed. An amount goes to the nearest setting."""
        parameter = self.parameter
        level = parameter.level(text)
        amount = parameter.number(level) if self.amounts else None
        if amount is None and (level in self.levels or level in parameter.levels):
            return level
        if not self.amounts:
            raise InputError(f"“{parameter.name}” has no level “{text}”.")
        if amount is None or not -0.01 <= self.position(amount) <= 1.01:
            ends = f"from {self.levels[0]} to {self.levels[-1]}"
            raise InputError(f"“{parameter.name}” goes {ends}, and “{text}” is not within that.")
        return self.nearest(amount)


def _by_distance(amounts: Sequence[float], aim: float) -> Iterator[int]:
    """The places in a rising list, from the nearest amount to the farthest."""
    above = bisect_left(amounts, aim)
    below = above - 1
    while below >= 0 or above < len(amounts):
        if above == len(amounts) or (below >= 0 and aim - amounts[below] <= amounts[above] - aim):
            yield below
            below -= 1
        else:
            yield above
            above += 1


def _dial(space: Space, place: int, best_first: Callable[[], Iterable[Conditions]]) -> Dial:
    parameter = space.parameters[place]
    levels = dict.fromkeys([*parameter.choices, *space.choices[place]])
    by_number = {n: level for level in levels if (n := parameter.number(level)) is not None}
    if parameter.numeric and len(by_number) > 1:
        amounts = sorted(by_number)
        return Dial(parameter, [by_number[amount] for amount in amounts], amounts)
    if len(levels) > MOST_NAMES:
        levels = dict.fromkeys([*(row[place] for row in best_first()), *levels])
    return Dial(parameter, list(levels)[:MOST_NAMES])


class Dials:
    def __init__(self, space: Space, best_first: Callable[[], Iterable[Conditions]]) -> None:
        """Of a very long list of names, the dial has those of the runs that come first."""
        self.space = space
        self._dials = [_dial(space, place, best_first) for place in range(len(space.parameters))]
        places = {parameter.name: place for place, parameter in enumerate(space.parameters)}
        self._sums = [
            (rule, [places[name] for name in rule.parameters])
            for rule in space.rules
            if isinstance(rule, Sum) and is_exact(rule)
        ]
        self._portions = {
            place: _portions(space.parameters[place], space.choices[place])
            for _, parts in self._sums
            for place in parts
        }

    def __getitem__(self, place: int) -> Dial:
        return self._dials[place]

    def making_up(self, places: Sequence[int]) -> list[int]:
        """The parameters that change with those at these places, to keep a sum."""
        joined = (parts for _, parts in self._sums if set(parts) & set(places))
        return sorted({part for parts in joined for part in parts} - set(places))

    def can_cross(self, first: int, second: int) -> bool:
        """Whether they are two amounts that can be set each on its own."""
        tied = any(set(parts) == {first, second} for _, parts in self._sums)
        return first != second and bool(self[first].amounts and self[second].amounts) and not tied

    def leading_pair(self, order: Iterable[int]) -> tuple[int, int] | None:
        """The first two in this order that make a contour."""
        pairs = combinations((place for place in order if self[place].amounts), 2)
        return next((pair for pair in pairs if self.can_cross(*pair)), None)

    def dialled(self, row: Conditions) -> Conditions:
        """A run that was measured off the settings, at the nearest ones if they keep its sums."""
        levels = list(row)
        for place, dial in enumerate(self._dials):
            if dial.amounts and (amount := dial.parameter.number(row[place])) is not None:
                levels[place] = dial.nearest(amount)
        return self._balanced(levels, set()) or row

    def moved(self, row: Conditions, changes: Mapping[int, str]) -> Conditions | None:
        """The other parts of a sum make up for it, in their proportions. None if they cannot."""
        levels = [changes.get(place, level) for place, level in enumerate(row)]
        if not self._portions.keys() & changes.keys():
            return tuple(levels)
        return self._balanced(levels, set(changes))

    def moved_towards(self, row: Conditions, place: int, level: str) -> Conditions:
        """Where no run keeps the sums with this amount, the nearest one that way that has one."""
        dial, levels = self[place], [level]
        if dial.amounts and place in self._portions:
            now, aim = (dial.parameter.number(each) or 0 for each in (row[place], level))
            near = _by_distance(dial.amounts, aim)
            levels += [dial.levels[i] for i in near if (dial.amounts[i] - now) * (aim - now) > 0]
        return next(filter(None, (self.moved(row, {place: each}) for each in levels)), row)

    def curve(self, row: Conditions, place: int, most: int | None = None) -> Slice:
        """It passes through the run itself. With `most` stops, it is a rough one."""
        dial = self[place]
        stops = dial.stops(most or (_CURVE_STOPS if dial.amounts else MOST_NAMES))
        levels = list(dict.fromkeys([*stops, row[place]]))
        if dial.amounts:
            numbers = {dial.parameter.number(level): level for level in levels}
            levels = [numbers[n] for n in sorted(n for n in numbers if n is not None)]
        return self._slice(row, (place,), [levels])

    def plane(self, row: Conditions, pair: tuple[int, int]) -> Slice:
        return self._slice(row, pair, [self[place].stops(_PLANE_STOPS) for place in pair])

    def point(self, row: Conditions) -> Slice:
        return self._slice(row, (), [])

    def _slice(self, row: Conditions, places: tuple[int, ...], stops: list[list[str]]) -> Slice:
        moved = (self.moved(row, dict(zip(places, each, strict=True))) for each in product(*stops))
        rows = list(filter(None, moved))
        allowed = set(self.space.runnable(rows))
        return Slice(places, rows, [each in allowed for each in rows])

    def _balanced(self, levels: list[str], fixed: set[int]) -> Conditions | None:
        parameters = self.space.parameters
        for rule, parts in self._sums:
            amounts = {part: parameters[part].amount(levels[part]) or 0 for part in parts}
            if math.isclose(sum(amounts.values()), rule.total):
                fixed = fixed | set(parts)
                continue
            # The part with the most settings comes last, and takes what is left.
            free = sorted(set(parts) - fixed, key=lambda part: (len(self._portions[part][0]), part))
            rest = rule.total - sum(amounts[part] for part in parts if part in fixed)
            shares = [(self._portions[part][0], abs(amounts[part])) for part in free]
            tries = iter(range(_MOST_TRIES * len(free)))
            if (found := _shared_out(rest, shares, tries)) is None:
                return None
            for part, setting in zip(free, found, strict=True):
                levels[part] = self._portions[part][1][setting]
            fixed = fixed | set(parts)
        return tuple(levels)


def _portions(parameter: Parameter, choices: Iterable[str]) -> tuple[list[float], list[str]]:
    """The amounts that a part of a sum can be had at, in rising order, and their levels."""
    levels = {parameter.amount(level) or 0: level for level in choices}
    return sorted(levels), [levels[amount] for amount in sorted(levels)]


def _shared_out(
    total: float, parts: Sequence[tuple[Sequence[float], float]], tries: Iterator[int]
) -> list[int] | None:
    """For each part's amounts and weight, the place of one amount, so that they give the total."""
    if not parts or not all(amounts for amounts, _ in parts):
        return None if parts or abs(total) > 1e-9 else []
    (amounts, weight), *later = parts
    weights = sum(each for _, each in parts)
    least = total - sum(own[-1] for own, _ in later)
    most = total - sum(own[0] for own, _ in later)
    aim = min(max(total * (weight / weights if weights else 1 / len(parts)), least), most)
    nearest = islice(_by_distance(amounts, aim), None if later else 1)
    for place, _ in zip(nearest, tries, strict=False):
        if least - 1e-9 <= amounts[place] <= most + 1e-9:
            rest = _shared_out(without_noise(total - amounts[place]), later, tries)
            if rest is not None:
                return [place, *rest]
    return None
