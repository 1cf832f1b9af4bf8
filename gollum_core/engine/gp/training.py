"""The default GP's most probable settings, given the results."""

from collections.abc import Sequence

import torch
from torch import Tensor

from gollum_core.engine.gp.distances import Term
from gollum_core.engine.gp.kernel import distances
from gollum_core.engine.gp.posterior import log_evidence
from gollum_core.engine.gp.priors import Prior, Priors, Settings
from gollum_core.engine.gp.warp import Warp

_STEPS = 20
_RATE = 0.22


def train(
    terms: Sequence[Term],
    priors: Priors,
    points: Tensor,
    values: Tensor,
    rows: Tensor,
    *,
    warped: bool = False,
    doubts: Tensor | None = None,
    hints: Tensor | None = None,
) -> Settings:
    """Climb the marginal likelihood of these `rows` plus the log priors, from the priors' centre.

    If `warped`, the stretches are learned too. Otherwise `values` are only standardised.
    `doubts` are factors on each result's noise. `hints` has a row for each background campaign,
    with its prediction at every point.
    """
    prior = Prior(terms, priors, 0 if hints is None else len(hints))
    apart = distances(terms, points[rows], points[rows])
    diagonal = (torch.ones_like(values) if doubts is None else doubts)[rows].diag()
    targets = Warp.of(values)(values[rows])
    deviations = prior.centre().requires_grad_()
    optimiser = torch.optim.Adam([deviations], lr=_RATE, betas=(0.8, 0.999), fused=True)
    for _ in range(_STEPS):
        kernel, noise, mean, stretches, slopes = prior.settings(deviations)
        if hints is not None:
            mean = mean + slopes @ hints[:, points[rows]]
        loss = deviations.square().sum() / 2
        if warped:
            warp = Warp.of(values, stretches)
            targets = warp(values[rows])
            loss = loss - warp.log_slope(values[rows]).sum()
        covariance = kernel.combine(torch.tensordot(kernel.weights, apart, 1)) + noise * diagonal
        descend(optimiser, loss - log_evidence(covariance, targets - mean))
    return prior.settings(deviations.detach())


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    optimiser.step()
