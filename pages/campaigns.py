import streamlit as st

from gollum_core.ui import start
from gollum_core.ui.text import say

st.title("GOLLuM Lab")
say("From your results to the experiments worth running next. Your data stays on this computer.")

own, example = st.columns(2, border=True)
with own:
    st.subheader("Start from your sheet")
    start.upload()
with example:
    st.subheader("Or try it first")
    start.offer_example()

st.subheader("Your campaigns")
start.saved_campaigns()
