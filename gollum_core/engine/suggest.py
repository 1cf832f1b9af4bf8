"""The engine's entry points: the next runs, and predictions."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import torch
from gpytorch.settings import max_cholesky_size

from gollum_core.campaign.parameters import Conditions
from gollum_core.campaign.records import Prediction
from gollum_core.campaign.snapshot import MAX_RESULTS, Request, Snapshot
from gollum_core.engine.acquisition import pick_batch, scores
from gollum_core.engine.encoder import load_encoder
from gollum_core.engine.exploration import spread_out
from gollum_core.engine.fitting import Features, Fit, can_fit
from gollum_core.engine.kernel import as_inputs
from gollum_core.engine.outcome import EXPLORING, LatentSpace, Outcome
from gollum_core.engine.threads import one_thread
from gollum_core.engine.weights import find_on_disk
from gollum_core.errors import InputError, counted
from gollum_core.progress import Progress

MAX_MAP_POINTS = 2_000
_SHORTLIST = 1_500


def suggest(
    snapshot: Snapshot, request: Request, progress: Progress, *, with_map: bool = False
) -> Outcome:
    """Fit, and pick the next runs. Without results that differ, spread them out."""
    snapshot.check(request)
    features = Features(snapshot, progress)
    fit = features.fit(progress) if can_fit(snapshot.values) else None
    progress("Choosing the experiments", 1)
    with torch.no_grad(), one_thread():
        picked = _pick(features, fit, request)
        predictions: Sequence[Prediction | None] = [None] * len(picked)
        if fit:
            predictions = fit.predictions(*fit.marginals(features.indices(picked)))
        space = _latent_space(features, fit, picked) if with_map else None
    notes = [] if fit else [EXPLORING]
    if len(picked) < request.size:
        left = counted(len(picked), "candidate")
        which = f" with one {request.hold}" if request.hold else ""
        notes.append(f"You asked for {request.size}, but only {left} remained{which}.")
    picks = list(zip(picked, predictions, strict=True))
    return Outcome(snapshot.digest, picks, notes, fit.gain if fit else None, space)


def predict(snapshot: Snapshot, rows: Sequence[Conditions], progress: Progress) -> list[Prediction]:
    if not can_fit(snapshot.values):
        raise InputError("A prediction takes at least two results that differ.")
    if not rows:
        return []
    features = Features(snapshot, progress, extra=rows)
    fit = features.fit(progress)
    with one_thread():
        return fit.predictions(*fit.marginals(features.indices(rows)))


def warm_up(model: str, progress: Progress) -> None:
    """Load the model if that takes no download."""
    if find_on_disk(model):
        load_encoder(model, progress)


def _pick(features: Features, fit: Fit | None, request: Request) -> list[Conditions]:
    snapshot = features.snapshot
    candidates = list(snapshot.candidates)
    # Ties go to the first, so the seed settles them.
    random.Random(snapshot.seed).shuffle(candidates)
    choose = partial(_most_promising, features, fit) if fit else partial(spread_out, features)
    if request.hold is not None:
        held = [parameter.name for parameter in snapshot.parameters].index(request.hold)
        # The level of the best candidate, among the levels that can fill the plate.
        sizes = Counter(row[held] for row in candidates)
        enough = min(request.size, max(sizes.values()))
        (first,) = choose([row for row in candidates if sizes[row[held]] >= enough], 1)
        candidates = [row for row in candidates if row[held] == first[held]]
    return choose(candidates, request.size)


def _most_promising(
    features: Features, fit: Fit, candidates: Sequence[Conditions], size: int
) -> list[Conditions]:
    best = float(fit.gp.train_targets.max())
    if len(candidates) > _SHORTLIST:
        # Earlier picks only ever lower a score, so later ones come from near the top too.
        values = scores(*fit.marginals(features.indices(candidates)), best)
        order = values.argsort(descending=True, stable=True)[:_SHORTLIST]
        candidates = [candidates[row] for row in order.tolist()]
    running = features.snapshot.running
    rows = [*running, *candidates]
    # Above its usual size limit, GPyTorch would switch to a solver with random starts.
    with max_cholesky_size(MAX_RESULTS):
        joint = fit.gp.posterior(as_inputs(features.indices(rows))).distribution
        covariance = joint.covariance_matrix
    picks = pick_batch(joint.mean, covariance, fit.noise, len(running), best, size)
    return [rows[row] for row in picks]


def _latent_space(features: Features, fit: Fit | None, picked: Sequence[Conditions]) -> LatentSpace:
    snapshot = features.snapshot
    shown = snapshot.points
    if len(shown) > MAX_MAP_POINTS:
        generator = random.Random(snapshot.seed)
        runs = sorted({*snapshot.measured, *snapshot.running})
        runs = generator.sample(runs, min(len(runs), MAX_MAP_POINTS))
        room = min(len(snapshot.candidates), max(MAX_MAP_POINTS - len(runs), MAX_MAP_POINTS // 4))
        shown = sorted({*runs, *picked, *generator.sample(snapshot.candidates, room)})
    points = features.indices(shown)
    total = len({*snapshot.measured, *snapshot.running}) + snapshot.space.count()
    pretrained = features.prior_kernel().squared_distances(points).float().numpy()
    names = [parameter.name for parameter in snapshot.parameters]
    space = LatentSpace(snapshot.digest, names, shown, total, pretrained)
    if fit is None:
        return space
    means, variances = fit.marginals(points)
    return replace(
        space,
        finetuned=fit.gp.covar_module.squared_distances(points).float().numpy(),
        predicted=[prediction.value for prediction in fit.predictions(means, variances)],
        half_widths=fit.half_widths(variances).tolist(),
    )
