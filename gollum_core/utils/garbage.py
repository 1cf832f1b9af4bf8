"""Keeps the garbage collector out of work that makes many lasting objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_MANY = 100_000
_ends_soon = ContextVar("ends soon", default=False)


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
            if _ends_soon.get():
                gc.freeze()
            else:
                gc.collect()
        gc.enable()


@contextmanager
def ending_soon() -> Iterator[None]:
    """For one command: what is made while `uncollected` is not gone through even once."""
    token = _ends_soon.set(True)
    try:
        yield
    finally:
        _ends_soon.reset(token)
        gc.unfreeze()
