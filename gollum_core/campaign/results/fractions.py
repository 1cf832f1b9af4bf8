"""Whether the numbers of a result such as a yield are fractions of one or per cent.

Results come in lots: the sheet, each plate, and those that came later without a plate. The first
lot gives the column its scale. A plain number is only ever converted after an answer.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import compress, count
from operator import attrgetter
from statistics import median
from typing import Literal

from gollum_core.campaign.results.typed import read_cells, typed_in, typed_of
from gollum_core.campaign.state import Run, State
from gollum_core.sheets.cells import headers, results
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.utils.grouping import grouped

Written = Literal["fractions", "percent"]
Form = Literal["small", "one", "large", "percent", "small percent", "bound"]
"""`0.4`, `1`, `45`, `45%`, `0.4%`, and `>90` or `quant.`, whose number depends on the scale."""
_LETTERS: dict[Form, str] = {
    "small": "s",
    "one": "1",
    "large": "L",
    "percent": "P",
    "small percent": "p",
    "bound": "b",
}
"""A column's forms are counted and searched far more quickly as one text than as a list."""

HIGHEST_FRACTION = 2.0
"""A measured yield may be a little above the whole."""
_FEWEST = 4
"""So many small numbers in a row, among large ones, are hardly chance."""


@dataclass(frozen=True)
class Cell:
    text: str
    form: Form
    value: float

    @cached_property
    def hint(self) -> results.Hint | None:
        return results.scale_hint(self.text)


@dataclass(frozen=True)
class Lot:
    """Results that were written down together."""

    key: str
    """That of the question about its scale."""
    runs: Sequence[Run]
    cells: Sequence[Cell]
    """One for each of the runs."""
    answer: Written | None = None
    covers: Sequence[int] = ()
    """For later runs, the IDs that an answer is about. Those that come after it are a new lot."""

    @cached_property
    def counted(self) -> list[Cell]:
        """Without those of excluded runs."""
        return [cell for run, cell in zip(self.runs, self.cells, strict=True) if not run.excluded]

    @cached_property
    def letters(self) -> str:
        return _letters(self.cells)

    @cached_property
    def _counted_letters(self) -> str:
        return self.letters if len(self.counted) == len(self.cells) else _letters(self.counted)

    def having(self, *forms: Form) -> int:
        return sum(self._counted_letters.count(_LETTERS[form]) for form in forms)

    def values(self, *forms: Form) -> Iterator[float]:
        letters = "".join(_LETTERS[form] for form in forms)
        found = re.finditer(f"[{letters}]", self._counted_letters)
        return (self.counted[letter.start()].value for letter in found)

    def runs_with(self, *forms: Form) -> list[Run]:
        pairs = zip(self.runs, self.cells, strict=True)
        return [run for run, cell in pairs if cell.form in forms and not run.excluded]

    def part(self, start: int, end: int | None) -> "Lot":
        return Lot("", self.runs[start:end], self.cells[start:end])

    def looks_like_fractions(self) -> bool:
        small, large = self.having("small"), self.having("large")
        if not small or self.having("small percent") or small < _FEWEST * large:
            return False
        return not any(1.1 < abs(value) < 5 for value in self.values("one", "large"))


def _letters(cells: Sequence[Cell]) -> str:
    return "".join([_LETTERS[cell.form] for cell in cells])


@dataclass(frozen=True)
class Scales:
    fractions: bool = False
    """The scale of the column, which every run's number is in."""
    lots: Sequence[Lot] = ()
    doubtful: Sequence[Lot] = ()
    """The lots whose small numbers could be either, with or without an answer."""
    written_in: dict[int, Written] = field(default_factory=dict)


def scales_of(state: State, result: str) -> Scales:
    source = state.setup.column(result), state.setup.answers, state.runs
    return state.memo.get(("scales", result), source, lambda: _scales(state, result))


def _scales(state: State, result: str) -> Scales:
    column = state.setup.column(result)
    header = f"{result} {column.unit}"
    named = (headers.names_percentage, headers.names_excess, headers.names_enantioselectivity)
    cell_of, texts = _cell_reader(state, result), typed_of(state, result).texts

    def cells() -> Iterator[Cell]:
        return filter(None, map(cell_of, texts))

    is_share = any(test(header) for test in named) or any("%" in cell.text for cell in cells())
    if not is_share or not any(cell.form == "small" for cell in cells()):
        return Scales()
    lots = list(_lots(state, result))
    first = lots[0]
    if first.answer:
        fractions = first.answer == "fractions" and first.cells[0].form in ("small", "one", "bound")
    else:
        # An impurity is rightly below 1%, so there the header is believed.
        believed = "%" in header and headers.direction(result) == "min"
        hints = map(attrgetter("hint"), first.counted)
        fractions = not believed and results.in_fractions(header, hints)
    doubtful = list(_doubtful(lots, fractions, header))
    written_in: dict[int, Written] = {}
    for lot in lots:
        if written := _written(lot, fractions, settled=first.answer is not None):
            written_in |= {run.id: written for run in lot.runs}
    return Scales(fractions, lots, doubtful, written_in)


def _doubtful(lots: Sequence[Lot], fractions: bool, header: str) -> Iterator[Lot]:
    first, *later = lots
    if first.answer or _is_challenged(first, later, fractions, header):
        yield first
    seen_percent = first.answer == "percent" or bool(
        first.having("large", "percent") or not first.having("small", "one")
    )
    for lot in later:
        mixed = fractions and lot.having("large") and lot.having("small", "one")
        if lot.key and (lot.answer or mixed or (seen_percent and lot.looks_like_fractions())):
            yield lot
        seen_percent = seen_percent or bool(lot.having("large", "percent"))


