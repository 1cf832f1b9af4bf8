"""Starting a campaign, and opening a saved one."""

from datetime import datetime
from pathlib import PurePath

import streamlit as st

from gollum_core.campaign import example
from gollum_core.campaign.start import start_campaign
from gollum_core.errors import GollumError
from gollum_core.sheets.read import MAX_MEGABYTES, read_sheet
from gollum_core.sheets.workbook import SeveralSheetsError
from gollum_core.ui.session import go_to, lab
from gollum_core.ui.text import say


def upload() -> None:
    file = st.file_uploader(
        "A CSV or Excel sheet: one row a run, one column for each condition and result",
        max_upload_size=MAX_MEGABYTES,
    )
    if file is None:
        return
    try:
        with st.spinner("Reading the sheet"):
            try:
                sheet = read_sheet(file.getvalue())
            except SeveralSheetsError as several:
                name = st.selectbox("Which sheet holds the runs?", several.names, index=None)
                if name is None:
                    return
                sheet = read_sheet(file.getvalue(), name)
            campaign_id = lab().shelf.add(start_campaign(sheet, PurePath(file.name).stem))
    except GollumError as error:
        say(str(error), "error")
        return
    go_to("data", campaign_id)


def offer_example() -> None:
    say(
        "A Buchwald-Hartwig amination with 24 results and 767 candidates. Ask for experiments, "
        "reveal what they gave when they were run, and ask again."
    )
    if st.button("Open the example", type="primary"):
        go_to("next", lab().shelf.add(example.example_campaign()))
    say(example.CREDIT, "quiet")


def saved_campaigns() -> None:
    entries = lab().shelf.entries()
    if not entries:
        say("None yet. A campaign is saved as you work, and is listed here.", "quiet")
    for entry in entries:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            if entry.problem:
                say(entry.problem, "warning")
                continue
            if st.button("Open", key=f"open-{entry.id}"):
                go_to("next", entry.id)
            changed = datetime.fromisoformat(entry.changed).astimezone()
            say(f"· last changed {changed:%d %b %Y, %H:%M}", lead=entry.name)
