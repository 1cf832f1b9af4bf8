"""Rows without an ID, matched by their conditions and results."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from operator import attrgetter

from gollum_core.campaign.importing.rows import Rows
from gollum_core.campaign.levels.parameters import Conditions, conditions_of
from gollum_core.campaign.results.numbers import rule_of
from gollum_core.campaign.state import Cells, Run, State
from gollum_core.sheets.cells.numbers import write_number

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


def by_results(state: State, rows: Rows, free: Sequence[Run]) -> dict[int, Run]:
    """A run that has the row's results comes first, then one that had them, then one that waits."""
    replicates = _Replicates(state, free)
    results = state.setup.named("result")
    typed = {
        number: {r: cells[r] for r in results if r in cells and not state.is_pending(r, cells[r])}
        for number, cells in rows.items()
    }
    conditions = {number: conditions_of(cells, state.parameters) for number, cells in rows.items()}
    matches = {}
    fullest_first = sorted(rows, key=lambda number: -len(typed[number]))
    for texts, fewest in _ORDER:
        for number in fullest_first:
            if number in matches:
                continue
            if run := replicates.take(conditions[number], typed[number], texts, fewest):
                matches[number] = run
    return matches


def waiting_twins(state: State, matches: Mapping[int, Run], idle: Sequence[int]) -> list[str]:
    """Those `idle` rows of finished runs that could be about a running run without a row."""
    taken = {run.id for run in matches.values()}
    running = (run for run in state.with_status("running") if run.id not in taken)
    waiting = {state.conditions(run): run for run in running}
    done = (number for number in idle if waiting and state.status(matches[number]) == "done")
    twins = ((n, waiting.get(state.conditions(matches[n]))) for n in done)
    return [f"row {number} (run {twin.id})" for number, twin in twins if twin]


class _Replicates:
    """Runs by their conditions and by which results they have, to be looked up by those results."""

    def __init__(self, state: State, runs: Sequence[Run]) -> None:
        results = state.setup.named("result")

        @cache
        def key(result: str, text: str) -> str:
            value = rule_of(state, result).signed(text)
            return text if value is None else f"{value + 0.0:.9g}"

        self._key = key
        self._groups: defaultdict[Conditions, dict[tuple[str, ...], list[Run]]] = defaultdict(dict)
        self._indexes: dict[object, defaultdict[tuple[str, ...], deque[Run]]] = {}
        self._taken: set[int] = set()
        self._rank = {run.id: (state.status(run) != "running", run.id) for run in runs}
        for run in sorted(runs, key=lambda run: self._rank[run.id]):
            has = (r for r in results if r in run.results)
            filled = tuple(r for r in has if not state.is_pending(r, run.typed(r)))
            self._groups[state.conditions(run)].setdefault(filled, []).append(run)

    def take(self, conditions: Conditions, typed: Cells, texts: Texts, fewest: int) -> Run | None:
        """A run that agrees in at least the `fewest` results, and differs in none."""
        found = []
        for filled, runs in self._groups[conditions].items():
            shared = tuple(result for result in filled if result in typed)
            if len(shared) < fewest:
                continue
            name = (conditions, filled, shared, texts)
            if name not in self._indexes:
                self._indexes[name] = defaultdict(deque)
                for each in runs:
                    own = texts(each)
                    keys = (self._key(r, own.get(r) or each.typed(r)) for r in shared)
                    self._indexes[name][tuple(keys)].append(each)
            wanted = tuple(self._key(result, typed[result]) for result in shared)
            if run := first_free(self._indexes[name][wanted], self._taken):
                found.append(((-len(shared), len(filled), self._rank[run.id]), run))
        if not found:
            return None
        _, run = min(found)
        self._taken.add(run.id)
        return run


def first_free(runs: deque[Run], taken: set[int]) -> Run | None:
    while runs and runs[0].id in taken:
        runs.popleft()
    return runs[0] if runs else None
