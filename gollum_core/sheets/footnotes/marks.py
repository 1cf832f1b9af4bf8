"""Tells a footnote mark from the end of a name or a unit, in a header or in a column's cells."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gollum_core.sheets.cells import results
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.sheets.cells.superscripts import (
    FLAT_MARKS,
    LETTER_MARKS,
    MARK_END,
    RAISED_DIGITS,
    lowered,
    with_plain_power,
)
from gollum_core.sheets.cells.units import UNIT
from gollum_core.sheets.footnotes.below import RARE_SIGNS

_SURE = re.compile(LETTER_MARKS)
_SIGNS = re.compile(
    rf"(?<=[^\s(⁻*{RAISED_DIGITS}])(?!⁰)(?:[{RAISED_DIGITS}]+(?:,[{RAISED_DIGITS}]+)*| ?\*+)"
    rf"(?! [\d(]*\d[^)]*$){MARK_END}"
)
"""Raised numbers and stars, which many names and units have too."""
_LABEL = re.compile(r"(?:(?<![A-Za-z])[^\W\d_]{1,2}|sp|Cp|IPr|IMes|Tp)$")
_BRACKETED = re.compile(r" ?(?:\[(\d\d?)\]|\(([a-fh-k])\))$|^[^(]+?([a-k])\)$")
_FLAT = re.compile(r"(-|.*?[^\s,_-])([a-z](?:, ?[a-z])*)((?: \([^()]*\))?)")
_RARE = re.compile(rf"(?<=[^\s({RARE_SIGNS}]),? ?([{RARE_SIGNS}]+)(?=$|[)/,*]| ?\([%\d])")
_SPACED = re.compile(r"(.+?) ([a-k](?: ?, ?[a-k])*)((?: \([^()]*\))?)")
"""A web page leaves a space before a raised letter, as in `22% c`."""
_FIRST_LETTERS = frozenset("abcdefghij")

_WORDS = (
    r"entry|yield|conv(?:ersion|\.)?|selectivity|ratio|e\.?[er]\.?|d\.?[er]\.?|solvent|ligand"
    r"|catalyst|additive|oxidant|base|time|temp(?:erature|\.)?|conditions|equiv\.?"
)
_HEADER_FLAT = re.compile(
    rf"(?:(?<=[)\]%])|\b(?i:(?!based|timed)({_WORDS})))({FLAT_MARKS})(?=$| ?[(\[])"
)
_HEADER_WORD = re.compile(rf"(?i:(?<![a-z])(?:{_WORDS}))$|[)\]%]$|[a-z]{{4}}$")
_LETTER_UNIT = re.compile(r"(.*?)( ?\[[dghlms]\])((?: ?\[[a-z,]+\]|[^\x00-\x7f])*)")
"""As in `time [h]`, where the brackets hold no mark."""
_NO_TIME = re.compile(
    r"^(?!.*time)(?:.*\b(?:entry|yield|conv(?:ersion)?|[ed]\.?[er]|temp(?:erature)?|equiv|solvent"
    r"|ligand|base)\b|.*[%°])",
    re.IGNORECASE,
)
_UNIT_IN_HEADER = re.compile(rf"(?:[(\[]|[/,] ?)(?:{UNIT.pattern})[)\]]?$")
_MEASURED = re.compile(
    r"(?<![a-z])(entry|yield|conv(ersion)?|ee|de|ton|tof|temp(erature)?|time|t|eq(uiv)?|loading"
    r"|conc(entration)?|pressure|ph)(?![a-z])",
    re.IGNORECASE,
)
_COMPOUND = re.compile(
    r"(ligand|catalyst|cat\b|substrate|product|compound|reagent|additive)(?!.*loading)", re.I
)
_CODE = re.compile(
    r"(?![HNOI]2$|CO2$)(?:.*[ \-])?(?:[A-Za-z]{0,2}|(?i:cat|lig|nhc|cpa|ligand))\.?\d+[a-z]?|[IVX]+"
)
"""A compound's number, which a letter makes another compound: `3`, `L1`, `(S)-4`, `II`."""
_WHOLE = re.compile(
    r"(?:[A-Z]{3}|[A-Za-z)]\d|(?:[aeio]ne|ide|ate|ile|[Pp]hos|anol|ether|water|acid)"
    r"|\d ?(?:°C|M|h|min|equiv|%)"
    r"|\b(?i:none|neat|air|dark|light|reflux|overnight|r\.?t\.?|conditions|catalyst|ligand))$"
)
"""The end of a formula, an amount or a usual word, to which no letter belongs."""
_GROUP_END = re.compile(
    r"(?:A[cdg]|B[aei]|C[ade]|F[ce]|G[ade]|H[efg]|Li|M[eg]|N[abdfi]|P[bcdh]"
    r"|R[beh]|S[bcei]|T[aefi])$"
)
"""An element or a group, whose last letter is no mark."""
_PLAIN_NUMBER = re.compile(r"[\d.,e%-]*[\d%]|")
_RAISED_AFTER_NUMBER = re.compile(rf"(?!10[{RAISED_DIGITS}])[\d.]+[{RAISED_DIGITS}]+")
_SHARE = re.compile("%|yield|conv|entry", re.IGNORECASE)


