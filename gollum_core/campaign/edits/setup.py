"""Changes to the campaign as a whole, such as its name and its template."""

from dataclasses import replace

from gollum_core.campaign.columns.template import parse_template
from gollum_core.campaign.records.setup import BlankRows
from gollum_core.campaign.records.state import State
from gollum_core.errors import InputError
from gollum_core.sheets.table import tidy


def rename(state: State, name: str) -> State:
    if not tidy(name):
        raise InputError("A campaign needs a name.")
    return state.with_setup(name=tidy(name))


def set_deleted(state: State, deleted: bool) -> State:
    return state.with_setup(deleted=deleted)


def set_blank_rows(state: State, meaning: BlankRows) -> State:
    return state.with_setup(blank_rows=meaning)


def set_template(state: State, text: str | None) -> State:
    setup = replace(state.setup, template=text)
    parse_template(setup)
    return replace(state, setup=setup)
