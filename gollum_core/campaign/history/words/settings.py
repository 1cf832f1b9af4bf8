"""A setting's value, as the history keeps it, in the chemist's words."""

from collections.abc import Callable
from typing import Any

import msgspec

from gollum_core.campaign.history.events import Fact
from gollum_core.campaign.history.words.dosing import reagent_words, vial_words
from gollum_core.campaign.history.words.plate import plate_words
from gollum_core.campaign.history.words.values import Said, as_text, by_key, each, one
from gollum_core.campaign.records import plans
from gollum_core.campaign.records.identity import Identity
from gollum_core.campaign.records.methods import ACQUISITION_NAMES, METHODS
from gollum_core.campaign.records.setup import MarkedRange


def in_words(fact: Fact, value: Any) -> Said:
    """Nothing for bookkeeping, and for a setting that has no value."""
    part, column, field = fact
    if value is not None and part == "setup" and field in _SETUP:
        return _SETUP[field](value)
    if value is not None and part == "column" and field in _COLUMN:
        return {f"{column}, {what}": said for what, said in _COLUMN[field](value).items()}
    return {}


def _rules(kind: type[plans.Rule]) -> Callable[[Any], Said]:
    return each("Rules", lambda fields: msgspec.convert(fields, kind).describe())


def _goal(fields: Any) -> str:
    goal = msgspec.convert(fields, plans.Goal)
    if goal.target is not None:
        return f"aim {goal.result} at {as_text(goal.target)}"
    return f"{'maximise' if goal.direction == 'max' else 'minimise'} {goal.result}"


def _limits(items: Any) -> Said:
    return {
        f"{side} limit of {limit.result}": as_text(end)
        for limit in msgspec.convert(items, list[plans.Limit])
        for side, end in (("Lower", limit.lowest), ("Upper", limit.highest))
        if end is not None
    }


def _substances(items: Any) -> Said:
    said: Said = {}
    for text, identity in msgspec.convert(items, dict[str, Identity]).items():
        name = {"none": "not known", "sheet": "as in the sheet's SMILES"}.get(identity.source)
        said[f"{text} stands for"] = name or identity.name
        if identity.molar_mass is not None:
            said[f"{text}, molar mass"] = f"{identity.molar_mass:.2f} g/mol"
        if identity.source == "own" and identity.density is not None:
            said[f"{text}, density"] = f"{as_text(identity.density)} g/mL"
        if identity.source == "own" and identity.smiles:
            said[f"{text}, SMILES"] = identity.smiles
    return said


def _marked_ranges(items: Any) -> Said:
    ranges = msgspec.convert(items, list[MarkedRange])
    return {marked.clause("amounts").describe(): f"probably {marked.mark}" for marked in ranges}


_SETUP: dict[str, Callable[[Any], Said]] = {
    "name": one("Name"),
    "columns": each("Columns"),
    "goal": one("Goal", _goal),
    "trade_offs": each("Further goals", _goal),
    "limits": _limits,
    "goal_candidates": lambda names: {"Result to improve": "in doubt" if names else "settled"},
    "direction_is_guess": lambda guess: {"Direction": "in doubt" if guess else "settled"},
    "template": one("Template", lambda text: " ↵ ".join(text.splitlines())),
    "blank_rows": one("Rows without a result"),
    "model": one("Language model"),
    "method": one("Method", lambda name: METHODS[name].label),
    "acquisition": one("How to pick", lambda name: ACQUISITION_NAMES[name]),
    "adapted_share": one("Share of blocks to finetune", "{:.0%}".format),
    "adapted_place": one("Place of the finetuned blocks"),
    "seed": one("Seed"),
    "deleted": one("Deleted"),
    "exclusions": _rules(plans.Exclusion),
    "sums": _rules(plans.Sum),
    "at_most": _rules(plans.AtMost),
    "rejected": each("Rejected conditions", lambda cells: " / ".join(cells.values())),
    "plate": plate_words,
    "millimoles": one("Scale of one run", lambda scale: f"{as_text(scale)} mmol"),
    "reagents": reagent_words,
    "vial": vial_words,
    "substances": _substances,
    "background": each("Background", lambda fields: str(fields["name"])),
    "remembers": one("Learn from the lab's memory"),
    "forgotten": lambda keys: {"Earlier campaigns that are switched off": as_text(len(keys))},
    "across": one("One set of conditions for every"),
    "across_by": one("Judged by", {"mean": "the mean", "worst": "the worst case"}.__getitem__),
    "threshold": one(
        "Threshold of the window", lambda fields: msgspec.convert(fields, plans.Limit).describe()
    ),
    "window_probability": one("Probability of the window", "{:.0%}".format),
    # These two are given one entry at a time, since the keys are not for reading.
    "answers": one("Answer"),
    "kept_ties": one("Keep to a pattern in the sheet"),
}
_COLUMN: dict[str, Callable[[Any], Said]] = {
    "role": one("role"),
    "doubt": one("in doubt"),
    "follows": one("follows from"),
    "numeric": lambda numeric: {"treated as": "amounts" if numeric else "labels"},
    "settings": one("values to suggest from", lambda values: "; ".join(map(as_text, values))),
    "span": one("range", lambda span: f"{as_text(span['lowest'])} to {as_text(span['highest'])}"),
    "step": one("finest step"),
    "tolerance": one("tolerance"),
    "in_window": one("varies in the window"),
    "unit": lambda unit: {"unit": unit},
    "filled": by_key("for {}"),
    "aliases": by_key("{} counts as"),
    "kept_apart": each("levels that are different", " and ".join),
    "numbers": by_key("number for {}"),
    "added": each("levels"),
    "withdrawn": each("withdrawn levels"),
    "given": one("given level"),
    "smiles": by_key("SMILES of {}"),
    "substances": _substances,
    "prices": by_key("price of {}"),
    "marks": lambda marks: {as_text(level): f"probably {mark}" for level, mark in marks.items()},
    "marked_ranges": _marked_ranges,
    "readings": by_key("{} counts as"),
    "nd_is_zero": one("n.d. means", lambda zero: "not detected" if zero else "not determined"),
    "either_sign": one("either enantiomer will do"),
}
