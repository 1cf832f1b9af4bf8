"""Beside the table of runs: plate against plate, replicates, and one goal against another."""

from statistics import fmean, stdev

import pandas as pd
import streamlit as st

from gollum_core.campaign.columns.results.result_range import scale_of
from gollum_core.campaign.edits.bench.runs import set_excluded
from gollum_core.campaign.reports.run_sheet import by_plate
from gollum_core.campaign.snapshot.replicates import drifts, replicates
from gollum_core.figures.trade_off import trade_off_figure
from gollum_core.ui.common import widgets
from gollum_core.ui.common.saving import edit_button
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.text import say
from gollum_core.utils.wording import counted, listing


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
    with widgets.row():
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
    st.plotly_chart(
        trade_off_figure(campaign.state, other),
        config={"modeBarButtons": [["toImage"]], "displaylogo": False, "showSendToCloud": False},
    )
