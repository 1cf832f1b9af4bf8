"""Reagents, amounts and the plate's plan, from the command line and from `Campaign`."""

import io
from collections import Counter

import pandas as pd
import pytest

from gollum_core import Campaign, InputError
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.cli.main import main
from gollum_core.language.texts import lines_to_read, whole_texts

SHEET = """ligand,base,solvent,temp,yield
XPhos,Et3N,THF,40,12
SPhos,K3PO4,toluene,80,71
RuPhos,Cs2CO3,THF,80,18
XPhos,K3PO4,toluene,60,35
SPhos,Cs2CO3,toluene,40,19
RuPhos,Et3N,THF,60,7
"""
MASSES = {"K3PO4": 212.27, "Cs2CO3": 325.82}


@pytest.fixture(autouse=True)
def sheet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs.csv").write_text(SHEET)


@pytest.fixture
def campaign():
    return Campaign.from_table(pd.read_csv("runs.csv"))


def printed(capsys, *arguments):
    assert main(arguments) == 0
    out, err = capsys.readouterr()
    return pd.read_csv(io.StringIO(out)), err


def test_reagents_prints_a_row_for_each_name_and_blanks_for_what_it_cannot_tell(capsys, caplog):
    table, _ = printed(capsys, "reagents", "triethylamine", "K3PO4", "DMA", "our ligand 7")
    assert list(table) == ["name", "smiles", "molar_mass", "density"]
    assert table["name"].tolist() == ["triethylamine", "K3PO4", "DMA", "our ligand 7"]
    assert table["molar_mass"][:2].tolist() == pytest.approx([101.19, 212.27], abs=0.02)
    assert table["density"][0] == pytest.approx(0.726, abs=0.005)
    assert table.isna().sum(axis=1).tolist() == [0, 1, 3, 3]
    assert "“DMA” could be" in caplog.text


def test_suggest_weighs_out_what_the_options_say(capsys):
    amounts = ["--amount", "base=2equiv", "--amount", "halide=1", "--substance", "halide=200"]
    options = ["--scale", "0.5", "--concentration", "0.25", "--amount", "ligand=5mol%", *amounts]
    table, _ = printed(capsys, "suggest", "runs.csv", "--hold", "base=K3PO4", *options)
    assert set(table["halide: add (mg)"]) == {100}
    assert table["base: add (mg)"].tolist() == pytest.approx([MASSES["K3PO4"]] * 8, abs=0.1)
    assert set(table["solvent: add (µL)"]) == {2000}


def test_suggest_keeps_to_zones_and_caps(capsys):
    options = ["--zones", "temp=40;80", "--most-wells", "ligand=SPhos=2", "--sealed"]
    table, _ = printed(capsys, "suggest", "runs.csv", "--batch", "12", *options)
    assert Counter(table["temp"]) == {40: 6, 80: 6}
    assert Counter(table["ligand"])["SPhos"] <= 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--amount base=2", "--scale"),
        ("--scale 0", "above 0"),
        ("--scale nan", "above 0"),
        ("--scale 1 --amount base=much", "much"),
        ("--scale 1 --substance halide=200", "“halide” is not among the reagents"),
        ("--zones yield", "not a parameter"),
        ("--most-wells ligand", "needs a number"),
        ("--surf", "SURF"),
    ],
)
def test_a_faulty_option_exits_with_2_and_names_the_cause(options, message, capsys):
    assert main(["suggest", "runs.csv", *options.split()]) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert message in err.splitlines()[-1]


def test_a_program_gets_the_run_sheet_with_its_own_substance(campaign, tmp_path):
    campaign.set_scale(0.5, concentration=0.25)
    campaign.dose("base", "2 equiv")
    campaign.identify("base", "K3PO4", "K3PO4·H2O")
    campaign.suggest(4, hold={"base": "K3PO4"}, zones={"temp": 2})
    table = campaign.run_sheet(tmp_path / "plate.xlsx")
    assert table["base: add (mg)"].tolist() == pytest.approx([230.28] * 4, abs=0.1)
    assert sorted(Counter(table["temp"]).values()) == [2, 2]
    assert pd.read_excel(tmp_path / "plate.xlsx")["run_id"].tolist() == table["run_id"].tolist()
    with pytest.raises(InputError, match="No reagent is called"):
        campaign.identify("base", "K3P04", "K3PO4")


def test_a_program_starts_from_a_starter():
    campaign = Campaign.from_starter("suzuki", [("our bromide", 250), "OB(O)c1ccccc1"], 0.2)
    campaign.suggest(12)
    table = campaign.run_sheet()
    assert (len(table), set(table["aryl halide: add (mg)"])) == (12, {50})
    assert "?" not in table.to_numpy()


def test_the_default_reads_what_a_reagent_is_and_the_papers_methods_its_name_alone(campaign):
    snapshot = snapshot_of(campaign.state)
    about = campaign.state.substance("base", "Et3N").about
    assert f"base: Et3N ({about})" in lines_to_read(snapshot)[1].texts
    papers = snapshot_of(campaign.state.with_setup(method="frozen"))
    assert not any(about in text for text in whole_texts(papers, papers.points).texts)
