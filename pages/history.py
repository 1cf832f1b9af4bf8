import streamlit as st

from gollum_core.ui.campaigns import history
from gollum_core.ui.common import session
from gollum_core.ui.common.text import say

campaign = session.open_campaign()
say("", "title", lead=campaign.state.setup.name)
session.show_refusal()

changes, whole = st.columns([3, 2], gap="large")
with changes:
    st.subheader("Changes, the newest first")
    history.changes(campaign)
with whole:
    st.subheader("Share, back up or delete")
    history.whole_campaign(campaign)
