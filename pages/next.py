import streamlit as st

from gollum_core.ui import bench, data, fit, map_panel, session
from gollum_core.ui.text import say

campaign_id = session.campaign_id()
drawn = fit.news(campaign_id)
campaign = session.open_campaign()
if campaign.state.needs_blank_rows_answer():
    say("", "title", lead=campaign.state.setup.name)
    data.blank_rows_question(campaign)
    st.stop()

suggestions, latent_space = st.columns([61, 39], gap="medium")
with suggestions:
    fit.heading(campaign)
    progress = fit.controls(campaign)
    session.show_refusal()
    bench.suggestions(campaign)
with latent_space:
    map_panel.verdict(campaign)
    map_panel.latent_map(campaign)
with progress:
    fit.follow(campaign_id, drawn)
