"""The starters, and the substrates that they are given."""

import subprocess
import sys

import pytest
from conftest import ROOT

from gollum_core.campaign.edits import dosing
from gollum_core.campaign.edits.bench import plates
from gollum_core.campaign.edits.parameters import add_levels, set_available
from gollum_core.campaign.edits.starters.campaigns import starter_campaign
from gollum_core.campaign.edits.starters.catalogue import STARTERS, starter_named
from gollum_core.campaign.edits.starters.substrates import Given
from gollum_core.campaign.edits.substances import own_substance
from gollum_core.campaign.questions.asked import unanswered
from gollum_core.campaign.reports.data_checks import remarks
from gollum_core.campaign.reports.named_reagents import named_reagents
from gollum_core.campaign.reports.run_warnings import safety_flags
from gollum_core.campaign.reports.weighing_sheet import dose_columns
from gollum_core.campaign.snapshot.snapshot import Pick, snapshot_of
from gollum_core.campaign.storage import store
from gollum_core.campaign.weighing.checks import left_out, missing
from gollum_core.campaign.weighing.doses import doses_of
from gollum_core.errors import InputError

BORONIC_ACID = Given("OB(O)c1ccccc1")
each_starter = pytest.mark.parametrize("name", STARTERS)


def started(name, millimoles=0.1):
    starter = STARTERS[name]
    return starter_campaign(starter, [Given(s.example) for s in starter.substrates], millimoles)


def suzuki(halide, **options):
    return starter_campaign(STARTERS["suzuki"], [halide, BORONIC_ACID], 0.1, **options)


def with_all_candidates(state):
    """A range is tried at both of its ends."""
    ends = {i: (p.choices[0], p.choices[-1]) for i, p in enumerate(state.parameters) if p.span}
    return plates.place(state, list(map(Pick, snapshot_of(state).space.among(ends))))[0]


def first_doses(state, **cells):
    rows = snapshot_of(state).space
    row = next(row for row in rows if set(cells.values()) <= set(row))
    state, _ = plates.place(state, [Pick(row)])
    doses = doses_of(state, state.bench())[0]
    return {name: (dose.amount, dose.unit) for name, dose in doses.items()}


@each_starter
@pytest.mark.parametrize("millimoles", [0.01, 0.1, 1])
def test_every_candidate_has_a_whole_vial(name, millimoles):
    state = started(name, millimoles)
    assert missing(state) + left_out(state) == []
    state = with_all_candidates(state)
    columns = dose_columns(state, state.bench())
    assert "?" not in {cell for cells in columns.values() for cell in cells}
    starter = STARTERS[name]
    wanted = {each.name for each in starter.substrates} | {"solvent"}
    wanted |= {each.name for each in starter.parameters if each.amount}
    assert {header.split(":")[0].split(",")[0] for header in columns} == wanted


@each_starter
def test_every_level_is_on_the_list_and_no_candidate_is_flagged(name):
    state = started(name)
    named = named_reagents(state).items()
    found = {(column, t): state.substance(column, t) for column, texts in named for t in texts}
    assert len(found) >= 10
    assert [key for key, substance in found.items() if substance is None] == []
    # A metal on carbon has no molar mass, and goes in by weight.
    assert all(each.molar_mass or each.name.endswith("/C") for each in found.values())
    assert all(each.boiling_point for (column, _), each in found.items() if column == "solvent")
    assert unanswered(state) == []
    state = with_all_candidates(state)
    assert not any(safety_flags(state, state.bench()))


@each_starter
def test_a_stored_campaign_says_where_its_levels_are_from(name, tmp_path):
    store.save(tmp_path / "starter.gollum", started(name))
    state = store.load(tmp_path / "starter.gollum")
    assert state.setup == started(name).setup
    origin, advice = remarks(state)
    assert "model-labelled starting point" in origin
    assert advice == STARTERS[name].advice
    assert snapshot_of(state).template.left_out(state.parameters) == []


@each_starter
def test_a_starter_marks_some_levels_and_leaves_every_parameter_an_unmarked_one(name):
    state = started(name)
    for varied in STARTERS[name].parameters:
        parameter = state.parameter(varied.name)
        good = [level for level in parameter.levels if parameter.near(level, varied.good)]
        marks = dict.fromkeys([*varied.good, *good], 1) | dict.fromkeys(varied.poor, -1)
        assert parameter.expected == marks
        assert len(marks) < len(parameter.levels)
    assert sum(len(parameter.expected) for parameter in state.parameters) >= 4


