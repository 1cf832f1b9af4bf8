"""Help with wording messages."""

from collections.abc import Iterable
from typing import Literal

Tone = Literal["plain", "quiet", "info", "good", "warning"]
"""How a sentence is shown, on a page and in the report."""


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
