"""The parameters and their levels."""

from collections import Counter

import streamlit as st

from gollum_core.campaign.columns.parameters import Parameter, parameters_of
from gollum_core.campaign.columns.typed_levels import read_levels
from gollum_core.campaign.edits.parameters import (
    add_levels,
    add_parameter,
    partners,
    set_available,
    set_given,
    set_partner,
    set_price,
    set_settings,
    set_smiles,
)
from gollum_core.campaign.space.inferred_rules import active_ties
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.ui.common import widgets
from gollum_core.ui.common.paging import paged
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.text import say
from gollum_core.ui.planning import naming
from gollum_core.utils.wording import counted, listing, shortened

_LEVELS_AT_ONCE = 12
_LONGEST_SHOWN = 160
_MOST_TO_GIVE = 1_000
_HOW = "One a line, or with semicolons between. A SMILES goes after a tab, as pasted from Excel."


def levels(campaign: Opened) -> None:
    parameters = {parameter.name: parameter for parameter in parameters_of(campaign.state)}
    if not parameters:
        say("Add each thing that you vary as a parameter, with its levels.", "info")
        return
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        parameter = parameters[name := naming.chosen_parameter(campaign, list(parameters))]
        naming.parameter_menu(campaign, name)
    if len(parameter.choices) <= _MOST_TO_GIVE:
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            _given(campaign, parameter)
    if parameter.numeric and not campaign.state.has_list():
        settings(campaign, parameter)
    uses = Counter(
        parameter.level(r.cells.get(name, "")) for r in campaign.state.with_status("done")
    )
    added = set(map(parameter.level, campaign.state.setup.column(name).added))
    say("Untick a level that has run out. Its results still teach the model.", "quiet")
    for index, level in paged(
        list(enumerate(widgets.in_order(parameter.choices, parameter))),
        _LEVELS_AT_ONCE,
        f"levels {name}",
    ):
        with widgets.row(f"level-{index}"):
            _level(campaign, parameter, index, level, uses[level])
        if level in added:
            for partner in partners(campaign.state, name):
                with widgets.row():
                    _partner(campaign, parameter, level, partner)
    key = campaign.form_key(f"more levels {name}")
    with st.form(key, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        how = _HOW
        if parameter.numeric:
            how = f"{_unit_of(parameter)} Such as 1; 2.5; 5 or 20 to 80 by 20".strip()
        st.text_area("Add levels", key=f"{key} text", height=68, placeholder=how)
        st.form_submit_button("Add them", on_click=_add_levels, args=(campaign, name, key))


def settings(campaign: Opened, parameter: Parameter) -> None:
    column = campaign.state.setup.column(parameter.name)
    tied = active_ties(campaign.state, parameters_of(campaign.state))
    if any(tie.mixture and tie.mixture.rule.parameters[-1] == column.name for tie in tied):
        say("makes up a sum, so its values follow from the others.", lead=column.name)
        return
    shown = "; ".join(write_number(parameter.number(level) or 0) for level in parameter.choices)
    measured = "holds measured values. The model learns from those, and suggests from:"
    say(measured if parameter.measured else "is suggested from:", lead=column.name)
    with widgets.row():
        st.text_input(
            "Values to suggest from",
            shown,
            label_visibility="collapsed",
            **campaign.saving(
                f"settings-{hash(column.name)}",
                shown,
                f"Changed the settings of {column.name}",
                lambda state, text: set_settings(state, column.name, text),
            ),
        )
        if parameter.measured_in:
            say(parameter.measured_in, "label")
    if withdrawn := [level for level in parameter.choices if level in parameter.withdrawn]:
        say(f"Withdrawn, so not suggested: {listing(withdrawn, 12)}.", "quiet")


def _unit_of(parameter: Parameter) -> str:
    return f"In {parameter.measured_in}, or with another unit." if parameter.measured_in else ""


def _partner(campaign: Opened, parameter: Parameter, level: str, partner: str) -> None:
    cell = parameter.followers[partner].get(level, "")
    say(f"↳ its {partner}", "label")
    st.text_input(
        "What goes with the new level",
        cell,
        label_visibility="collapsed",
        **campaign.saving(
            f"partner-{hash((partner, level))}",
            cell,
            f"Changed the {partner} of {level}",
            lambda state, text: set_partner(state, partner, level, text),
        ),
    )


def _add_levels(campaign: Opened, name: str, key: str) -> None:
    text = st.session_state[f"{key} text"]
    campaign.submit(f"Added to {name}", lambda s: add_levels(s, name, read_levels(text)))


def _given(campaign: Opened, parameter: Parameter) -> None:
    options = list(dict.fromkeys(filter(None, [*parameter.choices, parameter.given])))
    st.selectbox(
        "Given, not chosen: suggest only for",
        options,
        options.index(parameter.given) if parameter.given else None,
        widgets.labels(options),
        placeholder="any level",
        help="For a substrate, say. The model still learns from the runs with other levels.",
        **campaign.saving(
            f"given-{hash(parameter.name)}",
            parameter.given,
            f"Changed the given {parameter.name}",
            lambda state, level: set_given(state, parameter.name, level),
        ),
    )
    if parameter.given:
        event = f"Let the model choose {parameter.name}"
        widgets.action(campaign, "Any level", event, set_given, parameter.name, None)


def _level(campaign: Opened, parameter: Parameter, index: int, level: str, results: int) -> None:
    name, available = parameter.name, level not in parameter.withdrawn
    about, short = hash((name, level)), shortened(level, 40)
    st.checkbox(
        f"Level {index + 1} is available",
        available,
        label_visibility="collapsed",
        **campaign.saving(
            f"available-{about}",
            available,
            f"{'Withdrew' if available else 'Brought back'} {short}",
            lambda state, value: set_available(state, name, level, value),
        ),
    )
    with st.container():
        shown = shortened(level, _LONGEST_SHOWN) or "(blank)"
        if parameter.numeric and not parameter.unit and level not in parameter.words:
            shown = f"{shown} {parameter.measured_in}".strip()
        say(f"· {counted(results, 'result') if results else 'untried, so uncertain'}", lead=shown)
    if not parameter.numeric:
        smiles = parameter.smiles.get(level, "")
        st.text_input(
            f"SMILES of level {index + 1}",
            smiles,
            placeholder="SMILES, optional",
            width=170,
            label_visibility="collapsed",
            **campaign.saving(
                f"smiles-{about}",
                smiles,
                f"Changed the SMILES of {short}",
                lambda state, text: set_smiles(state, name, level, text),
            ),
        )
    widgets.number(
        campaign,
        f"Price of level {index + 1}",
        parameter.prices.get(level),
        f"Changed the price of {short}",
        lambda state, price: set_price(state, name, level, price),
        about=about,
        placeholder="price a run",
    )
    naming.level_menu(campaign, parameter, level)


def new_parameter(campaign: Opened) -> None:
    key = campaign.form_key("new parameter")

    def add() -> None:
        name, text = (st.session_state[f"{key} {part}"] for part in ("name", "levels"))
        so_far = st.session_state.get(f"{key} so far", "")
        campaign.submit(
            f"Added the parameter {name}",
            lambda state: add_parameter(state, name, read_levels(text), so_far),
        )

    with (
        st.expander("Add a parameter", expanded=not campaign.state.runs),
        st.form(key, border=False),
    ):
        st.text_input(
            "Its name", key=f"{key} name", placeholder="ligand, or temperature (°C)", max_chars=120
        )
        st.text_area(
            "Its levels", key=f"{key} levels", placeholder=f"{_HOW} Or a range: 20 to 80 by 20"
        )
        if campaign.state.made():
            st.text_input("The level that all runs so far had", key=f"{key} so far")
        st.form_submit_button("Add the parameter", on_click=add)
