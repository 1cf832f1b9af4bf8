"""Levels, rules, links and flags: what may be suggested."""

import itertools
import random
from collections import Counter

import pytest
from conftest import SMALL, campaign_from
from coupling import replace_drafts

from gollum_core import InputError
from gollum_core.campaign.edits.bench.runs import set_excluded
from gollum_core.campaign.edits.columns import set_role
from gollum_core.campaign.edits.parameters import (
    add_levels,
    add_parameter,
    empty_campaign,
    lacking_partners,
    set_available,
    set_partner,
    set_settings,
)
from gollum_core.campaign.edits.rules import add_rule, keep_tie
from gollum_core.campaign.levels.typed_levels import read_levels
from gollum_core.campaign.questions.asked import answer, open_questions
from gollum_core.campaign.records.plans import Clause, Exclusion, Sum
from gollum_core.campaign.snapshot.snapshot import Pick, snapshot_of
from gollum_core.campaign.space.hazards import flag_texts, flags_of
from gollum_core.campaign.space.inferred_rules import ties_of


def from_nothing(**levels):
    state = empty_campaign("test", "yield")
    for name, text in levels.items():
        state = add_parameter(state, name, read_levels(text))
    return state


def space(state):
    return snapshot_of(state).space


def test_a_space_from_nothing_has_exactly_the_typed_levels():
    state = from_nothing(
        ligand="PMe3\tCP(C)C\nnone", conc="0.057; 0.1; 0.153", x="0.1 to 0.3 by 0.1"
    )
    assert space(state).choices == (
        ("PMe3", "none"),
        ("0.057", "0.1", "0.153"),
        ("0.1", "0.2", "0.3"),
    )
    assert state.parameters[0].smiles == {"PMe3": "CP(C)C"}
    assert space(set_settings(state, "x", "1 to 2 by 0.5; 7")).choices[2] == (
        "1",
        "1.5",
        "2",
        "7",
    )


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda s: add_levels(s, "temp", {"hot": ""}), "has to be a number"),
        (lambda s: add_levels(s, "ligand", {"L4": "C(("}), "not a valid SMILES"),
        (lambda s: add_parameter(s, "base", {"x": ""}, "x"), "name that no other has"),
        (lambda s: add_parameter(s, "salt", {"KF": ""}), "the runs so far had"),
        (lambda s: set_settings(s, "temp", "0 to 1e9 by 1"), "at most 1,000 steps"),
        (lambda s: add_rule(s, Exclusion((Clause("ligand", ("L9",)),))), "no level “L9”"),
        (lambda s: add_rule(s, Sum(("ligand", "temp"), 1)), "does not hold amounts"),
    ],
)
def test_refusals(edit, message):
    with pytest.raises(InputError, match=message):
        edit(campaign_from(SMALL))


def test_a_new_parameter_has_its_level_in_the_earlier_runs():
    snapshot = snapshot_of(add_parameter(campaign_from(SMALL), "salt", {"KF": ""}, "none"))
    assert ({row[3] for row in snapshot.measured}, snapshot.space.count()) == ({"none"}, 18)


def test_each_rule_says_how_many_candidates_it_removes():
    state = from_nothing(solvent="THF; DMF; PhMe", temp="20 to 100 by 20", base="A; B")
    hot = Exclusion((Clause("solvent", ("THF",)), Clause("temp", lowest=80)))
    cold = Exclusion((Clause("temp", highest=20),))
    ruled = space(add_rule(add_rule(state, hot), cold))
    assert hot.describe() == "No solvent THF with temp 80 or above"
    assert (ruled.count(), ruled.removed_by(hot), ruled.removed_by(cold)) == (20, 4, 6)
    assert space(set_role(add_rule(state, hot), "temp", "ignored")).count() == 6


