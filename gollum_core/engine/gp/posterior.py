"""Exact Gaussian process algebra over points that are known by their index."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import torch
from torch import Tensor

from gollum_core.campaign.records.methods import MAX_TRAINING_ROWS

NOISE_FLOOR = 1e-4
_CHUNK = 2_000


class Kernel(Protocol):
    @property
    def variance(self) -> Tensor:
        """The covariance of any point with itself."""

    def covariance(self, first: Tensor, second: Tensor) -> Tensor: ...

    def squared_distances(self, points: Tensor) -> Tensor:
        """Between the points in the latent space, in lengthscales."""

    def apart(self, first: Tensor, second: Tensor) -> Tensor:
        """Squared distances for the map, to which every part of the kernel adds."""


def matern(squared_distances: Tensor) -> Tensor:
    """Matérn-5/2."""
    r = (5 * squared_distances + 1e-20).sqrt()
    return (1 + r + r.square() / 3) * torch.exp(-r)


def log_evidence(covariance: Tensor, centred: Tensor) -> Tensor:
    """The log marginal likelihood, for each covariance matrix (noise included) of a batch."""
    factor = torch.linalg.cholesky(covariance)
    whitened = torch.linalg.solve_triangular(factor, centred[..., None], upper=False)[..., 0]
    terms: Tensor = whitened.square() / 2 + factor.diagonal(dim1=-2, dim2=-1).log()
    return -(terms + math.log(2 * math.pi) / 2).sum(-1)


def training_rows(count: int, seed: int) -> Tensor:
    """The results that set a model's weights: with many, a random few hundred."""
    order = torch.randperm(count, generator=torch.Generator().manual_seed(seed))
    return order[:MAX_TRAINING_ROWS].sort().values


@dataclass(frozen=True)
class Process:
    """A GP with a constant mean, given `targets` at `points`. Variances leave the noise out."""

    kernel: Kernel
    points: Tensor
    targets: Tensor
    mean: float
    noise: float
    doubts: Tensor | float = 1.0
    """A factor on the noise of each target."""
    offsets: Tensor | None = None
    """For every point, what is added to the mean."""

    def marginals(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and the variance at each point."""
        means, variances = [], []
        for part in torch.split(points, _CHUNK):
            explained = self.explained(part)
            means.append(self.means(part, explained))
            variances.append(self.kernel.variance - explained.square().sum(0))
        return torch.cat(means), torch.cat(variances).clamp_min(0)

    def marginals_by(self, kernel: Kernel, points: Tensor) -> tuple[Tensor, Tensor]:
        """The same for points that only a wider `kernel` knows, and so without their offsets."""
        wider = replace(self, kernel=kernel, offsets=None)
        vars(wider).update(_cholesky=self._cholesky, _whitened=self._whitened)
        return wider.marginals(points)

    def joint(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The means and their covariance."""
        explained = self.explained(points)
        covariance = self.kernel.covariance(points, points) - explained.T @ explained
        return self.means(points, explained), covariance

    def left_out_errors(self) -> Tensor:
        """Each target minus its prediction from all the others."""
        inverse = torch.cholesky_inverse(self._cholesky)
        return inverse @ (self.targets - self._prior_means(self.points)) / inverse.diagonal()

    def explained(self, points: Tensor) -> Tensor:
        """A column a point. The data takes the product of two columns off their covariance."""
        cross = self.kernel.covariance(points, self.points).T
        explained: Tensor = torch.linalg.solve_triangular(self._cholesky, cross, upper=False)
        return explained

    def means(self, points: Tensor, explained: Tensor) -> Tensor:
        return self._prior_means(points) + self._whitened @ explained

    def _prior_means(self, points: Tensor) -> Tensor | float:
        return self.mean if self.offsets is None else self.mean + self.offsets[points]

    @cached_property
    def _cholesky(self) -> Tensor:
        covariance = self.kernel.covariance(self.points, self.points)
        covariance.diagonal().add_(self.noise * self.doubts)
        factor: Tensor = torch.linalg.cholesky(covariance)
        return factor

    @cached_property
    def _whitened(self) -> Tensor:
        centred = (self.targets - self._prior_means(self.points))[:, None]
        whitened: Tensor = torch.linalg.solve_triangular(self._cholesky, centred, upper=False)[:, 0]
        return whitened
