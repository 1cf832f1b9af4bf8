"""The card after an upload, on a small screen and by keyboard."""

import pytest
from driving import button, cell, open_columns, saved, shows, start, type_results
from playwright.sync_api import expect

from gollum_core.campaign.records.plans import Goal

FILMS = """Entry,polymer,bake,Gloss_60,<b>Haze</b>
1,PVA,60,71.2,4.31
2,PVP,60,55.9,9.02
3,PEO,90,80.4,2.77
4,PVA,90,63.5,6.18
5,PVP,120,48.1,11.4
6,PEO,120,77.3,3.05
"""


@pytest.fixture(autouse=True)
def small_screen(page):
    page.set_viewport_size({"width": 1280, "height": 720})


def test_a_wide_sheet_opens_on_one_short_card(page, app, tmp_path):
    fixed = [f"startingmat_{i}_{field}" for i in range(1, 12) for field in ("cas", "name", "eq")]
    header = [*fixed, "ligand_name", "temperature_deg_c", "startingmat_1_area%", "product_1_area%"]
    rows = [[*"1" * 33, f"L{i % 3}", 60 + 20 * (i % 2), 90 - 9 * i, 9 * i] for i in range(5)]
    text = "\n".join(",".join(map(str, row)) for row in [header, *rows])
    start(page, app, tmp_path / "plate.csv", text)
    expect(page.get_by_role("heading", level=1)).to_have_text(
        "Raise product_1_area% by changing ligand_name, temperature_deg_c."
    )
    shows(page, "Also measured: startingmat_1_area%.")
    shows(page, "Left out: 33 columns (the same in every run).")
    assert page.get_by_test_id("stMain").evaluate("e => e.scrollHeight <= e.clientHeight")
    open_columns(page)
    first = page.locator("[class*=st-key-column-] b")
    for place, name in enumerate(header[33:]):
        expect(first.nth(place)).to_have_text(name)


def test_questions_by_keyboard_lead_to_the_right_goal(page, app, folder, tmp_path):
    start(page, app, tmp_path / "films.csv", FILMS)
    expect(button(page, "Go on to the experiments")).to_be_disabled()
    page.get_by_role("combobox", name="Your answer").focus()
    page.keyboard.type("Haze")
    expect(page.get_by_role("option")).to_have_count(1)
    page.keyboard.press("Enter")
    shows(page, "Should “<b>Haze</b>” be as high or as low as possible?")

    # An arrow key passes over an answer without giving it.
    page.get_by_role("radio", name="I set it").focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Space")
    expect(page.get_by_text("Did you set")).to_have_count(0)
    page.get_by_role("radio", name="As low as possible").press("Space")
    shows(page, "Lower <b>Haze</b> by changing polymer, bake.")
    shows(page, "Also measured: Gloss_60.")
    button(page, "Go on to the experiments").press("Enter")
    shows(page, "Best measured: <b>Haze</b> 2.77")
    state = saved(page, folder)
    assert (state.setup.goal, len(state.events)) == (Goal("<b>Haze</b>", "min"), 4)


def test_a_question_raised_by_typing_leaves_the_table_where_it_is(page, app, folder, tmp_path):
    rows = "".join(f"L{i},{base},{20 + 7 * i}\n" for i, base in enumerate("ABCABC"))
    start(page, app, tmp_path / "percent.csv", f"ligand,base,yield\n{rows}")
    button(page, "Go on to the experiments").click()
    button(page, "Suggest experiments").click()
    expect(cell(page, 7, 1)).to_have_text("draft")
    type_results(page, ["0.45", "0.62", "0.38", "0.71", "0.55", "0.2", "0.81", "0.33"])
    shows(page, "Are those per cent, or fractions of one?")
    expect(button(page, "Suggest experiments")).to_be_disabled()
    expect(cell(page, 7, 1)).to_have_text("done")
    page.get_by_role("radio", name="Fractions").click()
    expect(button(page, "Suggest experiments")).to_be_enabled()
    assert sorted(saved(page, folder).values()[6:]) == [20, 33, 38, 45, 55, 62, 71, 81]
