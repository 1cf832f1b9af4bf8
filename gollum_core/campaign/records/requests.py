"""What the engine is asked for a plate, and what it picks."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gollum_core.campaign.records.state import Conditions, Kind, Prediction


@dataclass(frozen=True)
class Request:
    """The wells of one plate. Those that are not kept or reserved get new conditions."""

    size: int
    holds: Mapping[str, str | None] = field(default_factory=dict)
    most_levels: Mapping[str, int] = field(default_factory=dict)
    control: Conditions | None = None
    controls: int = 0
    replicates: int = 0
    kept: Mapping[int, Conditions] = field(default_factory=dict)
    """The drafts that stay, by run ID."""
    refill: bool = False
    """Whether they also stay in their wells."""
    beside: tuple[Conditions, ...] = ()
    """In a refill, all that is on the plate already, started or not. It sets holds and caps."""

    @property
    def new(self) -> int:
        return self.size - len(self.kept) - self.controls - self.replicates


@dataclass(frozen=True)
class Pick:
    conditions: Conditions
    predictions: Mapping[str, Prediction] = field(default_factory=dict)
    kind: Kind = ""
    run_id: int | None = None
    """That of a kept draft."""
