"""Runs to a near-best result with a lab's earlier screens, or with the chemist's marks.

    python benchmarks/remembering.py SCREENS -o RESULTS

It goes on where it stopped. Every variant is paired with the search from nothing.
"""

import argparse
import math
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
from earlier import VARIANTS, earlier_tables, tables_of

from gollum_core import Campaign, InputError
from gollum_core.benchmark import screens
from gollum_core.benchmark.command import run_missing
from gollum_core.benchmark.protocol import campaign_with, reveal
from gollum_core.benchmark.results import Played, Results, Trial
from gollum_core.benchmark.tasks import Task
from gollum_core.campaign.state import RUN_ID
from gollum_core.engine.encoding.cache import memory_cache
from gollum_core.engine.encoding.encoder import load_encoder
from gollum_core.engine.encoding.tokens import Tokens
from gollum_core.engine.threads import one_thread
from gollum_core.utils.progress import silent

SUBSTRATES = "substrates_smiles"


def mark(campaign: Campaign, task: Task, kind: str, seed: int) -> None:
    """Up to two of each parameter's best quarter of levels, and two of its worst."""
    chance = np.random.default_rng(seed)
    for parameter in task.parameters:
        means = pd.Series(task.values).groupby(task.conditions[parameter]).mean()
        ranked = means.sort_values(ascending=kind == "wrong").index.to_numpy()
        ranked = chance.permutation(ranked) if kind == "random" else ranked
        if quarter := len(ranked) // 4:
            for level in chance.permutation(ranked[:quarter])[:2]:
                campaign.expect(parameter, level, "good")
            for level in chance.permutation(ranked[-quarter:])[:2]:
                campaign.expect(parameter, level, "poor")


@contextmanager
def random_vectors(model: str) -> Iterator[None]:
    """Within this, each line's states are normal numbers that its tokens seed."""
    encoder = load_encoder(model, silent)
    layer = encoder.model.get_submodule(encoder.target)

    def states(batch: Sequence[Tokens], pooled: bool) -> list[torch.Tensor]:
        seeds = (zlib.crc32(repr(line).encode()) for line in batch)
        width = layer.in_features + layer.out_features
        return [torch.randn(1, width, generator=torch.Generator().manual_seed(s)) for s in seeds]

    with patch.multiple(encoder, states=states, revision="random", memory=memory_cache()):
        yield


def play(folder: Path, task: Task, trial: Trial) -> Played:
    variant, (family, name) = VARIANTS[trial.method], task.name.split("/")
    task, own = screens.shuffled(task, trial.seed), tables_of(folder / f"{family}.csv")[name]
    if SUBSTRATES in own:
        task = replace(task, conditions=task.conditions.assign(**own[[SUBSTRATES]].iloc[0]))
    campaign = campaign_with(task, [], replace(trial, method=variant.method))
    for table in earlier_tables(folder, task, variant, trial.seed):
        # One that shares no parameter is refused.
        with suppress(InputError):
            campaign.add_background(table)
    if variant.marks:
        mark(campaign, task, variant.marks, trial.seed)
    held: list[float | None] = []

    def suggest(size: int) -> list[int]:
        batch = campaign.suggest(size)
        lower, upper = batch[["response_lower_90", "response_upper_90"]].to_numpy(float).T
        values = task.values[batch[RUN_ID]]
        inside = (lower <= values) & (values <= upper)
        held.append(None if np.isnan(lower).any() else 100 * float(inside.mean()))
        return batch[RUN_ID].tolist()

    with random_vectors(trial.model) if variant.random_vectors else nullcontext(), one_thread():
        played = screens.search(task, trial, suggest, partial(reveal, campaign, task))
    intervals = dict(zip(("first_plate_held", "second_plate_held"), held, strict=False))
    return replace(played, figures=played.figures | intervals)


def summary(played: Sequence[Played], against: str) -> pd.DataFrame:
    """Means by family and their geometric mean. The error is of the paired change, over tasks."""
    rows = pd.DataFrame(
        {"variant": p.trial.method, "task": p.trial.task, "seed": p.trial.seed, **p.figures}
        for p in played
    )
    rows["family"] = rows["task"].str.partition("/")[0]
    runs = rows.pivot_table("runs_to_near_best", ["family", "task", "seed"], "variant")
    table = {}
    for variant in filter(runs.__contains__, [*VARIANTS, *(f"baybe-{v}" for v in VARIANTS)]):
        pair = pd.DataFrame({"own": runs[variant], "base": runs[against]}).dropna()
        tasks = pair.groupby(["family", "task"]).mean()
        families = tasks.groupby("family").mean()
        shares = tasks / tasks.groupby("family").transform("mean")
        errors = (shares["own"] - shares["base"]).groupby("family").sem()
        own, base = np.exp(np.log(families).mean())
        held = rows[rows["variant"] == variant].groupby("family").mean(numeric_only=True)
        table[variant] = {
            "searches": len(pair),
            **families["own"],
            "runs": own,
            "change %": 100 * (own / base - 1),
            "±": 100 * own / base * math.hypot(*errors) / len(errors),
            **held.filter(like="held").mean(),
        }
    return pd.DataFrame(table).T.round(1)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, default="memory-results")
    parser.add_argument("--variants", nargs="*", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--against", choices=VARIANTS, default="nothing")
    parser.add_argument("--families", nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1, screens.SEEDS + 1))
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    tasks, results = screens.load_screens(options.folder, options.families), Results(options.output)
    trials = [
        Trial(task.name, task.digest, task.columns, variant, "near-best", screens.BATCH, seed)
        for seed, variant, task in product(
            options.seeds, [options.against, *options.variants], tasks
        )
    ]
    run_missing(tasks, trials, partial(play, options.folder), results, options.jobs)
    print(summary(results.all(), options.against).to_string())


if __name__ == "__main__":
    main()
