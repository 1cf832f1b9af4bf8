"""The profiler and its contour, in Chromium."""

import os
import re
from pathlib import Path

import pandas as pd
import pytest
from driving import button, cell, go, saved, shows, upload
from made_up_flow import flow_screen
from playwright.sync_api import expect

from gollum_core import Campaign

TRACES = "document.querySelector('.contour-frame')?.data ?? []"


@pytest.fixture(params=["made up", "Reizman"])
def table(request):
    if request.param == "made up":
        return flow_screen()
    if not (folder := os.environ.get("GOLLUM_REAL_FILES")):
        pytest.skip("GOLLUM_REAL_FILES is not set.")
    table = pd.read_csv(Path(folder) / "reizman_suzuki_case_4.csv", skiprows=[1])
    return table.drop(columns="NAME").rename(columns={"yld": "yield"})


def wait_for_cross(page, **place):
    page.wait_for_function(
        f"place => ({TRACES}).some(trace => trace.name == 'Settings' &&"
        " Object.entries(place).every(([axis, amount]) => trace[axis][0] == amount))",
        arg=place,
    )


def test_settings_are_moved_on_curves_and_a_contour_and_go_to_the_plate(
    page, app, folder, tmp_path, table
):
    campaign = Campaign.from_table(table, {"yield": "max"}, limits={"ton": (30, None)})
    campaign.forbid({"temperature": (100, None), "catalyst_loading": (2, None)})
    campaign.save(tmp_path / "flow.gollum")
    page.goto(app.url)
    upload(page, tmp_path / "flow.gollum")
    saved(page, folder)
    go(page, "Profiler")
    shows(page, "The profiler shows what the model predicts")
    expect(page.get_by_role("button", name="Fit the model")).to_have_count(1)
    button(page, "Fit the model").click()
    shows(page, "This is the best predicted run within the limits")
    expect(page.locator(".profiler .panel")).to_have_count(2 * 4)
    expect(page.locator(".profiler .limit")).to_have_count(4)
    shows(page, "Most robust setting")

    def box(name):
        return page.get_by_role("textbox", name=name).and_(page.locator(".profiler input"))

    def enter(name, text):
        box(name).fill(text)
        box(name).press("Enter")

    heat, best = page.get_by_role("slider", name="temperature"), box("temperature").input_value()
    enter("temperature", "500")
    shows(page, "goes from 30 to 110, and “500” is not within that")
    expect(box("temperature")).to_have_value(best)
    enter("catalyst loading", "2.2")
    heat.press("End")
    shows(page, "This run cannot be added: against the rule “No temperature 100 or above with")
    expect(button(page, "Add to the plate")).to_be_disabled()
    for key in ("Home", "PageUp", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    expect(box("temperature")).to_have_value("42")
    expect(heat).to_be_focused()

    # The yield depends on these two the most, in both sheets.
    expect(page.locator(".contour-frame .xtitle")).to_have_text("temperature (°C)")
    expect(page.locator(".contour-frame .ytitle")).to_have_text("catalyst loading")
    wait_for_cross(page, x=42, y=2.2)
    legend = page.locator(".contour-frame .legend")
    for name in ("TON ≥ 30", "Ruled out", "Other runs"):
        expect(legend).to_contain_text(name)
    area = heat.bounding_box()
    page.mouse.move(area["x"] + 5, area["y"] + 40)
    page.mouse.down()
    page.mouse.move(area["x"] + 0.75 * area["width"], area["y"] + 40, steps=5)
    page.mouse.up()
    wait_for_cross(page, x=90)
    page.locator(".contour-frame .nsewdrag").click()
    wait_for_cross(page, x=70)
    enter("catalyst loading", "1.234")
    wait_for_cross(page, y=1.23)
    page.get_by_role("combobox", name="catalyst", exact=True).select_option("P1-L2")
    shows(page, "The window below is for settings that you have since changed.")

    button(page, "Add to the plate").click()
    shows(page, "of the next plate.")
    state = saved(page, folder)
    (draft,) = state.with_status("draft")
    assert state.conditions(draft) == ("P1-L2", box("residence time").input_value(), "70", "1.23")
    predicted = page.locator(".profiler .value").first.inner_text()
    button(page, "Back to the best").click()
    expect(box("temperature")).to_have_value(best)
    go(page, "Next experiments")
    expect(cell(page, 0, 7)).to_have_text(re.compile(rf"^{predicted} \("))
