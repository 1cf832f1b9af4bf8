"""Gathering values under their keys."""

from collections.abc import Iterable
from typing import TypeVar

Key = TypeVar("Key")
T = TypeVar("T")


def grouped(pairs: Iterable[tuple[Key, T]]) -> dict[Key, list[T]]:
    """The values of each key. Both keep the order in which they came."""
    groups: dict[Key, list[T]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups
