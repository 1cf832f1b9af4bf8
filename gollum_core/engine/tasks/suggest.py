"""The next runs, with their predictions and the notes that go beside them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.plans import COST
from gollum_core.campaign.snapshot.room import check_room, zoned_place
from gollum_core.campaign.snapshot.snapshot import Pick, Request, Snapshot, Zone
from gollum_core.campaign.space.candidates import has_levels
from gollum_core.engine.acquisition.models import Models
from gollum_core.engine.acquisition.plate import Plate, reserved_points, set_levels
from gollum_core.engine.tasks.fit_cache import CampaignFit, FitCache
from gollum_core.engine.threads import one_thread
from gollum_core.outputs import EXPLORING, Outcome
from gollum_core.utils.grouping import grouped
from gollum_core.utils.progress import Progress, silent
from gollum_core.utils.wording import counted, listing

_MOST_LEVELS_TO_NAME = 50


class _Filled(NamedTuple):
    picks: list[Pick]
    zones: tuple[Zone, ...]
    search_note: str
    notes: list[str]


def suggest(fits: FitCache, snapshot: Snapshot, request: Request, progress: Progress) -> Outcome:
    """Fit, and pick the next runs. Without results that differ, spread them out."""
    snapshot.check(request)
    check_room(snapshot, request)
    parameters, settled = snapshot.parameters, _settled(snapshot, request)
    fit = fits.fit_of(snapshot, progress)

    def fill(levels: Mapping[int, Collection[str]], request: Request) -> _Filled:
        """The new runs have these levels."""
        candidates, note = _search(fit, request, levels, progress)
        rows = [*candidates, *reserved_points(snapshot, request, candidates)]
        models = fit.latest(rows, progress)
        progress("Choosing the experiments", 1)
        if levels:
            candidates = [row for row in candidates if has_levels(row, levels)]
        with torch.no_grad(), one_thread():
            plate = Plate(models, candidates, request, progress)
            return _Filled(plate.fill(), plate.zones, note, plate.notes)

    is_large = snapshot.space.count() > snapshot.space.most_scored
    in_ranges = is_large and snapshot.space.has_ranges
    if in_ranges and request.new and len(settled) < len(request.holds):
        # A sample has few runs at any one setting, so the best run of all settles the holds.
        (best,) = fill(settled, Request(1, request.holds)).picks
        levels = {p.name: level for p, level in zip(parameters, best.conditions, strict=True)}
        request = replace(request, holds={name: levels[name] for name in request.holds})
        settled = _settled(snapshot, request)
    filled = fill(settled, request)
    if is_large and any(zone.level is None for zone in request.zones):
        # Now that the zones have their levels, the space can be searched for each.
        request = replace(request, zones=filled.zones)
        filled = fill(settled, request)
    names = {*request.holds, *request.most_levels}
    bound = [index for index, each in enumerate(parameters) if each.name in names]
    is_short = len(filled.picks) < request.size or (in_ranges and request.most_levels)
    if is_short and bound and is_large:
        # The sample has few runs with this plate's levels, but the space may have more.
        present = [*(pick.conditions for pick in filled.picks), *request.beside]
        filled = fill({index: {row[index] for row in present} for index in bound}, request)
    picks = filled.picks
    rows = [pick.conditions for pick in picks]
    # A first plate may go beyond the sample.
    models = replace(fit.latest(rows, progress), search_note=filled.search_note)
    with torch.no_grad(), one_thread():
        predictions = models.predictions(rows)
        notes = [
            *_notes(models, request, rows),
            *_empty_zones(snapshot, request, filled),
            *filled.notes,
        ]
    picks = [replace(pick, predictions=own) for pick, own in zip(picks, predictions, strict=True)]
    return Outcome(snapshot.digest, picks, notes, filled.zones)


def _settled(snapshot: Snapshot, request: Request) -> dict[int, set[str]]:
    return {index: {level} for index, level in set_levels(snapshot, request).items()}


def _search(
    fit: CampaignFit, request: Request, levels: Mapping[int, Collection[str]], progress: Progress
) -> tuple[list[Conditions], str]:
    """The candidates, and how they were found. A large space is searched once for each zone."""
    snapshot = fit.features.snapshot
    index, own = zoned_place(snapshot, request), [z.level for z in request.zones if z.level]
    is_whole = snapshot.space.count() <= snapshot.space.most_scored
    if index is None or len(own) < len(request.zones) or is_whole:
        models = fit.search(levels, progress)
        return models.candidates, models.search_note
    candidates, notes = [], []
    for level in dict.fromkeys(map(snapshot.parameters[index].level, own)):
        models = fit.search({**levels, index: {level}}, progress)
        candidates += models.candidates
        if models.search_note:
            notes.append((models.search_note, level))
    said = (f"For {request.zoned} {listing(at)}: {note}" for note, at in grouped(notes).items())
    return list(dict.fromkeys(candidates)), " ".join(said)


def _empty_zones(snapshot: Snapshot, request: Request, filled: _Filled) -> Iterator[str]:
    if (index := zoned_place(snapshot, request)) is None:
        return
    placed = (pick for pick in filled.picks if not request.refill or pick.run_id is None)
    empty = Counter(zone.level for zone in filled.zones for _ in zone.wells)
    empty.subtract(pick.conditions[index] for pick in placed)
    for level, wells in empty.items():
        if level and wells:
            yield f"Left empty at {request.zoned} {level}: {counted(wells, 'well')}."


def _steered(models: Models) -> str:
    guide = models.placed[models.features.snapshot.goal.result]
    if any(models.features.counts(guide, silent).values()):
        return (
            "Earlier campaigns steer these runs. Their results are on another scale, so there is "
            "no prediction yet."
        )
    return "These runs lean towards the levels marked as probably good, and have no prediction yet."


def _notes(models: Models, request: Request, rows: Sequence[Conditions]) -> Iterator[str]:
    snapshot = models.features.snapshot
    learns = snapshot.method.learns
    marked = any(parameter.expected for parameter in snapshot.parameters)
    if learns and snapshot.method.compares_vectors and (snapshot.memory.lessons or marked):
        yield "The method chosen under Advanced uses neither earlier campaigns nor marks."
    elif learns and marked and snapshot.goal.target is not None:
        yield "Marks say nothing of a value to hit, so they are not used."
    if models.search_note:
        yield models.search_note
    if learns and not models.main:
        yield _steered(models) if models.acquisition else EXPLORING
    elif learns:
        if waiting := [a.goal.result for a in snapshot.others if a.goal.result not in models.fits]:
            yield f"Not taken into account yet, for lack of values that differ: {listing(waiting)}."
        untried = []
        for index, parameter in enumerate(snapshot.parameters):
            is_short = len(parameter.levels) <= _MOST_LEVELS_TO_NAME
            if not parameter.numeric and is_short and not snapshot.memory.lessons:
                tried = {row[index] for row in snapshot.made}
                untried += sorted({row[index] for row in rows} - tried)
        if untried:
            named = listing(dict.fromkeys(untried))
            yield f"Never tried, so their predictions are less certain: {named}."
    if any(aim.priced for aim in snapshot.others):
        priced = [parameter for parameter in snapshot.parameters if parameter.prices]
        if free := [level for p in priced for level in p.usable if level not in p.prices]:
            yield f"Without a price, these count as free: {listing(free)}."
    if len(rows) < request.size:
        which = f" with one {listing(request.holds)}" if request.holds else ""
        which += " for the zones" if request.zones else ""
        if request.most_levels or request.most_wells or request.scarce:
            which += " within the limits on reagents"
        if any(limit.result == COST for limit in snapshot.limits):
            which += " within the cost"
        left = counted(len(rows), "candidate")
        yield f"You asked for {request.size}, but only {left} remained{which}."
