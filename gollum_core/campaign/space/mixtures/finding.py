"""What all rows of a sheet keep to: a total, or a number of ingredients."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, groupby

import numpy as np

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.records.plans import AtMost, Sum
from gollum_core.campaign.roles.sums import constant_sums, rounding_allowed
from gollum_core.sheets.cells import headers

Amounts = dict[str, list[float | None]]
"""By parameter, its amount in each row. A tick is 1."""

_SURF_FRACTION = re.compile(r"solvent_\d+_fraction", re.IGNORECASE)
_OFTEN_ABSENT = 0.3
_CHANCE_OF_COINCIDENCE = 0.01


@dataclass(frozen=True)
class Mixture:
    rule: Sum
    rounding: float
    """The most that a row misses the total by, slips apart."""
    slips: tuple[int, ...]
    """The places of the rows that miss the total, with no blank to explain it."""
    left_blank: frozenset[str]
    """The ingredients for which the total shows a blank to be 0."""
    unrecorded: frozenset[str]
    """Those that are blank in a row that falls short of the total."""
    is_one_of: bool
    """Whether each row has just one of the ingredients, as with a column for each solvent."""


def amounts_of(parameters: Sequence[Parameter], rows: Sequence[Conditions]) -> Amounts:
    amounts = {}
    for index, parameter in enumerate(parameters):
        if parameter.numeric or parameter.is_ticked:
            amounts[parameter.name] = list(map(cache(parameter.amount), [r[index] for r in rows]))
    return amounts


def mixtures_in(amounts: Amounts) -> Iterator[Mixture]:
    for rule in constant_sums(amounts, set(filter(_SURF_FRACTION.fullmatch, amounts))):
        parts = np.array([amounts[name] for name in rule.parameters], dtype=float)
        blank, excess = np.isnan(parts), (np.nansum(parts, axis=0) - rule.total).round(9)
        close = abs(excess) <= rounding_allowed(parts.T, rule.total)
        incomplete = ~close & (excess < 0) & blank.any(axis=0)
        yield Mixture(
            rule,
            float(abs(excess[close]).max(initial=0)),
            tuple(np.flatnonzero(~close & ~incomplete).tolist()),
            frozenset(compress(rule.parameters, (blank & close).any(axis=1))),
            frozenset(compress(rule.parameters, (blank & incomplete).any(axis=1))),
            bool(np.isin(np.nan_to_num(parts), (0, rule.total)).all()),
        )


def limits_in(amounts: Amounts, mixtures: Sequence[Mixture]) -> Iterator[AtMost]:
    """Among a mixture's ingredients, or among neighbouring amounts that are often left out."""
    for mixture in mixtures:
        optional = [name for name in mixture.rule.parameters if not all(amounts[name])]
        if not mixture.is_one_of and (limit := _limit(amounts, optional)):
            yield limit
    mixed = {name for mixture in mixtures for name in mixture.rule.parameters}

    def is_optional(name: str) -> bool:
        own = [amount or 0 for amount in amounts[name]]
        if name in mixed or headers.names_temperature(name) or not any(own):
            return False
        return min(own) == 0 and own.count(0) >= _OFTEN_ABSENT * len(own)

    for are_optional, group in groupby(amounts, is_optional):
        limit = _limit(amounts, list(group)) if are_optional else None
        # A two-level screening design has just over half of its factors on in each run.
        if limit and 2 * limit.count <= len(limit.parameters):
            yield limit


def _limit(amounts: Amounts, names: Sequence[str]) -> AtMost | None:
    """The most that any row has, if independent ingredients would hardly have kept to that."""
    if len(names) < 2:
        return None
    present = np.array([list(map(bool, amounts[name])) for name in names])
    most = int(present.sum(axis=0).max())
    chances = np.ones(1)
    for share in present.mean(axis=1):
        chances = np.convolve(chances, [1 - share, share])
    if math.pow(chances[: most + 1].sum(), present.shape[1]) >= _CHANCE_OF_COINCIDENCE:
        return None
    return AtMost(tuple(names), most)
