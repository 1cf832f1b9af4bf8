"""Proposes the result to improve, and says where that is in doubt."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gollum_core.campaign.records.setup import Column
from gollum_core.campaign.roles import surf
from gollum_core.campaign.roles.bookkeeping import bookkeeping_column
from gollum_core.campaign.roles.evidence import Evidence
from gollum_core.campaign.roles.proposal import propose_columns
from gollum_core.campaign.roles.set_or_measured import is_named_result
from gollum_core.sheets.cells import headers

_AGREEING = 0.8
"""The correlation of two ways to measure one yield."""


class Proposal(NamedTuple):
    result: str
    candidates: tuple[str, ...]
    """The columns to choose among, this one first. There are none where it is sure."""
    columns: tuple[Column, ...]


def propose_goal(
    sheet: Mapping[str, Evidence],
    results: Collection[str],
    parameters: Sequence[str] | None,
    units: Mapping[str, str],
) -> Proposal | None:
    """The goal among the columns that are not given as other `results` or as `parameters`."""
    open_names = [name for name in sheet if name not in results and name not in (parameters or ())]
    named = [name for name in open_names if _is_named(name, sheet[name])]
    numbers = [
        name
        for name in open_names
        if name not in named and _may_be_result(name, sheet) and sheet[name].holds_numbers
    ]
    result = _best_named(named, sheet) or _best_unnamed(numbers, sheet)
    if result is None:
        return None
    columns = propose_columns(sheet, [result, *results], parameters, units)
    measured = [c.name for c in columns if c.name in open_names and _may_be_measured(c)]
    rivals = [name for name in measured if name != result and sheet[name].count]
    if _is_sure(result, rivals, sheet, {c.name for c in columns if c.role == "parameter"}):
        return Proposal(result, (), columns)
    if result not in named:
        # With nothing to go by, any free number may be meant.
        unexplained = {c.name for c in columns if c.kind == "varies"}
        rivals += [n for n in reversed(numbers) if n in unexplained and sheet[n].varies_freely]
    return Proposal(result, tuple(dict.fromkeys([result, *rivals])), columns)


def is_direction_sure(result: str, own: Evidence) -> bool:
    """A yield that is never above 0 has been turned over for an optimiser that minimises."""
    turned_over = len(own.values) > 2 and own.values.max() <= 0 and np.median(own.values) < 0
    signed = headers.names_enantioselectivity(result)
    return headers.sure_direction(result) is not None and (signed or not turned_over)


def _is_label(name: str) -> bool:
    return headers.names_identifier(name) or headers.names_remark(name)


def _is_named(name: str, own: Evidence) -> bool:
    return is_named_result(name, own) and not _is_label(name)


def _may_be_result(name: str, sheet: Mapping[str, Evidence]) -> bool:
    """An empty column may await its results."""
    column = bookkeeping_column(name, sheet)
    return column is None or (column.kind in ("empty", "constant") and not _is_label(name))


def _may_be_measured(column: Column) -> bool:
    return column.role == "result" or column.doubt == "set or measured"


def _standing(name: str) -> tuple[bool, ...]:
    """How much a header speaks for being the goal. Of two yields, one in per cent comes first."""
    wanted = headers.sure_direction(name) == "max" and not surf.is_other_product(name)
    return (
        not headers.names_side_result(name),
        wanted and headers.names_product(name),
        wanted and headers.names_product(name) and headers.is_plain(name),
        wanted and headers.names_yield(name),
        wanted,
        headers.surely_names_result(name),
        headers.names_product(name) and headers.names_percentage(name),
        bool(headers.words(name) & {"average", "mean", "avg"}),
    )


def _best_named(named: list[str], sheet: Mapping[str, Evidence]) -> str | None:
    most = max((sheet[name].count for name in named), default=0)

    def rank(name: str) -> tuple[bool, ...]:
        main, *rest = _standing(name)
        return (main, sheet[name].count >= most / 2, *rest)

    return max(named, key=rank, default=None)


def _best_unnamed(numbers: list[str], sheet: Mapping[str, Evidence]) -> str | None:
    unknown = [name for name in numbers if not headers.names_condition(name)]
    last = next((name for name in reversed(numbers) if sheet[name].filled), None)
    # The last column is a result despite its name where it is sparse or varies as results do.
    if last and last not in unknown and _is_last_but_for_bookkeeping(last, sheet):
        own = sheet[last]
        finely_spread = own.varies_freely and not own.is_round
        sparse = len(own.filled) < len(own.cells)
        if finely_spread or (not unknown and (sparse or own.varies_freely)):
            unknown.append(last)
    return max(
        reversed(unknown),
        key=lambda name: (
            not headers.names_side_result(name),
            sheet[name].varies_freely,
            not sheet[name].is_constant,
        ),
        default=None,
    )


def _is_last_but_for_bookkeeping(name: str, sheet: Mapping[str, Evidence]) -> bool:
    later = list(sheet)[list(sheet).index(name) + 1 :]
    return all(bookkeeping_column(other, sheet) for other in later)


def _is_sure(
    result: str, rivals: list[str], sheet: Mapping[str, Evidence], parameters: Collection[str]
) -> bool:
    own = sheet[result]
    rivals = [name for name in rivals if not headers.names_side_result(name)]
    if headers.names_product(result) and headers.sure_direction(result) == "max":
        return not any(_contests(name, result, sheet) for name in rivals)
    if rivals:
        return False
    if _is_named(result, own):
        return True
    # An unknown header is the goal where it closes the sheet, and does not look like a setting.
    order = list(sheet)
    closes = all(order.index(name) < order.index(result) for name in parameters)
    looks_set = own.count == len(own.cells) and own.holds_round_levels
    if not closes or looks_set or headers.names_condition(result):
        return False
    # Free numbers of unknown meaning just before it may be further results.
    before = max(parameters, key=order.index, default=None)
    return (
        before is None
        or not sheet[before].holds_free_numbers
        or headers.names_condition(before)
        or headers.sure_direction(result) is not None
    )


def _contests(rival: str, result: str, sheet: Mapping[str, Evidence]) -> bool:
    """Whether the chemist may well mean this rival, and not the yield."""
    own, other = sheet[result], sheet[rival]
    if own.count < other.count / 2:
        return True
    if other.count < own.count / 2:
        return False
    # Beside `Soap yield`, what is wanted may well be `Biodiesel (%)`.
    may_be_wanted = headers.sure_direction(rival) is None or "assay" in headers.words(rival)
    if may_be_wanted and not headers.is_plain(result):
        return True
    other_product = bool(headers.qualifiers(result)) and headers.names_product(rival)
    alike = other_product or _standing(rival) >= _standing(result)
    return alike and own.correlation(other) < _AGREEING
