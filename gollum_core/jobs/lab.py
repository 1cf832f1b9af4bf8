"""What the app does between clicks: fits, and what follows from them, for every campaign."""

import hashlib
import io
import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from gollum_core.campaign.edits.bench.plates import set_plan
from gollum_core.campaign.questions.asked import open_questions
from gollum_core.campaign.records.model_settings import default_model
from gollum_core.campaign.records.setup import Setup
from gollum_core.campaign.snapshot.replay_pool import rules_for
from gollum_core.campaign.snapshot.snapshot import Snapshot, snapshot_of
from gollum_core.campaign.state import State
from gollum_core.campaign.storage.remembered.lab_memory import LabMemory
from gollum_core.campaign.storage.shelf import ReagentShelf
from gollum_core.errors import FitNotAtHandError, GollumError, InputError, ModelError
from gollum_core.insight.view import View
from gollum_core.jobs.learning import Learning
from gollum_core.jobs.study import Round, Study
from gollum_core.jobs.suggestion import Order, Suggestion
from gollum_core.jobs.trials import Trials
from gollum_core.jobs.worker import ENGINE, Job, Worker, map_worker
from gollum_core.language.model_files import needs_consent
from gollum_core.language.vectors import read_vectors
from gollum_core.outputs import Outcome, Replay
from gollum_core.utils.paths import ADAPTERS, explained, make_folder, write_whole
from gollum_core.utils.wording import counted

_TEACHER_GONE = "Stopped, since an earlier campaign that it learned from is gone. Start it again."
_BUSY = "A model is being fitted. Try again when that is done."
_NOT_LOADED = "The model has to be loaded again."


