"""A replay's searches beside random picks: how soon each found the best."""

import math
import random
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.records.methods import METHODS
from gollum_core.campaign.snapshot.replay_pool import METHOD_TO_BEAT
from gollum_core.outputs import Replay

_RANDOM_ORDERS = 100
"""For each repeat's starts."""


@dataclass(frozen=True)
class Searcher:
    name: str
    bests: NDArray[np.float64]
    """A row a search: the best result after each run."""
    to_best: NDArray[np.float64]
    to_top: NDArray[np.float64]
    """How many runs each search took to the best and to the top 1%. Infinite if it ran out."""


def searchers(replay: Replay) -> list[Searcher]:
    generator, pool = random.Random(0), np.array(replay.pool)
    searches = {
        "Plain GP" if method == METHOD_TO_BEAT else METHODS[method].label.split(" (")[0]: runs
        for method, runs in replay.searches.items()
    }
    searches["Random picks"] = [
        run[: replay.starts] + generator.sample(rest, replay.runs - replay.starts)
        for run in next(iter(replay.searches.values()))
        for rest in [sorted(set(range(len(pool))) - set(run[: replay.starts]))]
        for _ in range(_RANDOM_ORDERS)
    ]

    def runs_until(places: NDArray[np.intp], wanted: int) -> NDArray[np.float64]:
        """Whole rounds count, since results come in when a round is over."""
        reached = (places <= wanted) | (pool[places] == pool[wanted])
        rounds = np.ceil((reached.argmax(1) + 1 - replay.starts).clip(0) / replay.batch)
        runs = (replay.starts + rounds * replay.batch).clip(max=replay.runs)
        return np.where(reached.any(1), runs, math.inf)

    found = []
    for name, runs in searches.items():
        padded = [run + run[-1:] * (replay.runs - len(run)) for run in runs]
        places = np.minimum.accumulate(padded, axis=1)
        top = math.ceil(len(pool) / 100) - 1
        found.append(Searcher(name, pool[places], runs_until(places, 0), runs_until(places, top)))
    return found


def typical(runs: NDArray[np.float64], most: int) -> str:
    """The median number of runs."""
    median = np.sort(runs)[len(runs) // 2]
    return f"{median:.0f}" if np.isfinite(median) else f"over {most}"


def replay_table(replay: Replay) -> dict[str, list[str]]:
    found = searchers(replay)
    return {
        "Method": [each.name for each in found],
        "Median runs to the best": [typical(each.to_best, replay.runs) for each in found],
        "Median runs to the top 1%": [typical(each.to_top, replay.runs) for each in found],
        f"Found the best within {replay.runs} runs": [
            f"{np.isfinite(each.to_best).mean():.0%}" for each in found
        ],
    }
