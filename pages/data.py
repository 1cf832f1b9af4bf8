import streamlit as st

from gollum_core.ui import data, levels, questions, readings, session
from gollum_core.ui.text import say

campaign = session.open_campaign()
data.goal(campaign)
session.show_refusal()

columns, candidates = st.columns([3, 2], gap="large")
with columns:
    st.subheader("Check the columns")
    say(
        "Parameters are what you choose, results are what you measure, and a structure is a "
        "parameter's SMILES. The model sees only parameters, structures and the result to improve.",
        "quiet",
    )
    data.roles(campaign)
    readings.result_cells(campaign)
with candidates:
    st.subheader("Candidates")
    questions.ask(campaign)
    data.candidates(campaign)
    levels.offers(campaign)
    data.notes(campaign)
    session.link("template", "Continue to the template")
levels.merging(campaign)
data.sheet(campaign)
