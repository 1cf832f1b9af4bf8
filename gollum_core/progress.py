"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Takes the current step and its finished share. It may raise to stop the work."""


def silent(step: str, share: float) -> None:
    """Report nowhere."""


def duration(seconds: float) -> str:
    """A rough length of time, in words."""
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    if seconds < 5400:
        return f"{round(seconds / 60)} min"
    return f"{seconds / 3600:.1f} h"
