"""A campaign's results in the order that they came in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gollum_core.campaign.history.events import changes_of
from gollum_core.campaign.state import Run, State, per_state
from gollum_core.utils.grouping import grouped


@dataclass(frozen=True)
class Round:
    name: str
    runs: list[Run]


@per_state
def rounds_of(state: State) -> list[Round]:
    """The results at the start, then each plate. A run made on the side joins the latest plate."""
    by_plate = _by_plate(state, state.with_status("done"))
    return [Round(f"Plate {plate}" if plate else "Start", runs) for plate, runs in by_plate]


@per_state
def entries_of(state: State) -> dict[int, int]:
    """By run ID, the entry numbers of the runs that were made, the lost and excluded ones too."""
    made = state.with_status("done", "lost", "excluded")
    goal = state.setup.goal.result
    made = [r for r in made if not r.excluded or not state.is_pending(goal, r.typed(goal))]
    order = (
        run
        for _, runs in _by_plate(state, made)
        for run in sorted(runs, key=lambda run: (run.well_name and run.well) or math.inf)
    )
    return {run.id: entry for entry, run in enumerate(order, start=1)}


def _by_plate(state: State, runs: Sequence[Run]) -> list[tuple[int, list[Run]]]:
    arrivals = _arrivals(state)
    began: dict[int, int] = {}
    for run in state.with_status("done"):
        if run.plate and run.well_name:
            began[run.plate] = min(began.get(run.plate, len(state.events)), arrivals.get(run.id, 0))

    def plate_of(run: Run) -> int:
        if run.plate and run.well_name:
            return run.plate
        return max((p for p, time in began.items() if time <= arrivals.get(run.id, -1)), default=0)

    return sorted(grouped((plate_of(run), run) for run in runs).items())


@per_state
def _arrivals(state: State) -> dict[int, int]:
    """The place in the history at which each run got its first result, if that is on record."""
    found: dict[int, int] = {}
    for place, event in enumerate(state.events):
        # Looking at the text first spares decoding most events.
        if not event.changes or '[["result",' not in event.changes:
            continue
        for change in changes_of(event):
            kind, run_id, result = change.fact
            for_goal = kind == "result" and result == state.setup.goal.result
            if for_goal and (not change.old or state.is_pending(result, change.old)):
                found.setdefault(int(run_id), place)
    return found
