import streamlit as st

from gollum_core.ui import history
from gollum_core.ui.common import session

campaign = session.open_campaign()
session.show_title(campaign)

changes, whole = st.columns([3, 2], gap="large")
with changes:
    st.subheader("Changes, the newest first")
    history.changes(campaign)
with whole:
    st.subheader("Share, back up or delete")
    history.whole_campaign(campaign)
