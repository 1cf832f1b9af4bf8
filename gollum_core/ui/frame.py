"""What surrounds every page."""

from collections.abc import Mapping

import streamlit as st

from gollum_core.ui.common import entries, session
from gollum_core.ui.common.widgets import component, showing_errors
from gollum_core.utils.paths import app_folder


def run_pages(titles: Mapping[str, str]) -> None:
    """Show the page that the address names. The first is the home page."""
    assets = app_folder() / "assets"
    st.set_page_config(page_title="GOLLuM Lab", page_icon=str(assets / "icon.svg"), layout="wide")
    st.logo(str(assets / "icon.svg"), size="large")
    pages = [st.Page(session.page(name), title=title) for name, title in titles.items()]
    current = st.navigation(pages, position="top")
    for name in ("style.css", "blocks.css"):
        st.html(assets / name)
    session.follow_address()
    entries.receive()
    component("refusal", isolated=False)(key="refusal-placer")
    above = st.container()
    try:
        with showing_errors():
            current.run()
    finally:
        session.lab().warm_up()
    with above:
        entries.show_refused_elsewhere()
