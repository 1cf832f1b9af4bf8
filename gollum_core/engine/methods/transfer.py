"""What related campaigns predict for this one's conditions.

Each is fitted on its own. Its predictions then shape the prior mean, with a slope that this
campaign's results set. One that cannot predict its own results counts for nothing.
"""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from gollum_core.campaign.records.plans import MAX_AIMED, MAX_SOURCES
from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.methods.base import Features
from gollum_core.utils.progress import Progress

MakeFeatures = Callable[[Snapshot, Sequence[Conditions], Progress], Features]
_REMEMBERED = MAX_SOURCES * MAX_AIMED
_SKILL = (0.05, 0.2)
"""The leave-one-out R² at which a background starts to count, and counts in full."""
_known: OrderedDict[object, Tensor] = OrderedDict()


def hints_of(
    snapshot: Snapshot, points: Sequence[Conditions], make: MakeFeatures, progress: Progress
) -> tuple[Tensor, Tensor] | None:
    """For the forecast and for the ranking: a row a background, in its standard deviations."""
    if not snapshot.background:
        return None
    both = torch.stack(
        [_hint(snapshot, each, points, make, progress) for each in snapshot.background]
    )
    return both[:, 0], both[:, 1]


def _hint(
    snapshot: Snapshot,
    source: Snapshot,
    points: Sequence[Conditions],
    make: MakeFeatures,
    progress: Progress,
) -> Tensor:
    places = {parameter.name: index for index, parameter in enumerate(snapshot.parameters)}
    rows = [tuple([p.level(row[places[p.name]]) for p in source.parameters]) for row in points]
    parameters = tuple(
        replace(p, smiles={**snapshot.parameters[places[p.name]].smiles, **p.smiles})
        if p.smiles
        else p
        for p in source.parameters
    )
    key = (source.digest, tuple(rows), len(snapshot.points), repr([p.smiles for p in parameters]))
    if key not in _known:

        def report(step: str, share: float) -> None:
            progress("Learning from the background", share)

        # Its own candidates are of no interest.
        alone = replace(source, parameters=parameters, space=replace(source.space, listed=()))
        features = make(alone, rows, report)
        fit, wanted = features.fit(report), features.indices(rows)
        means = torch.stack([each.marginals(wanted)[0] for each in (fit.forecast, fit.ranking)])
        skill = 1 - fit.forecast.left_out_errors().square().mean() / fit.forecast.targets.var()
        trust = float(np.interp(float(skill), _SKILL, (0, 1)))
        _known[key] = trust * (means - means[:, : len(snapshot.points)].mean(1, keepdim=True))
        if len(_known) > _REMEMBERED:
            _known.popitem(last=False)
    _known.move_to_end(key)
    return _known[key]
