import csv
import datetime
import io

import openpyxl
import pytest
from conftest import SAMPLES, campaign_from, workbook

from gollum_core import InputError
from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.reports.data_checks import findings
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.sheets.cells.results import read_result
from gollum_core.sheets.read import read_sheet
from gollum_core.sheets.write import to_csv_file, to_excel

CLEAN = "ligand,temp (°C),yield\nL1,60,85.5\nL2,80.5,3\nL1,80.5,0.125\n"


def understood(data):
    snapshot = snapshot_of(start_campaign(read_sheet(data), "test"))
    return [p.name for p in snapshot.parameters], snapshot.measured, snapshot.values


SAME_AS_CLEAN = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows text": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "title": f"Screen of 3 May\n\n{CLEAN}".encode(),
    "title as wide as the table": f"Project,Suzuki,Anna\n\n{CLEAN}".encode(),
    "title with a number": f"Scale (mmol),0.1\n{CLEAN}".encode(),
    "bracketed units": CLEAN.replace("yield\n", "yield\n[name],[°C],[%]\n").encode(),
    "marked footnote": f"{CLEAN}a,Determined by NMR,\n".encode(),
    "full-width characters": CLEAN.replace("L1,60", "Ｌ１,６０").encode(),
    "full average": f"{CLEAN}Average,73.7,29.5\nMittelwert,,29.5\n".encode(),
    "totals": f"{CLEAN}Max,,85.5\nAverage yield,,29.5\n,SD,12\n".encode(),
    "padded title": f"Project:,Amination,\n,,\n{CLEAN},,\n".encode(),
    "stray spaces": CLEAN.replace(",", " , ").encode(),
    "one unit of one letter": CLEAN.replace("yield\n", "yield\n-,K,\n").encode(),
    "types row": CLEAN.replace("yield\n", "yield\ntext,number,number\n").encode(),
    "commas to Excel's last column": CLEAN.replace("\n", "," * 16_381 + "\n").encode(),
    "pasted": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode(),
    "trailing commas": CLEAN.replace("\n", ",,\n").encode(),
    "units row": CLEAN.replace("yield\n", "yield\n,°C,%\n").encode(),
    "average and footnote": f"{CLEAN}Average,,29.5\nyields by NMR,,\n".encode(),
    "workbook": workbook(
        [["ligand", "temp (°C)", "yield"], ["L1", 60, 85.5], ["L2", 80.5, "3"], ["L1", 80.5, 0.125]]
    ),
}


@pytest.mark.parametrize("data", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_reads_as_the_clean_file(data):
    assert understood(data) == (
        ["ligand", "temp (°C)"],
        (("L1", "60"), ("L1", "80.5"), ("L2", "80.5")),
        (85.5, 0.125, 3),
    )


REFUSED = {
    "empty": (b" \n", "empty"),
    "picture": (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)), "not a spreadsheet"),
    **{
        f"password, {kind}": ((SAMPLES / f"locked.{kind}").read_bytes(), "has a password")
        for kind in ("xlsx", "xls", "ods")
    },
    "web page named .xls": (b"<html><table><tr><td>1,2</td></tr>", "not a spreadsheet"),
    "PDF": (b"%PDF-1.7\n1 0 obj", "not a spreadsheet"),
    "unquoted comma, last cell left off": (
        b"ligand,solvent,yield,notes\nL1,1,4-dioxane,55\nL2,THF,60,ok\nL3,DMF,7,dark\n",
        "row 2, “1,4-dioxane” is cut in two",
    ),
    "German thousands": (b"ligand;TON\nL1;850\nL2;1.200\n", "Row 3, column “TON”: 1.200"),
    "second table": (
        b"Entry,Ligand,Temp,Yield\n1,L1,60,5\n2,L2,60,9\n\nEntry,Base,Temp,Yield\n3,DBU,60,7\n",
        "Row 5 .* second table",
    ),
    "pasted from a PDF": (b"Entry Ligand Solvent Yield\n1 L1 THF 5\n", "came as one column"),
    "too many cells": ((b"1," * 99 + b"1\n") * 50_002, "5,000,000 cells"),
    "too long a cell": (b"a,b\nx,1\n" + b"x" * 10_001 + b",2", "Row 3 .* 10,000 characters"),
    "too large an .xls": (b"\xd0\xcf\x11\xe0" + bytes(21 * 2**20), "20 MB"),
    "cut workbook": (workbook([["a", "b"]])[:900], "damaged"),
    "header only": (b"ligand,yield\n", "no rows"),
    "no header": (b"L1,60,85\nL2,80,3\n", "header row"),
    "twin headers": (b"temp,temp,yield\n1,2,3\n", "headed “temp”"),
    "unquoted comma": (b"solvent,yield\nTHF,5\n1,4-dioxane,7\n", "Row 3 has 3 cells"),
    "unquoted comma, no result": (b"solvent,yield\nTHF,5\n1,4-dioxane,\n", "Row 3 has 3 cells"),
    "unquoted comma, ragged": (
        b"solvent,T,yield,notes\nTHF,60,85\n1,4-dioxane,80,40\n",
        "Row 3 .*“1”",
    ),
    "missing cell": (b"ligand,base,T,yield\nL1,A,60,5\nL2,B,60,7\nL3,80,30\n", "Row 4 .*“80”"),
    "open quote": (b'ligand,yield\nL1,5\n"L2,6\nL3,7\n', "Row 3 .* quotation"),
    "doubtful comma": (b"ligand;area\nL1;1,234\nL2;900\n", "Row 2, column “area”: 1,234"),
    "too wide": (",".join(f"c{i}" for i in range(501)).encode(), "500 columns"),
    "too long": (b"a,b\n" + b"x,1\n" * 200_001, "200,000 rows"),
    "too large": (bytes(51 * 2**20), "50 MB"),
}


