"""LoRA through the marginal likelihood, as strong as held-out results say it should be."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor

from gollum_core.engine import fitted
from gollum_core.engine.encoding.adapter import RANK, Adapter
from gollum_core.engine.encoding.texts import LEAST_DISTANCE, EncodedLine, mean_distance
from gollum_core.engine.gp.distances import squared_distances
from gollum_core.engine.gp.evidence import HIDDEN, Evidence
from gollum_core.engine.gp.kernel import ConditionsKernel, TrainingCovariances
from gollum_core.engine.gp.point_kernel import as_inputs
from gollum_core.engine.gp.posterior import Posterior
from gollum_core.engine.gp.training import descend
from gollum_core.utils.progress import Progress

_FOLDS = 4
_FEWEST_CONDITIONS = 2 * _FOLDS
_STEPS = 10
_STRENGTHS = (0.0, 0.5, 1.0)
_WEAKEST = 0.15


class _MeasuredLine:
    """The renderings of a line that have results, and the adapter's first-order effect on them."""

    def __init__(self, line: EncodedLine, train_x: Tensor, examples: Tensor) -> None:
        """Distances are given between the `examples`, which are some of the points `train_x`."""
        levels, uses = torch.unique(line.term.codes[train_x], return_counts=True)
        self._codes = torch.searchsorted(levels, line.term.codes[examples])
        self.inputs = line.pooled_inputs[levels]
        self.seen_once = int((uses == 1).sum()) / len(train_x)
        self._features = line.term.features[levels].float()
        self._mean_distance = float(mean_distance(line.term.features[levels]))
        self._factor = line.frozen[0].norm.weight * line.factor.float()

    def distances(self, updates: Tensor) -> Tensor:
        """Each fold's squared distances, from updates as folds × renderings × width."""
        distances = squared_distances(torch.addcmul(self._features, updates, self._factor))
        mean = distances.mean((1, 2), keepdim=True) + LEAST_DISTANCE
        distances = distances * (self._mean_distance / mean)
        return distances.index_select(1, self._codes).index_select(2, self._codes)


def finetune(
    lines: Sequence[EncodedLine], posterior: Posterior, rows: Tensor, seed: int, progress: Progress
) -> tuple[Adapter | None, float]:
    """An adapter for these `rows` of the results, and its strength from 0 (no adapter) to 1.

    Each fold's LoRA climbs the first member's marginal likelihood of the other folds, with the
    hyperparameters held. A strength's likelihood is Π p(fold | other folds). `lines` are the
    kernel's first terms.
    """
    kernel, train_x = posterior.kernel, posterior.train_x[rows]
    conditions, condition = torch.unique(train_x, return_inverse=True)
    if not lines or len(conditions) < _FEWEST_CONDITIONS:
        return None, 0.0
    assert isinstance(kernel, ConditionsKernel)
    generator = torch.Generator().manual_seed(seed)
    fold = (torch.randperm(len(conditions), generator=generator) % _FOLDS)[condition]
    weights, variances = (each[:1] for each in kernel.settled)
    among_rows = TrainingCovariances(kernel.terms, train_x)
    measured = [
        _MeasuredLine(each, train_x, among_rows.examples[i]) for i, each in enumerate(lines)
    ]
    inputs = torch.cat([line.inputs for line in measured])
    length = float(inputs.square().sum(1).mean().sqrt())
    start = torch.randn(RANK, inputs.shape[1], generator=generator) / length
    adapter = Adapter(start, len(lines[0].centre), _FOLDS)

    def covariances(updates: Tensor) -> Tensor:
        each = torch.split(updates, [len(line.inputs) for line in measured], 1)
        distances = [line.distances(u) for line, u in zip(measured, each, strict=True)]
        plain = among_rows.of(weights, variances, distances)
        return kernel.informed(plain.double(), train_x, train_x, 1)

    seen = _evidence(posterior, rows, fold == torch.arange(_FOLDS)[:, None])
    optimiser = adapter.optimiser(fitted.ADAPTER_RATE, length)
    for step in range(_STEPS):
        progress("Finetuning the language model", step / _STEPS)
        updates = adapter.by_fold(inputs)
        penalty = fitted.ADAPTER_PENALTY * _FOLDS * updates.square().mean()
        descend(optimiser, penalty - seen(covariances(updates)))

    whole = _evidence(posterior, rows, torch.zeros(_FOLDS, len(rows), dtype=torch.bool))
    updates, strengths = adapter.by_fold(inputs).detach(), torch.tensor(_STRENGTHS)
    tried = (covariances(strength * updates) for strength in _STRENGTHS)
    held_out = torch.tensor(
        [float(whole(each) - seen(each)) for each in tried], dtype=torch.float64
    )
    seen_once = sum(line.seen_once for line in measured) / len(measured)
    odds = fitted.ODDS_RECURRING + (fitted.ODDS_UNIQUE - fitted.ODDS_RECURRING) * seen_once
    # The posterior mean, since so few results would make the best strength a lottery.
    strength = float((held_out + odds * strengths).softmax(0).float() @ strengths)
    if not strength > _WEAKEST:
        return None, 0.0
    adapter.settle(strength)
    return adapter, strength


def _evidence(posterior: Posterior, rows: Tensor, hidden: Tensor) -> Callable[[Tensor], Tensor]:
    """From the folds' covariances to their summed log likelihood, with some results hidden."""
    train_x = posterior.train_x[rows]
    residuals = posterior.targets[0, rows] - posterior.mean(as_inputs(train_x, 1))[0]
    assert isinstance(posterior.doubts, Tensor)
    evidence = Evidence(posterior.doubts[0, rows] + HIDDEN * hidden, posterior.noises[0])
    return partial(evidence.of, residuals=residuals.expand(_FOLDS, -1))
