"""What a result cell says."""

import re
from collections.abc import Sequence

from gollum_core.sheets.numbers import Quantity, read_quantity

_NOT_YET = {"", "-", "–", "—", "pending", "tbd"}
_NO_VALUE = {"na", "n/a", "nan", "null"}
_NO_REACTION = re.compile(r"n\.? ?r\.?|no (reaction|rxn|product|conversion)", re.IGNORECASE)
_NEXT_TO_NOTHING = re.compile(r"traces?|not detected", re.IGNORECASE)
_QUANTITATIVE = re.compile(r"quant(\.|itative)?", re.IGNORECASE)
_ND = re.compile(r"n[./]? ?d\.?", re.IGNORECASE)
_BOUND = r"(?:[<>]=?|[≤≥~∼≈]|ca\.?|approx\.?)? ?"
_QUALIFIED = re.compile(_BOUND + r"(.*?)(?: ?(?:±|\+/?-) ?[\d.,]+ ?(%?))?")
_RATIO = re.compile(_BOUND + r"([\d.,]+(?: ?: ?[<>]?[\d.,]+)+)(?: ?[ed]\.?r\.?)?")
_CLOCK = re.compile(r"\d+:(?:0\d(?::\d\d)?|\d\d:0\d)(?: ?[AP]M)?|0\d:\d\d(?::\d\d)?")
_FOOTNOTE = re.compile(
    r"(?<=[\d%)])(?: ?(?:\[[a-z, ]+\]|[*†‡ᵃᵇᶜᵈᵉᶠ,]*[*†‡ᵃᵇᶜᵈᵉᶠ])|\^?[a-h](?:, ?[a-h])*)$"
)
_ASIDE = re.compile(r"(?<=[\d%]) ?\(([<>]?[\d.,]+ ?%?|[RS+\-−, ]+)\)$")


def is_pending(typed: str) -> bool:
    """Whether the cell says that there is no result yet."""
    return typed.lower() in _NOT_YET


def is_no_value(typed: str) -> bool:
    """Whether it is what a program writes for an empty cell."""
    return typed.lower() in _NO_VALUE


def is_nd(typed: str) -> bool:
    """Whether it reads `n.d.`, which may be not detected or not determined."""
    return bool(_ND.fullmatch(typed))


def is_no_reaction(typed: str) -> bool:
    return bool(_NO_REACTION.fullmatch(typed))


def is_clock(typed: str) -> bool:
    """Whether it is a time, as a spreadsheet makes of `95:5`."""
    return bool(_CLOCK.fullmatch(typed))


def without_asides(typed: str) -> tuple[str, str]:
    """`85 (80)b` without its footnote and its brackets, and what was in those brackets."""
    typed = _FOOTNOTE.sub("", typed)
    found = _ASIDE.search(typed)
    return (typed[: found.start()], found[1]) if found else (typed, "")


def read_ratio(typed: str) -> tuple[float, float] | None:
    """The first part of `95:5`, `>20:1` or `90:8:2`, and the sum of the others."""
    found = None if is_clock(typed) else _RATIO.fullmatch(typed)
    parts = [read_quantity(part.strip(" <>")) for part in found[1].split(":")] if found else []
    values = [part.value for part in parts if part]
    return (values[0], sum(values[1:])) if any(values) and all(parts) else None


def named_quantity(typed: str) -> Quantity | None:
    """The number that a cell names, also in a bound or an estimate: `>99`, `~85`, `85 ± 2`."""
    found = _QUALIFIED.fullmatch(typed)
    quantity = read_quantity(found[1]) if found else None
    return Quantity(quantity.value, quantity.unit or found[2] or "") if found and quantity else None


def in_fractions(header: str, column: Sequence[str]) -> bool:
    """Whether a column is mainly fractions of one, so that `90%` among them is 0.9."""
    plain = [abs(q.value) for q in map(read_quantity, column) if q and not q.unit]
    fractions = sum(0 < value < 1 for value in plain)
    percentages = [q.value for q in map(named_quantity, column) if q and q.unit == "%"]
    # Beside `0.3%`, a plain 0.5 is a percentage too.
    if "%" in header or any(0 < value < 1 for value in percentages):
        return False
    return fractions >= max(2, len(percentages)) and max(plain) <= 1.1


def read_result(typed: str, *, fractions: bool) -> float | None:
    """The number in a result cell, or None where it holds none."""
    quantity = named_quantity(typed)
    if quantity:
        least = 1 if typed.startswith(("<", "≤")) else 5
        percent = quantity.unit == "%" or (not quantity.unit and quantity.value >= least)
        return float(f"{quantity.value / 100:.15g}") if fractions and percent else quantity.value
    if _NEXT_TO_NOTHING.fullmatch(typed) or is_no_reaction(typed):
        return 0.0
    return (1.0 if fractions else 100.0) if _QUANTITATIVE.fullmatch(typed) else None


def is_number(typed: str) -> bool:
    return read_result(typed, fractions=False) is not None
