"""BayBE with its defaults, on the benchmark's starts, into the benchmark's results folder.

    python -m venv .venv-baybe
    .venv-baybe/bin/pip install "baybe[chem]" openpyxl platformdirs plotly
    PYTHONPATH=. .venv-baybe/bin/python benchmarks/baybe_baseline.py DIR --tasks bh1

BayBE is no dependency of GOLLuM Lab, so it gets an environment of its own.
"""

import argparse
import time
import warnings
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd
from baybe import Campaign
from baybe.parameters import CategoricalParameter, NumericalDiscreteParameter, SubstanceParameter
from baybe.searchspace import SearchSpace
from baybe.settings import Settings
from baybe.targets import NumericalTarget
from rdkit import Chem

from gollum_core.benchmark import metrics, screens
from gollum_core.benchmark.command import run_missing
from gollum_core.benchmark.report import write_report
from gollum_core.benchmark.results import Played, Protocol, Results, Trial
from gollum_core.benchmark.tasks import PICKS, STARTS, Task, load_tasks
from gollum_core.chemistry.structures import is_smiles


def parameter(task: Task, name: str) -> tuple["pd.Series[Any]", object]:
    """A column as BayBE takes it: a substance if every level has its own structure."""
    cells = task.conditions[name]
    if name in task.smiles:
        structures = dict(zip(cells, task.conditions[task.smiles[name]], strict=True))
        own = set(structures.values())
        if all(map(is_smiles, own)) and len(set(map(Chem.CanonSmiles, own))) == len(structures):
            return cells, SubstanceParameter(name, structures)
    numbers = pd.to_numeric(cells, errors="coerce")
    if numbers.notna().all():
        return numbers.astype(float), NumericalDiscreteParameter(name, sorted(set(numbers)))
    return cells, CategoricalParameter(name, sorted(set(cells)))


def start(task: Task, rows: list[int]) -> tuple[Campaign, pd.DataFrame]:
    """A campaign that has these rows, and the table of all rows with their results."""
    warnings.simplefilter("ignore")
    varying = [name for name in task.parameters if task.conditions[name].nunique() > 1]
    columns, parameters = zip(*(parameter(task, name) for name in varying), strict=True)
    table = pd.DataFrame(dict(zip(varying, columns, strict=True)))
    target = NumericalTarget(task.goal.result, minimize=task.goal.direction == "min")
    campaign = Campaign(
        SearchSpace.from_dataframe(table, parameters),
        target.to_objective(),
        # As in the protocol, no row is run twice.
        allow_recommending_already_measured=False,
    )
    measured = table.assign(**{task.goal.result: task.values})
    if rows:
        campaign.add_measurements(measured.iloc[rows])
    return campaign, measured


def recommend(campaign: Campaign, size: int) -> tuple[list[int], float]:
    began = time.perf_counter()
    return campaign.recommend(size).index.tolist(), time.perf_counter() - began


def play(task: Task, trial: Trial) -> Played:
    rows, times = task.starts(trial.seed), []
    campaign, measured = start(task, rows)
    with Settings(random_seed=trial.seed):
        while left := STARTS + PICKS - len(rows):
            picked, taken = recommend(campaign, min(trial.size, left))
            campaign.add_measurements(measured.iloc[picked])
            rows += picked
            times.append(taken)
    assert len(set(rows)) == len(rows)
    figures = metrics.search_figures(task, rows) | {"seconds_per_suggestion": median(times)}
    return Played(trial, figures, rows, metrics.curves(task, rows))


def play_screen(task: Task, trial: Trial) -> Played:
    task = screens.shuffled(task, trial.seed)
    campaign, measured = start(task, [])
    with Settings(random_seed=trial.seed):
        return screens.search(
            task,
            trial,
            lambda size: recommend(campaign, size)[0],
            lambda rows: campaign.add_measurements(measured.iloc[rows]),
        )


def seconds(folder: str, name: str, draws: list[list[int]]) -> float:
    """For `ratios.py`: the median time for a suggestion from each draw but the first."""
    (task,) = load_tasks(Path(folder), [name])
    return median([recommend(start(task, rows)[0], 1)[1] for rows in draws][1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tasks")
    parser.add_argument("--seeds", type=int, help="default: 20, or 5 for screens")
    parser.add_argument("--batch", type=int, help="default: 1, or 4 for screens")
    parser.add_argument("--names-only", action="store_true")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("-o", "--output", type=Path, default="benchmark-results")
    options = parser.parse_args()
    names = options.tasks and options.tasks.split(",")
    of_screens = screens.holds_screens(options.folder)
    tasks = screens.load_any(options.folder, names, "names" if options.names_only else "all")
    size = options.batch or (screens.BATCH if of_screens else 1)
    seeds = options.seeds or (screens.SEEDS if of_screens else 20)
    protocol: Protocol = "near-best" if of_screens else "search"
    trials = [
        Trial(task.name, task.digest, task.columns, "baybe", protocol, size, seed)
        for seed in range(1, seeds + 1)
        for task in tasks
    ]
    results = Results(options.output)
    run_missing(tasks, trials, play_screen if of_screens else play, results, options.jobs)
    print(write_report(results), end="")


if __name__ == "__main__":
    main()
