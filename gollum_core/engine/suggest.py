"""The engine's entry points: the next runs, and predictions."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import torch

from gollum_core.campaign.parameters import Conditions
from gollum_core.campaign.records import Prediction
from gollum_core.campaign.snapshot import Request, Snapshot
from gollum_core.engine.acquisition import pick_batch
from gollum_core.engine.encoder import load_encoder
from gollum_core.engine.exploration import spread_out
from gollum_core.engine.fitting import Features, Fit, can_fit
from gollum_core.engine.methods import features_of
from gollum_core.engine.outcome import EXPLORING, LatentSpace, Outcome
from gollum_core.engine.threads import one_thread
from gollum_core.engine.weights import find_on_disk
from gollum_core.errors import InputError, counted
from gollum_core.progress import Progress

MAX_MAP_POINTS = 2_000


def suggest(
    snapshot: Snapshot, request: Request, progress: Progress, *, with_map: bool = False
) -> Outcome:
    """Fit, and pick the next runs. Without results that differ, spread them out."""
    snapshot.check(request)
    features = features_of(snapshot, progress)
    learns = snapshot.method != "random"
    fit = features.fit(progress) if learns and can_fit(snapshot.values) else None
    progress("Choosing the experiments", 1)
    with torch.no_grad(), one_thread():
        picked = _pick(features, fit, request)
        predictions: Sequence[Prediction | None] = [None] * len(picked)
        if fit:
            predictions = fit.predictions(features.indices(picked))
        space = _latent_space(features, fit, picked) if with_map else None
    notes = [EXPLORING] if learns and not fit else []
    if len(picked) < request.size:
        left = counted(len(picked), "candidate")
        which = f" with one {request.hold}" if request.hold else ""
        notes.append(f"You asked for {request.size}, but only {left} remained{which}.")
    picks = list(zip(picked, predictions, strict=True))
    return Outcome(snapshot.digest, picks, notes, fit.strength if fit else None, space)


def predict(snapshot: Snapshot, rows: Sequence[Conditions], progress: Progress) -> list[Prediction]:
    if snapshot.method == "random":
        raise InputError("The method “random” makes no predictions.")
    if not can_fit(snapshot.values):
        raise InputError("A prediction takes at least two results that differ.")
    if not rows:
        return []
    features = features_of(snapshot, progress, extra=rows)
    fit = features.fit(progress)
    with one_thread():
        return fit.predictions(features.indices(rows))


def warm_up(model: str, progress: Progress) -> None:
    """Load the model if that takes no download."""
    if find_on_disk(model):
        load_encoder(model, progress)


def _pick(features: Features, fit: Fit | None, request: Request) -> list[Conditions]:
    snapshot = features.snapshot
    candidates = list(snapshot.candidates)
    # Chance takes a new turn with each round. Ties go to the first, so it settles them too.
    chance = random.Random(f"{snapshot.seed} {len(snapshot.space.taken)}")
    chance.shuffle(candidates)

    def choose(rows: Sequence[Conditions], size: int) -> list[Conditions]:
        if snapshot.method == "random":
            return list(rows[:size])
        if fit is None:
            return spread_out(features, rows, size)
        running, points = features.indices(snapshot.running), features.indices(rows)
        seed = chance.getrandbits(32)
        picks = pick_batch(
            fit.ranking, running, points, size, snapshot.acquisition, margin=fit.margin, seed=seed
        )
        return [features.points[pick] for pick in picks]

    if request.hold is not None:
        held = [parameter.name for parameter in snapshot.parameters].index(request.hold)
        # The level of the best candidate, among the levels that can fill the plate.
        sizes = Counter(row[held] for row in candidates)
        enough = min(request.size, max(sizes.values()))
        (first,) = choose([row for row in candidates if sizes[row[held]] >= enough], 1)
        candidates = [row for row in candidates if row[held] == first[held]]
    return choose(candidates, request.size)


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
    return replace(
        space,
        finetuned=fit.forecast.kernel.squared_distances(points).float().numpy(),
        predicted=[prediction.value for prediction in fit.predictions(points)],
        half_widths=fit.half_widths(points).tolist(),
    )
