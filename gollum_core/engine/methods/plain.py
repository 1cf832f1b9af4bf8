"""The paper's GP: Matérn-5/2 with one lengthscale over a vector for each point, and no priors."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import softplus

from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.gp.posterior import NOISE_FLOOR, Process, log_evidence, matern
from gollum_core.engine.gp.warp import Warp
from gollum_core.engine.methods.forecast import Fit


def squared_between(first: Tensor, second: Tensor) -> Tensor:
    first, second = first.double(), second.double()
    sizes = first.square().sum(1)[:, None] + second.square().sum(1)
    return (sizes - 2 * first @ second.T).clamp_min(0)


@dataclass(frozen=True)
class PlainKernel:
    vectors: Tensor
    lengthscale: Tensor
    variance: Tensor

    def covariance(self, first: Tensor, second: Tensor) -> Tensor:
        return self.variance * matern(self.apart(first, second))

    def squared_distances(self, points: Tensor) -> Tensor:
        return self.apart(points, points)

    def apart(self, first: Tensor, second: Tensor) -> Tensor:
        return squared_between(self.vectors[first], self.vectors[second]) / self.lengthscale**2


def untrained_kernel(vectors: Tensor) -> PlainKernel:
    """With a lengthscale of the typical distance between points."""
    typical = (2 * vectors.var(0, correction=0).sum()).sqrt().double().clamp_min(1e-9)
    return PlainKernel(vectors, typical, torch.ones_like(typical))


def starting_settings() -> Tensor:
    """GPyTorch's: the raw lengthscale, output scale and noise, and the mean."""
    return torch.zeros(4, dtype=torch.float64, requires_grad=True)


def plain_loss(settings: Tensor, apart: Tensor, targets: Tensor) -> Tensor:
    """The negative log marginal likelihood per result."""
    lengthscale, variance, noise = softplus(settings[:3])
    noises = (NOISE_FLOOR + noise) * torch.eye(len(targets), dtype=torch.float64)
    covariance = variance * matern(apart / lengthscale**2) + noises
    return -log_evidence(covariance, targets - settings[3]) / len(targets)


def plain_fit(
    snapshot: Snapshot, settings: Tensor, vectors: Tensor, points: Tensor, values: Tensor
) -> Fit:
    lengthscale, variance, noise = softplus(settings.detach()[:3])
    kernel, warp = PlainKernel(vectors, lengthscale, variance), Warp.of(values)

    def given(sign: int) -> Process:
        mean = sign * float(settings.detach()[3])
        return Process(kernel, points, sign * warp(values), mean, NOISE_FLOOR + float(noise))

    return Fit(snapshot, given(1), warp, given(snapshot.goal.sign))
