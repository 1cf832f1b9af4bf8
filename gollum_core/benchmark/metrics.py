"""How well a search went, and how well a model predicts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import r2_score

from gollum_core.benchmark.results import Played, Trial
from gollum_core.benchmark.tasks import STARTS, Task

Numbers = NDArray[np.float64]
Figures = dict[str, float | None]

_TOP_WEIGHT = 3


def curves(task: Task, rows: Sequence[int]) -> dict[str, list[float]]:
    """After each experiment: the percentage of the top 5% that was run, and the best result."""
    top = task.top(0.05)
    return {
        "coverage": (100 * top[rows].cumsum() / top.sum()).tolist(),
        "best": (np.maximum.accumulate(task.merits[rows]) * task.goal.sign).tolist(),
    }


def search_figures(task: Task, rows: Sequence[int]) -> Figures:
    """For the rows that were run, in order. A search that misses the top 1% counts as one more."""
    reached = np.flatnonzero(task.top(0.01)[rows])
    return {
        **{name: curve[-1] for name, curve in curves(task, rows).items()},
        "reached_top_1": 100.0 * bool(len(reached)),
        "experiments_to_top_1": 1 + float(reached[0] if len(reached) else len(rows)),
    }


def searched(
    task: Task, trial: Trial, rows: list[int], intervals: Numbers, seconds: float
) -> Played:
    """`intervals` has the lower and the upper bound that each pick was given."""
    figures = search_figures(task, rows)
    figures["interval_hits"] = hits(task.values[rows[STARTS:]], *intervals.T)
    figures["seconds_per_suggestion"] = seconds
    return Played(trial, figures, rows, curves(task, rows))


def hits(values: Numbers, lower: Numbers, upper: Numbers) -> float | None:
    """The percentage of results inside their interval, among those that had one."""
    inside = ((lower <= values) & (values <= upper))[~np.isnan(lower)]
    return 100 * float(inside.mean()) if len(inside) else None


def prediction_figures(task: Task, rows: Sequence[int], predictions: Numbers) -> Figures:
    """For a prediction, a lower and an upper bound for each of these rows."""
    values, (predicted, lower, upper) = task.values[rows], predictions.T
    weights = np.where(task.top(0.05)[rows], _TOP_WEIGHT, 1)
    return {
        "r2": float(r2_score(values, predicted)),
        "weighted_r2": float(r2_score(values, predicted, sample_weight=weights)),
        "interval_hits": hits(values, lower, upper),
    }
