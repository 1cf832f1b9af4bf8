"""Zones, caps on wells, sealed vials and SURF, as a chemist sets and gets them."""

import csv
from collections import Counter

from driving import button, choose, download, go, saved, shows, start, upload
from playwright.sync_api import expect

HEADERS = (
    "rxn_id,vial,temperature_deg_c,time_h,ligand_name,reagent_1_name,solvent_1_name,"
    "product_1_name,product_1_yield"
)
LIGANDS = ["XPhos", "SPhos", "PPh3", "RuPhos", "PCy3", "DavePhos"]
ROWS = [
    f"BO_plate_1,A{n + 1},{(50, 80, 100)[n // 4]},18,{LIGANDS[n % 6]},"
    f"{('K2CO3', 'DBU', 'Et3N')[(n + n // 6) % 3]},{('THF', 'toluene')[n // 3 % 2]},biaryl,{7 * n}"
    for n in range(12)
]


def cap(page, most):
    box = page.get_by_role("spinbutton", name="Most wells")
    box.fill(str(most))
    box.press("Enter")
    page.get_by_role("button", name="Cap", exact=True).click()
    shows(page, f"At most {most} well")


def test_a_zoned_plate_of_sealed_vials_goes_out_as_surf_and_comes_back(page, app, folder, tmp_path):
    start(page, app, tmp_path / "screen.csv", "\n".join([HEADERS, *ROWS]))
    go(page, "Plate")
    choose(page, "Parameter 1 on a plate", "in zones")
    choose(page, "Zone 2", "100")
    shows(page, "they are columns 1–3, columns 4–6")
    page.get_by_text("Sealed vials", exact=True).click()
    shows(page, "Vials are sealed, so boiling points are not flagged.")
    choose(page, "Cap the wells of", "ligand_name")
    cap(page, 1)
    shows(page, "can fill only 6 of the 8 wells")
    cap(page, 2)
    expect(page.get_by_text("can fill only")).to_have_count(0)

    go(page, "Next experiments")
    button(page, "Suggest experiments").click()
    shows(page, "8 drafts")
    with download(page, "SURF").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    shows(page, "8 running")
    assert ",".join(rows[0]) == HEADERS
    assert {(row["rxn_id"], row["product_1_yield"]) for row in rows} == {("BO_plate_2", "")}
    hot = [row["vial"] for row in rows if row["temperature_deg_c"] == "100"]
    assert hot == ["A4", "A5", "A6", "B4"]
    assert max(Counter(row["ligand_name"] for row in rows).values()) <= 2
    shows(page, "Vials are sealed")
    expect(page.get_by_text("The temperature is above")).to_have_count(0)
    go(page, "Plate")
    shows(page, "columns 4–6 at 100.")

    go(page, "Results")
    lines = [",".join(row.values()) + str(60 + place) for place, row in enumerate(rows)]
    (tmp_path / "filled.csv").write_text("\n".join([HEADERS, *lines[::-1]]))
    upload(page, tmp_path / "filled.csv")
    button(page, "Merge into the campaign").click()
    expect(page.get_by_role("button", name="Merge into the campaign")).to_have_count(0)
    state = saved(page, folder)
    assert (len(state.runs), state.values(runs=state.bench())) == (20, list(range(60, 68)))
