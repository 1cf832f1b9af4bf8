"""Buttons that export runs."""

import re
from collections.abc import Callable, Sequence

import streamlit as st

from gollum_core.campaign import store
from gollum_core.campaign.records import Run, State
from gollum_core.campaign.run_sheet import run_sheet, run_workbook
from gollum_core.sheets.write import to_csv_file
from gollum_core.ui.session import Opened, lab

Convert = Callable[[State, Sequence[Run]], bytes]
_FORMATS: list[tuple[str, str, Convert]] = [
    ("Excel", "xlsx", run_workbook),
    ("CSV", "csv", lambda state, runs: to_csv_file(run_sheet(state, runs))),
]


def file_name(campaign: Opened, title: str, ending: str) -> str:
    stem = re.sub(r"\W+", "-", f"{campaign.state.setup.name[:60]} {title}").strip("-")
    return f"{stem or 'campaign'}.{ending}"


def download_buttons(
    campaign: Opened, runs: Sequence[Run], title: str, on_click: Callable[[], None] | None = None
) -> None:
    path = lab().shelf.path(campaign.id)
    for label, ending, convert in _FORMATS:

        def build(convert: Convert = convert) -> bytes:
            # Read afresh, for a result that was typed just before the click.
            state = store.load(path)
            by_id = {run.id: run for run in state.runs}
            return convert(state, [by_id[run.id] for run in runs])

        st.download_button(
            label,
            build,
            file_name(campaign, title, ending),
            icon=":material/download:",
            on_click=on_click or "ignore",
        )
