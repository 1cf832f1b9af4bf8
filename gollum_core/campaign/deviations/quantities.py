"""The numbers in a deviation: settings such as a temperature, and amounts of a reagent."""

import re

from gollum_core.sheets.cells.numbers import read_quantity, write_number
from gollum_core.sheets.cells.units import UNIT, kind_of

ROOM = "rt"

# Without a space, `2d`, `3g` and `1s` are compounds.
_QUANTITY = rf"[−–-]?\d+(?:[.,]\d+)?(?![dgs]\b) ?(?:{UNIT.pattern})(?!\w)"
_MEASURED = "temperature|time|concentration|pressure|current|voltage|stirring|flow rate"
"""The settings that their unit gives away, named as `units.kind_of` names them."""
SETTINGS = frozenset({*_MEASURED.split("|"), "scale"})
_ABOUT = (
    r"(?:(?i:reaction|residence|temp(?:erature|\.)?|time|conc(?:entration|\.)?|pressure|constant"
    r"|current|voltage|heat(?:ed|ing)?|cool(?:ed|ing)|stirr(?:ed|ing)|irradiation|flow|rate|only"
    r"|diluted|of|to|at|for|after|was|increased|decreased|reduced|lowered|raised|extended)"
    r"|[TtcI=:]|\[\w+\])"
)
_SETTING = re.compile(rf"(?:{_ABOUT} ?)*(.+?)(?: {_ABOUT})*")
_WORDS = (
    ("temperature", ROOM, r"r\.? ?t\.?|(?:room|ambient)(?: temp(?:erature|\.)?)?"),
    ("temperature", "reflux", r"reflux(?:ing)?"),
    ("time", "overnight", r"overnight|o/n"),
)
_RELATIVE = re.compile(
    rf"(?:at )?(high(?:er)?|low(?:er)?|elevated|longer|shorter|doubled?|half)(?: the| reaction)? "
    rf"({_MEASURED})",
    re.IGNORECASE,
)
_GAS = re.compile(r"\b(?:of )?(?:H2|O2|CO2?)\b")
_LEADING = re.compile(rf"(?:only )?({_QUANTITY})(?: (?:of )?(.+))?")
_TRAILING = re.compile(rf"(.+?)(?: ?\(({_QUANTITY})\)|(?: ?[:=]| of| at| to)? ({_QUANTITY}))")
_AMOUNT_WORDS = re.compile(r"(?:^| )(?:loading|amount)(?: of| reduced| increased)?\b")


def read_setting(words: str) -> tuple[str, str] | None:
    """What words such as `heated to 60 °C` set, and to which level."""
    if scale := re.fullmatch(r"(?:on (?:a )?)?(.+?)[- ]scale", words):
        return "scale", scale[1]
    if relative := _RELATIVE.fullmatch(words):
        return relative[2].lower(), relative[1].lower()
    found = _SETTING.fullmatch(words)
    if not found:
        return None
    for name, level, pattern in _WORDS:
        if re.fullmatch(pattern, found[1], re.IGNORECASE):
            return name, level
    name = setting_of(found[1]) if re.fullmatch(_QUANTITY, found[1]) else ""
    return (name, spelled(found[1])) if name else None


def gas_pressure(words: str) -> str:
    """The pressure in `H2 (10 bar)` or `5 atm of CO`."""
    setting = read_setting(_GAS.sub("", words).strip(" ()"))
    return setting[1] if setting and setting[0] == "pressure" else ""


def setting_of(amount: str) -> str:
    """The setting that is measured in this amount's unit, if any."""
    kind = kind_of(unit_of(amount))
    return kind if kind in SETTINGS else ""


def split_amount(words: str) -> tuple[str, str]:
    """The reagent and its amount in `2 equiv of DBU` or `DBU (2 equiv)`. Either may be blank."""
    plain = _AMOUNT_WORDS.sub("", re.sub(r"(?<=mol) ?-?%", "%", words)).strip()
    if found := _LEADING.fullmatch(plain):
        name, amount = found[2] or "", found[1]
    elif found := _TRAILING.fullmatch(plain):
        name, amount = found[1], found[2] or found[3]
    else:
        return words, ""
    # `1 M HCl`, `40 W lamp` and `10% Pd/C` are names.
    if unit_of(amount) == "%" and "/" in name:
        return words, ""
    is_dose = re.fullmatch(r".*%|equiv|ppm|[mµ]?(mol|L|g)", unit_of(amount))
    if is_dose or (found.re is _TRAILING and setting_of(amount) == "concentration"):
        return name, spelled(amount)
    return words, ""


def unit_of(amount: str) -> str:
    quantity = read_quantity(amount)
    return quantity.unit if quantity else ""


def spelled(amount: str) -> str:
    """`2 equiv` for `2.0 eq.`."""
    quantity = read_quantity(amount)
    return f"{write_number(quantity.value)} {quantity.unit}".strip() if quantity else amount


def same_setting(first: str, second: str) -> bool:
    """Whether two mentions of a standard agree, as `1 h` and `60 min` or `rt` and `23 °C` do."""
    one, other = read_quantity(first), read_quantity(second)
    if one and other:
        return other.in_unit(one.unit) == one.value
    number = one or other
    if number and ROOM in (first, second):
        return 18 <= (number.in_unit("°C") or 0) <= 27
    return first == second
