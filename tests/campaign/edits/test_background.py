"""Matching a background's columns with the campaign's."""

import pytest
from conftest import campaign_from, workbook
from openpyxl.styles import Font

from gollum_core import InputError
from gollum_core.campaign.edits import background
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.sheets.read import read_sheet

ROWS = "L1,60,2,12\nL2,80,4,95\nL3,80,2,18\nL1,80,4,5\nL2,60,2,19\n"
OWN = "ligand,temp (°C),time (h),yield\n" + ROWS


def source(text, own=OWN):
    state = background.add_sheet(campaign_from(own), read_sheet(text.encode()), "earlier")
    assert snapshot_of(state).background
    return state.setup.background[0]


@pytest.mark.parametrize(
    "header",
    [
        "Ligand,Temperature (°C),Time [h],Yield (%)",
        "LIGAND,T (°C),t (h),% yield",
        "ligand_name,temp_C,reaction_time_h,yield_pct",
        "Ligand,T / °C,Reaction time,Isolated yield [%]",
        "ligand,Temp.,time/h,NMR yield",
    ],
)
def test_headers_are_matched_by_what_they_name(header):
    assert source(f"{header}\n{ROWS}") == source(OWN)


def test_amounts_and_fractions_are_converted():
    rows = "L1,333.15,120,0.12\nL2,353.15,240,0.95\nL3,353.15,120,0.18\nL1,353.15,240,0.05\n"
    text = f"ligand,T (K),time (min),Yield\n{rows}L2,333.15,120,0.19\n"
    assert source(text) == source(OWN)
    other = background.add_campaign(campaign_from(OWN), campaign_from(text), "earlier")
    assert other.setup.background[0] == source(OWN)
    assert source(OWN, own=text).results == {"Yield": (0.12, 0.95, 0.18, 0.05, 0.19)}


def test_a_result_is_converted_to_the_unit_of_the_campaign():
    own = "ligand,IC50 (nM)\nL1,40\nL2,900\nL3,15\n"
    found = source("ligand,IC50 [µM]\nL1,0.05\nL2,1.2\n", own)
    assert found.results == {"IC50 (nM)": (50, 1200)}


def test_a_reagent_is_not_its_amount_nor_a_temperature_a_time():
    own = "base,base (equiv),T,yield\nDBU,1,60,12\nKOH,2,80,40\nDBU,2,80,7\nKOH,1,60,3\n"
    found = source("Base [eq.],Base name,t,Yield (%)\n1,DBU,60,10\n3,KOH,90,50\n", own)
    assert found.cells == {"base": ("DBU", "KOH"), "base (equiv)": ("1", "3")}


def test_the_plain_name_wins_over_one_with_more_words():
    text = "ligand,NMR yield,Yield (%),Byproduct yield\nL1,20,12,3\nL2,99,95,1\n"
    assert source(text).results == {"yield": (12, 95)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ligand,NMR yield,GC yield\nL1,20,12\nL2,99,95", "could be “yield”: “NMR yield”, “GC"),
        ("ligand,Byproduct yield\nL1,20\nL2,9", "no column for “yield”. It has: ligand, Byp"),
        ("ligand,Yield (mg)\nL1,20\nL2,9", r"“Yield \(mg\)” is in mg, and “yield” in %"),
        ("ligand,Time,yield\nL1,120,20\nL2,240,9", "holds 120 to 240, .* 2 to 4, so their units"),
    ],
)
def test_a_doubtful_match_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        source(text)


def test_fractions_are_not_taken_for_per_cent_in_a_parameter():
    own = "water,yield\n0,12\n0.2,40\n0.5,7\n"
    with pytest.raises(InputError, match="units may differ"):
        source("Water (%),yield\n0,10\n20,50\n40,3\n", own)


def marked_sheet(struck, hidden=()):
    def mark(tab):
        for number in struck:
            for cell in tab[number]:
                cell.font = Font(strike=True)
        for number in hidden:
            tab.row_dimensions[number].hidden = True

    return read_sheet(workbook([line.split(",") for line in OWN.splitlines()], mark))


def test_struck_rows_are_left_out_and_the_name_says_so():
    state = background.add_sheet(campaign_from(OWN), marked_sheet([3, 4], [5]), "earlier")
    (added,) = state.setup.background
    assert added.results == {"yield": (12, 5, 19)}
    assert added.name == "earlier (without 2 struck rows, with 1 hidden row)"


def test_a_background_that_is_all_struck_is_refused():
    with pytest.raises(InputError, match="struck through"):
        background.add_sheet(campaign_from(OWN), marked_sheet(range(2, 7)), "earlier")
