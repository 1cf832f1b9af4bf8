"""The candidates: counted without being built, and sampled where there are too many."""

import itertools
import math
import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

from gollum_core.campaign.levels.parameters import (
    BLANK,
    Conditions,
    Parameter,
    conditions_of,
    conditions_of_each,
)
from gollum_core.campaign.records.plans import Rule, Sum
from gollum_core.campaign.space.combinations import combinations_by_group, in_force, obey
from gollum_core.campaign.space.counting import Combinations
from gollum_core.campaign.space.inferred_rules import active_ties, choices_under, sheet_ties
from gollum_core.campaign.space.mixtures.blends import steps_between
from gollum_core.campaign.space.mixtures.finding import Mixture
from gollum_core.campaign.space.mixtures.portions import settled
from gollum_core.campaign.space.mixtures.thinning import balancing, thinned
from gollum_core.campaign.state import State, per_state
from gollum_core.utils.wording import counted, listing

MAX_SCORED = 20_000
_SCORED_IN_RANGES = 4_000
"""Fewer will do, since the picks are optimised from the best of them."""
_MOST_SAMPLED_LEVELS = 1_000_000
_MOST_SIZES = 12


@dataclass(frozen=True)
class Space:
    """The sheet's own list of candidates or, without one, all combinations of the choices."""

    parameters: tuple[Parameter, ...] = field(compare=False, repr=False)
    choices: tuple[tuple[str, ...], ...]
    listed: tuple[Conditions, ...] | None
    taken: frozenset[Conditions]
    """Conditions that are done, running, lost or rejected."""
    rules: tuple[Rule, ...]
    rejected: frozenset[Conditions]
    mixtures: tuple[Mixture, ...] = ()
    """Those whose runs in the sheet are written otherwise than a suggestion would be."""
    has_blends_between: bool = False

    @property
    def has_ranges(self) -> bool:
        return any(parameter.span for parameter in self.parameters)

    @property
    def most_scored(self) -> int:
        """How many candidates a fit places."""
        return _SCORED_IN_RANGES if self.has_ranges else MAX_SCORED

    @cached_property
    def blocks(self) -> list[Combinations]:
        sums = [rule for rule in self.rules if isinstance(rule, Sum)]
        if not (sums and self.has_ranges):
            return combinations_by_group(self.parameters, self.choices, self.rules)
        by_name = {parameter.name: parameter for parameter in self.parameters}
        choices, last = dict(zip(by_name, self.choices, strict=True)), set()
        for rule in sums:
            choices |= thinned(rule, by_name, choices)
            last.add(balancing([by_name[name] for name in rule.parameters], choices))
        blocks = combinations_by_group(self.parameters, list(choices.values()), self.rules, last)
        if all(group.count for group in blocks):
            return blocks
        return combinations_by_group(self.parameters, self.choices, self.rules, last)

    @cached_property
    def _allowed_list(self) -> list[Conditions]:
        return self.obeying([row for row in self.listed or () if row not in self.taken])

    def obeying(self, rows: Sequence[Conditions]) -> list[Conditions]:
        return list(itertools.compress(rows, obey(self.parameters, rows, self.rules)))

    def runnable(self, rows: Sequence[Conditions]) -> list[Conditions]:
        """The rows that could be run now, whether or not they have been before."""
        usable = [row for row in rows if _is_usable(self.parameters, row)]
        exact = [settled(self.mixtures, self.parameters, row) for row in usable]
        return list(itertools.compress(usable, obey(self.parameters, exact, self.rules)))

    def as_set(self, row: Conditions) -> Conditions | None:
        """The settings that a run was made at, or None for a run off the grid or rejected."""
        if self.listed is None:
            row = tuple(map(Parameter.aimed_at, self.parameters, row))
            for parameter, level, own in zip(self.parameters, row, self.choices, strict=True):
                rounded = any(parameter.name in each.rule.parameters for each in self.mixtures)
                if level and level not in own and not (rounded and level in parameter.choices):
                    return None
        return None if row in self.rejected else row

    @cached_property
    def _count(self) -> int:
        if self.listed is not None:
            return len(self._allowed_list)
        classes = [own for group in self.blocks for own in group.classes]
        allowed = [set(itertools.chain(*classes[place])) for place in self._places]
        inside = [row for row in self.taken if all(map(set.__contains__, allowed, row))]
        return math.prod(group.count for group in self.blocks) - len(self.obeying(inside))

    def count(self) -> int:
        return self._count

    def among(self, levels: Mapping[int, Collection[str]]) -> "Space":
        """Only the candidates with one of these levels, by the parameter's place."""
        if not levels:
            return self
        choices = tuple(
            tuple(level for level in own if index not in levels or level in levels[index])
            for index, own in enumerate(self.choices)
        )
        if self.listed is None:
            return replace(self, choices=choices)
        listed = tuple(row for row in self.listed if has_levels(row, levels))
        return replace(self, choices=choices, listed=listed)

    def removed_by(self, *rules: Rule) -> int:
        """How many more candidates there are without these rules than with them."""
        others = tuple(rule for rule in self.rules if rule not in rules)
        return replace(self, rules=others).count() - replace(self, rules=others + rules).count()

    def removal(self, rule: Rule) -> str:
        """What a rule removes, in words. With ranges, only their share of all says anything."""
        if not self.has_ranges:
            return counted_candidates(self.removed_by(rule))
        if isinstance(rule, Sum):
            return "the settings that do not keep to it"
        others = replace(self, rules=tuple(each for each in self.rules if each != rule))
        percent = 100 * self.removed_by(rule) / max(others.count(), 1)
        share = "under 1%" if 0 < percent < 1 else "over 99%" if 99 < percent < 100 else ""
        return f"{share or f'{percent:.0f}%'} of the candidates"

    def _joined(self, parts: Sequence[Conditions]) -> Conditions:
        levels = list(itertools.chain.from_iterable(parts))
        return tuple([levels[place] for place in self._places])

    @cached_property
    def _places(self) -> list[int]:
        order = [index for group in self.blocks for index in group.indices]
        return sorted(range(len(order)), key=order.__getitem__)

    def __iter__(self) -> Iterator[Conditions]:
        if self.listed is not None or not self.count():
            return iter(self._allowed_list)
        rows = map(self._joined, itertools.product(*self.blocks))
        return (row for row in rows if row not in self.taken)

    def sample(self, most: int, seed: int) -> list[Conditions]:
        """All candidates, or a random `most` of them where there are more.

        With very many parameters the sample is smaller, so that it takes no longer.
        """
        generator = random.Random(seed)
        if self.listed is not None or self.count() <= 4 * most:
            rows = list(self)
            return rows if len(rows) <= most else generator.sample(rows, most)
        drawn: dict[Conditions, None] = {}
        while len(drawn) < min(most, _MOST_SAMPLED_LEVELS // len(self.choices)):
            row = self._joined([group.draw(generator) for group in self.blocks])
            if row not in self.taken:
                drawn[row] = None
        return list(drawn)

    def describe(self) -> str:
        """How many candidates there are and where they come from."""
        count = self.count()
        if self.has_ranges:
            return self._describe_ranges()
        if self.listed is None:
            sizes = " × ".join(str(len(levels)) for levels in self.choices[:_MOST_SIZES])
            if len(self.choices) > _MOST_SIZES:
                sizes += " × …"
            source = f"the untested combinations of the levels ({sizes})"
        else:
            source = "the rows of the sheet that have no result"
        if self.rules:
            source += " that the rules allow"
        if self.has_blends_between:
            source += ", with blends between those of the sheet"
        sampled = " Each fit says how it searched so many." if count > MAX_SCORED else ""
        return f"{counted_candidates(count)}: {source}.{sampled}"

    def _describe_ranges(self) -> str:
        if not self.count():
            return (
                "No candidates are left within the ranges. Widen one, give it a finer step, or "
                "lift a rule. The parts of a sum need steps that can make up its total."
            )
        ranges = [parameter.name for parameter in self.parameters if parameter.span]
        text = f"Candidates: any setting in the range of {listing(ranges, _MOST_SIZES)}"
        pairs = zip(self.parameters, self.choices, strict=True)
        if others := [f"{p.name} ({len(own):,})" for p, own in pairs if not p.span]:
            text += f", with any level of {listing(others, _MOST_SIZES)}"
        return text + (", as far as the rules allow." if self.rules else ".")


def counted_candidates(count: int) -> str:
    """`1,200 candidates`, or `3.1e+42 candidates` where the digits would say nothing."""
    return counted(count, "candidate") if count < 10**15 else f"{Decimal(count):.1e} candidates"


def has_levels(row: Conditions, levels: Mapping[int, Collection[str]]) -> bool:
    return all(row[index] in own for index, own in levels.items())


def _is_usable(parameters: Sequence[Parameter], row: Conditions) -> bool:
    return all(map(Parameter.is_usable, parameters, row))


@per_state
def space_of(state: State) -> Space:
    setup, parameters = state.setup, state.parameters
    rejected = frozenset(conditions_of(cells, parameters) for cells in setup.rejected)
    taken = rejected | state.conditions_with("done", "running", "lost")
    rules = in_force(setup.rules(), parameters)
    if listed := _listed(state):
        if any(parameter.withdrawn or parameter.given for parameter in parameters):
            listed = {row for row in listed if _is_usable(parameters, row)}
        choices = tuple(parameter.usable for parameter in parameters)
        return Space(parameters, choices, tuple(sorted(listed)), taken, rules, rejected)
    if any(parameter.measured for parameter in parameters):
        aims = [{level: p.aimed_at(level) for level in p.levels} for p in parameters]
        taken |= {tuple(map(dict.get, aims, row, row)) for row in taken}
    kept = active_ties(state)
    steps = steps_between(state, kept)
    choices = choices_under(parameters, kept, rules, steps)
    rules += tuple(rule for inferred in kept for rule in inferred.rules)
    mixtures = tuple(m for each in kept if (m := each.mixture) and (m.rounding or m.left_blank))
    if mixtures:
        taken |= {settled(mixtures, parameters, row) for row in taken}
    return Space(parameters, choices, None, taken, rules, rejected, mixtures, bool(steps))


def _listed(state: State) -> set[Conditions]:
    """A list stays the list once its rows have been run. A new level joins each of its rows."""
    if not state.has_list():
        return set()
    parameters = state.parameters
    listed = set(conditions_of_each([run.cells for run in state.blank_rows], parameters))
    listed.discard((BLANK,) * len(parameters))
    for index, parameter in enumerate(parameters):
        for level in map(parameter.level, state.setup.column(parameter.name).added):
            rules = [
                rule
                for inferred in sheet_ties(state)
                for rule in inferred.rules
                if not inferred.is_question and parameter.name in rule.parameters
            ]
            rows = [(*row[:index], level, *row[index + 1 :]) for row in listed]
            for rule in rules:
                if isinstance(rule, Sum) and parameter.numeric:
                    rows = list(_made_up(rule, parameter.name, parameters, rows))
            listed.update(itertools.compress(rows, obey(parameters, rows, rules)))
    return listed


def _made_up(
    rule: Sum, changed: str, parameters: Sequence[Parameter], rows: Sequence[Conditions]
) -> Iterator[Conditions]:
    """The rows with another part of the sum making up for the one that was changed."""
    *others, last = sorted(
        (i for i, p in enumerate(parameters) if p.name in rule.parameters),
        key=lambda i: parameters[i].name != changed,
    )
    for row in rows:
        rest = round(rule.total - sum(parameters[i].number(row[i]) or 0 for i in others), 10)
        if rest >= 0:
            yield (*row[:last], parameters[last].level_at(rest), *row[last + 1 :])
