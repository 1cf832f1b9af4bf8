"""Keeps the last thing that was made, for sources that are too large to hash or cannot be."""

from collections.abc import Callable, Hashable, Sequence
from itertools import compress, count
from operator import is_not
from typing import Any, TypeVar, cast

T = TypeVar("T")
Item = TypeVar("Item")


class Memo:
    """It belongs to a campaign or to a worker, and never to a module."""

    def __init__(self) -> None:
        self._last: dict[Hashable, tuple[Any, Any]] = {}
        self._compared: tuple[object, object, Sequence[int]] = ((), (), ())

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
        self,
        slot: Hashable,
        items: tuple[Item, ...],
        work: Callable[[Item], T],
        source: object = None,
    ) -> Sequence[T]:
        """What `work` gives for each item, which has to follow from that and `source`.

        It is spared the items that stand where they last stood. If it all comes to the same as
        last time, so is the list, which is then compared at no cost.
        """
        last_source, (before, made) = self._last.get(slot, (source, ((), [])))
        if last_source != source:
            before, made = (), []
        anew = {place: work(items[place]) for place in self.replaced_places(before, items)}
        if len(items) != len(before) or any(made[place] != anew[place] for place in anew):
            made = made[: len(items)]
            for place, result in anew.items():
                made[place] = result
            made += map(work, items[len(before) :])
        self._last[slot] = (source, (items, made))
        return cast(list[T], made)

    def replaced_places(self, before: tuple[Item, ...], after: tuple[Item, ...]) -> Sequence[int]:
        """Where the two hold different objects, as far as both go."""
        if before is after or not before:
            return ()
        last_before, last_after, places = self._compared
        if last_before is not before or last_after is not after:
            places = list(compress(count(), map(is_not, before, after)))
            self._compared = (before, after, places)
        return places
