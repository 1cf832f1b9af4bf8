"""A long-lived process with a queue of jobs."""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gollum_core.errors import GollumError
from gollum_core.utils.progress import Progress, log

_SECONDS_TO_STOP = 4.0

# By name, since the app's own process imports neither.
ENGINE = "gollum_core.engine.tasks.engine:Engine"
MAPPER = "gollum_core.insight.map.umap_layout:Mapper"


@dataclass(eq=False)
class Job:
    """A call of the method `task` of a worker's service, which is also passed `progress`."""

    task: str
    arguments: tuple[object, ...] = ()
    on_done: Callable[[Any], None] = lambda result: None
    on_failure: Callable[[str], None] = log.warning
    step: str = "Starting up"
    share: float = 0.0
    cancelled: bool = False
    finished: threading.Event = field(default_factory=threading.Event)
    """Set after the callbacks have run."""

    @property
    def active(self) -> bool:
        return not self.cancelled and not self.finished.is_set()


@dataclass(frozen=True)
class InProcess:
    """Stands in for a worker where the caller waits. A job's errors are raised to the caller."""

    service: object
    progress: Progress

    def submit(self, job: Job) -> Job:
        job.on_done(getattr(self.service, job.task)(*job.arguments, progress=self.progress))
        job.finished.set()
        return job


class Worker:
    """Runs jobs in order in one process, which starts on demand and again if it dies."""

    def __init__(
        self, service: str, environment: Mapping[str, str] | None = None, *, lasting: bool = True
    ) -> None:
        """The process makes one instance of `service`, a class that is named as `module:name`.

        Unless it is `lasting`, the process gives its memory back after each job.
        """
        self._command = [sys.executable, "-P", "-m", "gollum_core.jobs.child", service]
        self._lasting = lasting
        self._environment = {**(environment or {}), **os.environ}
        self._jobs: queue.Queue[Job | None] = queue.Queue()
        self._lock = threading.RLock()
        self._current: Job | None = None
        self._closed = False
        self.process: subprocess.Popen[bytes] | None = None
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def is_alive(self) -> bool:
        return (process := self.process) is not None and process.poll() is None

    def submit(self, job: Job) -> Job:
        self._jobs.put(job)
        return job

    def cancel(self, job: Job, *, force: bool = True) -> None:
        """Drop a job's result. With `force`, the process is killed if the job will not stop."""
        with self._lock:
            if not job.active:
                return
            job.cancelled = True
            if job is self._current:
                self._send(None)
                if force:
                    timer = threading.Timer(_SECONDS_TO_STOP, self._kill, [job])
                    timer.daemon = True
                    timer.start()

    def wait_for_cancelled(self) -> None:
        """Give a cancelled job the time to stop, so that it writes no file afterwards."""
        if (job := self._current) and job.cancelled:
            job.finished.wait(2 * _SECONDS_TO_STOP)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._current:
                self._current.cancelled = True
            self._kill(self._current)
        self._jobs.put(None)
        self._thread.join()
        self._reap()

    def _kill(self, job: Job | None) -> None:
        with self._lock:
            if self.process and job is self._current:
                self.process.kill()

    def _reap(self) -> None:
        with self._lock:
            if self.process:
                self.process.kill()
                with contextlib.suppress(OSError), self.process:
                    pass
                self.process = None

    def _send(self, message: bytes | None) -> None:
        assert self.process
        assert self.process.stdin
        # If the process has died, reading its answer will say so.
        with contextlib.suppress(OSError):
            self.process.stdin.write(pickle.dumps(message))
            self.process.stdin.flush()

    def _serve(self) -> None:
        while job := self._jobs.get():
            try:
                kind, payload = self._run(job)
                if kind == "done" and not job.cancelled:
                    job.on_done(payload)
                elif kind == "failed" and not job.cancelled:
                    job.on_failure(payload)
            except (GollumError, OSError) as error:
                job.on_failure(str(error))
            except Exception as error:
                log.exception("A job's result could not be used")
                job.on_failure(f"The result could not be used ({error}).")
            finally:
                if not self._lasting:
                    self._reap()
                job.arguments = ()
                job.finished.set()

    def _run(self, job: Job) -> tuple[str, Any]:
        try:
            message = pickle.dumps((job.task, job.arguments))
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            return "failed", f"The calculation could not start ({type(error).__name__}: {error})."
        with self._lock:
            if job.cancelled or self._closed:
                return "cancelled", None
            if self.process is None or not self.is_alive:
                self._reap()
                self.process = subprocess.Popen(
                    self._command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=self._environment,
                )
            self._current, process = job, self.process
            self._send(message)
        assert process.stdout
        try:
            while (answer := pickle.load(process.stdout))[0] == "progress":
                job.step, job.share = pickle.loads(answer[1])
        except (EOFError, pickle.UnpicklingError):
            # A process closes its pipe shortly before it ends.
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_STOP)
            with self._lock:
                self._current = None
                self._reap()
            return "failed", _why_ended(process.returncode)
        finally:
            with self._lock:
                self._current = None
        return answer[0], pickle.loads(answer[1])


def map_worker() -> Worker:
    # UMAP's fallback threading aborts if entered twice, which one job at a time rules out.
    return Worker(MAPPER, {"NUMBA_THREADING_LAYER": "workqueue", "OPENBLAS_NUM_THREADS": "1"})


def _why_ended(code: int) -> str:
    # This is how the system ends a process when memory runs out. Windows raises MemoryError in it.
    if sys.platform != "win32" and code == -signal.SIGKILL:
        return "The calculation stopped, perhaps for lack of memory. Try again."
    how = signal.strsignal(-code) if -signal.NSIG < code < 0 else f"exit code {code}"
    return f"The calculation crashed ({how}). Try again. The app's terminal window may say more."
