"""A spread-out batch, for when there is nothing to learn from yet."""

import torch
from torch import Tensor

from gollum_core.engine.acquisition.batch import Admits
from gollum_core.engine.methods.base import Features


def spread_out(
    features: Features, running: Tensor, candidates: Tensor, size: int, admits: Admits | None
) -> list[int]:
    """Each pick has the levels used least so far and, among those, is least like earlier runs."""
    kernel, levels = features.prior_kernel(), features.codes
    uses = torch.zeros(len(candidates), dtype=torch.float64)
    likeness = torch.zeros_like(uses)

    def count(point: int) -> None:
        uses.add_((levels[candidates] == levels[point]).sum(1))
        likeness.add_(kernel.covariance(candidates, torch.tensor([point]))[:, 0].square())

    for point in sorted(
        {*features.indices(features.snapshot.measured).tolist(), *running.tolist()}
    ):
        count(point)
    picks: list[int] = []
    while len(picks) < size and uses.isfinite().any():
        row = int(likeness.masked_fill(uses > uses.min(), torch.inf).argmin())
        picks.append(int(candidates[row]))
        count(picks[-1])
        uses[row] = torch.inf
        if admits:
            uses[~admits(candidates, picks)] = torch.inf
    return picks
