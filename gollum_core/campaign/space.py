"""The candidates: counted without being built, and sampled where there are too many."""

import itertools
import math
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from gollum_core.campaign.parameters import BLANK, Conditions, Parameter, conditions_of
from gollum_core.campaign.records import State
from gollum_core.errors import counted

MAX_SCORED = 20_000


@dataclass(frozen=True)
class Space:
    """The sheet's own list of candidates or, without one, all combinations of the choices."""

    choices: tuple[tuple[str, ...], ...]
    listed: tuple[Conditions, ...] | None
    taken: frozenset[Conditions]
    """Conditions that are done, running or lost."""
    ties: Mapping[int, tuple[int, Mapping[str, str]]] = field(default_factory=dict)
    """The parameters whose level an earlier one decides."""

    @property
    def _free(self) -> list[tuple[str, ...]]:
        return [(BLANK,) if i in self.ties else levels for i, levels in enumerate(self.choices)]

    def _completed(self, row: Conditions) -> Conditions:
        for index, (other, levels) in self.ties.items():
            row = (*row[:index], levels[row[other]], *row[index + 1 :])
        return row

    def count(self) -> int:
        if self.listed is not None:
            return len(self.listed) - len(self.taken.intersection(self.listed))
        allowed = [set(levels) for levels in self.choices]
        inside = sum(
            all(map(set.__contains__, allowed, row)) and row == self._completed(row)
            for row in self.taken
        )
        return math.prod(map(len, self._free)) - inside

    def __iter__(self) -> Iterator[Conditions]:
        every = map(self._completed, itertools.product(*self._free))
        return (
            row for row in (every if self.listed is None else self.listed) if row not in self.taken
        )

    def sample(self, most: int, seed: int) -> list[Conditions]:
        """All candidates, or a random `most` of them where there are more."""
        generator = random.Random(seed)
        if self.listed is not None or self.count() <= 4 * most:
            rows = list(self)
            return rows if len(rows) <= most else generator.sample(rows, most)
        drawn: dict[Conditions, None] = {}
        free = self._free
        while len(drawn) < most:
            row = self._completed(tuple(map(generator.choice, free)))
            if row not in self.taken:
                drawn[row] = None
        return list(drawn)

    def describe(self) -> str:
        """How many candidates there are and where they come from."""
        count = self.count()
        if self.listed is None:
            sizes = " × ".join(str(len(levels)) for levels in self._free if levels != (BLANK,))
            source = f"the untested combinations of the levels ({sizes})"
        else:
            source = "the rows of the sheet that have no result"
        sampled = f" Each fit scores a random {MAX_SCORED:,} of them." if count > MAX_SCORED else ""
        return f"{counted(count, 'candidate')}: {source}.{sampled}"


def space_of(state: State, parameters: tuple[Parameter, ...]) -> Space:
    taken = {
        conditions_of(run.cells, parameters) for run in state.with_status("done", "running", "lost")
    }
    choices = tuple(parameter.choices for parameter in parameters)
    # A list stays the list once its rows have been suggested or run.
    listed = {conditions_of(run.cells, parameters) for run in state.blank_rows()}
    listed.discard((BLANK,) * len(parameters))
    if listed and state.setup.blank_rows != "running":
        return Space(choices, tuple(sorted(listed)), frozenset(taken))
    aims = [{level: p.aimed_at(level) for level in p.levels} for p in parameters]
    taken |= {tuple(aim[level] for aim, level in zip(aims, row, strict=True)) for row in taken}
    ties = {index: p.tie for index, p in enumerate(parameters) if p.tie}
    return Space(choices, None, frozenset(taken), ties)
