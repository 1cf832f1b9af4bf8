"""The result cells that are not plain numbers, each with what it counts as."""

import streamlit as st

from gollum_core.campaign.columns.results import unclear
from gollum_core.campaign.columns.results.unclear import Reread, reading_text
from gollum_core.campaign.edits import readings
from gollum_core.campaign.reports.data_checks import places
from gollum_core.sheets.cells.results import DASHES
from gollum_core.ui.common.paging import paged
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.text import say
from gollum_core.utils.wording import shortened

_AT_ONCE = 12
_WIDTH = 150


def result_cells(campaign: Opened) -> None:
    setup = campaign.state.setup
    results = sorted(setup.named("result"), key=lambda name: name != setup.goal.result)
    rereads = [each for result in results for each in unclear.rereads(campaign.state, result)]
    if not rereads:
        return
    st.subheader("Results that are not plain numbers")
    say(
        "Each counts as what its box says. To change that, type a number (0 for a run that gave "
        "nothing), “lost” for one that was not measured, or “pending” for one that has no result "
        "yet. Empty the box to go back.",
        "quiet",
    )
    for index, reread in paged(list(enumerate(rereads)), _AT_ONCE, "readings"):
        with st.container(
            horizontal=True, vertical_alignment="center", key=f"reading-{index}", wrap=False
        ):
            _reading(campaign, index, reread)


def _reading(campaign: Opened, index: int, reread: Reread) -> None:
    result, typed, shown = reread.result, reread.typed, reading_text(reread.reading)
    changed = typed in campaign.state.setup.column(result).readings
    saving = campaign.saving(
        f"reading-{index}",
        (result, typed, shown, changed),
        f"Changed what “{shortened(typed, 60)}” counts as in {result}",
        lambda state, text: readings.set_reading(state, result, typed, text),
    )
    label = f"Reading {index + 1}"
    if typed in DASHES:
        options = list(dict.fromkeys(["0", "lost", "pending", shown]))
        st.selectbox(
            label,
            options,
            options.index(shown),
            format_func=lambda option: "gave nothing" if option == "0" else option,
            label_visibility="collapsed",
            width=_WIDTH,
            **saving,
        )
    else:
        st.text_input(label, shown, label_visibility="collapsed", width=_WIDTH, **saving)
    say(f"· {result}, {places(reread.runs, 4)}", lead=shortened(typed, 60))
