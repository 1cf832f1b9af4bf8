"""The ways in which two experiments can differ, each as a squared distance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.records.setup import Span
from gollum_core.chemistry.structures import fingerprints, properties

Kind = Literal[
    "text",
    "number text",
    "identity",
    "number identity",
    "number",
    "range",
    "structure",
    "properties",
]
IDENTITIES = ("identity", "number identity")

MAX_IDENTITY_LEVELS = 100
NUMBER_SCALE = 6.0
_TABLE_LEVELS = 100
_FURTHEST = 3.0
_LOG_SPAN = 20
_BELOW_LOWEST = 3
"""Among logarithms, 0 stands in as so many times less than the lowest amount."""


@dataclass(frozen=True)
class Term:
    """A distance between levels, and the level of each point."""

    kind: Kind
    parameter: int | None
    """None for a template line that names several parameters."""
    codes: Tensor
    features: Tensor
    """Levels × width."""
    known: int
    """How many levels, from the first, are the campaign's own."""
    scale: float = 1.0

    def between(self, first: Tensor, second: Tensor) -> Tensor:
        """Squared distances as first × second. By kind: 0 or 1, Tanimoto, or |a - b|²."""
        a, b = self.codes[first], self.codes[second]
        if self.kind == "range":
            return (self.features[a] - self.features[b].T).square()
        if len(self.features) <= _TABLE_LEVELS:
            return self._table[:, b].index_select(0, a)
        a, rows = torch.unique(a, return_inverse=True)
        b, columns = torch.unique(b, return_inverse=True)
        return self._between_levels(a, b).index_select(1, columns).index_select(0, rows)

    @cached_property
    def _table(self) -> Tensor:
        levels = torch.arange(len(self.features))
        return self._between_levels(levels, levels)

    @cached_property
    def _norms(self) -> Tensor:
        return torch.einsum("ij,ij->i", self.features, self.features).double()

    def _between_levels(self, first: Tensor, second: Tensor) -> Tensor:
        different = first[:, None] != second
        if self.kind in IDENTITIES:
            return different.double()
        distance = self._by_features(first, second)
        if self.kind == "structure":
            drawn = self._norms[first, None] * self._norms[second] > 0
            if not drawn.all():
                apart = self._from_centre[first, None] + self._from_centre[second]
                distance = torch.where(drawn, distance, apart)
        return distance * different

    def _by_features(self, first: Tensor, second: Tensor) -> Tensor:
        # Fingerprints are small whole numbers, so single precision is exact for them.
        products = (self.features[first] @ self.features[second].T).double()
        a, b = self._norms[first, None], self._norms[second]
        distance = (a + b - 2 * products).clamp_min(0)
        if self.kind == "structure":
            return self.scale * distance / (a + b - products).clamp_min(1)
        return distance

    @cached_property
    def _typical(self) -> Tensor:
        """Up to 300 of the campaign's own levels that have a structure."""
        levels = self._norms[: self.known].nonzero()[:, 0]
        return levels[:: 1 + len(levels) // 300]

    @cached_property
    def _from_centre(self) -> Tensor:
        """Each level's squared distance from the mean of the structures.

        One without a structure lies as far from it as the others do, in a direction of its own.
        A fixed distance to all others would fit in no space, and break the kernel.
        """
        if not len(self._typical):
            return torch.full_like(self._norms, 0.5)
        means = self._by_features(torch.arange(len(self.features)), self._typical).mean(1)
        return torch.where(self._norms > 0, means - means[self._typical].mean() / 2, 0.5)


@dataclass(frozen=True)
class Levels:
    """A parameter's own levels followed by any new ones, and the level of each point."""

    names: list[str]
    codes: Tensor
    smiles: list[str]
    numbers: list[float | None] | None
    """None unless they are amounts."""
    known: int
    """How many are its own. They set the scales, so a new level changes no other's features."""
    drawn: bool
    """Whether two of those or more have a structure."""
    recurring: bool
    """Whether being the same level says more than being a close one."""
    span: Span | None = None

    def followed_by(self, parameter: Parameter, used: Sequence[str]) -> "Levels":
        """With further points, which have these levels."""
        position = {level: code for code, level in enumerate(self.names)}
        new = [level for level in dict.fromkeys(used) if level not in position]
        position |= {level: code for code, level in enumerate(new, len(position))}
        codes = torch.from_numpy(np.array([position[level] for level in used], dtype=np.int64))
        return replace(
            self,
            names=self.names + new,
            codes=torch.cat([self.codes, codes]),
            smiles=self.smiles + _structures(parameter, new),
            numbers=self.numbers and self.numbers + list(map(parameter.number, new)),
        )

    def amounts(self) -> Tensor:
        """A column of the numbers or their logarithms, with the parameter's own range as 0 to 1."""
        numbers = self.numbers or []
        if self.span:
            known = [self.span.lowest, self.span.highest]
            floor = self.span.lowest / _BELOW_LOWEST if self.span.over_decades else None
        else:
            known = [number for number in numbers[: self.known] if number is not None]
            floor = _log_series_floor(known)
        if floor:
            numbers = [None if each is None else math.log(max(each, floor)) for each in numbers]
            known = [math.log(max(number, floor)) for number in known]
        low, width = min(known), (max(known) - min(known)) or 1.0
        scaled = [0.5 if number is None else (number - low) / width for number in numbers]
        return torch.tensor(scaled, dtype=torch.float64)[:, None]


def squared_distances(features: Tensor) -> Tensor:
    """Between the rows of each matrix of a batch."""
    products = features @ features.mT
    norms = products.diagonal(dim1=1, dim2=2)
    return (norms[:, None] + norms[..., None] - 2 * products).clamp_min(0)


def levels_of(parameter: Parameter, index: int, points: Sequence[Conditions]) -> Levels:
    own = Levels(
        list(parameter.levels),
        torch.empty(0, dtype=torch.long),
        _structures(parameter, parameter.levels),
        list(map(parameter.number, parameter.levels)) if parameter.numeric else None,
        known=len(parameter.levels),
        drawn=len(parameter.smiles) > 1,
        recurring=len(parameter.levels) <= MAX_IDENTITY_LEVELS and not parameter.measured,
        span=parameter.span,
    )
    return own.followed_by(parameter, [point[index] for point in points])


def _structures(parameter: Parameter, names: Sequence[str]) -> list[str]:
    own = bool(names) and all(level == smiles for level, smiles in parameter.smiles.items())
    return [parameter.structure(name) or (name if own else "") for name in names]


def parameter_terms(levels: Sequence[Levels]) -> list[Term]:
    return [term for index, own in enumerate(levels) for term in terms_of(index, own)]


def terms_of(index: int, levels: Levels) -> list[Term]:
    """A parameter's: same level or not, and difference in amount, structure and properties."""
    if levels.span:
        return [Term("range", index, levels.codes, _features("range", levels), levels.known)]
    kinds: list[Kind] = []
    if levels.numbers:
        kinds.append("number")
    if levels.drawn:
        kinds += ["structure", "properties"]
    if not kinds or levels.recurring:
        kinds.append("number identity" if levels.numbers else "identity")
    terms = [Term(k, index, levels.codes, _features(k, levels), levels.known) for k in kinds]
    return [replace(t, scale=1 / _mean_distance(t)) if t.kind == "structure" else t for t in terms]


def extended_terms(terms: Sequence[Term], levels: Sequence[Levels]) -> list[Term]:
    """The parameters' terms for these `levels`, which go on from theirs."""
    extended = []
    for term in terms:
        assert term.parameter is not None
        own, features = levels[term.parameter], term.features
        if len(own.names) > len(features):
            features = _features(term.kind, own)
        extended.append(replace(term, codes=own.codes, features=features))
    return extended


def _features(kind: Kind, levels: Levels) -> Tensor:
    if kind in ("number", "range"):
        return levels.amounts() * math.sqrt(NUMBER_SCALE)
    if kind == "structure":
        return torch.from_numpy(fingerprints(levels.smiles)).float()
    if kind == "properties":
        return _properties(levels.smiles, levels.known)
    return torch.empty(len(levels.names), 0)


def _log_series_floor(numbers: Sequence[float]) -> float | None:
    """For amounts that span decades and are more even as logarithms: what 0 stands in as."""
    positive = sorted({number for number in numbers if number > 0})
    if min(numbers) < 0 or len(positive) < 3 or positive[-1] < _LOG_SPAN * positive[0]:
        return None
    low, middle, high = positive[0], median(positive), positive[-1]
    off_centre = abs((middle - low) / (high - low) - 0.5)
    off_centre_in_logs = abs(math.log(middle / low) / math.log(high / low) - 0.5)
    return low / _BELOW_LOWEST if off_centre_in_logs < off_centre / 2 else None


def _properties(smiles: Sequence[str], known: int) -> Tensor:
    """Standard scores, scaled to a mean squared distance of 1. What cannot be computed is 0."""
    values = torch.from_numpy(properties(smiles))
    centred = values - values[:known].nanmean(0)
    std = centred[:known].square().nanmean(0).sqrt()
    scores = torch.where(std > 1e-9, centred / std, 0).nan_to_num(0)
    scores = scores.clamp(-_FURTHEST, _FURTHEST)
    total = 2 * float(scores[:known].var(0).sum()) if known > 1 else 0
    return scores / math.sqrt(total or 1.0)


def _mean_distance(term: Term) -> float:
    levels = term._typical
    total = float(term._between_levels(levels, levels).sum())
    return total / (len(levels) * (len(levels) - 1)) if total else 1.0
