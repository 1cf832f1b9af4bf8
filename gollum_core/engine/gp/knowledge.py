"""What is known of a result before its first run, as parts of the GP's prior."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor


@dataclass(frozen=True)
class Knowledge:
    """Each has a row for every point, in standard deviations of the result."""

    mean: Tensor
    directions: Tensor
    """In which the result may differ from that mean. Their products add to the covariance."""
    spreads: Tensor
    """From 0 to 1: how much is left to the kernel that knows nothing."""

    @classmethod
    def nothing(cls, count: int) -> "Knowledge":
        ones = torch.ones(count, dtype=torch.float64)
        return cls(ones * 0, ones.new_empty(count, 0), ones)

    def __add__(self, other: "Knowledge") -> "Knowledge":
        """These points, followed by the other's."""
        return Knowledge(
            torch.cat([self.mean, other.mean]),
            torch.cat([self.directions, other.directions]),
            torch.cat([self.spreads, other.spreads]),
        )

    def adding(self, pattern: Tensor, size: float, doubt: float) -> "Knowledge":
        """With a multiple of the pattern, which is normal about `size` with an SD of `doubt`."""
        directions = torch.column_stack([self.directions, doubt * pattern])
        return replace(self, mean=self.mean + size * pattern, directions=directions)

    def shifting(self, doubt: float) -> "Knowledge":
        """With doubt about the average result."""
        return self.adding(torch.ones_like(self.mean), 0, doubt)

    def covariances(
        self, plain: Tensor, variances: Tensor, first: Tensor, second: Tensor
    ) -> Tensor:
        """From `plain` ones as members × first × second, and each member's variance for this."""
        left = (self.spreads[first, None] * self.spreads[second]).to(plain.dtype)
        known = (self.directions[first] @ self.directions[second].T).to(plain.dtype)
        return torch.addcmul(plain * left, variances[:, None, None].to(plain.dtype), known)

    def variances(self, plain: Tensor, variances: Tensor, points: Tensor) -> Tensor:
        """The same for k(x, x)."""
        known = self.directions[points].square().sum(-1)
        return plain * self.spreads[points].square() + variances[:, None] * known
