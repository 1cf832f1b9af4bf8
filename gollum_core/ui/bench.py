"""The suggested and running experiments."""

import streamlit as st

from gollum_core.campaign import example
from gollum_core.campaign.runs import can_withdraw, start_runs, withdraw_runs
from gollum_core.errors import counted
from gollum_core.ui.downloads import download_buttons
from gollum_core.ui.run_table import run_table
from gollum_core.ui.session import Opened, lab
from gollum_core.ui.template import reading_notice
from gollum_core.ui.text import say


def suggestions(campaign: Opened) -> None:
    state, view = campaign.state, lab().views.get(campaign.id)
    runs = state.bench()
    fitted = state.setup.fitted or view.digest
    stale = fitted != campaign.snapshot.digest
    if runs:
        run_table(campaign, runs, height=440)
        _actions(campaign)
    else:
        say(
            "Press “Suggest experiments”. The model learns from your results, and the runs most "
            "likely to beat your best appear here.",
            "info",
        )
    if stale:
        reading_notice(campaign)
    if "fit" in lab().round(campaign.id).active():
        return
    if stale and (fitted or state.with_status("draft")):
        say(
            "Results or settings have changed since the last fit. Press “Suggest experiments” "
            "to use them.",
            "warning",
            lead="Out of date.",
        )
    elif view.digest == fitted:
        for note in view.notes:
            say(note, "info")


def _actions(campaign: Opened) -> None:
    state = campaign.state
    drafts = [run.id for run in state.with_status("draft")]
    running = [run.id for run in state.runs if can_withdraw(run)]

    def accept() -> None:
        campaign.change(f"Started {counted(len(drafts), 'run')}", start_runs, drafts)

    with st.container(horizontal=True):
        if state.setup.example:
            st.button(
                "Reveal published yields",
                type="primary",
                disabled=not drafts and not running,
                on_click=campaign.change,
                args=("Revealed published yields", example.reveal),
            )
        st.button("Accept and run", on_click=accept, disabled=not drafts)
        download_buttons(campaign, state.bench(), "next experiments", on_click=accept)
        if running:
            st.button(
                "Back to drafts",
                type="tertiary",
                help="For running experiments that you will not run after all.",
                on_click=campaign.change,
                args=(f"Withdrew {counted(len(running), 'run')}", withdraw_runs, running),
            )
    plates = {run.plate for run in state.with_status("draft")}
    if any(run.plate in plates for run in state.bench() if state.status(run) in ("done", "lost")):
        say(
            f"The next fit replaces the other {counted(len(drafts), 'draft')}. "
            "If you are running them too, press “Accept and run” first.",
            "warning",
        )
        return
    say(
        "Type or paste each result in the last column, or “lost” if there was none. "
        "A new fit replaces drafts; accepting or downloading them marks them as running.",
        "quiet",
    )
