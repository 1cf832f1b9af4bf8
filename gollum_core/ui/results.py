"""The Results page, around its table: a filled-in run sheet with its preview, and comparisons."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean, stdev

import pandas as pd
import streamlit as st

from gollum_core.campaign.edits.bench.runs import set_excluded
from gollum_core.campaign.importing.changes import Key
from gollum_core.campaign.importing.intake import Intake, merge_as_shown, take_in
from gollum_core.campaign.importing.preview import Item
from gollum_core.campaign.reports.run_sheet import by_plate
from gollum_core.campaign.results.result_range import scale_of
from gollum_core.campaign.snapshot.replicates import drifts, replicates
from gollum_core.figures.style import plot_config
from gollum_core.figures.trade_off import trade_off_figure
from gollum_core.sheets.limits import MAX_MEGABYTES
from gollum_core.sheets.table import Sheet
from gollum_core.ui.common.saving import edit_button
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.widgets import chosen_sheet, paged, row, say, showing_errors
from gollum_core.utils.wording import counted, listing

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
    kinds = Counter(line.kind for line in intake.lines(turned))
    summary = ", ".join(f"{kinds[kind]} {kind}" for kind in ("new", "changed", "unchanged"))
    if left_out := len(intake.items) - len(taken):
        summary += f"; {counted(left_out, 'change')} left out"

    with st.container(border=True):
        with row():
            say("Merging saves what is ticked.", lead=f"{summary}.")
            merges = st.button("Merge into the campaign", type="primary", disabled=not taken)
        for note in [*filled.sheet.notes, *intake.notes]:
            say(note, "warning")
        items = sorted(intake.items, key=lambda item: (not item.change.hold, not item.doubtful))
        shown = paged(items, _AT_ONCE, f"changes {filled.file_id}")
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
    with row():
        st.checkbox(
            f"Take row {change.row}{column}",
            ticked,
            key=key,
            on_change=lambda: ticks.update({change.key: st.session_state[key]}),
            label_visibility="collapsed",
        )
        say(item.text, "warning" if item.doubtful else "plain", lead=f"{item.place}:")


def plates(campaign: Opened) -> None:
    state = campaign.state
    own, text = by_plate(state.made()), scale_of(state).text
    for drift in drifts(state):
        say(
            f"Its control gave {text(drift.now)}, against {text(drift.expected)} "
            f"{'predicted' if drift.predicted else 'before'}. If "
            "something went wrong with the plate, exclude it.",
            "warning",
            lead=f"Plate {drift.plate} drifts.",
        )
    if not own:
        return
    with row():
        number = st.selectbox(
            "Plate", own, format_func="Plate {}".format, label_visibility="collapsed", width=130
        )
        ids = [run.id for run in own[number]]
        out = all(run.excluded for run in own[number])
        verb, done = ("Include", "Included") if out else ("Exclude", "Excluded")
        event = f"{done} plate {number}"
        edit_button(campaign, f"{verb} the whole plate", event, set_excluded, ids, not out)


def replicate_sets(campaign: Opened) -> None:
    state, text = campaign.state, scale_of(campaign.state).text
    if not (groups := replicates(state)):
        return
    rows = []
    for conditions, runs in groups.items():
        values = state.values(runs=runs)
        spread = f"{text(fmean(values))} ± {text(stdev(values))}"
        each = listing(map(text, values), 12)
        rows.append((spread, each, ", ".join(conditions), listing(run.id for run in runs)))
    say("· the model learns the noise from them", lead=f"{counted(len(rows), 'set')} of replicates")
    columns = ["mean ± SD", "results", "conditions", "runs"]
    st.dataframe(pd.DataFrame(rows, columns=columns), hide_index=True)


def trade_off(campaign: Opened) -> None:
    names = campaign.state.setup.aimed()
    if len(names) < 2:
        return
    other = names[1] if len(names) == 2 else st.selectbox("Plot the main goal against", names[1:])
    st.plotly_chart(trade_off_figure(campaign.state, other), config=plot_config("trade-off"))
