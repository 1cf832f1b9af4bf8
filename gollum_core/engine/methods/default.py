"""`gollum`, and the same without finetuning or without the language model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.encoding.encoder import load_encoder
from gollum_core.engine.encoding.lines import EncodedLine, encode_lines
from gollum_core.engine.gp.distances import IDENTITIES, Term, parameter_terms
from gollum_core.engine.gp.posterior import Kernel, Process, training_rows
from gollum_core.engine.gp.priors import FORECAST, RANKING, Prior, Settings
from gollum_core.engine.gp.training import train
from gollum_core.engine.gp.warp import Warp
from gollum_core.engine.methods.base import Features
from gollum_core.engine.methods.finetuning import finetune
from gollum_core.engine.methods.forecast import Fit
from gollum_core.engine.methods.transfer import hints_of
from gollum_core.engine.threads import one_thread
from gollum_core.language.texts import lines_to_read, spell
from gollum_core.utils.progress import Progress

_RANKING_POWER = 2.5
_MARGINS = {10: 0.5, 60: -0.5}
"""By the number of results. The best of a few is easily beaten, and the best of many part luck."""
_MOST_DEGREES = 10
_ODDS = 0.38


class DefaultFeatures(Features):
    def __init__(self, snapshot: Snapshot, extra: Sequence[Conditions], progress: Progress) -> None:
        super().__init__(snapshot, extra)
        reads = snapshot.method.reads == "lines"
        encoder = load_encoder(snapshot.settings.model, progress) if reads else None

        def make() -> tuple[list[EncodedLine], list[Term]]:
            others = parameter_terms(snapshot.parameters, self.points)
            if encoder and (lines := lines_to_read(snapshot, self.points)):
                context = spell(snapshot.template.context)
                return encode_lines(encoder, context, lines, progress), others
            return [], others

        self.lines, self._others = self._kept(encoder and encoder.revision, make)
        self._terms = [*(line.term for line in self.lines), *self._others]

    def prior_kernel(self) -> Kernel:
        prior = Prior(self._terms, FORECAST)
        return prior.settings(prior.centre()).kernel

    def hints(self, progress: Progress) -> tuple[Tensor, Tensor] | None:
        return hints_of(self.snapshot, self.points, DefaultFeatures, progress)

    @one_thread()
    def _fit(self, points: Tensor, values: Tensor, progress: Progress) -> Fit:
        snapshot, terms, strength = self.snapshot, self._terms, None
        rows = training_rows(len(points), snapshot.settings.seed)
        for_forecast, for_ranking = self.hints(progress) or (None, None)
        forecast = train(terms, FORECAST, points, values, rows, warped=True, hints=for_forecast)
        warp = Warp.of(values, forecast.stretches)
        progress("Fitting the results", 0.5)

        # Poor results are flattened and trusted less, so this GP works at telling good from best.
        shares = _shares_of_range(values * snapshot.goal.sign)
        # That pays where levels are combined, and not in a list whose levels never recur.
        combined = any(term.kind in IDENTITIES for term in terms)
        merits, doubts = shares ** (_RANKING_POWER if combined else 1), (1 - shares).exp()
        ranking = train(terms, RANKING, points, merits, rows, doubts=doubts, hints=for_ranking)

        if snapshot.method.finetunes:
            targets = warp(values[rows])
            if for_forecast is not None:
                targets = targets - forecast.slopes @ for_forecast[:, points[rows]]
            tuned = finetune(
                self.lines, forecast, points[rows], targets, snapshot.settings.seed, progress
            )
            strength = tuned.strength
            if tuned.adapter:
                terms = [
                    *(line.adapted(tuned.adapter, points[rows]) for line in self.lines),
                    *self._others,
                ]

        def given(settings: Settings, targets: Tensor, hints: Tensor | None) -> Process:
            kernel = replace(settings.kernel, terms=terms)
            return Process(
                kernel,
                points,
                targets,
                float(settings.mean),
                float(settings.noise),
                offsets=None if hints is None else settings.slopes @ hints,
            )

        return Fit(
            snapshot,
            given(forecast, warp(values), for_forecast),
            warp,
            replace(given(ranking, Warp.of(merits)(merits), for_ranking), doubts=doubts),
            margin=float(np.interp(len(points), list(_MARGINS), list(_MARGINS.values()))),
            degrees=min(len(points) - 1, _MOST_DEGREES),
            # The settings are estimates too, and more so the more parameters there are.
            widening=1 + len(snapshot.parameters) / (2 * len(points)),
            # A few results say little about how good the best runs are.
            reach=6 * (10 / max(len(points), 10)) ** 1.5 if snapshot.goal.target is None else 0,
            odds=_ODDS if snapshot.goal.target is None else 1,
            strength=strength,
        )


def _shares_of_range(better: Tensor) -> Tensor:
    """From 0 for the worst to 1 for the best. A disaster may not squeeze all others together."""
    poor, best = better.quantile(0.1, interpolation="higher"), better.max()
    worst = torch.maximum(better.min(), 2 * poor - best) if poor < best else better.min()
    return ((better - worst) / (best - worst)).clamp_min(0)