class Unmarked(NamedTuple):
    text: str
    marks: tuple[str, ...] = ()


def _without_sure_marks(text: str) -> Unmarked:
    marks = lowered("".join(_SURE.findall(text)))
    return Unmarked(_SURE.sub("", text), tuple(re.findall("[a-z†‡§¶]", marks)))


def _without_own_signs(text: str, defined: Collection[str]) -> Unmarked:
    """Without the likes of `#`, where they have a footnote."""
    marks = tuple(sign for sign in _RARE.findall(text) if sign in defined)
    return Unmarked(_RARE.sub(lambda found: "" if found[1] in marks else found[0], text), marks)


def surely_unmarked(
    header: str, cells: Mapping[str, int], meanings: Mapping[str, str]
) -> dict[str, Unmarked]:
    """The cells other than plain numbers, with powers of ten written out."""
    texts = [cell for cell in cells if not _PLAIN_NUMBER.fullmatch(cell)]
    has_marks = _SHARE.search(header) or any(map(_RAISED_AFTER_NUMBER.fullmatch, texts))
    read = {}
    for cell in texts:
        text, signs = _without_own_signs(cell, meanings) if meanings else (cell, ())
        text, marks = _without_sure_marks(text)
        # A bare 10² is a hundred, unless raised numbers are this column's or this sheet's marks.
        bare_ten = not has_marks and lowered(text[2:]) not in meanings
        read[cell] = Unmarked(with_plain_power(text, bare_ten=bare_ten), marks + signs)
    return read


def _sign_in(text: str) -> re.Match[str] | None:
    """The second star of `*ee*` only closes the first."""
    return None if text.startswith("*") else _SIGNS.search(text)


def unmarked_header(header: str, defined: Collection[str] = ()) -> Unmarked:
    """`defined` are the marks that have a footnote."""
    text, marks = _without_own_signs(header, defined)
    if not _MEASURED.search(text) and header.endswith(" #"):
        # In `Vial #`, it stands for a number.
        text, marks = header, ()
    if spaced := _SPACED.fullmatch(text):
        letters = _listed(spaced[2])
        is_unit = UNIT.fullmatch(spaced[2]) and _may_take_unit(text, f" [{spaced[2]}]")
        if all(letter in defined for letter in letters) and not is_unit:
            text, marks = spaced[1] + spaced[3], marks + letters
    text, evident = _without_evident_marks(text)
    return Unmarked(text, marks + evident)


def _without_evident_marks(header: str) -> Unmarked:
    found = _LETTER_UNIT.fullmatch(header)
    if found and _may_take_unit(found[1], found[2]):
        name, marks = _without_sure_marks(found[1])
        return Unmarked(name + found[2], marks + _without_sure_marks(found[2] + found[3]).marks)
    text, marks = _without_sure_marks(header)
    if (sign := _sign_in(text)) and _HEADER_WORD.search(text[: sign.start()]):
        text, marks = _cut(text, sign), (*marks, *_listed(sign[0]))
    if flat := _HEADER_FLAT.search(text):
        text, marks = text[: flat.start(2)] + text[flat.end() :], (*marks, *_listed(flat[2]))
    return Unmarked(text, marks)


