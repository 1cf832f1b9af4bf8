"""Three plates of an asymmetric coupling, from nothing, on a made-up response surface."""

import coupling
import openpyxl
from driving import button, cell, choose, download, go, saved, shows, start, until, upload
from playwright.sync_api import expect

from gollum_core.campaign.questions.asked import open_questions
from gollum_core.campaign.snapshot.standings import within_limits

TEMP = "temp (°C)"


def enter(page, name, text, role="textbox"):
    box = page.get_by_role(role, name=name, exact=True)
    box.fill(text)
    box.press("Enter")


def set_up(page, app, now):
    page.goto(app.url)
    page.get_by_role("textbox", name="Name of the campaign").fill("Coupling")
    button(page, "Start it").click()
    for name, levels in coupling.LEVELS.items():
        text = "20 to 80 by 20" if name == TEMP else "; ".join(map(str, levels))
        expect(page.get_by_role("textbox", name="Its name")).to_have_value("")
        page.get_by_role("textbox", name="Its name").fill(name)
        page.get_by_role("textbox", name="Its levels").fill(text)
        button(page, "Add the parameter").click()
    shows(page, "5,184 candidates")
    page.get_by_text("Exclude a combination").click()
    choose(page, "Parameter 1 of the rule", "base")
    choose(page, "Levels 1 of the rule", "KOtBu")
    page.keyboard.press("Escape")
    choose(page, "Parameter 2 of the rule", TEMP)
    enter(page, "At or above 2 of the rule", "80")
    button(page, "Add the rule").click()
    shows(page, "No base KOtBu with temp (°C) 80 or above · removes 216 candidates")
    shows(page, "boiling point of THF, 66 °C: 180 candidates")
    page.get_by_role("button", name="Exclude", exact=True).click()
    shows(page, "4,788 candidates")

    button(page, "Continue to the reagents").click()
    button(page, "Continue to the goals").click()
    for row, (name, end, value) in enumerate([("ee", "least", "95"), ("impurity", "most", "2")], 2):
        enter(page, "Another result that you measure", name)
        enter(page, f"Result {row} is at {end}", value)
        shows(page, f"{name} {'≥' if end == 'least' else '≤'} {value}")

    button(page, "Continue to the plate").click()
    choose(page, "Parameter 4 on a plate", "held, as the model picks")
    enter(page, "Scale in mmol", "0.1")
    choose(page, "Add a reagent", "base")
    enter(page, "Equivalents of reagent 1", "2")
    until(page, lambda: now().setup.reagents[0].equivalents == 2)
    button(page, "Details").click()
    for text, stocks in (("1,5", {"Cs2CO3": 1.5}), ("", {})):
        enter(page, "Stock 1.1", text)
        until(page, lambda stocks=stocks: now().setup.reagents[0].stocks == stocks)
        page.wait_for_timeout(500)
    enter(page, "Stock 1.2", "0.5")
    until(page, lambda: now().setup.reagents[0].stocks == {"DBU": 0.5})
    button(page, "Continue to the next experiments").click()


def new_plate(page, now):
    # A plate whose impurities are all below 1 could be in fractions, which the app asks about.
    while asked := open_questions(now()):
        assert asked[0].key.startswith("scale of impurity")
        page.get_by_role("radio", name="Per cent").first.click()
        until(page, lambda: len(open_questions(now())) < len(asked))
    before = {run.id for run in now().with_status("draft")}
    page.get_by_role("spinbutton", name="How many experiments").fill("24")
    button(page, "Suggest experiments").click()
    until(page, lambda: len({run.id for run in now().with_status("draft")} - before) > 12)
    shows(page, "24 drafts")
    drafts = now().with_status("draft")
    assert len({run.cells[TEMP] for run in drafts}) == 1
    assert not [
        r for r in drafts if r.cells[TEMP] == "80" and {"THF", "KOtBu"} & {*r.cells.values()}
    ]
    return drafts


def send_back(page, sheet, results, summary):
    """Fill in these results of the run sheet, in a copy sorted the other way round."""
    book = openpyxl.load_workbook(sheet)
    header, *rows = book.active.values
    for place, values in enumerate(rows[::-1], start=2):
        row = dict(zip(header, values, strict=True))
        row |= {name: coupling.results(row)[name] for name in results}
        for column, value in enumerate(row.values(), start=1):
            book.active.cell(place, column).value = value
    book.save(filled := sheet.with_name(f"{sheet.stem} {len(results)}.xlsx"))
    go(page, "Results")
    shows(page, "Upload a filled-in run sheet")
    upload(page, filled)
    shows(page, summary)
    button(page, "Merge into the campaign").click()
    expect(button(page, "Merge into the campaign")).to_have_count(0)
    go(page, "Next experiments")


