"""The result cells that are not plain numbers, each with what it counts as."""

import streamlit as st

from gollum_core.campaign.columns.results.unclear import Reread, reading_text, rereads
from gollum_core.campaign.edits.readings import set_reading
from gollum_core.campaign.records.state import places
from gollum_core.sheets.cells.results import DASHES
from gollum_core.ui.common import widgets
from gollum_core.ui.common.saving import Field
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.text import say
from gollum_core.utils.wording import shortened

_AT_ONCE = 12
_WIDTH = 150


def result_cells(campaign: Opened) -> None:
    setup = campaign.state.setup
    results = sorted(setup.named("result"), key=lambda name: name != setup.goal.result)
    found = [each for result in results for each in rereads(campaign.state, result)]
    if not found:
        return
    st.subheader("Results that are not plain numbers")
    say(
        "Each counts as what its box says. To change that, type a number (0 for a run that gave "
        "nothing), “lost” for one that was not measured, or “pending” for one that has no result "
        "yet. Empty the box to go back.",
        "quiet",
    )
    for index, reread in widgets.paged(list(enumerate(found)), _AT_ONCE, "readings"):
        with widgets.row(f"reading-{index}"):
            _reading(campaign, index, reread)


def _reading(campaign: Opened, index: int, reread: Reread) -> None:
    result, typed, shown = reread.result, reread.typed, reading_text(reread.reading)
    changed = typed in campaign.state.setup.column(result).readings
    event = f"Changed what “{shortened(typed, 60)}” counts as in {result}"
    field = Field(campaign, shown, event, set_reading, result, typed, depends_on=changed)
    label = f"Reading {index + 1}"
    if typed in DASHES:
        words = {"0": "gave nothing", "lost": "lost", "pending": "pending"}
        words.setdefault(shown, shown)
        field.menu(label, words, words.__getitem__, bare=True, width=_WIDTH)
    else:
        field.box(st.text_input, label, bare=True, width=_WIDTH)
    say(f"· {result}, {places(reread.runs, 4)}", lead=shortened(typed, 60))
