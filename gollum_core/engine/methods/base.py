"""What every method makes of a snapshot: features, ready to be fitted."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Self, TypeVar

import numpy as np
import torch
from torch import Tensor

from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.snapshot.snapshot import Aim, Snapshot
from gollum_core.engine.gp.posterior import Kernel
from gollum_core.engine.methods.forecast import Fit
from gollum_core.utils.memo import Memo
from gollum_core.utils.progress import Progress

T = TypeVar("T")
_made = Memo()


def can_fit(values: Sequence[float]) -> bool:
    """A model needs results that differ."""
    return len(set(values)) > 1


class Features(ABC):
    """The snapshot's points, followed by any `extra` ones, ready to be fitted."""

    def __init__(self, snapshot: Snapshot, extra: Sequence[Conditions]) -> None:
        snapshot.check_size()
        self.snapshot = snapshot
        self.points = list(dict.fromkeys([*snapshot.points, *extra]))
        self._index = {point: index for index, point in enumerate(self.points)}

    def _kept(self, source: object, make: Callable[[], T]) -> T:
        """Reuse what the last fit made of the same points and `source`, as the next often can."""
        snapshot = self.snapshot
        same = (snapshot.method, snapshot.parameters, snapshot.template, len(snapshot.points))
        return _made.get("features", (source, same, self.points), make)

    def about(self, aim: Aim) -> Self:
        """The same points, for fitting a further result."""
        features = copy.copy(self)
        features.snapshot = self.snapshot.about(aim)
        return features

    @cached_property
    def codes(self) -> Tensor:
        """A number for each point's level of each parameter."""
        columns = (
            np.unique(each, return_inverse=True)[1] for each in zip(*self.points, strict=True)
        )
        return torch.from_numpy(np.column_stack(list(columns)))

    def indices(self, rows: Sequence[Conditions]) -> Tensor:
        return torch.tensor([self._index[row] for row in rows], dtype=torch.long)

    def runs_to_beat(self) -> Tensor:
        """The points that have a result and the given levels."""
        return self.indices(list(filter(self.snapshot.is_given, self.snapshot.made)))

    def fit(self, progress: Progress, rows: Sequence[int] | None = None) -> Fit:
        """Fit to all of the snapshot's results, or to these `rows` of them."""
        snapshot = self.snapshot
        rows = range(len(snapshot.values)) if rows is None else rows
        values = torch.tensor([snapshot.values[row] for row in rows], dtype=torch.float64)
        points = self.indices([snapshot.measured[row] for row in rows])
        progress("Fitting the results", 0)
        with torch.enable_grad():
            return self._fit(points, values, progress)

    def hints(self, progress: Progress) -> tuple[Tensor, Tensor] | None:
        """What the background predicts at every point, for the forecast and for the ranking."""
        return None

    @abstractmethod
    def prior_kernel(self) -> Kernel:
        """The kernel before any result."""

    @abstractmethod
    def _fit(self, points: Tensor, values: Tensor, progress: Progress) -> Fit: ...
