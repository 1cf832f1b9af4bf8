import streamlit as st

from gollum_core.ui.common import session
from gollum_core.ui.data import data, levels, readings, summary

campaign = session.open_campaign()
summary.card(campaign)
session.show_refusal()

columns = st.expander("Check the columns", key=f"columns-{campaign.id}", on_change="rerun")
if columns.open:
    with columns:
        data.columns(campaign)
data.notes(campaign)
levels.offers(campaign)
readings.result_cells(campaign)
levels.merging(campaign)
data.sheet(campaign)
