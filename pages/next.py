import streamlit as st

from gollum_core.ui import bench, fit, map_panel, questions, session
from gollum_core.ui.text import say

campaign_id = session.campaign_id()
drawn = fit.news(campaign_id)
campaign = session.open_campaign()
if questions.unanswered(campaign.state):
    say("", "title", lead=campaign.state.setup.name)
    session.show_refusal()
    questions.ask(campaign)
    st.stop()
if not campaign.state.setup.named("parameter"):
    say("This campaign has no parameter yet.", "info")
    session.link("space", "Add parameters")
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
