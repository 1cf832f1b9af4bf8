"""Around the table of all runs: plates, replicates and trade-offs."""

from statistics import fmean, stdev

import pandas as pd
import streamlit as st

from gollum_core.campaign.columns.results.result_range import scale_of
from gollum_core.campaign.edits.bench.runs import set_excluded
from gollum_core.campaign.reports.run_sheet import by_plate
from gollum_core.campaign.snapshot import replicates as repeats
from gollum_core.campaign.snapshot.replicates import drifts, values_of
from gollum_core.figures.trade_off import trade_off_figure
from gollum_core.ui.common import widgets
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
        ids, out = [run.id for run in own[number]], all(run.excluded for run in own[number])
        label, done = ("Include", "Included") if out else ("Exclude", "Excluded")
        widgets.action(
            campaign,
            f"{label} the whole plate",
            f"{done} plate {number}",
            set_excluded,
            ids,
            not out,
        )


def replicates(campaign: Opened) -> None:
    state, text = campaign.state, scale_of(campaign.state).text
    if not (groups := repeats.replicates(state)):
        return
    rows = []
    for conditions, runs in groups.items():
        values = values_of(state, runs)
        spread = f"{text(fmean(values))} ± {text(stdev(values))}"
        rows.append(
            (
                spread,
                listing(map(text, values), 12),
                ", ".join(conditions),
                listing(r.id for r in runs),
            )
        )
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
