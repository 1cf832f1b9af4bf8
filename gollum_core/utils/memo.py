"""Keeps the last thing that was made, for sources that are too large to hash or cannot be."""

from collections.abc import Callable
from typing import TypeVar, cast

T = TypeVar("T")


class Memo:
    def __init__(self) -> None:
        self._last: tuple[object, object] | None = None

    def get(self, source: object, make: Callable[[], T]) -> T:
        """What `make` gives, which has to follow from `source`."""
        last = self._last
        if last and last[0] == source:
            return cast(T, last[1])
        # The old one goes first, since both may be large.
        last = self._last = None
        made = make()
        self._last = (source, made)
        return made
