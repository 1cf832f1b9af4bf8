"""Tests whether one column of numbers, y, is a formula of others, x, and fits that formula.

Every array has the shape (n,), for the same n rows. `own` is y, and a `source` is an x.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.records.setup import Formula
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.sheets.cells.units import convert
from gollum_core.utils.rounding import to_digits

Numbers = NDArray[np.float64]

ENOUGH_VALUES = 8
"""So many different values in one proportion are no coincidence."""
_SPARE_ROWS = 6
"""How many more rows than terms a fit needs, for a close one to be no luck."""
_CLOSE = 0.02
"""The largest residual standard error of a fit, as a share of the standard deviation of y."""


@dataclass(frozen=True)
class Amount:
    name: str
    unit: str
    """The one in its cells."""
    values: Numbers
    """NaN for a blank."""
    rounding: Numbers
    """How far each may be from the number that was rounded to it."""

    @property
    def measured_in(self) -> str:
        return self.unit or headers.unit(self.name)

    @property
    def has_blanks(self) -> bool:
        return bool(np.isnan(self.values).any())

    @cached_property
    def levels(self) -> int:
        return len(np.unique(self.values[~np.isnan(self.values)]))

    @cached_property
    def is_coded(self) -> bool:
        """As a design's −1, 0 and 1."""
        return {-1, 1} <= set(self.values) and self.values.min() == -self.values.max()


def amount_of(name: str, cells: Sequence[str]) -> Amount | None:
    """A column of numbers that are all written in one unit, or in none."""
    quantities = {cell: read_quantity(cell) for cell in set(cells) - {""}}
    units = {quantity.unit if quantity else None for quantity in quantities.values()}
    if len(units) != 1 or (unit := units.pop()) is None:
        return None
    numbers = {cell: quantity.value for cell, quantity in quantities.items() if quantity}
    values = np.array([numbers.get(cell) for cell in cells], dtype=float)
    filled = values[~np.isnan(values)]
    decimals = next((n for n in range(12) if (filled.round(n) == filled).all()), 12)
    # Whole numbers and single digits are more likely exact than rounded.
    half_step = 0.5 * 10.0**-decimals if decimals else 0.0
    return Amount(name, unit, values, np.minimum(half_step, 0.05 * np.abs(values)))


def as_conversion(own: Amount, source: Amount) -> Formula | None:
    """y = a·x + b, where a and b are those from the one unit to the other."""
    given, wanted = source.measured_in, own.measured_in
    zero, one = convert(0, given, wanted), convert(1, given, wanted)
    if given == wanted or zero is None or one is None:
        return None
    both = ~np.isnan(own.values + source.values)
    converted = (one - zero) * source.values[both] + zero
    if both.any() and np.allclose(own.values[both], converted, 0.002 if zero else 0.03):
        return Formula((source.name,), one - zero, zero)
    return None


def as_code(own: Amount, source: Amount) -> Formula | None:
    """y = a·x + b by least squares, where y is a design's code for the real values x."""
    if not own.is_coded or source.is_coded:
        return None
    if len(own.values) < _SPARE_ROWS or source.has_blanks or source.levels < 2:
        return None
    slope, intercept = np.polyfit(source.values, own.values, 1)
    if np.allclose(slope * source.values + intercept, own.values, atol=0.01):
        return Formula((source.name,), to_digits(slope, 9), to_digits(intercept, 9))
    return None


def is_logged(own: Amount, setting: Amount) -> bool:
    """Whether y is x with noise: it has more different values, and max |y − x| < 0.2 sd(x)."""
    both = ~np.isnan(own.values + setting.values)
    if own.levels <= setting.levels or both.sum() < _SPARE_ROWS:
        return False
    return bool(np.abs(own.values - setting.values)[both].max() < 0.2 * setting.values[both].std())


