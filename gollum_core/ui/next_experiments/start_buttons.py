"""The buttons that send drafts to the bench, and take a plate back."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

import streamlit as st

from gollum_core.campaign.edits import example
from gollum_core.campaign.edits.bench.runs import withdraw_runs
from gollum_core.campaign.edits.bench.starting import (
    describe_ruled_out,
    empty_ruled_out,
    start_drafts,
    withdrawable,
)
from gollum_core.ui.common.downloads import run_sheet_buttons
from gollum_core.ui.common.saving import edit_button
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.text import say
from gollum_core.utils.wording import counted

_ACCEPT = "Accept and run"
_BACK = "Back to drafts"


def start_buttons(campaign: Opened, ruled_out: Mapping[int, str]) -> None:
    """While drafts are `ruled_out`, each button that would start them asks first."""
    state = campaign.state
    drafts = [run.id for run in state.with_status("draft")]
    question = partial(_question, campaign, ruled_out) if ruled_out else None

    def accept() -> None:
        event = f"Started {counted(len(drafts), 'run')}"
        campaign.change(event, start_drafts, drafts, ruled_out)

    with st.container(horizontal=True):
        if state.setup.example:
            idle = not drafts and not withdrawable(state)
            label, event = "Reveal published yields", "Revealed published yields"
            edit_button(campaign, label, event, example.reveal, type="primary", disabled=idle)
        if question:
            with question(_ACCEPT):
                st.button("Run them anyway", on_click=accept)
        else:
            st.button(_ACCEPT, on_click=accept, disabled=not drafts)
        run_sheet_buttons(campaign, state.bench(), "next experiments", accept, question)
        _back_to_drafts(campaign)


@contextmanager
def _question(
    campaign: Opened, ruled_out: Mapping[int, str], label: str, icon: str | None = None
) -> Iterator[None]:
    with st.popover(label, icon=icon), st.container(width=420):
        say(describe_ruled_out(ruled_out), lead="Run what is now ruled out?")
        with st.container(horizontal=True):
            st.button(
                "Refill their wells",
                type="primary",
                key=f"refill before {label}",
                on_click=campaign.change_and_refill,
                args=("Emptied the wells that are ruled out", empty_ruled_out),
            )
            yield


def _back_to_drafts(campaign: Opened) -> None:
    """With several plates in the table, the chemist says which."""
    plates = withdrawable(campaign.state)
    if not plates:
        return

    def withdraw(plate: int) -> None:
        event = f"Withdrew {counted(len(plates[plate]), 'run')} of plate {plate}"
        campaign.change(event, withdraw_runs, plates[plate])

    if len({run.plate for run in campaign.state.bench() if run.plate}) == 1:
        about = "For running experiments that you will not run after all."
        st.button(_BACK, type="tertiary", help=about, on_click=withdraw, args=tuple(plates))
        return
    key = f"back to drafts {campaign.id} {list(plates)}"
    st.menu_button(
        _BACK,
        list(plates),
        format_func=lambda plate: f"Plate {plate}: {len(plates[plate])} running",
        type="tertiary",
        key=key,
        on_click=lambda: withdraw(st.session_state[key]),
    )