def test_a_hydrogenation_catalyst_goes_by_the_weight_of_the_substrate():
    doses = first_doses(started("hydrogenation", 0.5), catalyst="Pd/C", additive="AcOH")
    # Ethyl cinnamate has 176.21 g/mol, and acetic acid 60.05 g/mol and 1.049 g/mL.
    assert doses["catalyst"] == (pytest.approx(0.2 * 0.5 * 176.21, rel=1e-3), "mg")
    assert doses["additive"] == (pytest.approx(0.5 * 60.05 / 1.049, rel=1e-2), "µL")


def test_the_acid_meets_the_base_before_the_amine():
    state = with_all_candidates(started("amide"))
    dosed = [header.split(":")[0] for header in dose_columns(state, state.bench())]
    assert dosed[0] == "acid"
    assert dosed.index("base") < dosed.index("amine")


@each_starter
def test_the_usual_scale_needs_no_stock(name):
    state = with_all_candidates(started(name))
    bases = [dose.basis for own in doses_of(state, state.bench()) for dose in own.values()]
    assert {(basis.stock, basis.caution) for basis in bases if basis} == {(None, "")}


def test_a_starter_is_edited_like_any_campaign():
    state = add_levels(started("suzuki"), "base", {"Na2CO3": ""})
    state = dosing.change_reagent(set_available(state, "base", "KF", False), "base", equivalents=2)
    assert "KF" not in state.parameter("base").usable
    assert first_doses(state, base="Na2CO3")["base"] == (pytest.approx(21.2, abs=0.01), "mg")


@pytest.mark.parametrize(
    ("given", "milligrams"),
    [
        (Given(" N#Cc1ccc(Br)c(F)c1C "), 21.40),
        (Given("7b", "312.4"), 31.24),
        (Given("bromide 7b", "312,4 g/mol"), 31.24),
        (Given("N#Cc1ccc(Br)c(F)c1C", "250.5"), 25.05),
        (Given("My Bromide"), 40.0),
    ],
    ids=["SMILES", "label", "name", "salt", "own"],
)
def test_the_ways_to_give_a_substrate(given, milligrams):
    state = suzuki(given, own={"my bromide": own_substance("my bromide", mass=400)})
    assert first_doses(state)["aryl halide"] == (pytest.approx(milligrams, abs=0.01), "mg")


def test_a_liquid_on_the_list_is_pipetted():
    state = starter_campaign(STARTERS["amide"], [Given("benzoic acid"), Given("piperidine")], 0.1)
    # 85.15 g/mol and 0.862 g/mL.
    assert first_doses(state)["amine"] == (pytest.approx(0.12 * 85.15 / 0.862, rel=1e-2), "µL")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (Given(" "), "Give the aryl halide"),
        (Given("c1ccccc1Br("), "neither a SMILES nor a name"),
        (Given("*c1ccc(Br)cc1"), "neither a SMILES nor a name"),
        (Given("bromide 7b"), "give its molar mass too"),
        (Given("DMA"), "could be"),
        (Given("7b", "heavy"), "“heavy” is not a number"),
        (Given("7b", "-3"), "is 1 or more"),
        (Given("base", "200"), "is taken"),
        (Given("boron reagent", "200"), "is taken"),
        (Given("none", "200"), "is taken"),
        (BORONIC_ACID, "Both substrates"),
    ],
)
def test_a_bad_substrate_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        suzuki(given)


def test_substrates_in_each_others_place_are_remarked_on():
    state = starter_campaign(STARTERS["suzuki"], [BORONIC_ACID, Given("Brc1ccccc1")], 0.1)
    assert "The boron reagent has no carbon-boron bond." in remarks(state)


def test_a_wrong_starter_scale_or_number_of_substrates_is_refused():
    with pytest.raises(InputError, match="There are: suzuki"):
        starter_named("heck")
    with pytest.raises(InputError, match="above 0"):
        started("suzuki", 0)
    with pytest.raises(InputError, match="takes 2 substrates: aryl halide"):
        starter_campaign(STARTERS["suzuki"], [BORONIC_ACID], 0.1)


def test_the_first_page_offers_them_without_rdkit_or_the_reagent_list():
    script = """
import sys
from streamlit.testing.v1 import AppTest
from gollum_core.chemistry import substances

page = AppTest.from_string("import app; app.main()", default_timeout=120).run()
assert not page.exception, page.exception
assert "Suzuki" in [button.label for button in page.button]
assert "rdkit" not in sys.modules
assert substances.all_substances.cache_info().currsize == 0
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
