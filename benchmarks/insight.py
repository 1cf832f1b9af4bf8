"""Whether the map, the verdict and the claims beside them hold on fully measured tables.

    .venv/bin/python benchmarks/insight.py DIR PART [--tasks A,B] [--seeds A-B]

A campaign has the results of some random rows, 60 unless it says otherwise, and is judged on all.
"""

import argparse
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from gollum_core.benchmark.protocol import campaign_with
from gollum_core.benchmark.results import Trial
from gollum_core.benchmark.tasks import Task, load_tasks
from gollum_core.campaign.edits.bench.plates import place
from gollum_core.campaign.edits.bench.runs import record_results
from gollum_core.campaign.levels.groups import groups_of
from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.snapshot import Request, snapshot_of
from gollum_core.campaign.state import State
from gollum_core.engine.tasks.engine import Engine
from gollum_core.insight.map.layout import Layout, Map
from gollum_core.insight.typing_errors import slips
from gollum_core.jobs.study import view_of
from gollum_core.jobs.worker import InProcess, map_worker
from gollum_core.utils.progress import silent

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from viewing import drawn, to_draw

RESULTS = 60
Row = dict[str, object]
mapper = map_worker()
engine = Engine()
fitter = InProcess(engine, silent)


def campaign(task: Task, seed: int, results: int = RESULTS, method: str = "gollum") -> State:
    known = task.split(seed, results)[0]
    trial = Trial(task.name, "", task.columns, method, "prediction", results, seed)
    return campaign_with(task, known, trial).state


def truth_of(task: Task, state: State) -> dict[Conditions, float]:
    return {state.conditions(run): task.values[run.id] for run in state.runs}


def shuffled(task: Task, seed: int) -> Task:
    return replace(task, values=np.random.default_rng([seed, 1]).permutation(task.values))


def map_of(state: State, previous: Map | None = None) -> Map:
    latent: Map = drawn(mapper, *to_draw(state, engine), previous)
    assert latent.method == "UMAP"
    return latent


def maps(task: Task, seed: int, others: Sequence[str]) -> Iterator[Row]:
    """The R² with which the mean of a row's neighbours on the map gives its true result.

    The default's layout is the one that its verdict allows, so the pretrained one if it fails.
    """
    state = campaign(task, seed)
    truth, view = truth_of(task, state), view_of(state, fitter)
    own, later = map_of(state), map_of(state, map_of(campaign(task, seed, 12)))
    layouts: dict[str, Layout | None] = {
        "gollum": replace(view, map=own).layout(task.goal.result),
        "gollum, after a map of 12 results": replace(view, map=later).layout(task.goal.result),
        "gollum, before any result": own.pretrained,
    }
    for method in others:
        layouts[method] = map_of(campaign(task, seed, method=method)).finetuned
    values = np.array([truth[point] for point in own.points])
    for name, layout in layouts.items():
        assert layout
        near = NearestNeighbors(n_neighbors=50).fit(layout.positions).kneighbors()[1]
        misses = {count: values[near[:, :count]].mean(1) - values for count in (10, 50)}
        yield {"case": name} | {
            f"R², {count} neighbours": 1 - np.mean(miss**2) / values.var()
            for count, miss in misses.items()
        }


def labels(task: Task, seed: int) -> Iterator[Row]:
    """Whether a region is named as the best, and how good the 20 rows at its label truly are."""
    for name, each in (("true", task), ("shuffled", shuffled(task, seed))):
        state = campaign(each, seed)
        truth, view = truth_of(each, state), replace(view_of(state, fitter), map=map_of(state))
        assert view.map
        values = pd.Series([each.goal.merit(truth[point]) for point in view.map.points])
        index = NearestNeighbors(n_neighbors=20).fit(view.layout(each.goal.result).positions)
        row: Row = {"case": name, "a best region is named": False}
        for region in view.regions(each.goal.result):
            if region.standing in ("best", "worst"):
                near = index.kneighbors([[region.x, region.y]])[1][0]
                row[f"true rank at the {region.standing}"] = values.rank(pct=True)[near].mean()
            if region.standing == "best":
                row["a best region is named"] = True
        yield row


def true_effects(task: Task, state: State) -> dict[object, float]:
    """From an additive least-squares fit to all rows."""
    table = pd.DataFrame(list(truth_of(task, state)), columns=state.setup.named("parameter"))
    parts = {p.name: pd.get_dummies(table[p.name].map(groups_of(p))) for p in state.parameters}
    design = pd.concat(parts, axis=1)
    sizes = np.linalg.lstsq(design.to_numpy(float), task.values - task.values.mean())[0]
    found = pd.Series(sizes, design.columns)
    found -= found.groupby(level=0).transform("mean")
    return dict(zip(design.columns.to_list(), found.to_numpy(float), strict=True))


