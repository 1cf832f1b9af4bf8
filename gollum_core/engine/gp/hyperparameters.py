"""The default GP's hyperparameters: the normal priors on them, and their most probable values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from gollum_core.campaign.records.methods import MAX_TRAINING_ROWS
from gollum_core.engine.gp.distances import Kind, Term
from gollum_core.engine.gp.kernel import ConditionsKernel, term_distances
from gollum_core.engine.gp.posterior import NOISE_FLOOR, log_marginal_likelihood
from gollum_core.engine.gp.warp import Warp

_STEPS = 20
_RATE = 0.22


@dataclass(frozen=True)
class Priors:
    """Means and standard deviations of logarithms, for standardised results.

    They stand for four parameters of five levels, and shift with other sizes.
    """

    weights: Mapping[Kind, float]
    weight_sd: float
    joint_outputscale: float
    own_outputscale: float
    noise: float
    noise_sd: float
    own_rate: float
    """How fast a parameter's own part falls with its mean distance. This one is fixed."""


FORECAST = Priors(
    weights={
        "text": -2.3,
        "number text": -4.0,
        "identity": -2.0,
        "number identity": -2.5,
        "number": -2.3,
        "structure": -3.0,
        "properties": -3.0,
    },
    weight_sd=1.0,
    joint_outputscale=-0.3,
    own_outputscale=-2.0,
    noise=-2.7,
    noise_sd=1.0,
    own_rate=1.65,
)
RANKING = Priors(
    weights={
        "text": -3.5,
        "number text": -4.0,
        "identity": -1.7,
        "number identity": -2.7,
        "number": -2.6,
        "structure": -3.0,
        "properties": -3.7,
    },
    weight_sd=0.8,
    joint_outputscale=-0.3,
    own_outputscale=-1.3,
    noise=-3.0,
    noise_sd=0.6,
    own_rate=1.8,
)
_LOG_STRETCH, _LOG_STRETCH_SD = -2.7, 1.5
_RELEVANCE_SD = 0.4
_SLOPE, _SLOPE_SD = 0.7, 0.3
_PER_PARAMETERS = 0.5
_PER_LEVELS = 0.25
_MOST_LEVELS = 30


class Hyperparameters(NamedTuple):
    kernel: ConditionsKernel
    noise: Tensor
    constant: Tensor
    stretches: Tensor
    """The warp's."""
    slopes: Tensor
    """The prior mean is the constant, plus a slope times what each background predicts."""

    def on(
        self, terms: Sequence[Term], background: Tensor
    ) -> tuple[ConditionsKernel, Tensor | None]:
        """The kernel over these terms, and the prior mean's offsets for backgrounds × points."""
        offsets = self.slopes @ background if len(background) else None
        return replace(self.kernel, terms=terms), offsets


class Hyperprior:
    """Maps standard normal scores z to hyperparameters, so that the log prior is -|z|² / 2."""

    def __init__(self, terms: Sequence[Term], priors: Priors, backgrounds: int = 0) -> None:
        self._terms, self._own_rate = terms, priors.own_rate
        owners = sorted({term.parameter for term in terms if term.parameter is not None})
        self._members = _tensor([[term.parameter == owner for term in terms] for owner in owners])
        levels = self._members * _tensor([min(term.known, _MOST_LEVELS) for term in terms])
        # A parameter with many levels shows its own effect long before any interaction.
        size = _PER_LEVELS * (levels.amax(1) / 5).log()
        crowd = _PER_PARAMETERS * math.log(len(owners) / 4)
        weights = _tensor([priors.weights[term.kind] for term in terms])
        own_outputscales = priors.own_outputscale - crowd + size
        sharing = max(1, backgrounds)
        groups = [
            (weights - crowd - size @ self._members, priors.weight_sd),
            (torch.cat([_tensor([priors.joint_outputscale]), own_outputscales]), 1.0),
            (torch.zeros_like(size), _RELEVANCE_SD),
            (_tensor([priors.noise]), priors.noise_sd),
            (_tensor([0.0]), 1.0),
            (_tensor([_LOG_STRETCH] * 2), _LOG_STRETCH_SD),
            (_tensor([_SLOPE / sharing] * backgrounds), _SLOPE_SD / sharing**0.5),
        ]
        self._sizes = [len(means) for means, _ in groups]
        self._means = torch.cat([means for means, _ in groups])
        self._stds = torch.cat([torch.full_like(means, std) for means, std in groups])

    def mode(self) -> Tensor:
        return torch.zeros_like(self._means)

    def at(self, z: Tensor) -> Hyperparameters:
        values = torch.split(torch.addcmul(self._means, self._stds, z), self._sizes)
        log_weights, log_outputscales, relevance, log_noise, constant, log_stretches, slopes = (
            values
        )
        # A parameter that matters does so in all of its terms, and in its own part.
        joint = (log_weights + relevance @ self._members).exp()
        outputscales = (log_outputscales + torch.nn.functional.pad(relevance, (1, 0))).exp()
        own = self._members * joint
        weights = torch.cat([joint[None], own * (self._own_rate / own.sum(1, keepdim=True))])
        kernel = ConditionsKernel(self._terms, weights, outputscales)
        noise = NOISE_FLOOR + log_noise.exp()
        return Hyperparameters(kernel, noise, constant, log_stretches.exp(), slopes)


def _tensor(values: object) -> Tensor:
    return torch.tensor(values, dtype=torch.float64)


def training_rows(count: int, seed: int) -> Tensor:
    """Which of `count` results set the hyperparameters: with many, a random few hundred."""
    order = torch.randperm(count, generator=torch.Generator().manual_seed(seed))
    return order[:MAX_TRAINING_ROWS].sort().values


def train(
    terms: Sequence[Term],
    priors: Priors,
    train_x: Tensor,
    values: Tensor,
    rows: Tensor,
    *,
    background: Tensor,
    warped: bool = False,
    noise_factors: Tensor | None = None,
) -> Hyperparameters:
    """Adam on the log marginal likelihood of these `rows` plus the log prior, from its mode.

    `values` and `noise_factors` have an entry for each of `train_x`, and `background` is
    backgrounds × all points. If `warped`, the warp's stretches are learned too, and its log
    slope is added. Otherwise the values are only standardised.
    """
    prior, points = Hyperprior(terms, priors, len(background)), train_x[rows]
    distances = term_distances(terms, points, points)
    diagonal = (torch.ones_like(values) if noise_factors is None else noise_factors)[rows].diag()
    train_y = Warp.of(values)(values[rows])
    z = prior.mode().requires_grad_()
    optimiser = torch.optim.Adam([z], lr=_RATE, betas=(0.8, 0.999), fused=True)
    for _ in range(_STEPS):
        kernel, noise, constant, stretches, slopes = prior.at(z)
        prior_mean = constant + slopes @ background[:, points] if len(background) else constant
        loss = z.square().sum() / 2
        if warped:
            warp = Warp.of(values, stretches)
            train_y = warp(values[rows])
            loss = loss - warp.log_slope(values[rows]).sum()
        weighted = torch.tensordot(kernel.weights, distances, 1)
        covariance = kernel.combine(weighted) + noise * diagonal
        descend(optimiser, loss - log_marginal_likelihood(covariance, train_y - prior_mean))
    return prior.at(z.detach())


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    optimiser.step()
