"""What a fit says of the whole space: for the map, and for why a run was picked."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from gollum_core.campaign.parameters import Conditions
from gollum_core.campaign.snapshot import Snapshot
from gollum_core.engine.campaign_fit import models_for
from gollum_core.engine.findings import Forecast, LatentSpace, Survey
from gollum_core.engine.fitting import Fit
from gollum_core.engine.models import Models
from gollum_core.engine.neighbours import nearest, neighbours
from gollum_core.engine.threads import one_thread
from gollum_core.progress import Progress

MAX_MAP_POINTS = 6_000
_NEAREST = 3


def survey(
    snapshot: Snapshot, drafts: Sequence[Conditions], best: float | None, progress: Progress
) -> tuple[LatentSpace, Survey]:
    """`best` is the result to beat: that of the best run within the limits, if there is one."""
    models = models_for(snapshot, drafts, progress)
    features, shown = models.features, _shown(snapshot, drafts)
    rows = list(dict.fromkeys([*shown, *models.candidates]))
    names = [parameter.name for parameter in snapshot.parameters]
    found = Survey(snapshot.digest, names, rows, len(snapshot.values))
    with torch.no_grad(), one_thread():
        points = features.indices(shown)
        pretrained, finetuned = neighbours(features.prior_kernel(), points, progress), None
        if models.main:
            finetuned = neighbours(models.main.forecast.kernel, points, progress)
            found = _judged(found, models, best)
            found = replace(found, nearest=_nearest_runs(models.main, found, points, progress))
    total = max(len(shown), len({*snapshot.made, *snapshot.running}) + snapshot.space.count())
    space = LatentSpace(snapshot.digest, snapshot.parameters, shown, total, pretrained, finetuned)
    return space, found


def _shown(snapshot: Snapshot, drafts: Sequence[Conditions]) -> list[Conditions]:
    """Every run, and as many candidates as fit. A lot of its own keeps each from fit to fit."""
    runs = {*snapshot.made, *snapshot.running, *drafts}
    others = [row for row in snapshot.candidates if row not in runs]
    room = max(MAX_MAP_POINTS - len(runs), MAX_MAP_POINTS // 4)
    if len(others) > room:
        others = sorted(others, key=lambda row: zlib.crc32(repr(row).encode()))[:room]
    return sorted([*runs, *others])


def _judged(found: Survey, models: Models, best: float | None) -> Survey:
    features, snapshot = models.features, models.features.snapshot
    points = features.indices(found.points)
    rivals = torch.tensor([found.places[row] for row in snapshot.candidates or found.points])
    fits = {name: fit.about(points) for name, fit in models.fits.items()}
    goals = [aim.goal for aim in snapshot.aims if aim.improved and aim.goal.result in fits]
    merits = [[goal.merit(v) for v in fits[goal.result].medians().tolist()] for goal in goals]
    promise = torch.stack([_share_below(-torch.tensor(each), rivals) for each in merits]).amin(0)
    main = fits[snapshot.goal.result]

    chances = torch.ones(len(points), dtype=torch.float64)
    if best is not None:
        chances = main.chances_between(*snapshot.goal.better_than(best))
        chances = chances * main.fit.odds / (1 + chances * (main.fit.odds - 1))
    for limit in snapshot.limits:
        if limit.result in fits:
            chances = chances * fits[limit.result].chances_between(limit.lowest, limit.highest)

    criteria = models.criteria()
    contenders = torch.tensor([found.places[row] for row in models.candidates or found.points])
    assert criteria
    made = features.indices(list(filter(snapshot.is_given, snapshot.made)))
    forecasts = {
        name: Forecast(*map(_rounded, [*fit.intervals().T, fit.half_widths()]))
        for name, fit in fits.items()
        if models.is_measured(name)
    }
    runnable = [*snapshot.space.runnable([*snapshot.made, *snapshot.running]), *models.candidates]
    favourite = models.best_predicted(features.indices(runnable))
    return replace(
        found,
        favourite=None if favourite is None else found.places[features.points[favourite]],
        strength=main.fit.strength,
        forecasts=forecasts,
        worths=_rounded(criteria.worths(points, made, contenders)),
        chances=_rounded(chances),
        best=best,
        promise=_rounded(promise),
        doubt=_rounded(_share_below(main.spreads, rivals)),
    )


def _share_below(values: Tensor, rivals: Tensor) -> Tensor:
    return torch.searchsorted(values[rivals].sort().values, values) / len(rivals)


def _nearest_runs(fit: Fit, found: Survey, points: Tensor, progress: Progress) -> list[list[int]]:
    measured = dict(zip(fit.snapshot.measured, fit.forecast.points.tolist(), strict=True))
    places = torch.tensor([found.places[row] for row in measured])
    among = torch.tensor(list(measured.values()))
    return places[nearest(fit.forecast.kernel, points, among, _NEAREST, progress)[1]].tolist()


def _rounded(values: Tensor) -> list[float]:
    return [float(f"{value:.7g}") for value in values.tolist()]
