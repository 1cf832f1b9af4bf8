"""The rows of footnotes below a table, and what each mark stands for."""

import re
from collections.abc import Mapping, Sequence

from gollum_core.sheets.cells.results import is_number
from gollum_core.sheets.cells.superscripts import RAISED_DIGITS, RAISED_LETTERS, lowered

RARE_SIGNS = "#‖∥⊥∇◊&"
"""These are marks only where a footnote has them."""
_SURE = (
    rf"[ᵃᵇᶜᵈᵉᶠᵍʰ]⁾?|[{RAISED_LETTERS}{RAISED_DIGITS}]⁾?(?= |$|[A-Z][a-z]{{2}}+ )"
    r"|\[[a-z\d]\]|\(?[a-z\d]\)(?!-)|\^[a-z]|\*+|[†‡§¶]"
    rf"|[{RARE_SIGNS}]+(?!\d)"
)
_FLAT = r"[a-z][.:]?(?= [A-Z\d]|$)|[a-k](?=[A-Z][a-z]+[ .:]|[A-Z]{2,} |[\d.]+ )|\d(?= [A-Z]|$)"
_START = re.compile(rf"(?:({_SURE})|({_FLAT})) ?")
_NEXT = re.compile(rf"(?<=[.;]) (?=(?:{_SURE}|{_FLAT}) ?[A-Z\d])")


def find_footnotes(body: Mapping[int, Sequence[str]]) -> list[int]:
    """The numbers of the rows that are footnotes, or that carry one on."""
    found = []
    # In these columns, a lone letter is a level.
    lettered: set[int] = set()
    follows_run = follows_footnote = False
    for number, row in body.items():
        cells = list(filter(None, row))
        start = _START.match(cells[0])
        if follows_run and start and _is_footnote(start, cells, row.index(cells[0]) in lettered):
            found.append(number)
            follows_footnote = True
        elif follows_footnote and len(cells) == 1 and " " in cells[0]:
            found.append(number)
        else:
            follows_footnote = False
            follows_run = follows_run or any(map(is_number, cells))
            if len(cells[0]) == 1 and cells[0].islower():
                lettered.add(row.index(cells[0]))
    return found


def _is_footnote(start: re.Match[str], cells: Sequence[str], letter_is_level: bool) -> bool:
    first, *rest = cells
    text = first[start.end() :]
    if "onditions" in text:
        return True
    if any(map(is_number, rest)):
        return False
    if not text:
        if len(rest) != 1 or letter_is_level:
            return False
        return not first.isdecimal() or (" " in rest[0] and rest[0].endswith("."))
    words, ends = len(text.split()), cells[-1].endswith(".")
    if rest:
        return words > 2 and (ends or bool(start[1]))
    return ends or (not first[0].isdecimal() and words > (1 if start[1] else 2))


def meanings(rows: Sequence[Sequence[str]]) -> dict[str, str]:
    """By mark, what the footnotes say. Several may share a row."""
    said: dict[str, str] = {}
    for row in rows:
        for part in _NEXT.split(" ".join(filter(None, row))):
            if start := _START.match(part):
                said.setdefault(lowered(start[0]).strip("[]()⁾^.: "), part[start.end() :])
    return said
