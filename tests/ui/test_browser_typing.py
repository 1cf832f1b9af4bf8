"""A typed result ends up in its own run, whatever the keys, the pace and the page are doing."""

import itertools
import os
import random
import re

import pytest
from conftest import SMALL, campaign_from
from driving import button, cell, go, result_box, running_app, saved, shows, wait_for_map
from playwright.sync_api import expect

from gollum_core.campaign.edits.columns import set_role
from gollum_core.campaign.edits.example import example_campaign
from gollum_core.campaign.storage import store
from gollum_core.campaign.storage.folder import Shelf

SEEDS = os.environ.get("GOLLUM_TYPING_SEEDS", "1").split()
TWO_RESULTS = "ligand,base,yield,ee\n" + "".join(
    f"L{i % 3},B{i // 3},{10 + i},{50 + i}\n" for i in range(6)
)


def open_page(page, app, folder, state, name):
    campaign_id = Shelf(folder / "home" / "campaigns").add(state)
    page.goto(f"{app.url}/{name}?campaign={campaign_id}")


def open_drafts(page, app, folder):
    open_page(page, app, folder, campaign_from(SMALL), "next")
    button(page, "Suggest experiments").click()
    expect(cell(page, 5, 1)).to_have_text("draft")
    return listed(page)


def listed(page):
    return list(map(int, page.locator(".frame tbody td:first-child").all_text_contents()))


def typed(state, result="yield"):
    return {run.id: run.results[result].typed for run in state.runs if result in run.results}


def all_answered(page):
    expect(page.locator(".frame input.saving")).to_have_count(0)


