"""A filled-in run sheet: its upload, and the preview in which each change can be left out."""

from collections import Counter
from dataclasses import dataclass

import streamlit as st

from gollum_core.campaign.importing.changes import Key
from gollum_core.campaign.importing.intake import Intake, merge_as_shown, take_in
from gollum_core.campaign.importing.preview import Item
from gollum_core.sheets.limits import MAX_MEGABYTES
from gollum_core.sheets.table import Sheet
from gollum_core.ui.common import widgets
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.text import say, showing_errors
from gollum_core.ui.common.widgets import chosen_sheet
from gollum_core.utils.wording import counted

_AT_ONCE = 100
_WITHOUT_SCROLLING = 8


@dataclass(frozen=True)
class Filled:
    name: str
    file_id: str
    sheet: Sheet
    intake: Intake


def upload(campaign: Opened) -> Filled | None:
    key = campaign.form_key("filled sheet")
    file = st.file_uploader("Upload a filled-in run sheet", key=key, max_upload_size=MAX_MEGABYTES)
    with showing_errors():
        if file is not None and (sheet := chosen_sheet(file.getvalue())) is not None:
            return Filled(file.name, file.file_id, sheet, take_in(campaign.state, sheet))
    return None


@st.fragment
def preview(campaign: Opened, filled: Filled) -> None:
    intake = filled.intake
    # A tick outlives its box, which is gone while another page of the list is shown.
    ticks: dict[Key, bool] = st.session_state.setdefault(f"ticks {filled.file_id}", {})
    proposed = {item.change.key: not item.change.hold for item in intake.items}
    turned = {key for key, tick in ticks.items() if proposed.get(key, tick) != tick}
    taken = intake.taken(turned)
    kinds = Counter(line.kind for line in intake.lines_with(turned))
    summary = ", ".join(f"{kinds[kind]} {kind}" for kind in ("new", "changed", "unchanged"))
    if left_out := len(intake.items) - len(taken):
        summary += f"; {counted(left_out, 'change')} left out"

    with st.container(border=True):
        with widgets.row():
            say("Merging saves what is ticked.", lead=f"{summary}.")
            merges = st.button("Merge into the campaign", type="primary", disabled=not taken)
        for note in [*filled.sheet.notes, *intake.notes]:
            say(note, "warning")
        items = sorted(intake.items, key=lambda item: (not item.change.hold, not item.doubtful))
        shown = widgets.paged(items, _AT_ONCE, f"changes {filled.file_id}")
        scrolls = len(items) > _WITHOUT_SCROLLING
        with st.container(height=380 if scrolls else "content", border=False, gap="xxsmall"):
            for item in shown:
                _tick(filled, item, ticks)
    if merges:
        event = f"Merged {filled.name}: {summary}"
        campaign.submit(event, merge_as_shown, filled.sheet, intake.items, turned)
        st.rerun()


def _tick(filled: Filled, item: Item, ticks: dict[Key, bool]) -> None:
    change = item.change
    ticked = ticks.get(change.key, not change.hold)
    headers = filled.sheet.headers
    column = f", column {headers.index(change.header) + 1}" if change.header else ""
    key = f"tick {filled.file_id} {change.key} {change.hold}"
    with widgets.row():
        st.checkbox(
            f"Take row {change.row}{column}",
            ticked,
            key=key,
            on_change=lambda: ticks.update({change.key: st.session_state[key]}),
            label_visibility="collapsed",
        )
        say(item.text, "warning" if item.doubtful else "plain", lead=f"{item.place}:")
