"""What the app does between clicks: fits, then the map and the verdict, for every campaign."""

import logging
import threading
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gollum_core.campaign import store
from gollum_core.campaign.plates import Request, replace_drafts, request_for, set_plan
from gollum_core.campaign.records import State, default_model
from gollum_core.campaign.shelf import Shelf
from gollum_core.campaign.snapshot import Snapshot, snapshot_of
from gollum_core.engine.outcome import LatentSpace, Outcome
from gollum_core.engine.weights import needs_consent
from gollum_core.errors import ModelError, counted
from gollum_core.insight.layout import pca_map
from gollum_core.insight.standing import describe_pick
from gollum_core.insight.verdict import judge, unchecked
from gollum_core.jobs.views import Views
from gollum_core.jobs.worker import Job, Worker

log = logging.getLogger(__name__)


@dataclass
class Round:
    """One press of the button, and the work that follows from it."""

    jobs: dict[str, Job] = field(default_factory=dict)
    error: str | None = None

    def active(self) -> list[str]:
        """Which of `fit`, `map` and `verdict` are under way."""
        return [name for name, job in list(self.jobs.items()) if job.active]


class Lab:
    """One process fits and another draws, so that suggestions never wait for the map."""

    def __init__(self, home: Path) -> None:
        self.shelf = Shelf(home / "campaigns")
        self.views = Views(home / "views")
        self.fitter = Worker()
        # UMAP's fallback threading aborts if entered twice, which one job at a time rules out.
        self.mapper = Worker(
            environment={"NUMBA_THREADING_LAYER": "workqueue", "OPENBLAS_NUM_THREADS": "1"},
        )
        self.approved_models: set[str] = set()
        """Those that the chemist has typed or agreed to since the app started."""
        self._rounds: dict[str, Round] = {}
        self._lock = threading.RLock()
        self._warming: list[Job] = []

    def warm_up(self) -> None:
        """Load the libraries, and the model if it is on disk, ahead of the first fit."""
        with self._lock:
            self._warming = self._warming or [
                self.fitter.submit(Job("gollum_core.engine.suggest:warm_up", (default_model(),))),
                self.mapper.submit(Job("gollum_core.insight.umap_layout:warm_up")),
            ]

    def umap_ready(self) -> bool:
        return bool(self._warming) and self._warming[1].finished.is_set()

    def round(self, campaign_id: str) -> Round:
        return self._rounds.get(campaign_id) or Round()

    def suggest(self, campaign_id: str, size: int | None, *, repeats_only: bool = False) -> None:
        """Start a fit in place of any under way: for a new plate, or else to refill this one."""
        state = store.load(self.shelf.path(campaign_id))
        if needs_consent(state.setup, self.approved_models):
            raise ModelError("Say first whether this campaign's language model may be downloaded.")
        snapshot, request = snapshot_of(state), request_for(state, size, repeats_only=repeats_only)
        if request.refill and not request.size:
            return
        snapshot.check(request)
        self.warm_up()
        with self._lock:
            self.cancel(campaign_id)
            work = self._rounds[campaign_id] = Round()
            work.jobs["fit"] = self.fitter.submit(
                Job(
                    "gollum_core.engine.suggest:suggest",
                    (snapshot, request),
                    {"with_map": True},
                    on_done=partial(self._fitted, campaign_id, work, snapshot, request),
                    on_failure=partial(setattr, work, "error"),
                )
            )

    def cancel(self, campaign_id: str) -> None:
        with self._lock:
            for name, job in self.round(campaign_id).jobs.items():
                if name == "map":
                    self.mapper.cancel(job, force=False)
                else:
                    self.fitter.cancel(job)

    def erase(self, campaign_id: str) -> None:
        self.cancel(campaign_id)
        self.shelf.erase(campaign_id)
        self.views.forget(campaign_id)

    def close(self) -> None:
        self.fitter.close()
        self.mapper.close()

    def _fitted(
        self, campaign_id: str, work: Round, snapshot: Snapshot, request: Request, outcome: Outcome
    ) -> None:
        current, size = True, None if request.refill else request.size
        repeats_only = bool(request.replicates) and not request.new

        def add_drafts(state: State) -> State:
            nonlocal current
            now = snapshot_of(state)
            current = now.digest == outcome.digest and now.space == snapshot.space
            if not (
                current := current
                and request_for(state, size, repeats_only=repeats_only) == request
            ):
                return state
            # After a refill, the other wells are as old as they were.
            if size is not None or not state.setup.fitted:
                state = state.with_setup(fitted=outcome.digest)
            state = state if size is None else set_plan(state, size=size)
            return replace_drafts(state, outcome.picks, refill=request.refill)

        with self._lock:
            if work.jobs["fit"].cancelled:
                return
            new = len(outcome.picks) - len(request.kept)
            event = f"Suggested {counted(new, 'run')}" if new else "Predicted the drafts"
            store.update(self.shelf.path(campaign_id), add_drafts, event)
            if not current:
                # The chemist changed something meanwhile, and would expect it to count.
                self.suggest(campaign_id, size, repeats_only=repeats_only)
                return
            parts: dict[str, object] = {}
            if self.views.get(campaign_id).result != snapshot.goal.result:
                parts = {"result": snapshot.goal.result, "map": None, "verdict": None}
            if instead := unchecked(snapshot):
                parts["verdict"] = instead
            self.views.change(
                campaign_id,
                digest=outcome.digest,
                notes=tuple(outcome.notes),
                strength=outcome.strength,
                best=outcome.best and describe_pick(snapshot, outcome.best),
                **parts,
            )
            if not instead:
                self._check(campaign_id, work, snapshot)
            assert outcome.space
            self._draw(campaign_id, work, outcome.space)

    def _check(self, campaign_id: str, work: Round, snapshot: Snapshot) -> None:
        known = self.views.get(campaign_id).verdict
        if known and known.digest == snapshot.digest:
            return
        work.jobs["verdict"] = self.fitter.submit(
            Job(
                "gollum_core.engine.validation:cross_validate",
                (snapshot,),
                on_done=lambda rows: self.views.change(campaign_id, verdict=judge(snapshot, rows)),
                on_failure=partial(setattr, work, "error"),
            )
        )

    def _draw(self, campaign_id: str, work: Round, space: LatentSpace) -> None:
        previous = self.views.get(campaign_id).map
        if previous and (previous.digest, previous.points) == (space.digest, space.points):
            if previous.method == "UMAP":
                return
        elif not self.umap_ready():
            self.views.change(campaign_id, map=pca_map(space, previous))

        def fall_back(problem: str) -> None:
            log.warning("UMAP failed, so the map is a PCA. %s", problem)
            self.views.change(campaign_id, map=pca_map(space, previous))

        work.jobs["map"] = self.mapper.submit(
            Job(
                "gollum_core.insight.umap_layout:umap_map",
                (space, previous or self.views.get(campaign_id).map),
                on_done=lambda latent: self.views.change(campaign_id, map=latent),
                on_failure=fall_back,
            )
        )
