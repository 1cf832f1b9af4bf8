"""What the engine is asked about an operating window and about tolerances, and what it answers."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from gollum_core.campaign.levels.parameters import BLANK, Conditions, Parameter
from gollum_core.campaign.records.plans import Limit
from gollum_core.campaign.snapshot.snapshot import Snapshot, snapshot_of
from gollum_core.campaign.state import State, per_state
from gollum_core.utils.rounding import without_noise

MAX_VARIED = 6
PROBABILITIES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_TOP = 3
_LEEWAY = 0.15
"""A first threshold lies this share of the results' range short of the best few."""


@dataclass(frozen=True)
class WindowRequest:
    threshold: Limit
    """On the main goal's result."""
    limits: tuple[Limit, ...]
    """All else that has to be met."""
    probability: float
    varied: tuple[str, ...]
    held: Mapping[str, str]
    """The level of each other parameter."""
    tolerances: Mapping[str, float]


@dataclass(frozen=True)
class Window:
    """A box of settings. What it promises is the average result at each, and not a single run's."""

    centre: Conditions
    ends: Mapping[str, tuple[float, float]]
    """Of each amount that has room in it."""
    making_up: tuple[str, ...]
    """The amounts that make up a sum, whatever the others are."""
    probability: float
    """That the threshold and all limits are met throughout."""
    corners: tuple[Conditions, ...]
    """The weakest, the worst first."""
    scatter: float
    """How far 9 in 10 runs lie from their average at most, in the main result."""
    single_run: float
    """The chance that one run at the weakest corner meets the threshold and all limits."""

    @property
    def confirming(self) -> list[Conditions]:
        return list(dict.fromkeys([*self.corners, self.centre]))

    def covers(
        self, parameters: Sequence[Parameter], row: Conditions, but: Collection[str] = ()
    ) -> bool:
        """Whether the row lies in it, whatever it has for the parameters named in `but`."""

        def is_within(parameter: Parameter, level: str, own: str) -> bool:
            if parameter.name in self.ends and (number := parameter.number(level)) is not None:
                low, high = self.ends[parameter.name]
                return low <= number <= high
            return level == own or parameter.name in self.making_up

        triples = zip(parameters, row, self.centre, strict=True)
        return all(p.name in but or is_within(p, level, own) for p, level, own in triples)


@dataclass(frozen=True)
class Easier:
    """What a box of a useful size around the safest setting would hold."""

    threshold: Limit | None
    """With the wanted probability. None where a limit is in the way, whatever the threshold."""
    probability: float
    """With the wanted threshold."""
    hardest: Limit
    """The one that is least likely to be met."""


@dataclass(frozen=True)
class WindowAnswer:
    request: WindowRequest
    window: Window | None
    easier: Easier | None
    """Where there is no window, or only a narrow one."""


@dataclass(frozen=True)
class Drifting:
    """One setting, with each amount anywhere within its tolerance."""

    conditions: Conditions
    predicted: Mapping[str, float]
    worst: Mapping[str, float]
    """By result, the prediction at the setting itself and the worst one within the tolerances."""
    probability: float
    """That the threshold and all limits are met throughout."""


@dataclass(frozen=True)
class Robustness:
    robust: Drifting
    best: Drifting


def variable_amounts(snapshot: Snapshot) -> list[Parameter]:
    """Those with two settings or more to choose from."""
    return [
        parameter
        for parameter, choices in zip(snapshot.parameters, snapshot.space.choices, strict=True)
        if len(set(parameter.settings.values()).intersection(choices)) > 1
    ]


@per_state
def varied_amounts(state: State) -> tuple[str, ...]:
    """Those that the chemist has not left out, or all of them if that leaves none."""
    amounts = [parameter.name for parameter in variable_amounts(snapshot_of(state))]
    chosen = [name for name in amounts if state.setup.column(name).in_window]
    return tuple(chosen or amounts)[:MAX_VARIED]


def window_request(state: State, at: Conditions) -> WindowRequest:
    """By the campaign's settings. The parameters that do not vary are held `at` these levels."""
    setup, parameters = state.setup, state.parameters
    levels, threshold = dict(zip(state.parameters_by_name, at, strict=True)), threshold_of(state)
    # The amount of a reagent that is left out stays blank.
    varied = tuple(name for name in varied_amounts(state) if levels[name] != BLANK)
    tolerances = {p.name: setup.column(p.name).tolerance for p in parameters if p.numeric}
    return WindowRequest(
        threshold,
        tuple(filter(None, (_beside(threshold, limit) for limit in setup.limits))),
        setup.window_probability,
        varied,
        {name: level for name, level in levels.items() if name not in varied},
        {name: size for name, size in tolerances.items() if size},
    )


@per_state
def threshold_of(state: State) -> Limit:
    """The chemist's, or else the goal's limit, or else a round value a little short of the best.

    It has the lower end for a result to maximise, the upper to minimise, and both for a target.
    """
    setup = state.setup
    given = [each for each in (setup.threshold, *setup.limits) if each]
    own = [limit for limit in given if limit.result == setup.goal.result]
    own.append(_first_threshold(snapshot_of(state)))
    lowest = next((limit.lowest for limit in own if limit.lowest is not None), None)
    highest = next((limit.highest for limit in own if limit.highest is not None), None)
    direction = setup.goal.direction
    return Limit(
        setup.goal.result,
        None if direction == "min" else lowest,
        None if direction == "max" else highest,
    )


def _first_threshold(snapshot: Snapshot) -> Limit:
    goal = snapshot.goal
    values: Sequence[float] = sorted(snapshot.values, key=goal.merit, reverse=True) or [0.0]
    best = fmean(values[:_TOP]) if goal.target is None else goal.target
    # The worst tenth is left out, since results may span decades.
    usual = values[: math.ceil(0.9 * len(values))]
    leeway = _LEEWAY * (max(usual) - min(usual)) or 1.0
    step = 10 ** math.floor(math.log10(2 * leeway)) / 2
    ends = (without_noise(round(end / step) * step) for end in (best - leeway, best + leeway))
    return Limit(goal.result, *ends)


def _beside(threshold: Limit, limit: Limit) -> Limit | None:
    """What is left of a limit, where the threshold stands in for its ends."""
    if limit.result != threshold.result:
        return limit
    if threshold.lowest is not None:
        limit = replace(limit, lowest=None)
    if threshold.highest is not None:
        limit = replace(limit, highest=None)
    return None if limit == Limit(limit.result) else limit
