"""Saves what is entered in a table of runs. `assets/outbox.js` brings it, on whichever page."""

import json
import threading
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st

from gollum_core.campaign.edits.bench import plates
from gollum_core.campaign.edits.bench.runs import enter_result, set_excluded
from gollum_core.campaign.state import State
from gollum_core.errors import GollumError
from gollum_core.sheets.table import tidy
from gollum_core.ui.common.session import attempt, lab, opened, start
from gollum_core.ui.common.widgets import component, row, say

_OUTBOX = "outbox"
_MOST_REMEMBERED = 600
"""Of earlier entries: enough for a pasted plate with six results a run."""
_ACTIONS: dict[str, tuple[str, Callable[[State, int], State]]] = {
    "Pin": ("Pinned", lambda state, run: plates.set_pinned(state, run, True)),
    "Unpin": ("Unpinned", lambda state, run: plates.set_pinned(state, run, False)),
    "Reject": ("Rejected", plates.reject),
    "Exclude": ("Excluded", lambda state, run: set_excluded(state, [run], True)),
    "Include": ("Included", lambda state, run: set_excluded(state, [run], False)),
}


class Box(NamedTuple):
    campaign: str
    run: int
    result: str


class Refusal(NamedTuple):
    text: str
    reason: str


@dataclass
class Inbox:
    """What one browser tab has sent."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    """After a restart, Streamlit hands over again what the tab last sent to the old inbox."""
    answered: list[str] = field(default_factory=list)
    refused: dict[Box, Refusal] = field(default_factory=dict)
    on_page: set[Box] = field(default_factory=set)
    lock: threading.Lock = field(default_factory=threading.Lock)
    """A run of the page that was cut short can still be saving when the next begins."""

    def discard(self, box: Box) -> None:
        self.refused.pop(box, None)


def tab_inbox() -> Inbox:
    inbox: Inbox = st.session_state.setdefault("inbox", Inbox())
    return inbox


def receive() -> None:
    """Save the entries that are new, each on its own, and tell the browser."""
    inbox = tab_inbox()
    sent = (st.session_state.get(_OUTBOX) or {}).get("sent")
    with inbox.lock:
        if sent and sent["inbox"] == inbox.id:
            for entry in sent["entries"]:
                if entry["id"] not in inbox.answered:
                    _take(entry, inbox)
                    inbox.answered.append(entry["id"])
            del inbox.answered[: -len(sent["entries"]) - _MOST_REMEMBERED]
    inbox.on_page = set()
    # For anything but bytes, Streamlit imports pandas, which the first page does without.
    answer = json.dumps({"inbox": inbox.id, "answered": inbox.answered}).encode()
    component("outbox", isolated=False)(key=_OUTBOX, data=answer)


def show_refused_elsewhere() -> None:
    """The results that were not saved, and whose boxes are not on this page to say so."""
    inbox = tab_inbox()
    for box, refusal in list(inbox.refused.items()):
        if box not in inbox.on_page:
            with row():
                say(refusal.reason, "error", lead=f"“{refusal.text}” was not saved.")
                st.button("Discard it", f"discard-{hash(box)}", on_click=inbox.discard, args=(box,))


def _take(entry: Mapping[str, Any], inbox: Inbox) -> None:
    campaign_id, run, action = entry["campaign"], entry["run"], entry["action"]
    if action == "Enter":
        _enter(Box(campaign_id, run, entry["result"]), entry["text"], entry["seen"], inbox)
    elif action == "Discard":
        inbox.discard(Box(campaign_id, run, entry["result"]))
    else:
        attempt(_act, campaign_id, run, action)


def _enter(box: Box, typed: str, seen: list[str], inbox: Inbox) -> None:
    text = tidy(typed)

    def edit(state: State) -> State:
        return enter_result(state, box.result, box.run, text, {*seen, *map(tidy, seen)})

    event = f"Entered {box.result} “{text}” for run {box.run}"
    try:
        lab().shelf.update(box.campaign, edit, event)
        inbox.discard(box)
    except GollumError as error:
        inbox.refused[box] = Refusal(typed, str(error))


def _act(campaign_id: str, run: int, action: str) -> None:
    if action == "Show":
        campaign = opened(campaign_id)
        campaign.focus_on(campaign.state.conditions(r) for r in campaign.state.runs if r.id == run)
        return
    done, edit = _ACTIONS[action]
    lab().shelf.update(campaign_id, lambda state: edit(state, run), f"{done} run {run}")
    if action == "Reject":
        start(lab().suggest, campaign_id, None)
