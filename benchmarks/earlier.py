"""What a search is given beforehand, in each variant of `remembering.py`."""

import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from gollum_core.benchmark import screens
from gollum_core.benchmark.tasks import Task

EARLIER, SPARSE_ROWS = 12, 24


@dataclass(frozen=True)
class Variant:
    own: bool = True
    other: bool = False
    """Whether it gets `count` screens of its own family, and of another that the seed picks."""
    count: int = EARLIER
    change: Literal["", "sparse", "shuffled", "new"] = ""
    """With `new`, the earlier screens lack a third of each parameter's levels."""
    method: str = "gollum"
    random_vectors: bool = False
    marks: Literal["", "right", "wrong", "random"] = ""


VARIANTS = {
    "nothing": Variant(own=False),
    "earlier": Variant(),
    "sparse": Variant(change="sparse"),
    "few": Variant(count=3, change="sparse"),
    "shuffled": Variant(change="shuffled"),
    "other-family": Variant(own=False, other=True),
    "two-families": Variant(other=True),
    "no-adapter": Variant(method="no-finetuning"),
    "random-vectors": Variant(random_vectors=True),
    "new": Variant(change="new"),
    "new-no-adapter": Variant(change="new", method="no-finetuning"),
    "new-random-vectors": Variant(change="new", random_vectors=True),
    "right-marks": Variant(own=False, marks="right"),
    "wrong-marks": Variant(own=False, marks="wrong"),
    "random-marks": Variant(own=False, marks="random"),
}


@cache
def tables_of(path: Path) -> dict[str, pd.DataFrame]:
    grouped = screens.family_table(path).groupby("screen", sort=False)
    return {str(name): rows.drop(columns="screen") for name, rows in grouped}


def earlier_tables(folder: Path, task: Task, variant: Variant, seed: int) -> list[pd.DataFrame]:
    family, name = task.name.split("/")
    chance = np.random.default_rng([seed, zlib.crc32(task.name.encode())])

    def drawn(path: Path) -> list[pd.DataFrame]:
        others = [t for n, t in tables_of(path).items() if (path.stem, n) != (family, name)]
        return [others[place] for place in chance.permutation(len(others))[: variant.count]]

    tables = drawn(folder / f"{family}.csv") if variant.own else []
    if variant.other:
        paths = [path for path in sorted(folder.glob("*.csv")) if path.stem != family]
        tables += drawn(paths[chance.integers(len(paths))])
    if variant.change == "sparse":
        tables = [t.iloc[chance.permutation(len(t))[:SPARSE_ROWS]] for t in tables]
    if variant.change == "shuffled":
        tables = [t.assign(response=chance.permutation(t["response"])) for t in tables]
    for parameter in task.parameters if variant.change == "new" else ():
        levels = sorted(set(task.conditions[parameter]))
        new = chance.permutation(levels)[: round(len(levels) / 3)]
        tables = [t[~t[parameter].isin(new)] for t in tables]
    return tables
