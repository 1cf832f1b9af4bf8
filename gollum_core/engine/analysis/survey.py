"""What a fit says of the whole space: each point's predictions, and its nearest neighbours."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions, cost_of
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.acquisition.models import Models
from gollum_core.engine.gp.point_kernel import PointKernel
from gollum_core.engine.gp.posterior import Posterior
from gollum_core.engine.methods.base import can_fit
from gollum_core.engine.methods.fit import Fit, Predictive
from gollum_core.engine.threads import one_thread
from gollum_core.outputs import Forecast, LatentSpace, Neighbours, Survey
from gollum_core.utils.progress import Progress
from gollum_core.utils.rounding import to_digits

MAX_MAP_POINTS = 6_000
_NEAREST = 3
_NEIGHBOURS = 30
_PRETRAINED_NEIGHBOURS = 15
_KERNEL_SHARE = 0.2
"""Of the kernel's own distance, without which the map is one band from bad to good."""
_LANDMARKS = 300
_COMPONENTS = 48
_CELLS = 1_500_000


def survey(
    models: Models, further: Sequence[Conditions], best: float | None, progress: Progress
) -> tuple[LatentSpace, Survey]:
    """`further` are the runs to show that the snapshot lacks: drafts, and lost ones.

    `best` is the result to beat: that of the best run within the limits, if there is one.
    """
    features, snapshot = models.features, models.features.snapshot
    shown = _shown(snapshot, further)
    rows = list(dict.fromkeys([*shown, *models.candidates]))
    names = [parameter.name for parameter in snapshot.parameters]
    found = Survey(snapshot.digest, names, rows, len(snapshot.values))
    with torch.no_grad(), one_thread():
        points = features.indices(shown)
        pretrained, finetuned = pretrained_space(features.prior_kernel(), points, progress), None
        everywhere = features.indices(rows)
        runs = {name: fit.predictive(everywhere) for name, fit in models.fits.items()}
        found = replace(found, forecasts={name: _forecast(runs[name]) for name in models.trained})
        if models.main:
            means = runs[snapshot.goal.result].means[: len(shown)]
            finetuned = fitted_space(models.main.posterior, points, means, progress)
            found = _judged(found, models, runs, best)
            if snapshot.values:
                found = replace(found, nearest=_nearest_runs(models.main, found, points, progress))
            found = replace(found, from_memory=not can_fit(snapshot.values))
        if fit := models.placed.get(snapshot.goal.result):
            found = replace(found, counts=features.counts(fit, progress))
    total = max(len(shown), len({*snapshot.made, *snapshot.running}) + snapshot.space.count())
    space = LatentSpace(snapshot.digest, snapshot.parameters, shown, total, pretrained, finetuned)
    return space, found


