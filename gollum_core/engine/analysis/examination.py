"""Tests a result's model, and works out what it would claim."""

import torch

from gollum_core.campaign.snapshot.snapshot import Aim
from gollum_core.engine.acquisition.models import Models
from gollum_core.engine.analysis.diagnostics import separations
from gollum_core.engine.analysis.effects import headroom, influences
from gollum_core.engine.analysis.validation import cross_validate, suspects
from gollum_core.engine.threads import one_thread
from gollum_core.outputs import Examination
from gollum_core.utils.progress import Progress


def examine(models: Models, aim: Aim, best: float | None, progress: Progress) -> Examination:
    """`best` is the main goal's result to beat."""
    features, fit = models.features.aimed_at(aim), models.fits[aim.goal.result]
    snapshot, gain = features.snapshot, None
    held_out = cross_validate(features, progress)
    odd = suspects(features, held_out, progress)
    with torch.no_grad(), one_thread():
        if fit is models.main and best is not None:
            rows = filter(snapshot.is_given, [*models.candidates, *snapshot.running])
            points = models.within_limits(features.indices(rows))
            gain = headroom(fit, points, best, snapshot.settings.seed) if len(points) else None
        parts, rest = influences(features, fit)
        return Examination(held_out, odd, parts, rest, gain, separations(features, fit))
