import streamlit as st

from gollum_core.ui.common import session
from gollum_core.ui.common.text import say
from gollum_core.ui.planning import dosing, plate

campaign = session.open_campaign()
say("", "title", lead=campaign.state.setup.name)
session.show_refusal()

plan, amounts = st.columns(2, gap="large")
with plan:
    st.subheader("Each plate")
    plate.plan(campaign)
    session.link("next", "Continue to the next experiments")
    plate.layouts(campaign)
with amounts:
    st.subheader("Amounts")
    dosing.amounts(campaign)