def _is_challenged(first: Lot, later: Sequence[Lot], fractions: bool, header: str) -> bool:
    """Whether the first lot looks like fractions, and some cell's number depends on that."""
    if not first.key or not first.looks_like_fractions():
        return False
    if any(lot.having("large", "percent") for lot in (first, *later)):
        return True
    if not any(lot.having("bound") for lot in (first, *later)):
        return False
    sure = results.are_surely_fractions(Counter(map(results.hint_of_number, first.values("small"))))
    return not sure and (fractions or "%" not in header)


def _written(lot: Lot, fractions: bool, *, settled: bool) -> Written | None:
    if lot.answer or not (fractions and settled):
        return lot.answer
    is_percent = lot.having("large") and not (lot.key and lot.having("small", "one"))
    return "percent" if is_percent else "fractions"


def _cell_reader(state: State, result: str) -> Callable[[str | None], Cell | None]:
    """It reads each text once, and leaves out those that the chemist has given a reading."""
    own, read = state.setup.column(result).readings, read_cells(state, result)

    def cell_of(text: str | None) -> Cell | None:
        return _cell(read[text]) if text and text not in own else None

    return state.memo.get(("forms", result), own, lambda: cache(cell_of))


def _cell(read: results.ResultCell) -> Cell | None:
    """Nothing for a cell that reads the same in both scales, such as 0 or `n.d.`."""
    text, _, quantity, _ = read
    value = results.read_result(text, fractions=False)
    if not value:
        return None
    if quantity is None:
        return Cell(text, "bound", value)
    if results.says_percent(text):
        if abs(value) < 1:
            return Cell(text, "small percent", value)
        return Cell(text, "percent" if read_quantity(text) else "bound", value)
    if quantity.unit:
        return None
    if abs(value) > HIGHEST_FRACTION:
        return Cell(text, "large", value)
    return Cell(text, "small" if abs(value) < 1 else "one", value)


def _lots(state: State, result: str) -> Iterator[Lot]:
    """In the order in which they came, as far as that is known."""
    cell_of = _cell_reader(state, result)

    def lot(key: str, runs: Sequence[Run], cells: Sequence[Cell | None]) -> Lot:
        answer: Written | None = None
        if said := state.setup.answers.get(key):
            answer = "fractions" if said == "fractions" else "percent"
        return Lot(key, list(compress(runs, cells)), list(filter(None, cells)), answer)

    def typed_lot(key: str, runs: Sequence[Run]) -> Lot:
        return lot(key, runs, [cell_of(typed_in(result, run)) for run in runs])

    def cell(run: Run, *, from_sheet: bool) -> Cell | None:
        text = typed_in(result, run)
        is_the_sheets = bool(run.sheet_row) and text == run.cells.get(result)
        return cell_of(text) if is_the_sheets == from_sheet else None

    in_sheet = state.by_run(
        ("in the sheet", result), lambda run: cell(run, from_sheet=True), cell_of
    )
    if (sheet := lot(f"scale of {result}", state.runs, in_sheet)).cells:
        yield from _parts(sheet)
    typed = state.by_run(("typed since", result), lambda run: cell(run, from_sheet=False), cell_of)
    plates = grouped((run.plate, run) for run in compress(state.runs, typed))
    later = plates.pop(None, [])
    for plate in sorted(plates, key=lambda plate: plate or 0):
        yield typed_lot(f"scale of {result} on plate {plate}", plates[plate])
    for number in count(1):
        if not later:
            return
        key = f"scale of {result} in later runs" + (f" ({number})" if number > 1 else "")
        named = state.setup.answers.get(_covered_key(key))
        ids = set(map(int, named.split())) if named else {run.id for run in later}
        if group := [run for run in later if run.id in ids]:
            yield from _parts(replace(typed_lot(key, group), covers=sorted(ids)))
        later = [run for run in later if run.id not in ids]


def with_scale(state: State, key: str, written: Written, covers: Sequence[int]) -> State:
    if covers:
        state = state.with_answer(_covered_key(key), " ".join(map(str, covers)))
    return state.with_answer(key, written)


def _covered_key(key: str) -> str:
    return f"runs under {key}"


def _parts(lot: Lot) -> list[Lot]:
    """A sheet may hold a plate in fractions among percentages, as a stretch of small numbers."""
    if lot.looks_like_fractions() or not lot.having("large"):
        return [lot]
    stretches = list(re.finditer(f"[^{_LETTERS['large']}]+", lot.letters))
    counts = [stretch[0].count(_LETTERS["small"]) for stretch in stretches]
    longest = max(counts, default=0)
    stands_out = longest >= max(_FEWEST, 0.8 * sum(counts)) and _is_unlike_a_ranking(lot)
    if not longest or not (stands_out or lot.answer):
        return [lot]
    start, end = stretches[counts.index(longest)].span()
    stretch = replace(lot, runs=lot.runs[start:end], cells=lot.cells[start:end])
    return [part for part in (lot.part(0, start), stretch, lot.part(end, None)) if part.cells]


def _is_unlike_a_ranking(lot: Lot) -> bool:
    """Small numbers come together by themselves in a sorted sheet, or among others near them."""
    values = [cell.value for cell in lot.cells]
    is_sorted = sorted(values) in (values, values[::-1])
    return not is_sorted and median(map(abs, lot.values("large"))) >= 10
