"""Faults whose message is written for the chemist, and help with wording them."""

from collections.abc import Iterable


class GollumError(Exception):
    """Something the user can put right. The message says what, in plain text."""


class InputError(GollumError, ValueError):
    """A sheet, template, setting or campaign file cannot be used as it is."""


class ModelError(GollumError):
    """The language model, or a package that a method needs, cannot be downloaded or loaded."""


def listing(items: Iterable[object], most: int = 5) -> str:
    """Join items for a message, cut off after the first few."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(number: int, noun: str) -> str:
    """`1 run`, `1,200 runs`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
