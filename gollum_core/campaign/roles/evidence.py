"""What a column's cells say about it, whatever its header."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from gollum_core.sheets.cells import results
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.utils.rounding import to_digits

Cells = Mapping[str, Sequence[str]]
"""The sheet's columns by header."""

DATE = re.compile(
    r"(\d{4}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./](\d\d){1,2}"
    r"|\d\d?[- ](jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*([- ](\d\d){1,2})?)"
    r"([ T_]\d\d?[:-]\d\d.*)?",
    re.IGNORECASE,
)
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AP]M)?", re.IGNORECASE)
_FILE = re.compile(r".+\.(d|raw|csv|txt|xlsx?|lcd|dx|cdf|mzml|fid|pdf|png|jpe?g|tiff?)", re.I)
_STAGE = re.compile(
    r"(train(ing)?|test(ing)?|valid(ation)?|optimi[sz](ation|ed|er)|init(ial(i[sz]ation)?)?|seed"
    r"|screen(ing)?|explor\w+|exploit\w+|refinement|confirmation|rand(om)?|lhs|lhc|sobol|doe|bo|tsemo"
    r"|bayes\w*|factorial|axial|cent(er|re)( ?point)?|repeat|replicate|manual|suggested|done"
    r"|complete(d)?|pending|planned|round|batch|plate|iteration|generation|phase|stage|day)"
    r"[ _-]?\d*|[+\-−0a]*[+\-−][+\-−0a]+|000+|0+[a+\-−]0*",
    re.IGNORECASE,
)
_PRINTED = re.compile(
    r"[\[({]+\s*['\"{(].*[,:].*[\])}]|\[[-\d. e]+[, ][-\d., e]+\]|[0-9a-fA-F-]{24,}"
)
_FEWEST_TO_CORRELATE = 6


