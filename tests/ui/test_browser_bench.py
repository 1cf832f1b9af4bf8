"""Starting and taking back plates on Next experiments, in Chromium."""

import pandas as pd
from conftest import SMALL, campaign_from
from coupling import replace_drafts
from driving import button, cell, download, go, saved, shows, type_results, wait_for_map
from playwright.sync_api import expect

from gollum_core.campaign.edits import goals
from gollum_core.campaign.edits.bench import plates, runs
from gollum_core.campaign.edits.parameters import set_available, set_price
from gollum_core.campaign.records.plans import COST, Limit
from gollum_core.campaign.snapshot.snapshot import Pick
from gollum_core.campaign.state import Prediction
from gollum_core.campaign.storage import store
from gollum_core.campaign.storage.folder import Shelf

FIRST = [("L1", "DBU", "60"), ("L1", "K2CO3", "80"), ("L2", "K2CO3", "80")]
SECOND = [("L3", "K2CO3", "60"), ("L3", "DBU", "80")]


def drafted(state, rows):
    said = {"yield": Prediction(99, 98, 100)}
    return replace_drafts(state, [Pick(row, said) for row in rows])


def accepted(state):
    return runs.start_runs(state, [run.id for run in state.with_status("draft")])


def open_bench(page, app, folder, state):
    shelf = Shelf(folder / "home" / "campaigns")
    campaign_id = shelf.add(state)
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{app.url}/?campaign={campaign_id}")
    go(page, "Next experiments")
    shows(page, "Next to run:")
    return shelf.path(campaign_id)


def test_back_to_drafts_takes_the_plate_that_is_chosen(page, app, folder):
    state = accepted(drafted(accepted(drafted(campaign_from(SMALL), FIRST)), SECOND))
    open_bench(page, app, folder, state)
    button(page, "Back to drafts").click()
    page.get_by_text("Plate 2: 2 running").click()
    shows(page, "2 drafts and 3 running")
    button(page, "Suggest experiments").click()
    shows(page, "3 drafts and 3 running")
    first = [run for run in state.runs if run.plate == 1]
    assert saved(page, folder).with_status("running") == first


def test_a_withdrawn_base_is_asked_about_before_it_goes_to_the_bench(page, app, folder):
    path = open_bench(page, app, folder, drafted(campaign_from(SMALL), FIRST))
    store.update(path, lambda s: set_available(s, "base", "DBU", False), "Withdrew DBU")
    button(page, "Accept and run").click()
    shows(page, "No run was started. Run 7: base DBU is withdrawn.")

    downloads = []
    page.on("download", lambda each: downloads.append(each))
    question = page.get_by_text("Run what is now ruled out?").locator("visible=true")
    for name in ("Excel", "Accept and run", "CSV"):
        expect(question).to_have_count(0)
        button(page, name).click()
        expect(question).to_have_count(1)
        page.keyboard.press("Escape")
    assert (downloads, saved(page, folder).with_status("running")) == ([], [])

    button(page, "CSV").click()
    assert "DBU" in set(pd.read_csv(download(page, "Download and run them anyway"))["base"])
    shows(page, "0 drafts and 3 running")
    button(page, "Back to drafts").click()
    shows(page, "3 drafts and 0 running")
    button(page, "Excel").click()
    button(page, "Refill their wells").click()
    wait_for_map(page, Suggested=3)
    assert list(pd.read_csv(download(page, "CSV"))["base"]) == ["K2CO3"] * 3


def test_a_dear_pin_a_lost_run_and_an_older_prediction_are_marked(page, app, folder):
    state = set_price(drafted(campaign_from(SMALL), FIRST), "ligand", "L2", 42.5)
    state = plates.set_pinned(goals.set_limit(state, Limit(COST, highest=10)), 9, True)
    open_bench(page, app, folder, state)
    dear = "Outside the limit reagent cost ≤ 10: run 9 costs 42.5."
    shows(page, dear)
    type_results(page, ["lost"])
    shows(page, "The next fit replaces 1 draft (run 8).")

    go(page, "Insights")
    button(page, "Fit the model").click()
    expect(button(page, "All predictions")).to_be_enabled(timeout=600_000)
    table = pd.read_csv(download(page, "All predictions"))
    assert list(table["runs"][table["state"] == "lost"]) == [7]
    go(page, "Next experiments")
    wait_for_map(page, Lost=1, Suggested=2)
    shows(page, "The table's predictions are from when the runs were suggested.")
    legend, tools, plot = (
        page.locator(part).first.bounding_box() for part in (".legend", ".modebar", ".latent-map")
    )
    assert tools["y"] + tools["height"] <= legend["y"]
    assert plot["y"] + plot["height"] <= 720
    card = page.locator(".st-key-card")
    cell(page, 0, 3).click()
    expect(card).to_contain_text("Lost, run 7.")
    cell(page, 2, 3).click()
    expect(card).to_contain_text(dear)
    expect(card).to_contain_text("When run 9 was suggested: yield 99 (98 to 100).")
