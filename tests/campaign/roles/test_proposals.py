"""The goal and the roles, from what the cells show. A doubtful one is a question."""

import itertools
import random

import pytest
from conftest import asked, campaign_from
from coupling import replace_drafts

from gollum_core.campaign.edits.columns import set_role
from gollum_core.campaign.edits.goals import set_result
from gollum_core.campaign.questions.asked import answer, open_questions
from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.reports.export import run_table
from gollum_core.campaign.reports.summary import summary_of
from gollum_core.campaign.snapshot.snapshot import Pick, snapshot_of

RUNS = random.Random(3).sample(
    list(itertools.product(["bpy", "phen", "dmbpy", "terpy"], ["DMA", "NMP", "EtOAc"], [25, 50])),
    16,
)
AMINES, MEDIA, HEATS = map(list, zip(*RUNS, strict=True))
SET = {"ligand": AMINES, "solvent": MEDIA, "temp": HEATS}


def free(seed, low=5, high=90, digits=1):
    generator = random.Random(seed)
    return [round(generator.uniform(low, high), digits) for _ in RUNS]


def levels(seed, *values):
    generator = random.Random(seed)
    return [generator.choice(values) for _ in RUNS]


YIELDS = free(0)
ABOVE_40 = [y if y > 40 else 0 for y in YIELDS]


def sheet(columns, **choices):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return campaign_from("\n".join("\t".join(map(str, row)) for row in rows), **choices)


def suggestions(state, count=12):
    picks = [Pick(row) for row in snapshot_of(state).space.sample(count, 0)]
    state = replace_drafts(state, picks)
    table = run_table(state, state.with_status("draft"))
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def test_a_clean_sheet_with_one_yield_asks_nothing():
    assert asked(sheet({**SET, "Yield (%)": YIELDS})) == []
    continuous = {name: free(name, 0, 3, 3) for name in ("alpha", "shear", "gap", "feed")}
    state = sheet({**continuous, "yield": YIELDS})
    assert (asked(state), state.setup.named("parameter")) == ([], list(continuous))
    buffer = {"pH": free(1, 5, 9), "NADH (mM)": free(2, 0.1, 0.9, 2), "MeOH (%)": free(3, 0, 20, 0)}
    assert asked(sheet({**buffer, "Biaryl yield": YIELDS})) == []


@pytest.mark.parametrize(
    ("leftover", "product"),
    [
        ("startingmat_2_area%", "product_1_area%"),
        ("Starting material LCAP", "Product LCAP"),
        ("ArBr area %", "Product area %"),
        ("Recovered SM yield", "Yield"),
    ],
)
def test_the_goal_is_the_product_and_not_what_is_left_over(leftover, product):
    state = sheet({**SET, leftover: [round(96 - y, 1) for y in YIELDS], product: YIELDS})
    assert (state.setup.goal, asked(state)) == (Goal(product, "max"), [])
    assert state.setup.named("result") == [leftover, product]


@pytest.mark.parametrize(
    ("header", "direction"),
    [
        ("Conversion of SM (%)", "max"),
        ("Yield based on SM (%)", "max"),
        ("Product:SM ratio", "max"),
        ("SM remaining (%)", "min"),
        ("Side product (%)", "min"),
        ("Total impurities", "min"),
    ],
)
def test_a_clear_direction_is_not_asked(header, direction):
    state = sheet({**SET, header: YIELDS})
    assert (state.setup.goal, asked(state)) == (Goal(header, direction), [])


@pytest.mark.parametrize(
    "header",
    [
        "Haze",
        "SM:product ratio",
        "Yield loss",
        "pIC50",
        "Residual activity",
        "neg_yield",
        "Impurity purge (%)",
        "Time to 90% conversion",
        "Des-chloro product area",
    ],
)
def test_an_unclear_direction_is_asked(header):
    state = sheet({**SET, header: YIELDS})
    assert asked(state) == ["direction"]
    for word in ("max", "min"):
        answered = answer(state, "direction", word)
        assert (answered.setup.goal, asked(answered)) == (Goal(header, word), [])


def test_a_yield_that_was_turned_over_for_an_optimiser_is_asked_about():
    assert asked(sheet({**SET, "yield": [-y for y in YIELDS]})) == ["direction"]


def test_another_main_result_of_unknown_direction_is_asked_about():
    state = sheet({**SET, "yield": YIELDS, "Haze": free(1), "ee": free(2)})
    assert asked(set_result(state, "Haze")) == ["direction"]
    assert asked(set_result(state, "ee")) == []


