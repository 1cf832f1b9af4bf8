import itertools
import random

import pytest
from conftest import SMALL, asked, campaign_from
from coupling import replace_drafts

from gollum_core import InputError
from gollum_core.campaign.edits.columns import set_numeric, set_role
from gollum_core.campaign.edits.goals import set_result
from gollum_core.campaign.edits.parameters import set_settings
from gollum_core.campaign.edits.setup import set_blank_rows
from gollum_core.campaign.questions.asked import open_questions
from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.records.setup import Span
from gollum_core.campaign.reports.data_checks import findings
from gollum_core.campaign.reports.export import run_table
from gollum_core.campaign.roles.round_settings import propose_settings
from gollum_core.campaign.snapshot.snapshot import Pick, snapshot_of

LIGANDS = {"PPh3": "c1ccccc1P(c1ccccc1)c1ccccc1", "PMe3": "CP(C)C", "PEt3": "CCP(CC)CC"}


def notebook():
    generator = random.Random(1)
    lines = [
        "#,Code,Date,Who,ligand,short,form,base,temp,solvent,Yield (%),conversion,ee,Rf,what we saw"
    ]
    combinations = itertools.product(LIGANDS, ["DBU", "None", "KOH", "NaH"], [40, 60, 80])
    for i, (ligand, base, temp) in enumerate(list(combinations)[:30]):
        results = ",".join(f"{generator.uniform(0, 99):.1f}" for _ in range(4))
        lines.append(
            f"{i + 1},AB-{100 + 3 * i},2026-03-{i % 9 + 10},{'AC'[i % 2]}B,{ligand},{ligand[1:3]},"
            f"{LIGANDS[ligand]},{base},{temp},THF,{results},turned dark after {i} minutes"
        )
    return "\n".join(lines)


def test_roles_in_a_notebook_sheet():
    setup = campaign_from(notebook()).setup
    assert setup.goal == Goal("Yield (%)", "max")
    assert setup.named("parameter") == ["ligand", "base", "temp"]
    assert setup.named("structure") == ["form"]
    assert setup.named("result") == ["Yield (%)", "conversion", "ee", "Rf"]
    assert {c.name: c.constant for c in setup.columns if c.constant} == {"solvent": "THF"}
    assert {c.name for c in setup.columns if c.follows == "ligand"} == {"short", "form"}


def test_ignored_columns_and_other_results_never_reach_the_model():
    seen = repr(snapshot_of(campaign_from(notebook())))
    first = campaign_from(notebook()).runs[0].cells
    assert first["Yield (%)"] in seen
    for column in ("Code", "Date", "solvent", "what we saw", "conversion", "ee"):
        assert first[column] not in seen


@pytest.mark.parametrize(
    ("text", "parameters", "goal"),
    [
        ("ligand,base,impurity\nL1,A,1\nL2,B,2", ["ligand", "base"], Goal("impurity", "min")),
        ("x,z,signal\n1,5,0.3\n2,7,0.9", ["x", "z"], Goal("signal", "max")),
        ("ligand,temp\nL1,60\nL2,80", ["ligand", "temp"], Goal("yield", "max")),
        ("yield,ligand,temp\n,L1,60\n,L2,80", ["ligand", "temp"], Goal("yield", "max")),
        ("name,smiles,score\nethanol,CCO,1\nacetone,CC(C)=O,2", ["name"], Goal("score", "max")),
        ("smiles,score\nCCO,1\nCC(C)=O,2", ["smiles"], Goal("score", "max")),
        (
            "ligand,yield\n" + "\n".join(f"L{i},{i}" for i in range(9)),
            ["ligand"],
            Goal("yield", "max"),
        ),
    ],
)
def test_proposals(text, parameters, goal):
    setup = campaign_from(text).setup
    assert (setup.named("parameter"), setup.goal) == (parameters, goal)


def test_neither_replicates_nor_measured_values_make_one_parameter_follow_another():
    replicates = "ligand,base,yield\n" + "L1,A,1\nL2,B,2\nL3,C,3\n" * 10
    assert campaign_from(replicates).setup.named("parameter") == ["ligand", "base"]
    generator = random.Random(0)
    rows = [f"{generator.random()},{generator.random()},{'AB'[i % 2]}x,{i}" for i in range(20)]
    measured = "\n".join(["flow,volume,base,yield", *rows * 2])
    assert campaign_from(measured).setup.named("parameter") == ["flow", "volume", "base"]


