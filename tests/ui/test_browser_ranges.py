"""A flow screen's measured amounts as ranges, from the upload to the suggestions."""

import os
from pathlib import Path

import pytest
from driving import button, choose, go, saved, shows, start, until
from made_up_flow import flow_screen
from playwright.sync_api import expect
from test_browser_campaign import enter

from gollum_core.campaign.records.setup import Span


def made_up():
    return flow_screen().to_csv(index=False)


def reizman():
    if not (folder := os.environ.get("GOLLUM_REAL_FILES")):
        pytest.skip("GOLLUM_REAL_FILES is not set")
    return (Path(folder) / "reizman_suzuki_case_4.csv").read_text("utf-8")


def box(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def reads(page, name, text):
    """The box that the finished rerun has made for this stored value."""
    expect(box(page, name).and_(page.locator(f'[value="{text}"]'))).to_have_count(1)
    expect(box(page, name)).to_have_count(1)


@pytest.mark.parametrize("sheet", [made_up, reizman])
def test_measured_amounts_are_ranges_that_can_be_changed(page, app, folder, tmp_path, sheet):
    page.set_viewport_size({"width": 1280, "height": 720})
    start(page, app, tmp_path / "flow.csv", sheet())
    shows(page, "any setting in the range of t_res, temperature, catalyst_loading")
    go(page, "Space")
    choose(page, "Parameter", "temperature")
    reads(page, "Values to suggest from", "30 to 110")

    enter(page, "Values to suggest from", "90 – 60 °C")
    shows(page, "results outside it")
    reads(page, "Values to suggest from", "60 to 90")
    enter(page, "Finest step", "0.001")
    shows(page, "more than 2,000 steps")
    reads(page, "Finest step", "1 °C")
    enter(page, "Finest step", "2")
    reads(page, "Finest step", "2 °C")

    page.get_by_text("Range", exact=True).click()
    shows(page, "Untick a level that has run out")
    reads(page, "Values to suggest from", "60; 64; 68; 72; 76; 80; 84; 88; 90")
    expect(page.get_by_text("Range", exact=True)).to_have_count(1)
    page.get_by_text("Range", exact=True).click()
    reads(page, "Finest step", "2 °C")
    assert saved(page, folder).parameter("temperature").span == Span(60, 90, 2)

    go(page, "Plate")
    choose(page, "Parameter 2 on a plate", "held")
    enter(page, "Amount of parameter 2", "437")
    until(page, lambda: saved(page, folder).setup.plate.holds == {"t_res": "437"})

    go(page, "Next experiments")
    button(page, "Suggest experiments").click()
    expect(page.locator(".frame tbody tr")).to_have_count(8)
    for run in saved(page, folder).with_status("draft"):
        assert run.cells["t_res"] == "437"
        assert float(run.cells["temperature"]) in range(60, 91, 2)
        assert float(run.cells["catalyst_loading"]) in Span(0.5, 2.5, 0.01).settings
