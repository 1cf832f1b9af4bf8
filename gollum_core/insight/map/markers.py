"""The map's points with what the campaign knows of each, by now or as of an earlier round."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.standings import to_beat, within_limits
from gollum_core.campaign.state import Run, State
from gollum_core.insight.rounds import Round

Kind = Literal["candidate", "lost", "measured", "running", "suggested", "this round"]


@dataclass(frozen=True)
class Marker:
    conditions: Conditions
    kind: Kind
    runs: Sequence[Run]

    def mean(self, state: State, result: str) -> float | None:
        values = state.values(result, self.runs)
        return fmean(values) if values else None


def runs_at(state: State, so_far: Sequence[Round] | None = None) -> dict[Conditions, list[Run]]:
    """The runs that the map shows, by their conditions."""
    shown = state.with_status("done", "running", "draft", "lost")
    if so_far is not None:
        shown = [run for each in so_far for run in each.runs]
    return state.by_conditions(shown)


def best_run(points: Sequence[Conditions], state: State) -> int | None:
    """Its place on the map. There is none over a scope, nor among results that are all equal."""
    if to_beat(state) is None or len(set(state.values())) < 2:
        return None
    row = state.conditions(within_limits(state)[0])
    return points.index(row) if row in points else None


def markers(
    points: Sequence[Conditions], state: State, so_far: Sequence[Round] | None = None
) -> list[Marker]:
    """A result typed after the fit shows at once, where the fit had placed its run."""
    runs = runs_at(state, so_far)
    latest = {run.id for run in so_far[-1].runs} if so_far and len(so_far) > 1 else set()

    def kind(here: Sequence[Run]) -> Kind:
        if any(run.id in latest for run in here):
            return "this round"
        states = set(map(state.status, here))
        if "running" in states:
            return "running"
        if "draft" in states:
            return "suggested"
        return "measured" if "done" in states else "lost"

    return [
        Marker(point, kind(runs[point]), runs[point])
        if point in runs
        else Marker(point, "candidate", ())
        for point in points
    ]
