"""The Gaussian process: a kernel over weighted distances, with a prior on every setting."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from botorch.models import SingleTaskGP
from gpytorch.constraints import GreaterThan
from gpytorch.kernels import Kernel
from gpytorch.likelihoods import GaussianLikelihood
from gpytorch.means import ConstantMean
from gpytorch.priors import NormalPrior
from torch import Tensor

from gollum_core.engine.terms import Kind, Term

# Means of normal priors with SD 1, on the logarithm, for standardised results.
_LOG_WEIGHT: dict[Kind, float] = {
    "identity": -2.0,
    "number": -2.0,
    "text": -2.0,
    "structure": -3.0,
}
_LOG_SCALE = 0.0
_LOG_ADDITIVE_SCALE = -2.5
_LOG_NOISE = -3.0
_NOISE_FLOOR = 1e-4


class ConditionsKernel(Kernel):  # type: ignore[misc]
    """Matérn-5/2 on the weighted sum of all terms, plus one additive part per parameter.

    An input is a point's index. Its features are looked up in `terms`.
    """

    def __init__(self, terms: Sequence[Term]) -> None:
        super().__init__()
        self.terms = list(terms)
        owners = sorted({term.parameter for term in terms if term.parameter is not None})
        self._members = torch.tensor(
            [[term.parameter == owner for term in terms] for owner in owners], dtype=torch.float64
        )
        for name, means in {
            "log_weights": [_LOG_WEIGHT[term.kind] for term in terms],
            "log_scale": [_LOG_SCALE],
            "log_additive_scales": [_LOG_ADDITIVE_SCALE] * len(owners),
        }.items():
            mean = torch.tensor(means, dtype=torch.float64)
            self.register_parameter(name, torch.nn.Parameter(mean.clone()))
            self.register_prior(f"{name}_prior", NormalPrior(mean, torch.ones_like(mean)), name)

    def forward(self, x1: Tensor, x2: Tensor, diag: bool = False, **params: Any) -> Tensor:
        if diag:
            # GPyTorch asks for a diagonal only of points against themselves.
            variance: Tensor = self.log_scale.exp() + self.log_additive_scales.exp().sum()
            return variance.expand(x1.shape[:-1])
        first, second = x1[:, 0].long(), x2[:, 0].long()
        # In pieces that fit the processor's cache.
        rows = max(64, 400_000 // (len(second) * len(self.terms)))
        return torch.cat([self._covariance(part, second) for part in first.split(rows)])  # type: ignore[no-untyped-call]

    def squared_distances(self, points: Tensor) -> Tensor:
        """Between the points, in the latent space as the kernel weights it."""
        total = torch.zeros(len(points), len(points), dtype=torch.float64)
        for weight, term in zip(self.log_weights.detach().exp(), self.terms, strict=True):
            total.add_(term.between(points, points), alpha=float(weight))
        return total

    def _covariance(self, first: Tensor, second: Tensor) -> Tensor:
        distances = torch.stack([term.between(first, second) for term in self.terms])
        weights = self.log_weights.exp()
        r = (5 * torch.tensordot(weights, distances, 1) + 1e-20).sqrt()
        joint = self.log_scale.exp() * (1 + r + r.square() / 3) * torch.exp(-r)
        shares = self._members * weights
        own = torch.tensordot(shares / shares.sum(1, keepdim=True), distances, 1)
        covariance: Tensor = joint + torch.tensordot(
            self.log_additive_scales.exp(), torch.exp(-own), 1
        )
        return covariance


def as_inputs(points: Tensor) -> Tensor:
    return points.double()[:, None]


def build_gp(terms: Sequence[Term], points: Tensor, targets: Tensor) -> SingleTaskGP:
    """A GP at the centre of its priors, for standardised `targets` at these points."""
    floor = GreaterThan(_NOISE_FLOOR, transform=torch.exp, inv_transform=torch.log)
    likelihood = GaussianLikelihood(noise_constraint=floor).double()
    likelihood.noise = _NOISE_FLOOR + math.exp(_LOG_NOISE)
    likelihood.noise_covar.register_prior("log_prior", NormalPrior(_LOG_NOISE, 1.0), "raw_noise")
    return SingleTaskGP(
        as_inputs(points),
        targets[:, None],
        likelihood=likelihood,
        covar_module=ConditionsKernel(terms),
        mean_module=ConstantMean(constant_prior=NormalPrior(0.0, 1.0)),
        outcome_transform=None,
    )
