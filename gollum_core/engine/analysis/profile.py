"""A fit's predictions along slices of the space, for the profiler and its contours."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise

import torch

from gollum_core.campaign.levels.parameters import cost_of
from gollum_core.campaign.snapshot.dials import Dials, Slice, why_no_profile
from gollum_core.engine.acquisition.models import Models
from gollum_core.engine.threads import one_thread
from gollum_core.outputs import Forecast, Profile, Section, Survey
from gollum_core.utils.progress import Progress

_MOST_KEPT = 8
_ROUGH_ROWS = 400
_FEWEST_STOPS = 3


def sections(models: Models, slices: Sequence[Slice], progress: Progress) -> list[Section]:
    """All rows are predicted in one go, as `Engine.predict` would."""
    rows = [row for each in slices for row in each.rows]
    models = models.including(rows, progress)
    snapshot, points = models.features.snapshot, models.features.indices(rows)
    tables = {}
    for name, fit in models.trained.items():
        predictive = fit.predictive(points)
        tables[name] = torch.column_stack([predictive.intervals(), predictive.half_widths()])
    for aim in snapshot.others:
        if aim.priced:
            costs = [cost_of(snapshot.parameters, row) for row in rows]
            tables[aim.goal.result] = torch.tensor(
                [[c, c, c, 0] for c in costs], dtype=torch.float64
            )
    found = []
    spans = pairwise(accumulate((len(each.rows) for each in slices), initial=0))
    for each, (start, end) in zip(slices, spans, strict=True):
        forecasts = {name: Forecast(*own[start:end].T.tolist()) for name, own in tables.items()}
        doubts = {
            name: fit.posterior.central.marginals(points[start:end])[1][0].sqrt().tolist()
            for name, fit in models.trained.items()
            if len(each.places) == 2 and each.rows
        }
        found.append(Section(each, forecasts, doubts))
    return found


@torch.no_grad()
@one_thread()
def with_profile(found: Survey, models: Models, progress: Progress) -> Survey:
    """The survey with a profile at its favourite or, if no run meets the limits, at its best."""
    snapshot = models.features.snapshot
    if models.main is None or why_no_profile(snapshot):
        return found
    best_first = partial(found.best_first, snapshot.goal)
    dials = Dials(snapshot.space, best_first)
    if found.favourite is None:
        start = dials.dialled((snapshot.space.runnable(best_first()) or best_first())[0])
    else:
        start = dials.dialled(found.points[found.favourite])

    places = range(len(start))
    stops = max(_ROUGH_ROWS // len(places), _FEWEST_STOPS)
    rough = sections(models, [dials.curve(start, place, stops) for place in places], progress)

    def swing(place: int) -> float:
        values = rough[place].forecasts[snapshot.goal.result].values
        return max(values, default=0) - min(values, default=0)

    order = sorted(places, key=swing, reverse=True)
    slices = [dials.point(start), *(dials.curve(start, p) for p in sorted(order[:_MOST_KEPT]))]
    if pair := dials.leading_pair(order):
        slices.append(dials.plane(start, pair))
    return replace(found, profile=Profile.of(sections(models, slices, progress)), order=order)
