"""The rows of a table of deviations: each cut into clauses, or referring to or listing others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from gollum_core.campaign.deviations.changes import (
    COMMA,
    INSTEAD,
    LEAD_IN,
    NO_CHANGE,
    OMITTED,
    Change,
    cut,
    paired,
    read_clause,
)
from gollum_core.campaign.deviations.reagent_names import METAL
from gollum_core.campaign.state import Cells
from gollum_core.sheets.cells import headers
from gollum_core.sheets.table import tidy

_ABOVE = re.compile(r"(?:same )?as above|same|ditto|idem|[„〃]?|''", re.IGNORECASE)
_AS_ENTRY = re.compile(r"(?:same )?(?:as )?(?:in |for )?entry (\w+)[,;]? ?(.*)", re.IGNORECASE)
_OR = re.compile(f",? or |{COMMA}")
_SERIES = re.compile(r"([A-Za-z]+-?)(\d\d?) ?(?:[-–]|to) ?\1(\d\d?)")
_RESULTS = re.compile(r" ?[/;] ?|,? (?:or|and) |, ")
_MOST_ALTERNATIVES = 12
_MARKS = re.compile(r"(?: ?\[[a-z](?:, ?[a-z])*\]|[ᵃᵇᶜᵈᵉᶠᵍʰ†‡§]+(?:,[ᵃᵇᶜᵈᵉᶠᵍʰ])*)(?=$|[ ,;])")
# A comma between locants, as in `2, 6-lutidine`, is part of a name.
_JOINT = re.compile(
    r"; ?|(?:, (?:and |but )?(?!\d['′]?[-,])| and | & | but )(?!instead|rather|in place)"
    r"| ?/ ?(?=no |without |[\d.]+ ?(?:mol|eq))"
    r"| (?=(?:at|for|under|in|with|without|w/o) (?!place of|lieu of))"
)
_LONGEST = 300


def without_marks(cell: str) -> str:
    """Without footnote marks, quotes and a full stop."""
    return tidy(re.sub(r'["“”]|(?<=[a-z]{4})\.$', "", _MARKS.sub("", cell)))


def is_standard(cell: str) -> bool:
    """Whether the cell says that nothing was changed."""
    return bool(NO_CHANGE.fullmatch(without_marks(cell)))


@lru_cache(maxsize=4_096)
def changes_in(cell: str) -> tuple[Change, ...]:
    text = without_marks(cell)
    if len(text) > _LONGEST:
        return (Change("use", text),)
    # `2, instead of 3, equiv of base` has its unit once.
    text = re.sub(r"(?<=\d), instead of ([\d.]+),", r" instead of \1", remark_in(text) or text)
    return tuple(change for clause in _clauses(text) for change in read_clause(clause))


def remark_in(cell: str) -> str:
    """What follows the words for no change, in `none (DMF, 25 °C)` or `standard: DMF, 25 °C`."""
    found = re.fullmatch(r"(.+?)(?: \((.+)\)|: (.+))", without_marks(cell))
    return (found[2] or found[3]) if found and is_standard(found[1]) else ""


def _clauses(text: str) -> list[str]:
    """The text, cut wherever what stands on both sides of a joint is a change of its own."""
    text = LEAD_IN.sub("", text)
    if len(sides := INSTEAD.split(text)) == 2 and ";" not in text and paired(*sides):
        return [text]
    return cut(text, _JOINT, _are_apart)


def _are_apart(left: str, joint: str, right: str) -> bool:
    if ";" in joint:
        return True
    if re.search(r"\b(of|than|vs\.?|used|replaced|substituted|swapped|exchanged)$", left):
        return False
    before, after = read_clause(left), read_clause(right)
    if not before or not after:
        return True
    if re.match(r"(replac|chang|swap|switch)", left, re.IGNORECASE) and before[0].how != "swap":
        return False
    if before[0].is_explicit and after[0].is_explicit:
        return True
    # A bare name goes on with what it stands beside, unless it plays another part.
    first, second = before[0].likely_part, after[0].likely_part
    if joint == " ":
        return after[0].is_explicit and after[0].how != "swap" and second != "solvent"
    if before[0].how == "omit":
        return False
    if before[0].how == "swap":
        return "," in joint and bool(second) and first != second
    if after[0].how == "swap":
        return "," in joint and bool(first and second) and first != second
    return "," in joint or first != second


@dataclass(frozen=True)
class Entry:
    row: int
    text: str
    changes: tuple[Change, ...]
    above: tuple[Change, ...] = ()
    """Those of the row before, where `as above` may mean that row or the standard conditions."""
    stated: tuple[Change, ...] = ()
    """The standard conditions, where this entry spells them out."""


def entries_of(rows: Sequence[tuple[int, Cells]], column: str) -> list[Entry]:
    """`rows` are numbered, and in the sheet's order."""
    entries: list[Entry] = []
    labelled: dict[str, tuple[Change, ...]] = {}
    for number, cells in rows:
        text = cells.get(column, "")
        reference = _AS_ENTRY.fullmatch(without_marks(text))
        if _ABOVE.fullmatch(without_marks(text)):
            # In the first row it means the scheme above the table, and then it does so everywhere.
            doubtful = entries and entries[0].text != text
            above = (entries[-1].changes or entries[-1].above) if doubtful else ()
            entry = Entry(number, text, (), above)
        elif remark_in(text) and all(each.changes for each in entries):
            entry = Entry(number, text, (), stated=changes_in(text))
        elif remark_in(text):
            # After another run at the standard, `none (24 h)` is a change and `none (NMR)` is not.
            entry = Entry(number, text, tuple(c for c in changes_in(text) if c.is_explicit))
        elif reference and reference[1] in labelled:
            entry = Entry(number, text, labelled[reference[1]] + changes_in(reference[2]))
        else:
            entry = Entry(number, text, changes_in(text))
        entries.append(entry)
        label = next((cell for name, cell in cells.items() if headers.names_identifier(name)), "")
        labelled[without_marks(label)] = entry.changes
    return entries