@pytest.mark.parametrize(
    "results",
    [
        ("Gloss", "Haze"),
        ("A", "B1", "B2"),
        ("Yield 3a (%)", "Yield 4a (%)"),
        ("conversion", "ee"),
        ("product_mono", "product_di"),
        ("Ester (%)", "Glycerol yield (%)"),
    ],
)
def test_several_results_are_a_question_and_none_becomes_a_parameter(results):
    state = sheet({**SET, **{name: free(name) for name in results}})
    (question,) = open_questions(state)
    assert question.key == "goal"
    assert set(results) <= {choice.word for choice in question.choices}
    for result in results:
        chosen = answer(state, "goal", result)
        assert (chosen.setup.goal.result, chosen.setup.named("parameter")) == (result, list(SET))
        told = sheet({**SET, **{name: free(name) for name in results}}, result=result)
        assert asked(chosen) == asked(told)


def test_choosing_the_goal_among_unknown_numbers_makes_results_of_those_after_it():
    state = sheet({name: free(name, digits=2) for name in ("feed", "gap", "gloss", "haze")})
    state = answer(answer(state, "goal", "gloss"), "direction", "max")
    assert (state.setup.named("parameter"), asked(state)) == (["feed", "gap"], [])
    assert state.values("haze") == free("haze", digits=2)


def test_a_plan_without_results_can_say_so():
    state = answer(sheet({**SET, "layers": levels(1, 1, 2, 3)}), "goal", "none")
    assert (state.setup.goal.result, state.setup.named("parameter")) == ("yield", [*SET, "layers"])


def mixture():
    first, second = free(4, 10, 50, 0), free(5, 5, 40, 0)
    return first, second, [100 - a - b for a, b in zip(first, second, strict=True)]


def test_ingredients_in_per_cent_are_parameters():
    parts = dict(zip(["Wax (%)", "Oil (%)", "Clay (%)"], mixture(), strict=True))
    state = sheet({**parts, "Peel strength (N)": YIELDS})
    assert (state.setup.goal, asked(state)) == (Goal("Peel strength (N)", "max"), [])
    assert {sum(run[name] for name in parts) for run in suggestions(state)} == {100}


def test_a_mixture_with_two_unknown_results():
    parts = dict(zip(["F2", "F3", "F4"], mixture(), strict=True))
    state = sheet({"F1": HEATS, **parts, "R1": YIELDS, "R2": free(1)})
    assert asked(state) == ["goal"]
    state = answer(answer(state, "goal", "R2"), "direction", "min")
    assert (state.setup.named("parameter"), asked(state)) == (["F1", *parts], [])


def test_a_yield_taken_once_beside_a_filled_result_is_a_question():
    isolated = [61, *[""] * 15]
    state = sheet({**SET, "NMR (%)": YIELDS, "Isolated yield": isolated})
    assert asked(state) == ["goal"]
    assert len(answer(state, "goal", "NMR (%)").values()) == 16
    state = sheet({**SET, "NMR yield": YIELDS, "Isolated yield": isolated})
    assert (state.setup.goal.result, asked(state)) == ("NMR yield", [])


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Amine conc (mM)", [round(100 - y + 0.3 * (i % 3), 1) for i, y in enumerate(YIELDS)]),
        ("Peak time (min)", free(1, 4.21, 4.26, 3)),
        ("Water content (ppm)", free(2, 100, 900, 0)),
    ],
)
def test_a_measurement_right_of_the_yield_is_a_result(header, cells):
    state = sheet({**SET, "yield": YIELDS, header: cells})
    assert (state.setup.named("result"), asked(state)) == (["yield", header], [])


def test_a_setting_right_of_the_yield_is_a_parameter():
    state = sheet({**SET, "yield": YIELDS, "Zn equiv": levels(1, 1.5, 2, 3)})
    assert (state.setup.named("parameter")[-1], asked(state)) == ("Zn equiv", [])


@pytest.mark.parametrize(
    ("columns", "name"),
    [
        ({**SET, "Turbidity": free(1), "yield": YIELDS}, "Turbidity"),
        ({**SET, "Worked": [int(y > 40) for y in YIELDS], "yield": ABOVE_40}, "Worked"),
        ({**SET, "2b (%)": levels(1, 0, 5, 10), "yield": YIELDS}, "2b (%)"),
        ({**SET, "TON": free(2), "Water content": free(1), "yield": YIELDS}, "Water content"),
        ({**SET, "yield": YIELDS, "Vessel": levels(1, "tube", "flask")}, "Vessel"),
        ({**SET, "yield": YIELDS, "Layers": levels(1, 1, 2, 3)}, "Layers"),
        ({"Step": ["dip"] * 8 + ["spray"] * 8, **SET, "yield": YIELDS}, "Step"),
        ({"Elapsed": sorted(free(1, 0, 9000)), **SET, "yield": YIELDS}, "Elapsed"),
        ({"temp": HEATS, "yield": YIELDS, "Binder": AMINES}, "Binder"),
    ],
)
def test_a_doubtful_role_is_a_question_unless_the_parameters_are_given(columns, name):
    state = sheet(columns)
    assert asked(state) == [f"role of {name}"]
    for role in ("parameter", "ignored"):
        answered = answer(state, f"role of {name}", role)
        assert (answered.setup.column(name).role, asked(answered)) == (role, [])
    assert asked(sheet(columns, parameters=["temp"])) == []


