"""Levels as a chemist types them: lists, ranges, and amounts in any unit."""

import re
from collections.abc import Mapping

from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.levels.spans import range_in_words
from gollum_core.errors import InputError
from gollum_core.sheets.cells.amounts import (
    STEP_WORD,
    is_range,
    read_amount,
    read_ends,
    read_range,
    with_to,
    write_amount,
)
from gollum_core.sheets.cells.numbers import Quantity, is_code, read_quantity, write_number
from gollum_core.sheets.table import tidy

Levels = dict[str, str]
"""Each level with its SMILES, or with an empty text."""

_COMMA = re.compile(r", (?![^(\[]*[)\]])")


def read_levels(text: str) -> Levels:
    """One a line or between semicolons, and a SMILES after a tab. On one line, commas will do."""
    items = [item for item in re.split(r"[;\r\n]", text) if item.strip()]
    # One comma is as likely part of a name, as in `Pd/C, wet`.
    if len(items) == 1 and ";" not in text and "\t" not in text and len(_COMMA.findall(text)) > 1:
        items = _COMMA.split(items[0])
    pairs = (map(tidy, item.partition("\t")) for item in items)
    return {level: smiles for level, _, smiles in pairs if level}


def typed_ends(levels: Mapping[str, str]) -> tuple[Quantity, Quantity] | None:
    """The ends of a continuous range, if that is all that was typed."""
    return read_ends(next(iter(levels))) if list(levels.values()) == [""] else None


def spelt_out(levels: Mapping[str, str], known: Parameter | None = None) -> Levels:
    """With `1, 2.5, 5` and `20 to 80 by 20` as their numbers. A `known` level stays as it is.

    Of several levels, only a range with its step stands for more than one.
    """
    spelt: Levels = {}
    for level, smiles in levels.items():
        is_one = len(levels) > 1 and not (is_range(level) and STEP_WORD.search(level))
        if is_one or smiles or (known and known.level(level) in known.levels):
            spelt[level] = smiles
            continue
        for item in _listed(with_to(level)):
            steps = [write_amount(*step) for step in read_range(item)] if is_range(item) else [item]
            spelt |= dict.fromkeys(steps, "")
    return spelt


def _listed(text: str) -> list[str]:
    """The parts of a list of numbers. `2,5` is one number, and `1,4-dioxane` one name."""
    parts = text.split(", ")
    if len(parts) == 1 and (text.count(",") > 1 or re.search(r"\.\d+,\d+\.", text)):
        parts = text.split(",")
    if all(is_range(part) or (read_quantity(part) and not is_code(part)) for part in parts):
        return parts
    return [text]


def as_amount(parameter: Parameter, level: str) -> str:
    """A new amount in the parameter's own unit, which its settings and rules are in."""
    if parameter.level(level) in parameter.levels:
        return level
    if read_quantity(level) is None or is_code(level):
        raise InputError(
            f"“{parameter.name}” holds amounts, and a new level has to be a number that fits them."
        )
    return parameter.level_at(read_amount(level, parameter.measured_in))


def check_setting(parameter: Parameter, level: str) -> None:
    """Refuse what a range cannot be set to. Other parameters pass."""
    if (span := parameter.span) is None or parameter.level(level) in parameter.choices:
        return
    value = read_amount(level, parameter.measured_in)
    raise InputError(
        f"“{parameter.name}” goes {range_in_words(span, parameter.measured_in)}, so it cannot be "
        f"set to {level}. The nearest setting is {write_number(span.dialled(value))}."
    )
