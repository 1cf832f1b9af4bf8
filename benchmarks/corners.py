"""Times each feature in each way that it can be used, at a usual size and at ten times that.

    .venv/bin/python benchmarks/corners.py --seed 1 --keep corners.jsonl [--only suggest]

The inputs are made up from the seed. Run it on an idle machine, after `gollum-lab prepare`.
It exits with 1 if a case fails or is given up.
"""

import argparse
import json
import logging
import multiprocessing
import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import corner_calls
import corner_clicks
import corner_commands
import psutil

WAYS = {"app": corner_clicks, "command": corner_commands, "Campaign": corner_calls}
FACTORS = (1, 10)
_SETTING_UP = 3
"""What comes before a case's stopwatch may take so many times the limit."""


class Trial(NamedTuple):
    seed: int
    way: str
    feature: str
    factor: int


class Cost(NamedTuple):
    seconds: float = 0
    cpu_seconds: float = 0
    problem: str = ""


def cpu_seconds() -> float:
    """Of this process and all below it, ended or not."""
    total = 0.0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def work(trials: Sequence[Trial], folder: Path, pipe: Connection) -> None:
    """Run trials of one way. Each sends None as its stopwatch starts, and then its cost."""

    @contextmanager
    def stopwatch() -> Iterator[None]:
        pipe.send(None)
        used, began = cpu_seconds(), time.perf_counter()
        yield
        pipe.send(Cost(time.perf_counter() - began, cpu_seconds() - used))

    logging.disable(logging.WARNING)
    os.environ["GOLLUM_HOME"] = str(folder / "home")
    way = WAYS[trials[0].way]
    with way.started(folder) as tool:
        for trial in trials:
            usual, case = way.CASES[trial.feature]
            own = Path(tempfile.mkdtemp(dir=folder))
            case(tool, usual.drawn(trial.factor, trial.seed, own), stopwatch)


def awaited(pipe: Connection, limit: float) -> Cost:
    try:
        if not pipe.poll(_SETTING_UP * limit):
            return Cost(problem="not set up")
        pipe.recv()
        return pipe.recv() if pipe.poll(limit) else Cost(problem=f"over {limit:g}")
    except EOFError:
        return Cost(problem="failed")


def costs_of(trials: Sequence[Trial], limit: float) -> Iterator[tuple[Trial, Cost]]:
    """Trials of one way, in a process of their own, up to the first that has a problem."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        worker = context.Process(target=work, args=(trials, Path(folder), theirs))
        worker.start()
        theirs.close()
        process = psutil.Process(worker.pid)
        try:
            for trial in trials:
                yield trial, (cost := awaited(ours, limit))
                if cost.problem:
                    return
            worker.join(limit)
        finally:
            with suppress(psutil.NoSuchProcess):
                for each in [*process.children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        each.kill()
            worker.join()


def measured(trials: Sequence[Trial], limit: float, kept: Path | None) -> dict[Trial, Cost]:
    lines = kept.read_text("utf-8").splitlines() if kept and kept.exists() else []
    costs = {Trial(*trial): Cost(*cost) for trial, cost in map(json.loads, lines)}
    for way in WAYS:
        while left := [trial for trial in trials if trial.way == way and trial not in costs]:
            for trial, cost in costs_of(left, limit):
                costs[trial] = cost
                said = cost.problem or f"{cost.seconds:.2f} s, {cost.cpu_seconds:.2f} CPU s"
                print(f"{trial.feature}, {way}, ×{trial.factor}: {said}", file=sys.stderr)
                if kept:
                    with kept.open("a", encoding="utf-8") as file:
                        print(json.dumps([trial, cost]), file=file)
    return {trial: costs[trial] for trial in trials}


def table(costs: dict[Trial, Cost], *, cpu: bool) -> Iterator[str]:
    unit = "CPU s" if cpu else "s"
    yield f"| feature | way | usual size | usual {unit} | tenfold {unit} | ratio |"
    yield "| --- | --- | --- | ---: | ---: | ---: |"
    for trial in sorted((each for each in costs if each.factor == 1), key=lambda t: t.feature):
        pair = [costs[trial._replace(factor=factor)] for factor in FACTORS]
        usual, tenfold = times = [cost.cpu_seconds if cpu else cost.seconds for cost in pair]
        cells = [cost.problem or f"{each:.2f}" for cost, each in zip(pair, times, strict=True)]
        ratio = f"{tenfold / usual:.1f}" if usual and tenfold else ""
        size = WAYS[trial.way].CASES[trial.feature][0].size
        yield f"| {' | '.join([trial.feature, trial.way, size, *cells, ratio])} |"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--seed", type=int, default=0)
    add("--way", action="append", choices=list(WAYS), help="repeatable (default: all)")
    add("--only", default="", metavar="REGEX", help="the features that match")
    add("--limit", type=float, default=60, metavar="SECONDS", help="for a case (%(default)s)")
    add("--keep", type=Path, metavar="FILE", help="keep the figures here, and go on from them")
    add("--cpu", action="store_true", help="show processor time, for a machine that is not idle")
    options = parser.parse_args()
    trials = [
        Trial(options.seed, way, feature, factor)
        for way in options.way or WAYS
        for factor in FACTORS
        for feature in WAYS[way].CASES
        if re.search(options.only, feature)
    ]
    if not trials:
        parser.error(f"no feature matches {options.only}")
    costs = measured(trials, options.limit, options.keep)
    print(*table(costs, cpu=options.cpu), sep="\n")
    return int(any(cost.problem for cost in costs.values()))


if __name__ == "__main__":
    sys.exit(main())
