"""A made-up flow screen: a catalyst, three amounts as they were logged, and two results."""

import math
import random

import pandas as pd

ACTIVITY = {"P1-L1": 1.0, "P1-L2": 0.55, "P1-L3": 0.8, "P2-L1": 0.35}
"""By catalyst, its yield as a share of the best one's."""


def true_yield(catalyst: str, t_res: float, temperature: float, loading: float) -> float:
    """Best near 72 °C, at long times and high loadings, where it is about 97."""
    heat = math.exp(-(((temperature - 72) / 38) ** 2))
    return 100 * ACTIVITY[catalyst] * heat * (1 - math.exp(-1.5 * loading * (t_res / 600) ** 0.4))


def flow_screen(runs: int = 60, seed: int = 0) -> pd.DataFrame:
    """From 60 to 600 s, 30 to 110 °C and 0.5 to 2.5 mol%. The first runs are at the ends."""
    generator = random.Random(seed)

    def aimed(lowest: float, highest: float, run: int) -> float:
        ends = (lowest, highest)
        return generator.choice(ends) if run < runs // 4 else generator.uniform(*ends)

    rows = []
    for run in range(runs):
        catalyst = list(ACTIVITY)[run % len(ACTIVITY)]
        t_res = round(aimed(60, 600, run), 1)
        temperature = round(aimed(30, 110, run), 1)
        loading = round(aimed(0.5, 2.5, run) * generator.uniform(0.994, 1.006), 3)
        found = true_yield(catalyst, t_res, temperature, loading) + generator.gauss(0, 1.5)
        found = round(min(max(found, 0), 100), 1)
        rows.append((catalyst, t_res, temperature, loading, round(found / loading, 1), found))
    names = ["catalyst", "t_res", "temperature", "catalyst_loading", "ton", "yield"]
    return pd.DataFrame(rows, columns=names)
