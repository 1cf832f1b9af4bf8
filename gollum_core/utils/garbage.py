"""Keeps the garbage collector out of work that makes many lasting objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY = 100_000


@contextmanager
def uncollected() -> Iterator[None]:
    """The collector would go through a large table again and again while it grows, in vain."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        # Left to itself, it would go through them once in each of its three generations.
        if gc.get_count()[0] > _MANY:
            gc.collect()
        gc.enable()
