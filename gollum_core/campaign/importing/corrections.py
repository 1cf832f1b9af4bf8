"""What the history says has been corrected, so that an older sheet does not bring it back."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any

import msgspec

from gollum_core.campaign.edits.bench.plates import well_name
from gollum_core.campaign.history import events as history
from gollum_core.campaign.records.state import Dose, Run, State


class Corrections:
    def __init__(self, state: State) -> None:
        self._events = state.events

    def replaced(self, run: Run, result: str) -> list[str]:
        """What the run had for this result earlier."""
        # A result that was never entered cannot have been corrected.
        return self._earlier["result", run.id, result] if result in run.results else []

    def cells(self, run: Run, name: str) -> list[str]:
        """What the run had in this column earlier."""
        return self._earlier["cell", run.id, name]

    def doses(self, run: Run, reagent: str) -> list[Dose]:
        earlier = self._earlier["run", run.id, "doses"]
        return [msgspec.convert(each[reagent], Dose) for each in earlier if reagent in each]

    def places(self, run: Run) -> set[tuple[int | None, str]]:
        """The plates and wells that the run may have had."""
        plates, wells, lengths = (
            [getattr(run, name), *self._earlier["run", run.id, name]]
            for name in ("plate", "well", "per_row")
        )
        return {
            (plate, well_name(replace(run, well=well, per_row=per_row)))
            for plate, well, per_row in product(plates, wells, lengths)
        }

    def included(self, run: Run) -> bool:
        """Whether the run was excluded once, and counts again."""
        return bool(self._earlier["run", run.id, "excluded"])

    @cached_property
    def _earlier(self) -> defaultdict[history.Fact, list[Any]]:
        undone = history.undone(self._events)
        earlier = defaultdict(list)
        for place, event in enumerate(self._events):
            if event.changes and event.undoes is None and place not in undone:
                for fact, old, _ in msgspec.json.decode(event.changes, type=list[history.Change]):
                    if old:
                        earlier[fact].append(old)
        return earlier
