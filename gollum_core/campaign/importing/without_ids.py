"""Rows without an ID, matched by their conditions and results."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from gollum_core.campaign.importing.rows import Rows
from gollum_core.campaign.levels.parameters import conditions_of
from gollum_core.campaign.results.numbers import rule_of
from gollum_core.campaign.state import Cells, Run, State
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.utils.grouping import grouped

Texts = Callable[[Run], Cells]
"""What to take for a run's results in place of the present ones."""


def _numbers(run: Run) -> Cells:
    return {name: write_number(m.value) for name, m in run.results.items() if m.value is not None}


_ORDER: list[tuple[Texts, int]] = [
    (lambda _: {}, 1),
    (_numbers, 1),
    (attrgetter("uploaded"), 1),
    (attrgetter("cells"), 1),
    (lambda _: {}, 0),
]
"""What a row's results are compared with, in turn, and the fewest that have to agree."""
_RUNS_IN_A_BLOCK = 4_096
"""A block's memory grows with the square of this."""


def by_results(state: State, rows: Rows, free: Sequence[Run]) -> dict[int, Run]:
    """A run that has the row's results comes first, then one that had them, then one that waits."""
    results = state.setup.named("result")

    @cache
    def key(result: str, text: str) -> str:
        value = rule_of(state, result).signed(text)
        return text if value is None else f"{value + 0.0:.9g}"

    def filled(cells: Cells) -> list[str]:
        return [r for r in results if r in cells and not state.is_pending(r, cells[r])]

    def keys_of(texts: Texts, run: Run) -> Cells:
        own = texts(run)
        return {r: key(r, own.get(r) or run.typed(r)) for r in measured[run.id]}

    typed = {n: {r: key(r, cells[r]) for r in filled(cells)} for n, cells in rows.items()}
    conditions = {number: conditions_of(cells, state.parameters) for number, cells in rows.items()}
    wanted = set(conditions.values())
    replicates = {own: runs for own, runs in state.by_conditions(free).items() if own in wanted}
    measured = {
        run.id: filled({name: measurement.typed for name, measurement in run.results.items()})
        for runs in replicates.values()
        for run in runs
    }
    for runs in replicates.values():
        runs.sort(key=lambda run: (len(measured[run.id]), state.status(run) != "running", run.id))

    matches: dict[int, Run] = {}
    fullest_first = sorted(rows, key=lambda number: -len(typed[number]))
    for texts, fewest in _ORDER:
        left = [n for n in fullest_first if n not in matches and replicates.get(conditions[n])]
        found: dict[int, Run] = {}
        for own, numbers in grouped((conditions[number], number) for number in left).items():
            runs = replicates[own]
            pairs = _paired([typed[n] for n in numbers], [keys_of(texts, r) for r in runs], fewest)
            found |= {numbers[row]: runs[place] for row, place in pairs.items()}
            taken = set(pairs.values())
            replicates[own] = [run for place, run in enumerate(runs) if place not in taken]
        matches |= {number: found[number] for number in left if number in found}
    return matches


def waiting_twins(state: State, matches: Mapping[int, Run], idle: Sequence[int]) -> list[str]:
    """Those `idle` rows of finished runs that could be about a running run without a row."""
    taken = {run.id for run in matches.values()}
    running = (run for run in state.with_status("running") if run.id not in taken)
    waiting = {state.conditions(run): run for run in running}
    done = (number for number in idle if waiting and state.status(matches[number]) == "done")
    twins = ((n, waiting.get(state.conditions(matches[n]))) for n in done)
    return [f"row {number} (run {twin.id})" for number, twin in twins if twin]


def _paired(rows: Sequence[Cells], runs: Sequence[Cells], fewest: int) -> dict[int, int]:
    """Each row in turn takes the free run that agrees in the most results and differs in none.

    Of several, it takes the first. Both are given by their places.
    """
    starts = range(0, len(runs), _RUNS_IN_A_BLOCK)
    blocks = {start: _Block(runs[start : start + _RUNS_IN_A_BLOCK]) for start in starts}
    pairs = {}
    for index, row in enumerate(rows):
        best, most = None, fewest - 1
        for start, block in blocks.items():
            if (found := block.best(row)) and found.agreeing > most:
                best, most = (start, found.place), found.agreeing
        if best:
            start, place = best
            blocks[start].take(place)
            pairs[index] = start + place
    return pairs


class _Best(NamedTuple):
    agreeing: int
    """In how many results."""
    place: int


class _Block:
    """Sets of runs as the bits of a number, so that a row is held against all of them at once."""

    def __init__(self, runs: Sequence[Cells]) -> None:
        self._free = (1 << len(runs)) - 1
        self._having: defaultdict[str, int] = defaultdict(int)
        self._saying: defaultdict[tuple[str, str], int] = defaultdict(int)
        for place, own in enumerate(runs):
            for result, key in own.items():
                self._having[result] |= 1 << place
                self._saying[result, key] |= 1 << place

    def best(self, row: Cells) -> _Best | None:
        fitting = self._free
        for result, key in row.items():
            fitting &= ~self._having[result] | self._saying.get((result, key), 0)
        if not fitting:
            return None
        having = [self._having[result] & fitting for result in row]
        # At each index, the runs with at least so many of the results that not all of them have.
        sharing = [fitting]
        for some in (own for own in having if own != fitting):
            pairs = zip([*sharing[1:], 0], sharing, strict=True)
            sharing = [fitting, *filter(None, (had | (fewer & some) for had, fewer in pairs))]
        first = sharing[-1] & -sharing[-1]
        return _Best(having.count(fitting) + len(sharing) - 1, first.bit_length() - 1)

    def take(self, place: int) -> None:
        self._free &= ~(1 << place)


def first_free(runs: deque[Run], taken: set[int]) -> Run | None:
    while runs and runs[0].id in taken:
        runs.popleft()
    return runs[0] if runs else None
