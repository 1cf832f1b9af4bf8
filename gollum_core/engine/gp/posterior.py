"""A BoTorch model given its results, and its predictions at many points.

With n training points X, their targets y, the prior mean m and the noise N, the formulas write L
for the Cholesky factor of k(X, X) + N (Rasmussen and Williams, 2006, algorithm 2.1). They are
written out because `model.posterior` works out the covariance of all pairs of the points asked for.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import torch
from botorch.models import SingleTaskGP
from gpytorch.kernels import Kernel
from gpytorch.likelihoods import FixedNoiseGaussianLikelihood
from gpytorch.means import Mean
from torch import Tensor

from gollum_core.engine.gp.point_kernel import PointKernel, as_inputs
from gollum_core.engine.gp.priors import PointMean, likelihood_with

_CHUNK = 2_000
_MOST_EXACT, _THINNED = 2_000, 1_000
"""With more results than the first, a rough answer goes by so many of them."""


def model_of(
    kernel: Kernel,
    mean: Mean,
    likelihood: FixedNoiseGaussianLikelihood,
    train_x: Tensor,
    targets: Tensor,
) -> SingleTaskGP:
    """The targets are members × n, and standardised."""
    return SingleTaskGP(
        as_inputs(train_x, len(targets)),
        targets[..., None],
        likelihood=likelihood,
        covar_module=kernel,
        mean_module=mean,
        outcome_transform=None,
    )


@dataclass(frozen=True)
class Posterior:
    """Means and variances are members × points, and leave the noise out."""

    kernel: PointKernel
    mean: PointMean
    train_x: Tensor
    targets: Tensor
    """Members × n."""
    noises: Tensor
    """Of a new run, for each member."""
    doubts: Tensor | float = 0.0
    """What each target has besides that noise, as members × n."""
    members: int = 1
    """How many of them, from the first, predict."""
    origin: "Posterior | None" = None
    """The same posterior on fewer points, whose factorisation this one shares."""

    def on(self, kernel: PointKernel, mean: PointMean | None = None) -> "Posterior":
        """The same posterior, with a kernel and a mean that go on to further points."""
        return replace(self, kernel=kernel, mean=mean or self.mean, origin=self.origin or self)

    @property
    def central(self) -> "Posterior":
        """The first member alone, which is enough for a rough answer."""
        return replace(self, members=1, origin=self.origin or self)

    @property
    def thinned(self) -> "Posterior":
        """Given a random part of the results, if there are very many, and else itself."""
        if len(self.train_x) <= _MOST_EXACT:
            return self
        order = torch.randperm(len(self.train_x), generator=torch.Generator().manual_seed(0))
        rows, doubts = order[:_THINNED], torch.zeros_like(self.targets) + self.doubts
        train_x, targets = self.train_x[rows], self.targets[:, rows]
        return replace(self, train_x=train_x, targets=targets, doubts=doubts[:, rows], origin=None)

    @property
    def model(self) -> SingleTaskGP:
        doubts = torch.zeros_like(self.targets) + self.doubts
        likelihood = likelihood_with(doubts, self.noises[:, None].log())
        model = model_of(self.kernel, self.mean, likelihood, self.train_x, self.targets)
        return model.requires_grad_(False)

    @property
    def noise(self) -> Tensor:
        """As members × 1."""
        return self.noises[: self.members, None]

    def prior_variances(self, points: Tensor) -> Tensor:
        return self.kernel.variances(points)[: self.members]

    def marginals(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and the variance k(x, x) - vᵀv at each point."""
        means, variances = [], []
        for part in torch.split(points, _CHUNK):
            mean, v = self.conditioned(part)
            means.append(mean)
            variances.append(self.prior_variances(part) - v.square().sum(1))
        return torch.cat(means, 1), torch.cat(variances, 1).clamp_min(0)

    def rough_marginals(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """For a shortlist: the exact means, and the `thinned` variances, which are no smaller.

        A point's mean takes n steps, and its variance n².
        """
        if (thinned := self.thinned) is self:
            return self.marginals(points)
        alpha, means = self.alpha()[: self.members, :, None], []
        for part in torch.split(points, _CHUNK // 10):
            cross = self.kernel.covariances(part, self.train_x, self.members)
            means.append(self.mean(as_inputs(part, 1))[: self.members] + (cross @ alpha)[..., 0])
        return torch.cat(means, 1), thinned.marginals(points)[1]

    def joint(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The mean, and the covariance k(x, x') - vᵀv as members × points × points."""
        mean, v = self.conditioned(points)
        return mean, self.kernel.covariances(points, points, self.members).baddbmm_(
            v.mT, v, alpha=-1
        )

    def conditioned(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The mean m(x) + vᵀ L⁻¹ (y - m), and v = L⁻¹ k(X, x) as members × n × points."""
        cross = self.kernel.covariances(points, self.train_x, self.members)
        return self.conditioned_by(points, cross)

    def conditioned_by(self, points: Tensor, cross: Tensor) -> tuple[Tensor, Tensor]:
        """The same, where k(x, X) is given."""
        cholesky, whitened = (each[: self.members] for each in self._factors)
        v = torch.linalg.solve_triangular(cholesky, cross.mT, upper=False)
        return self.mean(as_inputs(points, 1))[: self.members] + (whitened.mT @ v)[:, 0], v

    def alpha(self) -> Tensor:
        """(L Lᵀ)⁻¹ (y - m), which is all that the mean needs: m(x) + k(x, X) alpha."""
        cholesky, whitened = self._factors
        alpha: Tensor = torch.linalg.solve_triangular(cholesky.mT, whitened, upper=True)
        return alpha[..., 0]

    def left_out(self) -> tuple[Tensor, Tensor]:
        """The mean and the variance of a new run at each training point, from the other targets."""
        variances = 1 / torch.cholesky_inverse(self._factors[0]).diagonal(dim1=1, dim2=2)
        return self.targets - self.alpha() * variances, variances - self.doubts

    def skill(self) -> float:
        """The first member's R² for targets that were left out, or 0 if that is less."""
        errors = (self.targets - self.left_out()[0])[0]
        return max(0.0, float(1 - errors.square().mean() / self.targets[0].var()))

    @cached_property
    def _factors(self) -> tuple[Tensor, Tensor]:
        """L, and L⁻¹ (y - m) as members × n × 1."""
        if self.origin:
            return self.origin._factors
        if not len(self.train_x):
            return self.targets.new_empty(1, 0, 0), self.targets[..., None]
        model = self.model
        marginal = model.likelihood(model.forward(*model.train_inputs))
        cholesky, residuals = marginal.scale_tril, (self.targets - marginal.mean)[..., None]
        return cholesky, torch.linalg.solve_triangular(cholesky, residuals, upper=False)
