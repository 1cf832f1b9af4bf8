"""Exact Gaussian process algebra (Rasmussen and Williams, 2006, algorithm 2.1).

A point is an index into the kernel's own features. With n training points X, their targets y, the
prior mean m and the noise N, the formulas write L for the Cholesky factor of k(X, X) + N.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import torch
from torch import Tensor

NOISE_FLOOR = 1e-4
JITTER = 1e-6
_CHUNK = 2_000


class Kernel(Protocol):
    @property
    def variance(self) -> Tensor:
        """k(x, x), which is the same for all points."""

    def covariance(self, first: Tensor, second: Tensor) -> Tensor:
        """k between two lists of points, as first × second."""

    def latent_distances(self, points: Tensor) -> Tensor:
        """The squared distances that the Matérn function sees, as points × points."""

    def map_distances(self, first: Tensor, second: Tensor) -> Tensor:
        """Squared distances to which every part of the kernel adds, as first × second."""


def matern(squared_distances: Tensor) -> Tensor:
    """Matérn-5/2: (1 + r + r²/3) exp(-r), with r = √5 times the distance in lengthscales."""
    r = (5 * squared_distances + 1e-20).sqrt()
    return (1 + r + r.square() / 3) * torch.exp(-r)


def log_marginal_likelihood(covariance: Tensor, residuals: Tensor) -> Tensor:
    """log N(y - m | 0, k(X, X) + N), from a batch × n × n covariance and batch × n residuals."""
    factor = torch.linalg.cholesky(covariance)
    whitened = torch.linalg.solve_triangular(factor, residuals[..., None], upper=False)[..., 0]
    terms: Tensor = whitened.square() / 2 + factor.diagonal(dim1=-2, dim2=-1).log()
    return -(terms + math.log(2 * math.pi) / 2).sum(-1)


@dataclass(frozen=True)
class Posterior:
    """A GP given `train_y` at `train_x`. Its variances leave the noise out."""

    kernel: Kernel
    train_x: Tensor
    train_y: Tensor
    constant: float
    noise: float
    noise_factors: Tensor | float = 1.0
    """N is diagonal: the noise times each target's factor."""
    offsets: Tensor | None = None
    """The prior mean is the constant plus these, one for each of the kernel's points."""
    origin: "Posterior | None" = None
    """The same posterior on fewer points, whose factorisation this one shares."""

    def on(self, kernel: Kernel, offsets: Tensor | None = None) -> "Posterior":
        """The same posterior, with a kernel and offsets that go on to further points."""
        return replace(self, kernel=kernel, offsets=offsets, origin=self.origin or self)

    def marginals(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and the variance k(x, x) - vᵀv at each point."""
        means, variances = [], []
        for part in torch.split(points, _CHUNK):
            mean, v = self.conditioned(part)
            means.append(mean)
            variances.append(self.kernel.variance - v.square().sum(0))
        return torch.cat(means), torch.cat(variances).clamp_min(0)

    def joint(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The mean, and the covariance k(x, x') - vᵀv as points × points."""
        mean, v = self.conditioned(points)
        return mean, self.kernel.covariance(points, points) - v.T @ v

    def conditioned(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The mean m(x) + vᵀ L⁻¹ (y - m), and v = L⁻¹ k(X, x) as n × points."""
        cross = self.kernel.covariance(points, self.train_x).T
        v = torch.linalg.solve_triangular(self._cholesky, cross, upper=False)
        return self._prior_mean(points) + self._whitened @ v, v

    def alpha(self) -> Tensor:
        """(L Lᵀ)⁻¹ (y - m), which is all that the mean needs: m(x) + k(x, X) alpha."""
        return torch.cholesky_solve(self._residuals()[:, None], self._cholesky)[:, 0]

    def leave_one_out_errors(self) -> Tensor:
        """Each target minus its prediction from the others: alpha over the diagonal of (L Lᵀ)⁻¹."""
        return self.alpha() / torch.cholesky_inverse(self._cholesky).diagonal()

    def _prior_mean(self, points: Tensor) -> Tensor | float:
        return self.constant if self.offsets is None else self.constant + self.offsets[points]

    def _residuals(self) -> Tensor:
        return self.train_y - self._prior_mean(self.train_x)

    @cached_property
    def _cholesky(self) -> Tensor:
        if self.origin:
            return self.origin._cholesky
        covariance = self.kernel.covariance(self.train_x, self.train_x)
        covariance.diagonal().add_(self.noise * self.noise_factors)
        factor: Tensor = torch.linalg.cholesky(covariance)
        return factor

    @cached_property
    def _whitened(self) -> Tensor:
        if self.origin:
            return self.origin._whitened
        residuals = self._residuals()[:, None]
        whitened: Tensor = torch.linalg.solve_triangular(self._cholesky, residuals, upper=False)
        return whitened[:, 0]
