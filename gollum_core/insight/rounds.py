"""A campaign's results in the order that they came in."""

from collections import defaultdict
from dataclasses import dataclass

from gollum_core.campaign.history.events import changes_of
from gollum_core.campaign.state import Run, State, per_state


@dataclass(frozen=True)
class Round:
    name: str
    runs: list[Run]


@per_state
def rounds_of(state: State) -> list[Round]:
    """The results at the start, then each plate. A run made on the side joins the latest plate."""
    done, arrivals = state.with_status("done"), _arrivals(state)
    plates = {run.id: run.plate for run in done if run.plate and run.well_name}
    began: dict[int, int] = {}
    for run_id, plate in plates.items():
        began[plate] = min(began.get(plate, len(state.events)), arrivals.get(run_id, 0))
    by_plate = defaultdict(list)
    for run in done:
        earlier = (plate for plate, time in began.items() if time <= arrivals.get(run.id, -1))
        by_plate[plates.get(run.id) or max(earlier, default=0)].append(run)
    return [
        Round(f"Plate {plate}" if plate else "Start", runs)
        for plate, runs in sorted(by_plate.items())
    ]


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
