"""Whether windows that are said to hold with 90% do so, on made-up surfaces after 40 noisy runs.

    .venv/bin/python benchmarks/windows_hold.py [--searches FOLDER] [--tuning] [--seeds A-B]

The runs are space-filling, and with `--searches` those that `ranges.py` left in that folder. Each
campaign is asked for a window at its own first threshold, and at 60 and 80. One holds if the true
yield meets the threshold at its corners and at 4,096 more points on and in it. Its width is the
geometric mean over the ranges, as a share of that of the largest true window.

Each finished campaign is added to the file, and is not tried again.
"""

import argparse
import itertools
import logging
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy.optimize import NonlinearConstraint, minimize
from scipy.stats import qmc
from scope import seed_range
from surfaces import CATALYSTS, SURFACES, TUNING, Array, Surface

from gollum_core import Campaign
from gollum_core.campaign.edits.bench.window import set_threshold
from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.snapshot.window import Window, threshold_of, window_request
from gollum_core.campaign.state import State
from gollum_core.engine.acquisition.models import Models
from gollum_core.engine.analysis.validation import cross_validate
from gollum_core.engine.analysis.window.window import find_window
from gollum_core.engine.tasks.fit_cache import FitCache
from gollum_core.engine.threads import one_thread
from gollum_core.insight.verdict import judge
from gollum_core.utils.paths import write_whole
from gollum_core.utils.progress import silent

RUNS = 40
THRESHOLDS = {"its own": None, "60": 60.0, "80": 80.0}


@cache
def dense(size: int, count: int) -> Array:
    """Points of the unit cube: its corners, and many on its sides and inside."""
    corners = list(itertools.product([0, 1], repeat=size))
    return np.vstack([corners, (1.5 * qmc.Sobol(size, seed=1).random(count) - 0.25).clip(0, 1)])


def runs_at(surface: Surface, shares: Array, catalyst: str | list[str]) -> pd.DataFrame:
    lows, highs = np.array(list(surface.ranges.values())).T
    amounts = pd.DataFrame(lows + shares * (highs - lows), columns=list(surface.ranges))
    return amounts.assign(catalyst=catalyst)


def space_filling(surface: Surface, seed: int) -> pd.DataFrame:
    random = np.random.default_rng([surface.seed, seed])
    shares = qmc.LatinHypercube(surface.size, seed=random).random(RUNS)
    runs = runs_at(surface, shares, list(np.resize(CATALYSTS, RUNS))).round(2)
    return runs.assign(**{"yield": surface.measured(runs, random)})


def true_yields(surface: Surface, catalyst: str, lows: Array, highs: Array, count: int) -> Array:
    return surface.truth(
        runs_at(surface, lows + dense(surface.size, count) * (highs - lows), catalyst)
    )


@cache
def true_width(surface: Surface, threshold: float) -> float:
    """Of the largest box around the best setting, as the geometric mean of its shares."""
    size, shares = surface.size, qmc.Sobol(surface.size, seed=2).random(2**14)
    heights = {each: surface.truth(runs_at(surface, shares, each)) for each in CATALYSTS}
    catalyst = max(heights, key=lambda each: heights[each].max())
    top = shares[heights[catalyst].argmax()]

    def room(ends: NDArray[Any], /) -> NDArray[Any]:
        yields = true_yields(surface, catalyst, ends[:size], ends[size:], 32)
        return np.concatenate([(yields - threshold) / 100, ends[size:] - ends[:size] - 1e-3])

    def narrowness(ends: Array, /) -> float:
        return -float(np.log(np.maximum(ends[size:] - ends[:size], 1e-6)).mean())

    found = minimize(
        narrowness,
        np.concatenate([top - 0.02, top + 0.02]).clip(0, 1),
        method="SLSQP",
        bounds=[(0.0, 1.0)] * 2 * size,
        constraints=NonlinearConstraint(room, 0, np.inf),
        tol=1e-3,
    )
    return float(np.exp(-found.fun))


