"""Tables as papers print them: footnotes, their marks, and rows that are struck or hidden."""

import pandas as pd
import pytest
from conftest import SAMPLES, campaign_from, workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.questions.rows import about_marked
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.sheets.frames import from_frame
from gollum_core.sheets.read import read_sheet
from gollum_core.sheets.write import to_csv_file

FOOTNOTES = [f"{mark} As described before." for mark in "abcdefgh*"]


def sheet_of(header, cells, below=()):
    rows = [f"x{index}\t{cell}\t{index + 20}" for index, cell in enumerate(cells)]
    return read_sheet("\n".join([f"vessel\t{header}\tarea", *rows, *below]).encode())


def read_column(header, cells, below=()):
    return [row[1] for row in sheet_of(header, cells, below).rows]


def paper(kind):
    return read_sheet((SAMPLES / f"paper.{kind}").read_bytes())


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_raised_marks_come_off_in_every_kind_of_workbook(kind):
    sheet = paper(kind)
    assert sheet.headers == (
        "Entry",
        "Catalyst",
        "Base",
        "Additive",
        "T (°C)",
        "c (M)",
        "Yield (%)",
    )
    assert sheet.rows[:4] == (
        ("1", "[Ir]", "NaOtBu", "¹³CO", "60", "1e-3", "9"),
        ("2", "Cp*RhCl2", "K2CO3", "Cu²⁺", "80", "1.2e-2", "71 (65)"),
        ("3", "Pd/C", "iPr2NEt", "η⁵-Cp", "80", "0.1", "trace"),
        ("4", "[Ir]", "K2CO3", "L²", "60", "0.1", "71"),
    )
    assert sheet.row_numbers == (3, 4, 5, 6, 7, 8, 9)
    assert (
        "The footnote mark c was taken off “Entry” in row 4; “Base” in row 4; “Yield (%)” in "
        "row 4, row 5. It says: “Under air.”"
    ) in sheet.notes
    assert "“Yield (%)” in the header. It says: “NMR yield.”" in " ".join(sheet.notes)
    partly = "partly struck through"
    assert sheet.marked == {6: partly, 7: partly, 8: "struck through", 9: "hidden"}


def test_raised_marks_come_off_text_that_is_stored_in_its_cell():
    marked = CellRichText(["7", TextBlock(InlineFont(vertAlign="superscript"), "1")])
    sheet = read_sheet(workbook([["ligand", "yield"], ["L1", 50], ["L2", marked]]))
    assert sheet.column("yield") == ["50", "7"]


@pytest.mark.parametrize(
    ("header", "cells", "read"),
    [
        (
            "solvent",
            "MeCNᶠ|DMF[a]|DCE [b,c]|THFᵃ,ᵇ/H2O|EtOH†|DMA^d",
            "MeCN|DMF|DCE|THF/H2O|EtOH|DMA",
        ),
        ("solvent", "MeCN|MeCNf|MeCN*|MeCN²|toluene|toluenee,f", "MeCN|" * 4 + "toluene|toluene"),
        ("base", "Cs2CO3|Cs2CO3g|NEt3|NEt3b|none|nonec", "Cs2CO3|Cs2CO3|NEt3|NEt3|none|none"),
        ("ligand", "XPhos (10)|XPhosb (10)|dppf (5)c", "XPhos (10)|XPhos (10)|dppf (5)"),
        ("catalyst", "Pd(OAc)2|Pd(OAc)2b|NiCl2|NiCl2c", "Pd(OAc)2|Pd(OAc)2|NiCl2|NiCl2"),
        ("T (°C)", "60|110c|80[d]|25*|40³|70 °Cb|rtᵉ", "60|110|80|25|40|70 °C|rt"),
        ("time", "2 h|16 hb|30 min[c]|2 h¹", "2 h|16 h|30 min|2 h"),
        ("time (h)", "2|4c|18d", "2|4|18"),
        ("entry", "1|2a|3b,c|4[d]", "1|2|3|4"),
        ("yield", "7²|10²|n.d.*|–ᵇ|-c|<5d|traceb", "7|10|n.d.|–|-|<5|trace"),
        ("TON", "10³|2.5 × 10⁴|3x10^2|10⁻²|4 × 10³ᵃ", "1e3|2.5e4|3e2|1e-2|4e3"),
    ],
)
def test_marks_come_off_plain_text(header, cells, read):
    assert read_column(header, cells.split("|")) == read.split("|")


