"""Finds the amounts that add up to the same total in every run, as a mixture's do.

Likely groups of columns are screened on a few pairs of rows. A group that passes is checked on
all rows, and kept if chance would seldom give it.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.records.plans import Sum
from gollum_core.utils.rounding import to_digits

Table = NDArray[np.float64]
"""A `table` has the shape (runs, amounts), with NaN for a blank. Its `steps` are (amounts,)."""
Group = tuple[int, ...]
"""The places of some amounts."""

_FEW_COLUMNS = 14
_LONGEST_GROUP = 64
_SAMPLED_ROWS = 1_000
_SCREENED_PAIRS = 48
_ROWS_PER_SLIP = 15
_ROWS_PER_SLIP_IN_ROUND = 8
_FEWEST_BESIDE_A_SLIP = 4
_WIDEST_ROUNDING = 0.05
"""As a share of the total."""
_WHOLES = (1, 100)


@dataclass(frozen=True)
class _Fit:
    group: Group
    total: float
    agreeing: NDArray[np.bool_]
    """For each run, whether it has the total, but for rounding."""
    slips: int
    """The rows that miss the total, with no blank to explain it."""
    residuals: Table
    """By how much each agreeing row misses the total."""
    is_round: bool
    """Whether a chemist would choose this total for such parts."""

    @property
    def rank(self) -> tuple[int, float, int, Group]:
        misfit = float(self.residuals.mean()) / (abs(self.total) or 1)
        return -int(self.agreeing.sum()), misfit * len(self.group), len(self.group), self.group


def constant_sums(
    amounts: Mapping[str, Sequence[float | None]], shares: Collection[str] = ()
) -> list[Sum]:
    """The groups of columns with one total. No column is in two, and None or NaN is a blank.

    `shares` are known to belong together, so that their total needs no test against chance.
    """
    if len(amounts) < 2:
        return []
    table = np.array(list(amounts.values()), dtype=float).T
    if len(table) < 3:
        return []
    varies = np.ptp(np.nan_to_num(table), axis=0) > 0
    names = [name for name, kept in zip(amounts, varies, strict=True) if kept]
    if len(names) < 2:
        return []
    table = table[:, varies]
    sample = table[np.random.default_rng(0).permutation(len(table))[:_SAMPLED_ROWS]]
    steps = _resolutions(sample)
    groups = set(_cancelling_groups(sample, steps))
    groups.update(_complementary_pairs(sample), _collinear_groups(sample))
    known = tuple(index for index, name in enumerate(names) if name in shares)
    if len(known) > 1:
        groups.add(known)
    fits = [fit for group in groups if (fit := _fit(sample, steps, group))]
    found: dict[Group, float] = {}
    for fit in sorted(fits, key=lambda fit: fit.rank):
        if any(set(fit.group) & set(group) for group in found):
            continue
        likely = fit.group == known or _is_significant(sample, fit)
        if likely and _fit(table, steps, fit.group):
            found[fit.group] = fit.total
    in_order = sorted(found, key=lambda group: (len(group), group))
    return [Sum(tuple(names[i] for i in group), found[group]) for group in in_order]


def rounding_allowed(parts: Table, total: float) -> float:
    """The most that a row of `parts`, (runs, parts), can miss the total by and be no slip."""
    return float(_tolerance((_resolutions(parts) ** 2).sum(), np.abs(total)))


def _resolutions(table: Table) -> Table:
    """The step of each column's last digit: 0.01 for 0.25 and 0.5, and 1 for 20 and 30."""
    values = np.nan_to_num(table)
    steps = np.zeros(table.shape[1])
    for decimals in range(8, -1, -1):
        exact = np.isclose(values, values.round(decimals), rtol=1e-11, atol=1e-13).all(axis=0)
        steps[exact] = 10.0**-decimals
    return steps


def _tolerance(squared_steps: Table, total: Table) -> Table:
    """How far rounding takes a sum from its total: 1.1·√Σ step², within 0.1% to 5% of the total.

    Uniform rounding errors have the variance step² / 12, so that is about four standard deviations.
    """
    return np.clip(1.1 * np.sqrt(squared_steps), 1e-3 * total, _WIDEST_ROUNDING * total) + 1e-12


