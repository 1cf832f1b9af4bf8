"""The shipped list, entry by entry."""

import csv
import re
import subprocess
import sys
from collections import Counter

import pytest
from conftest import ROOT
from rdkit import Chem
from rdkit.Chem import Descriptors

from gollum_core.chemistry.hazards import DANGEROUS_PAIRS
from gollum_core.chemistry.names import name_key
from gollum_core.chemistry.structures import formula_of, molecule_of
from gollum_core.chemistry.substances import KINDS, all_substances, by_structure, look_up

ALL = all_substances()
SOURCES = ROOT / "scripts" / "reagents"


def table(path):
    lines = path.read_text("utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def test_it_has_every_kind_of_reagent_and_says_what_each_is():
    kinds = Counter(each.kind for each in ALL if each.molar_mass)
    assert set(kinds) == set(KINDS)
    assert min(kinds.values()) >= 40
    assert kinds.total() > 1_500
    assert all(each.about and each.source.startswith("model-labelled") for each in ALL)


def test_every_mass_is_that_of_its_structure_and_has_a_second_route():
    for each in (each for each in ALL if each.smiles):
        molecule = molecule_of(each.smiles)
        assert Chem.GetFormalCharge(molecule) == 0, each.name
        assert each.formula == formula_of(each.smiles), each.name
        assert each.molar_mass == pytest.approx(Descriptors.MolWt(molecule), abs=0.02), each.name
    for each in (each for each in ALL if each.molar_mass):
        assert re.search("OPSIN|PubChem|stated formula", each.source), each.name


def test_a_mass_without_a_structure_is_that_of_a_fractional_formula():
    masses = {each.name: each.molar_mass for each in ALL if each.molar_mass and not each.smiles}
    expected = {"K2CO3·1.5H2O": 138.205 + 1.5 * 18.015, "Oxone, per KHSO5": 614.76 / 2}
    assert masses == pytest.approx(expected, abs=0.02)


def test_a_hydrate_weighs_its_water_more():
    checked = 0
    for each in ALL:
        found = re.fullmatch(r"(.+)·([\d.]*)H2O", each.name)
        if found and len(dry := look_up(found[1])) == 1:
            water = 18.015 * float(found[2] or 1)
            assert each.molar_mass == pytest.approx(dry[0].molar_mass + water, abs=0.03), each.name
            checked += 1
    assert checked > 40


def test_a_palladacycle_weighs_its_ligand_more():
    half_dimers = {"G2": 310.09, "G3": 369.73, "G4": 383.76}
    checked = 0
    for each in ALL:
        if found := re.fullmatch(r"(.+) Pd (G[234])", each.name):
            (ligand,) = look_up(found[1])
            expected = ligand.molar_mass + half_dimers[found[2]]
            assert each.molar_mass == pytest.approx(expected, abs=0.05), each.name
            checked += 1
    assert checked > 50


def test_solvents_can_be_pipetted_and_gases_and_salts_cannot():
    solid = {each.name for each in ALL if each.kind == "solvent" and not each.density}
    assert solid == {"diphenyl ether", "ethylene carbonate"}
    for each in (each for each in ALL if each.density):
        assert 0.6 < each.density < 3.4, each.name
        assert each.boiling_point is None or each.boiling_point > 25, each.name
        assert not re.search(r"\[(Li|Na|K|Cs)\+\]", each.smiles), each.name


def test_no_two_entries_share_a_name_unless_it_is_declared_ambiguous():
    rows = table(SOURCES / "ambiguous.tsv")
    declared = {name_key(name) for row in rows for name in row["names"].split("|")}
    given = Counter(name for each in ALL for name in (each.name, *each.names))
    assert len({each.name for each in ALL}) == len(ALL)
    for each in ALL:
        for name in (each.name, *each.names):
            found = look_up(name)
            assert each in found, name
            assert len(found) == 1 or name_key(name) in declared or given[name] > 1, name
        assert not each.cas or look_up(each.cas) == (each,)


def test_a_structure_finds_its_own_entry_or_one_of_the_same_mass():
    found = {each: by_structure(each.smiles) for each in ALL if each.smiles}
    assert all(other.molar_mass == each.molar_mass for each, other in found.items() if other)
    assert all(other == each for each, other in found.items() if each.kind in ("base", "acid"))


def test_the_shipped_list_was_built_from_the_sources_as_they_are():
    paths = set(SOURCES.glob("*.tsv")) - {SOURCES / "ambiguous.tsv"}
    sources = {row["name"]: row for path in paths for row in table(path)}
    assert set(sources) == {each.name for each in ALL}
    for each in ALL:
        row = sources[each.name]
        assert (each.smiles, each.kind, each.about) == (row["smiles"], row["kind"], row["about"])
        assert set(row["names"].split("|")) - {""} <= {each.name, *each.names}, each.name
        assert each.density is None or each.density == float(row["density"]), each.name


def test_dangerous_pairs_go_by_usual_names():
    named = {name for firsts, seconds, _ in DANGEROUS_PAIRS for name in firsts + seconds}
    assert named <= {each.name for each in ALL}


def test_nitric_acid_is_flagged_with_every_alcohol_among_the_solvents():
    alcohol = Chem.MolFromSmarts("[CX4][OX2H]")
    solvents = [each for each in ALL if each.kind == "solvent" and each.smiles]
    alcohols = {s.name for s in solvents if molecule_of(s.smiles).HasSubstructMatch(alcohol)}
    (flagged,) = [seconds for firsts, seconds, _ in DANGEROUS_PAIRS if "HNO3" in firsts]
    assert "tBuOH" in alcohols
    assert not alcohols - set(flagged)


def test_a_look_up_loads_no_library():
    program = (
        "import sys; from gollum_core.chemistry.mixtures import read_mixture;"
        "assert read_mixture('2 M aq. K2CO3').molarity == 2;"
        "assert not {'rdkit', 'numpy', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, cwd=ROOT)
