"""The models of a memory's screens, and what each predicts at a campaign's points."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from cachetools import LRUCache
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.memory.levels import level_of
from gollum_core.campaign.records.screens import Level, Memory
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.encoding.encoder import Encoder, load_encoder
from gollum_core.engine.memory.lab_adapter import lab_adapter
from gollum_core.engine.memory.screen_gp import Column, ScreenGP
from gollum_core.engine.threads import one_thread
from gollum_core.utils.progress import LEARNING, Progress

_MOST_KEPT = 8
_MOST_CELLS = 20_000_000
"""Of screens × points, that one recollection keeps."""


class Recollection:
    """A memory's adapter and its screens' GPs, which a campaign's new results do not change."""

    def __init__(self, snapshot: Snapshot, encoder: Encoder | None, progress: Progress) -> None:
        screens = []
        with one_thread():
            for lesson in snapshot.memory.lessons:
                progress(LEARNING, 0)
                low = snapshot.goal.target is not None or snapshot.goal.sign * lesson.sign < 0
                screens.append(ScreenGP(lesson, seeks_low=low))
        self._telling = [place for place, screen in enumerate(screens) if screen.amplitude]
        self._screens = [screens[place] for place in self._telling]
        self.adapter = lab_adapter(self._screens, encoder, progress) if encoder else None
        self._numbers: dict[Level, int] = {}
        self._places: dict[tuple[int, ...], int] = {}
        self._predicted = torch.empty(2, len(self._screens), 0)

    def telling(self, memory: Memory) -> Memory:
        """The memory without the screens that are nothing but noise."""
        return replace(memory, lessons=tuple(memory.lessons[place] for place in self._telling))

    def at(
        self, parameters: Sequence[Parameter], points: Sequence[Conditions], progress: Progress
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each screen's prediction and cover of each point, and the adapter's summed effects."""
        columns = list(map(_column, parameters, zip(*points, strict=True)))
        shared = {place for each in self._screens for place in each.lesson.places}
        sums = torch.zeros(len(points), dtype=torch.float64)
        for place, column in enumerate(columns):
            if self.adapter and place in shared:
                known = len(parameters[place].levels)
                sums += self.adapter.effects(column.levels, known, progress)[column.codes]
        return *self._of_screens(columns, progress), sums

    @one_thread()
    def _of_screens(self, columns: Sequence[Column], progress: Progress) -> tuple[Tensor, Tensor]:
        """A point is predicted once, though a large space is sampled anew in every round."""
        if self._predicted[0].numel() > _MOST_CELLS:
            self._places, self._predicted = {}, self._predicted[..., :0]
        numbered = []
        for column in columns:
            own = [self._numbers.setdefault(level, len(self._numbers)) for level in column.levels]
            numbered.append(torch.tensor(own)[column.codes].tolist())
        keys = list(zip(*numbered, strict=True))
        if new := {key: row for row, key in enumerate(keys) if key not in self._places}:
            rows = torch.tensor(list(new.values()))
            asked = [Column(column.levels, column.codes[rows]) for column in columns]
            found = []
            for done, screen in enumerate(self._screens):
                progress("Recalling earlier campaigns", done / len(self._screens))
                found.append(torch.stack(screen.predicted(asked)).float())
            self._predicted = torch.cat([self._predicted, torch.stack(found, 1)], 2)
            self._places |= {key: place for place, key in enumerate(new, len(self._places))}
        means, covers = self._predicted[..., [self._places[key] for key in keys]].double()
        return means, covers


def _column(parameter: Parameter, cells: Sequence[str]) -> Column:
    own = () if parameter.numeric else parameter.levels
    position = {text: code for code, text in enumerate(dict.fromkeys([*own, *cells]))}
    codes = torch.tensor([position[cell] for cell in cells])
    return Column([level_of(parameter, text) for text in position], codes)


class Recollections:
    def __init__(self) -> None:
        self._kept: LRUCache[object, Recollection] = LRUCache(_MOST_KEPT)

    def of(self, snapshot: Snapshot, progress: Progress) -> Recollection | None:
        """For the snapshot's goal, if a screen says anything. Only finetuning has an adapter."""
        if not snapshot.memory.lessons or not snapshot.method.learns:
            return None
        model, goal = snapshot.settings.model, snapshot.goal
        encoder = load_encoder(model, progress) if snapshot.method.finetunes else None
        lessons = [(each.screen.digest, each.places, each.sign) for each in snapshot.memory.lessons]
        key = (tuple(lessons), goal.direction, encoder.revision if encoder else "")
        if key not in self._kept:
            self._kept[key] = Recollection(snapshot, encoder, progress)
        return self._kept[key] if self._kept[key].telling(snapshot.memory).lessons else None
