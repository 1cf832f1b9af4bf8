"""A campaign's models, with the candidates that are worth placing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import torch

from gollum_core.campaign.parameters import Conditions
from gollum_core.campaign.snapshot import Snapshot
from gollum_core.campaign.space import MAX_SCORED
from gollum_core.engine import wide
from gollum_core.engine.methods import features_of
from gollum_core.engine.models import Models, fit_all
from gollum_core.engine.threads import one_thread
from gollum_core.progress import Progress

_latest: list[Models] = []


def fit_campaign(
    snapshot: Snapshot,
    holds: Mapping[str, str | None],
    extra: Callable[[Sequence[Conditions]], Sequence[Conditions]],
    progress: Progress,
) -> Models:
    """`extra` gives the further points that are needed, for a list of candidates."""
    _latest.clear()
    count = snapshot.space.count()
    searchable = count > MAX_SCORED and wide.can_search(snapshot)
    more = [*extra(snapshot.candidates), *(wide.with_every_level(snapshot) if searchable else ())]
    models = fit_all(features_of(snapshot, progress, more), progress)
    if searchable and (criteria := models.criteria()):
        with torch.no_grad(), one_thread():
            found, how = wide.Search(models.features, criteria, holds).best(progress)
        # A fit depends on the results alone, so this is the same one, with more points.
        more = [*extra([*snapshot.candidates, *found]), *found]
        models = fit_all(features_of(snapshot, progress, more), progress)
        models = replace(models, found=found, searched=how)
    elif count > MAX_SCORED and models.main:
        how = (
            f"Only a random {MAX_SCORED:,} of the {count:,} candidates were scored. Searching the "
            f"rest takes the default method, one placeholder a line, and at most {MAX_SCORED:,} "
            "levels a parameter."
        )
        models = replace(models, searched=how)
    _latest.append(models)
    return models


def models_for(snapshot: Snapshot, extra: Sequence[Conditions], progress: Progress) -> Models:
    """The latest fit, if it was of this snapshot and placed these points. Else a new one."""
    for models in _latest:
        features = models.features
        if features.snapshot == snapshot and set(extra) <= set(features.points):
            return models
    return fit_campaign(snapshot, {}, lambda _: extra, progress)
