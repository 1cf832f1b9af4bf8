"""BayBE's transfer learning on the earlier screens of `remembering.py`, into its results folder.

    PYTHONPATH=. .venv-baybe/bin/python benchmarks/baybe_transfer.py SCREENS -o RESULTS

`baybe_baseline.py` says how to make that environment. A search that takes longer than `--limit`
seconds is given up, and has no figure.
"""

import argparse
import signal
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
from baybe import Campaign
from baybe.parameters import TaskParameter
from baybe.searchspace import SearchSpace
from baybe.settings import Settings
from baybe.targets import NumericalTarget
from baybe_baseline import parameter, recommend
from earlier import VARIANTS, earlier_tables

from gollum_core.benchmark import screens
from gollum_core.benchmark.command import run_missing
from gollum_core.benchmark.results import Played, Results, Trial
from gollum_core.benchmark.tasks import Task
from gollum_core.utils.grouping import grouped


class TooSlow(BaseException):
    """BoTorch would take an ordinary exception for a failed fit, and try again."""


def give_up(*_: object) -> None:
    raise TooSlow


def search(folder: Path, task: Task, trial: Trial) -> Played:
    """Each screen is one of BayBE's tasks."""
    task, variant = screens.shuffled(task, trial.seed), VARIANTS[trial.method.partition("-")[2]]
    own = task.conditions.assign(response=task.values, screen="own")
    earlier = pd.concat(
        table.assign(screen=str(number))
        for number, table in enumerate(earlier_tables(folder, task, variant, trial.seed))
    )
    both = replace(task, conditions=pd.concat([own, earlier[own.columns]], ignore_index=True))
    parameters = [parameter(both, name)[1] for name in task.parameters]
    parameters.append(
        TaskParameter("screen", sorted(set(both.conditions["screen"])), active_values=["own"])
    )
    campaign = Campaign(
        SearchSpace.from_dataframe(own[[*task.parameters, "screen"]], parameters),
        NumericalTarget("response").to_objective(),
        allow_recommending_already_measured=False,
    )
    columns = [*task.parameters, "screen", "response"]
    campaign.add_measurements(earlier[columns])
    with Settings(random_seed=trial.seed):
        return screens.search(
            task,
            trial,
            lambda size: recommend(campaign, size)[0],
            lambda rows: campaign.add_measurements(own[columns].iloc[rows]),
        )


def play(folder: Path, limit: int, task: Task, trial: Trial) -> Played:
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, limit)
    try:
        return search(folder, task, trial)
    except TooSlow:
        return Played(trial, {}, [], {})
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, default="memory-results")
    parser.add_argument("--variant", choices=["earlier", "sparse", "few"], default="earlier")
    parser.add_argument("--families", nargs="+")
    parser.add_argument("--first", type=int, help="only so many tasks of each family")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--limit", type=int, default=120, help="of processor time")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    tasks = screens.load_screens(options.folder, options.families)
    families = grouped((task.name.partition("/")[0], task) for task in tasks)
    method, seed = f"baybe-{options.variant}", options.seed
    trials = [
        Trial(task.name, task.digest, task.columns, method, "near-best", screens.BATCH, seed)
        for own in families.values()
        for task in own[: options.first]
    ]
    player = partial(play, options.folder, options.limit)
    run_missing(tasks, trials, player, Results(options.output), options.jobs)


if __name__ == "__main__":
    main()
