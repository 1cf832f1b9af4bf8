"""A cell of deviations, cut into clauses that each name a change."""

import re
from functools import lru_cache

from gollum_core.campaign.deviations.changes import (
    INSTEAD,
    LEAD_IN,
    NO_CHANGE,
    Change,
    cut,
    paired,
    read_clause,
)
from gollum_core.sheets.table import tidy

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
