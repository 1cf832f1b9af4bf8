"""The Amounts part of the Plate page: what goes into a vial, beside a preview of one."""

from typing import Any

import streamlit as st

from gollum_core.campaign.edits import dosing
from gollum_core.campaign.state import State
from gollum_core.campaign.weighing import units
from gollum_core.campaign.weighing.doses import with_other_doses
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.ui.common.saving import Field, edit_button
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.widgets import row, say
from gollum_core.ui.plate import bottles, dose_rows, vial_preview
from gollum_core.utils.grouping import grouped
from gollum_core.utils.paths import app_folder

_MOST_PLATES = 3


def amounts(campaign: Opened) -> None:
    st.html(app_folder() / "assets" / "amounts.css")
    reagent = bottles.opened(campaign)
    left, right = st.columns([3, 1] if reagent else [3, 2], gap="medium")
    with left:
        if reagent:
            bottles.bottles(campaign, reagent)
        else:
            _contents(campaign)
    with right:
        vial_preview.preview(campaign.state)
    with st.container():
        vial_preview.plate_tables(campaign.state)


def _contents(campaign: Opened) -> None:
    with row():
        _scale(campaign)
        _concentration(campaign)
    with st.container():
        _from_the_conditions(campaign)
        _started_plates(campaign)
    with st.container(key="dose-rows"):
        dose_rows.dose_rows(campaign)
    with row():
        _adding(campaign)
        _limits(campaign)


def _set_in_vial(state: State, field: str, value: Any) -> State:
    return dosing.change_vial(state, **{field: value})


def _scale(campaign: Opened) -> None:
    setup = campaign.state.setup
    say("Scale of one run", "label")
    scale = Field(campaign, setup.millimoles, "Changed the scale", dosing.set_scale)
    scale.amount(
        "Scale in mmol", unit="mmol", placeholder="by run" if setup.vial.scale_from else ""
    )


def _concentration(campaign: Opened) -> None:
    state, vial = campaign.state, campaign.state.setup.vial
    event = "Changed the concentration"
    names = [c.name for c in state.setup.columns if units.gives_volume(state, c)]
    say("Concentration", "label")
    if names or vial.volume_from:
        sources = dose_rows.sources(names, vial.volume_from)
        field = Field(campaign, vial.volume_from, event, _set_in_vial, "volume_from")
        field.menu("Where the concentration is from", sources, sources.__getitem__, bare=True)
    if not vial.volume_from:
        field = Field(campaign, vial.molarity, event, _set_in_vial, "molarity")
        field.amount("Concentration in mol/L", unit="M", placeholder="mol/L")


def _from_the_conditions(campaign: Opened) -> None:
    setup = campaign.state.setup
    if dosing.prefill(campaign.state).setup != setup:
        event = "Filled in the amounts from the conditions"
        hint = "Adds the reagents, solvents and amounts that the conditions name. Yours stay."
        edit_button(campaign, "Fill in from the conditions", event, dosing.prefill, help=hint)


def _started_plates(campaign: Opened) -> None:
    plates = grouped((run.plate or 0, run) for run in with_other_doses(campaign.state))
    for number in sorted(plates, reverse=True)[:_MOST_PLATES]:
        what = f"plate {number}" if number else "the runs without a plate"
        had = "with other" if any(run.doses for run in plates[number]) else "without"
        label = f"Use these for {what}" if number else "Use these"
        ids = frozenset(run.id for run in plates[number])
        with row():
            say(f"You started {what} {had} amounts.", "info")
            event = f"Changed the amounts of {what}"
            edit_button(campaign, label, event, dosing.use_present_amounts, ids)


def _adding(campaign: Opened) -> None:
    setup = campaign.state.setup
    names = [name for name, each in campaign.parameters.items() if not each.numeric]
    names += [name for name, cell in setup.constants().items() if cell and not read_quantity(cell)]
    dosed = (*(r.name for r in setup.reagents), *(s.name for s in setup.vial.solvents))
    others = [name for name in names if name not in dosed]
    for what, edit in (("reagent", dosing.add_as_stated), ("solvent", _add_solvent)):
        field = Field(campaign, None, f"Added a {what}", edit, depends_on=dosed)
        hint = f"Add a {what}, or type one"
        field.menu(f"Add a {what}", others, bare=True, placeholder=hint, accept_new_options=True)


def _add_solvent(state: State, name: str) -> State:
    return dosing.add_solvent(state, name)


def _limits(campaign: Opened) -> None:
    vial = campaign.state.setup.vial
    popover = st.popover("Small amounts", type="tertiary", key="small amounts", on_change="rerun")
    if not popover.open:
        return
    with popover, st.container(width=340):
        say("Less than you can weigh or pipette is dosed from a stock.", "quiet")
        for label, name, unit in (
            ("Least to weigh", "smallest_mass", "mg"),
            ("Least to pipette", "smallest_volume", "µL"),
            ("Stock to spare", "overage", "%"),
        ):
            with row():
                say(label)
                event = f"Changed the {label.lower()}"
                Field(campaign, getattr(vial, name), event, _set_in_vial, name).amount(
                    label, unit=unit
                )
        with row():
            say(label := "Solvent to evaporate")
            event = "Changed the solvent to evaporate"
            field = Field(campaign, vial.carrier, event, _set_in_vial, "carrier")
            field.box(st.text_input, label, bare=True, width=110)
