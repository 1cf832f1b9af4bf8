import streamlit as st

from gollum_core.ui.common import session
from gollum_core.ui.experiments import fit
from gollum_core.ui.results import insights

campaign_id = session.campaign_id()
drawn = fit.news(campaign_id)
campaign = fit.ready_campaign()

subject, progress = insights.heading(campaign)
matters, trust, replay = st.tabs(
    ["What matters", "Can I trust it", "Replay"], key="insight", on_change="rerun"
)
if matters.open:
    with matters:
        insights.what_matters(subject)
if trust.open:
    with trust:
        insights.trust(subject)
if replay.open:
    with replay:
        insights.replay(campaign, subject)
with progress:
    fit.follow(campaign_id, drawn, replay=True)
