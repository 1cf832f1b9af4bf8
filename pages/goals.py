import streamlit as st

from gollum_core.ui.common import session
from gollum_core.ui.common.text import say
from gollum_core.ui.planning import goals

campaign = session.open_campaign()
say("", "title", lead=campaign.state.setup.name)
session.show_refusal()

results, earlier = st.columns([3, 1], gap="medium")
with results:
    st.subheader("Goals and limits")
    goals.results(campaign)
    session.link("plate", "Continue to the plate")
with earlier:
    st.subheader("Earlier work")
    goals.earlier_work(campaign)
