"""“Check the columns”: the campaign's name and goal, each column's role, and the answers given."""

from typing import get_args

import streamlit as st

from gollum_core.campaign.edits.columns import set_numeric, set_role
from gollum_core.campaign.edits.goals import set_direction, set_result
from gollum_core.campaign.edits.setup import rename
from gollum_core.campaign.questions.asked import all_questions
from gollum_core.campaign.records.setup import Column, Role, Setup
from gollum_core.campaign.reports.summary import about_column
from gollum_core.sheets.cells.amounts import holds_numbers
from gollum_core.ui.common import questions
from gollum_core.ui.common.saving import Field
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.widgets import paged, row, say
from gollum_core.ui.space.amounts import values_to_suggest
from gollum_core.utils.wording import counted, listing, shortened

_ROWS_AT_ONCE = 30
_SETTINGS_AT_ONCE = 10


def columns(campaign: Opened) -> None:
    _goal(campaign)
    left, right = st.columns([3, 2], gap="large")
    with left:
        say(
            "Parameters are what you choose, results are what you measure, and a structure is a "
            "parameter's SMILES. The model does not see what is ignored.",
            "quiet",
        )
        _roles(campaign)
    with right:
        answered = [each for each in all_questions(campaign.state) if each.answer is not None]
        questions.ask(campaign, answered, len(answered))
        _settings(campaign)


def _goal(campaign: Opened) -> None:
    setup = campaign.state.setup
    goal, undecided = setup.goal, bool(setup.goal_candidates)
    is_guess = undecided or setup.direction_is_guess
    left, middle, right = st.columns([2, 2, 1], vertical_alignment="bottom")
    name = Field(campaign, setup.name, "Renamed", rename)
    name.box(left.text_input, "Campaign name", max_chars=120)
    event = "Changed the goal"
    chosen = None if undecided else goal.result
    with middle:
        about = "Further goals, limits and a value to hit are on the Goals page."
        result = Field(campaign, chosen, event, set_result, depends_on=(goal, is_guess))
        result.menu("Result to improve", setup.named("result"), help=about)
    Field(campaign, (goal, is_guess), event, set_direction).show(
        right.segmented_control,
        "Goal",
        options=["max", "min"],
        default=None if is_guess or goal.direction == "target" else goal.direction,
        required=True,
        disabled=undecided,
        format_func={"max": "Maximise", "min": "Minimise"}.__getitem__,
    )


def _settings(campaign: Opened) -> None:
    if not campaign.state.has_list():
        amounts = [each for each in campaign.parameters.values() if each.numeric]
        for parameter in paged(amounts, _SETTINGS_AT_ONCE, "settings"):
            values_to_suggest(campaign, parameter)


def _roles(campaign: Opened) -> None:
    for index, column in paged(_in_order(campaign.state.setup), _ROWS_AT_ONCE, "columns"):
        with row(f"column-{index}"):
            _role(campaign, index, column)


def _in_order(setup: Setup) -> list[tuple[int, Column]]:
    """Parameters and results first, and constants last.

    A column stays where it was when its role is changed, so that the list does not jump.
    """

    def rank(column: Column) -> tuple[int, bool]:
        first = column.former or column
        return get_args(Role).index(first.role), first.constant is not None

    return sorted(enumerate(setup.columns), key=lambda each: rank(each[1]))


def _role(campaign: Opened, index: int, column: Column) -> None:
    name = column.name
    role = Field(campaign, column.role, f"Changed the role of {name}", set_role, name)
    role.menu(f"Role of column {index + 1}", get_args(Role), bare=True, width=135, filter_mode=None)
    if column.role != "parameter":
        constant = f": {shortened(column.constant, 30)}" if column.constant else ""
        say(f"· {about_column(column)}{constant}", lead=name)
        return
    cells = list(dict.fromkeys(filter(None, (run.cells.get(name) for run in campaign.state.runs))))
    known = dict.fromkeys(filter(None, map(campaign.parameters[name].level, cells)))
    some = listing((shortened(level, 30) for level in known), 3)
    say(f"· {counted(len(known), 'value')}: {some}", lead=name)
    if column.numeric or holds_numbers(name, cells):
        about = "Untick if these numbers are only labels, such as ligand 1, 2 and 3."
        numeric = Field(campaign, column.numeric, f"Changed the kind of {name}", set_numeric, name)
        numeric.box(st.checkbox, "Amounts", help=about)
