"""Tests each result's model, and works out what it would claim."""

from collections.abc import Collection

import torch

from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.acquisition.campaign_fit import models_for
from gollum_core.engine.analysis.diagnostics import separations
from gollum_core.engine.analysis.effects import headroom, influences
from gollum_core.engine.analysis.validation import cross_validate, suspects
from gollum_core.engine.threads import one_thread
from gollum_core.outputs import Examination
from gollum_core.utils.progress import Progress


def examine(
    snapshot: Snapshot, results: Collection[str], best: float | None, progress: Progress
) -> dict[str, Examination]:
    """For these `results`, each of which has to have a model. `best` is the result to beat."""
    models, found = models_for(snapshot, (), progress), {}
    for aim in (aim for aim in snapshot.aims if aim.goal.result in results):
        features, fit = models.features.about(aim), models.fits[aim.goal.result]
        held_out = cross_validate(features, progress)
        odd = suspects(features, held_out, progress)
        with torch.no_grad(), one_thread():
            gain = None
            if fit is models.main and best is not None:
                points = models.within_limits(
                    features.indices([*models.candidates, *snapshot.running])
                )
                rows = list(
                    filter(snapshot.is_given, (features.points[p] for p in points.tolist()))
                )
                gain = headroom(features, fit, rows, best) if rows else None
            parts, rest = influences(features, fit)
            found[aim.goal.result] = Examination(
                held_out, odd, parts, rest, gain, separations(features, fit)
            )
    return found