def test_a_free_time_among_levels_is_a_question_but_not_beside_a_yield():
    columns = {**SET, "Gel time (min)": free(1)}
    assert asked(sheet({**columns, "score": YIELDS}, result="score")) == ["role of Gel time (min)"]
    assert asked(sheet({**columns, "yield": YIELDS})) == []


@pytest.mark.parametrize(
    ("header", "cells", "kind"),
    [
        ("Origin", ["LHS"] * 6 + ["BO"] * 10, "bookkeeping"),
        ("Trace", ["" if i % 7 == 3 else f"lc_{i:03}" for i in range(16)], "identifier"),
        ("Spectrum", [f"{'abcdefghijklmnop'[i:]}.csv" for i in range(16)], "identifier"),
        ("Time", [f"{9 + i // 3}:{17 * (i % 3):02}:41" for i in range(16)], "dates"),
        ("ArBr conc (M)", free(1, 0.24996, 0.25004, 7), "nearly constant"),
    ],
)
def test_bookkeeping_does_not_make_finished_runs_look_new(header, cells, kind):
    state = sheet({header: cells, **SET, "yield": YIELDS})
    assert (state.setup.column(header).kind, asked(state)) == (kind, [])
    assert snapshot_of(state).space.count() == 24 - 16


def test_a_setting_with_scatter_is_exported_as_meant():
    state = sheet({"ArBr (mg)": free(1, 49.7, 50.4, 2), **SET, "yield": YIELDS})
    assert {run["ArBr (mg)"] for run in suggestions(state)} == {50}


def test_a_few_blanks_do_not_detach_a_column_from_its_reagent():
    masses = {"bpy": 156.18, "phen": 180.21, "dmbpy": 184.24, "terpy": 233.27}
    codes = {name: f"K-{int(mass * 3)}" for name, mass in masses.items()}
    loadings = levels(2, 1, 2, 5, 8)

    def gappy(cells):
        return ["" if i in (2, 9, 13) else cell for i, cell in enumerate(cells)]

    weights = [round(masses[a] * n * 0.002, 3) for a, n in zip(AMINES, loadings, strict=True)]
    state = sheet(
        {
            "Ligand code": gappy(map(codes.get, AMINES)),
            **SET,
            "mol%": loadings,
            "yield": YIELDS,
            "Ligand FW": gappy(map(masses.get, AMINES)),
            "Ligand (mg)": gappy(weights),
        }
    )
    assert (state.setup.named("parameter"), asked(state)) == ([*SET, "mol%"], [])
    for run in suggestions(state):
        assert (run["Ligand code"], run["Ligand FW"]) == (
            codes[run["ligand"]],
            masses[run["ligand"]],
        )
        assert run["Ligand (mg)"] == pytest.approx(run["Ligand FW"] * run["mol%"] * 0.002, rel=0.01)


def test_a_weight_right_of_the_yield_is_worked_out_from_its_loading():
    loadings = [1 + i % 10 for i in range(16)]
    weights = [round(0.00137 * n, 4) for n in loadings]
    state = sheet({**SET, "mol%": loadings, "Yield /%": YIELDS, "NiBr2 /g": weights})
    assert state.setup.named("result") == ["Yield /%"]
    for run in suggestions(state):
        assert run["NiBr2 /g"] == pytest.approx(0.00137 * run["mol%"], rel=0.02)


def test_a_weight_that_depends_on_the_reagent_too_is_a_question():
    loadings = levels(2, 1, 2, 5, 8)
    weights = [round(0.31 * len(name) * n, 2) for name, n in zip(AMINES, loadings, strict=True)]
    state = sheet({**SET, "mol%": loadings, "ligand (mg)": weights, "yield": YIELDS})
    assert asked(state) == ["role of ligand (mg)"]


