"""The earlier screens' predictions in one campaign, as a prior mean and a covariance."""

import copy
import math
from collections.abc import Sequence

import torch
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.screens import Memory
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine import fitted
from gollum_core.engine.gp.kernel import ConditionsKernel
from gollum_core.engine.gp.knowledge import Knowledge
from gollum_core.engine.gp.posterior import Posterior
from gollum_core.engine.memory.recollection import Recollection
from gollum_core.engine.memory.weights import agreement, kinship, likeness
from gollum_core.utils.progress import Progress

_MOST_DIRECTIONS = 50
_MOST_GAIN = 2.0


class Recall:
    """Their weighted mean and covariance. What they do not cover is as open as without them.

    The snapshot's own points come first, and set every weight and scale.
    """

    def __init__(
        self,
        recollection: Recollection,
        snapshot: Snapshot,
        points: Sequence[Conditions],
        progress: Progress,
    ) -> None:
        self._recollection, own = recollection, len(snapshot.points)
        self.memory = memory = recollection.telling(snapshot.memory)
        self._shared = _shared(snapshot, memory)[:, None]
        patterns, covers = self._at(snapshot, points, progress)
        weights = kinship(memory) * likeness(memory) * covers[:, :own].mean(1)
        weights *= agreement(patterns[:-1, :own], weights)
        weights /= weights.sum()
        trust, count = weights @ kinship(memory), len(weights)

        self._centres = patterns[:, :own].mean(1, keepdim=True)
        centred = patterns[:, :own] - self._centres
        # The means of small screens are shrunk, and so are spread out again.
        spread = (weights @ centred[:count].square().mean(1)).sqrt()
        self._gain = spread.rsqrt().clamp_max(_MOST_GAIN)
        self._patterns = centred * self._gain
        # The adapter's effects count only once results bear them out. As part of the mean, they
        # held searches back among reagents that the lab had seldom tried.
        self._slopes = torch.nn.functional.pad(trust * weights, (0, 1))
        doubt = weights.new_tensor([[fitted.LAB_DOUBT]])
        self._loadings = torch.block_diag(_loadings(self._patterns[:count], weights), doubt)  # type: ignore[no-untyped-call]
        self.knowledge = self._known(patterns, covers)

    def followed_by(
        self, snapshot: Snapshot, further: Sequence[Conditions], progress: Progress
    ) -> "Recall":
        """The same weights and scales, with `further` points."""
        recall = copy.copy(self)
        recall.knowledge = self.knowledge + self._known(*self._at(snapshot, further, progress))
        return recall

    def _at(
        self, snapshot: Snapshot, points: Sequence[Conditions], progress: Progress
    ) -> tuple[Tensor, Tensor]:
        """Each screen's predictions followed by the adapter's, and each screen's cover."""
        means, covers, sums = self._recollection.at(snapshot.parameters, points, progress)
        return torch.cat([means, sums[None]]), covers * self._shared

    def _known(self, patterns: Tensor, covers: Tensor) -> Knowledge:
        patterns, uncovered = (
            (patterns - self._centres) * self._gain,
            1 - self._slopes[:-1] @ covers,
        )
        left = fitted.LEAST_LEFT + (1 - fitted.LEAST_LEFT) * uncovered.square()
        return Knowledge(self._slopes @ patterns, patterns.T @ self._loadings, left.sqrt())

    def counts(self, memory: Memory, posterior: Posterior) -> dict[str, float]:
        """The share of each of the memory's sources in what is predicted at the own points."""
        kernel = posterior.kernel
        assert isinstance(kernel, ConditionsKernel)
        assert kernel.knowledge
        predicted = posterior.central.marginals(torch.arange(self._patterns.shape[1]))[0][0]
        # How far the results have moved the model along each direction.
        directions = kernel.knowledge.directions[posterior.train_x]
        moved = kernel.scales.known[0] * posterior.alpha()[0] @ directions
        slopes = self._slopes + self._loadings @ moved[: self._loadings.shape[1]]
        recalled = slopes @ self._patterns
        sizes = torch.stack([recalled, predicted - recalled]).var(1, correction=0)
        parts = slopes.clamp_min(0) * self._patterns.square().mean(1).sqrt()
        parts = parts[: len(self.memory.lessons)]
        shares = (parts / parts.sum() * sizes[0] / sizes.sum()).nan_to_num(0).tolist()
        counts: dict[str, float] = {}
        for lesson, share in zip(self._recollection.telling(memory).lessons, shares, strict=True):
            counts[lesson.source] = counts.get(lesson.source, 0) + share
        return counts


def _shared(snapshot: Snapshot, memory: Memory) -> Tensor:
    """How much of this campaign's choice each screen had too."""
    sizes = [math.log(1 + len(p.few_choices if p.span else p.levels)) for p in snapshot.parameters]
    shared = [sum(s for i, s in enumerate(sizes) if i in each.places) for each in memory.lessons]
    return torch.tensor(shared, dtype=torch.float64) / sum(sizes)


def _loadings(patterns: Tensor, weights: Tensor) -> Tensor:
    """Screens × directions: the screens' mean, and the main ways in which they differ from it."""
    around = (torch.eye(len(weights)) - weights[:, None]) * weights.sqrt()
    if len(weights) > _MOST_DIRECTIONS:
        differences = patterns.T @ around
        around = around @ torch.linalg.eigh(differences.T @ differences)[1][:, -_MOST_DIRECTIONS:]
    return torch.column_stack([fitted.MEAN_DOUBT * weights, fitted.DIFFERENCES * around])
