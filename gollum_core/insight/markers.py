"""The map's points with what the campaign knows of each by now."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from gollum_core.campaign.parameters import Conditions, conditions_of
from gollum_core.campaign.records import Run, State
from gollum_core.campaign.snapshot import Snapshot
from gollum_core.insight.layout import Map

Kind = Literal["candidate", "measured", "running", "suggested"]


@dataclass(frozen=True)
class Marker:
    index: int
    """The point's place in the map's lists."""
    kind: Kind
    run_ids: list[int]
    results: list[float]

    @property
    def mean(self) -> float:
        return fmean(self.results)


def markers(latent: Map, state: State, snapshot: Snapshot) -> list[Marker]:
    """A result typed after the fit shows at once, where the fit had placed its run."""
    runs: defaultdict[Conditions, list[Run]] = defaultdict(list)
    for run in state.with_status("done", "running", "draft"):
        runs[conditions_of(run.cells, snapshot.parameters)].append(run)
    found = []
    for index, point in enumerate(latent.points):
        here = runs.get(point, [])
        results = [value for run in here if (value := state.measurement(run).value) is not None]
        kind: Kind = "candidate"
        if results:
            kind = "measured"
        elif here:
            kind = "running" if any(state.status(r) == "running" for r in here) else "suggested"
        found.append(Marker(index, kind, [run.id for run in here], results))
    return found
