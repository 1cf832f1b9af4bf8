"""The texts of a result column. Most of what is asked of them is asked once for each text."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress

from gollum_core.campaign.state import Measurement, Run, State
from gollum_core.sheets.cells.results import ResultCell, read_cell, read_result


@dataclass(frozen=True)
class Typed:
    result: str
    runs: Sequence[Run]
    texts: Sequence[str | None]
    """What is `typed_in` each of the runs."""

    @cached_property
    def counts(self) -> Counter[str]:
        """In the order in which the texts first come, and without the blank."""
        return Counter(filter(None, self.texts))

    def runs_with(self, is_wanted: Callable[[str], object]) -> list[Run]:
        """The runs that have this result with such a text."""
        if not (wanted := set(filter(is_wanted, ["", *self.counts]))):
            return []
        runs = compress(self.runs, map(wanted.__contains__, self.texts))
        return [run for run in runs if self.result in run.results]


def first_reading(text: str) -> Measurement:
    """With the number that the text names, which `read_results` seldom has to put right."""
    return Measurement(text, read_result(text, fractions=False))


def typed_in(result: str, run: Run) -> str | None:
    """What the run has for this result or, until that is first read, its cell in the sheet."""
    if result in run.results:
        return run.results[result].typed
    return None if run.stage == "replaced" else run.cells.get(result) or None


def typed_of(state: State, result: str) -> Typed:
    texts = state.by_run(("typed", result), partial(typed_in, result))
    return state.memo.get(("texts", result), state.runs, lambda: Typed(result, state.runs, texts))


class ReadCells(dict[str, ResultCell]):
    """What each text says in this result's column. It is read when it is first asked for."""

    def __init__(self, result: str) -> None:
        super().__init__()
        self._result = result

    def __missing__(self, text: str) -> ResultCell:
        self[text] = read_cell(self._result, text)
        return self[text]


def read_cells(state: State, result: str) -> ReadCells:
    return state.memo.get(("cells", result), None, lambda: ReadCells(result))
