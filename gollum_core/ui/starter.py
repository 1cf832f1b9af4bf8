"""The page on which a starter gets its substrates and its scale."""

import html

import streamlit as st

from gollum_core.campaign.edits.starters.campaigns import started_from, starter_campaign
from gollum_core.campaign.edits.starters.catalogue import (
    ABOUT_MARKS,
    DISCLAIMER,
    STARTERS,
    USUAL_SCALE,
    VIALS,
    Starter,
    Substrate,
    Varied,
)
from gollum_core.campaign.edits.starters.substrates import Given, doubts, identify
from gollum_core.campaign.records.identity import Identity
from gollum_core.chemistry.structures import picture
from gollum_core.errors import GollumError
from gollum_core.sheets.cells.amounts import read_amount
from gollum_core.ui.campaigns import REACTION, add_once
from gollum_core.ui.common.session import go_to, lab
from gollum_core.ui.common.widgets import labelled_row, row, say, showing_errors
from gollum_core.utils.wording import listing, shortened


def chosen() -> Starter:
    """The starter that the address names, or else the first."""
    return STARTERS.get(st.query_params.get(REACTION, ""), next(iter(STARTERS.values())))


def form(starter: Starter) -> None:
    own = _own_substances()
    substrates = tuple(_substrate(each, own) for each in starter.substrates)
    with labelled_row():
        first = starter.substrates[0].name
        scale = st.text_input(f"Scale (mmol of {first})", str(USUAL_SCALE), max_chars=20, width=190)
        name = st.text_input("Name of the campaign", placeholder=starter.title, max_chars=120)
    if st.button("Start the campaign", type="primary"):
        with showing_errors():
            millimoles = read_amount(scale, "mmol")
            state = starter_campaign(starter, substrates, millimoles, name, own)
            event = started_from(starter)
            go_to("next", add_once((event, substrates, scale, name), lambda: state, event))


def _own_substances() -> dict[str, Identity]:
    """The Reagents page reports a damaged file."""
    try:
        return dict(lab().reagents.read().substances)
    except GollumError:
        return {}


def _substrate(substrate: Substrate, own: dict[str, Identity]) -> Given:
    with labelled_row(wrap=False):
        text = st.text_input(
            f"{substrate.name.capitalize()}: SMILES or name",
            placeholder=f"such as {substrate.example}",
        )
        mass = st.text_input(
            f"Molar mass of the {substrate.name}",
            placeholder="g/mol, if it is not found",
            width=210,
        )
    given = Given(text, mass)
    # Its height is fixed, so that nothing moves away from under a click.
    with st.container(height=110, border=False), showing_errors():
        if text.strip():
            _show_match(substrate, identify(substrate, given, own))
    return given


def _show_match(substrate: Substrate, identity: Identity) -> None:
    with row():
        if drawing := picture(identity.smiles, 220):
            about = html.escape(f"Structure of the {substrate.name}")
            st.html(f'<img class="substrate" src="{drawing}" alt="{about}">', width="content")
        with st.container(gap=None):
            liquid = f", a liquid of {identity.density:g} g/mL" if identity.density else ""
            name = "" if identity.name == identity.smiles else shortened(identity.name, 60)
            say(f"{identity.molar_mass:.2f} g/mol{liquid}", lead=name)
            if found := doubts(substrate, identity):
                say(" ".join(found), "warning")


def contents(starter: Starter) -> None:
    say(DISCLAIMER, "info")
    for substrate in starter.substrates:
        say(f"{substrate.equivalents:g} equiv", "line", lead=f"{substrate.name}:")
    for varied in starter.parameters:
        signs = dict.fromkeys(varied.good, " ▲") | dict.fromkeys(varied.poor, " ▼")
        levels = " · ".join(level + signs.get(level, "") for level in varied.levels)
        # A range's marks are on amounts within it.
        levels += "".join(f", near {at}{signs[at]}" for at in signs if at not in varied.levels)
        say(levels, "line", lead=f"{_heading(varied, starter)}:")
    for rule in starter.exclusions:
        say(f"{rule.describe()}.", "line", lead="rule:")
    say(f"{VIALS} vials, with one {listing(starter.shared)}.", "line", lead="plate:")
    say(f"▲ is marked as probably good, and ▼ as probably poor. {ABOUT_MARKS}", "quiet")
    say(starter.advice, "quiet")
    say("Once the campaign is started, you can change all this under “Set up”.", "quiet")


def _heading(varied: Varied, starter: Starter) -> str:
    if varied.name == "solvent":
        return f"solvent, to {starter.molarity:g} M"
    return f"{varied.name}, {varied.amount:g} {varied.unit}" if varied.amount else varied.name
