"""What each parameter and level does, and what is left to gain, read off draws of the posterior."""

import math
from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from gollum_core.campaign.levels.groups import groups_of
from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.state import Prediction
from gollum_core.engine.analysis.even_design import tied_amounts
from gollum_core.engine.methods.base import Features
from gollum_core.engine.methods.fit import Fit
from gollum_core.outputs import Effect, Influence, Share

_MOST_POINTS, _MOST_FURTHER = 1_500, 300
_CONTENDERS = 300
_DRAWS = 400
_RIDGE = 0.01
_SURE = 0.99
"""The share of the draws that have to agree on a level's direction for it to be clear."""


def influences(
    features: Features, fit: Fit, design: Sequence[Conditions]
) -> tuple[list[Influence], Share]:
    """Each draw over the design is split into a part for each parameter, and a rest.

    The split is by least squares, so a level is not credited with the company that it keeps.
    With Z the points × levels indicators, the levels' effects are Zᵀ (Z Zᵀ + ridge)⁻¹ draws.
    """
    snapshot, rows = features.snapshot, _sample(features.snapshot, design)
    draws = fit.draws(features.indices(rows), _DRAWS, snapshot.settings.seed)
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
    gram = torch.stack([code[:, None] == code for code in codes]).sum(0).double()
    gram.diagonal().add_(_RIDGE)
    factor = torch.linalg.cholesky(gram)

    def split(values: Tensor) -> list[Tensor]:
        weights = torch.cholesky_solve(values, factor)
        return [
            values.new_zeros(len(own), _DRAWS).index_add(0, code, weights)
            for own, code in zip(names, codes, strict=True)
        ]

    parts = [size[code] for size, code in zip(split(draws), codes, strict=True)]
    parts.append(draws - sum(parts))
    variances = torch.stack([part.var(0, correction=0) for part in parts])
    totals = variances.sum(0).clamp_min(1e-300)
    shown = torch.stack([part.mean(1).var(correction=0) for part in parts]) / totals.mean()
    most = torch.maximum(shown, (variances / totals).quantile(0.95, dim=1))
    *shares, rest = map(Share, (100 * shown).tolist(), (100 * most).tolist())
    sizes = split(draws + _leakage(parts[-1], list(map(len, names)), snapshot.settings.seed))

    found, tied = [], tied_amounts(snapshot.parameters, rows)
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
        found.append(Influence(parameter.name, shares[index], effects, tied[index]))
    return sorted(found, key=lambda each: -each.share.shown), rest


def headroom(fit: Fit, points: Tensor, best: float, seed: int) -> Prediction:
    """How much better than `best` the best of these is, its noise aside."""
    goal = fit.aim.goal
    chances = fit.predictive(points).chances_between(*goal.better_than(best))
    points = points[chances.argsort(descending=True, stable=True)[:_CONTENDERS]]
    draws = fit.draws(points, _DRAWS, seed)
    merits = goal.sign * draws if goal.target is None else -(draws - goal.target).abs()
    return _summaries((merits.amax(0, keepdim=True) - goal.merit(best)).clamp_min(0))[0]


def _leakage(rest: Tensor, sizes: Sequence[int], seed: int) -> Tensor:
    """Noise as large as the rest, which leaks into the parts as far as combinations are missing."""
    missing = max(0, 1 - len(rest) / math.prod(sizes))
    free = max(1, len(rest) - sum(sizes) + len(sizes) - 1)
    z = torch.randn(rest.shape, generator=torch.Generator().manual_seed(seed), dtype=rest.dtype)
    return z * (missing * rest.square().sum(0) / free).sqrt()


def _sample(snapshot: Snapshot, design: Sequence[Conditions]) -> list[Conditions]:
    """The design's first points and, of a library, further ones with the levels that were tried."""
    rows = list(dict.fromkeys(design))
    first = rows[:_MOST_POINTS]
    lacking = {
        index: {row[index] for row in snapshot.measured} - {row[index] for row in first}
        for index, parameter in enumerate(snapshot.parameters)
        if not parameter.numeric
    }
    further = []
    for row in rows[_MOST_POINTS:]:
        if any(row[index] in own for index, own in lacking.items()):
            further.append(row)
            for index, own in lacking.items():
                own.discard(row[index])
    return first + further[:_MOST_FURTHER]


def _summaries(draws: Tensor) -> list[Prediction]:
    """The median and the central 90% of each row."""
    quantiles = draws.quantile(draws.new_tensor([0.5, 0.05, 0.95]), dim=1)
    return [Prediction(*row) for row in quantiles.T.tolist()]
