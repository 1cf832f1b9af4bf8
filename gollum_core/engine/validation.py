"""Cross-validation that repeats the whole fit, finetuning included, in each fold."""

import random

import torch

from gollum_core.campaign.records import Prediction
from gollum_core.engine.findings import FOLDS, HeldOut
from gollum_core.engine.fitting import Features, can_fit
from gollum_core.engine.threads import one_thread
from gollum_core.progress import Progress


def cross_validate(features: Features, progress: Progress) -> list[HeldOut]:
    """Predict each result from a fit without it. Replicates are held out together."""
    snapshot = features.snapshot
    conditions = sorted(set(snapshot.measured))
    random.Random(snapshot.seed).shuffle(conditions)
    fold_of = {row: index % FOLDS for index, row in enumerate(conditions)}
    held_out = []
    for fold in range(FOLDS):
        hidden = [i for i, row in enumerate(snapshot.measured) if fold_of[row] == fold]
        seen = [i for i, row in enumerate(snapshot.measured) if fold_of[row] != fold]
        if not hidden or not seen:
            continue
        values = [snapshot.values[i] for i in seen]
        guess = sum(values) / len(values)
        rows = [snapshot.measured[i] for i in hidden]
        truths = [snapshot.values[i] for i in hidden]
        said = [[guess, guess, guess, 0.5]] * len(hidden)
        if can_fit(values):
            fit = features.fit(progress, seen)
            with one_thread():
                runs = fit.about(features.indices(rows))
                below = runs.chances_below(torch.tensor(truths, dtype=torch.float64))
                said = torch.column_stack([runs.intervals(), below]).tolist()
        held_out += [
            HeldOut(row, truth, Prediction(*each[:3]), guess, each[3])
            for row, truth, each in zip(rows, truths, said, strict=True)
        ]
    return held_out
