"""The default GP's most probable hyperparameters, given the results."""

from collections.abc import Sequence

import torch
from torch import Tensor

from gollum_core.campaign.records.methods import MAX_TRAINING_ROWS
from gollum_core.engine.gp.distances import Term
from gollum_core.engine.gp.kernel import term_distances
from gollum_core.engine.gp.posterior import log_marginal_likelihood
from gollum_core.engine.gp.priors import Hyperparameters, Hyperprior, Priors
from gollum_core.engine.gp.warp import Warp

_STEPS = 20
_RATE = 0.22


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
        covariance = (
            kernel.combine(torch.tensordot(kernel.weights, distances, 1)) + noise * diagonal
        )
        descend(optimiser, loss - log_marginal_likelihood(covariance, train_y - prior_mean))
    return prior.at(z.detach())


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    optimiser.step()
