"""From a fit to its view, for the app, the command line and `Campaign` alike.

First comes the survey, with predictions for the whole space. Its checks and its map follow.
"""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.model_settings import is_vectors
from gollum_core.campaign.snapshot.snapshot import Snapshot, snapshot_of
from gollum_core.campaign.snapshot.standings import to_beat
from gollum_core.campaign.state import State
from gollum_core.insight.map.extremes import outlook_of
from gollum_core.insight.map.layout import pca_map
from gollum_core.insight.verdict import to_examine, verdicts
from gollum_core.insight.view import Checks, View
from gollum_core.jobs.worker import InProcess, Job, Worker
from gollum_core.outputs import Examination, LatentSpace, Survey
from gollum_core.utils.progress import log

_MOST_LOST = 1_000


def further_runs(state: State) -> list[Conditions]:
    """The drafts and the lost runs, which the map shows though the model learns nothing of them."""
    runs = state.with_status("draft")
    # Vectors from a file and a sheet's reactions cannot be had for any conditions.
    if not is_vectors(state.setup.model) and not state.setup.capabilities.fingerprints:
        runs += state.with_status("lost")[-_MOST_LOST:]
    return [state.conditions(run) for run in runs]


@dataclass
class Round:
    """One press of a button, and the work that follows from it."""

    jobs: dict[str, Job] = field(default_factory=dict)
    error: str | None = None

    def active(self) -> list[str]:
        """Which of `fit`, `survey`, `map`, `verdict` and `replay` are under way."""
        return [name for name, job in list(self.jobs.items()) if job.active]

    def start(self, name: str, worker: Worker | InProcess, job: Job) -> None:
        self.jobs[name] = job
        worker.submit(job)

    def fail(self, error: str) -> None:
        self.error = error


@dataclass
class Study:
    """The defaults are for a caller that waits, and then takes `view`."""

    state: State
    snapshot: Snapshot
    fitter: Worker | InProcess
    mapper: Worker | None
    """Without it there is no map."""
    view: View = field(default_factory=View)
    on_part: Callable[..., None] = lambda **parts: None
    """Is given each part of the view as it arrives."""
    work: Round = field(default_factory=Round)
    umap_ready: Callable[[], bool] = lambda: True
    lock: AbstractContextManager[Any] = field(default_factory=threading.RLock)
    """Held while jobs are started or cancelled."""

    def start(self, name: str) -> None:
        """The fitter's latest fit is used again, if it was of this snapshot."""
        self.view = self.view.about(self.state.setup)
        arguments = (self.snapshot, further_runs(self.state), to_beat(self.state))
        job = Job("survey", arguments, partial(self._surveyed, name), self.work.fail)
        self.work.start(name, self.fitter, job)

    def _keep(self, **parts: Any) -> None:
        with self.lock:
            self.view = replace(self.view, **parts)
            self.on_part(**parts)

    def _surveyed(self, name: str, found: tuple[LatentSpace, Survey]) -> None:
        space, survey = found
        with self.lock:
            if not self.work.jobs[name].cancelled:
                self._draw(space, survey)
                self._examine(survey)
                self._keep(survey=survey)

    def _examine(self, survey: Survey) -> None:
        checks, results = self.view.checks, to_examine(self.snapshot)
        if not results:
            self._examined(survey, {})
        elif not checks or checks.digest != self.snapshot.digest:
            arguments = (self.snapshot, results, to_beat(self.state))
            job = Job("examine", arguments, partial(self._examined, survey), self.work.fail)
            self.work.start("verdict", self.fitter, job)

    def _examined(self, survey: Survey, found: dict[str, Examination]) -> None:
        judged = verdicts(self.state, self.snapshot, survey, found)
        self._keep(checks=Checks(self.snapshot.digest, judged, found))

    def _draw(self, space: LatentSpace, survey: Survey) -> None:
        previous = self.view.map
        same = previous and (previous.digest, previous.points) == (space.digest, space.points)
        if self.mapper is None or (previous and same and previous.method == "UMAP"):
            return
        arguments = (space, outlook_of(self.state, self.snapshot, survey, space.points), previous)
        if not same and not self.umap_ready():
            self._keep(map=pca_map(*arguments))

        def fall_back(problem: str) -> None:
            log.warning("UMAP failed, so the map is a PCA. %s", problem)
            self._keep(map=pca_map(*arguments))

        job = Job("draw", arguments, lambda drawn: self._keep(map=drawn), fall_back)
        self.work.start("map", self.mapper, job)


def view_of(state: State, fitter: InProcess, mapper: Worker | None = None) -> View:
    """The whole view, while the caller waits."""
    study = Study(state, snapshot_of(state), fitter, mapper)
    study.start("survey")
    if drawing := study.work.jobs.get("map"):
        fitter.progress("Drawing the map, which takes a few minutes the first time", 0)
        drawing.finished.wait()
    return study.view