def _cancelling_groups(table: Table, steps: Table) -> Iterator[Group]:
    """Groups whose changes from row to row cancel. Of many columns: pairs, and neighbours."""
    width = table.shape[1]
    first = np.arange(_SCREENED_PAIRS) % len(table)
    second = (first + np.random.default_rng(0).integers(1, len(table), len(first))) % len(table)
    if width <= _FEW_COLUMNS:
        # An amount that is changed in only a few rows would be missed by chance.
        first = np.append(first, np.nan_to_num(table).argmin(axis=0))
        second = np.append(second, np.nan_to_num(table).argmax(axis=0))
    # Among few rows, one slip spoils a third of the pairs.
    odds = 2 if len(table) > _ROWS_PER_SLIP else 0.7
    one, other = np.nan_to_num(table[first].T), np.nan_to_num(table[second].T)
    blank = np.isnan(table[first] + table[second]).T
    squares = np.broadcast_to(steps[:, None] ** 2, one.shape)
    # Five terms that each add up over a group: (5, amounts, pairs of rows).
    terms = np.stack([one - other, one != other, blank, squares, abs(one)])

    def passing(summed: Table) -> list[int]:
        """The groups that cancel in enough pairs, from their terms as (5, groups, pairs)."""
        change, moved, blanks, squared_steps, total = summed
        cancels = abs(change) <= 1.5 * _tolerance(squared_steps, total)
        good = (cancels & (moved > 1)).sum(axis=1)
        bad = (~cancels & (blanks == 0)).sum(axis=1)
        return list(np.flatnonzero(good > odds * bad).tolist())

    if width <= _FEW_COLUMNS:
        # Every subset, as the bits of its number: (2^amounts, amounts).
        members = np.arange(2**width)[:, None] >> np.arange(width) & 1
        for row in passing(members.astype(float) @ terms):
            yield tuple(np.flatnonzero(members[row]).tolist())
        return
    for start in range(width - 1):
        for gap in passing(terms[:, start, None] + terms[:, start + 1 :]):
            yield (start, start + 1 + gap)
        for length in passing(terms[:, start : start + _LONGEST_GROUP].cumsum(axis=1)):
            yield tuple(range(start, start + length + 1))


def _complementary_pairs(table: Table) -> Iterator[Group]:
    """Pairs of which one falls by just what the other rises, in however few rows."""
    seen: dict[tuple[float, ...], int] = {}
    for index, changes in enumerate(np.nan_to_num(table - table[0]).round(9).T):
        partner = seen.get(tuple((-changes).tolist()))
        if partner is not None:
            yield partner, index
        seen[tuple(changes.tolist())] = index


