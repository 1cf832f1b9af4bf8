"""`gollum-lab benchmark`."""

import argparse
import sys
from dataclasses import replace
from itertools import product

from gollum_core.benchmark.report import write_report
from gollum_core.benchmark.results import BASELINES, Results, Trial
from gollum_core.benchmark.runner import run_missing
from gollum_core.benchmark.tasks import PICKS, Columns, load_tasks
from gollum_core.campaign.records.methods import METHODS
from gollum_core.campaign.records.model_settings import default_model, is_vectors
from gollum_core.errors import InputError
from gollum_core.utils.wording import listing


def benchmark(options: argparse.Namespace) -> str:
    """Play what the results folder lacks, and return its summary as CSV."""
    known = [*METHODS, *BASELINES]
    if unknown := [method for method in options.methods if method not in known]:
        raise InputError(f"There is no method {listing(unknown)}. There are: {listing(known, 20)}.")
    if options.names_only and options.smiles_text:
        raise InputError("--names-only leaves out the SMILES that --smiles-text would read.")
    if options.model and is_vectors(options.model):
        raise InputError("A benchmark takes a language model, not a file of vectors.")
    if any(size > PICKS for size in options.batches):
        raise InputError(f"A batch has at most {PICKS} runs, since a search has no more.")
    kind: Columns = "names" if options.names_only else "smiles" if options.smiles_text else "all"
    tasks = load_tasks(options.folder, options.tasks, kind)
    for task in tasks:
        if any(not 2 <= size <= len(task.values) - 2 for size in options.rows):
            raise InputError(f"For “{task.name}”, --rows is from 2 to {len(task.values) - 2:,}.")
    trials: dict[Trial, None] = {}
    for task, method, seed in product(tasks, options.methods, options.seeds):
        first = Trial(task.name, task.digest, task.columns, method, "search", 1, seed)
        trials |= dict.fromkeys(_trials(first, options))
    if not trials:
        raise InputError("These options leave nothing to run.")
    results = Results(options.output)
    from gollum_core.benchmark.protocol import play

    run_missing(tasks, list(trials), play, results, options.jobs)
    print(f"The tables and curves are in {results.folder}.", file=sys.stderr)
    return write_report(results)


def _trials(first: Trial, options: argparse.Namespace) -> list[Trial]:
    """One method's trials on one task and seed. Each names only the options that bear on it."""
    baseline = BASELINES.get(first.method)
    if baseline and baseline.chats:
        return [replace(first, model=options.chat_model)] if options.batches else []
    method = METHODS[baseline.like if baseline else first.method]
    trial, trials = first, []
    if method.reads != "nothing":
        model = options.model or default_model()
        trial = replace(trial, model=model, pooling=options.pooling or "own")
    if method.adapts_blocks:
        share, place = options.adapted_share, options.adapted_place
        trial = replace(trial, adapted_share=share, adapted_place=place)
    if method.learns:
        trials += [replace(trial, protocol="prediction", size=size) for size in options.rows]
    if method.learns and not baseline:
        trial = replace(trial, acquisition=options.acquisition)
    return trials + [replace(trial, size=size) for size in options.batches]
