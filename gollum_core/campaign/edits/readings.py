"""The result cells that are not plainly numbers, and having one count as something else."""

from dataclasses import replace

from gollum_core.campaign.columns.results.numbers import read_results, rule_of
from gollum_core.campaign.columns.results.unclear import Enantiomer
from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.state import State
from gollum_core.errors import InputError
from gollum_core.sheets.table import tidy


def set_reading(state: State, result: str, typed: str, text: str) -> State:
    """Have a text count as a number, as `lost` or as `pending`. A blank goes back to the rule."""
    readings = dict(state.setup.column(result).readings)
    text = tidy(text)
    word = text.lower()
    if not text:
        readings.pop(typed, None)
    elif word in ("lost", "pending"):
        readings[typed] = "lost" if word == "lost" else "pending"
    else:
        rule = rule_of(state, result)
        plain = replace(rule.column, readings={})
        value = replace(rule, column=plain, mainly_ratios=False).signed(text)
        if value is None:
            raise InputError(f"“{text}” is not a number. Type one, or “lost”, or “pending”.")
        readings[typed] = value
    return read_results(state.with_column(result, readings=readings), [result])


def set_nd(state: State, result: str, is_zero: bool) -> State:
    return read_results(state.with_column(result, nd_is_zero=is_zero), [result])


def set_enantiomer(state: State, result: str, wanted: Enantiomer) -> State:
    aim = Goal(result, "min" if wanted == "negative" else "max")
    main, *others = (
        aim if g.result == result and g.target is None else g for g in state.setup.goals()
    )
    state = state.with_setup(goal=main, trade_offs=tuple(others))
    return read_results(state.with_column(result, either_sign=wanted == "either"), [result])
