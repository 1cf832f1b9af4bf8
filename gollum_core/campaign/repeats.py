"""Conditions that were run more than once: their spread, and controls that drift."""

import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean, stdev

from gollum_core.campaign.parameters import Conditions, conditions_of, parameters_of
from gollum_core.campaign.records import Run, State

_LEAST_DRIFT = 0.1
"""As a share of the range of all results."""


def replicates(state: State) -> dict[Conditions, list[Run]]:
    parameters = parameters_of(state)
    groups = defaultdict(list)
    for run in state.with_status("done"):
        groups[conditions_of(run.cells, parameters)].append(run)
    return {conditions: runs for conditions, runs in groups.items() if len(runs) > 1}


def values_of(state: State, runs: list[Run]) -> list[float]:
    return [value for run in runs if (value := state.measurement(run).value) is not None]


@dataclass(frozen=True)
class Drift:
    plate: int
    now: float
    before: float


def drifts(state: State) -> list[Drift]:
    """The plates whose control lies further from its earlier runs than scatter explains."""
    groups, values = list(replicates(state).values()), state.values()
    found = []
    for runs in groups:
        for plate in sorted({run.plate or 0 for run in runs if run.kind == "control"}):
            now = values_of(state, [run for run in runs if run.plate == plate])
            before = values_of(state, [run for run in runs if (run.plate or 0) < plate])
            if not before:
                continue
            # The plate in doubt has no say in what is usual.
            others = (values_of(state, [r for r in each if r.plate != plate]) for each in groups)
            variances = [stdev(each) ** 2 for each in others if len(each) > 1]
            error = math.sqrt(fmean(variances or [0]) * (1 / len(now) + 1 / len(before)))
            usual = max(3 * error, _LEAST_DRIFT * (max(values) - min(values)))
            if abs(fmean(now) - fmean(before)) > usual:
                found.append(Drift(plate, fmean(now), fmean(before)))
    return found
