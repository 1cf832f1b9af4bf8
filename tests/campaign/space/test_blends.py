"""Small and untidy sheets of mixtures, from the upload to the candidates."""

import itertools

import pytest
from conftest import campaign_from

from gollum_core.campaign.edits.parameters import set_available, set_settings
from gollum_core.campaign.questions import blanks
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.space.inferred_rules import ties_of


def sheet(header, *rows, result="yield"):
    lines = [f"{row},{10 + index * 37 % 80}.5" for index, row in enumerate(rows)]
    return campaign_from("\n".join([f"{header},{result}", *lines]))


def candidates(state):
    space = snapshot_of(state).space
    return [
        {p.name: level for p, level in zip(space.parameters, row, strict=True)} for row in space
    ]


def blends(state):
    return {tuple(map(float, row.values())) for row in candidates(state)}


@pytest.mark.parametrize("slip", ["20,30,40", "20,30,53"])
def test_a_mistyped_row_is_named_and_the_sum_stays(slip):
    rows = ["10,20,70", "40,20,40", "10,50,40", "25,35,40", "30,10,60", "15,30,55"]
    state = sheet("wax,resin,oil", *rows, slip, *rows)
    (tie,) = ties_of(state)
    assert tie.text == "wax + resin + oil is 100 in every row except row 8 (mistyped?)."
    assert set(map(sum, blends(state))) == {100}


SPARSE = ["70,30,_", "_,45,55", "33.3,33.3,33.3", "20,_,80", "50,25,25", "10,90,_", "60,_,40"]


@pytest.mark.parametrize("gap", ["", "-"])
def test_a_gap_that_the_total_shows_to_be_zero_is_zero(gap):
    state = sheet("wax,resin,oil", *(row.replace("_", gap) for row in SPARSE))
    clean = sheet("wax,resin,oil", *(row.replace("_", "0") for row in SPARSE))
    assert not list(blanks.about_blanks(state))
    assert snapshot_of(state).measured == snapshot_of(clean).measured
    assert blends(state) == blends(clean)


def test_a_gap_in_a_row_that_falls_short_is_still_asked_about():
    state = sheet("wax,resin,oil", *(row.replace("_", "") for row in SPARSE), "15,,25")
    assert [question.key for question in blanks.about_blanks(state)] == ["blanks in resin"]


FEW = ["90,10,0", "50,30,20", "100,0,0", "75,0,25", "60,30,10"]


@pytest.mark.parametrize("rows", [FEW, ["79,20,1", "58,40,2", "68.5,30,1.5", "89,10,1", "48,50,2"]])
def test_a_few_blends_get_others_in_between(rows):
    state = sheet("wax,resin,oil", *rows)
    made = [tuple(map(float, row.split(","))) for row in rows]
    new = blends(state)
    assert len(new) >= 8
    assert new.isdisjoint(made)
    assert set(map(sum, new)) == {100}
    for own, offered in zip(zip(*made, strict=True), zip(*new, strict=True), strict=True):
        assert min(own) <= min(offered) <= max(offered) <= max(own)
    assert "blends between" in snapshot_of(state).space.describe()


def test_the_chemists_own_settings_get_nothing_in_between():
    state = set_settings(sheet("wax,resin,oil", *FEW), "wax", "50; 70; 90")
    assert {blend[0] for blend in blends(state)} == {70, 90}


def test_a_withdrawn_amount_does_not_come_back_in_between():
    state = sheet("wax,resin,oil", *FEW)
    fewer = set_available(state, "resin", "10", False)
    assert blends(fewer) == {blend for blend in blends(state) if blend[1] != 10} != blends(state)


@pytest.mark.parametrize(
    "cosolvents", [["0.9,water,0.1"], ["0.9,water,0.1", "0.5,water,0.5", "0.9,MeOH,0.1"]]
)
def test_surf_fractions_add_up_and_belong_to_a_solvent(cosolvents):
    rows = itertools.product(["L1", "L2", "L3"], ["MeCN", "DMSO"], ["1,,", *cosolvents])
    header = "ligand_1_name,solvent_1_name,solvent_1_fraction,solvent_2_name,solvent_2_fraction"
    state = sheet(header, *map(",".join, list(rows)[1:-2]), result="product_1_yield")
    assert not list(blanks.about_blanks(state))
    assert candidates(state)
    for row in candidates(state):
        second = float(row["solvent_2_fraction"])
        assert float(row["solvent_1_fraction"]) + second == 1
        assert (second == 0) == (row["solvent_2_name"] == "none")


@pytest.mark.parametrize("odd", ["NaI,,50", ",0,50"], ids=["not written down", "0 for a blank"])
def test_no_substance_has_no_equivalents_despite_an_odd_row(odd):
    rows = ["NaI,1,30", ",,30", "KBr,2,70", "KBr,1,50", ",,70", "NaI,2,70", "KBr,2,30", odd]
    header = "additive_1_name,additive_1_eq,temperature_deg_c"
    offered = candidates(sheet(header, *rows, result="product_1_yield"))
    assert offered
    for row in offered:
        assert (row["additive_1_name"] == "none") == (row["additive_1_eq"] in ("", "0"))
