"""From a SURF sheet to a plate that can be weighed out, in a real browser."""

import io

import openpyxl
import pytest
from driving import button, choose, download, go, saved, shows, start
from made_up_surf import surf_text
from playwright.sync_api import expect


def enter(page, name, text):
    box = page.get_by_role("textbox", name=name, exact=True)
    box.fill(text)
    box.press("Enter")


def amounts_page(page, app, path, text):
    page.set_viewport_size({"width": 1280, "height": 720})
    start(page, app, path, text)
    go(page, "Plate")
    return page.locator("table.vial")


def test_a_surf_sheet_gives_a_complete_weighing_sheet(page, app, tmp_path):
    vial = amounts_page(page, app, tmp_path / "surf.csv", surf_text())
    shows(page, "Every amount can be worked out.")
    shows(page, "0.05 mmol in 200 µL")
    expect(vial).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_role("combobox", name="Add a solvent")).to_be_in_viewport(ratio=0.99)

    go(page, "Next experiments")
    button(page, "Suggest experiments").click()
    expect(page.locator(".frame tbody tr").first).to_be_visible()
    book = openpyxl.load_workbook(io.BytesIO(download(page, "Excel").read_bytes()))
    header, *lines = book.worksheets[0].values
    rows = [dict(zip(header, line, strict=True)) for line in lines]
    assert len(rows) >= 8
    for row in rows:
        assert "?" not in row.values()
        assert row["startingmat_2_name: add (mg)"] == pytest.approx(0.075 * 135.96, rel=1e-3)
        solvent = row["solvent_1_name: add (µL)"] + (row.get("solvent_2_name: add (µL)") or 0)
        assert solvent == 200
    texts = [str(cell) for sheet in book for line in sheet.values for cell in line]
    assert any("mg of Pd(OAc)2, and make up to" in text for text in texts)


def test_what_is_missing_is_typed_and_a_stock_is_changed_and_kept(page, app, folder, tmp_path):
    text = "ligand,solvent,conc (M),yield\nPPh3,THF,0.1,5\nPPh3,DMF,0.1,9\nPCy3,THF,0.1,30\n"
    vial = amounts_page(page, app, tmp_path / "small.csv", text)
    shows(page, "Give the scale of one run. Give the amount of ligand.")
    enter(page, "Scale in mmol", "0.1")
    expect(vial).to_contain_text("?")
    enter(page, "Equivalents of reagent 1", "5")
    expect(vial).to_contain_text("0.05 M in THF, evaporated")

    button(page, "Details").click()
    enter(page, "Stock 1.2", "0.2")
    expect(vial).to_contain_text("25 µL0.2 M in THF, evaporated")
    page.get_by_role("button", name="Keep").last.click()
    shows(page, "Kept for your other campaigns.")
    choose(page, "Use of stock 1.2", "no stock", exact=False)
    expect(vial).to_contain_text("1.311 mg")

    amounts_page(page, app, tmp_path / "another.csv", text)
    assert saved(page, folder).setup.reagents[0].stocks == {"PPh3": 0.2}
    (folder / "home" / "reagents.json").unlink()
