"""What the engine returns. Plain data, for processes without torch.

Users' views store most of it by field name, so a field cannot be renamed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.snapshot.dials import Slice
from gollum_core.campaign.snapshot.snapshot import Pick, Zone
from gollum_core.campaign.state import Prediction

EXPLORING = (
    "Exploration: there are no differing results to learn from yet, so these runs are spread "
    "over the conditions and have no prediction."
)
FOLDS = 5


class Ask(Protocol):
    """Puts a question to one campaign's fit, and waits for the answer.

    A question is a function of the engine, named as `module:function`. It is called with the
    fit's `Models`, the arguments and `progress`, and returns plain data.
    """

    def __call__(self, question: str, /, *arguments: object) -> Any: ...


@dataclass(frozen=True)
class Neighbours:
    """A latent space, as much of it as a map needs. Each has one row a point."""

    indices: NDArray[np.int32]
    distances: NDArray[np.float32]
    """Of the nearest points, itself first."""
    components: NDArray[np.float64]
    """The principal ones, the largest first."""


@dataclass(frozen=True)
class LatentSpace:
    """The points to draw, before and after the fit."""

    digest: str
    parameters: tuple[Parameter, ...]
    points: list[Conditions]
    total: int
    """How many points there are in all, of which `points` may be a sample."""
    pretrained: Neighbours
    finetuned: Neighbours | None


@dataclass(frozen=True)
class Forecast:
    """One result at each point of a survey."""

    values: list[float]
    lowers: list[float]
    uppers: list[float]
    half_widths: list[float]
    """The posterior variance and the noise, as half of a 90% interval."""

    def at(self, place: int) -> Prediction:
        return Prediction(self.values[place], self.lowers[place], self.uppers[place])


@dataclass(frozen=True)
class Section:
    """What a fit says along a slice of the space."""

    slice: Slice
    forecasts: dict[str, Forecast]
    """By result, and also for a cost that follows from prices."""
    doubts: dict[str, list[float]]
    """On a plane: the SD of each result's modelled mean, in SDs of the measured results."""


@dataclass(frozen=True)
class Profile:
    """The sections through one run."""

    point: Section
    curves: list[Section]
    plane: Section | None

    @classmethod
    def of(cls, sections: Sequence[Section]) -> "Profile":
        """From a point, curves and at most one plane, in that order."""
        curves = [each for each in sections if len(each.slice.places) == 1]
        return cls(sections[0], curves, sections[-1] if len(sections) > len(curves) + 1 else None)

    @property
    def settings(self) -> Conditions:
        return self.point.slice.rows[0]


@dataclass(frozen=True)
class Ranked:
    """One set of conditions, over all levels of a scope."""

    conditions: Conditions
    """A level of each parameter but the scope's."""
    overall: Prediction
    """The mean or the worst case, of what was measured and what is predicted for the rest."""
    cells: list[Prediction]
    """Of a new run with each level."""
    within_limits: float
    """The chance that it meets the limits."""


@dataclass(frozen=True)
class Ranking:
    across: str
    by: str
    levels: list[str]
    rows: list[Ranked]
    """The best first."""
    is_whole: bool
    """False where there are too many conditions, and only the most promising are ranked."""


