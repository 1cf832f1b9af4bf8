"""One search of a made-up surface, and a folder of them. Each is a CSV file of its runs."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd
from surfaces import BEST, SURFACES, TUNING, Surface

RUNS, BATCH = 40, 4


class Searcher(Protocol):
    def suggest(self, size: int) -> pd.DataFrame: ...

    def tell(self, runs: pd.DataFrame) -> None:
        """These are the suggested runs, with a column `yield`."""


def search(surface: Surface, searcher: Searcher, seed: int) -> pd.DataFrame:
    """From nothing. `seconds` is what the run's batch took to suggest."""
    random, batches = np.random.default_rng([surface.seed, seed]), []
    for _ in range(RUNS // BATCH):
        began = time.perf_counter()
        runs = searcher.suggest(BATCH)
        seconds = time.perf_counter() - began
        runs["yield"] = surface.measured(runs, random)
        searcher.tell(runs)
        own = runs[[*surface.levels, "yield"]]
        batches.append(own.assign(truth=surface.truth(runs), seconds=seconds))
    return pd.concat(batches, ignore_index=True)


def summary(folder: Path) -> pd.DataFrame:
    """Points below the best yield there is, without noise, for each search."""
    rows = []
    for path in sorted(folder.glob("*.csv")):
        runs = pd.read_csv(path)
        method, surface, seed = path.stem.split(" ")
        rows.append(
            {
                "method": method,
                "surface": surface,
                "seed": seed,
                "best of 20": BEST - runs["truth"][:20].max(),
                "best of 40": BEST - runs["truth"].max(),
                "highest measured": BEST - runs["truth"].iloc[int(runs["yield"].argmax())],
                "seconds": runs["seconds"][BATCH:].median(),
            }
        )
    return pd.DataFrame(rows).set_index(["surface", "seed", "method"])


def main(method: str, start: Callable[[Surface, int], Searcher], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("-o", "--output", type=Path, default="range-results")
    parser.add_argument("--seeds", type=int, nargs="*", default=range(1, 11))
    parser.add_argument("--tuning", action="store_true", help="on the surfaces for tuning")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    for seed in options.seeds:
        for surface in TUNING if options.tuning else SURFACES:
            path = options.output / f"{method} {surface.name} {seed}.csv"
            if not path.exists():
                search(surface, start(surface, seed), seed).to_csv(path, index=False)
    table = summary(options.output)
    print(table.groupby(["surface", "method"]).mean().round(2).to_string())
    print(table.groupby("method").agg(["mean", "sem", "count"]).round(2).to_string())
