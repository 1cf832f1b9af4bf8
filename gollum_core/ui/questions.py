"""What only the chemist can say about a sheet, and has to before the first fit."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from gollum_core.campaign import edits, readings
from gollum_core.campaign.checks import places
from gollum_core.campaign.records import State
from gollum_core.errors import counted
from gollum_core.ui.session import Opened
from gollum_core.ui.text import say

_BLANK_ROWS = {
    "candidates": "Candidates: suggest only from these rows",
    "running": "Under way: I am running these, so suggest others",
}
_ND = {True: "Not detected: count it as 0", False: "Not determined: leave those runs out"}
_ENANTIOMERS = {
    "either": "Yes, either will do",
    "positive": "No, I need the first, or positive, one",
    "negative": "No, I need the second, or negative, one",
}


def unanswered(state: State) -> bool:
    return (
        state.needs_blank_rows_answer()
        or readings.needs_nd_answer(state)
        or readings.needs_enantiomer_answer(state)
    )


def ask(campaign: Opened) -> None:
    state = campaign.state
    result = state.setup.goal.result
    if rows := state.blank_rows():
        question = f"The sheet has {counted(len(rows), 'row')} without a result. What are they?"
        answer = state.setup.blank_rows
        _choice(campaign, question, _BLANK_ROWS, answer, "blank rows are", edits.set_blank_rows)
    if runs := readings.nd_runs(state, result):
        _choice(
            campaign,
            f"“{result}” reads “n.d.” in {places(runs)}. What does that mean?",
            _ND,
            state.setup.column(result).nd_is_zero,
            "“n.d.” means",
            lambda state, is_zero: readings.set_nd(state, result, is_zero),
        )
    if runs := readings.other_enantiomer_runs(state):
        _choice(
            campaign,
            f"“{result}” favours the other enantiomer in {places(runs)}. Will either one do?",
            _ENANTIOMERS,
            readings.enantiomer_of(state),
            "the wanted enantiomer is",
            readings.set_enantiomer,
        )


def _choice(
    campaign: Opened,
    question: str,
    options: Mapping[Any, str],
    answer: object,
    topic: str,
    edit: Callable[[State, Any], State],
) -> None:
    # A widget's own label would read the column's name as Markdown.
    say("", lead=question)
    st.radio(
        f"What {topic}",
        list(options),
        None if answer is None else list(options).index(answer),
        format_func=options.__getitem__,
        label_visibility="collapsed",
        **campaign.saving(topic, answer, f"Said what {topic}", edit),
    )