def test_a_designs_coded_columns_are_worked_out():
    corners = [*itertools.product([-1, 1], repeat=3), (0, 0, 0)]
    a, b, c = map(list, zip(*corners, strict=True))
    pattern = ["".join("−0+"[code + 1] for code in corner) for corner in corners]
    real = {"temp": [60 + 20 * code for code in a], "B": b, "C": c}
    products = [first * second for first, second in zip(b, c, strict=True)]
    state = sheet({"Pattern": pattern, "A": a, **real, "BC": products, "yield": YIELDS[:9]})
    assert (state.setup.named("parameter"), asked(state)) == (list(real), [])
    for run in suggestions(state):
        assert (run["A"], run["BC"]) == ((run["temp"] - 60) / 20, run["B"] * run["C"])


def test_a_sum_outweighs_a_header_that_looks_like_an_identifier():
    first, second = levels(1, 10, 20, 30), levels(2, 25, 40, 55)
    rest = [100 - a - b for a, b in zip(first, second, strict=True)]
    state = sheet({"NR": first, "EPDM": second, "CR": rest, "yield": YIELDS})
    assert (state.setup.named("parameter"), asked(state)) == (["NR", "EPDM", "CR"], [])


def test_a_parameter_is_not_dropped_beside_one_that_is_mostly_blank():
    cas = {"DMA": "127-19-5", "NMP": "872-50-4", "EtOAc": "141-78-6"}
    additive = ["7447-41-8" if medium == "NMP" and i > 7 else "" for i, medium in enumerate(MEDIA)]
    columns = {"additive_1_cas": additive, "solvent_1_cas": [cas[medium] for medium in MEDIA]}
    state = sheet({**columns, "temperature_deg_c": HEATS, "product_1_yield": YIELDS})
    assert (state.setup.named("parameter"), asked(state)) == ([*columns, "temperature_deg_c"], [])
    assert set(snapshot_of(state).space.choices[0]) == {"none", "7447-41-8"}


def test_a_mark_in_a_few_rows_is_a_parameter_and_its_blank_is_none():
    state = sheet(
        {**SET, "LiCl": ["dry" if i in (3, 11) else "" for i in range(16)], "yield": YIELDS}
    )
    assert (set(snapshot_of(state).space.choices[-1]), asked(state)) == ({"none", "dry"}, [])


def test_a_block_of_descriptors_stays_one_real_ligand():
    generator = random.Random(0)
    real = {name: [round(generator.uniform(-9, 9), 4) for _ in range(4)] for name in AMINES}
    block = {f"q{i}": [real[name][i] for name in AMINES] for i in range(4)}
    state = sheet({**block, "solvent": MEDIA, "temp": HEATS, "yield": YIELDS})
    assert asked(state) == []
    assert all([run[name] for name in block] in real.values() for run in suggestions(state))


@pytest.mark.parametrize("label", [True, False])
def test_recipes_that_were_each_tried_several_times_are_a_question(label):
    recipes = {"bpy": (30, 2, 7), "phen": (45, 5, 1), "dmbpy": (20, 8, 3), "terpy": (35, 1, 9)}
    parts = {name: [recipes[each][i] for each in AMINES] for i, name in enumerate("UVW")}
    labels = {"Mix ID": [f"M{len(each) + recipes[each][1]}" for each in AMINES]} if label else {}
    state = sheet({**labels, **parts, "solvent": MEDIA, "temp": HEATS, "score": YIELDS})
    (key,) = asked(state)
    together, apart = (answer(state, key, word) for word in ("together", "apart"))
    assert asked(together) == asked(apart) == []
    assert all(tuple(run[n] for n in parts) in recipes.values() for run in suggestions(together))
    assert apart.setup.named("parameter") == [*parts, "solvent", "temp"]


def test_a_temperature_that_went_with_its_solvent_is_a_question():
    boiling = [{"DMA": 165, "NMP": 200, "EtOAc": 77}[medium] for medium in MEDIA]
    state = sheet({**SET, "temp": boiling, "yield": YIELDS})
    assert asked(state) == ["columns with solvent"]
    assert answer(state, *asked(state), "apart").setup.named("parameter") == list(SET)
    assert answer(state, *asked(state), "together").setup.column("temp").follows == "solvent"


def test_results_beside_candidates_that_a_program_marked_as_nan():
    hardness = [y if i % 3 == 0 else "NaN" for i, y in enumerate(YIELDS)]
    state = sheet({**SET, "filler": free(1, 0, 9, 0), "Hardness": hardness})
    assert state.setup.goal.result == "Hardness"


