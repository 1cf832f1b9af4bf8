"""Keeps the last thing that was made, for sources that are too large to hash or cannot be."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import compress, count
from operator import is_not
from typing import Any, TypeVar, cast

T = TypeVar("T")
Item = TypeVar("Item")


class Memo:
    """It belongs to a campaign or to a worker, and never to a module."""

    def __init__(self) -> None:
        self._last: dict[Hashable, tuple[Any, Any]] = {}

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

    def each(
        self, slot: Hashable, items: tuple[Item, ...], work: Callable[[Item], T]
    ) -> Sequence[T]:
        """What `work` gives for each item. It is spared those that stand where they last stood."""
        before, kept = self._last.get(slot, ((), []))
        if before is items:
            return cast(list[T], kept)
        made: list[T] = kept[: len(items)]
        for place in replaced_places(before, items):
            made[place] = work(items[place])
        made += map(work, items[len(before) :])
        self._last[slot] = (items, made)
        return made


def replaced_places(before: Sequence[object], after: Sequence[object]) -> Iterator[int]:
    """Where the two hold different objects, as far as both go."""
    return compress(count(), map(is_not, before, after))