@pytest.mark.parametrize(
    ("values", "settings"),
    [
        ([2.499, 2.501, 2.504, 1.02, 0.998, 0.5, 0.503], (0.5, 1, 2.5)),
        ([31.7, 44.21, 58.93, 63.55, 77.08, 85.12, 99.47], Span(32, 99, 1)),
        ([0.057, 0.1, 0.153], None),
        ([0.01, 0.02, 0.05, 0.1, 1, 10], None),
        ([0.3, 0.1 + 0.2, 0.5, 0.7], None),
        (list(range(20, 125, 5)), None),
        ([100, 101, 102], None),
        ([101, 103, 104, 107, 111, 113, 117, 122, 123, 127, 131, 137, 139], Span(101, 139, 1)),
        (
            [30, 30, 30.1, *(41.3 + 4.71 * i for i in range(13)), 109.9, 110, 110],
            Span(30, 110, 1),
        ),
        ([5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 360, 720, 1440], None),
        (
            [0.01003, 0.04982, 0.1003, 0.2502, 0.5011, 1.002, 5.003],
            Span(0.01, 5, 0.01),
        ),
    ],
)
def test_round_settings(values, settings):
    assert propose_settings(values) == settings


def test_trains_on_measured_values_and_suggests_round_ones():
    text = "cat,loading,yield\nA,2.499,5\nA,2.501,6\nB,1.02,7\nB,0.998,9\nA,0.503,1"
    state = campaign_from(text)
    snapshot = snapshot_of(state)
    assert ("A", "2.499") in snapshot.measured
    assert set(snapshot.space) == {("A", "1"), ("B", "0.5"), ("B", "2.5")}
    chosen = snapshot_of(set_settings(state, "loading", "1,5; 2"))
    assert {row[1] for row in chosen.space} == {"1.5", "2"}
    with pytest.raises(InputError, match="“two” is not a number"):
        set_settings(state, "loading", "1 two")


def test_a_number_written_in_several_ways_is_one_level():
    text = "temp,conc,yield\n80,0.3,1\n80.0,0.30000000000000004,2\n80 °C,0.5,3\n−78,0.5,4"
    levels = [p.levels for p in snapshot_of(campaign_from(text)).parameters]
    assert levels == [("-78 °C", "80 °C"), ("0.3", "0.5")]


def test_candidates_are_the_untested_combinations_or_the_listed_rows():
    space = snapshot_of(campaign_from(SMALL)).space
    assert space.describe() == "6 candidates: the untested combinations of the levels (3 × 2 × 2)."
    listed = campaign_from(SMALL + "L4,DBU,60,\nL1,DBU,60,PENDING\nL1,K2CO3,60,\n")
    assert asked(listed) == ["blank rows"]
    assert list(snapshot_of(listed).space) == [("L1", "DBU", "60"), ("L4", "DBU", "60")]
    under_way = snapshot_of(set_blank_rows(listed, "running"))
    assert (len(under_way.running), under_way.space.count()) == (3, 16 - 8)


def test_a_huge_space_is_counted_and_sampled_without_being_built():
    header = ",".join(f"reagent {c}" for c in "abcdefghi") + ",yield"
    rows = [",".join([f"r{i}"] * 9) + f",{i}" for i in range(12)]
    snapshot = snapshot_of(campaign_from("\n".join([header, *rows])))
    assert snapshot.space.count() == 12**9 - 12
    assert len(set(snapshot.candidates)) == 20_000
    assert "5,159,780,340 candidates" in snapshot.space.describe()


def test_the_chemist_can_change_roles_and_the_goal():
    state = campaign_from(notebook())
    without = set_role(state, "ligand", "ignored")
    assert (without.setup.named("parameter"), without.setup.named("structure")) == (
        ["base", "temp"],
        [],
    )
    back = set_role(without, "ligand", "parameter")
    assert snapshot_of(back).digest == snapshot_of(state).digest
    assert set_result(state, "ee").values()[0] == float(state.runs[0].cells["ee"])
    assert not snapshot_of(set_numeric(state, "temp", False)).parameters[2].numeric
    with pytest.raises(InputError, match="is the result to improve"):
        set_role(state, "Yield (%)", "parameter")
    with pytest.raises(InputError, match="cannot be a structure"):
        set_role(state, "Date", "structure")


def test_oddities_are_pointed_out_with_their_rows():
    text = (
        "ligand,ligand_smiles,base,yield\nL1,CP(C)C,DBU,850\nL2,C((,,>99\n"
        "L1,CP(C)C,dbu,vial cracked\nL2,C((,DBU,4\n"
    )
    state = campaign_from(text)
    said = " ".join([*findings(state), *(each.text for each in open_questions(state))])
    parts = ("“850” (row 2)", "“>99” as at least 99", "“vial cracked” (row 4)", "blank in row 3")
    for part in parts:
        assert part in said
    assert "No valid SMILES for ligand L2" in said
    assert "DBU and dbu" in said
    assert state.values() == [850, 99, 4]


