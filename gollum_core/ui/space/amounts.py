"""What a parameter's amounts are suggested from: a grid, or a range with its finest step."""

from collections.abc import Callable

import streamlit as st

from gollum_core.campaign.edits.parameters import set_continuous, set_price, set_settings, set_step
from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.records.setup import Span
from gollum_core.campaign.space.inferred_rules import made_up_by_others
from gollum_core.campaign.state import State
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.ui.common.saving import Field
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.widgets import row, say
from gollum_core.utils.wording import counted, listing

_ABOUT_RANGES = "Ticked, any amount between two ends is suggested. Unticked, only the listed ones."


def values_to_suggest(campaign: Opened, parameter: Parameter) -> None:
    name, span = parameter.name, parameter.span
    if name in made_up_by_others(campaign.state):
        say("makes up a sum, so its values follow from the others.", lead=name)
        return
    if span:
        shown = f"{write_number(span.lowest)} to {write_number(span.highest)}"
        say("is suggested anywhere from:", lead=name)
    else:
        shown = "; ".join(write_number(parameter.number(level) or 0) for level in parameter.choices)
        measured = "holds measured values. The model learns from those, and suggests from:"
        say(measured if parameter.measured else "is suggested from:", lead=name)
    with row():
        values = Field(campaign, shown, f"Changed the settings of {name}", set_settings, name)
        values.box(st.text_input, "Values to suggest from", bare=True)
        if parameter.measured_in:
            say(parameter.measured_in, "label")
        event = f"Made a {'grid' if span else 'range'} of {name}"
        kind = Field(campaign, bool(span), event, set_continuous, name)
        kind.box(st.checkbox, "Range", help=_ABOUT_RANGES)
    with st.container():
        if span:
            _step(campaign, parameter, span)
        if withdrawn := [level for level in parameter.choices if level in parameter.withdrawn]:
            say(f"Withdrawn, so not suggested: {listing(withdrawn, 12)}.", "quiet")


def _step(campaign: Opened, parameter: Parameter, span: Span) -> None:
    name = parameter.name
    with row():
        say("The finest step that you can set:", "label")
        step = Field(campaign, span.step, f"Changed the finest step of {name}", set_step, name)
        step.amount("Finest step", unit=parameter.measured_in)
    if span.digits:
        say(f"It spans decades, so settings have {span.digits} significant digits.", "quiet")
    done = campaign.state.with_status("done")
    numbers = (parameter.number(parameter.level(run.cells.get(name, ""))) for run in done)
    # A measured 0.49 was a try at 0.5.
    low, high = span.lowest - 0.01 * span.width, span.highest + 0.01 * span.width
    if outside := sum(number is not None and not low <= number <= high for number in numbers):
        say(f"The model still learns from {counted(outside, 'result')} outside it.", "quiet")


def end_prices(campaign: Opened, parameter: Parameter) -> None:
    """Those of the amounts between the ends follow."""
    name = parameter.name
    with row():
        say("Price a run", "label")
        for which, level in (("lowest", parameter.choices[0]), ("highest", parameter.choices[-1])):
            say(f"at {with_unit(parameter, level)}", "label")
            event = f"Changed the price of {name} {level}"
            price = Field(campaign, parameter.prices.get(level), event, set_price, name, level)
            price.amount(f"Price at the {which} amount", placeholder="none")


def with_unit(parameter: Parameter, level: str) -> str:
    is_bare = parameter.numeric and not parameter.unit and level not in parameter.words
    return f"{level} {parameter.measured_in}".strip() if is_bare else level


def setting_box(
    campaign: Opened,
    parameter: Parameter,
    level: str | None,
    event: str,
    edit: Callable[[State, str | None], State],
    label: str,
    blank: str,
) -> None:
    """In place of a menu of levels, for a range. Left empty, it means what `blank` says."""

    def save(state: State, name: str, amount: float | None) -> State:
        return edit(state, None if amount is None else state.parameter(name).level_at(amount))

    field = Field(campaign, parameter.number(level or ""), event, save, parameter.name)
    field.amount(label, unit=parameter.measured_in, placeholder=blank)
