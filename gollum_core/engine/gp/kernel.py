"""The default kernel: Matérn-5/2 on a weighted sum of distances, plus a part for each parameter."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from gollum_core.engine.gp.distances import Term
from gollum_core.engine.gp.knowledge import Knowledge
from gollum_core.engine.gp.point_kernel import PointKernel
from gollum_core.engine.gp.priors import KernelScales

_MOST_TABLED = 300


def term_distances(terms: Sequence[Term], first: Tensor, second: Tensor) -> Tensor:
    """Each term's squared distances, as terms × first × second."""
    return torch.stack([term.between(first, second) for term in terms])


def matern(squared_distances: Tensor) -> Tensor:
    """Matérn-5/2: (1 + r + r²/3) exp(-r), with r = √5 times the distance in lengthscales.

    GPyTorch's takes coordinates, and Tanimoto distances have none.
    """
    squared = 5 * squared_distances
    r = (squared + 1e-20).sqrt()
    return torch.add(1 + r, squared, alpha=1 / 3) * torch.exp(-r)


def combined(weighted: Tensor, variances: Tensor) -> Tensor:
    """The covariance, from each part's weighted sum of distances, as batch × parts × a × b."""
    joint, own = weighted.split([1, weighted.shape[1] - 1], 1)  # type: ignore[no-untyped-call]
    parts = variances[:, None, 1:] @ torch.exp(-own).flatten(2)
    return torch.addcmul(parts.view(joint.shape), variances[:, :1, None, None], matern(joint))[:, 0]


class _Table(NamedTuple):
    """What one parameter adds, as members × levels × levels."""

    terms: list[int]
    codes: Tensor
    joint: Tensor
    """To the joint part's squared distance."""
    own: Tensor
    """To the covariance."""


class ConditionsKernel(PointKernel):
    """k = s₀ Matérn(Σₜ w₀ₜ dₜ) + Σₚ sₚ exp(-Σₜ wₚₜ dₜ), over terms t and parameters p.

    dₜ is a term's squared distance, so a weight w is one over a squared lengthscale. The first
    part is the joint one, and each other a parameter's own. Any `knowledge` scales that, and adds
    to it.
    """

    def __init__(
        self, terms: Sequence[Term], scales: KernelScales, knowledge: Knowledge | None = None
    ) -> None:
        super().__init__(len(scales.relevance))
        self.terms, self.scales, self.knowledge = terms, scales, knowledge

    @cached_property
    def settled(self) -> tuple[Tensor, Tensor]:
        """The weights and the parts' variances, once training is over."""
        weights, variances = self.scales()
        return weights.detach(), variances.detach()

    def variances(self, points: Tensor) -> Tensor:
        plain = self.settled[1].sum(1, keepdim=True).expand(-1, len(points))
        if self.knowledge is None:
            return plain
        return self.knowledge.variances(plain, self.scales.known.detach(), points)

    def informed(self, plain: Tensor, first: Tensor, second: Tensor, members: int) -> Tensor:
        """These covariances, with the knowledge."""
        if self.knowledge is None:
            return plain
        return self.knowledge.covariances(
            plain, self.scales.known.detach()[:members], first, second
        )

    def covariances(self, first: Tensor, second: Tensor, members: int) -> Tensor:
        """Parameters with few levels are looked up, and all other terms worked out."""
        weights, variances = (each[:members] for each in self.settled)
        tables, rest = self._tables, self._untabled
        terms, weights = [self.terms[i] for i in rest], weights[..., rest]
        parts = [0, *(1 + weights[0, 1:].any(1).nonzero()[:, 0]).tolist()]
        columns = [
            (t.codes, t.joint[:members, :, t.codes[second]], t.own[:members, :, t.codes[second]])
            for t in tables
        ]
        covariances = weights.new_empty(members, len(first), len(second))
        # In pieces that fit the processor's cache.
        size = max(256 if terms else 16, 50_000 // max(1, members * len(second)))
        for rows, piece in zip(first.split(size), covariances.split(size, 1), strict=True):  # type: ignore[no-untyped-call]
            joint, own = weights.new_zeros(2, *piece.shape)
            for codes, to_joint, to_own in columns:
                joint += to_joint.index_select(1, codes[rows])
                own += to_own.index_select(1, codes[rows])
            if terms:
                weighted = torch.tensordot(
                    weights[:, parts], term_distances(terms, rows, second), 1
                )
                joint += weighted[:, 0]
                own += (variances[:, parts[1:], None, None] * torch.exp(-weighted[:, 1:])).sum(1)
            torch.addcmul(own, matern(joint), variances[:, :1, None], out=piece)
        return self.informed(covariances, first, second, members)

    def map_distances(self, first: Tensor, second: Tensor) -> Tensor:
        """k(x, x) + k(x', x') - 2 k(x, x')."""
        distances = self.covariance(first, second).mul_(-2).add_(self.variances(second)[0])
        return distances.add_(self.variances(first)[0, :, None]).clamp_min_(0)

    def latent_distances(self, points: Tensor) -> Tensor:
        total = torch.zeros(len(points), len(points), dtype=torch.float64)
        for weight, term in zip(self.settled[0][0, 0], self.terms, strict=True):
            total.add_(term.between(points, points), alpha=float(weight))
        return total

    @cached_property
    def _tables(self) -> list[_Table]:
        (weights, variances), tables = self.settled, []
        for part, owned in enumerate(self.scales.owned, start=1):
            places = owned.nonzero()[:, 0].tolist()
            terms = [self.terms[place] for place in places]
            # A parameter's own terms come after its lines', and tell all of its levels apart.
            codes, count = terms[-1].codes, len(terms[-1].features)
            if count <= _MOST_TABLED and terms[-1].kind != "range":
                examples = codes.new_zeros(count).scatter(0, codes, torch.arange(len(codes)))
                distances = term_distances(terms, examples, examples)
                weighted = torch.tensordot(weights[:, [0, part]][..., places], distances, 1)
                own = variances[:, part, None, None] * torch.exp(-weighted[:, 1])
                tables.append(_Table(places, codes, weighted[:, 0], own))
        return tables

    @cached_property
    def _untabled(self) -> list[int]:
        tabled = {place for table in self._tables for place in table.terms}
        return [place for place in range(len(self.terms)) if place not in tabled]
