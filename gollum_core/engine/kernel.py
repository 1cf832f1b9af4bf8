"""The default kernel: Matérn-5/2 on a weighted sum of distances, plus a part for each parameter."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from gollum_core.engine.process import matern
from gollum_core.engine.terms import Term


def distances(terms: Sequence[Term], first: Tensor, second: Tensor) -> Tensor:
    """Each term's squared distances, as terms × first × second."""
    return torch.stack([term.between(first, second) for term in terms])


@dataclass(frozen=True)
class ConditionsKernel:
    terms: Sequence[Term]
    weights: Tensor
    """One column a term. The first row is the joint part's, and each other a parameter's own."""
    scales: Tensor
    """The variance of each part, in the same order."""

    @property
    def variance(self) -> Tensor:
        return self.scales.sum()

    def covariance(self, first: Tensor, second: Tensor) -> Tensor:
        # In pieces that fit the processor's cache.
        rows = max(256, 400_000 // (len(second) * len(self.terms)))
        pieces = (distances(self.terms, part, second) for part in torch.split(first, rows))
        return torch.cat([self.combine(torch.tensordot(self.weights, d, 1)) for d in pieces])

    def combine(self, weighted: Tensor) -> Tensor:
        """The covariance, from each part's weighted distances along the first dimension."""
        own: Tensor = torch.tensordot(self.scales[1:], torch.exp(-weighted[1:]), 1)
        return self.scales[0] * matern(weighted[0]) + own

    def squared_distances(self, points: Tensor) -> Tensor:
        total = torch.zeros(len(points), len(points), dtype=torch.float64)
        for weight, term in zip(self.weights[0], self.terms, strict=True):
            total.add_(term.between(points, points), alpha=float(weight))
        return total
