"""Two stages on the marginal likelihood: the GP's settings, then T5's adapter."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from botorch.models import SingleTaskGP
from gpytorch.mlls import ExactMarginalLogLikelihood
from torch import Tensor

from gollum_core.engine.kernel import as_inputs, build_gp
from gollum_core.engine.lines import EncodedLines
from gollum_core.engine.terms import Term
from gollum_core.progress import Progress

_GP_STEPS = 30
_GP_RATE = 0.15
_LORA_STEPS = 15
_DOWN_RATE = 0.1
_UP_RATE = 0.08
_PENALTY = 300.0
_MAX_TRAINING_ROWS = 400


@dataclass(frozen=True)
class Trained:
    gp: SingleTaskGP
    gain: float
    """How far the adapter alone raised the log marginal likelihood, in nats."""


def train(
    lines: EncodedLines,
    others: Sequence[Term],
    points: Tensor,
    targets: Tensor,
    seed: int,
    progress: Progress,
) -> Trained:
    """Fit a GP to standardised `targets`, starting from the priors and a fresh adapter.

    With many results, a random few hundred set the weights, and the GP then conditions on all.
    """
    generator = torch.Generator().manual_seed(seed)
    rows = torch.randperm(len(points), generator=generator)[:_MAX_TRAINING_ROWS].sort().values
    gp = build_gp([*lines.terms(), *others], points[rows], targets[rows])
    gp.train()
    mll = ExactMarginalLogLikelihood(gp.likelihood, gp)

    def evidence() -> Tensor:
        """The log marginal likelihood plus the log priors. GPyTorch's is per result."""
        value: Tensor = mll(gp(*gp.train_inputs), gp.train_targets) * len(rows)
        return value

    steps = _GP_STEPS + _LORA_STEPS
    optimiser = torch.optim.Adam(gp.parameters(), lr=_GP_RATE, fused=True)
    for step in range(_GP_STEPS):
        progress("Fitting the results", step / steps)
        _descend(optimiser, -evidence())
    gp.requires_grad_(False)
    pretrained = float(evidence())

    encoder, frozen = lines.encoder, lines.frozen
    residual_size = float(frozen.residual[lines.own_rows].square().mean())
    optimiser = _fresh_adapter(lines, math.sqrt(residual_size), generator)
    start = gp.covar_module.terms

    def penalised() -> tuple[Tensor, Tensor]:
        update = encoder.update(frozen)
        gp.covar_module.terms = [*lines.terms(update), *others]
        fitted = evidence()
        return fitted - _PENALTY * update[lines.own_rows].square().mean() / residual_size, fitted

    for step in range(_LORA_STEPS):
        progress("Finetuning the language model", (_GP_STEPS + step) / steps)
        _descend(optimiser, -penalised()[0])
    with torch.no_grad():
        objective, finetuned = map(float, penalised())
    if not objective > pretrained:
        gp.covar_module.terms, finetuned = start, pretrained
    gp.set_train_data(as_inputs(points), targets, strict=False)
    gp.eval()
    return Trained(gp, finetuned - pretrained)


def _fresh_adapter(
    lines: EncodedLines, residual_rms: float, generator: torch.Generator
) -> torch.optim.Adam:
    """Reset the adapter to no effect, and return its optimiser.

    T5's activations are in the thousands and differ between models. The starting values and
    the rates are scaled as if inputs had length 1 and the residual had a root mean square of 1.
    """
    encoder = lines.encoder
    input_length = float(lines.frozen.inputs[lines.own_rows].square().sum(1).mean().sqrt())
    up_scale = residual_rms / math.sqrt(encoder.up.out_features)
    with torch.no_grad():
        encoder.down.weight.normal_(std=1 / input_length, generator=generator)
        encoder.up.weight.zero_()
    down = {"params": [encoder.down.weight], "lr": _DOWN_RATE / input_length}
    up = {"params": [encoder.up.weight], "lr": _UP_RATE * up_scale}
    return torch.optim.Adam([down, up], eps=1e-12, fused=True)


def _descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    optimiser.step()
