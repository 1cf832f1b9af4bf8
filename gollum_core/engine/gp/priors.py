"""The default GP's hyperparameters, as GPyTorch modules with normal priors on their logarithms.

Each member but the first has its priors' means moved by a draw from the prior. Their most probable
values then scatter as far as the results leave them open (Pearce et al., AISTATS, 2020).
"""

import math
from collections.abc import Sequence

import torch
from gpytorch import Module
from gpytorch.constraints import Positive
from gpytorch.likelihoods import FixedNoiseGaussianLikelihood
from gpytorch.means import Mean
from gpytorch.priors import NormalPrior
from torch import Tensor, nn

from gollum_core.engine import fitted
from gollum_core.engine.gp.distances import MAX_IDENTITY_LEVELS, Term

JITTER = 1e-6
_KNOWN_SD = 0.5
_MOST_LEVELS = 30


class Members:
    """Standard normal draws, as members × size: 0 for the first, and then opposite pairs."""

    def __init__(self, count: int = 1, seed: int = 0) -> None:
        self.count, self._generator = count, torch.Generator().manual_seed(seed)

    def draws(self, size: int) -> Tensor:
        z = torch.randn(self.count // 2, size, generator=self._generator, dtype=torch.float64)
        return torch.cat([z.new_zeros(1, size), z, -z])


def _add(module: Module, name: str, means: Tensor, sd: float) -> None:
    """A parameter that starts at the mode of its prior."""
    module.register_parameter(name, nn.Parameter(means.clone()))
    prior = NormalPrior(means, torch.full_like(means, sd), validate_args=False)
    module.register_prior(f"{name}_prior", prior, name)


def _tensor(values: object) -> Tensor:
    return torch.tensor(values, dtype=torch.float64)


def _log_weight(term: Term) -> float:
    return {
        "text": fitted.TEXT if term.known <= MAX_IDENTITY_LEVELS else fitted.LIST_TEXT,
        "number text": fitted.NUMBER_TEXT,
        "identity": fitted.IDENTITY,
        "number identity": fitted.NUMBER_IDENTITY,
        "number": fitted.NUMBER,
        "range": fitted.RANGE,
        "structure": fitted.STRUCTURE,
        "properties": fitted.PROPERTIES,
    }[term.kind]


class KernelScales(Module):  # type: ignore[misc]
    """A weight for each term, and a variance for the joint part and for each parameter's own."""

    def __init__(self, terms: Sequence[Term], members: Members, *, informed: bool = False) -> None:
        super().__init__()
        owners = sorted({term.parameter for term in terms if term.parameter is not None})
        self.owned = _tensor([[term.parameter == owner for term in terms] for owner in owners])
        levels = self.owned * _tensor([min(term.known, _MOST_LEVELS) for term in terms])
        # A parameter with many levels shows its own effect long before any interaction.
        size = (levels.amax(1) / 5).log() / 4
        crowd = math.log(len(owners) / 4) / 2
        kinds = _tensor(list(map(_log_weight, terms)))
        variances = [_tensor([fitted.JOINT_VARIANCE]), fitted.OWN_VARIANCE - crowd + size]
        for name, means, sd in (
            ("log_weights", kinds - crowd - size @ self.owned, 1.0),
            ("log_variances", torch.cat(variances), 1.0),
            ("relevance", torch.zeros_like(size), fitted.RELEVANCE_SD),
        ):
            _add(self, name, means + sd * members.draws(len(means)), sd)
        if informed:
            _add(self, "log_known", _KNOWN_SD * members.draws(1), _KNOWN_SD)

    @property
    def known(self) -> Tensor:
        """Each member's variance along the directions of what is known, if it is `informed`."""
        variances: Tensor = self.log_known[:, 0].exp()
        return variances

    def forward(self) -> tuple[Tensor, Tensor]:
        """The weights as members × parts × terms, and the variances as members × parts."""
        # A parameter that matters does so in all of its terms, and in its own part.
        joint = (self.log_weights + self.relevance @ self.owned).exp()[:, None]
        variances = (self.log_variances + nn.functional.pad(self.relevance, (1, 0))).exp()
        own = self.owned * joint
        return torch.cat([joint, own * (fitted.OWN_RATE / own.sum(-1, keepdim=True))], 1), variances


class PointMean(Mean):  # type: ignore[misc]
    """A constant for each member, plus any `offsets`, which has a number for every point."""

    def __init__(self, constants: Tensor, offsets: Tensor | None = None) -> None:
        super().__init__()
        self.offsets = offsets
        _add(self, "constant", constants, 1.0)

    @classmethod
    def fixed(cls, constant: float, offsets: Tensor | None = None) -> "PointMean":
        """For one member, and not to be trained."""
        mean: PointMean = cls(_tensor([[constant]]), offsets).requires_grad_(False)
        return mean

    def on(self, offsets: Tensor | None) -> "PointMean":
        """The same constants, with offsets that go on to further points."""
        mean: PointMean = PointMean(self.constant.detach(), offsets).requires_grad_(False)
        return mean

    def forward(self, x: Tensor) -> Tensor:
        points = x[..., 0].long()
        added = torch.zeros_like(x[..., 0]) if self.offsets is None else self.offsets[points]
        mean: Tensor = self.constant + added
        return mean


def likelihood_with(doubts: Tensor, log_noise: Tensor) -> FixedNoiseGaussianLikelihood:
    """Noise that all results share, as members × 1, and each one's own, as members × n."""
    likelihood = FixedNoiseGaussianLikelihood(
        doubts + JITTER,
        learn_additional_noise=True,
        batch_shape=log_noise.shape[:1],
        noise_constraint=Positive(transform=torch.exp, inv_transform=torch.log),
    ).double()
    _add(likelihood.second_noise_covar, "raw_noise", log_noise, 1.0)
    return likelihood
