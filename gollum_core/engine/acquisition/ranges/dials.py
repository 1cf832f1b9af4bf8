"""How far a run's amounts may be turned, and the settings nearest to where they end up."""

from collections.abc import Collection, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.plans import Sum
from gollum_core.campaign.space.candidates import Space
from gollum_core.campaign.space.combinations import obey
from gollum_core.engine.acquisition.local_moves import with_levels
from gollum_core.engine.methods.base import Features

Shares = NDArray[np.float64]
"""Of each free range, as the kernel has them: 0 at its lowest end and 1 at its highest."""


class Leeway(NamedTuple):
    """A run, and the same with all free ranges as low and as high as each alone can go."""

    row: Conditions
    lowest: Conditions
    highest: Conditions


class Dials:
    """The ranges that are `free` to be turned, by the parameter's place."""

    def __init__(self, features: Features, space: Space, kept: Collection[int] = ()) -> None:
        self.space = space
        self.free = [
            index
            for index, parameter in enumerate(space.parameters)
            if parameter.span and len(space.choices[index]) > 1 and index not in kept
        ]
        self._shares, self._settings = {}, {}
        for index in self.free:
            levels = features.levels[index]
            shares = dict(zip(levels.names, levels.amounts()[:, 0].tolist(), strict=True))
            own = [level for level in space.choices[index] if level in shares]
            own = [level for level in own if space.parameters[index].number(level) is not None]
            self._shares[index] = shares
            self._settings[index] = own, np.array([shares[level] for level in own])
        names = {space.parameters[index].name for index in self.free}
        rules = [rule for rule in space.rules if names.intersection(rule.parameters)]
        # The chemist may type a sum that the sheet shows too, and BoTorch fails on a repeated one.
        sums = (rule for rule in rules if isinstance(rule, Sum))
        self.sums = list({(frozenset(s.parameters), s.total, s.at_most): s for s in sums}.values())
        self._bans = [rule for rule in rules if not isinstance(rule, Sum)]

    def shares(self, row: Conditions) -> Shares:
        return np.array([self._shares[index][row[index]] for index in self.free])

    def dialled(self, row: Conditions, shares: Shares) -> Conditions:
        """The row at the nearest settings. A blank stays blank."""
        levels = {}
        for index, share in zip(self.free, shares, strict=True):
            if self.space.parameters[index].number(row[index]) is not None:
                settings, own = self._settings[index]
                levels[index] = settings[np.abs(own - share).argmin()]
        return with_levels(row, levels)

    def leeway(self, row: Conditions) -> Leeway:
        """Up to where a rule other than a sum would be broken."""
        ends = {index: self._ends(row, index) for index in self.free}
        lowest, highest = ({i: own[end] for i, own in ends.items()} for end in (0, 1))
        return Leeway(row, with_levels(row, lowest), with_levels(row, highest))

    def _ends(self, row: Conditions, index: int) -> tuple[str, str]:
        parameter, (settings, _) = self.space.parameters[index], self._settings[index]
        if row[index] not in settings:
            return row[index], row[index]
        if not (bans := [rule for rule in self._bans if parameter.name in rule.parameters]):
            return settings[0], settings[-1]
        rows = [with_levels(row, {index: level}) for level in settings]
        banned = np.flatnonzero(~obey(self.space.parameters, rows, bans))
        place = settings.index(row[index])
        below = banned[banned < place].max(initial=-1)
        above = banned[banned > place].min(initial=len(settings))
        return settings[below + 1], settings[above - 1]

    def parts(self, rule: Sum, row: Conditions) -> list[float]:
        """What each parameter adds to the sum."""
        pairs = zip(self.space.parameters, row, strict=True)
        return [p.amount(level) or 0 if p.name in rule.parameters else 0 for p, level in pairs]

    def allowed(self, rows: Sequence[Conditions]) -> list[Conditions]:
        """The candidates among the rows, and among their mends where rounding has spoilt a sum."""
        for rule in self.sums:
            rows = [mended for row in rows for mended in self._made_up(rule, row)]
        rows = list(dict.fromkeys(row for row in rows if row not in self.space.taken))
        offered = (all(map(tuple.__contains__, self.space.choices, row)) for row in rows)
        return self.space.obeying(list(compress(rows, offered)))

    def _made_up(self, rule: Sum, row: Conditions) -> Iterator[Conditions]:
        """The row if it obeys, and else one for each range that could make up the difference."""
        parameters, parts = self.space.parameters, self.parts(rule, row)
        if obey(parameters, [row], [rule])[0]:
            yield row
            return
        for index in self.free:
            if parameters[index].name in rule.parameters:
                amount = parts[index] + rule.total - sum(parts)
                yield with_levels(row, {index: parameters[index].level_at(round(amount, 10))})