def with_columns(**columns):
    """Eight runs of ligand and base, followed by these columns."""
    table = {"ligand": ["La", "Lb", "Lc", "Ld"] * 2, "base": ["DBU"] * 4 + ["KOH"] * 4, **columns}
    rows = [table, *zip(*table.values(), strict=True)]
    return campaign_from("\n".join(",".join(map(str, row)) for row in rows))


FREE = [3, 41, 18, 77, 52, 9, 64, 30]


@pytest.mark.parametrize(
    "header",
    [
        "Amine conversion",
        "Catalyst TON",
        "Product (%)",
        "SM (%)",
        "d.r.",
        "eeb",
        "Conv.ᵃ",
        "Yield (mg)",
        "Yield 1",
        "Theoretical yield",
        "yield_std",
    ],
)
def test_another_result_is_neither_a_parameter_nor_the_goal(header):
    setup = with_columns(**{header: FREE[::-1], "yield_mean": FREE}).setup
    assert (setup.named("parameter"), setup.goal.result) == (["ligand", "base"], "yield_mean")


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Pd (mol%)", range(1, 9)),
        ("Lipid ID", ["x1", "x2", "x2", "x1", "x2", "x1", "x1", "x2"]),
        ("Electrode area (cm2)", [1, 1, 2, 2, 2, 1, 1, 2]),
        ("LED colour", ["blue", "green"] * 4),
        ("Atmosphere", [""] * 7 + ["air"]),
        ("PC", [f"PC{i}" for i in range(1, 9)]),
        ("EC (vol%)", [10, 20, 20, 30, 30, 10, 20, 10]),
        ("THF/H2O", ["2026-01-04", "2026-01-09", "2026-01-09", "2026-01-04"] * 2),
        ("H2O (uL)", [""] * 7 + [5]),
    ],
)
def test_conditions_with_misleading_headers(header, cells):
    setup = with_columns(**{header: cells, "Product (%)": [""] * 8}).setup
    assert (setup.named("parameter")[-1], setup.goal.result) == (header, "Product (%)")


def test_words_after_the_result_are_notes():
    assert (
        with_columns(**{"yield": FREE, "TLC": ["clean", "messy"] * 4}).setup.columns[-1].kind
        == "notes"
    )


def test_what_belongs_to_a_level_is_never_varied_on_its_own():
    smiles = ["CP(C)C", "CCP(C)C", "CCCP(C)C", "CP(C)O"] * 2
    state = with_columns(
        **{"ligand MW": [76, 90, 104, 78] * 2, "ligand_smiles": [*smiles[:7], "CP(O)C"]},
        **{
            "A": [20, 40, 60, 40, 60, 20, 20, 60],
            "B": [80, 60, 40, 60, 40, 80, 80, 40],
            "yield": FREE,
        },
    )
    assert {c.name: c.follows for c in state.setup.columns if c.follows} == {
        "ligand MW": "ligand",
        "ligand_smiles": "ligand",
    }
    assert {int(a) + int(b) for *_, a, b in snapshot_of(state).space} == {100}
    assert "differs from other rows with that ligand" in " ".join(findings(state))


@pytest.mark.parametrize(
    ("header", "cells", "choices", "numeric"),
    [
        ("time (h)", ["30 min", "2", "2 h", "16"], ("0.5 h", "2 h", "16 h"), True),
        ("time", ["30 min", "0.5 h", "2 h", "1 d"], ("30 min", "120 min", "1440 min"), True),
        ("time", ["30 min", "2", "2 h", "16"], ("16", "2", "2 h", "30 min"), False),
        ("catalyst", ["1d", "2d", "2h", "24h"], ("1d", "24h", "2d", "2h"), False),
        ("time (h)", ["2", "24d", "24", "2"], ("2", "24", "24d"), False),
        ("catalyst", ["2.1", "2.10", "2.2", "2.1"], ("2.1", "2.10", "2.2"), False),
        ("catalyst", ["12", "101", "102", "250"], ("12", "101", "102", "250"), True),
        ("additive", ["-", "–", "LiCl", "-"], ("-", "LiCl"), False),
        ("temp", ["80C", "353.15 K", "60 oC", "60 °C"], ("60 °C", "80 °C"), True),
        ("amount", ["1 eq", "1.0 eq.", "2 equiv", "2"], ("1 equiv", "2 equiv"), True),
        ("temp", ["rt", "80", "80.0", "80 °C"], ("80", "rt"), False),
        ("temp", ["n/a", "80", "#REF!", "60"], ("60", "80"), True),
    ],
)
def test_units_and_gaps_among_levels(header, cells, choices, numeric):
    state = with_columns(**{header: cells + cells[::-1], "yield": FREE})
    parameter = snapshot_of(state).parameters[2]
    assert (parameter.choices, parameter.numeric) == (choices, numeric)


