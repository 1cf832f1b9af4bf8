"""LoRA through the marginal likelihood, as strong as held-out results say it should be."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from gollum_core.engine.encoding.texts import LEAST_DISTANCE, Adapter, EncodedLine, mean_distance
from gollum_core.engine.gp.hyperparameters import Hyperparameters, descend
from gollum_core.engine.gp.kernel import term_distances
from gollum_core.engine.gp.posterior import log_marginal_likelihood
from gollum_core.utils.progress import Progress

RANK = 4
_FOLDS = 4
_FEWEST_CONDITIONS = 2 * _FOLDS
_STEPS = 10
_DOWN_RATE = 0.2
_UP_RATE = 0.2
_PENALTY = 100.0
_STRENGTHS = (0.0, 1 / 3, 2 / 3, 1.0)
_ODDS_RECURRING, _ODDS_UNIQUE = 2.0, -8.0
"""Log odds of full strength against none, before the held-out results: if every line recurs, and
if none does, so that the adapter can learn each by heart."""
_WEAKEST = 0.15


class _MeasuredLine:
    """The renderings of a line that have results, and the adapter's first-order effect on them."""

    def __init__(self, line: EncodedLine, train_x: Tensor) -> None:
        levels, self._codes, uses = torch.unique(
            line.term.codes[train_x], return_inverse=True, return_counts=True
        )
        self.inputs = line.pooled_inputs[levels]
        self.seen_once = int((uses == 1).sum()) / len(train_x)
        self._features = line.term.features[levels].float()
        self._mean_distance = mean_distance(line.term.features[levels])
        self._factor = line.frozen[0].norm.weight * line.factor.float()

    def distances(self, updates: Tensor) -> Tensor:
        """Squared distances as folds × n × n, from updates as folds × renderings × width."""
        features = torch.addcmul(self._features, updates, self._factor).double()
        products = features @ features.mT
        norms = products.diagonal(dim1=1, dim2=2)
        distances = (norms[:, None] + norms[..., None] - 2 * products).clamp_min(0)
        mean = distances.mean((1, 2), keepdim=True) + LEAST_DISTANCE
        distances = distances * (self._mean_distance / mean)
        return distances.index_select(1, self._codes).index_select(2, self._codes)


def finetune(
    lines: Sequence[EncodedLine],
    hyperparameters: Hyperparameters,
    train_x: Tensor,
    train_y: Tensor,
    seed: int,
    progress: Progress,
) -> tuple[Adapter | None, float]:
    """The average of one adapter a fold, and its strength from 0 (no adapter) to 1.

    Each climbs the log marginal likelihood of the other folds, with the hyperparameters held.
    A strength's likelihood is Π p(fold | other folds). `lines` are the kernel's first terms.
    """
    conditions, condition = torch.unique(train_x, return_inverse=True)
    if not lines or len(conditions) < _FEWEST_CONDITIONS:
        return None, 0.0
    generator = torch.Generator().manual_seed(seed)
    fold = (torch.randperm(len(conditions), generator=generator) % _FOLDS)[condition]
    seen = (fold != torch.arange(_FOLDS)[:, None]).double()
    both_seen, unseen = seen[:, None] * seen[..., None], torch.diag_embed(1 - seen)
    kernel, residuals = hyperparameters.kernel, train_y - hyperparameters.constant
    others = term_distances(kernel.terms[len(lines) :], train_x, train_x)
    fixed = torch.tensordot(kernel.weights[:, len(lines) :], others, 1)[:, None]
    noise = hyperparameters.noise * torch.eye(len(train_x), dtype=torch.float64)
    measured = [_MeasuredLine(line, train_x) for line in lines]
    inputs = torch.cat([line.inputs for line in measured])

    def covariances(updates: Tensor) -> Tensor:
        each = torch.split(updates, [len(line.inputs) for line in measured], 1)
        distances = torch.stack([line.distances(u) for line, u in zip(measured, each, strict=True)])
        weighted = fixed + torch.tensordot(kernel.weights[:, : len(lines)], distances, 1)
        return kernel.combine(weighted) + noise

    def seen_likelihood(covariance: Tensor) -> Tensor:
        # An unseen result is cut loose from the rest, and so adds only a constant.
        return log_marginal_likelihood(covariance * both_seen + unseen, residuals * seen).sum()

    # T5's activations are in the thousands and differ between models, so the rates are scaled.
    # All folds start alike, or their average would cancel out.
    length, width = float(inputs.square().sum(1).mean().sqrt()), len(lines[0].centre)
    start = torch.randn(inputs.shape[1], RANK, generator=generator) / length
    down = start.repeat(1, _FOLDS).requires_grad_()
    up = torch.zeros(_FOLDS, RANK, width, requires_grad=True)
    rates = [(down, _DOWN_RATE / length), (up, _UP_RATE / math.sqrt(width))]
    optimiser = torch.optim.Adam(
        [{"params": [weight], "lr": rate} for weight, rate in rates], eps=1e-12, fused=True
    )

    def updated() -> Tensor:
        return (inputs @ down).view(-1, _FOLDS, RANK).transpose(0, 1) @ up

    for step in range(_STEPS):
        progress("Finetuning the language model", step / _STEPS)
        updates = updated()
        penalty = _PENALTY * _FOLDS * updates.square().mean()
        descend(optimiser, penalty - seen_likelihood(covariances(updates)))

    down, up = down.detach(), up.detach()
    updates = updated()
    held_out = [
        float(log_marginal_likelihood(covariance, residuals).sum() - seen_likelihood(covariance))
        for covariance in (covariances(strength * updates) for strength in _STRENGTHS)
    ]
    seen_once = sum(line.seen_once for line in measured) / len(measured)
    strengths = torch.tensor(_STRENGTHS)
    log_prior = strengths * (_ODDS_RECURRING + (_ODDS_UNIQUE - _ODDS_RECURRING) * seen_once)
    # The posterior mean, since so few results would make the best strength a lottery.
    strength = float((torch.tensor(held_out) + log_prior).softmax(0) @ strengths)
    if not strength > _WEAKEST:
        return None, 0.0
    return Adapter(down, up.flatten(0, 1) * strength / _FOLDS), strength
