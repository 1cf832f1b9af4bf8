"""Result cells that are not plain numbers, in Chromium."""

from driving import choose, saved, shows, start


def test_a_dash_can_be_said_to_have_given_nothing(page, app, folder, tmp_path):
    text = "ligand,base,yield\nL1,DBU,45\nL2,KOH,80\nnone,DBU,–\nL2,DBU,trace\n"
    start(page, app, tmp_path / "controls.csv", text)
    choose(page, "Reading 1", "gave nothing", exact=False)
    shows(page, "4 results")
    assert saved(page, folder).values() == [45, 80, 0, 0]
