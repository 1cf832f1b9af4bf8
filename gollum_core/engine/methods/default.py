"""`gollum`, and the same without finetuning or without the language model."""

import math
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from gollum_core.campaign.records.screens import Memory
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine import fitted
from gollum_core.engine.encoding.adapter import Adapter
from gollum_core.engine.encoding.texts import EncodedLine, encode_lines, extended_line
from gollum_core.engine.gp.distances import IDENTITIES, Term, extended_terms, parameter_terms
from gollum_core.engine.gp.kernel import ConditionsKernel
from gollum_core.engine.gp.knowledge import Knowledge
from gollum_core.engine.gp.posterior import Posterior
from gollum_core.engine.gp.priors import KernelScales, Members, PointMean
from gollum_core.engine.gp.training import train, training_rows
from gollum_core.engine.gp.warp import Warp, shift_for_logs
from gollum_core.engine.memory.marks import with_marks
from gollum_core.engine.memory.recall import Recall
from gollum_core.engine.memory.recollection import Recollections
from gollum_core.engine.memory.scale import borrowed_scale, stand_ins
from gollum_core.engine.methods.base import Features
from gollum_core.engine.methods.finetuning import finetune
from gollum_core.engine.methods.fit import Fit
from gollum_core.engine.threads import one_thread
from gollum_core.utils.progress import Progress

_FEW, _MANY = 10, 60
"""Results."""
_SMALL_SPACE, _LARGE_SPACE = 100, 5_000
_MOST_DEGREES = 30
_OPENING_NOISE = 0.1
_SUSPECT, _SLIPPED = 0.25, 0.5
"""With these chances of being wrong, a result is not the one to beat, and sets no scale."""


@dataclass(frozen=True, kw_only=True)
class DefaultFit(Fit):
    scales: KernelScales
    adapter: Adapter | None
    tuned_x: Tensor
    """The points that the adapter was trained on."""
    shift_doubt: float = 1.0
    """Where there is knowledge, the SD of the average result."""


