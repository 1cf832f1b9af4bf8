"""`gollum`, and the same without finetuning or without the language model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.encoding.texts import Adapter, EncodedLine, encode_lines, extended_lines
from gollum_core.engine.gp.distances import IDENTITIES, Term, extended_terms, parameter_terms
from gollum_core.engine.gp.hyperparameters import (
    FORECAST,
    RANKING,
    Hyperparameters,
    Hyperprior,
    train,
    training_rows,
)
from gollum_core.engine.gp.posterior import Kernel, Posterior
from gollum_core.engine.gp.warp import Warp
from gollum_core.engine.methods.base import Features
from gollum_core.engine.methods.finetuning import finetune
from gollum_core.engine.methods.fit import Fit
from gollum_core.engine.threads import one_thread
from gollum_core.utils.progress import Progress

Transfer = Callable[[Snapshot, Sequence[Conditions], Progress], Tensor]
"""What a snapshot's backgrounds predict at these points, as 2 × backgrounds × points."""

_RANKING_POWER = 2.5
_MARGINS = {10: 0.5, 60: -0.5}
"""By the number of results. The best of a few is easily beaten, and the best of many part luck."""
_MOST_DEGREES = 10
_ODDS_FACTOR = 0.38


@dataclass(frozen=True, kw_only=True)
class DefaultFit(Fit):
    hyperparameters: tuple[Hyperparameters, Hyperparameters]
    """The forecast's and the ranking's."""
    adapter: Adapter | None
    tuned_x: Tensor
    """The points that the adapter was trained on."""


class DefaultFeatures(Features):
    """A term of the kernel for each of the template's lines, and a few for each parameter."""

    def __init__(self, snapshot: Snapshot, progress: Progress, transfer: Transfer) -> None:
        super().__init__(snapshot)
        self._transfer = transfer
        self._parameter_terms = parameter_terms(snapshot.parameters, self.points)
        self.lines: list[EncodedLine] = []
        if snapshot.method.reads == "lines":
            self.lines = encode_lines(snapshot, progress)

    def _extend(self, start: int, progress: Progress) -> None:
        snapshot, points = self.snapshot, self.points
        self._parameter_terms = extended_terms(self._parameter_terms, snapshot.parameters, points)
        if self.lines:
            self.lines = extended_lines(self.lines, snapshot, points, progress)

    @property
    def terms(self) -> list[Term]:
        """The terms with the language model as pretrained."""
        return [*(line.term for line in self.lines), *self._parameter_terms]

    @property
    def nbytes(self) -> int:
        states = sum(line.nbytes for line in self.lines)
        return states + sum(term.features.nbytes + term.codes.nbytes for term in self.terms)

    def prior_kernel(self) -> Kernel:
        prior = Hyperprior(self.terms, FORECAST)
        return prior.at(prior.mode()).kernel

    def background_means(self, progress: Progress) -> Tensor:
        return self._transfer(self.snapshot, self.points, progress)

    @one_thread()
    def _fit(self, train_x: Tensor, values: Tensor, progress: Progress) -> DefaultFit:
        snapshot, terms, count = self.snapshot, self.terms, len(train_x)
        rows = training_rows(count, snapshot.settings.seed)
        for_forecast, for_ranking = self.background_means(progress)
        forecast = train(
            terms, FORECAST, train_x, values, rows, background=for_forecast, warped=True
        )
        warp = Warp.of(values, forecast.stretches)
        progress("Fitting the results", 0.5)

        # Poor results are flattened and noisier, so this GP works at telling good from best.
        shares = _shares_of_range(values * snapshot.goal.sign)
        # That pays where levels are combined, and not in a list whose levels never recur.
        combined = any(term.kind in IDENTITIES for term in terms)
        merits = shares ** (_RANKING_POWER if combined else 1)
        factors = (1 - shares).exp()
        ranking = train(
            terms, RANKING, train_x, merits, rows, background=for_ranking, noise_factors=factors
        )

        adapter, strength, tuned_x = None, None, train_x[rows]
        if snapshot.method.finetunes:
            train_y = warp(values[rows]) - forecast.slopes @ for_forecast[:, tuned_x]
            adapter, strength = finetune(
                self.lines, forecast, tuned_x, train_y, snapshot.settings.seed, progress
            )
        terms = self._adapted_terms(adapter, tuned_x)

        def posterior(
            own: Hyperparameters, train_y: Tensor, background: Tensor, factors: Tensor | float = 1.0
        ) -> Posterior:
            kernel, offsets = own.on(terms, background)
            constant, noise = float(own.constant), float(own.noise)
            return Posterior(kernel, train_x, train_y, constant, noise, factors, offsets)

        directed = snapshot.goal.target is None
        return DefaultFit(
            snapshot.aims[0],
            posterior(forecast, warp(values), for_forecast),
            warp,
            posterior(ranking, Warp.of(merits)(merits), for_ranking, factors),
            margin=float(np.interp(count, list(_MARGINS), list(_MARGINS.values()))),
            degrees_of_freedom=min(count - 1, _MOST_DEGREES),
            # The hyperparameters are estimates too, and more so the more parameters there are.
            variance_factor=1 + len(snapshot.parameters) / (2 * count),
            # A few results say little about how good the best runs are.
            tail_stretch=6 * (10 / max(count, 10)) ** 1.5 if directed else 0,
            odds_factor=_ODDS_FACTOR if directed else 1,
            strength=strength,
            hyperparameters=(forecast, ranking),
            adapter=adapter,
            tuned_x=tuned_x,
        )

    @one_thread()
    def place(self, fit: DefaultFit, progress: Progress) -> Fit:
        terms = self._adapted_terms(fit.adapter, fit.tuned_x)
        forecast, ranking = fit.hyperparameters
        for_forecast, for_ranking = self.background_means(progress)
        return replace(
            fit,
            forecast=fit.forecast.on(*forecast.on(terms, for_forecast)),
            ranking=fit.ranking.on(*ranking.on(terms, for_ranking)),
        )

    def _adapted_terms(self, adapter: Adapter | None, tuned_x: Tensor) -> list[Term]:
        if adapter is None:
            return self.terms
        return [*(line.adapted(adapter, tuned_x) for line in self.lines), *self._parameter_terms]


def _shares_of_range(better: Tensor) -> Tensor:
    """From 0 for the worst to 1 for the best. A disaster may not squeeze all others together."""
    poor, best = better.quantile(0.1, interpolation="higher"), better.max()
    worst = torch.maximum(better.min(), 2 * poor - best) if poor < best else better.min()
    return ((better - worst) / (best - worst)).clamp_min(0)
