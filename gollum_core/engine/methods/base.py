"""What every method makes of a snapshot: features, which it can fit and extend to more points."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.snapshot import Aim, Snapshot
from gollum_core.engine.gp.distances import MAX_IDENTITY_LEVELS, Levels, levels_of
from gollum_core.engine.gp.point_kernel import PointKernel
from gollum_core.engine.methods.fit import Fit
from gollum_core.utils.progress import Progress


def can_fit(values: Sequence[float]) -> bool:
    """A model needs results that differ."""
    return len(set(values)) > 1


class Features(ABC):
    """The snapshot's points, followed by any that were included later.

    The snapshot's own set every scale and keep their indices, so a fit holds for all extensions.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.points = snapshot.points
        self._index = {point: index for index, point in enumerate(self.points)}
        self.levels: list[Levels] = [
            levels_of(parameter, index, self.points)
            for index, parameter in enumerate(snapshot.parameters)
        ]

    def about(self, snapshot: Snapshot) -> Self:
        """The same features for a snapshot with the same points."""
        features = copy.copy(self)
        features.snapshot = snapshot
        return features

    def aimed_at(self, aim: Aim) -> Self:
        """The same features, for fitting one of the snapshot's results."""
        return self if aim.goal == self.snapshot.goal else self.about(self.snapshot.about(aim))

    def including(self, rows: Iterable[Conditions], progress: Progress) -> Self:
        """These features if they have all of the rows, and else an extended copy."""
        further = [row for row in dict.fromkeys(rows) if row not in self._index]
        if not further:
            return self
        features, start = copy.copy(self), len(self.points)
        features.points = [*self.points, *further]
        features._index = self._index | {row: index for index, row in enumerate(further, start)}
        columns = zip(*further, strict=True)
        features.levels = list(
            map(Levels.followed_by, self.levels, self.snapshot.parameters, columns)
        )
        vars(features).pop("codes", None)
        features._extend(start, progress)
        return features

    @cached_property
    def codes(self) -> Tensor:
        """A number for each level, as points × parameters."""
        columns = (
            np.unique(each, return_inverse=True)[1] for each in zip(*self.points, strict=True)
        )
        return torch.from_numpy(np.column_stack(list(columns)))

    def indices(self, rows: Iterable[Conditions]) -> Tensor:
        return torch.tensor([self._index[row] for row in rows], dtype=torch.long)

    def runs_to_beat(self) -> Tensor:
        """The points that have a result and the given levels."""
        return self.indices(filter(self.snapshot.is_given, self.snapshot.made))

    def long_lists(self) -> list[int]:
        """The places of the parameters with more named levels than a campaign would try."""
        parameters = enumerate(self.snapshot.parameters)
        return [i for i, p in parameters if not p.numeric and len(p.levels) > MAX_IDENTITY_LEVELS]

    def fit(self, progress: Progress, rows: Sequence[int] | None = None) -> Fit:
        """Train on all of the snapshot's results, or on these `rows` of them."""
        snapshot = self.snapshot
        rows = range(len(snapshot.values)) if rows is None else rows
        values = torch.tensor([snapshot.values[row] for row in rows], dtype=torch.float64)
        train_x = self.indices(snapshot.measured[row] for row in rows)
        progress("Fitting the results", 0)
        with torch.enable_grad():
            return self._fit(train_x, values, progress)

    def opening(self, progress: Progress) -> Fit | None:
        """A model for results that do not differ yet, if the method has anything to go by."""
        return None

    def counts(self, fit: Fit, progress: Progress) -> dict[str, float]:
        """The share that each earlier campaign has in a fit, if the method uses any."""
        return {}

    @abstractmethod
    def place(self, fit: Any, progress: Progress) -> Fit:
        """A fit of features that these extend, on all of these points. Nothing is trained."""

    @abstractmethod
    def prior_kernel(self) -> PointKernel:
        """The kernel before any result."""

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """Roughly the memory that the features hold."""

    @abstractmethod
    def _extend(self, start: int, progress: Progress) -> None:
        """Add the points from `start` on, without writing to what the original shares."""

    @abstractmethod
    def _fit(self, train_x: Tensor, values: Tensor, progress: Progress) -> Fit: ...
