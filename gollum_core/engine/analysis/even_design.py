"""The conditions to average over: even within the rules, wherever the runs and the picks lie."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

import torch
from scipy.stats import qmc

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.space.candidates import Space
from gollum_core.campaign.space.counting import Combinations
from gollum_core.engine.methods.base import Features

_POINTS = 4_096
_MOST_LEVELS = 200_000
"""In all points together, so that very many parameters take no longer."""
_LEAST_SINGULAR = 0.01
"""Smaller singular values of the amounts do not count towards their rank."""
_MOST_LISTED = 50_000
"""The combinations in a group of parameters that rules tie together."""


def even_design(features: Features) -> list[Conditions]:
    """In such an order that the first points are spread evenly too."""
    snapshot = features.snapshot
    # These pass each new text or member of a library through the language model.
    is_costly = snapshot.method.compares_vectors or features.long_lists()
    if is_costly or _keeps_to_list(snapshot):
        return _placed(snapshot)
    return _spread(_whole_space(snapshot), snapshot.settings.seed) or _placed(snapshot)


def tied_amounts(parameters: Sequence[Parameter], rows: Sequence[Conditions]) -> list[bool]:
    """For each parameter, whether its amount is a linear function of the others'.

    Then the table has the same rank without it. By Haynsworth's inertia formula, that is where the
    inverse of its Gram matrix less the least eigenvalue that counts has a negative diagonal entry.
    """
    columns = zip(parameters, zip(*rows, strict=True), strict=True)
    table = torch.tensor([[p.number(level) or 0.0 for level in levels] for p, levels in columns])
    table = torch.nn.functional.normalize(table - table.mean(1, keepdim=True))
    shifted = table.double() @ table.double().T - _LEAST_SINGULAR**2 * torch.eye(len(table))
    tied: list[bool] = (table.any(1) & (torch.linalg.inv(shifted).diagonal() < 0)).tolist()
    return tied


def _keeps_to_list(snapshot: Snapshot) -> bool:
    """A sheet's list is the space, unless it is a few planned rows below many runs.

    Even then, only the sheet's rows keep to a sum of amounts.
    """
    if (listed := snapshot.space.listed) is None:
        return False
    others = set(snapshot.made).difference(listed)
    return len(listed) >= len(others) or any(tied_amounts(snapshot.parameters, snapshot.points))


def _whole_space(snapshot: Snapshot) -> Space:
    """With what has been run already, and with the tried levels that are no longer on offer."""
    choices = []
    for index, parameter in enumerate(snapshot.parameters):
        tried = {row[index] for row in snapshot.made}
        if parameter.numeric:
            tried = {parameter.aimed_at(level) for level in tried}.intersection(parameter.choices)
        offered = snapshot.space.choices[index]
        if parameter.span and parameter.given is not None:
            offered = parameter.choices
        choices.append((*offered, *sorted(tried.difference(offered))))
    return replace(snapshot.space, choices=tuple(choices), listed=None, taken=frozenset())


def _spread(space: Space, seed: int) -> list[Conditions]:
    """All of a small space, and of a large one a Sobol sequence with a dimension for each block."""
    generator = random.Random(seed)
    count = min(_POINTS, 2 ** int(math.log2(_MOST_LEVELS / len(space.choices))))
    if space.count() <= 2 * count:
        return generator.sample(list(space), space.count())

    def parts(block: Combinations, shares: list[float]) -> list[Conditions]:
        if block.count > _MOST_LISTED:
            return [block.draw(generator) for _ in shares]
        every = list(block)
        return [every[int(share * len(every))] for share in shares]

    shares = qmc.Sobol(len(space.blocks), seed=seed).random(count).T.tolist()
    columns: dict[int, Sequence[str]] = {}
    for block, own in zip(space.blocks, shares, strict=True):
        columns.update(zip(block.indices, zip(*parts(block, own), strict=True), strict=True))
    return list(zip(*(columns[index] for index in sorted(columns)), strict=True))


def _placed(snapshot: Snapshot) -> list[Conditions]:
    """The candidates, which are a random sample where there are many, and the runs among them.

    A run at an amount that is no setting would only unbalance them, and so would all the runs
    beside a sample. Of those, only the ones stay that have a level which the candidates lack.
    """
    space, candidates = snapshot.space, snapshot.candidates
    offered = [{row[index] for row in candidates} for index in range(len(snapshot.parameters))]

    def belongs(row: Conditions) -> bool:
        levels = zip(snapshot.parameters, row, offered, strict=True)
        absent = [parameter for parameter, level, own in levels if level not in own]
        if not absent:
            return len(candidates) == space.count()
        return space.listed is not None or not all(parameter.measured for parameter in absent)

    runs = filter(belongs, {*snapshot.made, *snapshot.running})
    rows = sorted({*candidates, *runs}) or snapshot.made
    return random.Random(snapshot.settings.seed).sample(rows, len(rows))
