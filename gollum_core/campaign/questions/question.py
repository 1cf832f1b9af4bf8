"""A question for the chemist, with the answers that it takes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from gollum_core.campaign.state import State


@dataclass(frozen=True)
class Choice:
    word: str
    """What a script says for it."""
    label: str
    """What the screen shows."""
    edit: Callable[[State], State]
    """Makes it so. After that, the question has this answer, or is no longer asked.

    It is kept with the state, which has to pickle, and so is no lambda or closure.
    """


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
    """The name of the `Option` that answers all of its kind, or else `target` or `parameters`."""
    usual: str | None = None
    """The word that holds for a script which says nothing, where the manual names a default."""

    @property
    def words(self) -> list[str]:
        return [choice.word for choice in self.choices]


@dataclass(frozen=True)
class Option:
    """A script's one answer to all questions of a kind, those that later results raise included."""

    name: str
    labels: Mapping[str, str]
    """By word, the choices of those questions."""
    refusal: str
    """Starts the sentence that lists the words, as in `The enantiomer is`."""
    answer_all: Callable[[State, Any], State]


def choices_of(
    labels: Mapping[str, str], edit: Callable[..., State], *subject: object
) -> tuple[Choice, ...]:
    """A choice for each word and its label, which does `edit(state, *subject, word)`."""
    return tuple(
        Choice(word, label, partial(_edited, edit, (*subject, word)))
        for word, label in labels.items()
    )


def _edited(edit: Callable[..., State], arguments: tuple[object, ...], state: State) -> State:
    return edit(state, *arguments)
