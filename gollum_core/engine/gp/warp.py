"""A monotone map from results to what a Gaussian process sees."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

_WIDTH = 0.2
"""Of the stretched zone at each end, in standard deviations."""


@dataclass(frozen=True)
class Warp:
    """Standardises the results, stretches them near the lowest and highest, and standardises again.

    Failed reactions crowd at 0, where a point of yield means more than it does at 50.
    The stretch takes u to u + Σ stretch × asinh((u - end) / width), over the two ends. It is
    learned by the marginal likelihood, as in Snelson et al., "Warped Gaussian processes" (2003).
    """

    mean: Tensor
    std: Tensor
    ends: Tensor
    stretches: Tensor
    stretched_mean: Tensor
    stretched_std: Tensor

    @classmethod
    def of(cls, values: Tensor, stretches: Tensor | None = None) -> Self:
        stretches = values.new_zeros(2) if stretches is None else stretches
        std, mean = torch.std_mean(values)
        standard = (values - mean) / std
        ends = torch.stack(standard.aminmax())
        after = _stretch(standard, ends, stretches)
        return cls(mean, std, ends, stretches, after.mean(), after.std())

    def __call__(self, values: Tensor) -> Tensor:
        after = _stretch((values - self.mean) / self.std, self.ends, self.stretches)
        return (after - self.stretched_mean) / self.stretched_std

    def log_slope(self, values: Tensor) -> Tensor:
        """log dw/dy, which turns a log density of warped values w into one of results y."""
        away = (((values - self.mean) / self.std)[..., None] - self.ends) / _WIDTH
        slope = 1 + (1 + away.square()).rsqrt() @ self.stretches / _WIDTH
        return (slope / self.std / self.stretched_std).log()

    def inverse(self, warped: Tensor) -> Tensor:
        grid = self.mean + self.std * torch.linspace(-8, 8, 8_001, dtype=torch.float64).sinh()
        return torch.from_numpy(np.interp(warped.numpy(), self(grid).numpy(), grid.numpy()))


def _stretch(standard: Tensor, ends: Tensor, stretches: Tensor) -> Tensor:
    return standard + torch.asinh((standard[..., None] - ends) / _WIDTH) @ stretches