class Evidence:
    """One column's cells. Each property is worked out once, and bears a few blanks."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = cells
        self.filled = list(filter(None, cells))
        self.distinct = set(self.filled)

    @cached_property
    def _entries(self) -> set[str]:
        entries = {cell for cell in self.distinct if not results.is_pending(cell)}
        # Among numbers, `NaN` is a program's blank. Among names, `NA` may be a level.
        if any(map(results.is_number, entries)):
            return {cell for cell in entries if not results.is_no_value(cell)}
        return entries

    @cached_property
    def entered(self) -> NDArray[np.bool_]:
        """For each row, whether it has anything but a blank or a word for “not yet”."""
        return np.array(list(map(self._entries.__contains__, self.cells)), dtype=bool)

    @cached_property
    def count(self) -> int:
        return int(self.entered.sum())

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """For each row its number, or NaN."""
        known = {cell: results.read_result(cell, fractions=False) for cell in self.distinct}
        return np.array(list(map(known.get, self.cells)), dtype=float)

    @cached_property
    def values(self) -> NDArray[np.float64]:
        """The `numbers` without the NaNs."""
        return self.numbers[~np.isnan(self.numbers)]

    @cached_property
    def holds_numbers(self) -> bool:
        """Whether most of its entries are numbers, which an empty column may yet get."""
        half = math.ceil(len(self._entries) / 2)
        return len(list(islice(filter(results.is_number, self._entries), half))) == half

    @cached_property
    def holds_any_result(self) -> bool:
        """Whether even one cell looks like a result, as among failed runs."""
        if self.holds_numbers or any(c.lstrip("<>~≥≤")[:1].isdigit() for c in self._entries):
            return True
        tests = (results.is_nd, results.is_no_value, results.is_number)
        return any(test(cell) for cell in self._entries for test in tests)

    @cached_property
    def varies_freely(self) -> bool:
        """Whether its values seldom repeat, as measured ones do. Failed runs all give 0."""
        zeros = int((self.values == 0).sum()) if self.holds_numbers else 0
        count = self.count - min(zeros, self.count // 2)
        return len(self._entries) > max(3, min(count / 2, 20))

    @property
    def holds_free_numbers(self) -> bool:
        return self.holds_numbers and self.varies_freely

    @property
    def holds_round_levels(self) -> bool:
        """Whether a few round numbers repeat, as settings do."""
        return not self.varies_freely and self.is_round

    @cached_property
    def is_round(self) -> bool:
        """Whether its numbers are such as people choose: 2.5, 40 or 125."""
        return all(to_digits(v, 2) == v or v % 5 == 0 for v in set(self.values.tolist()))

    @cached_property
    def is_constant(self) -> bool:
        meanings = (read_quantity(cell) or cell for cell in self.distinct)
        first = next(meanings, None)
        return first is not None and all(each == first for each in meanings)

    @cached_property
    def scatter(self) -> float | None:
        """The relative range, (max − min) / max |x|, of tries at one setting: 0.2001, 0.1998."""
        values = np.unique(self.values)
        if len(values) < 4 or len(self.values) < self.count or not values.all():
            return None
        steps = np.diff(values)
        if np.allclose(steps, steps[0], rtol=1e-6, atol=0) and not (steps[0] < 1 < values[0] / 10):
            return None
        return float((values[-1] - values[0]) / np.abs(values).max())

    def _never_repeats(self, fewest_cells: float) -> bool:
        return len(self.distinct) == len(self.filled) >= fewest_cells

    @cached_property
    def is_counter(self) -> bool:
        """Whole numbers that never repeat, and leave few out."""
        if not self._never_repeats(max(4, len(self.cells) / 2)):
            return False
        if not all(cell.isdecimal() and len(cell) < 16 for cell in self.filled):
            return False
        numbers = list(map(int, self.filled))
        width, rows = max(numbers) - min(numbers), len(self.cells)
        return width < rows or (width < 1.25 * rows and len(numbers) > 7 and self.rises)

    @cached_property
    def is_serial(self) -> bool:
        """Codes such as `AB-101`, `AB-102` that never repeat."""
        if not self._never_repeats(max(6, len(self.cells) / 2)):
            return False
        if all(map(read_quantity, self.filled)):
            return False
        shapes = {re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", cell)) for cell in self.filled}
        return len(shapes) <= 2 and all("0" in shape for shape in shapes)

    @cached_property
    def rises(self) -> bool:
        """Whether each number is above the one before, as a clock's are."""
        return len(self.values) > 3 and bool((np.diff(self.values) > 0).all())

    @cached_property
    def is_in_blocks(self) -> bool:
        """Whether each value has one stretch of rows, and never comes back."""
        return len(list(groupby(self.filled))) == len(self.distinct) <= len(self.filled) / 2

    @cached_property
    def holds_dates(self) -> bool:
        return all(DATE.fullmatch(cell) for cell in self.distinct)

    @cached_property
    def holds_times_of_day(self) -> bool:
        """Clock times that never repeat and nearly always rise, and so are no durations."""
        if not self._never_repeats(6):
            return False
        if not all(results.is_clock(cell) or _TIME_OF_DAY.fullmatch(cell) for cell in self.filled):
            return False
        times = [list(map(int, re.findall(r"\d+", cell))) for cell in self.filled]
        return sum(a < b for a, b in pairwise(times)) >= 0.8 * (len(times) - 1)

    @cached_property
    def holds_file_names(self) -> bool:
        return len(self.distinct) > len(self.filled) / 2 and all(
            map(_FILE.fullmatch, self.distinct)
        )

    @cached_property
    def holds_stages(self) -> bool:
        """Words for how a run came about: `training`, `LHS`, `round 2`, or a design's `+−0`."""
        return not self.holds_numbers and all(map(_STAGE.fullmatch, self.distinct))

    @cached_property
    def holds_reactions(self) -> bool:
        return all(">" in cell and " " not in cell and len(cell) > 10 for cell in self.distinct)

    @cached_property
    def holds_program_output(self) -> bool:
        """Lists and dictionaries as a program prints them, or hashes."""
        return all(map(_PRINTED.fullmatch, self.distinct))

    @cached_property
    def is_wordy(self) -> bool:
        return sum(len(cell.split()) for cell in self.distinct) >= 4 * len(self.distinct)

    def correlation(self, other: "Evidence") -> float:
        """Pearson's, over the rows that have both. It is 0 where those are too few to tell."""
        both = ~np.isnan(self.numbers + other.numbers)
        own, others = self.numbers[both], other.numbers[both]
        if both.sum() < _FEWEST_TO_CORRELATE or not np.ptp(own) or not np.ptp(others):
            return 0.0
        return float(np.corrcoef(own, others)[0, 1])

    def marks_failures(self, result: "Evidence") -> bool:
        """Whether it has one value where the result is 0 or missing, and another elsewhere."""
        failed = (np.nan_to_num(result.numbers) == 0).tolist()
        if len(self.distinct) != 2 or not 1 < sum(failed) < len(failed) - 1:
            return False
        agreeing = sum((c == self.filled[0]) == f for c, f in zip(self.cells, failed, strict=True))
        return len(failed) > 7 and not 0.1 < agreeing / len(failed) < 0.9

    def comes_with(self, result: "Evidence") -> bool:
        """Whether it is blank where the result is, in too many rows for a condition."""
        waiting = ~result.entered
        return 2 < waiting.sum() < len(waiting) and not self.entered[waiting].any()


def evidence_of(cells: Cells) -> dict[str, Evidence]:
    return {name: Evidence(column) for name, column in cells.items()}
