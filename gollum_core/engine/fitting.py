"""A snapshot's points as features, and a model fitted to its results."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from botorch.models import SingleTaskGP
from scipy import stats
from torch import Tensor

from gollum_core.campaign.parameters import Conditions
from gollum_core.campaign.records import Prediction
from gollum_core.campaign.snapshot import Snapshot
from gollum_core.engine.encoder import load_encoder
from gollum_core.engine.kernel import ConditionsKernel, as_inputs
from gollum_core.engine.lines import EncodedLines
from gollum_core.engine.terms import parameter_terms
from gollum_core.engine.threads import one_thread
from gollum_core.engine.training import train
from gollum_core.progress import Progress

_CHUNK = 1_000


@dataclass(frozen=True)
class Fit:
    """A GP over points by index. It sees results standardised, with higher as better."""

    snapshot: Snapshot
    gp: SingleTaskGP
    offset: float
    factor: float
    """A result is `offset + factor` times the GP's value. Negative where lower is better."""
    gain: float

    @property
    def noise(self) -> float:
        return float(self.gp.likelihood.noise)

    @torch.no_grad()
    def marginals(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The GP's mean and variance at each point, without noise.

        `gp.posterior` would build the covariance of all the points, only to take its diagonal.
        """
        gp, (inputs,) = self.gp, self.gp.train_inputs
        kernel, constant = gp.covar_module, gp.mean_module.constant
        means, variances = [], []
        for part in as_inputs(points).split(_CHUNK):  # type: ignore[no-untyped-call]
            cross = torch.linalg.solve_triangular(
                self._cholesky, kernel.forward(part, inputs).T, upper=False
            )
            means.append(constant + self._whitened @ cross)
            variances.append(kernel.forward(part, part, diag=True) - cross.square().sum(0))
        return torch.cat(means), torch.cat(variances).clamp_min(0)

    @cached_property
    def _cholesky(self) -> Tensor:
        (inputs,) = self.gp.train_inputs
        covariance = self.gp.covar_module.forward(inputs, inputs)
        covariance.diagonal().add_(self.noise)
        factor: Tensor = torch.linalg.cholesky(covariance)
        return factor

    @cached_property
    def _whitened(self) -> Tensor:
        centred = (self.gp.train_targets - self.gp.mean_module.constant)[:, None]
        whitened: Tensor = torch.linalg.solve_triangular(self._cholesky, centred, upper=False)[:, 0]
        return whitened

    def half_widths(self, variances: Tensor) -> Tensor:
        """Half the 90% interval for one new run, in the result's units.

        Student's t allows for the results' own spread being an estimate, which matters with few.
        """
        quantile = float(stats.t.ppf(0.95, len(self.gp.train_targets) - 1))
        return quantile * abs(self.factor) * (variances + self.noise).sqrt()

    def predictions(self, means: Tensor, variances: Tensor) -> list[Prediction]:
        scale = self.snapshot.scale
        centres = (self.offset + self.factor * means).clamp(scale.lowest, scale.highest)
        half = self.half_widths(variances)
        rows = torch.stack([centres, centres - half, centres + half], 1)
        return [Prediction(*row) for row in rows.clamp(scale.lowest, scale.highest).tolist()]


def can_fit(values: Sequence[float]) -> bool:
    """A model needs results that differ."""
    return len(set(values)) > 1


class Features:
    """The snapshot's points, and any `extra` ones, ready to be fitted."""

    def __init__(
        self, snapshot: Snapshot, progress: Progress, extra: Sequence[Conditions] = ()
    ) -> None:
        snapshot.check_size()
        self.snapshot = snapshot
        self.points = list(dict.fromkeys([*snapshot.points, *extra]))
        self._index = {point: index for index, point in enumerate(self.points)}
        encoder = load_encoder(snapshot.model, progress)
        with encoder.lock:
            self.lines = EncodedLines(snapshot, self.points, encoder, progress)
        self._others = parameter_terms(snapshot.parameters, self.points)

    def indices(self, rows: Sequence[Conditions]) -> Tensor:
        return torch.tensor([self._index[row] for row in rows], dtype=torch.long)

    def prior_kernel(self) -> ConditionsKernel:
        """The kernel before any result: pretrained T5, and every weight at its prior."""
        kernel = ConditionsKernel([*self.lines.terms(), *self._others])
        kernel.requires_grad_(False)
        return kernel

    def fit(self, progress: Progress, rows: Sequence[int] | None = None) -> Fit:
        """Fit to all of the snapshot's results, or to these `rows` of them."""
        snapshot = self.snapshot
        rows = range(len(snapshot.values)) if rows is None else rows
        values = torch.tensor([snapshot.values[row] for row in rows], dtype=torch.float64)
        points = self.indices([snapshot.measured[row] for row in rows])
        offset = float(values.mean())
        factor = float(values.std()) * (1 if snapshot.goal.direction == "max" else -1)
        with self.lines.encoder.lock, one_thread(), torch.enable_grad():
            targets = (values - offset) / factor
            trained = train(self.lines, self._others, points, targets, snapshot.seed, progress)
        return Fit(snapshot, trained.gp, offset, factor, trained.gain)
