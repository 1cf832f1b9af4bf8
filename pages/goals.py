import streamlit as st

from gollum_core.ui import goals
from gollum_core.ui.common import session

campaign = session.open_campaign()
session.show_title(campaign)

results, earlier = st.columns([3, 1], gap="medium")
with results:
    st.subheader("Goals and limits")
    goals.results(campaign)
    session.link("plate", "Continue to the plate")
with earlier:
    st.subheader("Earlier work")
    goals.earlier_work(campaign)
