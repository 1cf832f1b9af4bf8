import streamlit as st

from gollum_core.ui.common import session
from gollum_core.ui.plate import amounts, plan

campaign = session.open_campaign()
session.show_title(campaign)

left, right = st.columns(2, gap="large")
with left:
    st.subheader("Each plate")
    plan.plan(campaign)
    session.link("next", "Continue to the next experiments")
    plan.layouts(campaign)
with right:
    st.subheader("Amounts")
    amounts.amounts(campaign)
