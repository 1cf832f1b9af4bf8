"""Work on a Dask cluster, for the commands that are given a scheduler."""

import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from gollum_core.errors import GollumError
from gollum_core.utils.progress import log

T = TypeVar("T")
_SECONDS_TO_CONNECT = 10
_JOBS_A_WORKER = 4
_client: ContextVar[Any] = ContextVar("client", default=None)
_one_at_a_time = threading.Lock()


@contextmanager
def using(scheduler: str | None) -> Iterator[None]:
    """Within this, `is_used` holds and `spread` works. Without an address, nothing changes."""
    if not scheduler:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise GollumError(
            "--scheduler needs Dask. Install it with: pip install distributed"
        ) from error
    try:
        client = Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GollumError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        if not client.nthreads():
            log.warning("The scheduler has no workers yet, so the work waits for one.")
        token = _client.set(client)
        try:
            yield
        finally:
            _client.reset(token)


def is_used() -> bool:
    return _client.get() is not None


def spread(
    function: Callable[..., T], jobs: Iterable[tuple[object, ...]]
) -> Iterator[tuple[int, T]]:
    """Each job's place and result, as they finish. The jobs of a worker that dies go to others."""
    from distributed import KilledWorker, as_completed
    from distributed.client import ClosedClientError
    from distributed.protocol.pickle import dumps

    def unpack_and_work(parcel: bytes) -> tuple[Any, str | None]:
        """A worker dies of a task that it cannot unpickle, and so it is given plain bytes.

        Being a local function, this reaches even a worker that cannot import this module.
        """
        try:
            work = pickle.loads(parcel)
        except Exception as error:  # noqa: BLE001  (an import may raise anything)
            return None, f"{type(error).__name__}: {error}"
        return work(), None

    client, own = _client.get(), _version()
    waiting, running = enumerate(jobs), as_completed(loop=client.loop)
    places: dict[object, int] = {}

    def top_up() -> None:
        # Only a few at a time, since each carries its data along.
        room = _JOBS_A_WORKER * max(1, len(client.nthreads())) - len(places)
        for place, arguments in islice(waiting, max(0, room)):
            parcel = dumps(partial(_work, own, function, arguments))
            future = client.submit(unpack_and_work, parcel, pure=False)
            places[future] = place
            running.add(future)

    try:
        top_up()
        for future in running:
            result, unreadable = future.result()
            if unreadable:
                raise GollumError(
                    f"A worker cannot read its job ({unreadable}). Install GOLLuM Lab {own} on "
                    "every worker, with the same packages as on this computer."
                )
            yield places.pop(future), result
            top_up()
    except KilledWorker as error:
        why = "One job stopped each worker that took it, perhaps for lack of memory."
        raise GollumError(why) from error
    except (CancelledError, OSError, ClosedClientError) as error:
        raise GollumError(f"The work on the cluster broke off: {error}") from error


def _work(wanted: str, function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
    if (own := _version()) != wanted:
        raise GollumError(f"A worker has GOLLuM Lab {own}, and this computer has {wanted}.")
    # The language model and torch's seed belong to the process, which a worker's threads share.
    with _one_at_a_time:
        return function(*arguments)


def _version() -> str:
    # Loaded on first use, since every command imports this module.
    from importlib.metadata import version

    return version("gollum-lab")
