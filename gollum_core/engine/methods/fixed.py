"""`frozen` and `descriptors`: the paper's GP on features that stay as they are.

Its hand-made descriptors are DRFP for reactions, Morgan for molecules, and else the levels.
"""

import warnings
from collections.abc import Sequence

import torch
from botorch.exceptions import OptimizationWarning
from botorch.optim.fit import fit_gpytorch_mll_scipy
from gpytorch import ExactMarginalLogLikelihood
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.chemistry.structures import fingerprints, is_reaction, reaction_fingerprint
from gollum_core.engine.encoding.cache import DiskCache
from gollum_core.engine.encoding.texts import read_whole
from gollum_core.engine.gp.distances import Levels, levels_of
from gollum_core.engine.gp.point_kernel import PointKernel
from gollum_core.engine.gp.training import training_rows
from gollum_core.engine.gp.warp import Warp
from gollum_core.engine.methods import paper_gp
from gollum_core.engine.methods.base import Features
from gollum_core.engine.methods.fit import Fit
from gollum_core.engine.threads import one_thread
from gollum_core.errors import InputError
from gollum_core.utils.progress import Progress, with_time_left

# Far beyond any fit, but they keep a line search where the covariance has a Cholesky factor.
_BOUNDS = {
    "model.covar_module.base_kernel.raw_lengthscale": (-10.0, 1e4),
    "model.covar_module.raw_outputscale": (-20.0, 1e3),
    "likelihood.noise_covar.raw_noise": (-20.0, 1e3),
}


class _FixedFeatures(Features):
    vectors: Tensor
    """Points × width."""

    @property
    def nbytes(self) -> int:
        return self.vectors.nbytes

    def prior_kernel(self) -> PointKernel:
        return paper_gp.PlainKernel.untrained(self.vectors)

    def place(self, fit: paper_gp.PlainFit, progress: Progress) -> Fit:
        return fit.on(self.vectors)

    @one_thread()
    def _fit(self, train_x: Tensor, values: Tensor, progress: Progress) -> Fit:
        rows = training_rows(len(train_x), self.snapshot.settings.seed)
        vectors, train_y = self.vectors[train_x[rows]], Warp.standardising(values)(values[rows])
        gp = paper_gp.plain_gp(_in_their_span(vectors), train_y)
        # At GPyTorch's own start, points can be so many lengthscales apart that there is no slope.
        gp.covar_module.base_kernel.lengthscale = paper_gp.typical_distance(vectors).clamp_min(0.1)
        with warnings.catch_warnings(action="ignore", category=OptimizationWarning):
            fit_gpytorch_mll_scipy(ExactMarginalLogLikelihood(gp.likelihood, gp), bounds=_BOUNDS)
        return paper_gp.plain_fit(self.snapshot.aims[0], gp, self.vectors, train_x, values)


def _in_their_span(vectors: Tensor) -> Tensor:
    """The same distances in no more columns than there are rows, which trains faster."""
    coordinates: Tensor = torch.linalg.qr(vectors.double().T, mode="r").R.T
    return coordinates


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
        return levels.amounts()[levels.codes].float()
    unknown = torch.ones(len(levels.names), dtype=torch.bool)
    columns = []
    if parameter.smiles:
        bits = torch.from_numpy(fingerprints(levels.smiles) > 0)
        unknown = ~bits.any(1)
        columns.append(bits[levels.codes])
    # A level without a structure gets a column to itself.
    columns.append(levels.codes[:, None] == unknown.nonzero()[:, 0])
    return torch.cat(columns, 1).float()
