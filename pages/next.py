import streamlit as st

from gollum_core.ui.common import session
from gollum_core.ui.experiments import bench, fit, map_panel

campaign_id = session.campaign_id()
drawn = fit.news(campaign_id)
campaign = fit.ready_campaign()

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
