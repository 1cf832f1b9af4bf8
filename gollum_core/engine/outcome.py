"""What a fit hands on. Plain data, so that a process without torch can read it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.parameters import Conditions
from gollum_core.campaign.plates import Pick
from gollum_core.campaign.records import Prediction

FOLDS = 5
EXPLORING = (
    "Exploration: there are no differing results to learn from yet, so these runs are spread "
    "over the conditions and have no prediction."
)


@dataclass(frozen=True)
class LatentSpace:
    """The points to draw, and their squared distances before and after the fit."""

    digest: str
    parameters: list[str]
    points: list[Conditions]
    total: int
    """How many points there are in all, of which `points` may be a sample."""
    pretrained: NDArray[np.float32]
    finetuned: NDArray[np.float32] | None = None
    predicted: list[float] | None = None
    half_widths: list[float] | None = None


@dataclass(frozen=True)
class Outcome:
    digest: str
    """That of the snapshot which was fitted."""
    picks: list[Pick]
    notes: list[str]
    strength: float | None
    """Of the finetuning, from 0 to 1, where held-out results set it."""
    space: LatentSpace | None
    best: Pick | None = None
    """The conditions that are predicted to be best, run or not. It comes with the map."""


@dataclass(frozen=True)
class HeldOut:
    """A measured result beside what was said of it by a fit that never saw it."""

    value: float
    prediction: Prediction
    guess: float
    """The mean of the results that this fit did see."""
