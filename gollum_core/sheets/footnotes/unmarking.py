"""Takes the footnote marks off a table, and says which and where."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from gollum_core.sheets.cells.superscripts import may_be_marked
from gollum_core.sheets.footnotes.marks import Evidence, Unmarked, surely_unmarked, unmarked_header
from gollum_core.utils.wording import listing, shortened

LONGEST_PRINTED = 500
"""A table of more rows than this, without footnotes, was not copied from a paper."""
_MOST_NOTES = 15
_ADVICE = "The model does not see footnotes, so give any condition that they change its own column."

Places = defaultdict[str, defaultdict[str, list[str]]]
"""By mark and by column, where it stood."""


def take_off_marks(
    headers: list[str],
    rows: Mapping[int, list[str]],
    meanings: Mapping[str, str],
    *,
    in_headers: bool = True,
) -> list[str]:
    """Rewrites the headers and the rows, and returns the notes for the chemist."""
    if "run_id" in headers:
        # An export holds a campaign's own names, which have to come back as they are.
        return []
    places: Places = defaultdict(lambda: defaultdict(list))
    if in_headers:
        _unmark_headers(headers, meanings, places)
    may_be_flattened = bool(meanings) or len(rows) <= LONGEST_PRINTED
    columns = {
        index: Counter(cells)
        for index, cells in enumerate(zip(*rows.values(), strict=True))
        if (may_be_flattened or may_be_marked("".join(cells)))
        and not re.search("smiles|smarts|inchi", headers[index], re.IGNORECASE)
    }
    sure = {i: surely_unmarked(headers[i], cells, meanings) for i, cells in columns.items()}
    known = {*meanings, *places}
    known.update(mark for read in sure.values() for each in read.values() for mark in each.marks)

    evidence = {
        index: Evidence(headers[index], _recounted(columns[index], read), known, may_be_flattened)
        for index, read in sure.items()
    }
    # The `c` of `100c` shows that the `d` of `12d` is a mark too.
    found = [_changed(read, evidence[index]) for index, read in sure.items()]
    known.update(mark for changed in found for each in changed.values() for mark in each.marks)

    for index, read in sure.items():
        changed = _changed(read, evidence[index]) if any(found) else {}
        if not changed:
            continue
        for number, row in rows.items():
            if unmarked := changed.get(row[index]):
                row[index] = unmarked.text
                for mark in unmarked.marks:
                    places[mark][headers[index]].append(f"row {number}")
    return _notes(places, meanings)


def _unmark_headers(headers: list[str], meanings: Mapping[str, str], places: Places) -> None:
    """Two columns that only their marks tell apart keep them."""
    unmarked = [unmarked_header(header, meanings) for header in headers]
    uses = Counter(each.text for each in unmarked)
    for index, (text, marks) in enumerate(unmarked):
        if uses[text] == 1 and (text == headers[index] or text not in headers):
            headers[index] = text
            for mark in marks:
                places[mark][text].append("the header")


def _recounted(cells: Mapping[str, int], read: Mapping[str, Unmarked]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for cell, count in cells.items():
        counts[read[cell].text if cell in read else cell] += count
    return counts


def _changed(read: Mapping[str, Unmarked], evidence: Evidence) -> dict[str, Unmarked]:
    changed = {}
    for cell, first in read.items():
        second = evidence.unmarked(first.text)
        if second.text != cell:
            changed[cell] = Unmarked(second.text, first.marks + second.marks)
    return changed


def _notes(places: Places, meanings: Mapping[str, str]) -> list[str]:
    notes = []
    for mark in sorted(places)[:_MOST_NOTES]:
        where = "; ".join(f"“{name}” in {listing(at, 8)}" for name, at in places[mark].items())
        says = f" It says: “{shortened(meanings[mark], 200)}”" if mark in meanings else ""
        notes.append(f"The footnote mark {mark} was taken off {where}.{says}")
    if len(places) > _MOST_NOTES:
        notes.append(f"So were the marks {listing(sorted(places)[_MOST_NOTES:], 20)}.")
    return [*notes, _ADVICE] if notes else []