def test_a_row_with_another_result_has_been_run_and_is_no_candidate():
    text = "ligand,base,yield,ee\nL1,A,50,80\nL2,B,0,\nL3,A,70,20\n"
    assert set(snapshot_of(campaign_from(text, result="ee")).space) == {
        ("L1", "B"),
        ("L2", "A"),
        ("L3", "B"),
    }


def exported(state, count):
    picks = [Pick(row) for row in list(snapshot_of(state).space)[:count]]
    state = replace_drafts(state, picks)
    return run_table(state, state.with_status("draft"))


def test_the_same_amount_in_other_units_is_worked_out_for_new_settings():
    state = with_columns(
        **{
            "time (min)": [20, 60, 60, 20] * 2,
            "time (h)": [0.33, 1, 1, 0.33] * 2,
            "T (°C)": [25, 25, 80, 80, 80, 25, 25, 80],
            "T (K)": [298, 298, 353, 353, 353, 298, 298, 353],
            "yield": FREE,
        }
    )
    assert state.setup.named("parameter") == ["ligand", "base", "time (min)", "T (°C)"]
    state = set_settings(set_settings(state, "time (min)", "90"), "T (°C)", "40")
    table = exported(state, 1)
    assert (table["time (h)"], table["T (K)"]) == ([1.5], [313.15])


def test_amounts_that_go_with_a_level_or_are_a_product_are_carried_along():
    generator = random.Random(0)
    stocks = {"Aa": 0.5, "Bb": 0.8, "Cc": 1.25}
    rows = ["substrate,stock (M),base equiv,base conc (M),yield"]
    for i in range(60):
        name, equiv = list(stocks)[i % 3], generator.uniform(1, 3)
        stock = stocks[name] if i else 0.7
        rows.append(f"{name},{stock},{equiv},{stock * equiv},{generator.uniform(0, 99)}")
    state = campaign_from("\n".join(rows))
    assert state.setup.named("parameter") == ["substrate", "base equiv"]
    assert "“stock (M)” in row 2 differs" in " ".join(findings(state))
    table = exported(set_settings(state, "base equiv", "4"), 3)
    assert (table["stock (M)"], table["base conc (M)"]) == ([0.5, 0.8, 1.25], [2, 3.2, 5])


def test_an_amount_that_is_varied_in_a_few_runs_stays_a_parameter():
    rows = [f"L{i % 4},{80 if i > 2 else 100},{i}.5" for i in range(80)]
    setup = campaign_from("\n".join(["ligand,temp,yield", *rows])).setup
    assert setup.named("parameter") == ["ligand", "temp"]


def test_a_fixed_sum_holds_for_new_settings_and_for_chosen_parameters():
    text = "lipid,solid,liquid,yield\nA,120,0,1\nB,96,24,5\nA,72,48,3\nB,120,0,9"
    state = campaign_from(text, parameters=["lipid", "solid", "liquid"])
    assert snapshot_of(state).space.count() == 2
    space = snapshot_of(set_settings(state, "solid", "100.5; 130")).space
    assert list(space) == [("A", "100.5", "19.5"), ("B", "100.5", "19.5")]


@pytest.mark.parametrize("level", ["None", "none", "NA"])
def test_none_is_a_level_and_the_model_never_reads_nan(level):
    snapshot = snapshot_of(campaign_from(f"additive,base,yield\n{level},A,1\nLiCl,B,2\n,A,3"))
    assert (level, "B") in set(snapshot.space)
    texts = {snapshot.template.render(row, snapshot.parameters) for row in snapshot.points}
    assert any(f"additive: {level}" in text for text in texts)
    assert not any("nan" in text for text in texts)


def test_a_yield_column_of_mostly_words_is_still_the_result():
    cells = ["45", "n.r.", "decomp.", "complex mixture", "SM recovered", "85 (80)", "tar", "n.r."]
    assert with_columns(**{"Yield": cells, "time": FREE}).values() == [45, 0, 85, 0]


def test_a_screen_in_two_stages_ties_no_ligand_to_a_solvent():
    rows = [f"L{i},B{b}x,{'THF' if i < 4 else 'DMF'},{i}.{b}" for i in range(7) for b in range(3)]
    setup = campaign_from("\n".join(["ligand,base,solvent,yield", *rows])).setup
    assert setup.named("parameter") == ["ligand", "base", "solvent"]