def test_many_doubtful_columns_are_one_question():
    measured = {name: free(name, 0, 2, 4) for name in ("Voc (V)", "Jsc", "Pmax (mW)")}
    state = sheet({**SET, **measured, "Efficiency (%)": YIELDS})
    state = answer(state, "goal", "Efficiency (%)")
    assert asked(state) == ["roles"]
    assert answer(state, "roles", "result").setup.named("parameter") == list(SET)
    assert asked(answer(state, "roles", "each")) == [f"role of {name}" for name in measured]


def test_a_flow_logs_derived_columns_agree_in_every_suggestion():
    first, second = free(1, 0.1, 1.2, 3), free(2, 0.2, 0.9, 3)
    flows = list(zip(first, second, strict=True))
    state = sheet(
        {
            "Flow A (mL/min)": first,
            "Flow B (mL/min)": second,
            "Set temp": HEATS,
            "Reactor temp": [t + d for t, d in zip(HEATS, free(3, -0.9, 0.9), strict=True)],
            "Residence time (min)": [round(5 / (a + b), 3) for a, b in flows],
            "Equiv B": [round(2 * b / a, 3) for a, b in flows],
            "yield": YIELDS,
        }
    )
    assert state.setup.named("parameter") == ["Flow A (mL/min)", "Flow B (mL/min)", "Set temp"]
    for run in suggestions(state):
        a, b = run["Flow A (mL/min)"], run["Flow B (mL/min)"]
        assert run["Residence time (min)"] == pytest.approx(5 / (a + b), rel=0.01)
        assert run["Equiv B"] == pytest.approx(2 * b / a, rel=0.01)
        assert run["Reactor temp"] == run["Set temp"]


def test_an_amount_that_follows_in_an_unknown_way_is_a_question():
    times, ratios = free(1, 1, 10, 2), free(2, 1, 3, 2)
    flows = [round(4 / (t * (1 + r)), 4) for t, r in zip(times, ratios, strict=True)]
    state = sheet({"time": times, "equiv": ratios, "pump flow": flows, "yield": YIELDS})
    assert asked(state) == ["role of pump flow"]


def surf():
    smiles = {"bpy": "c1ccc(nc1)-c1ccccn1", "phen": "c1cnc2c(c1)ccc1cccnc12"}
    return sheet(
        {
            "rxn_id": [f"plate_{i // 8}" for i in range(16)],
            "source_type": ["paper"] * 4 + ["eln"] * 12,
            "temperature_deg_c": HEATS,
            **{f"startingmat_{i}_{f}": ["1"] * 16 for i in (1, 2) for f in ("cas", "name", "eq")},
            "ligand_1_cas": ["366-18-7" if name == "bpy" else "" for name in AMINES],
            "ligand_1_name": AMINES,
            "ligand_1_smiles": [smiles.get(name, "") for name in AMINES],
            "solvent_1_name": MEDIA,
            "product_1_yield": YIELDS,
            "product_1_yieldtype": levels(1, "lcms", "isolated"),
            "product_2_yield": free(2),
        }
    )


def test_surf_is_read_by_its_format():
    setup = surf().setup
    assert (setup.goal, asked(surf())) == (Goal("product_1_yield", "max"), [])
    assert setup.named("parameter") == ["temperature_deg_c", "ligand_1_name", "solvent_1_name"]
    assert setup.named("structure") == ["ligand_1_smiles"]


def test_the_summary_is_short():
    summary = summary_of(surf().setup)
    assert (summary.aims, summary.measured) == (
        (("raise", "product_1_yield", ""),),
        ("product_2_yield",),
    )
    assert "6 columns (the same in every run)" in summary.left_out


@pytest.mark.parametrize("name", ["ligand SMILES", "MW", "temp", "Entry", "base", "Haze"])
@pytest.mark.parametrize("role", ["parameter", "result", "ignored"])
def test_a_role_changed_and_changed_back_restores_the_campaign(name, role):
    smiles = dict(
        zip(sorted(set(AMINES)), ["CP(C)C", "CCP(C)C", "CCCP(C)C", "CP(C)O"], strict=True)
    )
    state = sheet(
        {
            "Entry": range(1, 17),
            "ligand SMILES": [smiles[each] for each in AMINES],
            "MW": [14.03 * len(smiles[each]) + len(each) for each in AMINES],
            "base": ["DBU"] * 16,
            "temp": HEATS,
            "yield": YIELDS,
            "Haze": free(1),
        }
    )
    assert state.setup.column("MW").follows == "ligand SMILES"
    back = set_role(set_role(state, name, role), name, state.setup.column(name).role)
    assert (back.setup, snapshot_of(back).digest) == (state.setup, snapshot_of(state).digest)
    assert suggestions(back) == suggestions(state)
