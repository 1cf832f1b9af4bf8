"""What papers do to save space: two results in a column, and two halves side by side."""

import pandas as pd
import pytest
from conftest import campaign_from, workbook

from gollum_core.errors import InputError
from gollum_core.sheets.frames import from_frame
from gollum_core.sheets.read import read_sheet


def table(header, cells):
    rows = (f"{n}\tL{n}\t{cell}\n" for n, cell in enumerate(cells, start=1))
    return f"entry\tligand\t{header}\n" + "".join(rows)


def read(header, cells):
    return read_sheet(table(header, cells).encode())


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Yield/ee (%)", ("Yield (%)", "ee (%)")),
        ("Yield (%) / ee (%)", ("Yield (%)", "ee (%)")),
        ("yieldᵃ/eeᵇ [%]", ("yield (%)", "ee (%)")),
        ("Conv./Yield/%", ("Conv. (%)", "Yield (%)")),
        ("conversion/selectivity", ("conversion", "selectivity")),
        ("Yield/TON (%)", ("Yield (%)", "TON")),
        ("Yield of 5b/6b (%)", ("Yield of 5b (%)", "Yield of 6b (%)")),
        ("5b/6b yield", ("5b yield", "6b yield")),
        ("5b/6b (%)", ("5b (%)", "6b (%)")),
        ("NMR/isolated yield", ("NMR yield", "isolated yield")),
        ("Yield (%) (1st run/2nd run)", ("Yield (%) (1st run)", "Yield (%) (2nd run)")),
        ("ee (%) syn/anti", ("ee (%) syn", "ee (%) anti")),
    ],
)
def test_two_results_in_a_column_get_one_each(header, names):
    sheet = read(header, ["61/30", "8 / 2", ">95/<1"])
    assert sheet.headers[2:] == names
    assert [row[2:] for row in sheet.rows] == [("61", "30"), ("8", "2"), (">95", "<1")]
    assert any("was split into" in note for note in sheet.notes)


@pytest.mark.parametrize(
    "header",
    [
        *("E/Z", "l/b", "er", "dr", "5b/6b", "5b/6b (%)", "5b/6b ratio", "dr (syn/anti)"),
        *("selectivity 5b/6b", "yield/conversion ratio", "Yield /%", "yield (mg/mL)"),
        *("MeOH/H2O (%)", "Yield/ee/dr"),
    ],
)
def test_ratios_and_units_stay_whole(header):
    sheet = read(header, ["70/30", "95/5", "50/50"])
    assert sheet.headers[2:] == (header,)
    assert sheet.column(header) == ["70/30", "95/5", "50/50"]


@pytest.mark.parametrize(
    ("header", "cells"),
    [("Yield (E/Z)", ["61 (9/1)", "8 (4/1)"]), ("yield/conversion", ["0.6", "0.9"])],
)
def test_cells_with_one_result_stay_whole(header, cells):
    assert read(header, cells).column(header) == cells


def test_a_campaign_has_the_yields_and_no_ee_for_a_failed_run():
    cells = ["61/92/9:1", "40/n/a/3:1", "trace", "12/55/-", "7", ""]
    state = campaign_from(table("Yield/ee/dr", cells))
    assert state.setup.goal.result == "Yield"
    assert state.values("Yield") == [61, 40, 0, 12, 7]
    assert state.values("ee") == [92, 55]
    assert any("counts as “Yield”: row 4, 6." in note for note in state.setup.sheet_notes)


def test_no_reaction_holds_for_both_yields_and_a_lone_number_for_the_first():
    sheet = read("Conv./Yield", ["90/70", "n.r.", "0", "35", "20/"])
    assert sheet.column("Conv.") == ["90", "n.r.", "0", "35", "20"]
    assert sheet.column("Yield") == ["70", "n.r.", "0", "", ""]


def test_a_run_sheet_and_a_data_frame_keep_their_headers():
    assert read_sheet(b"run_id,ligand,Yield/ee\n1,L1,61/92\n2,L2,8/3").headers[2:] == ("Yield/ee",)
    frame = pd.DataFrame({"ligand": ["L1", "L2"], "Yield/ee": ["61/92", "8/3"]})
    assert from_frame(frame).headers == ("ligand", "Yield/ee")


HALVES = [
    ["Entry", "Base", "Yieldᵃ", "", "Entry", "Base", "Yield"],
    ["1", "KOH", "14", "", "4", "TMG", "77"],
    ["2", "NaH", "30", "", "5", "DBN", "62"],
    ["3", "LiOH", "9"],
    ["ᵃ By GC analysis."],
]


@pytest.mark.parametrize("data", [workbook(HALVES), "\n".join(map(",".join, HALVES)).encode()])
def test_halves_side_by_side_are_stacked(data):
    sheet = read_sheet(data)
    assert sheet.headers == ("Entry", "Base", "Yield")
    assert sheet.column("Base") == ["KOH", "NaH", "LiOH", "TMG", "DBN"]
    assert sheet.column("Yield") == ["14", "30", "9", "77", "62"]
    assert sheet.row_numbers == (2, 3, 4, 6, 7)
    assert any("side by side" in note and "rows 6 and on" in note for note in sheet.notes)


def test_a_hidden_row_is_hidden_in_both_halves():
    def hide(tab):
        tab.row_dimensions[3].hidden = True

    assert read_sheet(workbook(HALVES, hide)).marked == {3: "hidden", 7: "hidden"}


@pytest.mark.parametrize(
    "text",
    [
        "solvent,mL,solvent,mL\nTHF,1,water,2\nDMF,2,MeOH,1",
        "base,yield,yield\nKOH,1,2\nNaH,3,4",
        "time,yield,time,yield\nh,%,min,%\n1,20,5,3\n2,40,10,6",
    ],
)
def test_other_headers_that_come_twice_are_refused(text):
    with pytest.raises(InputError, match="More than one column"):
        read_sheet(text.encode())
