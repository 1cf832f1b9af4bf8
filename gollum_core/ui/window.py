"""The Profiler page's last section: the operating window, and the most robust setting."""

from dataclasses import replace
from functools import partial

import streamlit as st

from gollum_core.campaign.edits.bench import window as edits
from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.window import (
    MAX_VARIED,
    PROBABILITIES,
    Window,
    WindowAnswer,
    threshold_of,
    variable_amounts,
    varied_amounts,
    window_request,
)
from gollum_core.campaign.state import State
from gollum_core.figures.blocks import Table
from gollum_core.insight.window import asking, wording
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.ui.common.saving import AMOUNT_WIDTH, Field, edit_button
from gollum_core.ui.common.session import Opened, address, page
from gollum_core.ui.common.widgets import menu_words, say, showing_errors
from gollum_core.ui.profiler.settings import move_to

_THRESHOLD = "Changed the window's threshold"
_PROBABILITY = "Changed the window's probability"


def show(campaign: Opened, setting: Conditions) -> None:
    """All that the window does not vary is held at the profiler's `setting`."""
    say("", "heading", lead="Operating window")
    state = campaign.state
    if reason := asking.why_impossible(state) or asking.why_unproven(state, campaign.view):
        say(reason, "quiet")
        return
    _settings(campaign)
    drawn = known(campaign, setting)
    with st.container(key="window"), showing_errors():
        with st.spinner("Looking for a window"):
            answer = asking.window_of(state, campaign.ask, setting)
        st.session_state["window found"] = (_question(campaign, setting), answer.window)
        _answer(campaign, answer)
    _robustness(campaign, setting)
    if known(campaign, setting) != drawn:
        # The contour, which is further up, shows it too.
        st.rerun()


def known(campaign: Opened, setting: Conditions) -> Window | None:
    """The window that this section last showed, if it is for these levels. No worker is asked."""
    question, window = st.session_state.get("window found", (None, None))
    return window if window and question == _question(campaign, setting) else None


def _question(campaign: Opened, setting: Conditions) -> object:
    request = replace(window_request(campaign.state, setting), tolerances={})
    return campaign.snapshot.digest, request


def _settings(campaign: Opened) -> None:
    state, snapshot = campaign.state, campaign.snapshot
    threshold, name = threshold_of(state), readable(snapshot.aims[0])
    with st.container(horizontal=True, vertical_alignment="center"):
        say(f"Keep {name}", "label")
        for end, words in (("lowest", "above"), ("highest", "below")):
            if (value := getattr(threshold, end)) is not None:
                say(words, "label")
                Field(campaign, value, _THRESHOLD, _set_end, end).amount(f"Keep the result {words}")
        say("with a probability of", "label")
        wanted = state.setup.window_probability
        Field(campaign, wanted, _PROBABILITY, edits.set_probability).menu(
            "Probability", sorted({*PROBABILITIES, wanted}), "{:.0%}".format, bare=True, width=100
        )
        amounts = [parameter.name for parameter in variable_amounts(snapshot)]
        if len(amounts) > 1:
            say("varying", "label")
            varied = list(varied_amounts(state))
            Field(campaign, varied, "Changed the window's amounts", edits.set_varied).show(
                st.multiselect,
                "Amounts to vary",
                bare=True,
                options=amounts,
                format_func=menu_words(amounts),
                default=varied,
                help=f"Up to {MAX_VARIED}. The others stay as the profiler has them.",
            )


def _set_end(state: State, end: str, value: float | None) -> State:
    threshold = threshold_of(state)
    if end == "lowest":
        return edits.set_threshold(state, value, threshold.highest)
    return edits.set_threshold(state, threshold.lowest, value)


def _answer(campaign: Opened, answer: WindowAnswer) -> None:
    snapshot = campaign.snapshot
    say(wording.claim(snapshot, answer), "good" if answer.window else "warning")
    if caveats := wording.caveats(snapshot, answer):
        say(" ".join(caveats), "quiet")
    if answer.easier:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(wording.what_holds(snapshot, answer) or "", "label")
            if eased := answer.easier.threshold:
                ends = (eased.lowest, eased.highest)
                edit_button(campaign, "Use that threshold", _THRESHOLD, edits.set_threshold, *ends)
            if lower := wording.lower_probability(answer):
                label = "Use that probability"
                edit_button(campaign, label, _PROBABILITY, edits.set_probability, lower)
    if answer.window:
        _confirming(campaign, answer.window)


def _confirming(campaign: Opened, window: Window) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(Table(wording.confirming_table(campaign.snapshot, window)).html(), width="content")
        if edits.unplanned(campaign.state, window.confirming):
            adding = ("Added runs to confirm a window", edits.add_confirming, window.confirming)
            label = "Confirm the window with these runs"
            help = "They are pinned to the next plate."
            st.button(label, help=help, on_click=campaign.change_and_refill, args=adding)
        else:
            st.page_link(page("next"), label="These runs are on the plate", query_params=address())
        st.button(
            "Move the profiler to its centre", on_click=move_to, args=(campaign, window.centre)
        )


def _robustness(campaign: Opened, setting: Conditions) -> None:
    state, snapshot = campaign.state, campaign.snapshot
    say("", "heading", lead="Most robust setting")
    say("How far may each amount drift from where you set it?", "quiet")
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        for number, parameter in enumerate(variable_amounts(snapshot), start=1):
            name, size = readable(parameter), state.setup.column(parameter.name).tolerance
            event = f"Changed the tolerance of {parameter.name}"
            with st.container(horizontal=True, vertical_alignment="center", width="content"):
                say(f"{name} ±", "label")
                Field(campaign, size, event, edits.set_tolerance, parameter.name).show(
                    st.text_input,
                    f"Tolerance of amount {number}",
                    bare=True,
                    read=partial(edits.read_tolerance, unit=parameter.measured_in),
                    value=write_number(size) if size else "",
                    width=AMOUNT_WIDTH,
                )
    if asking.has_tolerances(state):
        with st.container(key="robust"), showing_errors():
            with st.spinner("Looking for the most robust setting"):
                found = asking.robustness_of(state, campaign.ask, setting)
            say(wording.robust_claim(snapshot, found), "info")
            request = window_request(state, setting)
            st.html(Table(wording.robust_table(snapshot, request, found)).html())
            moving = (campaign, found.robust.conditions)
            st.button("Move the profiler to the most robust", on_click=move_to, args=moving)
