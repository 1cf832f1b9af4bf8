"""The parameters and their levels."""

from collections import Counter
from collections.abc import Sequence

import streamlit as st

from gollum_core.campaign.edits.parameters import (
    add_levels,
    add_parameter,
    partners,
    set_available,
    set_given,
    set_partner,
    set_price,
)
from gollum_core.campaign.edits.starters.catalogue import starter_notes
from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.levels.typed_levels import read_levels
from gollum_core.campaign.state import State
from gollum_core.ui.common.saving import Field, edit_button
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.widgets import in_order, labelled_row, labels, paged, row, say
from gollum_core.ui.space import amounts, marks, rename_menus
from gollum_core.utils.wording import counted, shortened

_LEVELS_AT_ONCE = 12
_LONGEST_SHOWN = 160
_MOST_TO_GIVE = 1_000
_HOW = "One a line, or with semicolons between. A SMILES goes after a tab, as pasted from Excel."


def levels(campaign: Opened) -> None:
    if not campaign.parameters:
        say("Add each thing that you vary as a parameter, with its levels.", "info")
        return
    with labelled_row(wrap=False):
        name = rename_menus.chosen_parameter(campaign)
        rename_menus.parameter_menu(campaign, name)
    parameter = campaign.parameters[name]
    if parameter.span:
        _range(campaign, parameter)
        return
    if len(parameter.choices) <= _MOST_TO_GIVE:
        with labelled_row(wrap=False):
            _given(campaign, parameter)
    if parameter.numeric and not campaign.state.has_list():
        amounts.values_to_suggest(campaign, parameter)
    say("Untick a level that has run out. Its results still teach the model.", "quiet")
    _rows(campaign, parameter, in_order(parameter.choices, parameter))
    _new_levels(campaign, parameter)


def _range(campaign: Opened, parameter: Parameter) -> None:
    """Of its settings, only those that the chemist has said something about get a row."""
    name, column = parameter.name, campaign.state.setup.column(parameter.name)
    amounts.values_to_suggest(campaign, parameter)
    with row():
        say("Given, not chosen: suggest only for", "label")

        def give(state: State, level: str | None) -> State:
            return set_given(state, name, level)

        event = f"Changed the given {name}"
        amounts.setting_box(
            campaign, parameter, parameter.given, event, give, "Given amount", "any"
        )
    amounts.end_prices(campaign, parameter)
    ends = {parameter.choices[0], parameter.choices[-1]}
    priced = set(map(parameter.level, column.prices)) - ends
    treated = priced | parameter.withdrawn | set(map(parameter.level, column.marks))
    _rows(campaign, parameter, [level for level in parameter.levels if level in treated])


def _rows(campaign: Opened, parameter: Parameter, shown: Sequence[str]) -> None:
    name, done = parameter.name, campaign.state.with_status("done")
    uses = Counter(parameter.level(run.cells.get(name, "")) for run in done)
    added = set(map(parameter.level, campaign.state.setup.column(name).added))
    for index, level in paged(list(enumerate(shown)), _LEVELS_AT_ONCE, f"levels {name}"):
        with row(f"level-{index}"):
            _level(campaign, parameter, index, level, uses[level])
        if level in added:
            for partner in partners(campaign.state, name):
                with row():
                    _partner(campaign, parameter, level, partner)


def _new_levels(campaign: Opened, parameter: Parameter) -> None:
    name = parameter.name
    key = campaign.form_key(f"more levels {name}")

    def add() -> None:
        text = st.session_state[f"{key} text"]
        campaign.submit(f"Added to {name}", lambda s: add_levels(s, name, read_levels(text)))

    how = "Such as 1; 2.5; 5 or 20 to 80 by 20" if parameter.numeric else _HOW
    if parameter.numeric and parameter.measured_in:
        how = f"In {parameter.measured_in}, or with another unit. {how}"
    with st.form(key, border=False), labelled_row():
        st.text_area("Add levels", key=f"{key} text", height=68, placeholder=how)
        st.form_submit_button("Add them", on_click=add)


def _partner(campaign: Opened, parameter: Parameter, level: str, partner: str) -> None:
    cell = parameter.followers[partner].get(level, "")
    say(f"↳ its {partner}", "label")
    field = Field(campaign, cell, f"Changed the {partner} of {level}", set_partner, partner, level)
    field.box(st.text_input, "What goes with the new level", bare=True)


def _given(campaign: Opened, parameter: Parameter) -> None:
    name = parameter.name
    options = list(dict.fromkeys(filter(None, [*parameter.choices, parameter.given])))
    Field(campaign, parameter.given, f"Changed the given {name}", set_given, name).menu(
        "Given, not chosen: suggest only for",
        options,
        labels(options),
        placeholder="any level",
        help="For a substrate, say. The model still learns from the runs with other levels.",
    )
    if parameter.given:
        edit_button(campaign, "Any level", f"Let the model choose {name}", set_given, name, None)


def _level(campaign: Opened, parameter: Parameter, index: int, level: str, results: int) -> None:
    name, short = parameter.name, shortened(level, 40)
    available = level not in parameter.withdrawn
    event = f"Withdrew {short}" if available else f"Brought back {short}"
    tick = Field(campaign, available, event, set_available, name, level)
    tick.box(st.checkbox, f"Level {index + 1} is available", bare=True)
    with st.container():
        shown = amounts.with_unit(parameter, shortened(level, _LONGEST_SHOWN) or "(blank)")
        say(f"· {counted(results, 'result') if results else 'untried, so uncertain'}", lead=shown)
    marks.level_menu(campaign, parameter, index, level)
    event = f"Changed the price of {short}"
    price = Field(campaign, parameter.prices.get(level), event, set_price, name, level)
    price.amount(f"Price of level {index + 1}", placeholder="price a run")
    if not parameter.span:
        rename_menus.level_menu(campaign, parameter, level)


def new_parameter(campaign: Opened) -> None:
    key = campaign.form_key("new parameter")

    def add() -> None:
        name, text = (st.session_state[f"{key} {part}"] for part in ("name", "levels"))
        so_far = st.session_state.get(f"{key} so far", "")
        campaign.submit(
            f"Added the parameter {name}",
            lambda state: add_parameter(state, name, read_levels(text), so_far),
        )

    is_from_nothing = not campaign.state.runs and not starter_notes(campaign.state.setup)
    with (
        st.expander("Add a parameter", expanded=is_from_nothing),
        st.form(key, border=False),
    ):
        st.text_input(
            "Its name", key=f"{key} name", placeholder="ligand, or temperature (°C)", max_chars=120
        )
        st.text_area(
            "Its levels",
            key=f"{key} levels",
            placeholder=f"{_HOW} Or a range, 20 to 80, or a grid, 20 to 80 by 20.",
        )
        if campaign.state.made():
            st.text_input("The level that all runs so far had", key=f"{key} so far")
        st.form_submit_button("Add the parameter", on_click=add)
