"""What refers to a level or a parameter, and follows it when it is renamed or deleted."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from gollum_core.campaign.records.state import Run, State

T = TypeVar("T")
Fate = Callable[[str], str | None]
"""What becomes of a name. None is for one that goes."""


def follow(names: Iterable[str], fate: Fate) -> tuple[str, ...]:
    return tuple(name for name in map(fate, names) if name is not None)


def follow_keys(values: Mapping[str, T], fate: Fate) -> dict[str, T]:
    return {new: value for name, value in values.items() if (new := fate(name)) is not None}


def on_record(state: State) -> list[Run]:
    """The sheet's rows and the started runs. What one of them has cannot be deleted."""
    return [run for run in state.runs if run.sheet_row or run.stage not in ("draft", "replaced")]
