"""Time and memory for large searches, each at a tenth of its size and in full.

    .venv/bin/python benchmarks/scale.py DIR [space] [library] [results] [models]

Each case has a process and an empty cache of its own. Run it on an idle machine.
"""

import argparse
import contextlib
import logging
import logging.handlers
import os
import random
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from gollum_core import Campaign
from gollum_core.benchmark.metrics import prediction_figures
from gollum_core.benchmark.protocol import campaign_with, reveal
from gollum_core.benchmark.results import Trial
from gollum_core.benchmark.tasks import Task, load_tasks
from gollum_core.campaign.records.model_settings import DEFAULT_MODEL, LANGUAGE_MODELS
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.engine.encoding.encoder import READING, load_encoder
from gollum_core.language.texts import lines_to_read
from gollum_core.utils.paths import data_folder
from gollum_core.utils.progress import silent

_RESULTS = 60


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def started(task: Task, known: list[int]) -> Campaign:
    return campaign_with(task, known, Trial(task.name, "", "all", "gollum", "search", 1, 0))


def space(folder: Path, parameters: int) -> str:
    """Made-up results over ten levels of each parameter, with one interaction."""
    chance = random.Random(0)
    levels = {f"p{p}": [f"reagent {p}{n}" for n in range(10)] for p in range(parameters)}
    sizes = {level: chance.gauss(0, 6) for own in levels.values() for level in own}
    rows = [[chance.choice(own) for own in levels.values()] for _ in range(_RESULTS)]
    values = [sum(map(sizes.__getitem__, r)) + sizes[r[0]] * sizes[r[1]] / 6 for r in rows]
    campaign = Campaign.from_levels(levels, {"score": "max"})
    campaign.record(pd.DataFrame(rows, columns=list(levels)).assign(score=values))
    notes = logging.handlers.BufferingHandler(100)
    logging.getLogger("gollum_core").addHandler(notes)
    seconds = timed(lambda: campaign.suggest(24))
    return f"{10**parameters:,} combinations, a batch of 24: {seconds:.1f} s. {notes.buffer[0].msg}"


def matrix_throughput() -> float:
    """The best of several float32 products, in operations a second."""
    squares = [torch.randn(size, size) for size in (1_024, 2_048, 4_096)] * 4
    return max(2 * len(each) ** 3 / timed(partial(each.matmul, each)) for each in squares)


def library(folder: Path, molecules: int) -> str:
    """The first pass is stopped halfway, and taken up again."""
    (task,) = load_tasks(folder, ["kinase"])
    task = replace(task, conditions=task.conditions[:molecules], values=task.values[:molecules])
    campaign, peak = started(task, task.split(0, _RESULTS)[0]), matrix_throughput()
    snapshot, encoder = snapshot_of(campaign.state), load_encoder(DEFAULT_MODEL, silent)
    (line,) = lines_to_read(snapshot)
    lines = encoder.vocabulary.tokenize(snapshot.template.context, line.texts)
    weights = sum(w.numel() for w in encoder.blocks.parameters() if w.dim() == 2)
    operations = 2 * weights * sum(len(each.ids) for each in lines)
    reports: list[list[tuple[float, str]]] = []

    def progress(step: str, share: float) -> None:
        if step.startswith(READING):
            reports[-1].append((time.perf_counter(), step))
            if share > 0.5 and len(reports) == 1:
                raise InterruptedError

    while not campaign.state.with_status("running"):
        reports.append([])
        with contextlib.suppress(InterruptedError):
            campaign.suggest(8, progress=progress)
    reading = sum(each[-1][0] - each[0][0] for each in reports)
    later = []
    for _ in range(5):
        running = [run.id for run in campaign.state.with_status("running")]
        reveal(campaign, task, running)
        later.append(timed(lambda: campaign.suggest(8)))
    cache = sum(path.stat().st_size for path in data_folder().rglob("*") if path.is_file())
    return (
        f"{molecules:,} molecules: first pass {reading:.0f} s, {operations / reading / peak:.0%} "
        f"of {peak / 1e9:.0f} GFLOP/s. At the stop it said “{reports[0][-1][1]}”, and it then took "
        f"{reports[1][-1][0] - reports[1][0][0]:.0f} s. Later batches of 8: median "
        f"{statistics.median(later):.2f} s, worst {max(later):.2f} s. Cache {cache / 1e6:.0f} MB."
    )


def results(folder: Path, count: int) -> str:
    (task,) = load_tasks(folder, ["suzuki"])
    seen, unseen = task.split(1, count)
    name = task.goal.result
    said = started(task, seen).predict(task.conditions.iloc[unseen][task.parameters])
    columns = [f"{name}_predicted", f"{name}_lower_90", f"{name}_upper_90"]
    figures = prediction_figures(task, unseen, said[columns].to_numpy(np.float64))
    # A new campaign, which has no fit yet.
    seconds = timed(partial(started(task, seen).suggest, 24))
    return (
        f"{count:,} results, a fit and a batch of 24: {seconds:.1f} s. "
        f"On the other {len(unseen):,}: R² {figures['r2']:.2f}, {figures['interval_hits']:.1f}% in "
        "their interval."
    )


def models(folder: Path, place: int) -> str:
    """How long each model on the list takes to read 200 molecules."""
    name, (task,) = list(LANGUAGE_MODELS)[place], load_tasks(folder, ["kinase"])
    encoder = load_encoder(name, silent)
    lines = encoder.vocabulary.tokenize("", list(task.conditions.iloc[:200, 0]))
    return f"{name}: {timed(lambda: encoder.freeze(lines, pooled=True, progress=silent)):.1f} s."


CASES = {
    space: (5, 6, 9),
    library: (1_000, 10_000),
    results: (200, 2_000, 500, 5_000),
    models: range(len(LANGUAGE_MODELS)),
}


def measured(case: Callable[[Path, int], str], folder: Path, size: int) -> str:
    with tempfile.TemporaryDirectory() as home:
        os.environ["GOLLUM_HOME"] = home
        logging.getLogger("gollum_core").addHandler(logging.NullHandler())
        load_encoder(DEFAULT_MODEL, silent)
        said = case(folder, size)
    return f"{said} Peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*")
    options = parser.parse_args()
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for case, sizes in CASES.items():
            for size in sizes if case.__name__ in (options.cases or [case.__name__]) else ():
                print(pool.submit(measured, case, options.folder, size).result(), flush=True)


if __name__ == "__main__":
    main()
