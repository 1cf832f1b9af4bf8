"""Plates and limits: how well they search, and how long a plate takes.

    .venv/bin/python benchmarks/plates.py DIR plates full-plates limits [--seeds 1-20]
    .venv/bin/python benchmarks/plates.py DIR speed

DIR holds the paper's tasks. Finished runs are kept in `-o`, so a stopped benchmark goes on where
it was. `speed` needs an idle machine.
"""

import argparse
import itertools
import logging
import random
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Memory, Parallel, delayed
from loading import tasks_in

from gollum_core import Campaign
from gollum_core.benchmark.protocol import campaign_with, reveal
from gollum_core.benchmark.results import Trial
from gollum_core.benchmark.tasks import Task

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import coupling

logging.disable(logging.WARNING)
BH = ["bh1", "bh2", "bh3", "bh4", "bh5"]
WELLS = 24
Figures = dict[str, float]


def task_named(folder: Path, name: str) -> Task:
    return tasks_in(folder, name)[0]


def started(task: Task, rows: list[int], seed: int) -> Campaign:
    return campaign_with(
        task, rows, Trial(task.name, "", task.columns, "gollum", "search", 1, seed)
    )


def record(campaign: Campaign, task: Task, rows: list[int]) -> list[int]:
    reveal(campaign, task, rows)
    return rows


def three_plates(folder: Path, name: str, way: str, seed: int) -> Figures:
    return _plates(folder, name, way, seed, [WELLS] * 3)


def two_full_plates(folder: Path, name: str, way: str, seed: int) -> Figures:
    return _plates(folder, name, way, seed, [96] * 2)


def _plates(folder: Path, name: str, way: str, seed: int, sizes: list[int]) -> Figures:
    """From the benchmark's poor starts. `unlike` is how many parameters two wells differ in."""
    task = task_named(folder, name)
    rows, chance = task.starts(seed), random.Random(seed)
    campaign, unlike = started(task, rows, seed), []
    for wells in sizes:
        left = task.conditions.drop(index=rows)
        if way == "random":
            plate = chance.sample(list(left.index), wells)
        elif way == "top by mean":
            said = campaign.predict(left)[f"{task.goal.result}_predicted"]
            plate = said.sample(frac=1, random_state=seed).nlargest(wells).index.tolist()
        else:
            plate = campaign.suggest(wells)["run_id"].tolist()
        rows = rows + record(campaign, task, plate)
        levels = task.conditions.loc[plate, task.parameters].to_numpy()
        unlike += [(a != b).sum() for a, b in itertools.combinations(levels, 2)]
    best, good = float(task.values[rows].max()), int(task.top(0.05)[rows].sum())
    return {"best": best, "runs in the top 5%": good, "unlike": float(np.mean(unlike))}


def with_limits(folder: Path, name: str, way: str, seed: int) -> Figures:
    """Four plates at one temperature each, on a new surface for each seed.

    A plate's ee comes in only after the next plate has been started.
    """
    limits = coupling.LIMITS if way == "gollum" else None
    campaign = Campaign.from_levels(coupling.LEVELS, {"yield": "max"}, limits=limits, seed=seed)
    noise, late = random.Random(seed), None
    found: list[Figures] = []
    for _ in range(4):
        plate = campaign.suggest(WELLS, hold="temp (°C)")
        values = [coupling.results(row, seed, noise) for row in plate.to_dict("records")]
        filled = plate[["run_id"]].join(pd.DataFrame(values))
        # Without the sign, a plate of impurities below 1 raises the question of fractions.
        filled["impurity"] = filled["impurity"].astype(str) + "%"
        campaign.record(filled.drop(columns="ee"))
        if late is not None and limits:
            campaign.record(late)
        late, found = filled, found + values
    within = [each["yield"] for each in found if coupling.is_within_limits(each)]
    return {"best within the limits": max(within, default=0), "runs within the limits": len(within)}


PARTS: dict[str, tuple[Callable[[Path, str, str, int], Figures], list[list[str]], list[str]]] = {
    "plates": (three_plates, [BH, ["suzuki"]], ["gollum", "top by mean", "random"]),
    "full-plates": (two_full_plates, [["suzuki"]], ["gollum", "random"]),
    "limits": (with_limits, [["coupling"]], ["gollum", "yield alone"]),
}


def compare(part: str, options: argparse.Namespace, seeds: Sequence[int]) -> None:
    play, families, ways = PARTS[part]
    kept = Memory(options.output, verbose=0).cache(play)
    for names in families:
        runs = list(itertools.product(seeds, names, ways))
        jobs = (delayed(kept)(options.folder, name, way, seed) for seed, name, way in runs)
        index = pd.MultiIndex.from_tuples(runs, names=["seed", "task", "way"])
        table = pd.DataFrame(Parallel(options.jobs)(jobs), index).groupby(["way", "seed"]).mean()
        print(f"\n{part} on {', '.join(names)}; in brackets, {ways[0]} minus this, paired")
        for way in ways:
            own, lead = table.xs(way), table.xs(ways[0]) - table.xs(way)
            cells = [
                f"{each} {summary(own[each])} ({summary(lead[each])})" for each in table.columns
            ]
            print(f"{way}: {'; '.join(cells)}", flush=True)


def summary(values: Any) -> str:
    return f"{values.mean():.1f} ± {values.sem():.1f}"


def speed() -> None:
    """Warm medians of 5, each after one more result, with 48 results among 5,184 candidates."""
    print("| wells | results | seconds |\n| ---: | --- | ---: |")
    trade_off = {"yield": "max", "ee": "max", "impurity": "min"}
    cases: list[tuple[int, str, Any, Any]] = [
        (24, "yield", {"yield": "max"}, None),
        (96, "yield", {"yield": "max"}, None),
        (24, "yield, with limits on two more", {"yield": "max"}, coupling.LIMITS),
        (24, "three, traded off", trade_off, None),
        (96, "three, traded off", trade_off, None),
    ]
    for wells, what, targets, limits in cases:
        campaign = Campaign.from_levels(coupling.LEVELS, targets, limits=limits)
        times = []
        for size in (24, 24, 1, 1, 1, 1, 1):
            plate = campaign.suggest(size)
            values = pd.DataFrame([coupling.results(row) for row in plate.to_dict("records")])
            campaign.record(plate[["run_id"]].join(values[campaign.state.setup.aimed()]))
            began = time.perf_counter()
            Campaign(campaign.state).suggest(wells)
            times.append(time.perf_counter() - began)
        print(f"| {wells} | {what} | {statistics.median(times[2:]):.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="+", choices=[*PARTS, "speed"])
    parser.add_argument("--seeds", default="1-20")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("-o", "--output", type=Path, default="benchmark-results/plates")
    options = parser.parse_args()
    first, last = map(int, options.seeds.split("-"))
    for part in options.parts:
        if part == "speed":
            speed()
        else:
            compare(part, options, range(first, last + 1))


if __name__ == "__main__":
    main()
