"""A campaign's models, with the candidates that are worth placing."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

import torch

from gollum_core.campaign.records.language_models import is_vectors
from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.space.candidates import MAX_SCORED
from gollum_core.engine.acquisition.large_space import Search, can_search, with_every_level
from gollum_core.engine.acquisition.objectives import Models, fit_all
from gollum_core.engine.methods.catalogue import features_of
from gollum_core.engine.threads import one_thread
from gollum_core.utils.progress import Progress

_NARROWED = 2_000
_latest: list[Models] = []


def fit_campaign(
    snapshot: Snapshot,
    levels: Mapping[int, Collection[str]],
    extra: Callable[[Sequence[Conditions]], Sequence[Conditions]],
    progress: Progress,
) -> Models:
    """A large space is searched among these `levels`, by the parameter's place.

    `extra` gives the further points that are needed, for a list of candidates.
    """
    _latest.clear()
    count, space, found = snapshot.space.count(), snapshot.space.among(levels), []
    searchable = count > MAX_SCORED and can_search(snapshot)
    if count > MAX_SCORED and levels and not is_vectors(snapshot.settings.model):
        found = space.sample(_NARROWED, snapshot.settings.seed)

    def fitted(more: Sequence[Conditions]) -> Models:
        points = [*extra([*snapshot.candidates, *found]), *found, *more]
        return replace(fit_all(features_of(snapshot, progress, points), progress), found=found)

    models = fitted(with_every_level(snapshot) if searchable else ())
    if searchable and (criteria := models.criteria()):
        with torch.no_grad(), one_thread():
            found, how = Search(models.features, criteria, space).best(progress)
        # A fit depends on the results alone, so this is the same one, with more points.
        models = replace(fitted(()), searched=how)
    elif count > MAX_SCORED:
        how = f"Only a random sample of the {count:,} candidates was considered."
        if models.main:
            how += (
                " Searching the rest takes the default method, one placeholder a line, and at "
                f"most {MAX_SCORED:,} levels a parameter."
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
