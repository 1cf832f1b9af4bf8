"""The paper's GP: Matérn-5/2 with one lengthscale over a vector for each point, and no priors.

Its four `raw` hyperparameters are GPyTorch's: the lengthscale, the outputscale and the noise, each
before a softplus, and the constant mean.
"""

from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import softplus

from gollum_core.campaign.snapshot.snapshot import Aim
from gollum_core.engine.gp.posterior import NOISE_FLOOR, Posterior, log_marginal_likelihood, matern
from gollum_core.engine.gp.warp import Warp
from gollum_core.engine.methods.fit import Fit


def squared_distances(first: Tensor, second: Tensor) -> Tensor:
    """|a - b|² between the rows of two matrices, as first × second."""
    first, second = first.double(), second.double()
    norms = first.square().sum(1)[:, None] + second.square().sum(1)
    return (norms - 2 * first @ second.T).clamp_min(0)


@dataclass(frozen=True)
class PlainKernel:
    """k(a, b) = variance × Matérn(|a - b| / lengthscale), with `vectors` as points × width."""

    vectors: Tensor
    lengthscale: Tensor
    variance: Tensor

    def covariance(self, first: Tensor, second: Tensor) -> Tensor:
        return self.variance * matern(self.map_distances(first, second))

    def latent_distances(self, points: Tensor) -> Tensor:
        return self.map_distances(points, points)

    def map_distances(self, first: Tensor, second: Tensor) -> Tensor:
        return squared_distances(self.vectors[first], self.vectors[second]) / self.lengthscale**2


def untrained_kernel(vectors: Tensor) -> PlainKernel:
    """A kernel whose lengthscale is the root mean square distance between the vectors."""
    typical = (2 * vectors.var(0, correction=0).sum()).sqrt().double().clamp_min(1e-9)
    return PlainKernel(vectors, typical, torch.ones_like(typical))


def plain_loss(raw: Tensor, distances: Tensor, train_y: Tensor) -> Tensor:
    """The negative log marginal likelihood per result, from n × n squared `distances`."""
    lengthscale, outputscale, noise = softplus(raw[:3])
    noises = (NOISE_FLOOR + noise) * torch.eye(len(train_y), dtype=torch.float64)
    covariance = outputscale * matern(distances / lengthscale**2) + noises
    return -log_marginal_likelihood(covariance, train_y - raw[3]) / len(train_y)


@dataclass(frozen=True, kw_only=True)
class PlainFit(Fit):
    kernel: PlainKernel
    """The forecast and the ranking share it."""
    head: torch.nn.Module | None = None
    lora: dict[str, Tensor] | None = None
    """What the paper's recipe trained with the GP: the layers after the pooling, and LoRA."""

    def on(self, vectors: Tensor) -> "PlainFit":
        """The same fit, with vectors that go on to further points."""
        kernel = replace(self.kernel, vectors=vectors)
        forecast, ranking = self.forecast.on(kernel), self.ranking.on(kernel)
        return replace(self, kernel=kernel, forecast=forecast, ranking=ranking)


def plain_fit(aim: Aim, raw: Tensor, vectors: Tensor, train_x: Tensor, values: Tensor) -> PlainFit:
    lengthscale, outputscale, noise = softplus(raw[:3])
    kernel, warp = PlainKernel(vectors, lengthscale, outputscale), Warp.of(values)

    def posterior(sign: int) -> Posterior:
        constant = sign * float(raw[3])
        return Posterior(kernel, train_x, sign * warp(values), constant, NOISE_FLOOR + float(noise))

    return PlainFit(aim, posterior(1), warp, posterior(aim.goal.sign), kernel=kernel)
