"""What follows a fit: predictions for the whole space, then their map and their checks."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from gollum_core.campaign.columns.parameters import conditions_of
from gollum_core.campaign.edits.bench.plates import lost_points
from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.records.state import State
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.snapshot.standings import to_beat
from gollum_core.insight.map.layout import pca_map
from gollum_core.insight.verdict import to_examine, verdicts
from gollum_core.insight.view import Checks, View
from gollum_core.jobs.views import Views
from gollum_core.jobs.worker import Job, Worker
from gollum_core.outputs import Examination, LatentSpace, Survey

log = logging.getLogger(__name__)
DRAW = "gollum_core.insight.map.umap_layout:umap_map"


def map_worker() -> Worker:
    # UMAP's fallback threading aborts if entered twice, which one job at a time rules out.
    return Worker({"NUMBA_THREADING_LAYER": "workqueue", "OPENBLAS_NUM_THREADS": "1"})


def further_runs(state: State, snapshot: Snapshot) -> list[Conditions]:
    """The drafts and the lost runs, which the map shows though the model learns nothing of them."""
    drafts = (conditions_of(run.cells, snapshot.parameters) for run in state.with_status("draft"))
    return [*drafts, *lost_points(state)]


@dataclass
class Round:
    """One press of a button, and the work that follows from it."""

    jobs: dict[str, Job] = field(default_factory=dict)
    error: str | None = None

    def active(self) -> list[str]:
        """Which of `fit`, `survey`, `map`, `verdict` and `replay` are under way."""
        return [name for name, job in list(self.jobs.items()) if job.active]


@dataclass(frozen=True)
class Tools:
    views: Views
    fitter: Worker
    mapper: Worker
    umap_ready: Callable[[], bool]
    lock: AbstractContextManager[Any]
    """Held while jobs are started or cancelled."""


@dataclass(frozen=True)
class Study:
    tools: Tools
    campaign_id: str
    work: Round
    state: State
    snapshot: Snapshot

    def start(self, name: str) -> None:
        """The fitter's latest fit is used again, if it was of this snapshot."""
        arguments = (self.snapshot, further_runs(self.state, self.snapshot), to_beat(self.state))
        self._ask(name, "analysis.predictions:survey", arguments, partial(self._surveyed, name))

    def _ask(
        self, name: str, function: str, arguments: tuple[object, ...], done: Callable[[Any], None]
    ) -> None:
        failed = partial(setattr, self.work, "error")
        job = Job(f"gollum_core.engine.{function}", arguments, done, failed)
        self.work.jobs[name] = self.tools.fitter.submit(job)

    def _view(self) -> View:
        return self.tools.views.get(self.campaign_id).about(self.state.setup)

    def _keep(self, **parts: object) -> None:
        self.tools.views.change(self.campaign_id, self.state.setup, **parts)

    def _surveyed(self, name: str, found: tuple[LatentSpace, Survey]) -> None:
        with self.tools.lock:
            if self.work.jobs[name].cancelled:
                return
            checks, results = self._view().checks, to_examine(self.snapshot)
            if results and not (checks and checks.digest == self.snapshot.digest):
                arguments = (self.snapshot, results, to_beat(self.state))
                self._ask("verdict", "analysis.model_checks:examine", arguments, self._examined)
            elif not results:
                self._examined({})
            self._draw(found[0])
            self._keep(survey=found[1])

    def _examined(self, found: dict[str, Examination]) -> None:
        self._keep(checks=Checks(self.snapshot.digest, verdicts(self.snapshot, found), found))

    def _draw(self, space: LatentSpace) -> None:
        previous = self._view().map
        same = previous and (previous.digest, previous.points) == (space.digest, space.points)
        if previous and same and previous.method == "UMAP":
            return
        if not same and not self.tools.umap_ready():
            self._keep(map=pca_map(space, previous))

        def fall_back(problem: str) -> None:
            log.warning("UMAP failed, so the map is a PCA. %s", problem)
            self._keep(map=pca_map(space, previous))

        job = Job(DRAW, (space, previous), lambda latent: self._keep(map=latent), fall_back)
        self.work.jobs["map"] = self.tools.mapper.submit(job)
