"""A worker process. It runs the functions that its parent names, until the parent is gone."""

import os
import pickle
import pkgutil
import queue
import signal
import sys
import threading
import traceback
from typing import Any, BinaryIO

from gollum_core.errors import GollumError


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


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pipes move to private descriptors, where no library reads or prints.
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
        with sending:
            outbox.write(pickle.dumps((kind, payload)))
            outbox.flush()

    def progress(step: str, share: float) -> None:
        if cancelled.is_set():
            raise _Cancelled
        send("progress", (step, share))

    while True:
        function, arguments = jobs.get()
        try:
            send("done", pkgutil.resolve_name(function)(*arguments, progress=progress))
        except _Cancelled:
            send("cancelled", None)
        except GollumError as error:
            send("failed", str(error))
        except Exception as error:  # noqa: BLE001  (reported, and the worker stays usable)
            traceback.print_exc()
            send("failed", f"The calculation failed ({type(error).__name__}: {error}).")


if __name__ == "__main__":
    main()
