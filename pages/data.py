import streamlit as st

from gollum_core.ui.common import session
from gollum_core.ui.common.session import show_refusal
from gollum_core.ui.data import columns, overview, unclear_cells

campaign = session.open_campaign()
overview.summary_card(campaign)
show_refusal()

panel = st.expander("Check the columns", key=f"columns-{campaign.id}", on_change="rerun")
if panel.open:
    with panel:
        columns.columns(campaign)
overview.warnings(campaign)
unclear_cells.offers(campaign)
unclear_cells.result_cells(campaign)
unclear_cells.merge_or_separate(campaign)
overview.sheet_as_read(campaign)
