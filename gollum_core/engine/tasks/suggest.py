"""The engine's entry points: the next runs, and predictions."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import torch

from gollum_core.campaign.records.plans import COST
from gollum_core.campaign.records.requests import Conditions, Pick, Request
from gollum_core.campaign.records.state import Prediction
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.space.candidates import MAX_SCORED, has_levels
from gollum_core.engine.acquisition.campaign_fit import fit_campaign
from gollum_core.engine.acquisition.objectives import Models, fit_all
from gollum_core.engine.acquisition.plate import Plate, reserved_points, set_levels
from gollum_core.engine.encoding.encoder import load_encoder
from gollum_core.engine.methods.base import can_fit
from gollum_core.engine.methods.catalogue import features_of
from gollum_core.engine.threads import one_thread
from gollum_core.errors import InputError
from gollum_core.language.download import find_on_disk
from gollum_core.outputs import EXPLORING, Outcome
from gollum_core.utils.progress import Progress
from gollum_core.utils.wording import counted, listing

_MOST_LEVELS_TO_NAME = 50


def suggest(snapshot: Snapshot, request: Request, progress: Progress) -> Outcome:
    """Fit, and pick the next runs. Without results that differ, spread them out."""
    snapshot.check(request)
    levels = {index: {level} for index, level in set_levels(snapshot, request).items()}
    models, picks, remarks = _fill(snapshot, request, levels, progress)
    bound = [
        i
        for i, p in enumerate(snapshot.parameters)
        if p.name in {*request.holds, *request.most_levels}
    ]
    if len(picks) < request.size and bound and snapshot.space.count() > MAX_SCORED:
        # The sample has run out of runs with this plate's levels, but the space may not have.
        present = [*(pick.conditions for pick in picks), *request.beside]
        levels = {index: {row[index] for row in present} for index in bound}
        models, picks, remarks = _fill(snapshot, request, levels, progress)
    features = models.features
    with torch.no_grad(), one_thread():
        rows = [pick.conditions for pick in picks]
        said = models.predictions(features.indices(rows))
        picks = [replace(pick, predictions=own) for pick, own in zip(picks, said, strict=True)]
        notes = [*_notes(models, request, rows, progress), *remarks]
    return Outcome(snapshot.digest, picks, notes)


def _fill(
    snapshot: Snapshot, request: Request, levels: Mapping[int, Collection[str]], progress: Progress
) -> tuple[Models, list[Pick], list[str]]:
    """The new runs have these levels."""
    models = fit_campaign(snapshot, levels, partial(reserved_points, snapshot, request), progress)
    progress("Choosing the experiments", 1)
    with torch.no_grad(), one_thread():
        candidates = [row for row in models.candidates if not levels or has_levels(row, levels)]
        plate = Plate(models, candidates, request, progress)
        return models, plate.fill(), plate.notes


def predict(
    snapshot: Snapshot, rows: Sequence[Conditions], progress: Progress
) -> list[dict[str, Prediction]]:
    """For each row, by result."""
    if not snapshot.method.learns:
        raise InputError("The method “random” makes no predictions.")
    if not can_fit(snapshot.values):
        raise InputError("A prediction takes at least two results that differ.")
    if not rows:
        return []
    models = fit_all(features_of(snapshot, progress, extra=rows), progress)
    with one_thread():
        return models.predictions(models.features.indices(rows))


def warm_up(model: str, progress: Progress) -> None:
    """Load the model if that takes no download."""
    if find_on_disk(model):
        load_encoder(model, progress)


def _notes(
    models: Models, request: Request, rows: Sequence[Conditions], progress: Progress
) -> Iterator[str]:
    snapshot = models.features.snapshot
    learns = snapshot.method.learns
    if learns and snapshot.background and models.features.hints(progress) is None:
        yield "The method chosen under Advanced does not use the background."
    if models.searched:
        yield models.searched
    if learns and not models.main:
        yield EXPLORING
    elif learns:
        if waiting := [a.goal.result for a in snapshot.others if a.goal.result not in models.fits]:
            yield f"Not taken into account yet, for lack of values that differ: {listing(waiting)}."
        untried = {
            level: None
            for index, parameter in enumerate(snapshot.parameters)
            for level in sorted(
                {row[index] for row in rows} - {row[index] for row in snapshot.made}
            )
            if not parameter.numeric and len(parameter.levels) <= _MOST_LEVELS_TO_NAME
        }
        if untried:
            yield f"Never tried, so their predictions are less certain: {listing(untried)}."
    if any(aim.priced for aim in snapshot.others) and (
        free := [
            level
            for p in snapshot.parameters
            if p.prices
            for level in p.usable
            if level not in p.prices
        ]
    ):
        yield f"Without a price, these count as free: {listing(free)}."
    if len(rows) < request.size:
        which = f" with one {listing(request.holds)}" if request.holds else ""
        which += " within the limits on reagents" if request.most_levels else ""
        if any(limit.result == COST for limit in snapshot.limits):
            which += " within the cost"
        left = counted(len(rows), "candidate")
        yield f"You asked for {request.size}, but only {left} remained{which}."
