"""Plays the runs that a results folder lacks, several at once."""

import logging
from collections.abc import Callable, Sequence

from joblib import Parallel, cpu_count, delayed, parallel_config
from tqdm import tqdm

from gollum_core.benchmark.results import Played, Results, Trial
from gollum_core.benchmark.tasks import Task
from gollum_core.errors import InputError
from gollum_core.utils import cluster

Player = Callable[[Task, Trial], Played]


def run_missing(
    tasks: Sequence[Task], trials: Sequence[Trial], play: Player, results: Results, jobs: int
) -> None:
    """Each of the `jobs` processes takes one core, and -1 takes them all."""
    by_name = {task.name: task for task in tasks}
    finished_trials = {played.trial for played in results.all()}
    for old in finished_trials:
        if any(
            (t.task, t.columns) == (old.task, old.columns) and t.data != old.data for t in trials
        ):
            raise InputError(
                f"{results.folder} holds runs on other data for “{old.task}”. Choose a new folder."
            )
    missing = [trial for trial in trials if trial not in finished_trials]
    # One run of each task and method goes ahead, or all processes would read the same texts.
    ahead = {(trial.method, trial.task): trial for trial in reversed(missing)}
    leading = [ahead[key] for key in sorted(ahead)]
    ordered = dict.fromkeys([*leading, *missing])
    work = ((play, by_name[trial.task], trial) for trial in ordered)
    with parallel_config("loky", inner_max_num_threads=1):
        if cluster.is_used():
            finished = (played for _, played in cluster.spread(_quietly, work))
        else:
            pool = Parallel(min(jobs, cpu_count()), return_as="generator_unordered", batch_size=1)
            finished = pool(delayed(_quietly)(*each) for each in work)
        done = len(trials) - len(missing)
        for played in tqdm(finished, total=len(trials), initial=done, unit="run", smoothing=0):
            results.add(played)


def _quietly(play: Player, task: Task, trial: Trial) -> Played:
    log = logging.getLogger("gollum_core")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        return play(task, trial)
    except InputError as error:
        raise InputError(f"Task “{task.name}”: {error}") from error
    finally:
        log.setLevel(level)
