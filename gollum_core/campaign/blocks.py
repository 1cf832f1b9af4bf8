"""The combinations that rules allow, for each group of parameters that they connect."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.parameters import Conditions, Parameter
from gollum_core.campaign.plans import Exclusion, Rule
from gollum_core.campaign.rules import names_in, value_for
from gollum_core.errors import InputError, listing

MAX_COMBINATIONS = 5_000_000
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Block:
    """Levels that no rule tells apart form one class, so that few combinations stand for many."""

    indices: list[int]
    classes: list[list[list[str]]]
    """For each parameter, the levels of each class."""
    allowed: NDArray[np.int32]
    """One row for each allowed combination of classes."""

    @cached_property
    def _running_counts(self) -> list[int]:
        counts = np.ones(len(self.allowed), dtype=object)
        for classes, column in zip(self.classes, self.allowed.T, strict=True):
            if any(len(levels) > 1 for levels in classes):
                counts *= np.array(list(map(len, classes)), dtype=object)[column]
        return list(itertools.accumulate(counts))

    @property
    def count(self) -> int:
        return self._running_counts[-1] if len(self.allowed) else 0

    def _levels(self, row: int) -> list[list[str]]:
        return [own[each] for own, each in zip(self.classes, self.allowed[row], strict=True)]

    def __iter__(self) -> Iterator[Conditions]:
        for row in range(len(self.allowed)):
            yield from itertools.product(*self._levels(row))

    def draw(self, generator: random.Random) -> Conditions:
        rows = range(len(self.allowed))
        (row,) = generator.choices(rows, cum_weights=self._running_counts) if rows[-1] else rows
        return tuple(map(generator.choice, self._levels(row)))


def blocks_of(
    parameters: Sequence[Parameter], choices: Sequence[Sequence[str]], rules: Sequence[Rule]
) -> list[Block]:
    groups = [{parameter.name} for parameter in parameters]
    for names in map(names_in, rules):
        joined = set().union(*(group for group in groups if group & set(names)))
        groups = [group for group in groups if not group & joined] + [joined]
    members = sorted([i for i, p in enumerate(parameters) if p.name in group] for group in groups)
    return [_block(indices, parameters, choices, rules) for indices in members]


def _block(
    indices: list[int],
    parameters: Sequence[Parameter],
    choices: Sequence[Sequence[str]],
    rules: Sequence[Rule],
) -> Block:
    """Join one parameter at a time, and drop at once what can no longer obey."""
    own = [parameters[index] for index in indices]
    rules = [rule for rule in rules if names_in(rule)[0] in {p.name for p in own}]
    classes, values = [], []
    for index, parameter in zip(indices, own, strict=True):
        alike: dict[tuple[float, ...], list[str]] = {}
        for level in choices[index]:
            alike.setdefault(tuple(value_for(r, parameter, level) for r in rules), []).append(level)
        classes.append(list(alike.values()))
        values.append(np.array(list(alike), dtype=float).reshape(len(alike), len(rules)))
    if not all(classes):
        return Block(indices, classes, np.zeros((0, len(own)), dtype=np.int32))

    allowed = np.zeros((1, 0), dtype=np.int32)
    for step, table in enumerate(values):
        if len(allowed) * len(table) > MAX_COMBINATIONS:
            raise InputError(
                f"The rules and links on {listing([p.name for p in own], 12)} leave more than "
                f"{MAX_COMBINATIONS:,} cases to check, which is the limit. Use fewer levels."
            )
        keep = np.ones((len(allowed), len(table)), dtype=bool)
        for r, rule in enumerate(rules):
            so_far = np.zeros(len(allowed))
            for earlier, column in zip(values, allowed.T, strict=False):
                so_far += earlier[column, r]
            totals, later = so_far[:, None] + table[:, r], values[step + 1 :]
            least, most = (sum(end(each[:, r]) for each in later) for end in (min, max))
            keep &= _can_obey(rule, totals + least, totals + most)
        rows, added = np.nonzero(keep)
        allowed = np.column_stack([allowed[rows], added]).astype(np.int32)
    return Block(indices, classes, allowed)


def _can_obey(
    rule: Rule, least: NDArray[np.float64], most: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Whether the sum of `value_for` over all parameters can obey, given its range."""
    if isinstance(rule, Exclusion):
        return least < len(rule.clauses)
    slack = _TOLERANCE * max(1, math.fabs(rule.total))
    return (least <= rule.total + slack) & (rule.at_most | (most >= rule.total - slack))


def obey(
    parameters: Sequence[Parameter], rows: Sequence[Conditions], rules: Sequence[Rule]
) -> NDArray[np.bool_]:
    obeys = np.ones(len(rows), dtype=bool)
    for rule in rules:
        totals = np.zeros(len(rows))
        for index, parameter in enumerate(parameters):
            if parameter.name in names_in(rule):
                levels = [row[index] for row in rows]
                values = {level: value_for(rule, parameter, level) for level in set(levels)}
                totals += [values[level] for level in levels]
        obeys &= _can_obey(rule, totals, totals)
    return obeys
