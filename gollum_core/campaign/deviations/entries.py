"""The rows of a table of deviations, where one row refers to another or stands for several."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gollum_core.campaign.deviations.changes import COMMA, INSTEAD, OMITTED, Change, cut, paired
from gollum_core.campaign.deviations.clauses import changes_in, remark_in, without_marks
from gollum_core.campaign.deviations.reagent_names import METAL
from gollum_core.campaign.state import Cells
from gollum_core.sheets.cells import headers

_ABOVE = re.compile(r"(?:same )?as above|same|ditto|idem|[„〃]?|''", re.IGNORECASE)
_AS_ENTRY = re.compile(r"(?:same )?(?:as )?(?:in |for )?entry (\w+)[,;]? ?(.*)", re.IGNORECASE)
_OR = re.compile(f",? or |{COMMA}")
_SERIES = re.compile(r"([A-Za-z]+-?)(\d\d?) ?(?:[-–]|to) ?\1(\d\d?)")
_RESULTS = re.compile(r" ?[/;] ?|,? (?:or|and) |, ")
_MOST_ALTERNATIVES = 12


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
