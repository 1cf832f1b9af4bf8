"""Which cells are one level, and what the chemist is asked."""

import pytest
from conftest import campaign_from

from gollum_core import InputError
from gollum_core.campaign.edits import levels
from gollum_core.campaign.edits.columns import set_role
from gollum_core.campaign.levels.spellings import look_alikes
from gollum_core.campaign.snapshot.snapshot import snapshot_of


def with_levels(*cells, header="reagent"):
    rows = [f"{cell};{'AB'[index % 2]}x;{index}" for index, cell in enumerate(cells)]
    return campaign_from("\n".join([f"{header};base;yield", *rows]), parameters=[header, "base"])


def first(state):
    return state.parameters[0]


def offered(state):
    return look_alikes(first(state), state.setup.columns[0])


def test_spaces_alone_make_no_other_level():
    state = with_levels("Pd(OAc)2", "Pd (OAc)2", "Pd(OAc)2", "L1 2", "L12", "P(Ph)3 ")
    assert first(state).levels == ("L1 2", "L12", "P(Ph)3", "Pd(OAc)2")
    assert first(state).level("Pd(OAc) 2") == "Pd(OAc)2"


@pytest.mark.parametrize(
    "pair",
    [
        ("XPhos", "Xphos"),
        ("t-BuOK", "tBuOK"),
        ("K2CO3", "K₂CO₃"),
        ("toluene", "tolune"),
        ("Xantphos", "Xatnphos"),
        ("dioxan", "dioxane"),
        ("THF", "THF_V2"),
        ("TEA", "Triethylamine"),
    ],
)
def test_look_alikes_are_offered_and_not_merged(pair):
    state = with_levels(*pair, "other")
    assert (offered(state), len(first(state).levels)) == ([pair], 3)
    assert offered(levels.keep_apart(state, "reagent", pair)) == []


def test_different_reagents_with_similar_names_are_not_offered():
    names = "Co CO XPhos SPhos ethanol methanol K2CO3 Na2CO3 (R)-BINAP (S)-BINAP L1 L11 NaOtBu"
    more = ["KOtBu", "(+)-DIOP", "(-)-DIOP", "THF 1:10", "THF 11:0", "2-picoline", "3-picoline"]
    state = with_levels(*names.split(), *more)
    assert (offered(state), len(first(state).levels)) == ([], 20)


def test_a_merge_gives_the_model_of_a_clean_sheet_and_keeps_what_was_typed():
    state = with_levels("TEA", "Et3N", "DBU", "NEt3")
    merged = levels.merge_levels(state, "reagent", "Et3N", "NEt3")
    merged = levels.merge_levels(merged, "reagent", "NEt3", "TEA")
    assert snapshot_of(merged).digest == snapshot_of(with_levels("TEA", "TEA", "DBU", "TEA")).digest
    assert merged.runs == state.runs
    assert "Et3N" in first(levels.separate_level(merged, "reagent", "Et3N")).levels
    away = set_role(merged, "reagent", "ignored")
    assert first(set_role(away, "reagent", "parameter")).levels == ("DBU", "TEA")


def test_merging_a_slip_among_numbers_makes_them_amounts():
    assert first(levels.merge_levels(with_levels("60", "6O", "80"), "reagent", "6O", "60")).numeric


def test_words_among_numbers_are_usable_and_can_be_given_numbers():
    state = with_levels("rt", "60", "reflux", "60.0", header="temp")
    assert (first(state).choices, first(state).numeric) == (("60", "reflux", "rt"), False)
    assert levels.words_among_numbers(first(state), state.setup.columns[0]) == ["reflux", "rt"]
    half = levels.set_number(state, "temp", "rt", 22)
    assert not first(half).numeric
    whole = levels.set_number(half, "temp", "reflux", 110)
    temp = first(whole)
    assert [(c, temp.number(c)) for c in temp.choices] == [("rt", 22), ("60", 60), ("reflux", 110)]
    assert levels.set_number(whole, "temp", "reflux", None) == half


@pytest.mark.parametrize(
    ("cells", "answer", "meant"),
    [
        (["LiCl", "", "KF"], levels.blank_is_none, ["LiCl", "none", "KF"]),
        (["LiCl", "", "None"], levels.blank_is_none, ["LiCl", "None", "None"]),
        (["1", "", "2", "-"], levels.blank_is_none, ["1", "0", "2", "0"]),
        (["LiCl", "", "KF", "〃"], levels.fill_down, ["LiCl", "LiCl", "KF", "KF"]),
        (["1", "〃", "2"], levels.fill_down, ["1", "1", "2"]),
        (["1", "〃", "2"], levels.blank_is_none, ["1", "0", "2"]),
        (["LiCl", "", "KF"], levels.blank_is_unknown, ["LiCl", "", "KF"]),
    ],
)
def test_the_chemist_says_what_a_blank_means(cells, answer, meant):
    state = with_levels(*cells)
    assert levels.unexplained_blanks(state, first(state))[0].sheet_row == 3
    answered = answer(state, "reagent")
    assert levels.unexplained_blanks(answered, first(answered)) == []
    assert snapshot_of(answered).digest == snapshot_of(with_levels(*meant)).digest


def test_a_blank_in_the_first_row_has_nothing_above_it():
    with pytest.raises(InputError, match="blank in row 2"):
        levels.fill_down(with_levels("", "LiCl", "KF"), "reagent")
