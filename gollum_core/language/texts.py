"""Template lines as the language model reads them."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import itemgetter

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.template import Line

# T5's tokenizer turns each of these into the same "unknown" token.
_SPELLED = {
    "<": " less than ",
    "≤": " at most ",
    "≥": " at least ",
    "~": " about ",
    "≈": " approximately ",
    "±": "+/-",
    "×": " x ",
    "·": ".",
    "→": " to ",
    "\\": " backslash ",
    "^": "**",
    "`": "'",
    "{": "(",
    "}": ")",
    "−": "-",
    "‐": "-",
    "‑": "-",
    "µ": "u",
    "º": "°",
    "Å": " Angstrom",
    "‰": " per mille",
}
_KNOWN = frozenset("°–—′″’éüöäß")
_MOST_AMOUNTS = 30
_ANY_AMOUNT = "some"


@lru_cache(maxsize=50_000)
def spell(text: str) -> str:
    """Write out what the tokenizer does not know: `α-pinene` becomes `alpha-pinene`."""
    return " ".join("".join(map(_spell_character, unicodedata.normalize("NFC", text))).split())


def _spell_character(character: str) -> str:
    if character in _SPELLED:
        return _SPELLED[character]
    if character.isascii() or character in _KNOWN:
        return character
    name = unicodedata.name(character, "")
    if name.startswith("GREEK") and " LETTER " in name:
        letter = name.split(" LETTER ")[1].split()[0].replace("LAMDA", "LAMBDA")
        return letter.capitalize() if "CAPITAL" in name else letter.lower()
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", character) if unicodedata.category(c) != "Mn"
    )
    if plain != character:
        return "".join(map(_spell_character, plain))
    return f" U+{ord(character):04X} "


@dataclass(frozen=True)
class Renderings:
    """The distinct ways in which one line of the template is filled in."""

    line: Line
    used: tuple[int, ...]
    """The parameters that it tells apart."""
    texts: list[str]
    places: Mapping[object, int]
    """For each combination of their levels, the index of its text."""
    known: int
    """How many of the texts, from the first, the snapshot's own points use. They set the scale."""
    codes: list[int]
    """For each of the points that were last added, the index of its text."""

    def followed_by(self, snapshot: Snapshot, points: Sequence[Conditions]) -> "Renderings":
        """With a text for each new combination, in order of first appearance."""
        levels, explained = itemgetter(*self.used), snapshot.method.reads == "lines"
        unread = set(self.line.parameters).difference(self.used)
        texts, places, codes = list(self.texts), dict(self.places), []
        for point in points:
            key = levels(point)
            if key not in places:
                places[key] = len(texts)
                read = tuple(_ANY_AMOUNT if i in unread else level for i, level in enumerate(point))
                texts.append(
                    spell(self.line.render(read, snapshot.parameters, explained=explained))
                )
            codes.append(places[key])
        return replace(self, texts=texts, places=places, codes=codes)


def told_apart(line: Line, snapshot: Snapshot) -> tuple[int, ...]:
    """The line's parameters but for ranges, which the kernel compares by their numbers alone."""
    return tuple(index for index in line.parameters if not snapshot.parameters[index].span)


def is_of_amounts(line: Renderings, snapshot: Snapshot) -> bool:
    return all(snapshot.parameters[index].numeric for index in line.used)


def lines_to_read(snapshot: Snapshot) -> list[Renderings]:
    """The varying lines, for the snapshot's points.

    A line of amounts alone is left out if it has many, since T5 sees no order in their digits.
    """
    varying = ((line, told_apart(line, snapshot)) for line in snapshot.template.varying)
    lines = [_rendered(line, used, snapshot, snapshot.points) for line, used in varying if used]
    return [e for e in lines if not is_of_amounts(e, snapshot) or e.known <= _MOST_AMOUNTS]


def whole_texts(snapshot: Snapshot, points: Sequence[Conditions]) -> Renderings:
    line = Line(tuple(part for line in snapshot.template.lines for part in (*line.parts, " ")))
    return _rendered(line, line.parameters, snapshot, points)


def _rendered(
    line: Line, used: tuple[int, ...], snapshot: Snapshot, points: Sequence[Conditions]
) -> Renderings:
    """The `points` begin with the snapshot's own."""
    renderings = Renderings(line, used, [], {}, 0, []).followed_by(snapshot, points)
    return replace(renderings, known=1 + max(renderings.codes[: len(snapshot.points)], default=-1))
