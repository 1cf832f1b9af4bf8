"""The History page: a campaign's changes, and the campaign as a whole."""

import streamlit as st

from gollum_core.campaign.edits.setup import set_deleted
from gollum_core.campaign.history.events import undo, undone
from gollum_core.campaign.history.old_and_new import in_short, old_and_new
from gollum_core.campaign.state import Event
from gollum_core.campaign.storage import store
from gollum_core.ui.common.downloads import download_button
from gollum_core.ui.common.saving import edit_button
from gollum_core.ui.common.session import Opened, lab
from gollum_core.ui.common.widgets import local_time, paged, say

_AT_ONCE = 20
_MOST_VALUES = 500


def whole_campaign(campaign: Opened) -> None:
    path = lab().shelf.path(campaign.id)
    say(
        "The file holds all runs, settings and this history. Whoever uploads it on the "
        "Campaigns page gets the same campaign, and the same suggestions.",
        "quiet",
    )
    download_button(
        campaign, "Download the campaign", "", "gollum", lambda: store.to_bytes(store.load(path))
    )
    say("A deleted campaign can be restored on the Campaigns page.", "quiet")
    event = "Deleted the campaign"
    edit_button(campaign, "Delete the campaign", event, set_deleted, True, icon=":material/delete:")


def changes(campaign: Opened) -> None:
    events = campaign.state.events
    taken_back = undone(events)
    for place, event in paged(list(enumerate(events))[::-1], _AT_ONCE, "history"):
        with st.container(horizontal=True, key=f"event-{place}", wrap=False):
            spent = not event.changes or place in taken_back
            edit_button(campaign, "Undo", "", undo, place, disabled=spent)
            _describe(event, place in taken_back)


def _describe(event: Event, is_undone: bool) -> None:
    title = f"{local_time(event.time)} · {event.text}{' (undone)' if is_undone else ''}"
    values = old_and_new(event)
    shown = in_short(values)
    say("".join(f"\n{line}" for line in shown), "quiet" if is_undone else "plain", lead=title)
    if shown != values:
        with st.popover("More", type="tertiary"):
            say("\n".join(in_short(values, _MOST_VALUES)))
