import streamlit as st

from gollum_core.ui import session, start
from gollum_core.ui.text import say

st.title("GOLLuM Lab")
say("From your results to the experiments worth running next. Your data stays on this computer.")

own, example = st.columns(2, border=True)
with own:
    st.subheader("Start from your sheet")
    start.upload()
    start.paste()
with example:
    st.subheader("Or try it first")
    start.offer_example()

st.subheader("Your campaigns")
session.show_refusal()
start.saved_campaigns()
