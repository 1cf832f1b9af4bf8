"""Running conditions more than once: which to repeat, their spread, and controls that drift."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean, stdev

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.plans import Limit
from gollum_core.campaign.snapshot.snapshot import Aim, Snapshot
from gollum_core.campaign.state import Run, State
from gollum_core.utils.grouping import grouped

_LEAST_DRIFT = 0.1
"""As a share of the range of all results."""


def closest_to_goal(snapshot: Snapshot) -> list[Conditions]:
    """The measured conditions, the most worth repeating first.

    Those measured to meet every limit lead, by merit. The others follow by how far they fall short
    of the best result and of the limits. Those that gave nothing come last.
    """
    goal, aims = snapshot.goal, {aim.goal.result: aim for aim in snapshot.aims}
    means = aims[goal.result].means()
    best = max(map(goal.merit, means.values()), default=0.0)
    behind = _shares({row: best - goal.merit(mean) for row, mean in means.items()})
    misses = [
        _misses(limit, aims[limit.result])
        for limit in snapshot.limits
        if not aims[limit.result].priced
    ]
    zero_is_nothing = goal.direction == "max" and min(means.values(), default=0) >= 0

    def rank(row: Conditions) -> tuple[bool, bool, float]:
        # A result that was not measured counts as missing by its whole range.
        missed = sum(each.get(row, 1.0) for each in misses)
        return zero_is_nothing and means[row] == 0, missed > 0, behind[row] + missed

    return sorted(means, key=rank)


def _misses(limit: Limit, aim: Aim) -> dict[Conditions, float]:
    low = -math.inf if limit.lowest is None else limit.lowest
    high = math.inf if limit.highest is None else limit.highest
    gaps = {row: max(low - mean, mean - high, 0.0) for row, mean in aim.means().items()}
    return _shares(gaps, max(aim.values, default=0.0) - min(aim.values, default=0.0))


def _shares(gaps: Mapping[Conditions, float], span: float = 0.0) -> dict[Conditions, float]:
    """Each as a share of the span, or of the widest if that is more."""
    widest = max([span, *gaps.values()]) or 1.0
    return {row: gap / widest for row, gap in gaps.items()}


def replicates(state: State) -> dict[Conditions, list[Run]]:
    done = state.conditions_of_runs("done")
    counts = Counter(done)
    pairs = zip(done, state.with_status("done"), strict=True)
    return grouped((conditions, run) for conditions, run in pairs if counts[conditions] > 1)


@dataclass(frozen=True)
class Drift:
    plate: int
    now: float
    expected: float
    predicted: bool
    """Whether that is a prediction, for lack of an earlier run at the plate's held levels."""


def drifts(state: State) -> list[Drift]:
    """The plates whose control lies further from its earlier runs than scatter explains."""
    done = state.with_status("done")
    if not any(run.kind == "control" for run in done):
        return []
    groups, values = state.by_conditions(done).values(), state.values()
    repeated = [runs for runs in groups if len(runs) > 1]
    least = _LEAST_DRIFT * (max(values, default=0) - min(values, default=0))
    found = []
    for runs in groups:
        controls = {run.plate or 0: run for run in runs if run.kind == "control"}
        for plate, control in controls.items():
            now = state.values(runs=[run for run in runs if run.plate == plate])
            before = state.values(runs=[run for run in runs if (run.plate or 0) < plate])
            if not before:
                said = control.predictions.get(state.setup.goal.result)
                if said and not said.lower - least / 2 <= fmean(now) <= said.upper + least / 2:
                    found.append(Drift(plate, fmean(now), said.value, predicted=True))
                continue
            # The plate in doubt has no say in what is usual.
            others = (state.values(runs=[r for r in each if r.plate != plate]) for each in repeated)
            variances = [stdev(each) ** 2 for each in others if len(each) > 1]
            error = math.sqrt(fmean(variances or [0]) * (1 / len(now) + 1 / len(before)))
            if abs(fmean(now) - fmean(before)) > max(3 * error, least):
                found.append(Drift(plate, fmean(now), fmean(before), predicted=False))
    return found
