import streamlit as st

from gollum_core.ui.common import session
from gollum_core.ui.common.refusals import show_refusal
from gollum_core.ui.data import columns, level_merging, overview, unclear_results

campaign = session.open_campaign()
overview.summary_card(campaign)
show_refusal()

panel = st.expander("Check the columns", key=f"columns-{campaign.id}", on_change="rerun")
if panel.open:
    with panel:
        columns.columns(campaign)
overview.warnings(campaign)
level_merging.offers(campaign)
unclear_results.result_cells(campaign)
level_merging.merge_or_separate(campaign)
overview.sheet_as_read(campaign)
