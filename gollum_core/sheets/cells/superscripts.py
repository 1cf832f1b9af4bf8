"""Raised characters, which may be a footnote mark, a power of ten or part of a name."""

import re
from collections.abc import Sequence
from itertools import groupby

RAISED_LETTERS = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖ\U000107a5ʳˢᵗᵘᵛʷˣʸᶻ"
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_PLAIN = "abcdefghijklmnopqrstuvwxyz0123456789+-"
_RAISED = RAISED_LETTERS + RAISED_DIGITS + "⁺⁻"
_UP = str.maketrans(_PLAIN + "−–", _RAISED + "⁻⁻")
_DOWN = str.maketrans(_RAISED, _PLAIN)

MARK_END = r"(?=$|[ )/,;:]|\((?:%|\d))"
"""What follows a footnote mark. A raised letter before a name, as in ᵗBu, is none."""
_RAISED_MARK = rf"(?:[ᵃᵇᶜᵈᵉᶠᵍʰ]{{2,3}}|[{RAISED_LETTERS}†‡§¶])"
_ONE_MARK = (
    rf"(?:{_RAISED_MARK}(?:⁻[{RAISED_LETTERS}])?⁾?"
    r"|\[[a-mp-z](?:(?:, ?|[-–])[a-z])*\]|\^[a-z](?:, ?[a-z])*)"
)
_IN_A_NAME = (
    r"(?:(?<=Bu)|(?<=Pr)|(?<=Am)|(?<=Pent)|(?<=Hex))[ᵗⁱⁿˢ]|(?<=Ar)ᶠ|(?<=Cp)[ᵗˣ]"
    r"|(?<=benzo)\["
)
LETTER_MARKS = (
    rf"(?<=[^\s({RAISED_LETTERS}ᴬ-ᵂ])(?!{_IN_A_NAME}) ?{_ONE_MARK}(?:,? ?{_ONE_MARK})*+{MARK_END}"
)
"""Footnote marks that are nothing else: `ᵃ,ᵇ`, `[c]`, `^d` and `†`."""
FLAT_MARKS = r"[a-k](?:, ?[a-k])*"
"""Footnote marks that were flattened into plain letters: `b` or `a, c`."""

_TYPED_MARKS = re.compile(r"[\[(]?([a-zA-E](?:[,\-–] ?[a-zA-E])*,?|[a-h]{2,3})[\])]?")
_POWER = re.compile(
    rf"([<>≤≥~≈]? ?[-−]?)(?:([\d.,]+) ?[×x·⋅*] ?)?10(⁻?[{RAISED_DIGITS}]+|\^[-−]?\d+)( ?[^\d(]*)"
)
_MARK = re.compile(rf"{LETTER_MARKS}|(?<=\S)[*,]*\*(?!\w)|(?<=[\d%).])[{RAISED_DIGITS},]+(?<!,)")


def may_be_marked(text: str) -> bool:
    """A quick look, which rules out all but the marks that were flattened into plain letters."""
    return not text.isascii() or "[" in text or "*" in text or "^" in text


def lowered(text: str) -> str:
    return text.translate(_DOWN)


def joined(pieces: Sequence[tuple[str, bool]]) -> str:
    """A cell's pieces of text, of which some are raised, as one text.

    Numbers, and letters that stand where a mark does, stay raised. The `t` of tBu does not.
    """
    runs = groupby((piece for piece in pieces if piece[0]), key=lambda piece: piece[1])
    merged = [("".join(text for text, _ in run), raised) for raised, run in runs]
    whole = ""
    for place, (text, raised) in enumerate(merged):
        after = "".join(piece for piece, _ in merged[place + 1 : place + 2])
        whole += _raised(whole, text, after) if raised else text
    return whole


def _raised(before: str, text: str, after: str) -> str:
    if re.fullmatch(r"[\d+\-−–, ]+", text):
        return text.translate(_UP)
    marks = text.strip()
    if re.fullmatch(r"\[[\d,\-– ]+\]", marks) and before:
        return marks.strip("[]").translate(_UP)
    if not (found := _TYPED_MARKS.fullmatch(marks)):
        return text
    up = text.replace(marks, found[1].lower().translate(_UP))
    if not before:
        starts_a_footnote = text.endswith(" ") or after[:1] in ("", " ")
        return up if starts_a_footnote else text
    # A raised o after a number stands for the degree sign.
    if marks == "o" and re.search(r"[\d(] ?$", before):
        return text.replace("o", "°")
    is_mark = re.compile(LETTER_MARKS).search(before + up + after[:2], len(before.rstrip()))
    return up if is_mark else text


def with_plain_power(text: str, *, bare_ten: bool) -> str:
    """`1.2 × 10³` as `1.2e3`. Without `bare_ten`, `10²` is left to be 10 with a footnote."""
    found = _POWER.fullmatch(text) if "10" in text else None
    if not found:
        return text
    start, factor, power, unit = found.groups()
    if not (bare_ten or factor or power[0] in "⁻^"):
        return text
    return f"{start}{factor or 1}e{lowered(power).lstrip('^').replace('−', '-')}{unit}"


def without_marks(typed: str) -> str:
    if not may_be_marked(typed):
        return typed
    return _MARK.sub("", with_plain_power(typed, bare_ten=False))