@pytest.mark.parametrize("seed", range(25))
def test_counting_walking_and_sampling_agree_with_a_plain_filter(seed):
    chance = random.Random(seed)
    names = ["a", "b", "c", "d"]
    state = from_nothing(**dict.fromkeys(names, "0 to 4 by 1"))
    bans = [
        {n: chance.sample(range(5), chance.randint(1, 2)) for n in chance.sample(names, 2)}
        for _ in range(chance.randint(0, 3))
    ]
    for ban in bans:
        clauses = tuple(Clause(name, tuple(map(str, levels))) for name, levels in ban.items())
        state = add_rule(state, Exclusion(clauses))
    summed, total, at_most = chance.sample(names, 3), chance.randint(2, 13), chance.random() < 0.5
    state = add_rule(state, Sum(tuple(summed), total, at_most))
    rows = (dict(zip(names, row, strict=True)) for row in itertools.product(range(5), repeat=4))
    wanted = {
        tuple(map(str, row.values()))
        for row in rows
        if (0 if at_most else total) <= sum(row[name] for name in summed) <= total
        and not any(all(row[name] in levels for name, levels in ban.items()) for ban in bans)
    }
    assert (space(state).count(), sorted(space(state))) == (len(wanted), sorted(wanted))
    assert set(space(state).sample(3, seed)) <= wanted


def test_a_huge_space_with_rules_on_every_parameter_is_counted_and_sampled_evenly():
    names = [f"reagent_{letter}" for letter in "abcdefghi"]
    state = from_nothing(**dict.fromkeys(names, ";".join(f"r{i}" for i in range(12))))
    for pair in itertools.combinations(names, 2):
        state = add_rule(state, Exclusion(tuple(Clause(name, ("r0",)) for name in pair)))
    assert space(state).count() == 11**9 + 9 * 11**8
    zeros = Counter(row.count("r0") for row in space(state).sample(2_000, 0))
    assert zeros.keys() == {0, 1}
    assert zeros[1] / 2_000 == pytest.approx(9 / 20, abs=0.04)


def test_eight_fractions_that_sum_to_one():
    names = [f"x{index}" for index in range(8)]
    state = from_nothing(**dict.fromkeys(names, "0 to 1 by 0.1"))
    assert space(add_rule(state, Sum(tuple(names), 1))).count() == 19_448


def test_three_columns_with_a_constant_sum_stay_linked_until_unlinked():
    rows = [(0.2, 0.2, 0.6), (0.4, 0.4, 0.2), (0.6, 0.2, 0.2), (0.2, 0.6, 0.2), (0.4, 0.2, 0.4)]
    state = campaign_from("Ni,Fe,Co,yield\n" + "\n".join(f"{a},{b},{c},{a}" for a, b, c in rows))
    # The grid is in steps of 0.05, with 45 blends from 0.2 upwards.
    assert space(state).count() == 45 - 5
    assert {round(sum(map(float, row)), 9) for row in space(state)} == {1}
    (tie,) = ties_of(state)
    assert space(keep_tie(state, tie.key, False)).count() == 27 - 5


@pytest.mark.parametrize("zero", ["0", ""])
def test_no_ligand_so_no_equivalents(zero):
    text = f"ligand,equiv,base,yield\nL1,0.1,A,5\nL2,0.2,B,9\nNone,{zero},A,1\nL1,0.2,B,3"
    pairs = {row[:2] for row in space(campaign_from(text))}
    assert pairs == {("None", zero), *itertools.product(["L1", "L2"], ["0.1", "0.2"])}


def test_pairings_that_a_well_filled_sheet_lacks_are_asked_about():
    pairs = [*itertools.product(["ArCl", "ArBr"], ["Bpin", "BF3K"]), ("ArBpin", "Br")]
    rows = [f"{a},{b},L{i},{i}" for a, b in pairs for i in range(9)]
    state = campaign_from("\n".join(["first,second,ligand,yield", *rows[1:]]))
    (question,) = open_questions(state)
    assert "4 pairings of first and second" in question.text
    assert list(space(state)) == [("ArCl", "Bpin", "L0")]
    offered = answer(state, question.key, "offer")
    assert (space(offered).count(), open_questions(offered)) == (37, [])
    sparse = campaign_from("\n".join(["first,second,ligand,yield", *rows[::4]]))
    assert ties_of(sparse) == []


def test_a_list_stays_the_list_and_follows_rules_withdrawals_and_new_levels():
    rows = [f"L{i},B{j},{i + j if 12 * j + i < 60 else ''}" for i in range(12) for j in range(9)]
    state = campaign_from("\n".join(["ligand,base,yield", *(r for r in rows if "B8" not in r)]))
    assert space(state).count() == 36
    assert space(set_available(state, "ligand", "L1", False)).count() == 33
    assert space(add_rule(state, Exclusion((Clause("base", ("B7",)),)))).count() == 24
    assert space(add_levels(state, "ligand", {"new": ""})).count() == 39


