"""`frozen` and `descriptors`: the paper's GP on features that stay as they are."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from torch import Tensor

from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.encoding.whole_text import read_whole, revision_of
from gollum_core.engine.gp.posterior import Kernel, training_rows
from gollum_core.engine.gp.warp import Warp
from gollum_core.engine.methods import plain
from gollum_core.engine.methods.base import Features
from gollum_core.engine.methods.descriptors import descriptors
from gollum_core.engine.methods.forecast import Fit
from gollum_core.engine.threads import one_thread
from gollum_core.utils.progress import Progress

# Far beyond any fit, but they keep a line search where the covariance has a Cholesky factor.
_BOUNDS = [(-10.0, 1e4), (-20.0, 1e3), (-20.0, 1e3), (-100.0, 100.0)]


class FixedFeatures(Features):
    def __init__(self, snapshot: Snapshot, extra: Sequence[Conditions], progress: Progress) -> None:
        super().__init__(snapshot, extra)
        if snapshot.method.fingerprints:
            self.vectors = self._kept(
                snapshot.reactions, lambda: descriptors(snapshot, self.points, progress)
            )
            return

        def standardised() -> Tensor:
            embeddings = read_whole(snapshot, self.points, progress).embeddings
            spread, centre = torch.std_mean(embeddings[: len(snapshot.points)])
            return (embeddings - centre) / spread

        self.vectors = self._kept(revision_of(snapshot, progress), standardised)

    def prior_kernel(self) -> Kernel:
        return plain.untrained_kernel(self.vectors)

    @one_thread()
    def _fit(self, points: Tensor, values: Tensor, progress: Progress) -> Fit:
        rows = training_rows(len(points), self.snapshot.settings.seed)
        own, targets = self.vectors[points[rows]], Warp.of(values)(values[rows])
        apart = plain.squared_between(own, own)

        def loss(raw: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            settings = torch.tensor(raw, requires_grad=True)
            value = plain.plain_loss(settings, apart, targets)
            return value.item(), torch.autograd.grad(value, settings)[0].numpy()

        # At GPyTorch's own start, points can be so many lengthscales apart that there is no slope.
        start = np.array([float(apart.mean().sqrt()), 0, 0, 0])
        best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=_BOUNDS)
        return plain.plain_fit(self.snapshot, torch.tensor(best.x), self.vectors, points, values)
