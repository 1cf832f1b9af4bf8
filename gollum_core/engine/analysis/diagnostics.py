"""The paper's view of a latent space: how far apart it puts good and poor runs."""

import torch
from torch import Tensor

from gollum_core.engine.gp.posterior import Kernel
from gollum_core.engine.methods.base import Features
from gollum_core.engine.methods.fit import Fit
from gollum_core.outputs import Separation

_MOST_RUNS = 40
_SAMPLE = 500


def lengthscale_over_distance(kernel: Kernel, points: Tensor) -> float:
    """One over the mean distance in lengthscales, among the first few hundred points, or else 0."""
    distances = kernel.latent_distances(points[:_SAMPLE]).sqrt()
    total = float(distances.sum())
    return len(distances) * (len(distances) - 1) / total if total else 0.0


def separations(features: Features, fit: Fit) -> list[Separation]:
    """Before and after the fit, between the highest and the lowest quarter of the results."""
    snapshot, generator = features.snapshot, torch.Generator().manual_seed(0)
    ranked = features.indices(snapshot.measured)[torch.tensor(snapshot.values).argsort(stable=True)]
    quarter = max(2, len(ranked) // 4)
    taken = torch.randperm(quarter, generator=generator)[:_MOST_RUNS]
    points, count = torch.cat([ranked[-quarter:][taken], ranked[:quarter][taken]]), len(taken)
    sample = torch.randperm(len(snapshot.points), generator=generator)
    first, second = torch.triu_indices(count, count, 1)

    def by_kind(table: Tensor) -> dict[str, list[float]]:
        return {
            "high-high": table[first, second].tolist(),
            "high-low": table[:count, count:].flatten().tolist(),
            "low-low": table[first + count, second + count].tolist(),
        }

    return [
        Separation(
            by_kind(kernel.latent_distances(points).sqrt().round(decimals=4)),
            by_kind((kernel.covariance(points, points) / kernel.variance).round(decimals=4)),
            lengthscale_over_distance(kernel, sample),
        )
        for kernel in (features.prior_kernel(), fit.forecast.kernel)
    ]
