"""The ways in which two experiments can differ, each as a squared distance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from gollum_core.campaign.columns.parameters import Parameter
from gollum_core.campaign.records.requests import Conditions
from gollum_core.chemistry.structures import fingerprints, properties

Kind = Literal[
    "text", "number text", "identity", "number identity", "number", "structure", "properties"
]
IDENTITIES = ("identity", "number identity")

_MAX_IDENTITY_LEVELS = 100
_NUMBER_SCALE = 6.0
_TABLE_LEVELS = 100
_FURTHEST = 3.0


@dataclass(frozen=True)
class Term:
    """A distance between levels, and the level of each point."""

    kind: Kind
    parameter: int | None
    """None for a template line that names several parameters."""
    codes: Tensor
    features: Tensor
    """One row a level."""
    known: int
    """How many levels, from the first, are the campaign's own."""
    scale: float = 1.0

    def between(self, first: Tensor, second: Tensor) -> Tensor:
        """The squared distance from each of the `first` points to each of the `second`."""
        a, b = self.codes[first], self.codes[second]
        if len(self.features) <= _TABLE_LEVELS:
            return self._table[:, b].index_select(0, a)
        (a, rows), (b, columns) = (torch.unique(each, return_inverse=True) for each in (a, b))
        return self._between_levels(a, b).index_select(1, columns).index_select(0, rows)

    @cached_property
    def _table(self) -> Tensor:
        levels = torch.arange(len(self.features))
        return self._between_levels(levels, levels)

    @cached_property
    def _sizes(self) -> Tensor:
        return torch.einsum("ij,ij->i", self.features, self.features).double()

    def _between_levels(self, first: Tensor, second: Tensor) -> Tensor:
        different = first[:, None] != second
        if self.kind in IDENTITIES:
            return different.double()
        # Fingerprints are small whole numbers, so single precision is exact for them.
        shared = (self.features[first] @ self.features[second].T).double()
        a, b = self._sizes[first, None], self._sizes[second]
        distance = (a + b - 2 * shared).clamp_min(0)
        if self.kind == "structure":
            # Tanimoto distance. A level without a structure is as far from others as they are.
            tanimoto = distance / (a + b - shared).clamp_min(1)
            return (
                torch.where(a * b > 0, self.scale * tanimoto, max(1.0, self.scale / 2)) * different
            )
        return distance * different


@dataclass(frozen=True)
class Levels:
    """A parameter's own levels followed by any new ones, and the level of each point."""

    names: list[str]
    codes: Tensor
    smiles: list[str]


def levels_of(parameter: Parameter, index: int, points: Sequence[Conditions]) -> Levels:
    used = [point[index] for point in points]
    names = list(dict.fromkeys([*parameter.levels, *used]))
    position = {level: code for code, level in enumerate(names)}
    own = all(level == smiles for level, smiles in parameter.smiles.items())
    smiles = [parameter.smiles.get(name, name if own else "") for name in names]
    return Levels(names, torch.from_numpy(np.array([position[level] for level in used])), smiles)


def standardising(embeddings: Tensor) -> tuple[Tensor, Tensor]:
    """The centre and the factors that put these rows 1 apart on average, squared."""
    centre = embeddings.mean(0)
    variances = (embeddings - centre).square().mean(0)
    if len(embeddings) < 2 or not variances.any():
        return centre, centre * 0
    factors = 1 / (variances.sqrt() + 0.3 * variances.sqrt().mean())
    mean_distance = 2 * variances @ factors.square() * len(embeddings) / (len(embeddings) - 1)
    return centre, factors / mean_distance.sqrt()


def parameter_terms(parameters: Sequence[Parameter], points: Sequence[Conditions]) -> list[Term]:
    """Per parameter: same level or not, and difference in amount, structure and properties.

    Scales come from the parameter's own levels, so a point with a new level changes no other.
    """
    terms = []
    for index, parameter in enumerate(parameters):
        levels, known = levels_of(parameter, index, points), len(parameter.levels)
        features: dict[Kind, Tensor] = {}
        if parameter.numeric:
            features["number"] = amounts(parameter, levels.names) * math.sqrt(_NUMBER_SCALE)
        if parameter.smiles:
            features["structure"] = torch.from_numpy(fingerprints(levels.smiles)).float()
            features["properties"] = _properties(levels.smiles, known)
        if not features or (known <= _MAX_IDENTITY_LEVELS and not parameter.measured):
            identity: Kind = "number identity" if parameter.numeric else "identity"
            features[identity] = torch.empty(len(levels.names), 0)
        for kind, rows in features.items():
            term = Term(kind, index, levels.codes, rows, known)
            terms.append(
                replace(term, scale=1 / _mean_distance(term)) if kind == "structure" else term
            )
    return terms


def amounts(parameter: Parameter, levels: Sequence[str]) -> Tensor:
    """A column of the levels' numbers, with the parameter's own range as 0 to 1."""
    numbers = [parameter.number(level) for level in levels]
    known = [number for number in numbers[: len(parameter.levels)] if number is not None]
    low, span = min(known), (max(known) - min(known)) or 1.0
    scaled = [0.5 if number is None else (number - low) / span for number in numbers]
    return torch.tensor(scaled, dtype=torch.float64)[:, None]


def _properties(smiles: Sequence[str], known: int) -> Tensor:
    """Standardised, and 1 apart on average, squared. What cannot be computed is average."""
    values = torch.from_numpy(properties(smiles))
    centred = values - values[:known].nanmean(0)
    spread = centred[:known].square().nanmean(0).sqrt()
    scores = torch.where(spread > 1e-9, centred / spread, 0).nan_to_num(0)
    scores = scores.clamp(-_FURTHEST, _FURTHEST)
    total = 2 * float(scores[:known].var(0).sum()) if known > 1 else 0
    return scores / math.sqrt(total or 1.0)


def _mean_distance(term: Term) -> float:
    levels = torch.arange(0, term.known, 1 + term.known // 300)
    levels = levels[term.features[levels].any(1)]
    total = float(term._between_levels(levels, levels).sum())
    return total / (len(levels) * (len(levels) - 1)) if total else 1.0
