"""The button for the report, which says nothing of other campaigns unless that is ticked."""

import streamlit as st

from gollum_core.campaign.storage.sharing import teachers
from gollum_core.figures.report import report_page
from gollum_core.ui.common.downloads import download_button
from gollum_core.ui.common.session import Opened


def report_button(campaign: Opened, *, busy: bool) -> None:
    state, view = campaign.state, campaign.view
    ticked = bool(teachers(state)) and st.checkbox(
        "Name earlier campaigns",
        key=f"report-others-{campaign.id}",
        help="The report then lists those that this one learns from, and how the next runs did in "
        "them. Otherwise it only says that there were some.",
    )
    download_button(
        campaign,
        "Report with names" if ticked else "Report",
        "report",
        "html",
        lambda: report_page(state, view, campaign.ask, with_others=ticked).encode(),
        help="One file that opens in any browser, offline, and prints.",
        disabled=busy,
    )
