"""Chooses runs for some wells of a plate, in the way that suits what is known so far."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.room import less
from gollum_core.campaign.snapshot.scope import Scope
from gollum_core.campaign.snapshot.snapshot import Pick
from gollum_core.engine.acquisition.batch import Admits, pick_batch
from gollum_core.engine.acquisition.curiosity import Curiosity
from gollum_core.engine.acquisition.first_plate import spread_out
from gollum_core.engine.acquisition.packing import repacked
from gollum_core.engine.acquisition.restrictions import Restrictions
from gollum_core.engine.acquisition.scope.picks import ScopePicker
from gollum_core.engine.acquisition.scores import Acquisition
from gollum_core.engine.methods.base import Features


@dataclass(frozen=True)
class Chooser:
    features: Features
    restrictions: Restrictions
    beside: Sequence[Conditions]
    """The runs that are on the plate already."""
    acquisition: Acquisition | None
    curiosity: Curiosity | None
    scope: Scope | None
    scope_picker: ScopePicker | None
    seed: int

    def fill(
        self, rows: Sequence[Conditions], size: int, present: Sequence[Pick]
    ) -> list[Conditions]:
        """Where early picks have left wells that nothing fits, as few as need be give way."""
        chosen = self.choose(rows, size, present)
        room = less(self.restrictions.room, (pick.conditions for pick in present))
        if len(chosen) >= size or len(room) < 2:
            return chosen
        on_plate = [*self.beside, *(pick.conditions for pick in present)]
        kept, wanted = repacked(chosen, rows, size, room, self.restrictions.caps, on_plate)
        for among, count in wanted:
            kept += self.choose(among, count, [*present, *map(Pick, kept)])
        return kept if len(kept) > len(chosen) else chosen

    def choose(
        self, rows: Sequence[Conditions], size: int, present: Sequence[Pick]
    ) -> list[Conditions]:
        features, restrictions = self.features, self.restrictions
        on_plate = features.indices(pick.conditions for pick in present).tolist()
        candidates, chosen = features.indices(rows), list[int]()
        while len(chosen) < size:
            before = on_plate + chosen
            candidates = candidates[~torch.isin(candidates, torch.tensor(chosen, dtype=torch.long))]
            candidates = candidates[restrictions.within_caps(candidates, before)]
            if not len(candidates):
                break
            pool, admits = restrictions.preferred(candidates, before)
            chosen += self._some(pool, size - len(chosen), before, admits)
        return [features.points[point] for point in chosen]

    def _some(
        self, candidates: Tensor, size: int, before: list[int], admits: Admits | None
    ) -> list[int]:
        features, snapshot = self.features, self.features.snapshot
        if not snapshot.method.learns:
            return candidates[: 1 if admits else size].tolist()
        running = features.indices(snapshot.running).tolist() + before
        if self.acquisition is None:
            return spread_out(features, running, candidates, size, admits)
        if self.scope and not snapshot.values:
            # Until there are results, no substrate is known to say more than another.
            candidates, admits = self.restrictions.evenly(
                self.scope.index, candidates, running, size, admits
            )
        if self.scope_picker:
            return self.scope_picker.pick(candidates, running, size, self.seed, admits)
        given = [point for point in running if snapshot.is_given(features.points[point])]
        made, pending = features.runs_to_beat(), torch.tensor(given, dtype=torch.long)
        return pick_batch(
            self.acquisition,
            made,
            pending,
            candidates,
            size,
            seed=self.seed,
            admits=admits,
            bonus=self.curiosity,
        )