def test_three_plates_with_limits_a_held_temperature_and_an_excel_round_trip(
    page, app, folder, tmp_path
):
    def now():
        return saved(page, folder)

    def export(name):
        sheet = download(page, "Excel").rename(tmp_path / f"{name}.xlsx")
        shows(page, "0 drafts")
        return sheet

    set_up(page, app, now)
    new_plate(page, now)
    shows(page, "Exploration")
    first = export("first")
    book = openpyxl.load_workbook(first)
    assert book.sheetnames[:5] == ["Experiments", "Plate 1", "Dosing", "Stocks", "Totals"]
    assert (1, "base", "DBU", 4, 1600, "µL") in list(book["Totals"].values)

    # The yields come next morning, and the second plate starts before any ee is known.
    send_back(page, first, ["yield", "impurity"], "24 new, 0 changed, 0 unchanged")
    shows(page, "Out of date")
    shows(page, "no run is known to meet the limits yet")
    drafts = new_plate(page, now)
    shows(page, "for lack of values that differ: ee")
    pinned, rejected = (int(cell(page, row, 0).text_content()) for row in (0, 1))
    button(page, f"Pin run {pinned}").click()
    expect(cell(page, 0, 1)).to_have_text("draft, pinned")
    button(page, f"Reject run {rejected}").click()
    until(
        page, lambda: len({r.id for r in now().with_status("draft")} - {r.id for r in drafts}) == 1
    )
    shows(page, "24 drafts")
    expect(cell(page, 1, 2)).to_have_text("A2")
    second = export("second")
    send_back(page, first, ["yield", "impurity", "ee"], "24 new, 0 changed, 0 unchanged")
    send_back(page, second, ["yield", "impurity", "ee"], "24 new, 0 changed, 0 unchanged")

    go(page, "Space")
    page.locator(".st-key-level-0 label").first.click()
    until(page, lambda: now().setup.column("ligand").withdrawn == ("L1",))
    go(page, "Next experiments")
    drafts = new_plate(page, now)
    assert "L1" not in {run.cells["ligand"] for run in drafts}
    assert all(run.predictions.keys() == {"yield", "ee", "impurity"} for run in drafts)
    button(page, "Add your own").click()
    idea = ["L2", "DBU", "DMF", drafts[0].cells[TEMP], "3"]
    for index, level in enumerate(idea, start=1):
        box = page.get_by_role("combobox", name=f"Level of parameter {index}")
        box.fill(level)
        page.get_by_role("option", name=level).first.click()
    button(page, "Add to the plate").click()
    expect(cell(page, 23, 1)).to_have_text("draft, own idea")
    expect(cell(page, 23, 8)).to_contain_text(" to ")

    # The last plate's results are pasted into the table, three columns at once.
    block = "\n".join(
        "\t".join(map(str, coupling.results(run.cells).values())) for run in now().bench()
    )
    page.locator(".frame input").first.evaluate(
        """(box, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text", text);
            box.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
        }""",
        block,
    )
    until(page, lambda: len(now().values("impurity")) == 72)
    state = now()
    measured = [{name: m.value for name, m in run.results.items()} for run in state.made()]
    assert measured == [coupling.results(run.cells) for run in state.made()]
    best = max(values["yield"] for values in measured if coupling.is_within_limits(values))
    assert state.measurement(within_limits(state)[0]).value == best
    shows(page, f"Best measured: yield {best:g}, ee")
    shows(page, "Best predicted (older than the last change)")
    go(page, "Results")
    shows(page, "Within the limits")
    button(page, "Exclude the whole plate").click()
    shows(page, "Include the whole plate")
    assert len(now().values()) == 48


def test_a_flagged_draft_is_excluded_with_one_click(page, app, tmp_path):
    text = "base,solvent,temp,yield\nNaH,THF,25,40\nK2CO3,DMF,120,60\n"
    start(page, app, tmp_path / "risky.csv", text)
    go(page, "Next experiments")
    button(page, "Suggest experiments").click()
    shows(page, "6 drafts")
    shows(page, "NaH and DMF can run away")
    button(page, "Exclude and refill").click()
    shows(page, "4 drafts")
    expect(page.get_by_text("NaH and DMF can run away")).to_have_count(0)
