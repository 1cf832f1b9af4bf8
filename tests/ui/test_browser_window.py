"""From a flow screen to its operating window, its robust setting and the runs that confirm it."""

import re

import pytest
from driving import PLOT, button, go, saved, shows, start
from playwright.sync_api import expect
from test_browser_campaign import enter
from test_browser_ranges import made_up, reads, reizman

THRESHOLD = "Keep the result above"


@pytest.mark.parametrize("sheet", [made_up, reizman])
def test_a_window_is_found_kept_and_confirmed(page, app, folder, tmp_path, sheet):
    page.set_viewport_size({"width": 1280, "height": 720})
    start(page, app, tmp_path / "flow.csv", sheet())
    go(page, "Profiler")
    button(page, "Fit the model").click()
    expect(page.locator(".st-key-window .say").first).to_contain_text("stays above")

    enter(page, THRESHOLD, "130")
    shows(page, "it is 90% sure that yield stays above 130%")
    offer = page.get_by_text("One holds for yield above")
    expect(offer).to_have_count(1)
    lower = re.search(r"above (\d+)%", offer.inner_text())[1]
    button(page, "Use that threshold").press("Enter")
    shows(page, f"Yield stays above {lower}% with residence time from")
    shows(page, "That is the average result at each setting.")
    reads(page, THRESHOLD, lower)
    runs = page.locator(".st-key-window tr").filter(has=page.locator("td"))
    expect(runs).to_contain_text(["weak corner"] * 3 + ["centre"])
    centre = runs.last.locator("td").all_inner_texts()[1:]
    button(page, "Move the profiler to its centre").click()
    page.wait_for_function(f"{PLOT}?.data?.some(trace => trace.name == 'Window')")

    enter(page, "Tolerance of amount 2", "300")
    shows(page, "The tolerance of “temperature” is from 0 to 40 °C.")
    reads(page, "Tolerance of amount 2", "")
    enter(page, "Tolerance of amount 2", "± 3 K")
    expect(page.locator(".st-key-robust table")).to_contain_text("most robust")
    reads(page, "Tolerance of amount 2", "3")

    page.reload()
    shows(page, f"Yield stays above {lower}% with")
    expect(page.locator(".st-key-robust table")).to_contain_text("Worst yield (%)")
    button(page, "Confirm the window with these runs").click()
    expect(page.get_by_role("link", name="These runs are on the plate")).to_be_visible()
    state = saved(page, folder)
    drafts = state.with_status("draft")
    assert [run.pinned for run in drafts] == [True] * 4
    assert list(state.conditions(drafts[-1])[1:]) == centre
