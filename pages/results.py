import streamlit as st

from gollum_core.ui.common import session
from gollum_core.ui.common.downloads import download_buttons
from gollum_core.ui.common.paging import paged
from gollum_core.ui.common.run_table import run_table
from gollum_core.ui.common.text import say
from gollum_core.ui.results import results, upload

campaign = session.open_campaign()
say("", "title", lead=campaign.state.setup.name)
session.show_refusal()

table, beside = st.columns([2, 1], gap="medium")
with beside:
    with st.container():
        filled = upload.filled_sheet(campaign)
    for part in (results.plates, results.trade_off, results.replicates):
        with st.container():
            part(campaign)
with table:
    with st.container():
        if filled:
            upload.preview(campaign, filled)
    if runs := campaign.state.made():
        say("Every run so far, the newest first. Type over a result to correct it.", "quiet")
        run_table(campaign, paged(runs, 100, "runs"), height=600, whole=True)
        with st.container(horizontal=True):
            download_buttons(campaign, runs, "results")
    else:
        say("No run has been made yet.", "info")
