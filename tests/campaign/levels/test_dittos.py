import pytest

from gollum_core.campaign.edits.levels import fill_down
from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.questions import blanks
from gollum_core.sheets.read import read_sheet


def started(text):
    return start_campaign(read_sheet(text.encode()), "test")


@pytest.mark.parametrize("mark", ["idem", "Same as above", "do.", "dto.", "↓", "-''-", "– 〃 –"])
def test_a_ditto_word_is_asked_about(mark):
    state = started(f"ligand,base,yield\nL1,DBU,10\n{mark},KOH,20\nL2,KOH,30\n{mark},DBU,40")
    (question,) = blanks.about_blanks(state)
    assert (question.key, question.usual) == ("blanks in ligand", None)
    assert fill_down(state, "ligand").parameter("ligand").choices == ("L1", "L2")


REFERRING = """entry,ligand,temp,yield
1,L1,40,10
2,as entry 1,60,20
3,L2,same as entry 2,30
4,As in entry 2,80,45
5,L3,as entry 1,5
"""


def test_a_reference_to_an_entry_is_that_entrys_level():
    state = started(REFERRING)
    ligand, temp = (state.parameter(name) for name in ("ligand", "temp"))
    assert [ligand.level(run.cells["ligand"]) for run in state.runs] == [
        "L1",
        "L1",
        "L2",
        "L1",
        "L3",
    ]
    assert (temp.numeric, temp.choices) == (True, ("40", "60", "80"))
    assert not list(blanks.about_blanks(state))


def test_a_reference_to_no_entry_is_asked_about():
    (question,) = blanks.about_blanks(started(REFERRING.replace("in entry 2", "entry 17")))
    assert (question.key, question.usual) == ("blanks in ligand", None)
    assert "row 5" in question.text


@pytest.mark.parametrize(
    ("header", "ligands", "usual"),
    [("additive", "ABCDEF", "unknown"), ("additive", "ABCABC", None), ("base", "ABCDEF", None)],
)
def test_blanks_stop_a_script_only_where_merged_cells_are_likely(header, ligands, usual):
    cells = zip(["NaI", "", "", "CsF", "", ""], ligands, [9, 31, 4, 56, 22, 70], strict=True)
    rows = [f"{cell},L{ligand},{result}" for cell, ligand, result in cells]
    (question,) = blanks.about_blanks(started("\n".join([f"{header},ligand,yield", *rows])))
    assert question.usual == usual
