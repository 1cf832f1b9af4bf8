"""Searches of smooth made-up surfaces with ranges, in batches of 4. `baybe_ranges.py` adds BayBE's.

python benchmarks/ranges.py -o RESULTS
"""

import pandas as pd
from surface_searches import main
from surfaces import Surface

from gollum_core import Campaign


class OwnSearcher:
    def __init__(self, surface: Surface, seed: int) -> None:
        self._campaign = Campaign.from_levels(surface.levels, {"yield": "max"}, seed=seed)

    def suggest(self, size: int) -> pd.DataFrame:
        return self._campaign.suggest(size)

    def tell(self, runs: pd.DataFrame) -> None:
        # Without the sign, a plate of yields below 1 raises the question of fractions.
        self._campaign.record(runs.assign(**{"yield": runs["yield"].astype(str) + "%"}))


if __name__ == "__main__":
    main("gollum", OwnSearcher, __doc__)
