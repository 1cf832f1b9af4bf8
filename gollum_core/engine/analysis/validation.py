"""Puts a result's model to the test, by cross-validation and by the paper's diagnostics.

Each fold repeats the whole fit, finetuning included.
"""

import random
from collections.abc import Collection, Sequence

import torch
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.snapshot import Aim
from gollum_core.campaign.state import Prediction
from gollum_core.engine.acquisition.models import Models
from gollum_core.engine.analysis.effects import headroom, influences
from gollum_core.engine.analysis.even_design import even_design
from gollum_core.engine.gp.point_kernel import PointKernel
from gollum_core.engine.methods.base import Features, can_fit
from gollum_core.engine.methods.fit import Fit
from gollum_core.engine.threads import one_thread
from gollum_core.outputs import FOLDS, EvenDesign, Examination, HeldOut, Separation
from gollum_core.utils.progress import Progress
from gollum_core.utils.rounding import to_digits

_UNLIKELY = 0.0025
_FALSE_ALARMS = 0.3
"""How many results may be that unlikely by chance alone, however many there are."""
_MOST_REFITS = 3
_MOST_RUNS = 40
_SAMPLE = 500


def examine(models: Models, aim: Aim, best: float | None, progress: Progress) -> Examination:
    """`best` is the main goal's result to beat."""
    features, fit = models.features.aimed_at(aim), models.fits[aim.goal.result]
    snapshot, gain = features.snapshot, None
    held_out = cross_validate(features, progress)
    odd = suspects(features, held_out, progress)
    design = even_design(models.features)
    spread = models.including(design, progress)
    with torch.no_grad(), one_thread():
        if fit is models.main and best is not None:
            rows = filter(snapshot.is_given, [*models.candidates, *snapshot.running])
            points = models.within_limits(features.indices(rows))
            gain = headroom(fit, points, best, snapshot.settings.seed) if len(points) else None
        placed = spread.placed[aim.goal.result]
        parts, rest = influences(spread.features.aimed_at(aim), placed, design)
        values = placed.predictive(spread.features.indices(design)).intervals()[:, 0].tolist()
        averaged = EvenDesign(design, [to_digits(value, 7) for value in values])
        return Examination(held_out, odd, parts, rest, gain, separations(features, fit), averaged)


def suspects(features: Features, held_out: Sequence[HeldOut], progress: Progress) -> list[HeldOut]:
    """The results that the others contradict.

    A slip makes its neighbours look wrong too, so they are judged again without the worst.
    """
    edge = min(_UNLIKELY, _FALSE_ALARMS / 2 / len(held_out))
    found: list[HeldOut] = []
    while True:
        odd = sorted((each for each in held_out if each.tail < edge), key=lambda each: each.tail)
        if len(odd) < 2 or len(found) == _MOST_REFITS:
            return found + odd
        found.append(odd[0])
        held_out = cross_validate(features, progress, [(s.conditions, s.value) for s in found])


def cross_validate(
    features: Features, progress: Progress, without: Collection[tuple[Conditions, float]] = ()
) -> list[HeldOut]:
    """Predict each result from a fit without it. Replicates are held out together."""
    snapshot = features.snapshot
    conditions = sorted(set(snapshot.measured))
    random.Random(snapshot.settings.seed).shuffle(conditions)
    fold_of = {row: index % FOLDS for index, row in enumerate(conditions)}
    results = enumerate(zip(snapshot.measured, snapshot.values, strict=True))
    folds = {i: fold_of[row] for i, (row, value) in results if (row, value) not in without}
    held_out = []
    for fold in range(FOLDS):
        hidden = [i for i, own in folds.items() if own == fold]
        seen = [i for i, own in folds.items() if own != fold]
        if not hidden or not seen:
            continue
        values = [snapshot.values[i] for i in seen]
        guess = sum(values) / len(values)
        rows = [snapshot.measured[i] for i in hidden]
        truths = [snapshot.values[i] for i in hidden]
        figures = [[guess, guess, guess, 0.5]] * len(hidden)
        if can_fit(values):
            fit = features.fit(progress, seen)
            with one_thread():
                predictive = fit.predictive(features.indices(rows))
                below = predictive.cdf(torch.tensor(truths, dtype=torch.float64))
                tails = below.minimum(1 - below)
                figures = torch.column_stack([predictive.intervals(), tails]).tolist()
        held_out += [
            HeldOut(row, truth, Prediction(*each[:3]), guess, each[3])
            for row, truth, each in zip(rows, truths, figures, strict=True)
        ]
    return held_out


def lengthscale_over_distance(kernel: PointKernel, points: Tensor) -> float:
    """One over the mean distance in lengthscales, among the first few hundred points, or else 0."""
    distances = kernel.latent_distances(points[:_SAMPLE]).sqrt()
    total = float(distances.sum())
    return len(distances) * (len(distances) - 1) / total if total else 0.0


def separations(features: Features, fit: Fit) -> list[Separation]:
    """Before and after the fit, between the highest and the lowest quarter of the results."""
    snapshot, generator = features.snapshot, torch.Generator().manual_seed(0)
    ranked = features.indices(snapshot.measured)[torch.tensor(snapshot.values).argsort(stable=True)]
    quarter = max(2, len(ranked) // 4)
    taken = torch.randperm(quarter, generator=generator)[:_MOST_RUNS]
    points, count = torch.cat([ranked[-quarter:][taken], ranked[:quarter][taken]]), len(taken)
    sample = torch.randperm(len(snapshot.points), generator=generator)
    first, second = torch.triu_indices(count, count, 1)

    def by_kind(table: Tensor) -> dict[str, list[float]]:
        return {
            "high-high": table[first, second].tolist(),
            "high-low": table[:count, count:].flatten().tolist(),
            "low-low": table[first + count, second + count].tolist(),
        }

    return [
        Separation(
            by_kind(kernel.latent_distances(points).sqrt().round(decimals=4)),
            by_kind(_correlations(kernel, points).round(decimals=4)),
            lengthscale_over_distance(kernel, sample),
        )
        for kernel in (features.prior_kernel(), fit.posterior.kernel)
    ]


def _correlations(kernel: PointKernel, points: Tensor) -> Tensor:
    stds = kernel.variances(points)[0].sqrt()
    return kernel.covariance(points, points) / stds / stds[:, None]