@pytest.mark.parametrize("below", [(), FOOTNOTES], ids=["alone", "with footnotes"])
@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("substrate", "1|2|3|3a|3b|3da|(S)-4|(S)-4a|4*"),
        ("catalyst (mol%)", "1a|1b|2|3a (5)|3 (5)"),
        (
            "ligand",
            "L1|L1b|Cp|Cp*|IPr|IPr*|dppe|dppf|dppb|L¹|L²|II|IIa|cat. 3|cat. 3c|(R)-L2|(R)-L2b",
        ),
        ("catalyst", "Pd/C|[Ir]|[Cp*RhCl2]2|Pd⁰|Pdᴵᴵ|Cp2Fe|[Ru(bpy)3]²⁺|η⁵-C5H5|NaBArᶠ"),
        ("additive", "benzo[b]thiophene|CB[7]|calix[n]arene|¹³CO2|K¹⁸F|CO2 (g)|C(sp³)|CuSO4*5H2O"),
        ("base", "ᵗBuOK|KOᵗBu|KOBuᵗ|ⁱPr2NEt|Ti(OPrⁱ)4|NaOAc|NaOMe|tBuONa|KOTf|Na|N|hexanes|hexane"),
        ("time", "12h|2d|30 min|5 s|3 d"),
        ("size", "5 cm²|2 m²|3 min⁻¹|5 mg|10k|2x"),
        ("entry", "1|1a|1b|2"),
        ("ligand smiles", "c1ccc[c]|C*|CC|CCc"),
    ],
)
def test_names_and_units_stay(header, cells, below):
    assert read_column(header, cells.split("|"), below) == cells.split("|")


@pytest.mark.parametrize(
    ("header", "cell", "read"),
    [
        ("time (h)", "18d", "18"),
        ("base", "Na2CO3g", "Na2CO3"),
        ("catalyst", "RuCl2PPh", "RuCl2PPh"),
        ("solvent", "1,4-dioxanef", "1,4-dioxane"),
        ("variation", "under airc", "under air"),
        ("variation", "at 40 °Cd", "at 40 °C"),
        ("solvent", "DMSOb", "DMSO"),
        ("solvent", "DMSO*", "DMSO"),
        ("solvent", "DMSO (c)", "DMSO"),
        ("solvent", "DMSOc)", "DMSO"),
    ],
)
def test_a_doubtful_mark_comes_off_only_where_it_has_a_footnote(header, cell, read):
    assert read_column(header, ["2", "4", cell])[2] == cell
    assert read_column(header, ["2", "4", cell], FOOTNOTES)[2] == read


@pytest.mark.parametrize(
    ("header", "read"),
    [
        *[(h, "Yield (%)") for h in ("Yield (%)b", "Yieldb (%)", "Yield[d] (%)", "Yield (%)¹")],
        *[("Yield [%][b,c]", "Yield [%]"), ("Yield[d]", "Yield"), ("eec", "ee"), ("Base*", "Base")],
        *[(h, h) for h in ("drying [h]", "Base [g]", "base addition time [h]")],
        *[("t [h][d]", "t [h]"), ("Timeᵃ [h]", "Time [h]"), ("TOF (h⁻¹)ᶜ", "TOF (h⁻¹)")],
        *[(h, h) for h in ("time [h]", "mass [g]", "t[d]", "j (mA/cm²)", "R²", "L*", "Pd based")],
    ],
)
def test_marks_in_a_header(header, read):
    assert sheet_of(header, ["2", "4"]).headers[1] == read


def test_columns_that_only_their_marks_tell_apart_keep_them():
    sheet = read_sheet("ligand,Yieldᵃ,Yieldᵇ\nL1,50,45\nL2,9,7\n".encode())
    assert sheet.headers == ("ligand", "Yieldᵃ", "Yieldᵇ")


@pytest.mark.parametrize(
    "below",
    [
        "a,Isolated yield.\nb,Degassed",
        "[a] Isolated yield\n[b] Under air.",
        "aIsolated yield. bNMR yield.",
        "ᵃ GC yield\nagainst an internal standard",
        "* Two runs.",
        "1,Sealed tube.",
        "a Conditions: 1a (0.2 mmol), base (2 equiv), THF, 60 °C, 12 h.",
    ],
)
@pytest.mark.parametrize("table", ["ligand,yield\nL1,5\nL2,9", "ligand,base,yield\nA,p,5\nB,q,9"])
def test_footnotes_are_no_candidates(table, below):
    assert read_sheet(f"{table}\n{below}".encode()).row_numbers == (2, 3)


@pytest.mark.parametrize(
    "text",
    [
        "ligand,base,yield\na,DBU,5\nb,KOH,9\nc,K2CO3 in water,",
        "base,yield\nDBU,5\nᵗBuOK in THF,\ntBuOK in dry THF,\n¹³C urea salt,",
        "entry,ligand,yield\n1,L1,5\n2,no ligand,\n3,PPh3,",
    ],
)
def test_candidates_are_no_footnotes(text):
    assert len(read_sheet(text.encode()).rows) == text.count("\n")