def one_for_each(cells: Cells, column: str, results: Sequence[str]) -> list[Cells]:
    """A row for each alternative in `DMF or THF instead of MeCN`, with its result."""
    values = {name: _RESULTS.split(cells[name]) for name in results if name in cells}
    counts = {len(each) for name, each in values.items() if not headers.names_selectivity(name)}
    texts = _alternatives(without_marks(cells.get(column, "")), counts)
    if not 1 < len(texts) <= _MOST_ALTERNATIVES:
        return [cells]
    own = {name: each for name, each in values.items() if len(each) == len(texts)}
    return [
        {**cells, column: text, **{name: each[index] for name, each in own.items()}}
        for index, text in enumerate(texts)
    ]


def _alternatives(text: str, counts: set[int]) -> list[str]:
    """`counts` are how many values the row's results hold."""
    if len(INSTEAD.findall(text)) > 1:
        return cut(text, re.compile(",? or "))
    rest = INSTEAD.search(text) or re.search(" as ", text)
    head = text[: rest.start()] if rest else text
    items, shared = cut(head, _OR), ""
    if " or " not in head:
        items = _listed_without_or(head, text[rest.end() :] if rest else "", counts)
    elif rest or not OMITTED.fullmatch(items[0]):
        # In `60 °C, DMF or THF`, the temperature is that of both.
        while len(items) > 2 and _says_something_else(items[0], items[-1]):
            shared += items.pop(0) + ", "
    items = [each for item in items for each in _counted_out(item)]
    if (omitted := OMITTED.fullmatch(items[0])) and omitted[1]:
        lead = items[0][: omitted.start(1)]
        items = [item if OMITTED.fullmatch(item) else lead + item for item in items]
    elif items[0].startswith("with "):
        items = [item if item.startswith("with") else f"with {item}" for item in items]
    elif unit := re.fullmatch(r"[−–-]?[\d.]+( ?[^\d.].*)", items[-1]):
        items = [re.sub(r"(?<![\w.])[\d.]+$", lambda n: n[0] + unit[1], item) for item in items]
    return [shared + item + text[len(head) :] for item in items]


def _listed_without_or(head: str, replaced: str, counts: set[int]) -> list[str]:
    """A slash is a mixture and a comma another change, unless the results or the names differ."""
    slashed = cut(head, re.compile(" ?/ ?"))
    if len(slashed) in counts - {1}:
        return slashed
    if len(cut(head, _OR)) == 1 or paired(head, replaced):
        return [head]
    items = cut(head)
    changes = [change for item in items for change in changes_in(item)]
    parts = {change.likely_part for change in changes}
    alike = len(parts) == 1 and all(change.how == "use" for change in changes)
    if len(items) in counts or (alike and (replaced or not parts & {"", METAL})):
        return items
    return [head]


def _says_something_else(item: str, alternative: str) -> bool:
    parts = {change.likely_part for change in changes_in(alternative)}
    return any(c.how == "omit" or (c.part and c.part not in parts) for c in changes_in(item))


def _counted_out(item: str) -> list[str]:
    """`L2`, `L3` and `L4`, for `L2–L4`."""
    found = _SERIES.fullmatch(item)
    if not found or int(found[2]) >= int(found[3]):
        return [item]
    return [f"{found[1]}{number}" for number in range(int(found[2]), int(found[3]) + 1)]
