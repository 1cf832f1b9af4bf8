"""What a fit hands on. Plain data, so that a process without torch can read it."""

from dataclasses import dataclass

from gollum_core.campaign.plates import Pick

EXPLORING = (
    "Exploration: there are no differing results to learn from yet, so these runs are spread "
    "over the conditions and have no prediction."
)


@dataclass(frozen=True)
class Outcome:
    digest: str
    """That of the snapshot which was fitted."""
    picks: list[Pick]
    notes: list[str]
