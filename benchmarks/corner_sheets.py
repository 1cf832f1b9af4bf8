"""Made-up screens for `corners.py`, at their usual sizes."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from gollum_core import Campaign

_REAGENTS = ("ligand", "base", "solvent", "additive")
_AMOUNTS = ("temperature", "time", "loading")


@dataclass(frozen=True)
class Screen:
    """Runs at random conditions. Each result is a noisy sum of the parameters' own effects."""

    runs: int = 60
    reagents: int = 3
    amounts: int = 2
    levels: int = 6
    substrates: int = 0
    """With any, one set of conditions is sought for all of them."""
    earlier: int = 0
    """Runs of an earlier campaign to learn from."""
    goals: tuple[str, ...] = ("yield",)
    batch: int = 8
    in_ranges: bool = False
    grows: tuple[str, ...] = ("runs",)
    """The fields that are larger at the larger size."""
    seed: int = 0
    folder: Path = field(default_factory=Path)

    def drawn(self, factor: int, seed: int, folder: Path) -> "Screen":
        larger = {name: factor * getattr(self, name) for name in self.grows}
        return replace(self, seed=seed, folder=folder, **larger)

    @property
    def size(self) -> str:
        return ", ".join(f"{getattr(self, name):,} {name}" for name in self.grows)

    @property
    def amount_names(self) -> list[str]:
        return _names(_AMOUNTS, self.amounts)

    @property
    def parameters(self) -> list[str]:
        substrate = ["substrate"] if self.substrates else []
        return [*substrate, *_names(_REAGENTS, self.reagents), *self.amount_names]

    @cached_property
    def table(self) -> pd.DataFrame:
        return self._table(self.runs, draw=0)

    @cached_property
    def later(self) -> pd.DataFrame:
        """As many further runs."""
        return self._table(self.runs, draw=1)

    @cached_property
    def background(self) -> pd.DataFrame:
        return self._table(self.earlier, draw=2)

    def saved(self, table: pd.DataFrame, name: str = "sheet") -> Path:
        path = self.folder / f"{name}.csv"
        table.to_csv(path, index=False)
        return path

    def campaign(self) -> Campaign:
        campaign = Campaign.from_table(
            self.table, dict.fromkeys(self.goals, "max"), self.parameters
        )
        for name in self.amount_names if self.in_ranges else []:
            campaign.set_range(name)
        if self.substrates:
            campaign.across("substrate")
        if self.earlier:
            campaign.add_background(self.background)
        return campaign

    def _table(self, runs: int, draw: int) -> pd.DataFrame:
        """All draws share their chemistry."""
        chemistry = np.random.default_rng([self.seed, len(self.parameters)])
        chance = np.random.default_rng([self.seed, runs, draw])
        columns: dict[str, object] = {}
        scores = np.zeros((len(self.goals), runs))
        for place, name in enumerate(self.parameters, start=1):
            count = self.substrates if name == "substrate" else self.levels
            codes = chance.permutation(np.arange(runs) % count)
            if name in self.amount_names:
                columns[name] = 20 + 10 * codes
                best = chemistry.uniform(0.3, 0.7, (len(self.goals), 1))
                effects = 0.6 - 6 * (np.linspace(0, 1, count) - best) ** 2
            else:
                columns[name] = [f"{name[0].upper()}{self.seed}-{code + 1}" for code in codes]
                effects = chemistry.normal(size=(len(self.goals), count))
            scores += effects[:, codes] / place**0.5
        for goal, score in zip(self.goals, scores, strict=True):
            columns[goal] = (100 / (1 + np.exp(-score - chance.normal(0, 0.1, runs)))).round(1)
        return pd.DataFrame(columns)


def _names(kinds: tuple[str, ...], count: int) -> list[str]:
    """The kinds in turn, with a number where they recur."""
    if count <= len(kinds):
        return list(kinds[:count])
    return [f"{kinds[place % len(kinds)]} {place + 1}" for place in range(count)]


PLAIN = Screen()
LONG = Screen(runs=6_000, levels=20)
FLOW = Screen(reagents=1, amounts=3, in_ranges=True)
REPLAYED = Screen(runs=30)
_WIDER = ("reagents", "amounts")
SUGGESTIONS = {
    "suggest": PLAIN,
    "suggest a plate of 96": Screen(batch=96),
    "suggest for two goals": Screen(runs=600, levels=8, goals=("yield", "purity")),
    "suggest in ranges": FLOW,
    "suggest with many parameters": Screen(runs=200, reagents=5, amounts=5, grows=_WIDER),
    "suggest with memory": Screen(runs=24, earlier=500, grows=("earlier",)),
    "suggest for a scope": Screen(substrates=6, amounts=0, grows=("runs", "substrates")),
}
WIDEST = Screen(runs=200, reagents=25, amounts=24, grows=_WIDER)

Stopwatch = Callable[[], AbstractContextManager[None]]
"""A case does what is timed within this."""
Case = tuple[Screen, Callable[..., None]]
"""The usual screen, and a function of its way's tool, the drawn screen and a `Stopwatch`."""
