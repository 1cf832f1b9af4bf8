"""Buttons that export runs."""

import re
from collections.abc import Callable, Sequence

import streamlit as st

from gollum_core.campaign import store
from gollum_core.campaign.export import run_table
from gollum_core.campaign.records import Run
from gollum_core.sheets.write import Table, to_csv_file, to_excel
from gollum_core.ui.session import Opened, lab

_FORMATS: list[tuple[str, str, Callable[[Table], bytes]]] = [
    ("Excel", "xlsx", to_excel),
    ("CSV", "csv", to_csv_file),
]


def file_name(campaign: Opened, title: str, ending: str) -> str:
    stem = re.sub(r"\W+", "-", f"{campaign.state.setup.name[:60]} {title}").strip("-")
    return f"{stem or 'campaign'}.{ending}"


def download_buttons(
    campaign: Opened, runs: Sequence[Run], title: str, on_click: Callable[[], None] | None = None
) -> None:
    path = lab().shelf.path(campaign.id)
    for label, ending, convert in _FORMATS:

        def build(convert: Callable[[Table], bytes] = convert) -> bytes:
            # Read afresh, for a result that was typed just before the click.
            state = store.load(path)
            by_id = {run.id: run for run in state.runs}
            return convert(run_table(state, [by_id[run.id] for run in runs]))

        st.download_button(
            label,
            build,
            file_name(campaign, title, ending),
            icon=":material/download:",
            on_click=on_click or "ignore",
        )