def claims(task: Task, seed: int) -> Iterator[Row]:
    """The verdict and the effects with true and with shuffled results, and slips of the hand."""
    generator, result = np.random.default_rng(seed), task.goal.result
    for name, each in (("true", task), ("shuffled", shuffled(task, seed))):
        state = campaign(each, seed)
        view = view_of(state, fitter)
        found = view.claims(result)
        effects = [
            effect for part in (found.influences if found else ()) for effect in part.effects
        ]
        row: Row = {
            "case": name,
            "predicts": view.trusts(result),
            "clear effects": sum(effect.clear for effect in effects),
            "flagged as slips": len(slips(state, result, view)),
        }
        if found and each is task:
            true = true_effects(task, state)
            pairs = [(e, true[p.parameter, e.level]) for p in found.influences for e in p.effects]
            first = found.influences[0]
            worst = min(first.effects, key=lambda effect: task.goal.sign * effect.size.value)
            row |= {
                "effects in their interval": np.mean(
                    [e.size.lower <= t <= e.size.upper for e, t in pairs]
                ),
                "clear and wrong": sum(e.clear and e.size.value * t < 0 for e, t in pairs),
                "aryl halide first": first.parameter == "aryl_halide",
                "chloride worst": "chloro" in worst.level,
            }
        yield row
    state = campaign(task, seed)
    upper = [
        run for run in state.with_status("done") if task.values[run.id] > np.median(task.values)
    ]
    run = upper[generator.integers(len(upper))]
    state = record_results(state, result, {run.id: f"{task.values[run.id] / 10:.4g}"})
    flagged = [slip.run.id for slip in slips(state, result, view_of(state, fitter))]
    yield {"case": "a high result typed a tenth", "slip caught": run.id in flagged}


def chances(task: Task, seed: int) -> Iterator[Row]:
    """Over seven plates of eight from 10 results: the chances and the gain left, said and true."""
    state, goal = campaign(task, seed, 10), task.goal
    truth = truth_of(task, state)
    for _ in range(7):
        picks = engine.suggest(snapshot_of(state), Request(8), silent).picks
        state, ids = place(state, picks)
        view, best = view_of(state, fitter), max(map(goal.merit, state.values()))
        assert view.survey
        for pick in picks:
            chance = view.survey.chances[view.survey.places[pick.conditions]]
            band = "under 10%" if chance < 0.1 else "10 to 25%" if chance < 0.25 else "over 25%"
            beat = goal.merit(truth[pick.conditions]) > best
            yield {"case": f"chance {band}", "said": chance, "true": beat}
        if (found := view.claims(goal.result)) and (gain := found.headroom):
            left, spread = task.merits.max() - best, task.values.std()
            yield {
                "case": "gain left, in SD",
                "said": gain.value / spread,
                "true": left / spread,
                "in its interval": gain.lower - 1e-6 <= left <= gain.upper + 1e-6,
            }
        state = record_results(state, goal.result, {run: str(task.values[run]) for run in ids})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("part", choices=("maps", "labels", "claims", "chances"))
    parser.add_argument("--tasks", default="bh1,bh2,bh3,bh4,bh5")
    parser.add_argument("--seeds", default="1-5")
    parser.add_argument(
        "--others", nargs="*", default=["frozen", "paper-projection"], help="methods to map"
    )
    options = parser.parse_args()
    parts: dict[str, Callable[[Task, int], Iterator[Row]]] = {
        "maps": partial(maps, others=options.others),
        "labels": labels,
        "claims": claims,
        "chances": chances,
    }
    logging.disable(logging.WARNING)
    first, last = map(int, options.seeds.split("-"))
    with closing(mapper):
        table = pd.DataFrame(
            row | {"task": task.name, "seed": seed}
            for task in load_tasks(options.folder, options.tasks.split(","))
            for seed in range(first, last + 1)
            for row in parts[options.part](task, seed)
        )
    table = table.set_index(["case", "task", "seed"]).astype(float)
    by_seed = table.groupby(["case", "seed"]).mean().groupby("case")
    for title, figures in (
        ("By task", table.groupby(["case", "task"]).mean()),
        ("All tasks", table.groupby("case").mean().assign(n=table.groupby("case").size())),
        ("Standard error over the seeds", by_seed.sem()),
    ):
        print(title, figures.round(3).to_csv(), sep="\n")


if __name__ == "__main__":
    main()
