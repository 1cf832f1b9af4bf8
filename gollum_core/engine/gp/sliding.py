"""The default kernel for points whose amounts slide along their ranges, with a gradient."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from gollum_core.engine.gp.distances import NUMBER_SCALE
from gollum_core.engine.gp.kernel import ConditionsKernel, combined, term_distances


class SlidingCovariances:
    """Between some `moving` points and some that are `fixed`.

    The moving ones keep their labels, and all that is known of them beforehand.
    """

    def __init__(
        self,
        kernel: ConditionsKernel,
        members: int,
        parameters: Sequence[int],
        moving: Tensor,
        fixed: Tensor,
    ) -> None:
        """The `parameters` are the places of the ranges that slide."""
        self._kernel, self._members, self._moving, self._fixed = kernel, members, moving, fixed
        weights, self._variances = (each[:members] for each in kernel.settled)
        ranges = {t.parameter: place for place, t in enumerate(kernel.terms) if t.kind == "range"}
        sliding = [ranges[index] for index in parameters]
        self._weights = weights[..., sliding]
        columns = (kernel.terms[i].features[kernel.terms[i].codes[fixed], 0] for i in sliding)
        self._features = torch.stack(list(columns))
        self._rest = weights.new_zeros(*weights.shape[:2], len(moving), len(fixed))
        if others := [place for place in range(len(kernel.terms)) if place not in sliding]:
            distances = term_distances([kernel.terms[i] for i in others], moving, fixed)
            self._rest = torch.tensordot(weights[..., others], distances, 1)

    def at(self, which: Tensor, shares: Tensor) -> Tensor:
        """As members × which × fixed, with those moving points at these shares of each range."""
        distances = (shares.T[..., None] * math.sqrt(NUMBER_SCALE) - self._features[:, None]) ** 2
        weighted = self._rest[:, :, which] + torch.tensordot(self._weights, distances, 1)
        plain = combined(weighted, self._variances)
        return self._kernel.informed(plain, self._moving[which], self._fixed, self._members)
