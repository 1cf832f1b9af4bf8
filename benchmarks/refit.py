"""Refits the constants of `gollum_core/engine/fitted.py`, one at a time, with the real engine.

    .venv/bin/python benchmarks/refit.py DIR SCREENS [--constants A,B] [--seeds 101-110] [--write]

DIR holds the paper's tasks and SCREENS the screens. A constant moves by steps for as long as that
lowers its loss by two standard errors, paired by seed. `--write` puts the new values in the file.
Only the tasks and families named here are used, and only seeds above 100.
"""

import argparse
import logging
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import remembering
import torch
from joblib import Parallel, delayed
from loading import tasks_in
from numpy.typing import NDArray
from ranges import OwnSearcher
from scipy import stats
from surface_searches import search
from surfaces import BEST, TUNING

from gollum_core import Campaign
from gollum_core.benchmark import protocol, screens
from gollum_core.benchmark.results import Protocol, Trial
from gollum_core.benchmark.tasks import Task
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.engine import fitted
from gollum_core.engine.methods.catalogue import features_of
from gollum_core.engine.methods.fit import Predictive
from gollum_core.utils.progress import silent

FAMILIES = "pfizer_suzuki,pfizer_amination,pfizer_hydrogenation_soluble,merck_coupling_96"
COMBINED = "bh1,bh3,bh5,suzuki,c2_yield"
LISTS = "additives1,additives2,additives3,additives4,solvation,photoswitch"
MIXED = "bh1,bh2,bh5,suzuki,c2_yield,oer,hplc,photoswitch"
Loss = Callable[[argparse.Namespace, int], float]


def trial_on(task: Task, kind: Protocol, size: int, seed: int) -> Trial:
    return Trial(task.name, "", task.columns, "gollum", kind, size, seed)


def figure(task: Task, kind: Protocol, size: int, seed: int, name: str) -> float:
    return protocol.play(task, trial_on(task, kind, size, seed)).figures[name] or 0.0


def forecast(campaign: Campaign, rows: list[int]) -> Predictive:
    state = campaign.state
    features = features_of(snapshot_of(state), silent)
    points = features.indices(state.conditions(state.runs[row]) for row in rows)
    return features.fit(silent).predictive(points)


def searching(options: argparse.Namespace, seed: int) -> float:
    """The log of the runs to a near-best result, less the log of the coverage."""
    runs = (
        fmean(figure(task, "near-best", screens.BATCH, seed, "runs_to_near_best") for task in tasks)
        for tasks in (tasks_in(options.screens, family) for family in FAMILIES.split(","))
    )
    found = (figure(t, "search", 5, seed, "coverage") for t in tasks_in(options.folder, COMBINED))
    return fmean(map(math.log, runs)) - math.log(fmean(found))


def best_found(names: str, size: int) -> Loss:
    def loss(options: argparse.Namespace, seed: int) -> float:
        """How far the search's best is below the task's, in standard deviations."""
        return fmean(
            (task.merits.max() - task.goal.sign * figure(task, "search", size, seed, "best"))
            / task.values.std()
            for task in tasks_in(options.folder, names)
        )

    return loss


def predicting(options: argparse.Namespace, seed: int, *, slip: float = 1) -> float:
    """The negative log density of unseen results, from 60 of which one is `slip` times off."""
    losses = []
    for task in tasks_in(options.folder, MIXED):
        seen, unseen = task.split(seed, 60)
        typed = task.values.copy()
        typed[seen[0]] *= slip
        trial = trial_on(task, "prediction", 60, seed)
        campaign = protocol.campaign_with(replace(task, values=typed), seen, trial)
        densities = forecast(campaign, unseen).log_density(torch.tensor(task.values[unseen]))
        losses.append(-float(densities.mean()))
    return fmean(losses)


def doubting(options: argparse.Namespace, seed: int) -> float:
    return fmean(predicting(options, seed, slip=slip) for slip in (1, 1, 10, 0.1))


def holding(options: argparse.Namespace, seed: int) -> float:
    """How far the share of a task's picks inside their intervals is from 90%, squared."""
    tasks = tasks_in(options.folder, MIXED)
    return fmean((figure(t, "search", 24, seed, "interval_hits") / 100 - 0.9) ** 2 for t in tasks)


def climbing(options: argparse.Namespace, seed: int) -> float:
    """The log of 1 + the points by which a search of ranges ends below the best."""
    found = (search(each, OwnSearcher(each, seed), seed)["truth"].max() for each in TUNING)
    return fmean(math.log1p(BEST - best) for best in found)


def informed(*variants: str) -> Loss:
    def loss(options: argparse.Namespace, seed: int) -> float:
        """The log of the runs to a near-best result, in these variants of `remembering.py`."""

        def runs(task: Task, variant: str) -> float:
            trial = replace(trial_on(task, "near-best", screens.BATCH, seed), method=variant)
            return len(remembering.play(options.screens, task, trial).rows)

        return fmean(
            math.log(fmean(runs(task, variant) for task in tasks_in(options.screens, family)))
            for variant, family in product(variants, FAMILIES.split(","))
        )

    return loss


