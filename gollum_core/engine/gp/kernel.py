"""The default kernel: Matérn-5/2 on a weighted sum of distances, plus a part for each parameter."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from gollum_core.engine.gp.distances import Term
from gollum_core.engine.gp.knowledge import Knowledge
from gollum_core.engine.gp.level_sums import LevelSums
from gollum_core.engine.gp.point_kernel import PointKernel
from gollum_core.engine.gp.priors import KernelScales
from gollum_core.utils.grouping import grouped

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


def _grouped(terms: Sequence[Term]) -> list[list[int]]:
    """The places of each parameter's terms, and then of each line that names several, alone.

    A parameter's own terms come after its lines', so a group's last tells all its levels apart.
    """
    by_owner = grouped((term.parameter, place) for place, term in enumerate(terms))
    joined = by_owner.pop(None, [])
    return [own for _, own in sorted(by_owner.items())] + [[place] for place in joined]


class _Share(NamedTuple):
    """One group's hyperparameters, for a batch of kernels."""

    weights: Tensor
    """In the joint part and in its own, as batch × 2 × terms."""
    variance: Tensor
    """Of its own part, which is 0 for a line that names several parameters."""

    def added(self, distances: Tensor) -> Tensor:
        """What it adds to the joint part's squared distance, and to the covariance.

        Its terms' distances are … × terms × a × b, and the result is batch × 2 × a × b.
        """
        joint, own = (self.weights @ distances.flatten(-2)).unbind(1)
        added = torch.stack([joint, self.variance[:, None] * torch.exp(-own)], 1)
        return added.view(*added.shape[:2], *distances.shape[-2:])


def _shares(groups: Sequence[list[int]], weights: Tensor, variances: Tensor) -> list[_Share]:
    # A term has a weight in the joint part, and in one other at most.
    weights = torch.stack([weights[:, 0], weights[:, 1:].sum(1)], 1)
    by_group = torch.split(weights[..., list(chain(*groups))], list(map(len, groups)), -1)
    own_variances = pad(variances[:, 1:], (0, 1 + len(groups) - variances.shape[1]))
    return list(map(_Share, by_group, own_variances.unbind(1)))


class TrainingCovariances:
    """The kernel among a few hundred points, in single precision and with a gradient."""

    def __init__(self, terms: Sequence[Term], points: Tensor) -> None:
        self._groups = _grouped(terms)
        self._codes: list[Tensor] = []
        self.examples: dict[int, Tensor] = {}
        """By a term's place, one of the points for each level of its group."""
        for places in self._groups:
            levels, codes = torch.unique(terms[places[-1]].codes[points], return_inverse=True)
            self._codes.append(codes)
            self.examples |= dict.fromkeys(places, levels.scatter(0, codes, points))
        self._distances = [
            term.between(self.examples[place], self.examples[place]).float()[None]
            for place, term in enumerate(terms)
        ]

    def of(self, weights: Tensor, variances: Tensor, moved: Sequence[Tensor] = ()) -> Tensor:
        """As batch × points × points, for a batch of `KernelScales` or of `moved` distances.

        Those stand in for the first terms', each as batch × examples × examples.
        """
        distances, variances = [*moved, *self._distances[len(moved) :]], variances.float()
        shares = _shares(self._groups, weights.float(), variances)
        batch, tables = len(moved[0]) if moved else 1, []
        for places, share in zip(self._groups, shares, strict=True):
            stacked = torch.stack([distances[place].expand(batch, -1, -1) for place in places], 1)
            tables.append(share.added(stacked))
        joint, own = LevelSums(tables, self._codes).at(torch.stack(self._codes, 1)).unbind(1)
        return torch.addcmul(own, variances[:, :1, None], matern(joint))


class _Group(NamedTuple):
    terms: list[Term]
    share: _Share
    table: Tensor | None
    """What it adds for each pair of its levels, unless they are too many."""

    def between(self, first: Tensor, second: Tensor, members: int) -> Tensor:
        share = _Share(*(each[:members] for each in self.share))
        return share.added(term_distances(self.terms, first, second))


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
        variances = self.settled[1][:members, :1, None]
        covariances = variances.new_empty(members, len(first), len(second))
        if not covariances.numel():
            return covariances
        tables = [group.table[:members] for group in self._groups if group.table is not None]
        codes = [group.terms[-1].codes for group in self._groups if group.table is not None]
        rest = [group for group in self._groups if group.table is None]
        if tables:
            sums = LevelSums(tables, [each[second] for each in codes])
            levels = torch.stack([each[first] for each in codes], 1)
        # In pieces that fit the processor's cache.
        size = max(256 if rest else 16, 50_000 // (members * len(second)))
        for start in range(0, len(first), size):
            span = slice(start, start + size)
            piece = covariances[:, span]
            added = (
                sums.at(levels[span]) if tables else piece.new_zeros(members, 2, *piece[0].shape)
            )
            for group in rest:
                added += group.between(first[span], second, members)
            torch.addcmul(added[:, 1], matern(added[:, 0]), variances, out=piece)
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
    def _groups(self) -> list[_Group]:
        groups, found = _grouped(self.terms), []
        for places, share in zip(groups, _shares(groups, *self.settled), strict=True):
            terms, table = [self.terms[place] for place in places], None
            codes, count = terms[-1].codes, len(terms[-1].features)
            if count <= _MOST_TABLED and terms[-1].kind != "range":
                examples = codes.new_zeros(count).scatter(0, codes, torch.arange(len(codes)))
                table = share.added(term_distances(terms, examples, examples))
            found.append(_Group(terms, share, table))
        return found