@pytest.mark.parametrize(("data", "message"), REFUSED.values(), ids=REFUSED)
def test_refusal_names_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        read_sheet(data)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a;area\nx;1,234\ny;2,5\n", [1.234, 2.5]),
        ("a;area\nx;1.234\ny;2.345,5\n", [1234, 2345.5]),
        ('a,area\nx,"1,234"\ny,"2,345.5"\n', [1234, 2345.5]),
        ("a,yield\nx,0.4\nw,0.2\ny,≥90%\nz,<5\n", [0.4, 0.2, 0.9, 0.05]),
        ("a,yield (%)\nx,0.4\nw,0.2\ny,≥90%\n", [0.4, 0.2, 90]),
        ("a,yield\nx,0.5\ny,17%\nz,90%\n", [0.5, 17, 90]),
        ("a,yield\nx,40\ny,≥90%\n", [40, 90]),
    ],
)
def test_a_number_is_read_in_the_light_of_its_column(text, values):
    assert campaign_from(text).values() == values


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *[(text, 85) for text in ("85%", "85 %", "~85", "85 ± 2", ">85", "8.5e1", "85,0")],
        *[("−7", -7), ("trace", 0), ("n.r.", 0), ("quant.", 100)],
        *[(text, None) for text in ("n.d.", "nan", "inf", "1e999", "95:5", "40-50", "85 (72)")],
    ],
)
def test_result_cells(typed, value):
    assert read_result(typed, fractions=False) == value


def test_in_a_list_of_compounds_a_name_alone_is_a_candidate():
    state = campaign_from(
        "additive,yield,ee\nLiCl,5,80\nwater,9,70\nZnBr2,,\nacetic acid in water,,\n"
    )
    assert list(snapshot_of(state).space) == [("ZnBr2",), ("acetic acid in water",)]


def test_workbook_cells_read_as_shown_and_faults_are_not_blanks():
    def prepare(sheet):
        sheet["C2"].number_format = "0%"
        sheet.merge_cells("A2:A3")

    rows = [
        ["ligand", "base", "yield"],
        ["L1", "DBU", 0.57],
        [None, "KOH", 40],
        ["L2", "DBU", "=C2*2"],
        ["L2", "KOH", "#DIV/0!"],
        ["L3", datetime.date(2020, 5, 4), 3],
    ]
    state = start_campaign(read_sheet(workbook(rows, prepare)), "test")
    assert state.values() == [57, 40, 3]
    assert state.runs[1].cells["ligand"] == "L1"
    assert [run.sheet_row for run in state.with_status("lost")] == [4, 5]
    said = " ".join(findings(state))
    assert "“#DIV/0!” (row 5)" in said
    assert "holds dates or times (2020-05-04) in row 6" in said


