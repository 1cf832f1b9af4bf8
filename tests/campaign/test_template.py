import re

import pytest
from conftest import campaign_from

from gollum_core import InputError
from gollum_core.campaign.edits.setup import set_template
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.language.time_estimate import estimate_of

SHEET = """Entry,ligand,ligand_smiles,Temp. (°C),conc {M} [aq],solvent,yield,ee
1,{Temp. (°C)},CP(C)C,60,0.1,THF,5,1
2,None,CCP(C)C,80.0,0.2,THF,9,2
"""


def rendered(template):
    snapshot = snapshot_of(set_template(campaign_from(SHEET), template))
    return [snapshot.template.render(row, snapshot.parameters) for row in snapshot.measured]


def test_the_default_works_with_any_header():
    assert rendered(None)[0] == (
        "Experiment run with:\nligand: None\nTemp. (°C): 80\nconc (M) [aq]: 0.2"
    )


def test_placeholders_are_filled_once_and_literally():
    assert rendered("{{x}} { ligand } ({ligand_smiles}) at {conc {M} [aq]}")[1] == (
        "{x} {Temp. (°C)} (CP(C)C) at 0.1"
    )


@pytest.mark.parametrize(
    ("template", "message"),
    [
        (
            "{lignad}",
            "{lignad} in the template is not a column of the sheet. Did you mean {ligand}",
        ),
        ("{ligand.__class__}", "{ligand.__class__} in the template is not a column"),
        ("{ligand:>999999999}", "{ligand:>999999999} in the template is not a column"),
        ("{ligand[0]}", "{ligand[0]} in the template is not a column"),
        ("{ligand} {yield}", "{yield} in the template is a result"),
        ("{ligand} {ee}", "{ee} in the template is a result"),
        ("{ligand} {Entry}", "{Entry} in the template is an ignored column"),
        ("{ligand} {solvent}", "write “THF” in its place"),
        ("{ligand}\n{base", "Line 2 of the template has a { without"),
        ("no placeholder", "at least one placeholder"),
        ("{ligand}" + "x" * 5000, "longer than 5,000"),
    ],
)
def test_faults_are_named(template, message):
    with pytest.raises(InputError, match=re.escape(message)):
        rendered(template)


def test_parameters_left_out_are_known():
    snapshot = snapshot_of(set_template(campaign_from(SHEET), "{ligand_smiles}"))
    assert snapshot.template.left_out(snapshot.parameters) == ["Temp. (°C)", "conc {M} [aq]"]


def test_reading_follows_the_reagents_unless_they_share_a_line(example):
    quick = estimate_of(snapshot_of(example))
    paragraph = example.with_setup(template="{aryl halide}, {ligand}, {base} and {additive}")
    slow = estimate_of(snapshot_of(paragraph))
    assert (quick.texts, slow.texts) == (3 + 4 + 3 + 22, 791)
    assert slow.reading > 10 * quick.reading
