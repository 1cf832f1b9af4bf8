"""What each parameter and level does, and what is left to gain, read off draws of the posterior."""

import random
from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from gollum_core.campaign.groups import groups_of
from gollum_core.campaign.parameters import Conditions
from gollum_core.campaign.records import Prediction
from gollum_core.engine.findings import Effect, Influence, Share
from gollum_core.engine.fitting import Features, Fit

_MOST_POINTS = 1_500
_CONTENDERS = 300
_DRAWS = 400
_RIDGE = 0.01
_SURE = 0.99
"""The share of the draws that have to agree on a level's direction for it to be clear."""


def influences(features: Features, fit: Fit) -> tuple[list[Influence], Share]:
    """Each draw is split into a part for each parameter and a rest, whose share comes second.

    The split is by least squares, so a level is not credited with the company that it keeps.
    """
    snapshot, rows = fit.snapshot, _sample(fit)
    draws = fit.draws(features.indices(rows), _DRAWS)
    draws = draws - draws.mean(0)
    groups = [
        groups_of(parameter, (row[index] for row in rows))
        for index, parameter in enumerate(snapshot.parameters)
    ]
    names, codes = [], []
    for index, group in enumerate(groups):
        present = {group[row[index]] for row in rows}
        names.append([name for name in dict.fromkeys(group.values()) if name in present])
        place = {name: code for code, name in enumerate(names[-1])}
        codes.append(torch.tensor([place[group[row[index]]] for row in rows]))
    shared = torch.stack([code[:, None] == code for code in codes]).sum(0).double()
    shared.diagonal().add_(_RIDGE)
    weights = torch.cholesky_solve(draws, torch.linalg.cholesky(shared))
    sizes = [
        draws.new_zeros(len(own), _DRAWS).index_add(0, code, weights)
        for own, code in zip(names, codes, strict=True)
    ]
    parts = [size[code] for size, code in zip(sizes, codes, strict=True)]
    parts.append(draws - sum(parts))
    variances = torch.stack([part.var(0, correction=0) for part in parts])
    totals = variances.sum(0).clamp_min(1e-300)
    shown = torch.stack([part.mean(1).var(correction=0) for part in parts]) / totals.mean()
    most = torch.maximum(shown, (variances / totals).quantile(0.95, dim=1))
    *shares, rest = map(Share, (100 * shown).tolist(), (100 * most).tolist())

    found = []
    for index, parameter in enumerate(snapshot.parameters):
        size = sizes[index] - sizes[index].mean(0)
        results = Counter(groups[index][row[index]] for row in snapshot.measured)
        agreement = torch.maximum((size > 0).sum(1), (size < 0).sum(1)) / _DRAWS
        effects = [
            Effect(name, summary, results[name] > 0 and agreed >= _SURE, results[name])
            for name, summary, agreed in zip(
                names[index], _summaries(size), agreement.tolist(), strict=True
            )
        ]
        found.append(Influence(parameter.name, shares[index], effects))
    return sorted(found, key=lambda each: -each.share.shown), rest


def headroom(features: Features, fit: Fit, rows: Sequence[Conditions], best: float) -> Prediction:
    """How much better than `best` the best of these is, its noise aside."""
    goal, points = fit.snapshot.goal, features.indices(rows)
    chances = fit.about(points).chances_between(*goal.better_than(best))
    points = points[chances.argsort(descending=True, stable=True)[:_CONTENDERS]]
    draws = fit.draws(points, _DRAWS)
    merits = goal.sign * draws if goal.target is None else -(draws - goal.target).abs()
    return _summaries((merits.amax(0, keepdim=True) - goal.merit(best)).clamp_min(0))[0]


def _sample(fit: Fit) -> list[Conditions]:
    """All points or, of many, up to a third measured ones and the rest at random."""
    snapshot, generator = fit.snapshot, random.Random(fit.snapshot.seed)
    measured = sorted(set(snapshot.measured))
    others = sorted({*snapshot.candidates, *snapshot.running} - set(measured))
    room = max(_MOST_POINTS // 3, _MOST_POINTS - len(others))
    measured = generator.sample(measured, min(len(measured), room))
    return measured + generator.sample(others, min(len(others), _MOST_POINTS - len(measured)))


def _summaries(draws: Tensor) -> list[Prediction]:
    """The median and the central 90% of each row."""
    quantiles = draws.quantile(draws.new_tensor([0.5, 0.05, 0.95]), dim=1)
    return [Prediction(*row) for row in quantiles.T.tolist()]
