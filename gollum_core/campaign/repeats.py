"""Conditions that were run more than once: their spread, and controls that drift."""

import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean, stdev

from gollum_core.campaign.parameters import Conditions, conditions_of, parameters_of
from gollum_core.campaign.records import Run, State

_LEAST_DRIFT = 0.1
"""As a share of the range of all results."""


def replicates(state: State, fewest: int = 2) -> dict[Conditions, list[Run]]:
    parameters = parameters_of(state)
    groups = defaultdict(list)
    for run in state.with_status("done"):
        groups[conditions_of(run.cells, parameters)].append(run)
    return {conditions: runs for conditions, runs in groups.items() if len(runs) >= fewest}


def values_of(state: State, runs: list[Run]) -> list[float]:
    return [value for run in runs if (value := state.measurement(run).value) is not None]


@dataclass(frozen=True)
class Drift:
    plate: int
    now: float
    expected: float
    predicted: bool
    """Whether that is a prediction, for lack of an earlier run at the plate's held levels."""


def drifts(state: State) -> list[Drift]:
    """The plates whose control lies further from its earlier runs than scatter explains."""
    groups, values = list(replicates(state, fewest=1).values()), state.values()
    least = _LEAST_DRIFT * (max(values, default=0) - min(values, default=0))
    found = []
    for runs in groups:
        for plate, control in {
            run.plate or 0: run for run in runs if run.kind == "control"
        }.items():
            now = values_of(state, [run for run in runs if run.plate == plate])
            before = values_of(state, [run for run in runs if (run.plate or 0) < plate])
            if not before:
                said = control.predictions.get(state.setup.goal.result)
                if said and not said.lower - least / 2 <= fmean(now) <= said.upper + least / 2:
                    found.append(Drift(plate, fmean(now), said.value, predicted=True))
                continue
            # The plate in doubt has no say in what is usual.
            others = (values_of(state, [r for r in each if r.plate != plate]) for each in groups)
            variances = [stdev(each) ** 2 for each in others if len(each) > 1]
            error = math.sqrt(fmean(variances or [0]) * (1 / len(now) + 1 / len(before)))
            if abs(fmean(now) - fmean(before)) > max(3 * error, least):
                found.append(Drift(plate, fmean(now), fmean(before), predicted=False))
    return found
