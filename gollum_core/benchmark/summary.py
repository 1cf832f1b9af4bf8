"""Finished runs as tables: one row a run, means with standard errors, and paired differences."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from gollum_core.benchmark.results import Played, Trial

_SETTING = ["protocol", "size", "columns"]
_OPTIONS = ["model", "acquisition", "adapted_share", "adapted_place", "pooling"]
_KEYS = ["task", *_SETTING, "method"]
_REFERENCE = "gollum"
_ALL = "*"


def run_rows(runs: Sequence[Played]) -> pd.DataFrame:
    """Where a method was run with several options, its name is followed by any unusual ones."""
    table = pd.DataFrame([asdict(run.trial) | run.figures for run in runs]).drop(columns="data")
    by_method = table.groupby(["method", "protocol"])
    names = table["method"].copy()
    for option in _OPTIONS:
        unusual = table[option] != getattr(Trial, option)
        unusual &= by_method[option].transform("nunique") > 1
        names[unusual] += " " + table[option][unusual].astype(str)
    figures = sorted(set(table.columns) - {*_KEYS, "seed", *_OPTIONS})
    table = table.assign(method=names)[[*_KEYS, "seed", *figures, *_OPTIONS]]
    return table.astype(dict.fromkeys(figures, float)).sort_values([*_KEYS, "seed"])


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """For each task and each group of tasks. `rank` is the mean over tasks, by coverage."""
    grouped = _grouped(rows.drop(columns=_OPTIONS))
    table = _means(grouped)
    if "coverage" in grouped:
        coverage = grouped.groupby([*_KEYS, "member"])["coverage"].mean()
        ranks = coverage.groupby(["task", *_SETTING, "member"]).rank(ascending=False)
        table = table.join(ranks.groupby(_KEYS).mean().rename("rank"), on=_KEYS)
    return table


def differences(rows: pd.DataFrame) -> pd.DataFrame:
    """The default's figures minus each other method's, on the seeds that both have run."""
    indexed = rows.drop(columns=_OPTIONS).set_index(["task", *_SETTING, "seed"])
    reference = indexed[indexed["method"] == _REFERENCE].drop(columns="method")
    others = indexed[(indexed["method"] != _REFERENCE) & indexed.index.isin(reference.index)]
    paired = reference.reindex(others.index) - others.drop(columns="method")
    return _means(_grouped(paired.assign(method=others["method"]).reset_index()))


def curve_rows(runs: Sequence[Played]) -> pd.DataFrame:
    """Coverage and the best result after each experiment, over the seeds."""
    keys = ["task", "size", "columns", "method"]
    labels = run_rows(runs).sort_index()[keys].to_numpy().tolist()
    rows = [
        (*label, count, *figures)
        for label, run in zip(labels, runs, strict=True)
        if run.curves
        for count, figures in enumerate(
            zip(run.curves["coverage"], run.curves["best"], strict=True), start=1
        )
    ]
    table = pd.DataFrame(rows, columns=[*keys, "experiments", "coverage", "best"])
    grouped = table.groupby([*keys, "experiments"])
    return grouped.mean().join(grouped.sem().add_suffix("_se")).reset_index()


def _grouped(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, and again for each family, such as `bh*` for bh1 and bh2, and for all tasks.

    A group holds only the seeds that a method has run on every one of its tasks.
    """
    rows = rows.assign(member=rows["task"])
    stems = rows["task"].str.rstrip("0123456789")
    parts = [rows]
    for group in (rows.assign(task=stems + _ALL)[stems != ""], rows.assign(task=_ALL)):
        size = group.groupby(["task", *_SETTING])["member"].transform("nunique")
        present = group.groupby([*_KEYS, "seed"])["member"].transform("size")
        parts.append(group[(size > 1) & (present == size)])
    table = pd.concat(parts, ignore_index=True)
    if "best" in table:
        # Its units differ between tasks.
        table["best"] = table["best"].mask(table["task"] == _ALL)
    return table


def _means(grouped: pd.DataFrame) -> pd.DataFrame:
    """Tasks are averaged within a seed first, since one seed may draw alike in all of them."""
    seeds = grouped.drop(columns="member").groupby([*_KEYS, "seed"]).mean().groupby(_KEYS)
    table = seeds.mean().join(seeds.sem().add_suffix("_se"))
    table = table[sorted(table.columns)]
    table.insert(0, "seeds", seeds.size())
    table.insert(0, "tasks", grouped.groupby(_KEYS)["member"].nunique())
    return table.reset_index()
