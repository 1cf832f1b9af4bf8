"""A candidate's neighbours: one parameter changed, or two that a rule ties."""

import random
from collections.abc import Iterator, Sequence
from itertools import permutations

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.plans import Sum
from gollum_core.campaign.space.candidates import Space
from gollum_core.campaign.space.combinations import is_exact

_MOVES = 40
_PAIRS = 12
"""How many levels of a parameter, and pairs of a rule's parameters, a step tries."""


def with_levels(row: Conditions, levels: dict[int, str]) -> Conditions:
    """The row with these levels, by the parameter's place."""
    changed = list(row)
    for index, level in levels.items():
        changed[index] = level
    return tuple(changed)


class LocalMoves:
    def __init__(self, space: Space, seed: int) -> None:
        self._choices, self._generator = space.choices, random.Random(seed)
        places = {parameter.name: index for index, parameter in enumerate(space.parameters)}
        self._ties = [(rule, [places[name] for name in rule.parameters]) for rule in space.rules]
        self._never_alone = {i for rule, tied in self._ties if is_exact(rule) for i in tied}
        # A range is left to the gradient search, unless a rule ties it.
        self._moved = {i for i, parameter in enumerate(space.parameters) if not parameter.span}
        self._moved |= {i for _, tied in self._ties for i in tied}
        summed = {i for rule, tied in self._ties if isinstance(rule, Sum) for i in tied}
        self._amounts = {
            i: {level: space.parameters[i].amount(level) or 0 for level in space.choices[i]}
            for i in summed
        }
        self._levels = {
            index: {round(amount, 9): level for level, amount in amounts.items()}
            for index, amounts in self._amounts.items()
        }

    def around(self, row: Conditions, most: int) -> list[Conditions]:
        """At most `most` neighbours, which may still break a rule."""
        choices, generator = self._choices, self._generator
        options = [
            generator.sample(levels, min(len(levels), _MOVES)) if index in self._moved else []
            for index, levels in enumerate(choices)
        ]
        changes = [
            {index: level}
            for index, levels in enumerate(options)
            for level in levels
            if index not in self._never_alone
        ]
        for rule, tied in self._ties:
            pairs = list(permutations(tied, 2))
            pairs = generator.sample(pairs, min(len(pairs), _PAIRS))
            if isinstance(rule, Sum):
                # Each ingredient also trades with some that are there to give way.
                present = [index for index in tied if self._amounts[index][row[index]]]
                for index in tied:
                    if partners := [other for other in present if other != index]:
                        pairs.append((index, max(partners, key=lambda i: len(choices[i]))))
                        pairs.append((index, generator.choice(partners)))
                for a, b in dict.fromkeys(pairs):
                    changes += self._trades(row, a, b, options[a])
            else:
                for a, b in pairs:
                    changes += [{a: level, b: generator.choice(choices[b])} for level in options[a]]
        if len(changes) > most:
            changes = generator.sample(changes, most)
        return [with_levels(row, change) for change in changes]

    def _trades(
        self, row: Conditions, first: int, second: int, levels: Sequence[str]
    ) -> Iterator[dict[int, str]]:
        """The first parameter at each of these levels, where the second can make up for that."""
        total = self._amounts[first][row[first]] + self._amounts[second][row[second]]
        for level in levels:
            rest = round(total - self._amounts[first][level], 9)
            if rest in self._levels[second]:
                yield {first: level, second: self._levels[second][rest]}
