"""The Space page on a small laptop screen: units, limits, renaming and deleting."""

import pandas as pd
from driving import button, choose, go, saved, shows, until
from playwright.sync_api import expect
from test_browser_campaign import enter

from gollum_core import Campaign
from gollum_core.campaign.records.plans import AtMost, Clause, Exclusion, Sum

LONG = "2-Dicyclohexylphosphino-2',6'-diisopropoxy-1,1'-biphenyl"
SHEET = f"""ligand,time (min),water (mL),acid (mL),yield
"{LONG}",30,0,0.5,41
PPh3,30,1,0,12
"{LONG}",90,2,0,77
PPh3,90,0,1,55
dppf,30,2,1,30"""


def open_space(page, app, folder, name, sheet=SHEET):
    (folder / f"{name}.csv").write_text(sheet)
    campaign = Campaign.from_table(pd.read_csv(folder / f"{name}.csv"), {"yield": "max"})
    (folder / "home" / "campaigns").mkdir(parents=True, exist_ok=True)
    campaign.save(folder / "home" / "campaigns" / f"{name}.gollum")
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{app.url}/space?campaign={name}")
    shows(page, "Parameters and levels")


def test_amounts_and_rules_are_typed_in_any_unit(page, app, folder):
    def now():
        return saved(page, folder)

    open_space(page, app, folder, "units")
    choose(page, "Parameter", "time (min)")
    shows(page, "30 min")
    page.locator(".st-key-level-0 label").first.click()
    shows(page, "Withdrawn, so not suggested: 30.")
    enter(page, "Values to suggest from", "30; 2h; 4 h")
    shows(page, "240 min")
    assert now().parameter("time (min)").usable == ("120", "240")

    page.get_by_text("Exclude a combination").click()
    choose(page, "Parameter 1 of the rule", "time (min)")
    enter(page, "At or above 1 of the rule", "3 mL")
    button(page, "Add the rule").click()
    shows(page, "cannot be converted to min")
    enter(page, "At or above 1 of the rule", "3 h")
    button(page, "Add the rule").click()
    shows(page, "No time (min) 180 or above")
    page.get_by_text("Exclude a combination").click()

    for title, box in (("Make amounts add up", "The sum of"), ("Use only a few", "Ingredients")):
        page.get_by_text(title).click()
        for name in ("water (mL)", "acid (mL)"):
            choose(page, box, name)
        page.keyboard.press("Escape")
        if box == "The sum of":
            enter(page, "Total", "1000 µL")
            button(page, "Add the sum").click()
            shows(page, "water (mL) + acid (mL) is 1")
    button(page, "Add the limit").click()
    shows(page, "At most 1 of water (mL), acid (mL)")
    assert now().setup.rules() == [
        Exclusion((Clause("time (min)", lowest=180),)),
        Sum(("water (mL)", "acid (mL)"), 1),
        AtMost(("water (mL)", "acid (mL)"), 1),
    ]


def test_levels_and_parameters_are_renamed_and_deleted(page, app, folder):
    def ligands(name="ligand"):
        return set(saved(page, folder).parameter(name).usable)

    def edit(level):
        row = page.locator("[class*=st-key-level-]").filter(has_text=level)
        row.get_by_role("button", name="Edit").click()

    open_space(page, app, folder, "names")
    shows(page, LONG)
    page.get_by_role("textbox", name="Add levels").fill("XPhso")
    button(page, "Add them").click()
    edit("XPhso")
    button(page, "Delete it").click()
    expect(page.get_by_text("XPhso")).to_have_count(0)
    edit("dppf")
    shows(page, "It is in 1 row of the record, so it can only be withdrawn.")
    button(page, "Withdraw it").click()
    until(page, lambda: ligands() == {LONG, "PPh3"})
    expect(page.get_by_role("textbox", name="New name")).to_have_count(0)
    edit(LONG)
    enter(page, "New name", "RuPhos")
    until(page, lambda: ligands() == {"RuPhos", "PPh3"})
    expect(page.get_by_role("textbox", name="New name")).to_have_count(0)

    choose(page, "Parameter", "acid (mL)")
    shows(page, "0.5 mL")
    button(page, "Rename or delete").click()
    enter(page, "New name", "AcOH (mL)")
    shows(page, "AcOH (mL) is suggested from:")
    assert saved(page, folder).runs[0].cells["AcOH (mL)"] == "0.5"
    go(page, "History")
    shows(page, "Renamed the parameter acid (mL) to AcOH (mL)")


def test_a_word_among_times_takes_its_amount_in_any_unit(page, app, folder):
    open_space(page, app, folder, "words", SHEET.replace("PPh3,90", "PPh3,all day"))
    go(page, "Data")
    enter(page, "Number for word 1", "8 h")
    # The box moves up the page, and is there twice for a moment.
    boxes = page.get_by_role("textbox", name="Number for word 1")
    until(page, lambda: boxes.evaluate_all("all => all.map(box => box.value)") == ["480 min"])
    assert saved(page, folder).parameter("time (min)").number("all day") == 480
