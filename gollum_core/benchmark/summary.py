"""Finished runs as tables: one row a run, means with standard errors, and paired differences."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from gollum_core.benchmark.results import Played, Trial

_SETTING = ["protocol", "size", "columns"]
_OPTIONS = ["model", "acquisition", "adapted_share", "adapted_place"]
_RUN = ["task", *_SETTING, "method", "seed"]
_REFERENCE = "gollum"


def label(trial: Trial) -> str:
    """The method, followed by any of its options that are not the default."""
    usual = Trial("", "", "all", "", "search", 0, 0)
    changed = [getattr(trial, o) for o in _OPTIONS if getattr(trial, o) != getattr(usual, o)]
    return " ".join(map(str, [trial.method, *changed]))


def run_rows(runs: Sequence[Played]) -> pd.DataFrame:
    rows = [asdict(run.trial) | {"method": label(run.trial)} | run.figures for run in runs]
    table = pd.DataFrame(rows).drop(columns=["data", *_OPTIONS])
    figures = sorted(set(table.columns) - set(_RUN))
    return table[[*_RUN, *figures]].astype(dict.fromkeys(figures, float)).sort_values(_RUN)


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """For each task, each family of tasks and all of them. Searches are ranked by coverage."""
    table = _means(rows)
    own = table[table["task"].isin(rows["task"])]
    ranks = own.assign(rank=float("nan"))
    if "coverage" in own:
        ranks["rank"] = own.groupby(["task", *_SETTING])["coverage"].rank(ascending=False)
    keys = ["task", *_SETTING, "method"]
    mean_ranks = _with_groups(ranks).groupby(keys)["rank"].mean()
    return table.join(mean_ranks, on=keys).dropna(axis=1, how="all")


def differences(rows: pd.DataFrame) -> pd.DataFrame:
    """The default's figures minus each other method's, on the seeds that both have run."""
    indexed = rows.set_index(["task", *_SETTING, "seed"])
    reference = indexed[indexed["method"] == _REFERENCE].drop(columns="method")
    others = indexed[(indexed["method"] != _REFERENCE) & indexed.index.isin(reference.index)]
    paired = reference.reindex(others.index) - others.drop(columns="method")
    return _means(paired.assign(method=others["method"]).reset_index())


def curve_rows(runs: Sequence[Played]) -> pd.DataFrame:
    """Coverage and the best result after each experiment, over the seeds."""
    rows = [
        {"task": run.trial.task, "protocol": "search", "size": run.trial.size}
        | {"columns": run.trial.columns, "method": label(run.trial)}
        | {"experiments": count, "coverage": coverage, "best": best}
        for run in runs
        if run.curves
        for count, (coverage, best) in enumerate(
            zip(run.curves["coverage"], run.curves["best"], strict=True), start=1
        )
    ]
    keys = ["task", "size", "columns", "method", "experiments"]
    grouped = pd.DataFrame(rows, columns=[*keys, "coverage", "best"]).groupby(keys)
    return grouped.mean().join(grouped.sem().add_suffix("_se")).reset_index()


def _with_groups(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows again for each family, such as `bh*` for bh1 and bh2, and for `*`, all tasks."""
    tasks = rows["task"]
    parts = [rows]
    for group in (tasks.str.rstrip("0123456789") + "*", pd.Series("*", tasks.index)):
        parts.append(rows.assign(group=group)[tasks.groupby(group).transform("nunique") > 1])
    both = pd.concat(parts, ignore_index=True)
    return both.assign(member=both["task"], task=both.pop("group").fillna(both["task"]))


def _means(rows: pd.DataFrame) -> pd.DataFrame:
    """Tasks count alike. A standard error is that of the seeds, with the tasks as given."""
    keys = ["task", *_SETTING, "method"]
    each = _with_groups(rows.drop(columns="seed")).groupby([*keys, "member"])
    means, variances = each.mean().groupby(keys), (each.sem() ** 2).groupby(keys)
    errors = variances.sum(min_count=1) ** 0.5 / variances.count()
    table = means.mean().join(errors.add_suffix("_se"))
    table = table[sorted(table.columns)]
    table.insert(0, "runs", each.size().groupby(keys).sum())
    table.insert(0, "tasks", means.size())
    return table.reset_index()
