"""A worker process. It does its parent's jobs with one service, until the parent is gone.

Each job and each answer is pickled twice, so that one which cannot be read leaves the pipe in step.
"""

import os
import pickle
import pkgutil
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from functools import cache
from typing import Any, BinaryIO

from gollum_core.errors import GollumError
from gollum_core.utils.garbage import uncollected


class _Cancelled(BaseException):
    """Passes through the handlers of whatever library is at work."""


def _listen(pipe: BinaryIO, jobs: queue.Queue[Any], cancelled: threading.Event) -> None:
    try:
        while True:
            message = pickle.load(pipe)
            if message is None:
                cancelled.set()
            else:
                cancelled.clear()
                jobs.put(message)
    finally:
        os._exit(0)


@cache
def _service() -> object:
    with uncollected():
        return pkgutil.resolve_name(sys.argv[1])()


def _unpacked(job: bytes) -> tuple[Callable[..., Any], tuple[object, ...]]:
    try:
        task, arguments = pickle.loads(job)
        return getattr(_service(), task), arguments
    except Exception as error:  # a library that is imported here may raise anything
        traceback.print_exc()
        raise GollumError(
            f"The calculation could not start ({type(error).__name__}: {error}). "
            "If GOLLuM Lab has been updated meanwhile, start it again."
        ) from error


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pipes move to private descriptors, where no library reads or prints. On Windows, numpy's
    # import would also hang while another thread reads descriptor 0.
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform != "win32":
        os.nice(10)  # The page and the browser come first.
    jobs: queue.Queue[Any] = queue.Queue()
    cancelled = threading.Event()
    threading.Thread(target=_listen, args=(inbox, jobs, cancelled), daemon=True).start()
    sending = threading.Lock()

    def send(kind: str, payload: object) -> None:
        message = pickle.dumps((kind, pickle.dumps(payload)))
        try:
            with sending:
                outbox.write(message)
                outbox.flush()
        except BrokenPipeError:
            # The parent is gone, and the listener has yet to notice.
            os._exit(0)

    def progress(step: str, share: float) -> None:
        if cancelled.is_set():
            raise _Cancelled
        send("progress", (step, share))

    while True:
        job = jobs.get()
        try:
            function, arguments = _unpacked(job)
            send("done", function(*arguments, progress=progress))
        except _Cancelled:
            send("cancelled", None)
        except GollumError as error:
            send("failed", str(error))
        except Exception as error:  # noqa: BLE001  (reported, and the worker stays usable)
            traceback.print_exc()
            send("failed", f"The calculation failed ({type(error).__name__}: {error}).")


if __name__ == "__main__":
    main()