class DefaultFeatures(Features):
    """A term of the kernel for each of the template's lines, and a few for each parameter."""

    def __init__(
        self, snapshot: Snapshot, progress: Progress, recollections: Recollections
    ) -> None:
        super().__init__(snapshot)
        self._recollections = recollections
        self._recalls: dict[object, Recall] = {}
        self._parameter_terms = parameter_terms(self.levels)
        self.lines: list[EncodedLine] = []
        if snapshot.method.reads == "lines":
            recollection = recollections.of(snapshot, progress)
            self._lab = (
                recollection.adapter.layer if recollection and recollection.adapter else None
            )
            self.lines = encode_lines(snapshot, self._lab, progress)

    def _extend(self, start: int, progress: Progress) -> None:
        snapshot, further = self.snapshot, self.points[start:]
        self._recalls = {
            key: recall.followed_by(snapshot, further, progress)
            for key, recall in self._recalls.items()
        }
        self._parameter_terms = extended_terms(self._parameter_terms, self.levels)
        self.lines = [
            extended_line(line, snapshot, further, self._lab, progress) for line in self.lines
        ]

    @property
    def terms(self) -> list[Term]:
        """The terms before the campaign's own finetuning."""
        return [*(line.term for line in self.lines), *self._parameter_terms]

    @property
    def nbytes(self) -> int:
        states = sum(line.nbytes for line in self.lines)
        return states + sum(term.features.nbytes + term.codes.nbytes for term in self.terms)

    def prior_kernel(self) -> ConditionsKernel:
        return ConditionsKernel(self.terms, KernelScales(self.terms, Members()))

    def knowledge(self, progress: Progress) -> Knowledge | None:
        """What earlier screens and the chemist's marks say of the goal, if anything."""
        recall = self._recall(progress)
        return with_marks(recall.knowledge if recall else None, self.snapshot, self.points)

    def _recall(self, progress: Progress) -> Recall | None:
        snapshot = self.snapshot
        key = (snapshot.memory.digest, snapshot.goal.direction)
        if key not in self._recalls:
            if (recollection := self._recollections.of(snapshot, progress)) is None:
                return None
            self._recalls[key] = Recall(recollection, snapshot, self.points, progress)
        return self._recalls[key]

    def _memory(self, progress: Progress) -> Memory:
        """The part of it that counts."""
        recall = self._recall(progress)
        return recall.memory if recall else Memory()

    def counts(self, fit: Fit, progress: Progress) -> dict[str, float]:
        memory, recall = self.snapshot.memory, self._recall(progress)
        nothing = {lesson.source: 0.0 for lesson in memory.lessons}
        return nothing | (recall.counts(memory, fit.posterior) if recall else {})

    @one_thread()
    def opening(self, progress: Progress) -> DefaultFit | None:
        """Nothing is trained. The scale is that of the earlier screens, where they have one."""
        snapshot, aim = self.snapshot, self.snapshot.aims[0]
        if (knowledge := self.knowledge(progress)) is None:
            return None
        values = torch.tensor(snapshot.values, dtype=torch.float64)
        scale = borrowed_scale(self._memory(progress), aim)
        warp = scale.warp if scale else Warp.standardising(values.new_tensor([0, 1]))
        if scale and scale.never_negative and min(snapshot.values, default=0) >= 0:
            aim = replace(aim, scale=replace(aim.scale, lowest=max(0.0, aim.scale.lowest)))
        train_x, train_y = self.indices(snapshot.measured), warp(values) if scale else values * 0
        doubt = scale.doubt if scale else 1.0
        scales = KernelScales(self.terms, Members(), informed=True).requires_grad_(False)
        kernel = ConditionsKernel(self.terms, scales, knowledge.shifting(doubt))
        mean, noises = PointMean.fixed(0, knowledge.mean), values.new_tensor([_OPENING_NOISE])
        return DefaultFit(
            aim,
            Posterior(kernel, mean, train_x, train_y[None], noises),
            warp,
            train_y,
            degrees_of_freedom=scale.degrees_of_freedom if scale else math.inf,
            predicts=scale is not None,
            scales=scales,
            adapter=None,
            tuned_x=train_x,
            shift_doubt=doubt,
        )

    @one_thread()
    def _fit(self, train_x: Tensor, values: Tensor, progress: Progress) -> DefaultFit:
        snapshot, count, seed = self.snapshot, len(train_x), self.snapshot.settings.seed
        knowledge, sides = self.knowledge(progress), self._sides(train_x, values)
        knowledge = knowledge and knowledge.shifting(DefaultFit.shift_doubt)
        warp = self._warp(values, sides, self._memory(progress))
        train_y = warp(values)
        posterior, slips = train(self.terms, knowledge, train_x, train_y, sides, seed)
        assert isinstance(posterior.kernel, ConditionsKernel)
        scales = posterior.kernel.scales
        if (suspect := slips > _SUSPECT).any():
            train_y[suspect] = posterior.central.thinned.marginals(train_x[suspect])[0][0]
        # A slip far out would stretch the predictions towards it.
        if (trusted := slips < _SLIPPED).any() and not trusted.all():
            warp = warp.over(values[trusted])
        progress("Fitting the results", 0.5)

        rows = training_rows(count, seed)
        adapter, strength = None, None
        if snapshot.method.finetunes:
            adapter, strength = finetune(self.lines, posterior, rows, seed, progress)
        if adapter:
            terms = self._adapted_terms(adapter, train_x[rows])
            posterior = replace(posterior, kernel=ConditionsKernel(terms, scales, knowledge))

        directed = snapshot.goal.target is None
        size = len(snapshot.points) - len(snapshot.candidates) + snapshot.space.count()
        room = math.log(min(max(size, _SMALL_SPACE), _LARGE_SPACE) / _SMALL_SPACE)
        margins = (fitted.EARLY_MARGIN * room, fitted.LATE_MARGIN)
        scarcity = _FEW / max(count, _FEW)
        return DefaultFit(
            snapshot.aims[0],
            posterior,
            warp,
            train_y,
            margin=float(np.interp(count, (_FEW, _MANY), margins)),
            luck=fitted.LUCK * (1 - posterior.skill()) if self.long_lists() else 0,
            degrees_of_freedom=min(count - 1, _MOST_DEGREES),
            widening=fitted.WIDENING * directed,
            # A few results say little about how good the best runs are.
            tail_stretch=fitted.TAIL_STRETCH * scarcity**fitted.TAIL_FADE * directed,
            strength=strength,
            scales=scales,
            adapter=adapter,
            tuned_x=train_x[rows],
        )

    @one_thread()
    def place(self, fit: DefaultFit, progress: Progress) -> Fit:
        terms, knowledge = self._adapted_terms(fit.adapter, fit.tuned_x), self.knowledge(progress)
        kernel = ConditionsKernel(
            terms, fit.scales, knowledge and knowledge.shifting(fit.shift_doubt)
        )
        mean = fit.posterior.mean.on(knowledge.mean if knowledge else None)
        return replace(fit, posterior=fit.posterior.on(kernel, mean))

    def _warp(self, values: Tensor, sides: Tensor, memory: Memory) -> Warp:
        combined = any(term.kind in IDENTITIES for term in self._parameter_terms)
        smoothing = fitted.SMOOTHING if combined else fitted.LIST_SMOOTHING
        # The way to a high percentage is never hidden among its small values.
        capped = self.snapshot.goal.sign > 0 and math.isfinite(self.snapshot.scale.highest)
        shift = None if capped else shift_for_logs(values, sides == 0)
        if self.snapshot.goal.direction == "max":
            more = stand_ins(memory, values)
            values = torch.cat([values, more if shift is None else more.clamp_min(values.min())])
        return Warp.ranking(values, smoothing, shift)

    def _sides(self, train_x: Tensor, values: Tensor) -> Tensor:
        """A bound near the end of a closed scale, such as a yield of `<5`, is as good as exact."""
        results, scale = zip(train_x.tolist(), values.tolist(), strict=True), self.snapshot.scale
        sides = values.new_tensor(
            [self.snapshot.sides.get((self.points[x], y), 0) for x, y in results]
        )
        room = torch.where(sides > 0, scale.highest - values, values - scale.lowest)
        span = scale.highest - scale.lowest
        return sides * (room > span / 10) if math.isfinite(span) else sides

    def _adapted_terms(self, adapter: Adapter | None, tuned_x: Tensor) -> list[Term]:
        if adapter is None:
            return self.terms
        return [*(line.adapted(adapter, tuned_x) for line in self.lines), *self._parameter_terms]