def _collinear_groups(table: Table) -> Iterator[Group]:
    """Groups that are scattered among many columns, in windows with fewer columns than rows.

    Regressed on the rest, a part of a sum has the slope −1 for each other part. With P the inverse
    of the correlation matrix, the slope of column i on j is −(Pᵢⱼ / Pᵢᵢ)·(sdᵢ / sdⱼ). Only columns
    with a variance inflation factor Pᵢᵢ above 20, or R² > 0.95, are looked at.
    """
    rows, width = table.shape
    span = min(width, rows - 3)
    if width <= _FEW_COLUMNS or span < 3:
        return
    for start in {*range(0, width - span, span // 2), width - span}:
        values = np.nan_to_num(table[:, start : start + span])
        for _ in range(4):
            scales = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1)
            scaled = (values - values.mean(axis=0)) / scales
            precision = np.linalg.inv(scaled.T @ scaled / len(values) + 1e-9 * np.eye(span))
            slopes = precision / precision.diagonal()[:, None] * scales[:, None] / scales
            for parts in abs(slopes[precision.diagonal() > 20] - 1) < 0.4:
                if 1 < parts.sum() <= _LONGEST_GROUP:
                    yield tuple((start + np.flatnonzero(parts)).tolist())
            # A slip hides a sum, and is among the rows of the highest leverage.
            leverage = ((scaled @ precision) * scaled).sum(axis=1)
            values = values[np.argsort(leverage)[: -math.ceil(rows / 40)]]
            if len(values) < span + 2:
                break


def _fit(table: Table, steps: Table, group: Group) -> _Fit | None:
    """The group's total, if nearly all rows have it. A blank is 0, or else it is unknown."""
    parts = table[:, group]
    sums = np.nansum(parts, axis=1)
    complete = ~np.isnan(parts).any(axis=1)
    telling = sums[complete] if complete.sum() >= 3 else sums
    middle = float(np.sort(telling)[len(telling) // 2])
    tolerance = _tolerance((steps[list(group)] ** 2).sum(), np.abs(middle))
    total = round(middle, 10)
    if np.isclose(telling, middle, rtol=1e-9).mean() < 0.9:
        # The roundest total that leaves out no more rows than any other.
        totals = [to_digits(middle, digits) for digits in (1, 2, 3)]
        total = max(totals, key=lambda each: int((abs(sums - each) <= tolerance).sum()))
    agreeing = abs(sums - total) <= tolerance
    slips = int((~agreeing & (complete | (sums > total))).sum())
    is_round = _is_round(total, steps[list(group)].min()) and not (parts < 0).any()
    if agreeing.sum() < 3 or slips > _most_slips(int(agreeing.sum()), is_round):
        return None
    if not np.ptp(np.nan_to_num(parts[agreeing]), axis=0).all():
        return None
    residuals = abs(sums[agreeing] - total)
    residuals[residuals <= 1e-9 * max(1, abs(total))] = 0
    return _Fit(group, total, agreeing, slips, residuals, is_round)


def _is_round(total: float, step: float) -> bool:
    """5 and 250 are. So is 3 for parts such as 0.5, but any small whole numbers add up to that."""
    if total <= 0 or to_digits(total, 2) != total:
        return False
    return total in _WHOLES or not step or round(total / step, 6) % 5 == 0


def _most_slips(agreeing: int, is_round: bool) -> int:
    if is_round and agreeing >= _FEWEST_BESIDE_A_SLIP:
        return max(1, agreeing // (_ROWS_PER_SLIP_IN_ROUND - 1))
    return agreeing // (_ROWS_PER_SLIP - 1)


def _is_significant(table: Table, fit: _Fit) -> bool:
    """Whether unrelated columns would seldom agree so well, given how many groups were tried.

    Resampling each part on its own gives q, the chance that a row comes as close to the total.
    With k independent rows and Bonferroni's correction, p = (groups and slips tried)·q^k.
    """
    rows = np.nan_to_num(table[fit.agreeing])
    parts = rows[:, fit.group]
    size, width = len(fit.group), table.shape[1]
    shuffled = np.random.default_rng(0).integers(len(parts), size=(2_000, size))
    unrelated = np.take_along_axis(parts, shuffled, axis=0).sum(axis=1)
    farthest = fit.residuals.max() + 1e-9 * max(1, abs(fit.total))
    per_row = max(float((abs(unrelated - fit.total) <= farthest).mean()), 1e-3)
    exact = not fit.slips and not fit.residuals.any()
    if not exact and per_row > 0.6:
        return False
    blends = len(np.unique(parts, axis=0))
    varied = exact and blends >= 2 * size - 1
    whole = fit.total in _WHOLES
    if not varied and len(rows) < 0.75 * len(table):
        return False
    side_by_side = fit.group[-1] - fit.group[0] < size
    tried = width - size + 1 if side_by_side else math.comb(width, size)
    if varied and (fit.is_round or tried <= 3):
        return True
    # Two blends in many runs are as likely two series of runs, unless they make up a whole.
    independent = len(np.unique(rows, axis=0)) if varied or whole else blends
    if not whole:
        independent -= 1
    tried *= math.comb(len(rows) + fit.slips, fit.slips)
    log_p = math.log(tried) + independent * math.log(per_row)
    # Unrelated neighbours seldom come to 1 or 100 at all.
    if whole and fit.is_round and side_by_side and blends > 2:
        return log_p < math.log(0.01 if fit.slips else 0.2)
    return log_p < math.log(0.03 if exact and (varied or whole) else 0.001)
