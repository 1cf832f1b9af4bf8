"""A spread-out batch, for when there is nothing to learn from yet."""

import torch
from torch import Tensor

from gollum_core.engine.acquisition.batch import Admits
from gollum_core.engine.methods.base import Features


def spread_out(
    features: Features, running: list[int], candidates: Tensor, size: int, admits: Admits | None
) -> list[int]:
    """Each pick has the levels used least so far and, among those, the least Σ k(x, earlier)²."""
    kernel, levels = features.prior_kernel(), features.codes
    uses = torch.zeros(len(candidates), dtype=torch.float64)
    similarity = torch.zeros_like(uses)

    def count(point: int) -> None:
        uses.add_((levels[candidates] == levels[point]).sum(1))
        similarity.add_(kernel.covariance(candidates, torch.tensor([point]))[:, 0].square())

    measured = features.indices(features.snapshot.measured)
    for point in sorted({*measured.tolist(), *running}):
        count(point)
    picks: list[int] = []
    while len(picks) < size and uses.isfinite().any():
        row = int(similarity.masked_fill(uses > uses.min(), torch.inf).argmin())
        picks.append(int(candidates[row]))
        count(picks[-1])
        uses[row] = torch.inf
        if admits:
            uses[~admits(candidates, picks)] = torch.inf
    return picks
