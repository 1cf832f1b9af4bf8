"""Trains the default GP: Adam on GPyTorch's marginal likelihood and priors, from their modes."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from botorch.models import SingleTaskGP
from gpytorch import ExactMarginalLogLikelihood
from torch import Tensor

from gollum_core.campaign.records.methods import MAX_TRAINING_ROWS
from gollum_core.engine import fitted
from gollum_core.engine.gp import priors
from gollum_core.engine.gp.distances import Term
from gollum_core.engine.gp.doubt import Reported, believed, with_bounds
from gollum_core.engine.gp.kernel import ConditionsKernel, TrainingCovariances
from gollum_core.engine.gp.knowledge import Knowledge
from gollum_core.engine.gp.point_kernel import TrainingKernel
from gollum_core.engine.gp.posterior import Posterior, model_of

_MEMBERS = 5
_MOST_SHARED_WORK = 500_000
"""Results² × terms. Beyond it there is one member: so many results leave little open."""
_STEPS = 5
"""Before the results are judged, and again after."""
_RATE = 0.35
"""In standard deviations of a prior."""
_NOISE_FLOOR = 1e-4
_SCEPTICISM_SD = 1.0
_FLAGRANT = 0.95
"""With such a chance of a slip, training starts again."""
_MOST_JUDGED = 1_500
"""Among more results a slip does little, and to judge them would take longer than the fit."""


def training_rows(count: int, seed: int) -> Tensor:
    """Which of `count` results set the hyperparameters: with many, a random few hundred."""
    order = torch.randperm(count, generator=torch.Generator().manual_seed(seed))
    return order[:MAX_TRAINING_ROWS].sort().values


def train(
    terms: Sequence[Term],
    knowledge: Knowledge | None,
    train_x: Tensor,
    train_y: Tensor,
    sides: Tensor,
    seed: int,
) -> tuple[Posterior, Tensor]:
    """The posterior, and each result's chance of being a slip.

    `sides` marks the results that are bounds.
    """
    count, rows = len(train_x), training_rows(len(train_x), seed)
    members = priors.Members(_MEMBERS if count**2 * len(terms) <= _MOST_SHARED_WORK else 1, seed)
    scales = priors.KernelScales(terms, members, informed=knowledge is not None)
    constants = train_y.new_zeros(members.count, 1)
    if knowledge:
        # The results are centred, however good the runs were expected to be.
        constants += (train_y - knowledge.mean[train_x]).mean()
    mean = priors.PointMean(constants, knowledge.mean if knowledge else None)
    log_noise = fitted.NOISE + members.draws(1)
    reported = Reported(train_y, sides, _SCEPTICISM_SD * members.draws(count))
    slips = torch.zeros_like(reported.log_odds)
    targets, doubts = with_bounds(reported, torch.zeros_like(slips), torch.ones_like(slips))
    among_rows = TrainingCovariances(terms, train_x[rows])

    def covariance() -> Tensor:
        plain = among_rows.of(*scales())
        if knowledge is None:
            return plain
        return knowledge.covariances(plain.double(), scales.known, train_x[rows], train_x[rows])

    kernel = TrainingKernel(members.count, covariance)
    kernel.scales = scales
    likelihood = priors.likelihood_with(doubts[:, rows], log_noise)
    model = model_of(kernel, mean, likelihood, train_x[rows], targets[:, rows])
    optimiser = _started(model)

    def climbed(among: Tensor) -> Posterior:
        evidence = ExactMarginalLogLikelihood(likelihood, model.requires_grad_())
        for _ in range(_STEPS):
            descend(optimiser, -evidence(model(*model.train_inputs), model.train_targets).sum())
        noises = model.requires_grad_(False).likelihood.second_noise[:, 0] + _NOISE_FLOOR
        known = (train_x[among], targets[:, among], noises, doubts[:, among])
        return Posterior(ConditionsKernel(terms, scales, knowledge), mean, *known, members.count)

    targets[:, rows], doubts[:, rows], slips[:, rows] = believed(reported.at(rows), climbed(rows))
    likelihood.noise = priors.JITTER + doubts[:, rows]
    model.set_train_data(targets=targets[:, rows])
    if slips[0].max() > _FLAGRANT:
        # So far, the settings have been bent to explain it.
        optimiser = _started(model)
        climbed(rows)
    posterior = climbed(torch.arange(count))
    if count <= _MOST_JUDGED or sides.any():
        targets, doubts, slips = believed(reported, posterior)
    return replace(posterior, targets=targets, doubts=doubts), slips[0]


def _started(model: SingleTaskGP) -> torch.optim.Adam:
    """A new optimiser, with the hyperparameters at their priors' modes."""
    groups: dict[float, list[Tensor]] = {}
    for _, module, prior, parameter_of, _ in model.named_priors():
        parameter_of(module).data.copy_(prior.loc)
        groups.setdefault(float(prior.scale.max()), []).append(parameter_of(module))
    rates = [{"params": own, "lr": _RATE * sd} for sd, own in groups.items()]
    return torch.optim.Adam(rates, betas=(0.8, 0.999), fused=True)


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    optimiser.step()
