"""Whether the numbers of a result such as a yield are fractions of one or per cent.

Results come in lots: the sheet, each plate, and those that came later without a plate. The first
lot gives the column its scale. A plain number is only ever converted after an answer.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import compress, count, groupby
from operator import attrgetter, ne
from statistics import median
from typing import Literal, NamedTuple

from gollum_core.campaign.results.typed import read_cells, typed_in, typed_of
from gollum_core.campaign.state import Run, State
from gollum_core.sheets.cells import headers, results
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.utils.grouping import grouped

Written = Literal["fractions", "percent"]
Form = Literal["small", "one", "large", "percent", "small percent", "bound"]
"""`0.4`, `1`, `45`, `45%`, `0.4%`, and `>90` or `quant.`, whose number depends on the scale."""

HIGHEST_FRACTION = 2.0
"""A measured yield may be a little above the whole."""
_FEWEST = 4
"""So many small numbers in a row, among large ones, are hardly chance."""


class Cell(NamedTuple):
    text: str
    form: Form
    value: float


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
    def forms(self) -> list[Form]:
        return list(map(attrgetter("form"), self.cells))

    @cached_property
    def _counts(self) -> Counter[Form]:
        all_count = len(self.counted) == len(self.cells)
        return Counter(self.forms if all_count else (cell.form for cell in self.counted))

    def having(self, *forms: Form) -> int:
        return sum(self._counts[form] for form in forms)

    def values(self, *forms: Form) -> Iterator[float]:
        return (cell.value for cell in self.counted if cell.form in forms)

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
    column, by_text = state.setup.column(result), _cells(state, result)
    header = f"{result} {column.unit}"
    named = (headers.names_percentage, headers.names_excess, headers.names_enantioselectivity)
    cells = by_text.values()
    is_share = any(test(header) for test in named) or any("%" in cell.text for cell in cells)
    if not is_share or not any(cell.form == "small" for cell in cells):
        return Scales()
    lots = list(_lots(state, result, by_text))
    first = lots[0]
    if first.answer:
        fractions = first.answer == "fractions" and first.cells[0].form in ("small", "one", "bound")
    else:
        # An impurity is rightly below 1%, so there the header is believed.
        believed = "%" in header and headers.direction(result) == "min"
        texts = list(map(attrgetter("text"), first.counted))
        fractions = not believed and results.in_fractions(header, texts)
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
    sure = results.are_surely_fractions(list(first.values("small")))
    bounded = any(lot.having("bound") for lot in (first, *later))
    return bounded and not sure and (fractions or "%" not in header)


def _written(lot: Lot, fractions: bool, *, settled: bool) -> Written | None:
    if lot.answer or not (fractions and settled):
        return lot.answer
    is_percent = lot.having("large") and not (lot.key and lot.having("small", "one"))
    return "percent" if is_percent else "fractions"


def _cells(state: State, result: str) -> dict[str | None, Cell]:
    """By text, but for those that the chemist has given a reading."""
    own, read = state.setup.column(result).readings, read_cells(state, result)
    cell_of = state.memo.get(("forms", result), None, lambda: cache(lambda t: _cell(read[t])))
    texts = typed_of(state, result).counts
    return {text: cell for text in texts if text not in own and (cell := cell_of(text))}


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


def _from_sheet(result: str, run: Run) -> str | None:
    """The run's text, if that is still the sheet's."""
    text = typed_in(run, result)
    return text if run.sheet_row and text == run.cells.get(result) else None


def _lots(state: State, result: str, by_text: dict[str | None, Cell]) -> Iterator[Lot]:
    """In the order in which they came, as far as that is known."""

    def lot(key: str, runs: Sequence[Run], texts: Iterable[str | None]) -> Lot:
        answer: Written | None = None
        if said := state.setup.answers.get(key):
            answer = "fractions" if said == "fractions" else "percent"
        cells = list(map(by_text.get, texts))
        return Lot(key, list(compress(runs, cells)), list(filter(None, cells)), answer)

    def typed_lot(key: str, runs: Sequence[Run]) -> Lot:
        return lot(key, runs, (typed_in(run, result) for run in runs))

    in_sheet = state.by_run(("from the sheet", result), partial(_from_sheet, result))
    if (sheet := lot(f"scale of {result}", state.runs, in_sheet)).cells:
        yield from _parts(sheet)
    others = compress(state.runs, map(ne, in_sheet, typed_of(state, result).texts))
    plates = grouped((run.plate, run) for run in others if typed_in(run, result) in by_text)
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
    stretches = list(_stretches(lot.forms))
    counts = [lot.forms[start:end].count("small") for start, end in stretches]
    longest = max(counts, default=0)
    stands_out = longest >= max(_FEWEST, 0.8 * sum(counts)) and _is_unlike_a_ranking(lot)
    if not longest or not (stands_out or lot.answer):
        return [lot]
    start, end = stretches[counts.index(longest)]
    stretch = replace(lot, runs=lot.runs[start:end], cells=lot.cells[start:end])
    return [part for part in (lot.part(0, start), stretch, lot.part(end, None)) if part.cells]


def _stretches(forms: Sequence[Form]) -> Iterator[tuple[int, int]]:
    """The start and the end of each stretch without a large number."""
    start = 0
    for is_large, stretch in groupby(forms, {"large"}.__contains__):
        end = start + len(list(stretch))
        if not is_large:
            yield start, end
        start = end


def _is_unlike_a_ranking(lot: Lot) -> bool:
    """Small numbers come together by themselves in a sorted sheet, or among others near them."""
    values = [cell.value for cell in lot.cells]
    is_sorted = sorted(values) in (values, values[::-1])
    return not is_sorted and median(map(abs, lot.values("large"))) >= 10
