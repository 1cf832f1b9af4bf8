"""The default kernel: Matérn-5/2 on a weighted sum of distances, plus a part for each parameter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from gollum_core.engine.gp.distances import Term
from gollum_core.engine.gp.posterior import matern

_MOST_TABLED = 300


def term_distances(terms: Sequence[Term], first: Tensor, second: Tensor) -> Tensor:
    """Each term's squared distances, as terms × first × second."""
    return torch.stack([term.between(first, second) for term in terms])


class _Table(NamedTuple):
    """What one parameter adds, for each pair of its levels."""

    members: list[int]
    codes: Tensor
    joint: Tensor
    """To the joint part's squared distance."""
    own: Tensor
    """To the covariance."""


@dataclass(frozen=True)
class ConditionsKernel:
    """k = s₀ Matérn(Σₜ w₀ₜ dₜ) + Σₚ sₚ exp(-Σₜ wₚₜ dₜ), over terms t and parameters p.

    dₜ is a term's squared distance, so a weight w is one over a squared lengthscale.
    """

    terms: Sequence[Term]
    weights: Tensor
    """Parts × terms. The first part is the joint one, and each other a parameter's own."""
    outputscales: Tensor
    """The variance s of each part."""

    @property
    def variance(self) -> Tensor:
        return self.outputscales.sum()

    def covariance(self, first: Tensor, second: Tensor) -> Tensor:
        """Parameters with few levels are looked up, and all other terms worked out."""
        tables, rest = self._tables, self._untabled
        terms, weights = [self.terms[i] for i in rest], self.weights[:, rest]
        parts = [part for part in range(1, len(weights)) if weights[part].any()]
        columns = [
            (t.codes, t.joint[:, t.codes[second]], t.own[:, t.codes[second]]) for t in tables
        ]
        pieces = []
        # In pieces that fit the processor's cache.
        for rows in torch.split(first, max(256 if terms else 16, 50_000 // max(1, len(second)))):
            joint, own = torch.zeros(2, len(rows), len(second), dtype=torch.float64)
            for codes, to_joint, to_own in columns:
                joint += to_joint.index_select(0, codes[rows])
                own += to_own.index_select(0, codes[rows])
            if terms:
                distances = term_distances(terms, rows, second)
                weighted = torch.tensordot(weights[[0, *parts]], distances, 1)
                joint += weighted[0]
                own += torch.tensordot(self.outputscales[parts], torch.exp(-weighted[1:]), 1)
            pieces.append(own.addcmul_(matern(joint), self.outputscales[0]))
        return torch.cat(pieces)

    def map_distances(self, first: Tensor, second: Tensor) -> Tensor:
        """2 k(x, x) - 2 k(x, x')."""
        return self.covariance(first, second).sub_(self.variance).mul_(-2).clamp_min_(0)

    @cached_property
    def _tables(self) -> list[_Table]:
        tables = []
        for part in range(1, len(self.weights)):
            members = self.weights[part].nonzero()[:, 0].tolist()
            terms = [self.terms[member] for member in members]
            # A parameter's own terms come after its lines', and tell all of its levels apart.
            codes, count = terms[-1].codes, len(terms[-1].features)
            if count <= _MOST_TABLED:
                examples = codes.new_zeros(count).scatter(0, codes, torch.arange(len(codes)))
                distances = term_distances(terms, examples, examples)
                joint, own = torch.tensordot(self.weights[[0, part]][:, members], distances, 1)
                own = self.outputscales[part] * torch.exp(-own)
                tables.append(_Table(members, codes, joint, own))
        return tables

    @cached_property
    def _untabled(self) -> list[int]:
        tabled = {member for table in self._tables for member in table.members}
        return [index for index in range(len(self.terms)) if index not in tabled]

    def combine(self, weighted: Tensor) -> Tensor:
        """The covariance, from each part's weighted sum of distances, as parts × any shape."""
        own: Tensor = torch.tensordot(self.outputscales[1:], torch.exp(-weighted[1:]), 1)
        return self.outputscales[0] * matern(weighted[0]) + own

    def latent_distances(self, points: Tensor) -> Tensor:
        total = torch.zeros(len(points), len(points), dtype=torch.float64)
        for weight, term in zip(self.weights[0], self.terms, strict=True):
            total.add_(term.between(points, points), alpha=float(weight))
        return total
