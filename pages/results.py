import streamlit as st

from gollum_core.ui import results
from gollum_core.ui.common import session
from gollum_core.ui.common.downloads import run_sheet_buttons
from gollum_core.ui.common.run_table import run_table
from gollum_core.ui.common.widgets import paged, say

campaign = session.open_campaign()
session.show_title(campaign)

table, beside = st.columns([2, 1], gap="medium")
with beside:
    with st.container():
        filled = results.upload(campaign)
    for part in (results.plates, results.trade_off, results.replicate_sets):
        with st.container():
            part(campaign)
with table:
    with st.container():
        if filled:
            results.preview(campaign, filled)
    if runs := campaign.state.made():
        say("Every run so far, the newest first. Type over a result to correct it.", "quiet")
        run_table(campaign, paged(runs, 100, "runs"), height=600, whole=True)
        with st.container(horizontal=True):
            run_sheet_buttons(campaign, runs, "results")
    else:
        say("No run has been made yet.", "info")
