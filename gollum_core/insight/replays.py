"""A replay's searches beside random picks: how soon each found the best."""

import math
import random
from collections.abc import Iterator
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
    """The best result so far, (searches, runs)."""
    to_best: NDArray[np.float64]
    to_top: NDArray[np.float64]
    """How many runs each search took to the best and to the top 1%. Infinite if it ran out."""


def searchers(replay: Replay) -> list[Searcher]:
    found = []
    for method, searches in replay.searches.items():
        name = "Plain GP" if method == METHOD_TO_BEAT else METHODS[method].label.split(" (")[0]
        found.append(_searcher(name, searches, replay))
    return [*found, _searcher("Random picks", list(_random_searches(replay)), replay)]


def _random_searches(replay: Replay) -> Iterator[list[int]]:
    """From the same starts as the methods had."""
    generator = random.Random(0)
    for search in next(iter(replay.searches.values())):
        starts = search[: replay.starts]
        rest = sorted(set(range(len(replay.pool))) - set(starts))
        for _ in range(_RANDOM_ORDERS):
            yield starts + generator.sample(rest, replay.runs - replay.starts)


def _searcher(name: str, searches: list[list[int]], replay: Replay) -> Searcher:
    pool = np.array(replay.pool)
    padded = [search + search[-1:] * (replay.runs - len(search)) for search in searches]
    ranks = np.minimum.accumulate(padded, axis=1)

    def runs_until(rank: int) -> NDArray[np.float64]:
        """Whole rounds count, since results come in when a round is over."""
        reached = (ranks <= rank) | (pool[ranks] == pool[rank])
        rounds = np.ceil((reached.argmax(1) + 1 - replay.starts).clip(0) / replay.batch)
        runs = (replay.starts + rounds * replay.batch).clip(max=replay.runs)
        return np.where(reached.any(1), runs, math.inf)

    return Searcher(name, pool[ranks], runs_until(0), runs_until(math.ceil(len(pool) / 100) - 1))


def _median(runs: NDArray[np.float64], most: int) -> str:
    median = np.sort(runs)[len(runs) // 2]
    return f"{median:.0f}" if np.isfinite(median) else f"over {most}"


def replay_table(replay: Replay) -> dict[str, list[str]]:
    found = searchers(replay)
    return {
        "Method": [each.name for each in found],
        "Median runs to the best": [_median(each.to_best, replay.runs) for each in found],
        "Median runs to the top 1%": [_median(each.to_top, replay.runs) for each in found],
        f"Found the best within {replay.runs} runs": [
            f"{np.isfinite(each.to_best).mean():.0%}" for each in found
        ],
    }