def test_a_row_of_units_may_have_marks():
    sheet = read_sheet(b"ligand,T,yield\n,(K),(%)b\nL1,300,5\nL2,320,9\n")
    assert (sheet.units, sheet.row_numbers) == ({"T": "K", "yield": "%"}, (3, 4))


def test_a_frame_loses_the_marks_in_its_cells_and_an_export_keeps_its_names():
    table = {"solvent": ["THF", "THFᶠ"], "yieldᵃ": ["5", "9[b]"]}
    sheet = from_frame(pd.DataFrame(table))
    assert (sheet.headers[1], sheet.rows[1]) == ("yieldᵃ", ("THF", "9"))
    assert (
        read_sheet(to_csv_file({"run_id": [1, 2], **table})).column("solvent") == table["solvent"]
    )


def test_a_marked_table_gives_the_campaign_of_the_clean_one():
    clean = "solvent,T (°C),yield\nTHF,60,5\nDMF,80,trace\nTHF,80,85 (80)\n"
    marked = "solvent,T (°C),yielda\nTHF,60b,5\nDMF,80,tracec\nTHFd,80,85c (80)\na By NMR.\n"
    assert snapshot_of(campaign_from(marked)).digest == snapshot_of(campaign_from(clean)).digest


def answered(state, key, word):
    question = next(each for each in about_marked(state) if each.key == key)
    return next(choice for choice in question.choices if choice.word == word).edit(state)


def test_hidden_and_struck_rows_are_a_question():
    state = start_campaign(paper("xlsx"), "test")
    asked = {question.key: question for question in about_marked(state)}
    assert [question.answer for question in asked.values()] == [None] * 3
    assert "row 6, row 7" in asked["struck cells"].text
    for key, word in (
        ("hidden rows", "exclude"),
        ("struck rows", "exclude"),
        ("struck cells", "use"),
    ):
        state = answered(state, key, word)
    assert [question.answer for question in about_marked(state)] == ["exclude", "exclude", "use"]
    assert state.values() == [9, 71, 0, 71, 40]
    assert answered(state, "hidden rows", "use").values() == [9, 71, 0, 71, 40, 60]
    assert list(about_marked(campaign_from("ligand,yield\nL1,5\nL2,9"))) == []


@pytest.mark.parametrize(
    ("listed", "offered"), [([["B", "q"]], [("B", "q")]), ([], [("A", "q"), ("B", "p")])]
)
def test_a_hidden_candidate_that_is_left_out_is_not_suggested(listed, offered):
    def hide(sheet):
        sheet.row_dimensions[4].hidden = True

    done = [["A", "p", 5], ["A" if listed else "B", "q", 9]]
    data = workbook([["ligand", "base", "yield"], *done, ["C", "p"], *listed], hide)
    state = answered(start_campaign(read_sheet(data), "test"), "hidden rows", "exclude")
    assert list(snapshot_of(state).space) == offered


@pytest.mark.parametrize("sign", ["#", "##", "‖", "⊥"])
def test_a_rare_sign_comes_off_where_it_has_a_footnote(sign):
    cells = [f"KOH{sign}", "NaH", f"DBU {sign}", "CC#N"]
    assert read_column("base", cells) == cells
    sheet = sheet_of(f"base{sign}", cells, [f"* Dried. {sign} 2 equiv."])
    assert sheet.column("base") == ["KOH", "NaH", "DBU", "CC#N"]
    assert any(f"mark {sign} was" in note and "2 equiv." in note for note in sheet.notes)


def test_a_sign_for_a_number_is_no_mark():
    sheet = sheet_of("vial #", ["#1", "#2"], ["# Dried before use."])
    assert sheet.column("vial #") == ["#1", "#2"]


@pytest.mark.parametrize(
    ("header", "cells", "name", "read"),
    [
        ("Yield b", ["64%", "0% c", "31% a, c"], "Yield", ["64%", "0%", "31%"]),
        ("5e a (%)", ["71 (66) b", "40"], "5e (%)", ["71 (66)", "40"]),
        ("yield", ["71 d", "40 c", "5 g"], "yield", ["71", "40", "5 g"]),
        ("solvent a", ["DMF b", "DMF", "THF c"], "solvent", ["DMF", "DMF", "THF"]),
        ("time h", ["2 d", "2", "6 h"], "time h", ["2 d", "2", "6 h"]),
        ("support", ["MOF a", "MOF b"], "support", ["MOF a", "MOF b"]),
    ],
)
def test_a_letter_after_a_space_comes_off_where_it_has_a_footnote(header, cells, name, read):
    assert sheet_of(header, cells, FOOTNOTES).column(name) == read
    assert sheet_of(header, cells).column(header) == cells


def test_a_mark_leaves_no_space_behind():
    assert read_column("solvent", ["THF a)", "DMF"], FOOTNOTES) == ["THF", "DMF"]
