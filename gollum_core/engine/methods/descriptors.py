"""The paper's hand-made features: DRFP for reactions, Morgan for molecules, else levels."""

from collections.abc import Sequence

import torch
from torch import Tensor

from gollum_core.campaign.columns.parameters import Parameter
from gollum_core.campaign.records.state import Conditions
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.chemistry.structures import fingerprints, is_reaction, reaction_fingerprint
from gollum_core.engine.encoding.cache import DiskCache
from gollum_core.engine.gp.distances import Levels, amounts, levels_of
from gollum_core.errors import InputError
from gollum_core.utils.progress import Progress, with_time_left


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
