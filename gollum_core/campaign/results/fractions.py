"""Whether the numbers of a result such as a yield are fractions of one or per cent.

Results come in lots: the sheet, each plate, and those that came later without a plate. The first
lot gives the column its scale. A plain number is only ever converted after an answer.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count, groupby
from statistics import median
from typing import Literal, NamedTuple

from gollum_core.campaign.state import Run, State, per_state
from gollum_core.sheets.cells import headers, results
from gollum_core.sheets.cells.numbers import read_quantity

Written = Literal["fractions", "percent"]
Form = Literal["small", "one", "large", "percent", "small percent", "bound"]
"""`0.4`, `1`, `45`, `45%`, `0.4%`, and `>90` or `quant.`, whose number depends on the scale."""

HIGHEST_FRACTION = 2.0
"""A measured yield may be a little above the whole."""
_FEWEST = 4
"""So many small numbers in a row, among large ones, are hardly chance."""


class Cell(NamedTuple):
    run: Run
    text: str
    form: Form
    value: float


@dataclass(frozen=True)
class Lot:
    """Results that were written down together."""

    key: str
    """That of the question about its scale."""
    cells: Sequence[Cell]
    answer: Written | None = None
    covers: Sequence[int] = ()
    """For later runs, the IDs that an answer is about. Those that come after it are a new lot."""

    def having(self, *forms: Form) -> list[Cell]:
        return [cell for cell in self.cells if cell.form in forms and not cell.run.excluded]

    def looks_like_fractions(self) -> bool:
        small, large = self.having("small"), self.having("large")
        if not small or self.having("small percent"):
            return False
        apart = not any(1.1 < abs(cell.value) < 5 for cell in self.having("one", "large"))
        return apart and len(small) >= _FEWEST * len(large)


@dataclass(frozen=True)
class Scales:
    fractions: bool = False
    """The scale of the column, which every run's number is in."""
    lots: Sequence[Lot] = ()
    doubtful: Sequence[Lot] = ()
    """The lots whose small numbers could be either, with or without an answer."""
    written_in: dict[int, Written] = field(default_factory=dict)


def typed_in(run: Run, result: str) -> str | None:
    """What the run has for this result or, until that is first read, its cell in the sheet."""
    if result in run.results:
        return run.results[result].typed
    return None if run.stage == "replaced" else run.cells.get(result) or None


@per_state
def scales_of(state: State, result: str) -> Scales:
    cells = _cells(state, result)
    header = f"{result} {state.setup.column(result).unit}"
    named = (headers.names_percentage, headers.names_excess, headers.names_enantioselectivity)
    is_share = any(test(header) for test in named) or any("%" in cell.text for cell in cells)
    if not is_share or not any(cell.form == "small" for cell in cells):
        return Scales()
    lots = list(_lots(state, result, cells))
    first = lots[0]
    if first.answer:
        fractions = first.answer == "fractions" and first.cells[0].form in ("small", "one", "bound")
    else:
        # An impurity is rightly below 1%, so there the header is believed.
        believed = "%" in header and headers.direction(result) == "min"
        texts = [cell.text for cell in first.cells if not cell.run.excluded]
        fractions = not believed and results.in_fractions(header, texts)
    doubtful = list(_doubtful(lots, fractions, header))
    written_in: dict[int, Written] = {}
    for lot in lots:
        if written := _written(lot, fractions, settled=first.answer is not None):
            written_in |= {cell.run.id: written for cell in lot.cells}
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
    sure = results.are_surely_fractions([cell.value for cell in first.having("small")])
    bounded = any(lot.having("bound") for lot in (first, *later))
    return bounded and not sure and (fractions or "%" not in header)


def _written(lot: Lot, fractions: bool, *, settled: bool) -> Written | None:
    if lot.answer or not (fractions and settled):
        return lot.answer
    is_percent = lot.having("large") and not (lot.key and lot.having("small", "one"))
    return "percent" if is_percent else "fractions"


def _cells(state: State, result: str) -> list[Cell]:
    own = state.setup.column(result).readings
    texts = [(run, text) for run in state.runs if (text := typed_in(run, result))]
    forms = {text: _form(result, text) for text in {text for _, text in texts} - own.keys()}
    return [Cell(run, *form) for run, text in texts if (form := forms.get(text))]


@lru_cache(maxsize=2**16)
def _form(result: str, typed: str) -> tuple[str, Form, float] | None:
    """Nothing for a cell that reads the same in both scales, such as 0 or `n.d.`."""
    text, _, quantity, _ = results.read_cell(result, typed)
    value = results.read_result(text, fractions=False)
    if not value:
        return None
    if quantity is None:
        return text, "bound", value
    if results.says_percent(text):
        if abs(value) < 1:
            return text, "small percent", value
        return text, "percent" if read_quantity(text) else "bound", value
    if quantity.unit:
        return None
    if abs(value) > HIGHEST_FRACTION:
        return text, "large", value
    return text, "small" if abs(value) < 1 else "one", value


def _lots(state: State, result: str, cells: Sequence[Cell]) -> Iterator[Lot]:
    """In the order in which they came, as far as that is known."""
    sheet, later = [], []
    plates: dict[int, list[Cell]] = {}
    for cell in cells:
        run = cell.run
        if run.sheet_row and typed_in(run, result) == run.cells.get(result):
            sheet.append(cell)
        elif run.plate is None:
            later.append(cell)
        else:
            plates.setdefault(run.plate, []).append(cell)
    if sheet:
        yield from _parts(_lot(state, f"scale of {result}", sheet))
    for plate in sorted(plates):
        yield _lot(state, f"scale of {result} on plate {plate}", plates[plate])
    for number in count(1):
        if not later:
            return
        key = f"scale of {result} in later runs" + (f" ({number})" if number > 1 else "")
        named = state.setup.answers.get(_covered_key(key))
        ids = set(map(int, named.split())) if named else {cell.run.id for cell in later}
        if group := [cell for cell in later if cell.run.id in ids]:
            yield from _parts(_lot(state, key, group, sorted(ids)))
        later = [cell for cell in later if cell.run.id not in ids]


def _lot(state: State, key: str, cells: Sequence[Cell], covers: Sequence[int] = ()) -> Lot:
    if not (said := state.setup.answers.get(key)):
        return Lot(key, cells, None, covers)
    return Lot(key, cells, "fractions" if said == "fractions" else "percent", covers)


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
    stretches = [list(run) for _, run in groupby(lot.cells, lambda cell: cell.form == "large")]
    counts = [sum(cell.form == "small" for cell in stretch) for stretch in stretches]
    longest = max(counts)
    values = [cell.value for cell in lot.cells]
    is_sorted = sorted(values) in (values, values[::-1])
    apart = median(abs(cell.value) for cell in lot.having("large")) >= 10
    stands_out = longest >= max(_FEWEST, 0.8 * sum(counts)) and apart and not is_sorted
    if not longest or not (stands_out or lot.answer):
        return [lot]
    place = counts.index(longest)
    before = [cell for stretch in stretches[:place] for cell in stretch]
    after = [cell for stretch in stretches[place + 1 :] for cell in stretch]
    parts = [Lot("", before), replace(lot, cells=stretches[place]), Lot("", after)]
    return [part for part in parts if part.cells]
