"""A scope: the levels of one parameter, for all of which one set of conditions is sought.

A *set of conditions* here has a level of every other parameter. With one of the scope's levels it
makes a *cell*, which is a run.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from statistics import fmean

from gollum_core.campaign.levels.parameters import Conditions, Parameter, cost_of
from gollum_core.campaign.records.plans import COST, Rule
from gollum_core.campaign.snapshot.snapshot import Aim, Snapshot
from gollum_core.campaign.space.combinations import obey
from gollum_core.errors import InputError
from gollum_core.utils.grouping import grouped

MAX_LEVELS = 200


@dataclass(frozen=True)
class Scope:
    snapshot: Snapshot
    index: int
    """The place of its parameter."""

    @property
    def parameter(self) -> Parameter:
        return self.snapshot.parameters[self.index]

    @property
    def others(self) -> list[Parameter]:
        return [each for each in self.snapshot.parameters if each is not self.parameter]

    @cached_property
    def levels(self) -> list[str]:
        """A given level says what can be run today, and leaves the scope as it is."""
        return [level for level in self.parameter.choices if level not in self.parameter.withdrawn]

    def conditions(self, row: Conditions) -> Conditions:
        return row[: self.index] + row[self.index + 1 :]

    def cells(self, conditions: Conditions) -> list[Conditions]:
        before, after = conditions[: self.index], conditions[self.index :]
        return [(*before, level, *after) for level in self.levels]

    def as_set(self, row: Conditions) -> Conditions:
        """The cell that a run was a try at, where its amounts are measured ones."""
        if self.snapshot.space.listed is not None:
            return row
        return tuple(map(Parameter.aimed_at, self.snapshot.parameters, row))

    def measured(self, aim: Aim) -> dict[Conditions, float]:
        """The mean result of each cell that has any."""
        values = grouped(zip(map(self.as_set, aim.measured), aim.values, strict=True))
        return {cell: fmean(own) for cell, own in values.items()}

    @property
    def rules(self) -> list[Rule]:
        """Those that may allow conditions with one level, and not with another."""
        return [r for r in self.snapshot.space.rules if self.parameter.name in r.parameters]

    def general(self, rows: Sequence[Conditions]) -> list[Conditions]:
        """The rows whose conditions are allowed and affordable with every level."""
        return self._affordable(self._allowed(rows))

    def _allowed(self, rows: Sequence[Conditions]) -> list[Conditions]:
        parameters, name = self.snapshot.parameters, self.parameter.name
        if not (rules := self.rules):
            return list(rows)
        # One row stands for all that these rules cannot tell from it.
        tied = {each for rule in rules for each in rule.parameters} - {name}
        places = [index for index, each in enumerate(parameters) if each.name in tied]
        keys = [tuple([row[index] for index in places]) for row in rows]
        examples = dict(zip(keys, map(self.conditions, rows), strict=True))
        obeyed = obey(parameters, self.all_cells(examples.values()), rules)
        allowed = set(compress(examples, map(all, obeyed.reshape(-1, len(self.levels)))))
        return [row for row, key in zip(rows, keys, strict=True) if key in allowed]

    def _affordable(self, rows: list[Conditions]) -> list[Conditions]:
        snapshot, prices = self.snapshot, self.parameter.prices
        limit = next((each for each in snapshot.limits if each.result == COST), None)
        if limit is None or not any(aim.priced for aim in snapshot.others):
            return rows
        by_price = sorted(self.levels, key=lambda level: prices.get(level, 0.0))
        for level in (by_price[0], by_price[-1]):
            costs = (cost_of(snapshot.parameters, self._with_level(row, level)) for row in rows)
            rows = list(compress(rows, map(limit.holds, costs)))
        return rows

    def _with_level(self, row: Conditions, level: str) -> Conditions:
        return (*row[: self.index], level, *row[self.index + 1 :])

    def tried(self) -> list[Conditions]:
        """The cells that are measured or under way, if their conditions could be run again."""
        snapshot, level = self.snapshot, self.parameter.given or self.levels[0]
        rows = list(dict.fromkeys(map(self.as_set, [*snapshot.made, *snapshot.running])))
        again = set(snapshot.space.runnable([self._with_level(row, level) for row in rows]))
        return [row for row in rows if self._with_level(row, level) in again]

    def all_cells(self, sets: Iterable[Conditions]) -> list[Conditions]:
        return [cell for conditions in sets for cell in self.cells(conditions)]

    def check(self) -> None:
        """Refuse what a scope cannot be combined with."""
        snapshot, name = self.snapshot, self.parameter.name
        way_out = "or look for the best single run, on the Goals page."
        if not self.others:
            raise InputError(f"Conditions for every “{name}” take a second parameter to vary.")
        if self.parameter.span:
            raise InputError(
                f"A scope has levels, and “{name}” is a range. Give it levels on the Space page, "
                f"{way_out}"
            )
        if not 2 <= len(self.levels) <= MAX_LEVELS:
            raise InputError(
                f"A scope has 2 to {MAX_LEVELS} levels, and “{name}” has {len(self.levels):,} in "
                f"use. Change its levels, {way_out}"
            )
        if snapshot.goal.target is not None:
            raise InputError(
                f"Conditions for every “{name}” cannot be aimed at a value. Maximise or minimise "
                f"“{snapshot.goal.result}”, {way_out}"
            )
        if traded := [aim.goal.result for aim in snapshot.others if aim.improved]:
            raise InputError(
                f"Conditions for every “{name}” are ranked by one goal. Give “{traded[0]}” a "
                f"limit in place of its goal, {way_out}"
            )

    def left_out(self) -> str:
        return f"Conditions that cannot be run with every {self.parameter.name} are left out."

    def nothing_general(self) -> InputError:
        return InputError(
            f"No conditions are left that the rules and the cost allow with every "
            f"“{self.parameter.name}”. Lift a rule or a limit, or withdraw the level that it bars."
        )


def scope_of(snapshot: Snapshot) -> Scope | None:
    return None if snapshot.across is None else Scope(snapshot, snapshot.across)