def fixed_ratio(own: Amount, x: Numbers, tolerance: float, fewest: int) -> float | None:
    """a = median(y / x), if |y − a·x| ≤ tolerance·|y| + rounding in every row that has both.

    It takes `fewest` different values of x, other than 0.
    """
    both = ~np.isnan(own.values + x)
    y, x, rounding = own.values[both], x[both], own.rounding[both]
    used = x != 0
    if not len(ratios := np.sort(y[used] / x[used])):
        return None
    # A wide sheet gets here thousands of times, and `np.median` takes longer than all the rest.
    ratio = float(ratios[(len(ratios) - 1) // 2] + ratios[len(ratios) // 2]) / 2
    fits = np.abs(y - ratio * x) <= tolerance * np.abs(y) + rounding
    return ratio if fits.all() and len(np.unique(x[used])) >= fewest else None


def as_product_of_two(own: Amount, sources: Sequence[Amount]) -> Formula | None:
    """y = a·x₁·x₂, for the first pair of sources that gives it."""
    for first, second in combinations(sources, 2):
        # A design's `AB` has few values. So has a factor that is only confounded with it.
        named = own.is_coded and first.name in own.name and second.name in own.name
        fewest = 2 if named else ENOUGH_VALUES
        if factor := fixed_ratio(own, first.values * second.values, 0.001, fewest):
            return Formula((first.name, second.name), factor)
    return None


def _regression(y: Numbers, terms: Sequence[Numbers]) -> dict[int, float] | None:
    """The weights of y = Σ wᵢ·termᵢ + b by least squares, by place, if that fit is close.

    Backward elimination drops each term without which the residual standard error,
    √(RSS / (n − terms − 1)), stays within twice that of the full fit.
    """

    def fit(places: list[int]) -> tuple[float, Numbers]:
        design = np.column_stack([*(terms[place] for place in places), np.ones(len(y))])
        weights = np.linalg.lstsq(design, y)[0]
        degrees_of_freedom = len(y) - len(places) - 1
        return float(np.sqrt(np.sum((design @ weights - y) ** 2) / degrees_of_freedom)), weights

    kept = list(range(min(len(terms), len(y) - _SPARE_ROWS)))
    if not kept or (error := fit(kept)[0]) > _CLOSE * y.std():
        return None
    for place in reversed(list(kept)):
        fewer = [each for each in kept if each != place]
        if fewer and fit(fewer)[0] <= 2 * error + 1e-6 * y.std():
            kept = fewer
    return dict(zip(kept, map(float, fit(kept)[1]), strict=False))


def as_sum(own: Amount, sources: Sequence[Amount]) -> Formula | None:
    """y = Σ wᵢ·xᵢ + b, or 1 / y is, as for a residence time and the flows. All wᵢ are above 0.

    What makes up a mixture has negative weights, and stays a parameter.
    """
    forms = {1: own.values, -1: 1 / own.values} if own.values.all() else {1: own.values}
    for power, target in forms.items():
        weights = _regression(target, [source.values for source in sources])
        if not weights or min(weights.values()) <= 0:
            continue
        parts = np.sum([weight * sources[place].values for place, weight in weights.items()], 0)
        offset = float(np.mean(target - parts))
        if power == 1 or abs(offset) < _CLOSE * target.mean():
            names = tuple(sources[place].name for place in weights)
            exact = tuple(to_digits(weight, 6) for weight in weights.values())
            offset = 0.0 if abs(offset) < 1e-3 * target.std() else to_digits(offset, 6)
            return Formula(names, 1.0, offset, weights=exact, inverted=power == -1)
    return None


def as_power_law(own: Amount, sources: Sequence[Amount]) -> Formula | None:
    """y = a·∏ xᵢ^pᵢ, where the pᵢ are the slopes of log y on the log xᵢ, rounded to whole ones."""
    positive = [source for source in sources if (source.values > 0).all()]
    if not (own.values > 0).all():
        return None
    slopes = _regression(np.log(own.values), [np.log(source.values) for source in positive])
    powers = {place: round(slope) for place, slope in (slopes or {}).items() if round(slope)}
    if not powers:
        return None
    product = np.prod([positive[place].values ** power for place, power in powers.items()], 0)
    if factor := fixed_ratio(own, product, 0.03, ENOUGH_VALUES):
        names = tuple(positive[place].name for place in powers)
        return Formula(names, factor, powers=tuple(powers.values()))
    return None


def is_proportional_by_level(own: Amount, source: Amount, levels: Sequence[str]) -> bool:
    """Whether y = a·x, with an a of its own for the rows of each of the n `levels`."""
    if len(levels) - len(set(levels)) < _SPARE_ROWS:
        return False
    for level in set(levels):
        rows = np.array(levels) == level
        part = replace(own, values=own.values[rows], rounding=own.rounding[rows])
        if not fixed_ratio(part, source.values[rows], 0.05, 1):
            return False
    return True


def is_curve(own: Amount, sources: Sequence[Amount]) -> bool:
    """Whether log y is quadratic in each log xᵢ, while y is not linear in the xᵢ."""
    if own.levels < ENOUGH_VALUES or not (own.values > 0).all():
        return False
    if _regression(own.values, [source.values for source in sources]):
        return False
    logs = [np.log(source.values) for source in sources if (source.values > 0).all()]
    return _regression(np.log(own.values), [*logs, *(each**2 for each in logs)]) is not None
