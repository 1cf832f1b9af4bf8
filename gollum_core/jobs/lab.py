"""What the app does between clicks: fits, and what follows from them, for every campaign."""

import hashlib
import io
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

from gollum_core.campaign.edits.bench.plates import replace_drafts, request_for, set_plan
from gollum_core.campaign.questions.asked import open_questions
from gollum_core.campaign.records.language_models import default_model
from gollum_core.campaign.records.requests import Request
from gollum_core.campaign.records.state import State
from gollum_core.campaign.snapshot.replay_pool import rules_for
from gollum_core.campaign.snapshot.snapshot import Snapshot, snapshot_of
from gollum_core.campaign.storage.folder import Shelf
from gollum_core.errors import InputError, ModelError
from gollum_core.jobs.study import Round, Study, Tools, map_worker
from gollum_core.jobs.views import Views
from gollum_core.jobs.worker import Job, Worker
from gollum_core.language.download import needs_consent
from gollum_core.language.vectors import read_vectors
from gollum_core.outputs import Outcome
from gollum_core.utils.paths import write_whole
from gollum_core.utils.wording import counted


class Lab:
    """One process fits and another draws, so that suggestions never wait for the map."""

    def __init__(self, home: Path) -> None:
        self.shelf = Shelf(home / "campaigns")
        self.views = Views(home / "views")
        self._vectors = home / "vectors"
        self.fitter = Worker()
        self.mapper = map_worker()
        self.replayer = Worker(lasting=False)
        self.approved_models: set[str] = set()
        """Those that the chemist has typed or agreed to since the app started."""
        self._rounds: dict[str, Round] = {}
        self._replays: dict[str, Round] = {}
        self._lock = threading.RLock()
        self._warming: list[Job] = []

    def warm_up(self) -> None:
        """Load the libraries, and the model if it is on disk, ahead of the first fit."""
        with self._lock:
            self._warming = self._warming or [
                self.fitter.submit(
                    Job("gollum_core.engine.tasks.suggest:warm_up", (default_model(),))
                ),
                self.mapper.submit(Job("gollum_core.insight.map.umap_layout:warm_up")),
            ]

    def umap_ready(self) -> bool:
        return bool(self._warming) and self._warming[1].finished.is_set()

    def round(self, campaign_id: str) -> Round:
        return self._rounds.get(campaign_id) or Round()

    def _open(self, campaign_id: str) -> State:
        state = self.shelf.load(campaign_id)
        if asked := open_questions(state):
            raise InputError(f"Answer this first: {asked[0].text}")
        if needs_consent(state.setup, self.approved_models):
            raise ModelError("Say first whether this campaign's language model may be downloaded.")
        return state

    def _new_round(self, campaign_id: str) -> Round:
        self.warm_up()
        self.cancel(campaign_id)
        work = self._rounds[campaign_id] = Round()
        return work

    def suggest(self, campaign_id: str, size: int | None, *, repeats_only: bool = False) -> None:
        """Start a fit in place of any under way: for a new plate, or else to refill this one."""
        state = self._open(campaign_id)
        snapshot, request = snapshot_of(state), request_for(state, size, repeats_only=repeats_only)
        if request.refill and not request.size:
            return
        snapshot.check(request)
        with self._lock:
            work = self._new_round(campaign_id)
            work.jobs["fit"] = self.fitter.submit(
                Job(
                    "gollum_core.engine.tasks.suggest:suggest",
                    (snapshot, request),
                    on_done=partial(self._fitted, campaign_id, work, snapshot, request),
                    on_failure=partial(setattr, work, "error"),
                )
            )

    def study(self, campaign_id: str) -> None:
        """Fit for the map and the checks alone. The drafts stay as they are."""
        state = self._open(campaign_id)
        snapshot = snapshot_of(state)
        snapshot.check_size()
        with self._lock:
            self._study(campaign_id, self._new_round(campaign_id), state, snapshot).start("fit")

    def _study(self, campaign_id: str, work: Round, state: State, snapshot: Snapshot) -> Study:
        tools = Tools(self.views, self.fitter, self.mapper, self.umap_ready, self._lock)
        return Study(tools, campaign_id, work, state, snapshot)

    def replay(self, campaign_id: str, batch: int) -> None:
        """It takes long, so it gets a process of its own, which ends with it."""
        state = self._open(campaign_id)
        snapshot = snapshot_of(state)
        snapshot.check_size()
        rules = rules_for(snapshot, batch)
        with self._lock:
            self.cancel_replay(campaign_id)
            work = self._replays[campaign_id] = Round()
            work.jobs["replay"] = self.replayer.submit(
                Job(
                    "gollum_core.engine.tasks.replay:replay",
                    (snapshot, rules),
                    on_done=lambda found: self.views.change(campaign_id, state.setup, replay=found),
                    on_failure=partial(setattr, work, "error"),
                )
            )

    def replaying(self, campaign_id: str) -> Round:
        return self._replays.get(campaign_id) or Round()

    def cancel_replay(self, campaign_id: str) -> None:
        for job in self.replaying(campaign_id).jobs.values():
            self.replayer.cancel(job)

    def cancel(self, campaign_id: str) -> None:
        with self._lock:
            for name, job in self.round(campaign_id).jobs.items():
                if name == "map":
                    self.mapper.cancel(job, force=False)
                else:
                    self.fitter.cancel(job)

    def keep_vectors(self, campaign_id: str, state: State, data: bytes) -> Path:
        """Store an uploaded file of vectors, if it has one for each of the campaign's points."""
        snapshot = snapshot_of(state)
        read_vectors(io.BytesIO(data), snapshot.parameters, snapshot.points)
        path = self._vectors / f"{campaign_id}-{hashlib.sha256(data).hexdigest()[:12]}.csv"
        with suppress(OSError):  # Writing will say why.
            self._vectors.mkdir(exist_ok=True)
        write_whole(path, data)
        return path

    def erase(self, campaign_id: str) -> None:
        self.cancel(campaign_id)
        self.cancel_replay(campaign_id)
        self.shelf.erase(campaign_id)
        self.views.forget(campaign_id)
        for path in self._vectors.glob(f"{campaign_id}-*.csv"):
            path.unlink()

    def close(self) -> None:
        self.fitter.close()
        self.mapper.close()
        self.replayer.close()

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
            state = self.shelf.update(campaign_id, add_drafts, event)
            if not current:
                # The chemist changed something meanwhile, and would expect it to count.
                self.suggest(campaign_id, size, repeats_only=repeats_only)
                return
            self.views.change(
                campaign_id, state.setup, digest=outcome.digest, notes=tuple(outcome.notes)
            )
            self._study(campaign_id, work, state, snapshot).start("survey")
