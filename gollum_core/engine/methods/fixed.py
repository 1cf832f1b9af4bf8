"""`frozen` and `descriptors`: the paper's GP on features that stay as they are.

Its hand-made descriptors are DRFP for reactions, Morgan for molecules, and else the levels.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.chemistry.structures import fingerprints, is_reaction, reaction_fingerprint
from gollum_core.engine.encoding.cache import DiskCache
from gollum_core.engine.encoding.texts import read_whole
from gollum_core.engine.gp.distances import Levels, amounts, levels_of
from gollum_core.engine.gp.hyperparameters import training_rows
from gollum_core.engine.gp.posterior import Kernel
from gollum_core.engine.gp.warp import Warp
from gollum_core.engine.methods import paper_gp
from gollum_core.engine.methods.base import Features
from gollum_core.engine.methods.fit import Fit
from gollum_core.engine.threads import one_thread
from gollum_core.errors import InputError
from gollum_core.utils.progress import Progress, with_time_left

# Far beyond any fit, but they keep a line search where the covariance has a Cholesky factor.
_BOUNDS = [(-10.0, 1e4), (-20.0, 1e3), (-20.0, 1e3), (-100.0, 100.0)]


class _FixedFeatures(Features):
    vectors: Tensor
    """Points × width."""

    @property
    def nbytes(self) -> int:
        return self.vectors.nbytes

    def prior_kernel(self) -> Kernel:
        return paper_gp.untrained_kernel(self.vectors)

    def place(self, fit: paper_gp.PlainFit, progress: Progress) -> Fit:
        return fit.on(self.vectors)

    @one_thread()
    def _fit(self, train_x: Tensor, values: Tensor, progress: Progress) -> Fit:
        rows = training_rows(len(train_x), self.snapshot.settings.seed)
        vectors, train_y = self.vectors[train_x[rows]], Warp.of(values)(values[rows])
        distances = paper_gp.squared_distances(vectors, vectors)

        def loss(numbers: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            raw = torch.tensor(numbers, requires_grad=True)
            value = paper_gp.plain_loss(raw, distances, train_y)
            return value.item(), torch.autograd.grad(value, raw)[0].numpy()

        # At GPyTorch's own start, points can be so many lengthscales apart that there is no slope.
        start = np.array([float(distances.mean().sqrt()), 0, 0, 0])
        raw = torch.tensor(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=_BOUNDS).x)
        return paper_gp.plain_fit(self.snapshot.aims[0], raw, self.vectors, train_x, values)


class FrozenFeatures(_FixedFeatures):
    """Pretrained embeddings, standardised by one mean and one standard deviation."""

    def __init__(self, snapshot: Snapshot, progress: Progress) -> None:
        super().__init__(snapshot)
        embeddings = read_whole(snapshot, self.points, progress).embeddings
        self._std, self._mean = torch.std_mean(embeddings)
        self.vectors = (embeddings - self._mean) / self._std

    def _extend(self, start: int, progress: Progress) -> None:
        embeddings = read_whole(self.snapshot, self.points, progress, start).embeddings
        self.vectors = torch.cat([self.vectors, (embeddings - self._mean) / self._std])


class DescriptorFeatures(_FixedFeatures):
    def __init__(self, snapshot: Snapshot, progress: Progress) -> None:
        super().__init__(snapshot)
        self._extend(0, progress)

    def _extend(self, start: int, progress: Progress) -> None:
        # A new level adds columns, in which the earlier points all agree.
        self.vectors = descriptors(self.snapshot, self.points, progress)


def descriptors(snapshot: Snapshot, points: Sequence[Conditions], progress: Progress) -> Tensor:
    """Points × width. DRFP (Probst et al., 2022) stands for molecules if all have a reaction."""
    levels = [levels_of(p, index, points) for index, p in enumerate(snapshot.parameters)]
    if not all(is_reaction(snapshot.reactions.get(point, "")) for point in snapshot.points):
        return _varying([*map(_columns, snapshot.parameters, levels)])
    if len(points) > len(snapshot.points):
        raise InputError(
            "The method “descriptors” goes by this sheet's reaction SMILES, so it can only "
            "predict rows of the sheet."
        )
    reactions = [snapshot.reactions[point] for point in points]
    # What differs between runs of one reaction, such as a ligand that it leaves out, is added.
    rest = [
        _columns(parameter, own)
        for parameter, own in zip(snapshot.parameters, levels, strict=True)
        if len({*zip(reactions, own.codes.tolist(), strict=True)}) > len({*reactions})
        or parameter.numeric
    ]
    return _varying([_drfp(reactions, progress), *rest])


def _varying(parts: list[Tensor]) -> Tensor:
    """Most bits are the same for all points, and add nothing to a distance."""
    table = torch.cat(parts, 1)
    return table[:, (table != table[0]).any(0)]


def _drfp(reactions: Sequence[str], progress: Progress) -> Tensor:
    cache, rows = DiskCache("drfp"), []
    report = with_time_left(progress, "Fingerprinting the reactions")
    for number, reaction in enumerate(reactions):
        if (bits := cache.get(reaction)) is None:
            report(number / len(reactions))
            bits = torch.from_numpy(reaction_fingerprint(reaction))[None]
            cache[reaction] = bits
        rows.append(bits)
    return torch.cat(rows)


def _columns(parameter: Parameter, levels: Levels) -> Tensor:
    if parameter.numeric:
        return amounts(parameter, levels.names)[levels.codes].float()
    unknown = torch.ones(len(levels.names), dtype=torch.bool)
    columns = []
    if parameter.smiles:
        bits = torch.from_numpy(fingerprints(levels.smiles) > 0)
        unknown = ~bits.any(1)
        columns.append(bits[levels.codes])
    # A level without a structure gets a column to itself.
    columns.append(levels.codes[:, None] == unknown.nonzero()[:, 0])
    return torch.cat(columns, 1).float()