def flagged(text):
    state = campaign_from(text)
    rows = list(space(state))
    texts = flag_texts(state.setup, state.parameters, rows)
    return state, {row: " ".join(own) for row, own in zip(rows, texts, strict=True) if own}


def test_dangers_are_flagged_and_each_has_a_rule_that_excludes_it():
    state, flags = flagged("base,solvent,temp,yield\nNaH,THF,25,40\nK2CO3,DMF,120,60")
    assert "Yang et al." in flags["NaH", "DMF", "120"]
    assert "boiling point of THF, 66 °C" in flags["K2CO3", "THF", "120"]
    assert set(flags) == {
        *(("NaH", "DMF", temp) for temp in ("25", "120")),
        *((base, "THF", "120") for base in ("NaH", "K2CO3")),
    }
    for flag in flags_of(state.setup, state.parameters):
        state = add_rule(state, flag.rule)
    assert set(space(state)) == {("K2CO3", "THF", "25"), ("K2CO3", "DMF", "25")}


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("solvent,T (K),yield\nTHF/water 9:1,298,1\nDMSO,353,2", [("THF/water 9:1", "353")]),
        ("solvent,temp,yield\nCH2Cl2,rt,1\nDMSO,60,2", [("CH2Cl2", "60")]),
        ("base,ligand,solvent,yield\nNaH (60%),L1,DMSO,1\nKOH,L2,DMSO,2", [("NaH (60%)", "L2")]),
        ("solvent,ligand,temp,yield\nMeOH,L1,80,1\nDMF,L2,80,2", [("MeOH", "L2")]),
        (
            'base,solvent,yield\nNaH,THF,1\nKOH,"N,N-dimethylformamide",2',
            [("NaH", "N,N-dimethylformamide")],
        ),
        ("base,solvent,yield\nNaH,THF,1\nKOH,dry DMSO-d6,2", [("NaH", "dry DMSO-d6")]),
        (
            "solvent,T/°C,yield\nTHF-water (4:1),20,1\n2-methyl THF,70,2",
            [("THF-water (4:1)", "70")],
        ),
        ("solvent,temp,yield\nC1CCOC1,20,1\nCS(=O)C,70,2", [("C1CCOC1", "70")]),
        ("solvent,temp,yield\nDMSO,rt,1\nTHF,80,2\nDMSO,60,2", []),
        ("solvent,temp_K,yield\nTHF,298,1\nDMSO,323,2", []),
        ("base,solvent,time,yield\nNaHCO3,THF,25,40\nNaHMDS,DMF,120,60", []),
    ],
)
def test_flags_see_mixtures_other_names_kelvin_and_constant_columns(text, rows):
    assert list(flagged(text)[1]) == rows


def test_a_sum_outlives_an_excluded_slip_and_a_new_level_in_a_list():
    rows = ["10,90,A,5", "40,60,A,7", "60,40,B,1"]
    slip = campaign_from("\n".join(["water,MeCN,salt,yield", *rows, "10,9,B,2"]))
    assert {int(a) + int(b) for a, b, _ in space(set_excluded(slip, [4], True))} == {100}
    listed = campaign_from("\n".join(["water,MeCN,salt,yield", *rows, "10,90,B,"]))
    assert list(space(add_levels(listed, "water", {"75": ""}))) == [
        ("10", "90", "B"),
        ("75", "25", "B"),
    ]


def test_a_new_level_needs_what_goes_with_it():
    rows = [f"L{i},Pd-L{i},B{j}x,{i}.{j}" for i in range(3) for j in range(5)]
    state = add_levels(
        campaign_from("\n".join(["ligand,catalyst,base,yield", *rows])), "ligand", {"new": ""}
    )
    for cell, notes in (("", 1), ("Pd-new", 0)):
        state = replace_drafts(set_partner(state, "catalyst", "new", cell), [Pick(("new", "B0x"))])
        assert state.bench()[0].cells["catalyst"] == cell
        assert len(lacking_partners(state, state.bench())) == notes