def opening(options: argparse.Namespace, seed: int) -> float:
    """How far the share of a family's first plates inside their intervals is from 90%, squared."""

    def held(task: Task) -> float:
        trial = replace(trial_on(task, "near-best", screens.BATCH, seed), method="earlier")
        return remembering.play(options.screens, task, trial).figures["first_plate_held"] or 0.0

    families = (tasks_in(options.screens, family) for family in FAMILIES.split(","))
    return fmean((fmean(map(held, tasks)) / 100 - 0.9) ** 2 for tasks in families)


class Knob(NamedTuple):
    loss: Loss
    step: float
    multiplies: bool = False


KNOBS = {
    **dict.fromkeys(
        ["TEXT", "IDENTITY", "STRUCTURE", "PROPERTIES", "JOINT_VARIANCE", "OWN_VARIANCE", "NOISE"],
        Knob(searching, 0.7),
    ),
    **dict.fromkeys(["OWN_RATE", "RELEVANCE_SD", "SMOOTHING"], Knob(searching, 1.5, True)),
    "EARLY_MARGIN": Knob(searching, 0.15),
    "LATE_MARGIN": Knob(searching, 0.4),
    "PLATE_MARGIN": Knob(best_found(COMBINED, 24), 0.2),
    "VARIETY": Knob(best_found(COMBINED, 48), 2, True),
    "LIST_TEXT": Knob(best_found(LISTS, 1), 1),
    **dict.fromkeys(["LIST_SMOOTHING", "LUCK"], Knob(best_found(LISTS, 1), 1.5, True)),
    **dict.fromkeys(["NUMBER", "NUMBER_TEXT", "NUMBER_IDENTITY"], Knob(predicting, 0.7)),
    "RANGE": Knob(climbing, 0.7),
    **dict.fromkeys(["ADAPTER_RATE", "ADAPTER_PENALTY"], Knob(predicting, 2, True)),
    **dict.fromkeys(["ODDS_RECURRING", "ODDS_UNIQUE"], Knob(predicting, 2)),
    **dict.fromkeys(["SLIP_ODDS", "CAUTION"], Knob(doubting, 1.5, True)),
    **dict.fromkeys(["WIDENING", "TAIL_STRETCH", "TAIL_FADE"], Knob(holding, 1.5, True)),
    **dict.fromkeys(
        [
            *("SCREEN_NOISE", "SCREEN_SMOOTHING", "LAB_EFFECT", "LAB_COORDINATE"),
            *("LAB_DOUBT", "LIKENESS", "DIFFERENCES", "MEAN_DOUBT", "LEAST_LEFT"),
        ],
        Knob(informed("earlier", "sparse", "other-family"), 2, True),
    ),
    "CARRY_OVER": Knob(opening, 0.1),
    **dict.fromkeys(
        ["MARK", "MARK_DOUBT"], Knob(informed("right-marks", "random-marks"), 1.5, True)
    ),
}


def loss_at(
    name: str, values: Mapping[str, float], options: argparse.Namespace, seed: int
) -> float:
    logging.disable(logging.WARNING)
    vars(fitted).update(values)
    return KNOBS[name].loss(options, seed)


def refit(name: str, values: dict[str, float], options: argparse.Namespace, seeds: range) -> float:
    def losses(value: float) -> NDArray[np.float64]:
        jobs = (delayed(loss_at)(name, values | {name: value}, options, seed) for seed in seeds)
        return np.array(Parallel(options.jobs)(jobs))

    knob, value = KNOBS[name], values[name]
    now = losses(value)
    for way in (1, -1):
        while True:
            moved = value * knob.step**way if knob.multiplies else value + knob.step * way
            moved = float(f"{moved:.2g}")
            change = (tried := losses(moved)) - now
            said = f"{change.mean():+.4f} ± {stats.sem(change):.4f}"
            print(f"{name} {value} → {moved}: {said}", flush=True)
            if change.mean() >= -2 * stats.sem(change):
                break
            value, now = moved, tried
        if value != values[name]:
            break
    return value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("screens", type=Path)
    parser.add_argument("--constants", default=",".join(KNOBS), metavar="A,B")
    parser.add_argument("--seeds", default="101-110")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    first, last = map(int, options.seeds.split("-"))
    if not 100 < first < last:
        parser.error("it takes two seeds or more, all above 100, since the others are reported")
    if unknown := set(options.constants.split(",")) - set(KNOBS):
        parser.error(f"there is no constant {min(unknown)}")
    values = {name: getattr(fitted, name) for name in KNOBS}
    for name in options.constants.split(","):
        values[name] = refit(name, values, options, range(first, last + 1))
        print(f"{name} = {values[name]}", flush=True)
        if options.write:
            file = Path(fitted.__file__)
            text = re.sub(rf"(?m)^{name} = .*", f"{name} = {values[name]}", file.read_text("utf-8"))
            file.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
