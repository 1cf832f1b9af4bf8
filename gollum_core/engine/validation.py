"""Cross-validation that repeats the whole fit, finetuning included, in each fold."""

import random

from gollum_core.campaign.records import Prediction
from gollum_core.campaign.snapshot import Snapshot
from gollum_core.engine.fitting import can_fit
from gollum_core.engine.methods import features_of
from gollum_core.engine.outcome import FOLDS, HeldOut
from gollum_core.engine.threads import one_thread
from gollum_core.progress import Progress


def cross_validate(snapshot: Snapshot, progress: Progress) -> list[HeldOut]:
    """Predict each result from a fit without it. Replicates are held out together."""
    features = features_of(snapshot, progress)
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
        predictions = [Prediction(guess, guess, guess)] * len(hidden)
        if can_fit(values):
            fit = features.fit(progress, seen)
            with one_thread():
                points = features.indices([snapshot.measured[i] for i in hidden])
                predictions = fit.predictions(points)
        held_out += [
            HeldOut(snapshot.values[i], prediction, guess)
            for i, prediction in zip(hidden, predictions, strict=True)
        ]
    return held_out
