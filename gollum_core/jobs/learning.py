"""Trains the lab's adapter ahead of the next suggestion, while the fitter is idle."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from gollum_core.campaign.memory.lessons import memory_of
from gollum_core.campaign.questions.asked import open_questions
from gollum_core.campaign.records.model_settings import is_vectors
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.state import State
from gollum_core.errors import GollumError
from gollum_core.jobs.worker import Job, Worker
from gollum_core.language.model_files import find_on_disk
from gollum_core.utils.progress import LEARNING


@dataclass
class _Course:
    """What has been learned for a campaign, or is being learned."""

    subject: object
    job: Job | None = None
    error: str | None = None


def memory_digests(state: State) -> list[str]:
    """One for each result that has something to learn from. It takes no snapshot."""
    digests = (memory_of(state, result).digest for result in state.setup.measured_aims())
    return [digest for digest in digests if digest]


def _subject(state: State) -> object:
    """What an adapter follows from."""
    return state.setup.model, state.setup.method, memory_digests(state)


class Learning:
    def __init__(
        self, fitter: Worker, is_fitting: Callable[[], bool], lock: AbstractContextManager[Any]
    ) -> None:
        """Fits are started under the `lock`."""
        self._fitter, self._is_fitting, self._lock = fitter, is_fitting, lock
        self._courses: dict[str, _Course] = {}

    def start(self, campaign_id: str, state: State) -> None:
        """Nothing is done twice, and nothing is downloaded."""
        setup = state.setup
        # Whatever is in the way here, a suggestion will say.
        with suppress(GollumError):
            if not (state.earlier or setup.background) or open_questions(state):
                self.forget(campaign_id)
            elif setup.capabilities.reads != "nothing" and not is_vectors(setup.model):
                self._start(campaign_id, state)

    def _start(self, campaign_id: str, state: State) -> None:
        subject = _subject(state)
        with self._lock:
            known = self._courses.get(campaign_id)
            if known and known.subject == subject and not (known.job and known.job.cancelled):
                return
            self.forget(campaign_id)
            if self._is_fitting() or not memory_digests(state):
                return
            if find_on_disk(state.setup.model):
                snapshot = snapshot_of(state)
                course = self._courses[campaign_id] = _Course(subject)
                fail = partial(setattr, course, "error")
                job = Job("learn", (snapshot,), on_failure=fail, step=LEARNING)
                course.job = self._fitter.submit(job)

    def under_way(self, campaign_id: str) -> Job | None:
        course = self._courses.get(campaign_id)
        return course.job if course and course.job and course.job.active else None

    def error(self, campaign_id: str) -> str | None:
        course = self._courses.get(campaign_id)
        return course.error if course else None

    def give_way(self, campaign_id: str, state: State) -> None:
        """Clear the fitter for this fit, of all but what the fit would have to learn itself."""
        subject = _subject(state)
        with self._lock:
            for course in self._courses.values():
                if course.subject != subject:
                    self._cancel(course)
            # The fit learns whatever is left.
            self._courses.setdefault(campaign_id, _Course(subject))

    def pause(self) -> None:
        """Clear the fitter. The next `start` takes the learning up again."""
        with self._lock:
            for course in self._courses.values():
                self._cancel(course)

    def forget(self, campaign_id: str) -> None:
        with self._lock:
            if course := self._courses.pop(campaign_id, None):
                self._cancel(course)

    def forget_all(self) -> None:
        with self._lock:
            for campaign_id in list(self._courses):
                self.forget(campaign_id)

    def _cancel(self, course: _Course) -> None:
        """The fitter is never killed for this, since its fits would go with it."""
        if course.job:
            self._fitter.cancel(course.job, force=False)
