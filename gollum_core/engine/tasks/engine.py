"""All that can be asked of the engine."""

import pkgutil
from collections.abc import Collection, Sequence
from weakref import WeakValueDictionary

import torch

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.snapshot import Request, Snapshot
from gollum_core.campaign.state import Prediction
from gollum_core.engine.analysis.likeness import likenesses
from gollum_core.engine.analysis.profile import with_profile
from gollum_core.engine.analysis.ranking import ranking_of, with_ranking
from gollum_core.engine.analysis.survey import survey
from gollum_core.engine.analysis.validation import cross_validate, examine
from gollum_core.engine.encoding.encoder import load_encoder
from gollum_core.engine.methods.base import can_fit
from gollum_core.engine.tasks.fit_cache import CampaignFit, FitCache
from gollum_core.engine.tasks.replay import replay
from gollum_core.engine.tasks.suggest import suggest
from gollum_core.engine.threads import one_thread
from gollum_core.errors import InputError
from gollum_core.language.model_files import find_on_disk
from gollum_core.outputs import (
    Examination,
    HeldOut,
    LatentSpace,
    Likeness,
    Outcome,
    Ranking,
    Survey,
)
from gollum_core.utils.progress import Progress

_RANDOM = "The method “random” makes no predictions."
_TOO_FEW = "A prediction takes at least two results that differ."


class Engine:
    """A worker process has one, and so has each `Campaign`. Its tasks share a snapshot's fit."""

    def __init__(self) -> None:
        self._fits = FitCache()
        self._trials = FitCache(self._fits.recollections)
        """For trying out wordings, which would otherwise push the campaign's own fit out."""
        self._surveyed: WeakValueDictionary[str, CampaignFit] = WeakValueDictionary()
        """By digest, for as long as the cache keeps them."""

    def suggest(self, snapshot: Snapshot, request: Request, progress: Progress) -> Outcome:
        return suggest(self._fits, snapshot, request, progress)

    def predict(
        self, snapshot: Snapshot, rows: Sequence[Conditions], progress: Progress
    ) -> list[dict[str, Prediction]]:
        """Each row's prediction of each result. The rows may have levels that are new."""
        if not snapshot.method.learns:
            raise InputError(_RANDOM)
        if not can_fit(snapshot.values) and not snapshot.memory.lessons:
            raise InputError(_TOO_FEW)
        if not rows:
            return []
        models = self._fits.fit_of(snapshot, progress).models(progress).including(rows, progress)
        if not models.main:
            raise InputError(_TOO_FEW)
        with one_thread():
            return models.predictions(rows)

    def learn(self, snapshot: Snapshot, progress: Progress) -> None:
        """Train the lab's adapter and its screens' GPs, ahead of the first suggestion."""
        if not snapshot.method.compares_vectors:
            self._fits.recollections.of(snapshot, progress)

    def survey(
        self,
        snapshot: Snapshot,
        further: Sequence[Conditions],
        best: float | None,
        progress: Progress,
    ) -> tuple[LatentSpace, Survey]:
        fit = self._surveyed[snapshot.digest] = self._fits.fit_of(snapshot, progress)
        models = fit.latest(further, progress)
        space, found = survey(models, further, best, progress)
        return space, with_profile(with_ranking(found, models, progress), models, progress)

    def answer(
        self, snapshot: Snapshot, question: str, *arguments: object, progress: Progress
    ) -> object:
        """Fit if need be, and answer a question of the kind that `Ask` describes."""
        return _answer(self._fits.fit_of(snapshot, progress), question, arguments, progress)

    def answer_at_once(
        self, digest: str, question: str, *arguments: object, progress: Progress
    ) -> list[object]:
        """The same of a fit that was surveyed, as a list that is empty if the fit is gone."""
        fit = self._surveyed.get(digest)
        if fit is None or fit.features.snapshot.digest != digest:
            return []
        return [_answer(fit, question, arguments, progress)]

    def rank(self, snapshot: Snapshot, progress: Progress) -> Ranking:
        """The conditions for the snapshot's whole scope, the best first."""
        return ranking_of(self._fits.fit_of(snapshot, progress).latest((), progress), progress)

    def examine(
        self, snapshot: Snapshot, results: Collection[str], best: float | None, progress: Progress
    ) -> dict[str, Examination]:
        """Each of these results has to have a model."""
        models = self._fits.fit_of(snapshot, progress).latest((), progress)
        return {
            aim.goal.result: examine(models, aim, best, progress)
            for aim in snapshot.aims
            if aim.goal.result in results
        }

    def likeness(self, snapshot: Snapshot, progress: Progress) -> list[Likeness]:
        return likenesses(self._trials.fit_of(snapshot, progress).models(progress), progress)

    def held_out(self, snapshots: Sequence[Snapshot], progress: Progress) -> list[list[HeldOut]]:
        """Each one's main result, cross-validated. The same runs and seed give the same folds."""
        return [
            cross_validate(self._trials.fit_of(snapshot, progress).features, progress)
            for snapshot in snapshots
        ]

    # Its many fits have a cache of their own, so the campaign's fit stays.
    replay = staticmethod(replay)

    def warm_up(self, model: str, progress: Progress) -> None:
        """Load the model if that takes no download."""
        if find_on_disk(model):
            load_encoder(model, progress)


def _answer(
    fit: CampaignFit, question: str, arguments: Sequence[object], progress: Progress
) -> object:
    if not fit.features.snapshot.method.learns:
        raise InputError(_RANDOM)
    if not fit.models(progress).main:
        raise InputError(_TOO_FEW)
    models = fit.latest((), progress)
    with torch.no_grad(), one_thread():
        return pkgutil.resolve_name(question)(models, *arguments, progress=progress)