def test_a_workbook_with_several_sheets_needs_a_choice():
    def prepare(sheet):
        sheet.parent.create_sheet("empty")
        second = sheet.parent.create_sheet("second")
        second.append(["base", "yield"])
        second.append(["DBU", 9])

    data = workbook([["ligand", "yield"], ["L1", 5]], prepare)
    with pytest.raises(InputError, match=r"several sheets: Sheet, second\."):
        read_sheet(data)
    assert read_sheet(data, "second").rows == (("DBU", "9"),)


AWKWARD = ["=1+1", "@SUM(A1)", "-78 °C", "+ve", "'=x", "#N/A", "007", "None", '1,4-"a"', "<b>"]


@pytest.mark.parametrize("write", [to_csv_file, to_excel])
def test_text_comes_back_unchanged(write):
    sheet = read_sheet(write({"=level": AWKWARD, "yield": [-1.5] * len(AWKWARD)}))
    assert sheet.column("=level") == AWKWARD
    assert set(sheet.column("yield")) == {"-1.5"}


def test_exports_hold_no_formula():
    table = {"=level": AWKWARD}
    cells = openpyxl.load_workbook(io.BytesIO(to_excel(table))).active["A"]
    assert {cell.data_type for cell in cells} == {"s"}
    rows = csv.reader(io.StringIO(to_csv_file(table).decode("utf-8-sig")))
    assert not [row for row in rows if row[0][0] in "=+-@"]


def test_text_survives_a_csv_export_that_was_saved_again_as_a_workbook():
    rows = csv.reader(
        io.StringIO(to_csv_file({"level": AWKWARD, "yield": [1] * 10}).decode("utf-8-sig"))
    )
    assert read_sheet(workbook(rows)).column("level") == AWKWARD


@pytest.mark.parametrize("kind", ["xlsx", "ods", "xls"])
def test_one_workbook_as_libreoffice_saves_it_in_three_formats(kind):
    sheet = read_sheet((SAMPLES / f"screen.{kind}").read_bytes())
    # In .xls, LibreOffice stores a formula's empty text as 0, which must not pass for a yield.
    empty_formula = "=formula" if kind == "xls" else ""
    assert sheet.headers == ("ligand", "base", "temp (°C)", "yield", "er", "date", "area")
    assert sheet.rows == (
        ("L1", "K2CO3", "60", "85.5%", "95:5", "2026-03-02", "171"),
        ("L1", "DBU (dry)", "60", "7%", "90:10:00", "2026-03-02", "14"),
        ("L2", "DBU (dry)", "80", "#DIV/0!", ">20:1", "2026-03-03", "0"),
        ("L2", "K2CO3", "80.5", "≥90%", "50:50", "2026-03-03", "190"),
        ("-78 °C", "<b>", "80", empty_formula, "", "", ""),
        ("L3", "K2CO3", "60", "30%", "3:1", "2026-03-04", "60"),
    )
    assert sheet.row_numbers == (4, 5, 6, 7, 8, 9)
    assert sheet.notes[0] == "The sheet “Screen” is used, and not “Read me”, “Lists”."
    assert sheet.marked == {7: "hidden", 9: "partly struck through"}
    assert read_sheet((SAMPLES / f"screen.{kind}").read_bytes(), "Lists").rows == (("1", "2"),)


def test_a_header_of_two_rows_is_joined():
    def merge(sheet):
        for cells in ("A1:A2", "B1:B2", "C1:D1"):
            sheet.merge_cells(cells)

    text = "ligand,base,Yield,\n,,NMR,isolated\nL1,DBU,50,41\nL2,KOH,9,7\n"
    for data in (text.encode(), workbook(csv.reader(io.StringIO(text)), merge)):
        sheet = read_sheet(data)
        assert sheet.headers == ("ligand", "base", "Yield NMR", "Yield isolated")
        assert sheet.row_numbers == (3, 4)
    twins = read_sheet(b"Ligand,,Base,,\nname,equiv,name,equiv,yield\nL1,1,DBU,2,50\nL2,2,KOH,1,9")
    assert twins.headers[:4] == ("Ligand name", "Ligand equiv", "Base name", "Base equiv")