def _shown(snapshot: Snapshot, further: Sequence[Conditions]) -> list[Conditions]:
    """Every run, and as many candidates as fit. A lot of its own keeps each from fit to fit."""
    runs = {*snapshot.made, *snapshot.running, *further}
    others = [row for row in snapshot.candidates if row not in runs]
    room = max(MAX_MAP_POINTS - len(runs), MAX_MAP_POINTS // 4)
    if len(others) > room:
        others = sorted(others, key=lambda row: zlib.crc32(repr(row).encode()))[:room]
    return sorted([*runs, *others])


def _forecast(predictive: Predictive) -> Forecast:
    return Forecast(*map(_rounded, [*predictive.intervals().T, predictive.half_widths()]))


def _chances(
    models: Models, runs: Mapping[str, Predictive], rows: Sequence[Conditions], best: float | None
) -> Tensor:
    """The chance to beat the best, times that of meeting each limit."""
    snapshot = models.features.snapshot
    chances, main = torch.ones(len(rows), dtype=torch.float64), runs[snapshot.goal.result]
    if best is not None:
        chances = main.chances_to_beat(best)
    for limit in snapshot.limits:
        if limit is models.cost_limit:
            chances *= torch.tensor([limit.holds(cost_of(snapshot.parameters, r)) for r in rows])
        elif limit.result in runs:
            chances *= runs[limit.result].chances_between(limit.lowest, limit.highest)
    return chances


def _judged(
    found: Survey, models: Models, runs: Mapping[str, Predictive], best: float | None
) -> Survey:
    features, snapshot = models.features, models.features.snapshot
    points, main = features.indices(found.points), runs[snapshot.goal.result]
    rivals = torch.tensor([found.places[row] for row in snapshot.candidates or found.points])
    allowed = rivals[torch.isin(points[rivals], models.within_limits(points[rivals]))]
    if not len(allowed):
        allowed = rivals
    promise = {
        aim.goal.result: _rounded(_share_below(-runs[aim.goal.result].merits(), allowed))
        for aim in snapshot.aims
        if aim.improved and aim.goal.result in runs
    }
    contenders = torch.tensor([found.places[row] for row in models.candidates or found.points])
    assert models.acquisition
    scores = models.acquisition.relative_scores(points, features.runs_to_beat(), contenders)
    runnable = [*snapshot.space.runnable([*snapshot.made, *snapshot.running]), *models.candidates]
    favourite = models.best_predicted(features.indices(runnable))
    return replace(
        found,
        favourite=None if favourite is None else found.places[features.points[favourite]],
        strength=main.fit.strength,
        worths=_rounded(scores),
        chances=_rounded(_chances(models, runs, found.points, best)),
        best=best,
        promise=promise,
        doubt=_rounded(_share_below(main.half_widths(), rivals)),
    )


def _share_below(values: Tensor, rivals: Tensor) -> Tensor:
    return torch.searchsorted(values[rivals].sort().values, values) / len(rivals)


def _nearest_runs(fit: Fit, found: Survey, points: Tensor, progress: Progress) -> list[list[int]]:
    measured = dict(zip(fit.aim.measured, fit.posterior.train_x.tolist(), strict=True))
    places = torch.tensor([found.places[row] for row in measured])
    among = torch.tensor(list(measured.values()))
    closest = [
        fit.posterior.kernel.map_distances(part, among).topk(min(_NEAREST, len(among)), 1, False)
        for part in _in_parts(points, len(among), progress)
    ]
    return places[torch.cat([each.indices for each in closest])].tolist()


def _rounded(values: Tensor) -> list[float]:
    return [to_digits(value, 7) for value in values.tolist()]


def _in_parts(rows: Tensor, columns: int, progress: Progress) -> Iterator[Tensor]:
    """A few rows at a time, for a table that would be too large as a whole."""
    size = max(64, _CELLS // max(1, columns))
    for start in range(0, len(rows), size):
        progress("Placing the conditions", start / len(rows))
        yield rows[start : start + size]


def pretrained_space(kernel: PointKernel, points: Tensor, progress: Progress) -> Neighbours:
    """By the kernel's own distance."""
    chosen = _landmarks(len(points))
    products = kernel.map_distances(points, points[chosen]) / -2
    return _neighbours(_components(products, chosen), _PRETRAINED_NEIGHBOURS, progress)


def fitted_space(
    posterior: Posterior, points: Tensor, means: Tensor, progress: Progress
) -> Neighbours:
    """By how much two runs are expected to differ, and a share s of the kernel's own distance.

    The squared distance (μ - μ')² + Var(f - f') + s (k(x, x) + k(x', x') - 2 k(x, x')) is that of
    the inner product μμ' + Cov(f, f') + s k(x, x'), with the posterior's covariance k - vᵀv. The
    `means` are of all members together, and the rest is the first one's.
    """
    central, chosen = posterior.central, _landmarks(len(points))
    landmarks = points[chosen]
    v = central.conditioned(landmarks)[1][0]
    rest = [
        (1 + _KERNEL_SHARE) * central.kernel.covariance(part, landmarks)
        - central.conditioned(part)[1][0].T @ v
        for part in _in_parts(points, len(v), progress)
    ]
    products = torch.outer(means, means[chosen]) + torch.cat(rest)
    return _neighbours(_components(products, chosen), _NEIGHBOURS, progress)


def _landmarks(count: int) -> Tensor:
    return torch.randperm(count, generator=torch.Generator().manual_seed(0))[:_LANDMARKS]


def _components(products: Tensor, chosen: Tensor) -> Tensor:
    """Landmark MDS (de Silva and Tenenbaum, 2004), from the inner products with the `chosen`."""
    centred = products - products[chosen].mean(0)
    centred = centred - centred.mean(1, keepdim=True)
    values, vectors = torch.linalg.eigh(centred[chosen])
    values, vectors = values.flip(0)[:_COMPONENTS], vectors.flip(1)[:, :_COMPONENTS]
    factors = torch.where(values > 1e-9 * values[0].clamp_min(1e-9), values.rsqrt(), 0)
    components: Tensor = centred @ vectors * factors
    return components


def _neighbours(components: Tensor, most: int, progress: Progress) -> Neighbours:
    """Going by the components, which is far quicker than the kernel on every pair."""
    rows, total = components.float(), len(components)
    count, norms = min(most, max(3, total // 3), total), rows.square().sum(1)
    nearest = [
        torch.addmm(norms, part, rows.T, alpha=-2).topk(count, largest=False)
        for part in _in_parts(rows, total, progress)
    ]
    places = torch.cat([each.indices for each in nearest])
    distances = (torch.cat([each.values for each in nearest]) + norms[:, None]).clamp_min(0).sqrt()
    # A point comes first in its own list, also where another lies in the same spot.
    own = torch.arange(total)
    places = torch.where(places == own[:, None], places[:, :1], places)
    places[:, 0], distances[:, 0] = own, 0
    return Neighbours(places.int().numpy(), distances.numpy(), components.numpy())
