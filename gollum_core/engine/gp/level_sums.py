"""Sums, over parameters, of what each adds to a pair of points by their two levels."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor


class LevelSums:
    """Σₚ tableₚ[level of a, level of b], between any points a and some fixed points b.

    No tensor of parameters × points × points is made, nor kept for the gradient.
    """

    def __init__(self, tables: Sequence[Tensor], fixed: Sequence[Tensor]) -> None:
        """Each table is … × levels × levels, and `fixed` has each parameter's levels of b."""
        pairs = zip(tables, fixed, strict=True)
        self._rows = torch.cat([table.movedim(-2, 0)[..., codes] for table, codes in pairs])
        self._starts = torch.tensor([0, *accumulate(table.shape[-2] for table in tables[:-1])])

    def at(self, codes: Tensor) -> Tensor:
        """For points whose levels are these, as points × parameters: … × points × fixed."""
        rows, shape = self._rows.flatten(1), (len(codes), *self._rows.shape[1:])
        sums = torch.nn.functional.embedding_bag(codes + self._starts, rows, mode="sum")
        return sums.view(shape).movedim(0, -2)
