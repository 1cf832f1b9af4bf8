"""What only the chemist can say about a sheet, and has to before the first fit."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from gollum_core.campaign import edits, readings, ties
from gollum_core.campaign.checks import places
from gollum_core.campaign.parameters import parameters_of
from gollum_core.campaign.records import State
from gollum_core.errors import counted
from gollum_core.ui.session import Opened
from gollum_core.ui.text import say

_BLANK_ROWS = {
    "candidates": "Candidates: suggest only from these rows",
    "running": "Under way: I am running these, so suggest others",
}
_ND = {True: "Not detected: count it as 0", False: "Not determined: leave those runs out"}
_PAIRINGS = {True: "No, leave them out", False: "Yes, suggest them too"}
_ENANTIOMERS = {
    "either": "Yes, either will do",
    "positive": "No, I need the first, or positive, one",
    "negative": "No, I need the second, or negative, one",
}


def unanswered(state: State) -> bool:
    return bool(
        state.needs_blank_rows_answer()
        or readings.unsettled_nds(state)
        or readings.unsettled_enantiomers(state)
        or ties.open_questions(state, parameters_of(state))
    )


def ask(campaign: Opened) -> None:
    state = campaign.state
    if rows := state.blank_rows():
        question = f"The sheet has {counted(len(rows), 'row')} without a result. What are they?"
        answer = state.setup.blank_rows
        _choice(campaign, question, _BLANK_ROWS, answer, "blank rows are", edits.set_blank_rows)
    for result in state.setup.measured_aims():
        _about_result(campaign, result)
    for tie in ties.ties_of(state, parameters_of(state)):
        if tie.is_question:
            _about_pairings(campaign, tie)


def _about_result(campaign: Opened, result: str) -> None:
    state = campaign.state
    if runs := readings.nd_runs(state, result):
        _choice(
            campaign,
            f"“{result}” reads “n.d.” in {places(runs)}. What does that mean?",
            _ND,
            state.setup.column(result).nd_is_zero,
            "“n.d.” means",
            lambda state, is_zero: readings.set_nd(state, result, is_zero),
        )
    if runs := readings.other_enantiomer_runs(state, result):
        _choice(
            campaign,
            f"“{result}” favours the other enantiomer in {places(runs)}. Will either one do?",
            _ENANTIOMERS,
            readings.enantiomer_of(state, result),
            "the wanted enantiomer is",
            lambda state, wanted: readings.set_enantiomer(state, result, wanted),
        )


def _about_pairings(campaign: Opened, tie: ties.Tie) -> None:
    _choice(
        campaign,
        f"{tie.text} Can they be run?",
        _PAIRINGS,
        campaign.state.setup.kept_ties.get(tie.key),
        "absent pairings are",
        lambda state, kept: ties.keep_tie(state, tie.key, kept),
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
        **campaign.saving(f"question-{hash(question)}", answer, f"Said what {topic}", edit),
    )
