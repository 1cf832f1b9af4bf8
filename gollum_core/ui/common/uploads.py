"""Reading a sheet that the chemist has uploaded."""

import streamlit as st

from gollum_core.sheets.formats.workbook import SeveralSheetsError
from gollum_core.sheets.read import read_sheet
from gollum_core.sheets.table import Sheet


def chosen_sheet(data: bytes) -> Sheet | None:
    """The file's table, once the chemist has chosen among a workbook's sheets."""
    try:
        return read_sheet(data)
    except SeveralSheetsError as several:
        tab = st.selectbox("Which sheet holds the runs?", several.names, index=None)
        return None if tab is None else read_sheet(data, tab)