@dataclass(frozen=True, eq=False)
class Survey:
    """What a fit says of every point that it placed. Without a model, the lists are empty."""

    digest: str
    parameters: list[str]
    points: list[Conditions]
    """Those of the map come first."""
    results: int
    """How many the fit has seen."""
    forecasts: dict[str, Forecast] = field(default_factory=dict)
    worths: list[float] = field(default_factory=list)
    """The acquisition value, in per cent of the highest among the candidates."""
    chances: list[float] = field(default_factory=list)
    """That one run meets the limits and beats `best`."""
    best: float | None = None
    promise: dict[str, list[float]] = field(default_factory=dict)
    """By goal, the share of the candidates within the limits that are predicted to do better."""
    doubt: list[float] = field(default_factory=list)
    """The share of the candidates that the model is surer of."""
    favourite: int | None = None
    """The point that is predicted to be best, run or not."""
    strength: float | None = None
    """Of the finetuning, from 0 to 1, where held-out results set it."""
    nearest: list[list[int]] = field(default_factory=list)
    """For each point of the map, the measured points that are most like it."""
    counts: dict[str, float] = field(default_factory=dict)
    """By `Lesson.source`, the share from 0 to 1 that each has in the main goal's model."""
    from_memory: bool = False
    """Whether the forecasts rest on earlier campaigns, as this one has no results that differ."""
    ranking: Ranking | None = None
    """Where one set of conditions is sought for a whole scope."""
    profile: Profile | None = None
    """At the best predicted run, for the parameters that matter most there."""
    order: list[int] = field(default_factory=list)
    """The places of the parameters, by how far each moves the main goal from that run."""

    def best_first(self, goal: Goal) -> list[Conditions]:
        """The points by their prediction, whatever the limits."""
        values = self.forecasts[goal.result].values
        places = sorted(range(len(values)), key=lambda place: -goal.merit(values[place]))
        return [self.points[place] for place in places]

    @cached_property
    def places(self) -> dict[Conditions, int]:
        return {point: place for place, point in enumerate(self.points)}


@dataclass(frozen=True)
class HeldOut:
    """A measured result beside what was said of it by a fit that never saw it."""

    conditions: Conditions
    value: float
    prediction: Prediction
    guess: float
    """The mean of the results that this fit did see."""
    tail: float
    """The chance that this fit gave to a result as far out on that side."""


@dataclass(frozen=True)
class Effect:
    """How much a level adds to the result, against its parameter's average level."""

    level: str
    size: Prediction
    clear: bool
    results: int


@dataclass(frozen=True)
class Share:
    """Of the variance of the result over the space, in per cent."""

    shown: float
    """By the results so far: that of the posterior mean."""
    most: float
    """What it may turn out to be: the 95% quantile."""


@dataclass(frozen=True)
class Influence:
    parameter: str
    share: Share
    effects: list[Effect]
    tied: bool
    """Whether its amount follows from those of others, as in a mixture."""


@dataclass(frozen=True)
class Separation:
    """The paper's diagnostics of one latent space. Lists are by kind of pair, such as high-low."""

    distances: dict[str, list[float]]
    similarities: dict[str, list[float]]
    lengthscale_over_distance: float


@dataclass(frozen=True)
class EvenDesign:
    """Conditions spread evenly within the rules, to average over, and the prediction for each."""

    points: list[Conditions]
    values: list[float]


@dataclass(frozen=True)
class Examination:
    """Of one result's model. Its claims may be shown only where `held_out` bears them out."""

    held_out: list[HeldOut]
    suspects: list[HeldOut]
    influences: list[Influence]
    interactions: Share
    """The share of the variance that no parameter accounts for on its own."""
    headroom: Prediction | None
    """How much better than the best run the best candidate is."""
    separations: list[Separation]
    """Before and after the fit."""
    design: EvenDesign | None = None


Alike = dict[str, list[tuple[str, float]]]
"""For each level, those most like it, the closest first, each with its likeness.

That is 1 − d / mean d, with d as the squared distance between two runs that differ in nothing
else. So it is 1 for levels that cannot be told apart, and 0 for the parameter's average pair.
"""


@dataclass(frozen=True)
class Likeness:
    """Of one parameter's levels. A table is empty if it tells no two of them apart."""

    parameter: str
    levels: list[str]
    """Those that were compared: all, or a part of a library."""
    by_model: Alike
    by_text: Alike


@dataclass(frozen=True)
class Replay:
    """Searches over a campaign's measured conditions, with the results hidden until picked."""

    digest: str
    starts: int
    batch: int
    runs: int
    pool: list[float]
    """The mean result of each set of conditions, the best first."""
    searches: dict[str, list[list[int]]]
    """By method and repeat, the places in the pool in the order that they were run."""


@dataclass(frozen=True)
class Outcome:
    digest: str
    """That of the snapshot which was fitted."""
    picks: list[Pick]
    notes: list[str]
    zones: tuple[Zone, ...] = ()
    """The request's, with the levels that were picked."""
