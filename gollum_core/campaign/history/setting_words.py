"""A setting's value, as the history keeps it, in the chemist's words."""

from collections.abc import Callable
from typing import Any

import msgspec

from gollum_core.campaign.history.events import Fact
from gollum_core.campaign.records import plans
from gollum_core.campaign.records.methods import ACQUISITION_NAMES, METHODS
from gollum_core.sheets.cells.numbers import write_number

Said = dict[str, str | list[str]]
"""By what it is about, a value or a list of them."""


def in_words(fact: Fact, value: Any) -> Said:
    """Nothing for bookkeeping, and for a setting that has no value."""
    part, column, field = fact
    if value is not None and part == "setup" and field in _SETUP:
        return _SETUP[field](value)
    if value is not None and part == "column" and field in _COLUMN:
        return {f"{column}, {what}": said for what, said in _COLUMN[field](value).items()}
    return {}


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return write_number(value)
    return str(value) or "(blank)"


def _one(what: str, words: Callable[[Any], str] = _text) -> Callable[[Any], Said]:
    return lambda value: {what: words(value)}


def _each(what: str, words: Callable[[Any], str] = _text) -> Callable[[Any], Said]:
    return lambda items: {what: list(map(words, items))}


def _by_key(what: str) -> Callable[[Any], Said]:
    return lambda values: {what.format(_text(k)): _text(value) for k, value in values.items()}


def _rules(kind: type[plans.Rule]) -> Callable[[Any], Said]:
    return _each("Rules", lambda fields: msgspec.convert(fields, kind).describe())


def _goal(fields: Any) -> str:
    goal = msgspec.convert(fields, plans.Goal)
    if goal.target is not None:
        return f"aim {goal.result} at {_text(goal.target)}"
    return f"{'maximise' if goal.direction == 'max' else 'minimise'} {goal.result}"


def _limits(items: Any) -> Said:
    return {
        f"{side} limit of {limit.result}": _text(end)
        for limit in msgspec.convert(items, list[plans.Limit])
        for side, end in (("Lower", limit.lowest), ("Upper", limit.highest))
        if end is not None
    }


def _plate(fields: Any) -> Said:
    plan = msgspec.convert(fields, plans.PlatePlan)
    said: Said = {
        "Wells of a plate": _text(plan.size),
        "Replicate wells": _text(plan.replicates),
        "Control wells": _text(plan.controls),
        "Control": "" if plan.control is None else f"run {plan.control}",
    }
    for name, level in plan.holds.items():
        said[f"{name} on a plate"] = f"held at {level}" if level else "held, as the model picks"
    return said | _by_key("Most levels of {} on a plate")(plan.most_levels)


def _reagents(items: Any) -> Said:
    said: Said = {}
    for reagent in msgspec.convert(items, list[plans.Reagent]):
        fixed = f"{_text(reagent.equivalents)} equiv"
        source = reagent.amount_from
        said[f"Amount of {reagent.name}"] = f"as in {source}" if source else fixed
        for level, mass in reagent.molar_masses.items():
            said[f"Molar mass of {level}"] = f"{_text(mass)} g/mol"
        for level, concentration in reagent.stocks.items():
            said[f"Stock of {level}"] = f"{_text(concentration)} mol/L"
    return said


_SETUP: dict[str, Callable[[Any], Said]] = {
    "name": _one("Name"),
    "columns": _each("Columns"),
    "goal": _one("Goal", _goal),
    "trade_offs": _each("Further goals", _goal),
    "limits": _limits,
    "goal_candidates": lambda names: {"Result to improve": "in doubt" if names else "settled"},
    "direction_is_guess": lambda guess: {"Direction": "in doubt" if guess else "settled"},
    "template": _one("Template", lambda text: " ↵ ".join(text.splitlines())),
    "blank_rows": _one("Rows without a result"),
    "model": _one("Language model"),
    "method": _one("Method", lambda name: METHODS[name].label),
    "acquisition": _one("How to pick", lambda name: ACQUISITION_NAMES[name]),
    "adapted_share": _one("Share of blocks to finetune", "{:.0%}".format),
    "adapted_place": _one("Place of the finetuned blocks"),
    "seed": _one("Seed"),
    "deleted": _one("Deleted"),
    "exclusions": _rules(plans.Exclusion),
    "sums": _rules(plans.Sum),
    "at_most": _rules(plans.AtMost),
    "rejected": _each("Rejected conditions", lambda cells: " / ".join(cells.values())),
    "plate": _plate,
    "millimoles": _one("Scale of one run", lambda scale: f"{_text(scale)} mmol"),
    "reagents": _reagents,
    "background": _each("Background", lambda fields: str(fields["name"])),
    # These two are given one entry at a time, since the keys are not for reading.
    "answers": _one("Answer"),
    "kept_ties": _one("Keep to a pattern in the sheet"),
}
_COLUMN: dict[str, Callable[[Any], Said]] = {
    "role": _one("role"),
    "doubt": _one("in doubt"),
    "follows": _one("follows from"),
    "numeric": lambda numeric: {"treated as": "amounts" if numeric else "labels"},
    "settings": _one("values to suggest from", lambda values: "; ".join(map(_text, values))),
    "unit": lambda unit: {"unit": unit},
    "filled": _by_key("for {}"),
    "aliases": _by_key("{} counts as"),
    "kept_apart": _each("levels that are different", " and ".join),
    "numbers": _by_key("number for {}"),
    "added": _each("levels"),
    "withdrawn": _each("withdrawn levels"),
    "given": _one("given level"),
    "smiles": _by_key("SMILES of {}"),
    "prices": _by_key("price of {}"),
    "readings": _by_key("{} counts as"),
    "nd_is_zero": _one("n.d. means", lambda zero: "not detected" if zero else "not determined"),
    "either_sign": _one("either enantiomer will do"),
}