class Views:
    """Each campaign's view, on disk. A fit makes one anew, so a damaged file counts as none."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[str, View] = {}
        self._lock = threading.RLock()

    def get(self, campaign_id: str) -> View:
        with self._lock:
            if campaign_id not in self._known:
                self._known[campaign_id] = self._read(campaign_id)
            return self._known[campaign_id]

    def change(self, campaign_id: str, setup: Setup, **parts: Any) -> None:
        """Take in parts that were made for this setup."""
        with self._lock:
            view = self._known[campaign_id] = replace(self.get(campaign_id).about(setup), **parts)
            # On a full disk, the view lasts until the app stops.
            with suppress(GollumError):
                make_folder(self._folder)
                write_whole(self._path(campaign_id), msgspec.json.encode(view))

    def forget(self, campaign_id: str) -> None:
        with self._lock:
            self._known.pop(campaign_id, None)
            self._path(campaign_id).unlink(missing_ok=True)

    def forget_taught_by(self, source: str) -> None:
        with self._lock:
            for campaign_id in {*self._known, *(path.stem for path in self._folder.glob("*.json"))}:
                survey = (self._known.get(campaign_id) or self._read(campaign_id)).survey
                if survey and source in survey.counts:
                    self.forget(campaign_id)

    def _path(self, campaign_id: str) -> Path:
        return self._folder / f"{campaign_id}.json"

    def _read(self, campaign_id: str) -> View:
        try:
            return msgspec.json.decode(self._path(campaign_id).read_bytes(), type=View)
        except (OSError, msgspec.MsgspecError):
            return View()


class Lab:
    """One process fits and another draws, so that suggestions never wait for the map."""

    def __init__(self, home: Path) -> None:
        self.reagents = ReagentShelf(home)
        self.shelf = LabMemory(home, self.reagents)
        self.views = Views(home / "views")
        self._vectors = home / "vectors"
        self._adapters = home / ADAPTERS
        self.fitter = Worker(ENGINE)
        self.mapper = map_worker()
        self.replayer = Worker(ENGINE, lasting=False)
        self.approved_models: set[str] = set()
        """Those that the chemist has typed or agreed to since the app started."""
        self._rounds: dict[str, Round] = {}
        self._replays: dict[str, Round] = {}
        self._lock = threading.RLock()
        self._warming: list[Job] = []
        self.trials = Trials(self.fitter, self._open, self._is_fitting, self._lock)
        self.learning = Learning(self.fitter, self._is_fitting, self._lock)

    def warm_up(self) -> None:
        """Load the libraries, and the model if it is on disk, ahead of the first fit."""
        with self._lock:
            self._warming = self._warming or [
                self.fitter.submit(Job("warm_up", (default_model(),))),
                self.mapper.submit(Job("warm_up")),
            ]

    def umap_ready(self) -> bool:
        return bool(self._warming) and self._warming[1].finished.is_set()

    def round(self, campaign_id: str) -> Round:
        return self._rounds.get(campaign_id) or Round()

    def _is_fitting(self) -> bool:
        return any(set(work.active()) - {"map"} for work in list(self._rounds.values()))

    def learn(self, campaign_id: str) -> None:
        """Get the lab's adapter ready for this campaign's next suggestions, if it has a memory."""
        state = self.shelf.latest(campaign_id)
        if not needs_consent(state.setup, self.approved_models):
            self.learning.start(campaign_id, state)

    def _open(self, campaign_id: str, *, latest: bool = False) -> State:
        state = self.shelf.latest(campaign_id) if latest else self.shelf.load(campaign_id)
        if asked := open_questions(state):
            raise InputError(f"Answer this first: {asked[0].text}")
        if needs_consent(state.setup, self.approved_models):
            raise ModelError("Say first whether this campaign's language model may be downloaded.")
        return state

    def _new_round(self, campaign_id: str, state: State) -> Round:
        self.warm_up()
        self.cancel(campaign_id)
        self.trials.give_way()
        self.learning.give_way(campaign_id, state)
        self.shelf.hold(campaign_id, state.earlier)
        work = self._rounds[campaign_id] = Round()
        return work

    def suggest(self, campaign_id: str, size: int | None, *, repeats_only: bool = False) -> None:
        """Start a fit in place of any under way: for a new plate, or else to refill this one."""
        # A plate is refilled with the memory that its other wells had.
        state = self._open(campaign_id, latest=size is not None)
        suggestion = Suggestion(state, Order(size, repeats_only=repeats_only))
        if suggestion.nothing_to_refill:
            return
        with self._lock:
            work = self._new_round(campaign_id, state)
            arguments = (suggestion.snapshot, suggestion.request)
            fitted = partial(self._fitted, campaign_id, work, suggestion)
            work.start("fit", self.fitter, Job("suggest", arguments, fitted, work.fail))

    def study(self, campaign_id: str) -> None:
        """Fit for the map and the checks alone. The drafts stay as they are."""
        state = self._open(campaign_id, latest=not self.shelf.load(campaign_id).bench())
        snapshot = snapshot_of(state)
        snapshot.check_size()
        with self._lock:
            work = self._new_round(campaign_id, state)
            self._study(campaign_id, work, state, snapshot).start("fit")

    def _study(self, campaign_id: str, work: Round, state: State, snapshot: Snapshot) -> Study:
        return Study(
            state,
            snapshot,
            self.fitter,
            self.mapper,
            self.views.get(campaign_id),
            partial(self.views.change, campaign_id, state.setup),
            work,
            self.umap_ready,
            self._lock,
        )

    def ask(self, digest: str, question: str, /, *arguments: object) -> Any:
        """An `Ask`, once it is given the digest of a snapshot that was surveyed.

        It fits nothing and saves nothing. Idle-time work gives way to it, and a fit does not.
        """
        answers: list[object] = []
        errors: list[str] = []
        job = Job("answer_at_once", (digest, question, *arguments), answers.extend, errors.append)
        with self._lock:
            if self._is_fitting():
                raise FitNotAtHandError(_BUSY)
            if not self.fitter.is_alive or (self._warming and self._warming[0].active):
                raise FitNotAtHandError(_NOT_LOADED)
            self.trials.give_way()
            self.learning.pause()
            self.fitter.submit(job)
        job.finished.wait()
        if errors:
            raise GollumError(errors[0])
        if not answers:
            raise FitNotAtHandError(_NOT_LOADED)
        return answers[0]

    def replay(self, campaign_id: str, batch: int) -> None:
        """It takes long, so it gets a process of its own, which ends with it."""
        state = self._open(campaign_id)
        snapshot = snapshot_of(state)
        rules = rules_for(snapshot, batch)

        def keep(found: Replay) -> None:
            self.views.change(campaign_id, state.setup, replay=found)

        with self._lock:
            self.cancel_replay(campaign_id)
            work = self._replays[campaign_id] = Round()
            job = Job("replay", (snapshot, rules), keep, work.fail)
            work.start("replay", self.replayer, job)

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
        make_folder(self._vectors)
        write_whole(path, data)
        return path

    def erase(self, campaign_id: str) -> None:
        self.cancel(campaign_id)
        self.cancel_replay(campaign_id)
        taught = self.shelf.taught_by(campaign_id)
        self.shelf.erase(campaign_id)
        self.trials.forget(campaign_id)
        self._unlearn(campaign_id, taught)
        self.views.forget(campaign_id)
        for path in self._vectors.glob(f"{campaign_id}-*.csv"):
            path.unlink()

    def remove_file(self, key: str) -> None:
        """Take an added file out of the lab's memory for good."""
        taught = self.shelf.taught_by(key)
        self.shelf.remove_file(key)
        self._unlearn(key, taught)

    def _unlearn(self, source: str, taught: list[str]) -> None:
        """Leave nothing that was learned from it in a view or in an adapter."""
        with self._lock:
            self.learning.forget_all()
            for campaign_id in taught:
                self.trials.forget(campaign_id)
                if self.round(campaign_id).active():
                    self.cancel(campaign_id)
                    self.round(campaign_id).fail(_TEACHER_GONE)
        self.fitter.wait_for_cancelled()
        self.views.forget_taught_by(source)
        for path in self._adapters.glob("*"):
            with explained(path, "removed"):
                path.unlink(missing_ok=True)

    def close(self) -> None:
        self.trials.close()
        for worker in (self.fitter, self.mapper, self.replayer):
            worker.close()

    def _fitted(self, campaign_id: str, work: Round, asked: Suggestion, outcome: Outcome) -> None:
        order, holds = asked.order, True

        def add_drafts(state: State) -> State:
            nonlocal holds
            holds = asked.still_holds(state)
            if not holds:
                return state
            if order.size is not None:
                state = set_plan(state, size=order.size)
            # After a refill, the other wells are as old as they were.
            if order.size is not None or not state.setup.fitted:
                state = state.with_setup(fitted=outcome.digest)
            return asked.placed(state, outcome)[0]

        with self._lock:
            if work.jobs["fit"].cancelled:
                return
            new = len(outcome.picks) - len(asked.request.kept)
            event = f"Suggested {counted(new, 'run')}" if new else "Predicted the drafts"
            state = self.shelf.update(campaign_id, add_drafts, event)
            if not holds:
                # The chemist changed something meanwhile, and would expect it to count.
                self.suggest(campaign_id, order.size, repeats_only=order.repeats_only)
                return
            self.views.change(
                campaign_id, state.setup, digest=outcome.digest, notes=tuple(outcome.notes)
            )
            self._study(campaign_id, work, state, asked.snapshot).start("survey")
