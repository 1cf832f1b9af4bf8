"""How long work reports on itself."""

import logging
import time
from collections.abc import Callable

log = logging.getLogger("gollum_core")
"""For remarks on the data, and on work that goes on in spite of a fault."""
Progress = Callable[[str, float], None]
"""Takes the current step and its finished share. It may raise to stop the work."""
LEARNING = "Learning from earlier campaigns"


def silent(step: str, share: float) -> None:
    """Report nowhere."""


def with_time_left(progress: Progress, step: str) -> Callable[[float], None]:
    """Reports the finished share of a step that starts now, and before long the time left."""
    began = time.monotonic()

    def report(share: float) -> None:
        spent = time.monotonic() - began
        left = f", about {duration(spent / share - spent)} left" if spent > 2 and share else ""
        progress(step + left, share)

    return report


def duration(seconds: float) -> str:
    """A rough length of time, in words."""
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    if seconds < 5400:
        return f"{round(seconds / 60)} min"
    return f"{seconds / 3600:.1f} h"