@dataclass(frozen=True)
class Evidence:
    """What a column and its sheet show, for the marks that could also be part of a cell."""

    header: str
    cells: Mapping[str, int]
    """How often each text stands in the column, once the sure marks are off."""
    known: set[str]
    """The marks that have a footnote, or surely stand elsewhere in the sheet."""
    may_be_flattened: bool

    def unmarked(self, cell: str) -> Unmarked:
        if (sign := _sign_in(cell)) and self._is_sign_a_mark(cell, sign):
            return Unmarked(_cut(cell, sign), _listed(sign[0]))
        found = _BRACKETED.search(cell)
        if found and (mark := found[1] or found[2] or found[3]) in self.known:
            return Unmarked(cell[:-2].rstrip() if found[3] else cell[: found.start()], (mark,))
        spaced = _SPACED.fullmatch(cell)
        if spaced and self._are_spaced_marks(spaced[1], _listed(spaced[2]), spaced[3]):
            return Unmarked(spaced[1] + spaced[3], _listed(spaced[2]))
        flat = _FLAT.fullmatch(cell) if self.may_be_flattened else None
        if flat and self._are_letters_marks(flat[1], _listed(flat[2]), flat[3]):
            return Unmarked(flat[1] + flat[3], _listed(flat[2]))
        return Unmarked(cell)

    def _is_sign_a_mark(self, cell: str, sign: re.Match[str]) -> bool:
        before, rest = cell[: sign.start()], _cut(cell, sign)
        if _is_value(rest):
            starred_compound = "*" in sign[0] and self._names_compounds
            return not before.endswith("m") and not starred_compound
        if _LABEL.search(before) and before.lower() != "rt":
            return False
        return rest in self.cells or self.known.issuperset(_listed(sign[0]))

    def _are_spaced_marks(self, start: str, letters: tuple[str, ...], end: str) -> bool:
        if not self.known.issuperset(letters):
            return False
        unit = letters[0]
        if read_quantity(f"{start} {unit}") and _may_take_unit(self.header, f" [{unit}]"):
            return False
        if start + end in self.cells:
            return True
        if _is_value(start):
            return self._are_letters_marks(start, letters, end)
        return self._spaced_stems[start] == 1 and bool(_WHOLE.search(start))

    def _are_letters_marks(self, start: str, letters: tuple[str, ...], end: str) -> bool:
        known = self.known.issuperset(letters)
        if not known and not _FIRST_LETTERS.issuperset(letters):
            return False
        if quantity := read_quantity(start):
            if quantity.unit:
                # Not so in the compound 3da, nor in `5 mg`.
                return bool(re.search("[ %°]", start)) and not read_quantity(start + letters[0])
            return self._is_marked_number(start, letters[0], known=known)
        if start in results.DASHES or re.search(r"[\d%]\)$", start):
            return True
        if _is_result(start):
            return bool(_NO_TIME.search(self.header))
        if _CODE.fullmatch(start) or results.is_number(start + letters[0]):
            return False
        return self._is_marked_name(start, letters, end, known=known)

    def _is_marked_name(
        self, start: str, letters: tuple[str, ...], end: str, *, known: bool
    ) -> bool:
        in_a_symbol = bool(_GROUP_END.search(start + letters[0])) and not start.endswith("°C")
        if start + end in self.cells:
            # Without a footnote, `toluene` beside `toluen` is a spelling.
            spelling = start[-1].islower() and letters == ("e",) and not start.endswith("e")
            if len(start) <= 2 or start[-2] == "/":
                return known and not in_a_symbol
            return known or not (spelling or (start + letters[0]).endswith(("Ac", "Me")))
        last = start.rpartition(" ")[2]
        is_whole = _WHOLE.search(start) or (len(last) > 1 and last in self._words)
        return known and not in_a_symbol and bool(is_whole)

    def _is_marked_number(self, number: str, letter: str, *, known: bool) -> bool:
        header = self.header
        if not (_has_unit(header) or _MEASURED.search(header)):
            return False
        if self._names_compounds and not (_has_unit(header) and self._is_mostly_bare):
            return False
        if "entry" in header.lower():
            return self._stems[number] == 1
        if UNIT.fullmatch(letter) and not _NO_TIME.search(header):
            # `12d` may be twelve days.
            follows_known = letter == "d" and ("c" in self.known or "e" in self.known)
            return (known or follows_known) and (_has_unit(header) or self._is_mostly_bare)
        return True

    @cached_property
    def _names_compounds(self) -> bool:
        return bool(_COMPOUND.search(self.header)) and "yield" not in self.header.lower()

    @cached_property
    def _is_mostly_bare(self) -> bool:
        quantities = ((read_quantity(cell), count) for cell, count in self.cells.items())
        bare = sum(count for quantity, count in quantities if quantity and not quantity.unit)
        return bare >= sum(self.cells.values()) / 2

    @cached_property
    def _words(self) -> set[str]:
        return {word for cell in self.cells for word in cell.split()}

    @cached_property
    def _spaced_stems(self) -> Counter[str]:
        """`MOF a` and `MOF b` are two."""
        return Counter(found[1] for found in map(_SPACED.fullmatch, self.cells) if found)

    @cached_property
    def _stems(self) -> Counter[str]:
        """Entries 1a and 1b are two, and have to stay so."""
        return Counter(re.sub("[a-z, ]+$", "", cell) for cell in self.cells)


def _may_take_unit(name: str, unit: str) -> bool:
    """A base may be given in `[g]`, but not in `[h]`. Without a space, `[g]` is a mark too."""
    if _has_unit(name) or re.search(r"[%°]", name):
        return False
    return unit in (" [g]", " [l]") or not _NO_TIME.search(name)


def _has_unit(header: str) -> bool:
    return bool(_UNIT_IN_HEADER.search(header.strip()))


def _is_value(text: str) -> bool:
    return _is_result(results.without_asides(text)[0])


def _is_result(text: str) -> bool:
    return results.is_number(text) or results.is_nd(text) or bool(results.read_ratio(text))


def _cut(text: str, found: re.Match[str]) -> str:
    return text[: found.start()] + text[found.end() :]


def _listed(marks: str) -> tuple[str, ...]:
    return tuple(mark.strip() for mark in lowered(marks).split(","))