def paste(page, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+V")


class Line:
    """The page's connection to the app, which a test can cut."""

    def __init__(self, page):
        self.open, self.lost = True, 0
        page.route_web_socket("**/_stcore/stream", self._connect)

    def _connect(self, browser_end):
        app_end = browser_end.connect_to_server()
        self.hang_up = browser_end.close

        def carry(message):
            if self.open:
                app_end.send(message)
            else:
                self.lost += 1

        browser_end.on_message(carry)

    def wait_for_loss(self, page):
        while not self.lost:
            page.wait_for_timeout(50)


@pytest.mark.parametrize("pause", [0, 2000])
def test_tab_goes_from_one_drafts_box_to_the_next(page, app, folder, pause):
    ids = open_drafts(page, app, folder)
    result_box(page, 0).click()
    for text in ("37.8\t", "37.7\t", "38.1\n"):
        page.keyboard.type(text.strip())
        page.keyboard.press("Tab" if text.endswith("\t") else "Enter")
        page.wait_for_timeout(pause)
    all_answered(page)
    state = saved(page, folder)
    assert [typed(state).get(run) for run in ids[:4]] == ["37.8", "37.7", "38.1", None]
    assert not state.setup.rejected
    assert not any(run.pinned for run in state.runs)


def test_the_keys_of_a_spreadsheet_over_two_result_columns(page, app, folder):
    open_page(page, app, folder, campaign_from(TWO_RESULTS, result="yield"), "results")
    result_box(page, 0).click()
    keys = (
        "1 Tab 2 Enter 3 Tab 4 Tab 5 ArrowRight 6 ArrowDown Shift+Tab 7 Tab 8 ArrowDown "
        "Delete ArrowLeft ArrowDown 9 Shift+Enter 0 Enter"
    )
    for key in keys.split():
        page.keyboard.press(key)
    all_answered(page)
    state = saved(page, folder)
    assert list(typed(state).values()) == ["1", "3", "5", "7", "0", "9"]
    assert list(typed(state, "ee").values()) == ["2", "4", "6", "8", "", "55"]


def test_pin_and_reject_by_keyboard(page, app, folder):
    ids = open_drafts(page, app, folder)
    result_box(page, 0).click()
    for key in ("Shift+Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(button(page, f"Unpin run {ids[1]}")).to_be_focused()
    for key in ("ArrowDown", "ArrowRight", "Space"):
        page.keyboard.press(key)
    expect(button(page, f"Pin run {ids[3]}")).to_be_focused()
    page.keyboard.type("61\n")
    all_answered(page)
    state = saved(page, folder)
    assert [run.id for run in state.runs if run.pinned] == [ids[1]]
    assert len(state.setup.rejected) == 1
    assert typed(state)[ids[3]] == "61"


def test_rows_stay_put_while_a_new_plate_takes_their_place(page, app, folder):
    open_page(page, app, folder, example_campaign(), "next")
    button(page, "Suggest experiments").click()
    wait_for_map(page, Suggested=8)
    ids = listed(page)
    page.get_by_role("spinbutton", name="How many experiments").fill("3")
    result_box(page, 0).click()
    page.keyboard.type("90\n")
    button(page, "Suggest experiments").dispatch_event("click")
    wait_for_map(page, Suggested=3, Measured=25)
    page.keyboard.type("".join(f"{value}\n" for value in range(91, 98)))
    all_answered(page)
    assert [typed(saved(page, folder))[run] for run in ids] == list(map(str, range(90, 98)))
    result_box(page, 0).focus()
    result_box(page, 0).blur()
    expect(page.locator(".frame tbody tr")).to_have_count(len(saved(page, folder).bench()))


def test_suggest_straight_after_typing_learns_from_the_result(page, app, folder):
    ids = open_drafts(page, app, folder)
    result_box(page, 0).fill("99")
    button(page, "Suggest experiments").click()
    expect(page.locator(".frame tbody tr")).to_have_count(5)
    assert typed(saved(page, folder))[ids[0]] == "99"
    assert ids[0] not in listed(page)


def test_a_reload_asks_and_saves_the_value_in_the_box(page, app, folder):
    line, asked = Line(page), []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    open_page(page, app, folder, campaign_from(SMALL), "results")
    result_box(page, 0).click()
    line.open = False
    page.keyboard.type("71\n72")
    line.wait_for_loss(page)
    page.once("framenavigated", lambda frame: setattr(line, "open", True))
    page.reload()
    expect(result_box(page, 1)).to_have_value("72")
    assert saved(page, folder).values()[:3] == [71, 72, 18]
    assert asked == ["beforeunload"]

    result_box(page, 0).click()
    page.reload()
    assert asked == ["beforeunload"]


def test_a_reload_asks_about_a_limit_that_is_still_being_typed(page, app, folder):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    open_page(page, app, folder, campaign_from(SMALL), "goals")
    box = page.get_by_label("Result 1 is at least")
    box.click()
    page.keyboard.type("5\n")
    shows(page, "≥ 5")
    page.reload()
    assert asked == []
    box.click()
    page.keyboard.type("0")
    page.reload()
    assert asked == ["beforeunload"]


def test_a_value_for_a_column_that_is_no_result_any_more_is_refused(page, app, folder):
    open_page(page, app, folder, campaign_from(TWO_RESULTS, result="yield"), "results")
    page.get_by_label("ee of run 1").fill("77")
    path = Shelf(folder / "home" / "campaigns").path(page.url.split("campaign=")[1])
    store.update(path, lambda state: set_role(state, "ee", "ignored"), "Ignored ee")
    page.keyboard.press("Enter")
    shows(page, "“77” was not saved. Run 1: “ee” is no longer a result.")


def test_results_outlast_a_dropped_connection(page, app, folder):
    line, waits = Line(page), itertools.count()
    open_page(page, app, folder, campaign_from(SMALL), "results")
    result_box(page, 0).click()
    line.open = False
    page.keyboard.type("71\n72\n")
    line.wait_for_loss(page)
    line.open = True
    line.hang_up()
    # The table may be drawn anew from the file before the entries are sent again.
    while saved(page, folder).values()[:3] != [71, 72, 18]:
        assert next(waits) < 900
        page.wait_for_timeout(100)


def test_a_result_outlasts_its_page(page, app, folder):
    open_page(page, app, folder, campaign_from(SMALL), "history")
    shows(page, "Started from a sheet")
    go(page, "Results")
    page.wait_for_url(re.compile(r"results\?campaign="))
    result_box(page, 2).fill("73")
    page.go_back()
    shows(page, "Entered yield “73”")


def test_a_refused_result_is_shown_at_its_box_and_follows_to_other_pages(page, app, folder):
    page.set_viewport_size({"width": 1280, "height": 720})
    rows = "".join(f"L{i % 8},B{i // 8},{i}\n" for i in range(40))
    open_page(page, app, folder, campaign_from(f"ligand,base,yield\n{rows}"), "results")
    result_box(page, 1).fill("4o")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Run 2: “4o”")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    result_box(page, 1).press("Escape")
    expect(result_box(page, 1)).to_have_value("1")
    expect(page.get_by_role("alert")).to_have_count(0)

    result_box(page, 2).fill("5o")
    go(page, "History")
    shows(page, "“5o” was not saved")
    button(page, "Discard it").click()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert saved(page, folder).values() == list(range(40))


def type_at_random(page, dice, values, meanwhile):
    """Type `values` down the column from the first box, in all the ways that a chemist might."""

    def pause():
        page.wait_for_timeout(dice.choice([0, 0, 0, 30, 150, 600, 2000]))

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
            pause()

    result_box(page, 0).click()
    ways = ["Tab", "Enter", "ArrowDown", "paste", "ArrowUp", "Shift+Tab"]
    dice.shuffle(ways)
    left = list(values)
    for way in itertools.cycle(ways):
        if not left:
            return
        meanwhile()
        if way == "paste":
            block, left = left[:3], left[3:]
            paste(page, "".join(f"{value}\r\n" for value in block))
            press(*["Enter"] * len(block))
        elif way in ("ArrowUp", "Shift+Tab") and len(left) > 1:
            press("ArrowDown", *left.pop(1), way, *left.pop(0), "Tab", "Enter")
        else:
            press(*left.pop(0), way if way in ("Tab", "ArrowDown") else "Enter")


@pytest.mark.parametrize("seed", SEEDS)
def test_24_results_typed_during_fits_are_in_their_runs_after_a_restart(
    page, tmp_path, model_folder, seed
):
    dice = random.Random(seed)
    values = [f"{tenths / 10:.1f}" for tenths in dice.sample(range(1000), 24)]
    page.set_viewport_size({"width": 1280, "height": 720})
    with running_app(tmp_path) as app:
        open_page(page, app, tmp_path, example_campaign(), "next")
        page.get_by_role("spinbutton", name="How many experiments").fill("12")
        button(page, "Suggest experiments").click()
        wait_for_map(page, Suggested=12)
        button(page, "Accept and run").click()
        wait_for_map(page, Running=12)
        button(page, "Suggest experiments").click()
        wait_for_map(page, Running=12, Suggested=12)
        wanted = dict(zip(listed(page), values, strict=True))

        def fit_now_and_then():
            if dice.random() < 0.4:
                button(page, "Suggest experiments").dispatch_event("click")

        button(page, "Suggest experiments").dispatch_event("click")
        type_at_random(page, dice, values, fit_now_and_then)
        all_answered(page)
        address = page.url.removeprefix(app.url).replace("/next", "/results")

    with running_app(tmp_path) as app:
        page.goto(app.url + address)
        for run, value in wanted.items():
            expect(page.get_by_label(f"Result of run {run}", exact=True)).to_have_value(value)
        state = saved(page, tmp_path)
    assert len(state.values()) == 24 + 24
    assert not state.setup.rejected
    events = [event.text.split()[0] for event in state.events]
    assert "Suggested" in events[events.index("Entered") :]
