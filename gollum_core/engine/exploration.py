"""A spread-out batch, for when there is nothing to learn from yet."""

from collections.abc import Sequence

import torch

from gollum_core.campaign.parameters import Conditions
from gollum_core.engine.fitting import Features


def spread_out(features: Features, candidates: Sequence[Conditions], size: int) -> list[Conditions]:
    """Each pick has the levels used least so far and, among those, is least like earlier runs."""
    snapshot = features.snapshot
    kernel = features.prior_kernel()
    points = features.indices(candidates)
    codes = [{level: code for code, level in enumerate(p.levels)} for p in snapshot.parameters]

    def encode(row: Conditions) -> list[int]:
        return [code[level] for code, level in zip(codes, row, strict=True)]

    levels = torch.tensor(list(map(encode, candidates)))
    uses = torch.zeros(len(candidates), dtype=torch.float64)
    likeness = torch.zeros_like(uses)

    def count(run: Conditions) -> None:
        uses.add_((levels == torch.tensor(encode(run))).sum(1))
        likeness.add_(kernel.covariance(points, features.indices([run]))[:, 0].square())

    for run in sorted({*snapshot.measured, *snapshot.running}):
        count(run)
    picks = []
    for _ in range(min(size, len(candidates))):
        row = int(likeness.masked_fill(uses > uses.min(), torch.inf).argmin())
        picks.append(candidates[row])
        count(candidates[row])
        uses[row] = torch.inf
    return picks
