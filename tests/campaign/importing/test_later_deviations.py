"""Sheets that come back to a campaign which was started from a table of deviations."""

from conftest import campaign_from

from gollum_core.campaign.edits.naming.parameters import rename_parameter
from gollum_core.campaign.history.events import logged
from gollum_core.campaign.importing.intake import merge_as_shown, take_in
from gollum_core.campaign.reports.run_sheet import run_sheet
from gollum_core.sheets.read import read_sheet
from gollum_core.sheets.write import to_csv_file

DEVIATIONS = """entry,deviation from standard conditions,yield
1,none,85
2,DMF instead of THF,40
3,toluene instead of THF,22
4,Cs2CO3 instead of K2CO3,71
"""


def test_a_run_sheet_from_before_a_renaming_merges_as_its_preview_shows():
    state = campaign_from(DEVIATIONS)
    table = run_sheet(state, state.runs)
    table["solvent"][1] = "DMA"
    sheet = read_sheet(to_csv_file(table))
    state = logged(rename_parameter(state, "solvent", "medium"), "Renamed", state)
    merged = merge_as_shown(state, sheet, take_in(state, sheet).items)
    assert [run.cells["medium"] for run in merged.runs] == ["THF", "DMA", "toluene", "THF"]
