"""LoRA through the marginal likelihood, as strong as held-out results say it should be."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from gollum_core.engine.encoding.lines import LEAST_SPREAD, Adapter, EncodedLine, spread
from gollum_core.engine.gp.kernel import distances
from gollum_core.engine.gp.posterior import log_evidence
from gollum_core.engine.gp.priors import Settings
from gollum_core.engine.gp.training import descend
from gollum_core.utils.progress import Progress

RANK = 4
_FOLDS = 4
_FEWEST_CONDITIONS = 2 * _FOLDS
_STEPS = 10
_DOWN_RATE = 0.2
_UP_RATE = 0.2
_PENALTY = 100.0
_STRENGTHS = (0.0, 1 / 3, 2 / 3, 1.0)
_TRUST, _DOUBT = 2.0, -8.0
"""Log odds of full strength against none, before the held-out results: if every line recurs, and
if none does, so that the adapter can learn each by heart."""
_WEAKEST = 0.15


@dataclass(frozen=True)
class Finetuned:
    adapter: Adapter | None
    strength: float
    """From 0, where there is no adapter, to 1."""


class _MeasuredLine:
    """The renderings of a line that have results, and the adapter's first-order effect on them."""

    def __init__(self, line: EncodedLine, points: Tensor) -> None:
        levels, self._codes, uses = torch.unique(
            line.term.codes[points], return_inverse=True, return_counts=True
        )
        self.inputs = line.pooled_inputs[levels]
        self.seen_once = int((uses == 1).sum()) / len(points)
        self._features = line.term.features[levels].float()
        self._spread = spread(line.term.features[levels])
        self._factor = line.gain * line.factor.float()

    def distances(self, updates: Tensor) -> Tensor:
        """Between the results, for each fold's update to each rendering."""
        features = torch.addcmul(self._features, updates, self._factor).double()
        shared = features @ features.mT
        sizes = shared.diagonal(dim1=1, dim2=2)
        apart = (sizes[:, None] + sizes[..., None] - 2 * shared).clamp_min(0)
        apart = apart * (self._spread / (apart.mean((1, 2), keepdim=True) + LEAST_SPREAD))
        return apart.index_select(1, self._codes).index_select(2, self._codes)


def finetune(
    lines: Sequence[EncodedLine],
    settings: Settings,
    points: Tensor,
    targets: Tensor,
    seed: int,
    progress: Progress,
) -> Finetuned:
    """Train one adapter a fold, with the GP's settings held, and average them.

    Each is scored on the results that it did not see. `lines` are the kernel's first terms.
    """
    conditions, condition = torch.unique(points, return_inverse=True)
    if not lines or len(conditions) < _FEWEST_CONDITIONS:
        return Finetuned(None, 0.0)
    generator = torch.Generator().manual_seed(seed)
    fold = (torch.randperm(len(conditions), generator=generator) % _FOLDS)[condition]
    seen = (fold != torch.arange(_FOLDS)[:, None]).double()
    both_seen, unseen = seen[:, None] * seen[..., None], torch.diag_embed(1 - seen)
    kernel, centred = settings.kernel, targets - settings.mean
    others = distances(kernel.terms[len(lines) :], points, points)
    fixed = torch.tensordot(kernel.weights[:, len(lines) :], others, 1)[:, None]
    noise = settings.noise * torch.eye(len(points), dtype=torch.float64)
    measured = [_MeasuredLine(line, points) for line in lines]
    inputs = torch.cat([line.inputs for line in measured])

    def covariances(updates: Tensor) -> Tensor:
        each = torch.split(updates, [len(line.inputs) for line in measured], 1)
        apart = torch.stack([line.distances(u) for line, u in zip(measured, each, strict=True)])
        weighted = fixed + torch.tensordot(kernel.weights[:, : len(lines)], apart, 1)
        return kernel.combine(weighted) + noise

    def seen_evidence(covariance: Tensor) -> Tensor:
        # An unseen result is cut loose from the rest, and so adds only a constant.
        return log_evidence(covariance * both_seen + unseen, centred * seen).sum()

    # T5's activations are in the thousands and differ between models, so the rates are scaled.
    # All folds start alike, or their average would cancel out.
    length, width = float(inputs.square().sum(1).mean().sqrt()), len(lines[0].gain)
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
        descend(optimiser, penalty - seen_evidence(covariances(updates)))

    down, up = down.detach(), up.detach()
    updates = updated()
    held_out = [
        float(log_evidence(covariance, centred).sum() - seen_evidence(covariance))
        for covariance in (covariances(strength * updates) for strength in _STRENGTHS)
    ]
    seen_once = sum(line.seen_once for line in measured) / len(measured)
    strengths = torch.tensor(_STRENGTHS)
    log_prior = strengths * (_TRUST + (_DOUBT - _TRUST) * seen_once)
    # The posterior mean, since so few results would make the best strength a lottery.
    strength = float((torch.tensor(held_out) + log_prior).softmax(0) @ strengths)
    if not strength > _WEAKEST:
        return Finetuned(None, 0.0)
    average = Adapter(down, up.flatten(0, 1) * strength / _FOLDS)
    return Finetuned(average, strength)
