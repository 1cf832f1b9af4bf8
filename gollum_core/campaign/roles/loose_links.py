"""Finds the amounts that are set for each level, as a stock's strength is, bar a few runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.roles.evidence import Cells
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.utils.grouping import grouped

_TOLERANCE = 0.02
"""As a share of the amount's range."""
_AGREEING = 0.95
_TOO_MANY = 0.06
"""Safely above the share of the rows that may disagree."""


@dataclass(frozen=True)
class _Levels:
    rows: list[NDArray[np.intp]]
    """Those of each level."""
    pairs: NDArray[np.intp]
    """(2, pairs): rows with the same level. No row is in two pairs."""


class LooseLinks:
    """Each column is read once, however many others it is held against."""

    def __init__(self, cells: Cells) -> None:
        self._levels = cache(lambda name: _levels_of(cells[name]))
        self._values = cache(lambda name: _values_of(cells[name]))

    def nearly_decides(self, parameter: str, amount: str) -> bool:
        levels, values = self._levels(parameter), self._values(amount)
        if not 3 <= len(levels.rows) <= len(values) / 10:
            return False
        tolerance = _TOLERANCE * (values.max() - values.min())
        # Of two rows that are far apart, one at least is not near their level's median.
        first, second = values[levels.pairs]
        if np.count_nonzero(abs(first - second) > 3 * tolerance) > _TOO_MANY * len(values):
            return False

        def near_median(own: NDArray[np.float64]) -> float:
            return np.count_nonzero(abs(own - np.median(own)) <= tolerance) / len(values)

        agreeing = sum(near_median(values[rows]) for rows in levels.rows)
        # An amount that is the same in most runs agrees with any parameter.
        return bool(agreeing >= _AGREEING and near_median(values) < 0.6)


def _levels_of(cells: Sequence[str]) -> _Levels:
    groups = grouped((cell, row) for row, cell in enumerate(cells)).values()
    paired = [row for rows in groups for row in rows[len(rows) % 2 :]]
    return _Levels(list(map(np.array, groups)), np.array(paired, dtype=np.intp).reshape(-1, 2).T)


def _values_of(cells: Sequence[str]) -> NDArray[np.float64]:
    numbers = {cell: q.value if (q := read_quantity(cell)) else 0.0 for cell in set(cells)}
    return np.array([numbers[cell] for cell in cells])
