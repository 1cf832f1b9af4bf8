import streamlit as st

from gollum_core.ui.campaigns import start
from gollum_core.ui.common import session
from gollum_core.ui.common.text import say

st.title("GOLLuM Lab")
say("From your results to the experiments worth running next. Your data stays on this computer.")

own, nothing, example = st.columns([4, 3, 3], border=True)
with own:
    st.subheader("Start from your sheet")
    start.upload()
    start.paste()
with nothing:
    st.subheader("Or from nothing")
    start.from_nothing()
with example:
    st.subheader("Or try it first")
    start.offer_example()

st.subheader("Your campaigns")
session.show_refusal()
start.saved_campaigns()
start.at_rest()
