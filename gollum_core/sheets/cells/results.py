"""What a result cell says."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import tee
from typing import Literal, NamedTuple

from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import Quantity, read_quantity
from gollum_core.sheets.cells.superscripts import FLAT_MARKS, without_marks
from gollum_core.utils.rounding import to_digits

Hint = Literal["small", "small and precise", "against"]
"""Of a column in fractions: `0.4`, `0.42`, and `45` or `12%`."""

DASHES = frozenset({"-", "--", "---", "‐", "‒", "–", "—", "―", "−"})
_NOT_YET = {"", "pending", "tbd", *DASHES}
_NO_VALUE = {"na", "n/a", "nan", "null"}
_NO_REACTION = re.compile(
    r"n[./]? ?r\.?|n\. ?p\.?|no (reaction|rxn\.?|(desired )?product|conv(\.|ersion)?)",
    re.IGNORECASE,
)
_NEXT_TO_NOTHING = re.compile(
    r"traces?( amounts?)?|tr\.?|nil|(not|none) (detected|observed)", re.IGNORECASE
)
_QUANTITATIVE = re.compile(r"quant(\.|it\.|itative)?", re.IGNORECASE)
_ND = re.compile(r"n[./]? ?d\.?", re.IGNORECASE)
_BOUND = r"(?:[<>]=?|[≤≥~∼≈]|ca\.?|approx\.?)? ?"
_QUALIFIED = re.compile(_BOUND + r"(.*?)(?: ?(?:±|\+/?-) ?[\d.,]+ ?(%?))?")
_RATIO = re.compile(_BOUND + r"([\d.,]+(?: ?: ?[<>]?[\d.,]+)+)(?: ?[ed]\.?r\.?)?")
_CLOCK = re.compile(r"\d+:(?:0\d(?::\d\d)?|\d\d:0\d)(?: ?[AP]M)?|0\d:\d\d(?::\d\d)?")
_FLAT_MARK = re.compile(rf"(?<=[\d%)]){FLAT_MARKS}(?=$|\)| \()")
_MARKED_WORD = re.compile(r"(.{2,}?)" + FLAT_MARKS)
_ASIDE = re.compile(r"(.+?) ?[(\[]([^()\[\]]+)[)\]]")
_ONLY_IN_BRACKETS = re.compile(r"(?:[-–—] ?)?\(([<>]?[\d.,]+ ?%?)\)")
"""A run that has only the second of a column's two yields."""
_KINDS = {
    "yield": re.compile(r"\b(yield|yld)\b", re.IGNORECASE),
    "conversion": re.compile(r"\bconv(ersion)?\b", re.IGNORECASE),
    "ee": re.compile(r"\be\.?e\b", re.IGNORECASE),
    "de": re.compile(r"\bd\.?e\b", re.IGNORECASE),
}
_HOW_WORD = (
    r"(?:yield|yld|conv(?:ersion)?|[ed]\.?e|isol(?:ated)?|iso|crude|assay|brsm|avg|average|mean"
    r"|(?:(?:1|¹)H |(?:19|¹⁹)F |(?:31|³¹)P |q)?NMR|(?:GC|U?HPLC|UPLC|LC|SFC)(?:[-/]?(?:MS|FID))?"
    r"|LCAP|area|by|from)\.?"
)
_HOW = re.compile(rf"{_HOW_WORD}(?:,? {_HOW_WORD})*", re.IGNORECASE)
"""What a number is or how it was measured, as in `yield by NMR`."""
_WITH_HOW = re.compile(rf"(.*?(?:[\d%)] |%))({_HOW.pattern})", re.IGNORECASE)
_HAND = re.compile(r"[RS+\-−, ]+")
_ENOUGH = 10


def is_pending(typed: str) -> bool:
    """Whether the cell says that there is no result yet."""
    return typed.lower() in _NOT_YET


def is_no_value(typed: str) -> bool:
    """Whether it is what a program writes for an empty cell."""
    return typed.lower() in _NO_VALUE


def is_nd(typed: str) -> bool:
    """Whether it reads `n.d.`, which may be not detected or not determined."""
    return typed[:1] in "nN" and bool(_ND.fullmatch(without_asides(typed)[0]))


def is_no_reaction(typed: str) -> bool:
    return bool(_NO_REACTION.fullmatch(typed))


def is_clock(typed: str) -> bool:
    """Whether it is a time, as a spreadsheet makes of `95:5`."""
    return bool(_CLOCK.fullmatch(typed))


def without_asides(typed: str, header: str = "") -> tuple[str, str]:
    """`85b (80)` or `85% yield` as its number alone, and what was in the brackets.

    A remark that makes the number another one's, as in `90 (SM)`, stays on.
    """
    typed = _FLAT_MARK.sub("", without_marks(typed))
    aside = ""
    if found := _ONLY_IN_BRACKETS.fullmatch(typed):
        return found[1], aside
    if (found := _ASIDE.fullmatch(typed)) and _is_remark(found[1], found[2], header):
        typed, aside = found.groups()
    if (found := _WITH_HOW.fullmatch(typed)) and _fits(found[2], header):
        typed = found[1].strip()
    found = _MARKED_WORD.fullmatch(typed)
    if found and _is_word(found[1]) and not _is_word(typed):
        typed = found[1]
    return typed, aside


