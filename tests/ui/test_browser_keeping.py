"""Untidy sheets, the history, and whole campaigns, in Chromium."""

from dataclasses import replace

from conftest import SAMPLES, SMALL, campaign_from
from driving import (
    button,
    cell,
    download,
    go,
    open_columns,
    saved,
    shows,
    start,
    type_results,
    upload,
)
from playwright.sync_api import expect

from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.storage import store

PASTED = """ligand\tadditive\ttemp\t*ee*
XPhos\tLiCl\trt\t-97
Xphos\t\t60\tn.d.
XPhos\tKF\t80\t>95
<b>x</b>\tLiCl\t60\trac
dppf\tKF\t80\t60
"""


def enter(page, name, text):
    box = page.get_by_role("textbox", name=name, exact=True)
    box.fill(text)
    box.press("Enter")


def test_pasted_cells_and_every_question_about_them(page, app, folder):
    page.goto(app.url)
    page.get_by_text("Or paste cells from Excel").click()
    page.get_by_role("textbox", name="Copy the cells").fill(PASTED)
    button(page, "Read the cells").click()
    shows(page, "Check the columns")
    go(page, "Next experiments")
    shows(page, "“*ee*” reads “n.d.” in row 3")
    expect(button(page, "Suggest experiments")).to_have_count(0)
    page.get_by_text("Not determined").click()
    page.get_by_text("Yes, either will do").click()
    page.get_by_text("None was used").click()
    shows(page, "Best measured: *ee* 97")

    go(page, "Data")
    open_columns(page)
    button(page, "Merge them").click()
    shows(page, "3 values: XPhos, <b>x</b>, dppf")
    enter(page, "Number for word 1", "22")
    shows(page, "is suggested from")
    expect(page.get_by_role("textbox", name="Reading 2")).to_have_value("95")
    enter(page, "Reading 3", "none of it")
    shows(page, "“none of it” is not a number")
    enter(page, "Reading 3", "0")
    shows(page, "4 results.")
    snapshot = snapshot_of(saved(page, folder))
    assert sorted(snapshot.values) == [0, 60, 95, 97]
    assert [p.choices for p in snapshot.parameters][1:] == [
        ("KF", "LiCl", "none"),
        ("rt", "60", "80"),
    ]

    page.get_by_text("Merge or separate levels").click()
    button(page, "Separate").click()
    shows(page, "4 values: XPhos, Xphos")


def test_an_opendocument_workbook(page, app, folder):
    page.goto(app.url)
    upload(page, SAMPLES / "screen.ods")
    shows(page, "The sheet “Screen” is used")
    assert saved(page, folder).values() == [85.5, 7, 90, 30]


def test_undo_download_delete_and_restore(page, app, folder, tmp_path):
    start(page, app, tmp_path / "to share.csv", SMALL)
    go(page, "Next experiments")
    button(page, "Suggest experiments").click()
    expect(cell(page, 5, 1)).to_have_text("draft")
    first = cell(page, 0, 0).text_content()
    type_results(page, ["99", "40"])
    expect(cell(page, 1, 1)).to_have_text("done")

    go(page, "History")
    mistake = page.locator("[class*=st-key-event]").filter(has_text=f"“99” for run {first}")
    mistake.get_by_role("button").click()
    shows(page, "Undid: Entered yield “99”")
    assert saved(page, folder).values()[6:] == [40]
    page.locator("[class*=st-key-event]").filter(has_text="Suggested").get_by_role("button").click()
    shows(page, "a later change builds on it")

    go(page, "Next experiments")
    button(page, "Suggest experiments").click()
    expect(page.locator(".frame tbody tr")).to_have_count(5)
    drafts = page.locator(".frame tbody").text_content()
    go(page, "History")
    mine, file = saved(page, folder), download(page, "Download the campaign")
    button(page, "Delete the campaign").click()
    shows(page, "has been deleted")

    go(page, "Campaigns")
    upload(page, file)
    expect(page.locator(".frame tbody")).to_have_text(drafts)
    expect(page.get_by_text("Out of date")).to_have_count(0)
    theirs = saved(page, folder)
    assert replace(theirs, events=theirs.events[:-1]) == mine

    go(page, "Campaigns")
    page.get_by_text("1 deleted campaign").click()
    button(page, "Restore").click()
    expect(page.get_by_text("to share", exact=True)).to_have_count(2)


def test_a_damaged_campaign_and_one_that_names_another_model(page, app, folder, tmp_path):
    data = store.to_bytes(campaign_from(SMALL).with_setup(model="someone/their-model"))
    (file := tmp_path / "sent.gollum").write_bytes(data.replace(b"K2CO3", b"K3CO3"))
    page.goto(app.url)
    upload(page, file)
    shows(page, "sent.gollum is damaged")
    (file := tmp_path / "again.gollum").write_bytes(data)
    upload(page, file)
    shows(page, "“someone/their-model”, which is not on this computer")
    button(page, "Use the default model").click()
    expect(button(page, "Allow the download")).to_have_count(0)
    assert saved(page, folder).setup.model == campaign_from(SMALL).setup.model


def test_two_tabs_never_write_over_each_others_template(page, app, folder, tmp_path):
    start(page, app, tmp_path / "two tabs.csv", SMALL)
    go(page, "Template")
    shows(page, "Describe one experiment")
    other = page.context.new_page()
    other.goto(page.url)
    shows(other, "Describe one experiment")
    for tab, text, answer in (
        (other, "First {ligand}", "First L1"),
        (page, "Second {ligand}", "changed in another tab"),
    ):
        tab.get_by_role("textbox", name="Template").fill(text)
        tab.get_by_role("textbox", name="Template").blur()
        shows(tab, answer)
    shows(page, "Your text, which was not saved: Second {ligand}")
    assert saved(page, folder).setup.template == "First {ligand}"
