"""The ways in which two experiments can differ, each as a squared distance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import torch
from torch import Tensor

from gollum_core.campaign.parameters import Conditions, Parameter
from gollum_core.campaign.structures import fingerprints

Kind = Literal["text", "identity", "number", "structure"]

_MAX_IDENTITY_LEVELS = 100
_NUMBER_SCALE = 6.0
_TABLE_LEVELS = 1_000


@dataclass(frozen=True)
class Term:
    """A distance between levels, and the level of each point."""

    kind: Kind
    parameter: int | None
    """None for a template line that names several parameters."""
    codes: Tensor
    features: Tensor
    """One row a level."""
    scale: float = 1.0

    def between(self, first: Tensor, second: Tensor) -> Tensor:
        """The squared distance from each of the `first` points to each of the `second`."""
        a, b = self.codes[first], self.codes[second]
        if len(self.features) <= _TABLE_LEVELS and not self.features.requires_grad:
            return self._table[:, b].index_select(0, a)
        (a, rows), (b, columns) = (torch.unique(each, return_inverse=True) for each in (a, b))
        return self._between_levels(a, b).index_select(1, columns).index_select(0, rows)

    @cached_property
    def _table(self) -> Tensor:
        levels = torch.arange(len(self.features))
        return self._between_levels(levels, levels)

    def _between_levels(self, first: Tensor, second: Tensor) -> Tensor:
        a, b = self.features[first].double(), self.features[second].double()
        different = first[:, None] != second
        if self.kind == "identity":
            return different.double()
        shared = a @ b.T
        sizes = a.square().sum(1)[:, None] + b.square().sum(1)
        distance = (sizes - 2 * shared).clamp_min(0)
        if self.kind == "structure":
            # Tanimoto distance. A level without a structure is as far from others as they are.
            known = a.any(1)[:, None] & b.any(1)
            tanimoto = distance / (sizes - shared).clamp_min(1)
            return torch.where(known, self.scale * tanimoto, 1.0) * different
        return distance * different


def text_features(embeddings: Tensor, known: int) -> Tensor:
    """Standardise a line's embeddings so that the first `known` are 1 apart on average, squared."""
    centred = embeddings.double() - embeddings[:known].double().mean(0)
    if known < 2:
        return centred * 0
    spread = (centred[:known].square().mean(0) + 1e-24).sqrt()
    features = centred / (spread + 0.3 * spread.mean())
    mean_distance = 2 * features[:known].square().sum() / (known - 1)
    return features / mean_distance.clamp_min(1e-12).sqrt()


def parameter_terms(parameters: Sequence[Parameter], points: Sequence[Conditions]) -> list[Term]:
    """Per parameter: same level or not, difference in amount, and difference in structure.

    Scales come from the parameter's own levels, so a point with a new level changes no other.
    """
    terms = []
    for index, parameter in enumerate(parameters):
        levels = list(dict.fromkeys([*parameter.levels, *(point[index] for point in points)]))
        position = {level: code for code, level in enumerate(levels)}
        codes = torch.tensor([position[point[index]] for point in points])
        known = len(parameter.levels)
        if known <= _MAX_IDENTITY_LEVELS and not parameter.measured:
            terms.append(Term("identity", index, codes, torch.empty(len(levels), 0)))
        if parameter.numeric:
            terms.append(Term("number", index, codes, _amounts(parameter, levels)))
        if parameter.smiles:
            own = all(level == smiles for level, smiles in parameter.smiles.items())
            smiles = [parameter.smiles.get(level, level if own else "") for level in levels]
            term = Term("structure", index, codes, torch.from_numpy(fingerprints(smiles)))
            terms.append(replace(term, scale=1 / _mean_distance(term, known)))
        if not any(term.parameter == index for term in terms):
            terms.append(Term("identity", index, codes, torch.empty(len(levels), 0)))
    return terms


def _amounts(parameter: Parameter, levels: Sequence[str]) -> Tensor:
    numbers = [parameter.number(level) for level in levels]
    known = [number for number in numbers[: len(parameter.levels)] if number is not None]
    low, span = min(known), (max(known) - min(known)) or 1.0
    scaled = [0.5 if number is None else (number - low) / span for number in numbers]
    return torch.tensor(scaled, dtype=torch.float64)[:, None] * math.sqrt(_NUMBER_SCALE)


def _mean_distance(term: Term, known: int) -> float:
    levels = torch.arange(0, known, 1 + known // 300)
    levels = levels[term.features[levels].any(1)]
    total = float(term._between_levels(levels, levels).sum())
    return total / (len(levels) * (len(levels) - 1)) if total else 1.0
