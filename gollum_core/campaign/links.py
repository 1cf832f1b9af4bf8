"""Finds the columns that a parameter's level decides: structures, short names, descriptors."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from gollum_core.campaign import headers
from gollum_core.campaign.records import Column
from gollum_core.campaign.structures import holds_smiles
from gollum_core.sheets.numbers import read_quantity

Cells = Mapping[str, Sequence[str]]
"""The sheet's columns by header."""

_CHANCE_OF_COINCIDENCE = 1e-4


def link_columns(columns: dict[str, Column], cells: Cells, free: Sequence[str]) -> None:
    """Give each of the `free` columns that only restates a parameter to that parameter."""

    def parameters(name: str) -> list[Column]:
        return [c for c in columns.values() if c.role == "parameter" and c.name != name]

    for name in free:
        if named := structure_owner(name, cells, parameters(name)):
            columns[name] = Column(name, "structure", f"SMILES of {named}", follows=named)

    varying = [name for name in cells if name in free or columns[name].role == "parameter"]
    # Replicates repeat every pairing, and so are no sign of a link.
    rows = set(zip(*(cells[name] for name in varying), strict=True))
    distinct = dict(zip(varying, zip(*rows, strict=True), strict=False))
    # From right to left, so that of two columns that say the same, the first is the parameter.
    for name in reversed(free):
        followers = [c for c in columns.values() if c.follows == name]
        if any(column.role == "structure" for column in [columns[name], *followers]):
            continue
        # The nearest column to the left comes first, after any whose name this one holds.
        position = varying.index(name)
        owners = sorted(
            parameters(name),
            key=lambda c: (
                c.name.lower() not in name.lower(),
                (position - varying.index(c.name)) % len(varying),
            ),
        )
        numeric = all(read_quantity(cell) for cell in set(cells[name]) - {""})
        for owner in owners:
            own, other = distinct[name], distinct[owner.name]
            if owner.numeric and not numeric:
                continue
            if owner.settings:
                if _is_multiple(own, other):
                    columns[name] = Column(name, "ignored", f"{owner.name} in another unit")
                    break
            elif decides(other, own) and (
                (headers.names_descriptor(name) and not owner.numeric)
                or _has_constant_sum(own, other)
                or _beyond_chance(own, other)
            ):
                for each in [name, *(follower.name for follower in followers)]:
                    reason = f"follows from {owner.name}"
                    columns[each] = Column(each, "ignored", reason, follows=owner.name)
                break


def structure_owner(name: str, cells: Cells, parameters: Sequence[Column]) -> str | None:
    """The parameter whose SMILES this column holds, by its header or by going one to one."""

    def stem(header: str) -> object:
        return headers.words(header) - {"smiles", "name"}, re.findall(r"\d+", header)

    if headers.names_structure(name):
        if owner := next((p.name for p in parameters if stem(p.name) == stem(name)), None):
            return owner
    elif not holds_smiles(cells[name]):
        return None
    return next(
        (
            p.name
            for p in parameters
            if not p.numeric
            and decides(cells[p.name], cells[name])
            and decides(cells[name], cells[p.name])
            and not holds_smiles(cells[p.name])
        ),
        None,
    )


def decides(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether each value of the first column goes with at most one value of the second."""
    seen: dict[str, str] = {}
    return all(seen.setdefault(a, b) == b for a, b in zip(first, second, strict=True) if a and b)


def _beyond_chance(cells: Sequence[str], parameter: Sequence[str]) -> bool:
    """Whether a parameter decides this column in too many rows for that to be a coincidence."""
    levels = len(set(parameter))
    if levels > len(cells) / 2 or len(set(zip(parameter, cells, strict=True))) > levels:
        return False
    agreement = sum((count / len(cells)) ** 2 for count in Counter(cells).values())
    return (len(cells) - levels) * math.log(agreement) < math.log(_CHANCE_OF_COINCIDENCE)


def _number_pairs(cells: Sequence[str], parameter: Sequence[str]) -> list[tuple[float, float]]:
    pairs = (map(read_quantity, pair) for pair in set(zip(cells, parameter, strict=True)))
    return [(own.value, other.value) for own, other in pairs if own and other]


def _has_constant_sum(cells: Sequence[str], parameter: Sequence[str]) -> bool:
    sums = [own + other for own, other in _number_pairs(cells, parameter)]
    return len(sums) >= 3 and all(math.isclose(total, sums[0]) for total in sums)


def _is_multiple(cells: Sequence[str], parameter: Sequence[str]) -> bool:
    """Whether a column is a measured parameter times a fixed factor, as minutes are of seconds."""
    ratios = [own / other for own, other in _number_pairs(cells, parameter) if other]
    return len(ratios) >= 8 and math.isclose(min(ratios), max(ratios), rel_tol=0.01)
