"""Caches in memory and on disk, above all so that no line goes through the model twice."""

import hashlib
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import Any

import torch
from cachetools import LRUCache
from diskcache import Cache
from torch import Tensor

from gollum_core.utils.paths import data_folder
from gollum_core.utils.progress import log

_MEMORY_BYTES = 400 * 2**20
_DISK_BYTES = 900 * 10**6
_SEAL_BYTES = 16


def memory_cache(most_bytes: int = _MEMORY_BYTES) -> LRUCache[Hashable, Any]:
    """For values with `nbytes`. Once it is full, it drops what was used longest ago."""
    return LRUCache(most_bytes, getsizeof=attrgetter("nbytes"))


class DiskCache:
    """One row a line, in the user's data folder, shared by all processes. Keys are hashed."""

    def __init__(self, revision: str) -> None:
        self._revision = revision
        self._held: Cache | None = None
        with self._if_it_works():
            self._held = Cache(data_folder() / "cache", size_limit=_DISK_BYTES)

    def get(self, key: Hashable) -> Tensor | None:
        with self._if_it_works():
            name = self._name(key)
            if self._held is not None and isinstance(found := self._held.get(name), bytes):
                row = found[_SEAL_BYTES:]
                if found == _sealed(name, row):
                    return torch.frombuffer(bytearray(row), dtype=torch.float32)[None]
        return None

    def __setitem__(self, key: Hashable, rows: Tensor) -> None:
        with self._if_it_works():
            if self._held is not None:
                name = self._name(key)
                self._held[name] = _sealed(name, rows.numpy().tobytes())

    def _name(self, key: Hashable) -> str:
        return hashlib.sha256(repr((self._revision, key)).encode()).hexdigest()

    @contextmanager
    def _if_it_works(self) -> Iterator[None]:
        """A full disk or a damaged cache costs only time."""
        try:
            yield
        except Exception as error:  # noqa: BLE001  (diskcache trusts whatever its tables hold)
            self._held = None
            log.warning("Working without the cache in %s: %s.", data_folder() / "cache", error)


def _sealed(name: str, row: bytes) -> bytes:
    """With a checksum in front, since SQLite notices a broken page but not a changed number."""
    return hashlib.sha256(name.encode() + row).digest()[:_SEAL_BYTES] + row
