"""BayBE's continuous search, with its defaults, into the results folder of `ranges.py`.

    .venv-baybe/bin/python benchmarks/baybe_ranges.py -o RESULTS

`baybe_baseline.py` says how to make that environment.
"""

import warnings

import pandas as pd
from baybe import Campaign
from baybe.parameters import CategoricalParameter, NumericalContinuousParameter
from baybe.searchspace import SearchSpace
from baybe.settings import Settings
from baybe.targets import NumericalTarget
from surface_searches import main
from surfaces import CATALYSTS, Surface


class BaybeSearcher:
    def __init__(self, surface: Surface, seed: int) -> None:
        ranges = [NumericalContinuousParameter(*each) for each in surface.ranges.items()]
        space = SearchSpace.from_product([CategoricalParameter("catalyst", CATALYSTS), *ranges])
        self._campaign = Campaign(space, NumericalTarget("yield").to_objective())
        Settings(random_seed=100 * surface.seed + seed).activate()

    def suggest(self, size: int) -> pd.DataFrame:
        return pd.DataFrame(self._campaign.recommend(size))

    def tell(self, runs: pd.DataFrame) -> None:
        self._campaign.add_measurements(runs)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main("baybe", BaybeSearcher, __doc__)