def test_a_first_run_under_an_unnamed_column_is_no_second_header():
    sheet = read_sheet(b"ligand,base,,yield\nL1,DBU,dry,\nL2,DBU,wet,5\nL1,KOH,dry,7\n")
    assert sheet.row_numbers == (2, 3, 4)


def test_a_summit_file_opens_without_its_metadata():
    text = (
        "NAME,catalyst,t_res,yld,computation_t,strategy\nTYPE,DATA,DATA,DATA,METADATA,METADATA\n"
        "0,P1,60,3,0.1,LHS\n1,P2,600,50,0.2,LHS\n2,P1,600,9,0.1,TSEMO"
    )
    state = campaign_from(text)
    assert (state.setup.named("parameter"), state.values()) == (["catalyst", "t_res"], [3, 50, 9])


def test_an_edbo_scope_opens_as_a_campaign_under_way():
    rows = ["L1,60,PENDING,1", "L2,60,PENDING,0", "L1,80,PENDING,0", "L2,80,41,-1", "L3,60,7,-1"]
    state = campaign_from("\n".join(["ligand,temp,yield,priority", *rows]))
    assert (state.setup.named("parameter"), state.values()) == (["ligand", "temp"], [41, 7])
    assert snapshot_of(state).space.count() == 3


def test_runs_that_are_named_like_totals_stay():
    text = "Exp,Temp,Yield,Notes\nSD-1,60,85,\nstd,80,45,\nSD-3,80,55,dark\nSD-4,60,5,\nSD,,12,"
    assert read_sheet(text.encode()).row_numbers == (2, 3, 4, 5)


@pytest.mark.parametrize("above", ["", "Catalyst,Pd(OAc)2,Solvent,THF,Time,16 h\n"])
def test_a_row_that_names_conditions_is_not_taken_for_the_header(above):
    rows = "A1,Pd,XPhos,KF,80\nA2,Ni,SPhos,KF,8\nA3,Pd,no ligand,no base,0\nA4,Ni,XPhos,CsF,3\n"
    sheet = read_sheet(f"{above}Exp,Metal,Phosphine,Salt,LCAP\n{rows}".encode())
    assert (sheet.headers[0], len(sheet.rows)) == ("Exp", 4)


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize(
    "rows",
    [
        [["L1", "DBU", "5"], ['"', "KOH", "6"]],
        [["L1", "DBU", "5"], ['"', "KOH", "6"], ['"', "TEA", "7"]],
        [["L1", "DBU", "5"], ['"', '"', "6"], ["L2", '"', "7"], ["L3", "KOH", "8"]],
        [["5", "L1", "DBU"], ["6", "L2", '"'], ["7", "L3", '"']],
    ],
)
def test_a_bare_quotation_mark_is_a_ditto_cell(separator, rows):
    text = "\r\n".join(map(separator.join, [["ligand", "base", "yield"], *rows]))
    assert read_sheet(text.encode()).rows == tuple(map(tuple, rows))


def test_quoted_cells_stay_whole_beside_a_ditto_mark():
    sheet = read_sheet(b'solvent,notes,yield\n"1,4-dioxane","dark,",5\n",,6\nTHF,"a\nb",7\n')
    assert sheet.rows == (("1,4-dioxane", "dark,", "5"), ('"', "", "6"), ("THF", "a b", "7"))


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("mac-roman", "éther"), ("cp850", "Lösung"), ("cp1251", "толуол"), ("gbk", "甲苯")],
)
def test_text_that_is_not_unicode_is_shown_as_it_was_taken(encoding, name):
    data = f"solvent,T,yield\n{name},60 °C,5\nTHF,80 °C,7\n".encode(encoding)
    sheet = read_sheet(data)
    assert f"“{sheet.rows[0][0]}”, “{sheet.rows[0][1]}”" in sheet.notes[0]
    assert "“CSV UTF-8”" in sheet.notes[0]


def test_text_that_cannot_be_western_is_refused_and_unicode_needs_no_note():
    text = "solvent,yield\nwasserfrei über Na,5\nTHF,7\n"
    with pytest.raises(InputError, match="Save it as “CSV UTF-8”"):
        read_sheet(text.encode("cp850"))
    assert read_sheet(text.encode("cp1252")).rows == read_sheet(text.encode()).rows
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert read_sheet(text.encode(encoding)).notes == ()
