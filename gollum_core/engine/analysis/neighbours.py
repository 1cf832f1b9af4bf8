"""Each point's nearest others in the latent space, found without holding all distances."""

import numpy as np
import torch
from torch import Tensor

from gollum_core.engine.gp.posterior import Kernel
from gollum_core.outputs import Neighbours
from gollum_core.utils.progress import Progress

_NEIGHBOURS = 15
_LANDMARKS = 300
_COMPONENTS = 16
_CELLS = 1_500_000


def nearest(
    kernel: Kernel, points: Tensor, among: Tensor, count: int, progress: Progress
) -> tuple[Tensor, Tensor]:
    """For each point, the squared distances and the places in `among` of its nearest."""
    generator = np.random.default_rng(0)
    found, size = [], max(64, _CELLS // len(among))
    # Factorial spaces are full of ties, which would otherwise all go to the same few points.
    jitter = torch.from_numpy(1 + 1e-7 * generator.random((min(size, len(points)), len(among))))
    for start in range(0, len(points), size):
        progress("Placing the conditions", start / len(points))
        distances = kernel.map_distances(points[start : start + size], among)
        found.append(
            distances.mul_(jitter[: len(distances)]).topk(min(count, len(among)), largest=False)
        )
    return torch.cat([each.values for each in found]), torch.cat([each.indices for each in found])


def neighbours(kernel: Kernel, points: Tensor, progress: Progress) -> Neighbours:
    count = min(_NEIGHBOURS, max(3, len(points) // 3))
    distances, places = nearest(kernel, points, points, count, progress)
    # A point comes first in its own list, also where another lies in the same spot.
    own = torch.arange(len(points))
    places = torch.where(places == own[:, None], places[:, :1], places)
    places[:, 0], distances[:, 0] = own, 0
    return Neighbours(
        places.int().numpy(), distances.sqrt().float().numpy(), _components(kernel, points).numpy()
    )


def _components(kernel: Kernel, points: Tensor) -> Tensor:
    """Landmark MDS (de Silva and Tenenbaum, 2004), as points × components."""
    chosen = torch.randperm(len(points), generator=torch.Generator().manual_seed(0))[:_LANDMARKS]
    distances = kernel.map_distances(points, points[chosen])
    centred = distances - distances[chosen].mean(0)
    centred = centred - centred.mean(1, keepdim=True)
    values, vectors = torch.linalg.eigh(-centred[chosen] / 2)
    values, vectors = values.flip(0)[:_COMPONENTS], vectors.flip(1)[:, :_COMPONENTS]
    factors = torch.where(values > 1e-9 * values[0].clamp_min(1e-9), values.rsqrt(), 0)
    components: Tensor = -centred @ vectors * factors / 2
    return components
