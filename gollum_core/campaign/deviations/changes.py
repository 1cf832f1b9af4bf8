"""One change to the standard conditions, in the words that papers print."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from gollum_core.campaign.deviations import quantities
from gollum_core.campaign.deviations.reagent_names import (
    part_named,
    part_of,
    spelling_key,
    without_part,
)
from gollum_core.sheets.cells.numbers import read_quantity


@dataclass(frozen=True)
class Change:
    """One thing done differently. What the cell does not say is blank."""

    how: Literal["swap", "omit", "dose", "add", "with", "use"]
    """`with` may add or replace, and `use` names a level and not the one that it replaces."""
    new: str = ""
    old: str = ""
    """What is replaced, left out or used in another amount."""
    part: str = ""
    amount: str = ""
    old_amount: str = ""

    @property
    def likely_part(self) -> str:
        """The part that the words give, or else the one that the new reagent usually plays."""
        return self.part or part_of(self.new)

    @property
    def is_explicit(self) -> bool:
        """Whether it says more than a bare name."""
        return self.how != "use" or bool(self.part or self.amount)


INSTEAD = re.compile(
    r",? (?:(?:was |were |is )?(?:used |added |employed )?"
    r"(?:i[nstea]{4,6}d of|instead|in (?:place|lieu) of|rather than|vs\.?|versus|replac(?:ing|es)"
    r"|(?:substituted|as a substitute) for)|i/o) ",
    re.IGNORECASE,
)
_REVERSED = (
    r"(?P<old>.+?) (?:(?:was|were|is) )?(?:replaced|substituted|swapped|exchanged|changed|switched)"
    r" (?:by|with|to|for(?<!substituted for)) (?P<new>.+)",
    r"(?:replac|chang|swapp?|switch)(?:e|ed|ing|ement of)? (?:from )?(?P<old>.+?)"
    r" (?:by|with|to|for) (?P<new>.+)",
    r"(?P<old>.+?) ?(?:→|->|⇒) ?(?P<new>.+)",
)
OMITTED = re.compile(
    r"(?:(?:(?:with )?(?-i:[Nn]o)|without|w/o|(?:in )?(?:the )?absence of|omit(?:ting)?|omission of"
    r"|minus) |[−–-] ?(?=[a-z]))(.+?)(?: (?:was )?(?:added|used|present))?(?: \([a-z ]+\))?"
    r"|(.+?)(?:[- ]free| (?:was )?(?:omitted|left out|not added|not used))",
    re.IGNORECASE,
)
_IDIOMS = {r"(?:in )?(?:the )?dark(?:ness)?|lights? off": "light", r"neat": "solvent"}
_ADDED = re.compile(
    r"(?:\+ ?|plus |add(?:ed|ing)? |(?:with )?(?:the )?addition of "
    r"|with (?:added|additional|extra) |(?:in )?(?:the )?presence of )(.+)"
    r"|(?:with )?(.+?) (?:(?:was |were )?added|as an additive)",
    re.IGNORECASE,
)
_AS = re.compile(r"(.+?) (?:(?:was |were )?used )?as (?:the |an? )?(.+)", re.IGNORECASE)
LEAD_IN = re.compile(
    r"^(?:(?:the )?reaction )?(?:was )?(?:run|performed|conducted|carried out|set up) "
    r"|^reaction (?=(?:in|at|under|with|without) )|^(?:but|and) ",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"^(?:(?:using|use of|used?|with|w/|under|in|an?|the|any) )+| (?:was |were )?(?:used|instead)$",
    re.IGNORECASE,
)
_GAS = re.compile(
    r"(?:(?:open|exposed) to (?:the )?|(?:\d+ atm )?(?:atmosphere |balloon )?(?:of )?)(\w+)"
    r"(?: atmosphere| atm\.?| balloon| \((?:1 atm|balloon|open flask)\))?",
    re.IGNORECASE,
)
_UNDER_GAS = re.compile(r"under (?:an? )?(air|O2|N2|Ar|H2|CO2?|vacuum|inert)\b.*", re.IGNORECASE)
NO_CHANGE = re.compile(
    r"[-–—−/]*|none|nil|n/?a|no (?:change|deviation|variation|modification)s?|unchanged"
    r"|as (?:shown|described|written|drawn)(?: above)?"
    r"|(?:under )?(?:the )?(?:standard|std\.?|optimi[sz]ed|optimal|model|reference)"
    r"(?: reaction)?(?: cond(?:itions?|\.)?)?",
    re.IGNORECASE,
)
COMMA = r", (?!\d['′]?[-,])"
"""A comma between locants, as in `2, 6-lutidine`, is part of a name."""
_AND = re.compile(rf",? (?:and|&|\+) |{COMMA}")


def read_clause(clause: str) -> list[Change]:
    clause = LEAD_IN.sub("", clause.strip())
    if NO_CHANGE.fullmatch(clause):
        return []
    clause = re.sub(r" \((instead of .+)\)$", r" \1", clause)
    for pattern in _REVERSED:
        if found := re.fullmatch(pattern, clause, re.IGNORECASE):
            return _swaps(found["new"], found["old"])
    if len(sides := INSTEAD.split(clause)) == 2:
        return _swaps(*sides)
    for pattern, part in _IDIOMS.items():
        if re.fullmatch(pattern, clause, re.IGNORECASE):
            return [Change("omit", old=part, part=part)]
    if found := OMITTED.fullmatch(clause):
        omitted = map(_side, cut(found[1] or found[2]))
        return [Change("omit", old=s.new, part=s.part, old_amount=s.amount) for s in omitted]
    if found := _ADDED.fullmatch(clause):
        return [replace(_side(found[1] or found[2]), how="add")]
    side = _side(clause)
    if not side.part and (found := re.fullmatch(r"(\S+) for (\S+)", clause)):
        return _swaps(found[1], found[2])
    if not side.part and re.match(r"(with|w/) ", clause, re.IGNORECASE):
        side = replace(side, how="with")
    if side.amount and (not side.new or part_named(side.new)):
        return [Change("dose", old=side.new, amount=side.amount)]
    return _with_concentration(side)


def cut(
    text: str,
    joint: re.Pattern[str] = _AND,
    are_apart: Callable[[str, str, str], bool] = lambda left, joint, right: True,
) -> list[str]:
    """The items of `A, B and C`, or of a list with another joint. Brackets are never cut."""
    joints = [found for found in joint.finditer(text) if not _in_brackets(text[: found.start()])]
    ends = [*(found.start() for found in joints), len(text)]
    items, start = [], 0
    for found, end in zip(joints, ends[1:], strict=True):
        left = text[start : found.start()]
        if are_apart(left, found[0], text[found.end() : end]):
            items.append(left)
            start = found.end()
    return [*items, text[start:]]


def _in_brackets(before: str) -> bool:
    return sum(map(before.count, "([{")) > sum(map(before.count, ")]}"))


def _side(words: str) -> Change:
    """A level on its own, with its amount and its part where the words give them."""
    bare = re.sub(r"^\(([^()]+)\)$", r"\1", _FILLER.sub("", words.strip()) or words)
    if setting := quantities.read_setting(bare):
        return Change("use", setting[1], part=setting[0])
    gas = _GAS.fullmatch(re.sub(r"(?i)^open[- ](flask|vial|vessel|air)$", "air", bare))
    if gas and part_of(gas[1]) == "atmosphere":
        return Change("use", gas[1], part="atmosphere")
    if _UNDER_GAS.fullmatch(words):
        return Change("use", bare, part="atmosphere")
    if pressure := quantities.gas_pressure(bare):
        return Change("use", pressure, part="pressure")
    part = ""
    if (found := _AS.fullmatch(bare)) and len(found[2].split()) <= 3:
        bare, part = found[1], part_named(quantities.split_amount(found[2])[0]) or found[2]
    name, amount = quantities.split_amount(bare)
    name, named = without_part(name)
    if words.lower().startswith("in ") and part_of(name) == "solvent":
        named = "solvent"
    return Change("use", name, part=part or named, amount=amount)


def paired(new_words: str, old_words: str) -> list[tuple[str, str]]:
    """The two swaps in `DMA and 40 °C instead of DMF and rt`."""
    news, olds = cut(new_words), cut(old_words)
    if len(news) != len(olds) or len(news) == 1:
        return []
    pairs = list(zip(news, olds, strict=True))
    for pair in pairs:
        parts = {_side(words).likely_part for words in pair}
        if len(parts - {""}) > 1 or (len(parts) > 1 and parts & quantities.SETTINGS):
            return []
        if any(map(OMITTED.fullmatch, pair)):
            return []
    return pairs


def _swaps(new_words: str, old_words: str) -> list[Change]:
    if pairs := paired(new_words, old_words):
        return [change for pair in pairs for change in _swaps(*pair)]
    high, low = quantities.gas_pressure(new_words), quantities.gas_pressure(old_words)
    if high and low and high != low:
        return [Change("swap", high, low, "pressure")]
    new, old = _side(new_words), _side(old_words)
    # The unit is often written once, as in `5 instead of 10 mol%`.
    new, old = _in_unit_of(new, old), _in_unit_of(old, new)
    labels = all(re.fullmatch(r"\d+[a-z]", words) for words in (new_words, old_words))
    if labels and new.part != old.part:
        # Beside `2a`, `2h` is no time.
        return [Change("swap", new_words, old_words)]
    part = new.part or old.part
    same = not new.new or not old.new or spelling_key(new.new) == spelling_key(old.new)
    change = Change("swap", new.new, old.new, part, new.amount, old.amount)
    if same and new.amount:
        change = replace(change, how="dose", new="", old=old.new or new.new)
    return _with_concentration(change)


def _in_unit_of(side: Change, other: Change) -> Change:
    number, unit = read_quantity(side.new), quantities.unit_of(other.amount or other.new)
    if number and not number.unit and unit:
        return _side(quantities.spelled(f"{side.new} {unit}"))
    return side


def _with_concentration(change: Change) -> list[Change]:
    """`DMF (0.2 M)` sets the solvent and the concentration."""
    if quantities.setting_of(change.amount) != "concentration":
        return [change]
    if "solvent" not in (change.part, part_of(change.new or change.old)):
        return [change]
    how: Literal["swap", "use"] = "swap" if change.old_amount else "use"
    concentration = Change(how, change.amount, change.old_amount, "concentration")
    if change.how == "dose":
        return [concentration]
    return [replace(change, amount="", old_amount=""), concentration]
