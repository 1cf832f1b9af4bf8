"""Template lines as the language model reads them."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from gollum_core.campaign.parameters import Conditions, Parameter
from gollum_core.campaign.snapshot import Snapshot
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
# T5-base on two cores.
_SECONDS_PER_LINE = 0.04
_SECONDS_PER_CHARACTER = 0.001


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

    texts: list[str]
    codes: list[int]
    """For each set of conditions, the index of its text."""


def render_line(
    line: Line, points: Sequence[Conditions], parameters: Sequence[Parameter]
) -> Renderings:
    """One text for each combination of the line's levels, in order of first appearance."""
    used = line.parameters
    index: dict[Conditions, int] = {}
    texts: list[str] = []
    codes = []
    for point in points:
        key = tuple(point[parameter] for parameter in used)
        if key not in index:
            index[key] = len(texts)
            texts.append(spell(line.render(point, parameters)))
        codes.append(index[key])
    return Renderings(texts, codes)


def reading_time(snapshot: Snapshot) -> tuple[int, float]:
    """How many lines the first fit has to read, and roughly the seconds that takes a laptop."""
    lines = snapshot.template.varying
    texts = [
        t for line in lines for t in render_line(line, snapshot.points, snapshot.parameters).texts
    ]
    characters = sum(map(len, texts)) + len(texts) * len(snapshot.template.context) / 2
    return len(texts), len(texts) * _SECONDS_PER_LINE + characters * _SECONDS_PER_CHARACTER