def fitted(state: State) -> tuple[Models, Conditions] | None:
    """The fit and its best predicted run, if the verdict is that it predicts.

    `Campaign.window` would also work out the map's neighbours and the effects, which takes longer.
    """
    snapshot = snapshot_of(state)
    fit = FitCache().fit_of(snapshot, silent)
    if judge(snapshot, cross_validate(fit.features, silent)).kind != "predicts":
        return None
    models = fit.latest((), silent)
    points = models.features.points
    best = models.best_predicted(torch.arange(len(points)))
    assert best is not None
    return models, points[best]


@torch.no_grad()
@one_thread()
def trials(surface: Surface, runs: pd.DataFrame, seed: int) -> Iterator[dict[str, object]]:
    campaign = Campaign.from_levels(surface.levels, {"yield": "max"}, seed=seed)
    campaign.record(runs[[*surface.levels, "yield"]].head(RUNS))
    found = fitted(campaign.state)
    for name, given in THRESHOLDS.items():
        state = set_threshold(campaign.state, given, None)
        threshold = threshold_of(state).lowest
        assert threshold is not None
        row: dict[str, object] = {"threshold": name, "above": threshold, "offered": False}
        row["predicts"] = bool(found)
        if found:
            started, (models, best) = time.process_time(), found
            window = find_window(models, window_request(state, best), progress=silent).window
            row["seconds"] = time.process_time() - started
            if window:
                row |= judged(surface, state, window, threshold)
        yield row


def judged(surface: Surface, state: State, window: Window, threshold: float) -> dict[str, object]:
    centre = dict(zip(surface.levels, window.centre, strict=True))
    ends = [
        window.ends.get(name) or (state.parameter(name).number(centre[name]),) * 2
        for name in surface.ranges
    ]
    lows, highs = np.array(list(surface.ranges.values())).T
    low, high = (np.array(ends).T - lows) / (highs - lows)
    spare = true_yields(surface, centre["catalyst"], low, high, 4096).min() - threshold
    return {
        "offered": True,
        "said": window.probability,
        "holds": spare >= 0,
        "spare": spare,
        "width": np.prod(high - low) ** (1 / surface.size) / true_width(surface, threshold),
        "scatter": window.scatter,
    }


def summary(table: pd.DataFrame, by: list[str]) -> str:
    figures = (
        table.astype({"holds": float})
        .groupby(by)
        .agg(
            asked=("offered", "size"),
            predicts=("predicts", "sum"),
            offered=("offered", "sum"),
            held=("holds", "sum"),
            share=("holds", "mean"),
            said=("said", "mean"),
            median_width=("width", "median"),
            worst_miss=("spare", "min"),
            scatter=("scatter", "median"),
            cpu_seconds=("seconds", "median"),
        )
    )
    return figures.round(2).to_string()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--searches", type=Path, help="the folder of its searches")
    add("--tuning", action="store_true", help="use the surfaces that are for tuning")
    add("--seeds", type=seed_range, default="10", help="1 to N, or A-B (10)")
    add("-o", "--output", type=Path, default="benchmark-results/windows.csv")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    options.output.parent.mkdir(parents=True, exist_ok=True)
    rows = pd.read_csv(options.output).to_dict("records") if options.output.exists() else []
    done = {(row["runs"], row["surface"], row["seed"]) for row in rows}
    surfaces, kind = TUNING if options.tuning else SURFACES, "space-filling"
    if options.searches:
        kind = "searched"
    for seed, surface in itertools.product(options.seeds, surfaces):
        if (kind, surface.name, seed) in done:
            continue
        if not options.searches:
            runs = space_filling(surface, seed)
        elif (path := options.searches / f"gollum {surface.name} {seed}.csv").exists():
            runs = pd.read_csv(path)
        else:
            print(f"There is no {path}.")
            continue
        key = {"runs": kind, "surface": surface.name, "seed": seed}
        rows += [key | row for row in trials(surface, runs, seed)]
        write_whole(options.output, pd.DataFrame(rows).to_csv(index=False).encode())

    table = pd.DataFrame(rows)
    table = table[table["surface"].isin([each.name for each in surfaces])]
    table = table[table["seed"].isin(options.seeds)]
    for by in (["runs"], ["runs", "threshold"], ["runs", "surface"]):
        print(summary(table, by), end="\n\n")


if __name__ == "__main__":
    main()
