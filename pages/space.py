import streamlit as st

from gollum_core.ui.common import session
from gollum_core.ui.common.text import say
from gollum_core.ui.planning import rules, space

campaign = session.open_campaign()
say("", "title", lead=campaign.state.setup.name)
session.show_refusal()

levels, allowed = st.columns([11, 9], gap="large")
with levels:
    st.subheader("Parameters and levels")
    space.new_parameter(campaign)
    space.levels(campaign)
with allowed:
    st.subheader("Rules")
    with st.container():
        rules.overview(campaign)
    rules.new_exclusion(campaign)
    rules.new_sum(campaign)
    rules.new_limit(campaign)
    session.link("goals", "Continue to the goals")
