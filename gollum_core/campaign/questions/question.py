"""A question for the chemist, with the answers that it takes."""

from collections.abc import Callable
from dataclasses import dataclass

from gollum_core.campaign.records.state import State


@dataclass(frozen=True)
class Choice:
    word: str
    """What a script says for it."""
    label: str
    """What the screen shows."""
    edit: Callable[[State], State]
    """Makes it so. After that, the question has this answer, or is no longer asked."""


@dataclass(frozen=True)
class Question:
    key: str
    """Names it in `--answer KEY=WORD`, as in `scale of yield`."""
    text: str
    choices: tuple[Choice, ...]
    answer: str | None = None
    """The word of the choice that stands. Without one, the question is open."""
    details: tuple[str, ...] = ()
    """Lines that the chemist needs to see in order to answer."""
    option: str | None = None
    """Where it has an option of its own, such as `nd`, which answers all of its kind."""
    usual: str | None = None
    """The word that holds for a script which says nothing, where the manual names a default."""