def _is_word(typed: str) -> bool:
    words = (_ND, _NO_REACTION, _NEXT_TO_NOTHING, _QUANTITATIVE)
    return any(word.fullmatch(typed) for word in words)


def _is_remark(number: str, aside: str, header: str) -> bool:
    """Whether the brackets leave what stands before them as the result."""
    if _HOW.fullmatch(aside):
        return _fits(aside, header)
    quantity = named_quantity(number)
    if quantity is None or not quantity.value or number.startswith("<"):
        return True
    is_mark = len(aside) == 1
    return is_mark or _is_word(aside) or bool(_HAND.fullmatch(aside) or re.search(r"\d", aside))


def _fits(words: str, header: str) -> bool:
    """`92% ee` is no yield."""
    said, headed = (
        {kind for kind, name in _KINDS.items() if name.search(text.replace("_", " "))}
        for text in (words, header)
    )
    return not headed or said <= headed


def read_ratio(typed: str) -> tuple[float, float] | None:
    """The first part of `95:5`, `>20:1` or `90:8:2`, and the sum of the others."""
    found = _RATIO.fullmatch(typed)
    if not found or is_clock(typed):
        return None
    parts = [read_quantity(part.strip(" <>")) for part in found[1].split(":")]
    values = [part.value for part in parts if part]
    return (values[0], sum(values[1:])) if any(values) and all(parts) else None


def named_quantity(typed: str) -> Quantity | None:
    """The number that a cell names, also in a bound or an estimate: `>99`, `~85`, `85 ± 2`."""
    if plain := read_quantity(typed):
        return plain
    found = _QUALIFIED.fullmatch(typed)
    if found and (quantity := read_quantity(found[1])):
        return Quantity(quantity.value, quantity.unit or found[2] or "")
    return None


def says_percent(typed: str) -> bool:
    """Whether the cell is in per cent even among fractions, as `90%`, `>90` and `<1` are."""
    quantity = named_quantity(typed)
    if quantity is None or quantity.unit:
        return quantity is not None and quantity.unit == "%"
    least = 1 if typed.startswith(("<", "≤")) else 5
    return quantity.value >= least and read_quantity(typed) is None


def scale_hint(typed: str) -> Hint | None:
    """What one cell says of whether its column is in fractions."""
    if (plain := read_quantity(typed)) and not plain.unit:
        return hint_of_number(plain.value)
    # Beside `12%` or `<0.1%`, a plain 0.5 may be a percentage too.
    named = named_quantity(typed)
    if named and named.unit == "%" and (named.value if plain else 0 < named.value < 1):
        return "against"
    return None


def hint_of_number(value: float) -> Hint | None:
    if 0 < abs(value) < 1:
        return "small" if round(value, 1) == value else "small and precise"
    return "against" if abs(value) > 1.1 else None


def in_fractions(header: str, hints: Iterable[Hint | None]) -> bool:
    """Whether a column looks like fractions of one, so that `≥90%` among them is 0.9."""
    ahead, hints = tee(hints)
    if "against" in ahead:
        return False
    counts = Counter(hints)
    if "%" in header:
        return are_surely_fractions(counts)
    return counts["small"] + counts["small and precise"] >= 2


def are_surely_fractions(hints: Counter[Hint | None]) -> bool:
    """Whether numbers below 1 are too many and too precise for a failed screen in per cent."""
    rough, precise = hints["small"], hints["small and precise"]
    return rough + precise >= _ENOUGH and precise > rough


def read_result(typed: str, *, fractions: bool) -> float | None:
    """The number in a result cell, or None where it holds none."""
    if quantity := named_quantity(typed):
        if fractions and says_percent(typed):
            return to_digits(quantity.value / 100, 15)
        return quantity.value
    if _NEXT_TO_NOTHING.fullmatch(typed) or is_no_reaction(typed):
        return 0.0
    if _QUANTITATIVE.fullmatch(typed):
        return 1.0 if fractions else 100.0
    return None


def is_number(typed: str) -> bool:
    """Whether the cell holds one, with or without a footnote mark that is surely one."""
    return read_result(without_marks(typed), fractions=False) is not None


class ResultCell(NamedTuple):
    """What a cell says on its own, before the rest of its column has a say."""

    bare: str
    """Without footnotes and remarks, and with `95/5` as a ratio."""
    aside: str
    """The remark in brackets."""
    quantity: Quantity | None
    ratio: tuple[float, float] | None
    """In a cell without a quantity: the first part, and the sum of the others."""


def read_cell(result: str, typed: str) -> ResultCell:
    bare, aside = _bare_cell(result, typed)
    quantity = named_quantity(bare)
    return ResultCell(bare, aside, quantity, None if quantity else read_ratio(bare))


def _bare_cell(result: str, typed: str) -> tuple[str, str]:
    if (plain := read_quantity(typed)) and plain.unit in ("", "%"):
        return typed, ""
    is_selectivity = headers.names_selectivity(result)
    if is_selectivity and "+/" not in typed:
        typed = typed.replace("/", ":")
    quantity = named_quantity(typed)
    if quantity and quantity.unit and not (is_selectivity or headers.names_percentage(result)):
        return typed, ""
    return without_asides(typed, result)
