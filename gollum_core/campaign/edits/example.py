"""The example campaign, in which published yields stand in for the bench."""

import random
from dataclasses import replace
from functools import cache

from gollum_core.campaign.edits.bench.runs import record_results
from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.state import State
from gollum_core.sheets.read import read_sheet
from gollum_core.sheets.table import Sheet
from gollum_core.utils.paths import app_folder

CREDIT = "Yields from Ahneman, Estrada, Lin, Dreher and Doyle, Science, 2018."
_RESULT = "yield"


@cache
def published() -> Sheet:
    """Every run of the example, with its yield in the last column."""
    return read_sheet((app_folder() / "assets" / "buchwald_hartwig.csv").read_bytes())


def example_sheet(results: int = 24, seed: int = 0) -> Sheet:
    """The example with the yields of a random few runs, and the rest as candidates."""
    sheet = published()
    known = set(random.Random(seed).sample(range(len(sheet.rows)), results))
    rows = tuple(row if i in known else (*row[:-1], "") for i, row in enumerate(sheet.rows))
    return replace(sheet, rows=rows)


def example_campaign(results: int = 24, seed: int = 0) -> State:
    state = start_campaign(example_sheet(results, seed), "Example: Buchwald-Hartwig amination")
    return state.with_setup(example=True, blank_rows="candidates")


def reveal(state: State) -> State:
    """Fill in the published yields of the suggested and running runs."""
    known = {run_id: text for run_id, text in _yields(state).items() if text is not None}
    return record_results(state, _RESULT, known)


def unpublished(state: State) -> list[int]:
    """The IDs of the suggested and running runs that have no yield to reveal."""
    return [run_id for run_id, text in _yields(state).items() if text is None]


def _yields(state: State) -> dict[int, str | None]:
    """The published yield of each suggested or running run, by its ID."""
    by_row = dict(zip(published().row_numbers, published().column(_RESULT), strict=True))
    # An own idea or a repeat is no row of the sheet, but has the conditions of one.
    rows = {state.conditions(r): r.sheet_row for r in state.runs if r.sheet_row}
    return {
        run.id: by_row.get(run.sheet_row or rows.get(state.conditions(run), 0))
        for run in state.with_status("draft", "running")
        if run.plate
    }
