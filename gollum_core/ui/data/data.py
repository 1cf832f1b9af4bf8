"""The goal, the columns' roles and the sheet behind them."""

from typing import get_args

import pandas as pd
import streamlit as st

from gollum_core.campaign.columns.parameters import Parameter, parameters_of
from gollum_core.campaign.edits.columns import set_numeric, set_role
from gollum_core.campaign.edits.goals import set_goal, set_result
from gollum_core.campaign.edits.setup import rename
from gollum_core.campaign.questions.asked import all_questions
from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.records.setup import Column, Role, Setup
from gollum_core.campaign.reports.data_checks import remarks
from gollum_core.campaign.roles.wording import about_column
from gollum_core.sheets.cells.amounts import holds_numbers
from gollum_core.ui.common import questions
from gollum_core.ui.common.paging import paged
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.text import say
from gollum_core.ui.planning.space import settings
from gollum_core.utils.wording import counted, listing, shortened

_ROWS_AT_ONCE = 30
_SETTINGS_AT_ONCE = 10


def columns(campaign: Opened) -> None:
    """All that stands behind the card."""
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
    name, result, direction = st.columns([2, 2, 1], vertical_alignment="bottom")
    name.text_input(
        "Campaign name",
        setup.name,
        max_chars=120,
        **campaign.saving("name", setup.name, "Renamed", rename),
    )
    results = setup.named("result")
    is_guess = bool(setup.goal_candidates) or setup.direction_is_guess
    result.selectbox(
        "Result to improve",
        results,
        None if setup.goal_candidates else results.index(setup.goal.result),
        help="Further goals, limits and a value to hit are on the Goals page.",
        **campaign.saving("result", (setup.goal, is_guess), "Changed the goal", set_result),
    )
    direction.segmented_control(
        "Goal",
        ["max", "min"],
        default=None if is_guess or setup.goal.direction == "target" else setup.goal.direction,
        required=True,
        disabled=bool(setup.goal_candidates),
        format_func={"max": "Maximise", "min": "Minimise"}.__getitem__,
        **campaign.saving(
            "direction",
            (setup.goal, is_guess),
            "Changed the goal",
            lambda state, value: set_goal(state, Goal(state.setup.goal.result, value)),
        ),
    )


def _settings(campaign: Opened) -> None:
    if not campaign.state.has_list():
        amounts = [each for each in parameters_of(campaign.state) if each.numeric]
        for parameter in paged(amounts, _SETTINGS_AT_ONCE, "settings"):
            settings(campaign, parameter)


def notes(campaign: Opened) -> None:
    with st.container():
        if found := remarks(campaign.state):
            say("\n".join(found), "warning")


def _roles(campaign: Opened) -> None:
    parameters = {parameter.name: parameter for parameter in parameters_of(campaign.state)}
    for index, column in paged(_in_order(campaign.state.setup), _ROWS_AT_ONCE, "columns"):
        with st.container(
            horizontal=True, vertical_alignment="center", key=f"column-{index}", wrap=False
        ):
            _role(campaign, index, column, parameters)


def _in_order(setup: Setup) -> list[tuple[int, Column]]:
    """Parameters and results first, and constants last.

    A column stays where it was when its role is changed, so that the list does not jump.
    """

    def rank(column: Column) -> tuple[int, bool]:
        first = column.former or column
        return get_args(Role).index(first.role), first.constant is not None

    return sorted(enumerate(setup.columns), key=lambda each: rank(each[1]))


def _role(campaign: Opened, index: int, column: Column, parameters: dict[str, Parameter]) -> None:
    st.selectbox(
        f"Role of column {index + 1}",
        get_args(Role),
        get_args(Role).index(column.role),
        label_visibility="collapsed",
        width=135,
        filter_mode=None,
        **campaign.saving(
            f"role-{index}",
            column.role,
            f"Changed the role of {column.name}",
            lambda state, role: set_role(state, column.name, role),
        ),
    )
    cells = list(
        dict.fromkeys(filter(None, (r.cells.get(column.name) for r in campaign.state.runs)))
    )
    about = about_column(column)
    if column.role == "parameter":
        known = dict.fromkeys(filter(None, map(parameters[column.name].level, cells)))
        about = f"{counted(len(known), 'value')}: {listing((shortened(c, 30) for c in known), 3)}"
    elif column.constant:
        about += f": {shortened(column.constant, 30)}"
    say(f"· {about}", lead=column.name)
    if column.role == "parameter" and (column.numeric or holds_numbers(column.name, cells)):
        st.checkbox(
            "Amounts",
            column.numeric,
            help="Untick if these numbers are only labels, such as ligand 1, 2 and 3.",
            **campaign.saving(
                f"numeric-{index}",
                column.numeric,
                f"Changed the kind of {column.name}",
                lambda state, numeric: set_numeric(state, column.name, numeric),
            ),
        )


def sheet(campaign: Opened) -> None:
    panel = st.expander("The sheet as it was read", on_change="rerun")
    if panel.open:
        rows = {run.sheet_row: run.cells for run in campaign.state.runs if run.sheet_row}
        panel.dataframe(pd.DataFrame(list(rows.values()), index=list(rows)), placeholder="")
