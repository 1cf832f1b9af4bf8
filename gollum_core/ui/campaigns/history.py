"""A campaign's changes, and the campaign as a whole."""

import streamlit as st

from gollum_core.campaign.edits.setup import set_deleted
from gollum_core.campaign.history import events as history
from gollum_core.campaign.history.old_and_new import in_short, old_and_new
from gollum_core.campaign.records.state import Event
from gollum_core.campaign.storage import store
from gollum_core.ui.common.downloads import file_name
from gollum_core.ui.common.paging import paged
from gollum_core.ui.common.session import Opened, lab
from gollum_core.ui.common.text import local_time, say

_AT_ONCE = 20
_MOST_VALUES = 500


def whole_campaign(campaign: Opened) -> None:
    path = lab().shelf.path(campaign.id)
    say(
        "The file holds all runs, settings and this history. Whoever uploads it on the "
        "Campaigns page gets the same campaign, and the same suggestions.",
        "quiet",
    )
    st.download_button(
        "Download the campaign",
        lambda: store.to_bytes(store.load(path)),
        file_name(campaign, "", "gollum"),
        icon=":material/download:",
        on_click="ignore",
    )
    say("A deleted campaign can be restored on the Campaigns page.", "quiet")
    st.button(
        "Delete the campaign",
        icon=":material/delete:",
        on_click=campaign.change,
        args=("Deleted the campaign", set_deleted, True),
    )


def changes(campaign: Opened) -> None:
    events = campaign.state.events
    undone = history.undone(events)
    for place, event in paged(list(enumerate(events))[::-1], _AT_ONCE, "history"):
        with st.container(horizontal=True, key=f"event-{place}", wrap=False):
            st.button(
                "Undo",
                key=f"undo-{place}",
                disabled=not event.changes or place in undone,
                on_click=campaign.change,
                args=("", history.undo, place),
            )
            _describe(event, place in undone)


def _describe(event: Event, undone: bool) -> None:
    title = f"{local_time(event.time)} · {event.text}{' (undone)' if undone else ''}"
    values = old_and_new(event)
    shown = in_short(values)
    say("".join(f"\n{line}" for line in shown), "quiet" if undone else "plain", lead=title)
    if shown != values:
        with st.popover("More", type="tertiary"):
            say("\n".join(in_short(values, _MOST_VALUES)))
