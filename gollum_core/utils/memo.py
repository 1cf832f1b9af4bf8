"""Keeps the last thing that was made, for sources that are too large to hash or cannot be."""

from collections.abc import Callable, Hashable
from typing import TypeVar, cast

T = TypeVar("T")


class Memo:
    """It belongs to a campaign or to a worker, and never to a module."""

    def __init__(self) -> None:
        self._last: dict[Hashable, tuple[object, object]] = {}

    def __reduce__(self) -> tuple[type["Memo"], tuple[()]]:
        """A copy starts empty: what is kept may be large, or tied to this process."""
        return Memo, ()

    def get(self, slot: Hashable, source: object, make: Callable[[], T]) -> T:
        """What `make` gives, which has to follow from `source`. A slot keeps one thing."""
        last = self._last.get(slot)
        if last and last[0] == source:
            return cast(T, last[1])
        # The old one goes first, since both may be large.
        del last
        self._last.pop(slot, None)
        made = make()
        self._last[slot] = (source, made)
        return made
