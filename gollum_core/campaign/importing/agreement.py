"""Whether a result cell says what a run has."""

import math
from functools import cache, partial

from gollum_core.campaign.columns.results.numbers import rule_of
from gollum_core.campaign.importing.rows import NOISE, Cells, is_respelt
from gollum_core.campaign.records.state import Run, State
from gollum_core.sheets.cells.numbers import read_quantity


class Results:
    def __init__(self, state: State) -> None:
        self._state, self._rule = state, cache(partial(rule_of, state))

    def number(self, run: Run, result: str, text: str) -> float | None:
        return self._rule(result).for_run(run).signed(text)

    def alike(self, run: Run, result: str, first: str, second: str) -> bool:
        """An export writes `85,5` as `85.5`."""
        if first == second or not first or not second:
            return first == second
        one, other = self.number(run, result, first), self.number(run, result, second)
        if one is not None and other is not None:
            return math.isclose(one, other, rel_tol=NOISE)
        return is_respelt(second, first)

    def has(self, run: Run, result: str, cell: str) -> bool:
        """Whether the cell is what was typed, or the number that this counts as."""
        if (own := run.results.get(result)) is None:
            return False
        if self.alike(run, result, own.typed, cell):
            return True
        given = read_quantity(cell)
        if own.value is None or given is None or given.unit:
            return False
        return math.isclose(given.value, own.value, rel_tol=NOISE)

    def agree(self, run: Run, cells: Cells) -> bool | None:
        """Whether a row has the run's results, or its last sheet's. None if they share none."""
        pending = self._state.is_pending
        shared = [
            self.has(run, name, cell) or self.alike(run, name, run.uploaded.get(name, ""), cell)
            for name, own in run.results.items()
            if not pending(name, own.typed) and not pending(name, cell := cells.get(name, ""))
        ]
        return all(shared) if shared else None
