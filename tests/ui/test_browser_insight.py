"""Reading the map, the Insights page and the report, in Chromium."""

import itertools
import re
import shutil
import zipfile

import pandas as pd
from driving import (
    PLOT,
    button,
    cell,
    colour_by,
    colour_by_more,
    download,
    go,
    play_two_plates_of_the_example,
    saved,
    shows,
    start,
    type_results,
    wait_for_colour_bars,
    wait_for_map,
)
from playwright.sync_api import expect

RANGES = f"[{PLOT}.layout.xaxis.range, {PLOT}.layout.yaxis.range]"


def suggest(page):
    button(page, "Suggest experiments").click()
    wait_for_map(page, Suggested=8)
    expect(page.get_by_text("Click a point, or lasso")).to_be_visible(timeout=600_000)
    shows(page, "Predicts to about")


def on_screen(page, x, y):
    box, (xs, ys) = page.locator(".nsewdrag").first.bounding_box(), page.evaluate(RANGES)
    return (
        box["x"] + box["width"] * (x - xs[0]) / (xs[1] - xs[0]),
        box["y"] + box["height"] * (ys[1] - y) / (ys[1] - ys[0]),
    )


def points(page, name):
    traces = page.evaluate(f"{PLOT}.data.filter(t => t.customdata)")
    own = [t for t in traces if name in (None, t["name"])]
    return [each for t in own for each in zip(t["x"], t["y"], t["hovertext"], strict=True)]


def wait_for_ring(page, x, y):
    ring = f"{PLOT}.layout.shapes?.[0]"
    page.wait_for_function(f"{ring}?.xanchor == {x} && {ring}.yanchor == {y}")


def check_labels(page):
    """The best region's comes first, and none is cut off or lies on another."""
    expect(page.locator(".annotation").first).to_contain_text(re.compile(r"^Best:.*about \d+%"))
    expect(page.locator(".annotation").nth(1)).to_contain_text(re.compile("^Worst:.*chlor"))
    frame, *boxes = page.locator(".latent-map, .annotation .bg").evaluate_all(
        "all => all.map(each => each.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) > 3
    for box in boxes:
        assert frame["left"] <= box["left"] < box["right"] <= frame["right"]
        assert frame["top"] <= box["top"] < box["bottom"] <= frame["bottom"]
    for one, other in itertools.combinations(boxes, 2):
        beside = one["right"] <= other["left"] or other["right"] <= one["left"]
        assert beside or one["bottom"] <= other["top"] or other["bottom"] <= one["top"]


def test_click_lasso_and_slider(page, app, folder):
    page.goto(app.url)
    play_two_plates_of_the_example(page)
    suggest(page)
    card = page.locator(".st-key-card")
    check_labels(page)

    run = cell(page, 2, 0).text_content()
    cell(page, 2, 3).click()
    expect(card).to_contain_text(
        re.compile(rf"Suggested, run {run}\..*Expl.*chance of beating", re.S)
    )
    expect(card).to_contain_text(re.compile(r"Run \d+ gave [\d.]+ with"))
    wait_for_ring(page, *next(p[:2] for p in points(page, "Suggested") if f"run {run}<" in p[2]))
    assert page.get_by_test_id("stMain").evaluate("e => e.scrollHeight <= e.clientHeight")

    page.locator('[data-title="Lasso Select"]').click()
    page.mouse.move(*on_screen(page, -0.02, -0.02))
    page.mouse.down()
    for corner in ((1.02, -0.02), (1.02, 0.35), (-0.02, 0.35)):
        page.mouse.move(*on_screen(page, *corner), steps=3)
    page.mouse.up()
    expect(card).to_contain_text(re.compile("In common:.*How they did:", re.S))
    selected = int(re.search(r"(\d+) points selected", card.text_content())[1])
    within = [sum(p[1] < edge for p in points(page, None)) for edge in (0.345, 0.355)]
    assert 10 < within[0] <= selected <= within[1]

    page.locator('[data-title="Zoom"]').click()
    page.mouse.move(*on_screen(page, 0.15, 0.15))
    page.mouse.down()
    page.mouse.move(*on_screen(page, 0.85, 0.85), steps=3)
    page.mouse.up()
    page.wait_for_function(f"{RANGES}[0][0] > 0.1")
    page.wait_for_timeout(500)  # Any sooner, the next click would make a double click.
    zoomed = page.evaluate(RANGES)
    runs = points(page, "Measured") + points(page, "Suggested")
    inside = [p for p in points(page, "Candidate") if min(p[:2]) > 0.2 and max(p[:2]) < 0.8]
    x, y, hover = max(inside, key=lambda p: min(abs(p[0] - r[0]) + abs(p[1] - r[1]) for r in runs))
    page.mouse.move(*on_screen(page, x, y))
    expect(page.locator(".hovertext")).to_contain_text("Candidate")
    page.mouse.click(*on_screen(page, x, y))
    wait_for_ring(page, x, y)
    levels = dict(line.split(": ") for line in hover.split("<br>")[1:5])
    for level in levels.values():
        expect(card.get_by_alt_text(f"Structure of {level}", exact=True)).to_be_visible()
    assert card.locator("img").first.evaluate("image => image.naturalWidth") > 0
    colour_by_more(page, "Parameter: base")
    wait_for_colour_bars(page, "base")
    colour_by(page, "Yield")
    wait_for_colour_bars(page, "yield (%)")
    button(page, "Add to the plate").click()
    wait_for_map(page, Suggested=9)
    (own,) = (run for run in saved(page, folder).bench() if run.kind == "own")
    assert levels.items() <= own.cells.items()
    expect(card).to_contain_text("Your idea")
    assert page.evaluate(RANGES) == zoomed

    slider = page.get_by_role("slider")
    slider.press("Home")
    wait_for_map(page, Measured=24, Suggested=0, Candidate=767)
    slider.press("ArrowRight")
    wait_for_map(page, Measured=24, **{"This round": 8})
    assert not any("predicted" in point[2] for point in points(page, None))
    expect(page.locator(".annotation").get_by_text("Best")).to_have_count(0)
    slider.press("ArrowRight")
    wait_for_map(page, Measured=32, **{"This round": 8})
    slider.press("End")
    wait_for_map(page, Measured=40, Suggested=9)

    go(page, "Insights")
    page.get_by_role("tab", name="Can I trust it").click()
    shows(page, re.compile(r"\d+ of 16 results fell in their 90% interval"))
    shows(page, re.compile("Left to gain: Probably"))


def test_insights_and_a_report_that_needs_no_network(page, app, browser, tmp_path):
    ligands = {"</script><b>x</b>": 30, "<img src=//127.0.0.1:9/x>": 5, "*a*": -10, "{{7*7}}": -25}
    rows = [
        f"{ligand},{base},{temp},{45 + size + temp // 10 + (base == 'DBU') * 9}"
        for ligand, size in ligands.items()
        for base in ("DBU", "KOH")
        for temp in (20, 50, 80)
    ]
    start(page, app, tmp_path / "screen.csv", "\n".join(["ligand,base,temp,yield", *rows]))
    go(page, "Insights")
    shows(page, "no effect is claimed")
    button(page, "Fit the model").click()
    shows(page, "So far, ligand makes the most difference.")
    expect(page.locator(".ytick").get_by_text("</script><b>x</b>").first).to_be_visible()
    page.get_by_text("Advanced: the paper's diagnostics").click()
    shows(page, "Lengthscale over mean distance:")
    page.get_by_role("tab", name="Replay").click()
    button(page, "Start the replay").click()
    expect(page.locator("table.facts")).to_contain_text(re.compile("Plain GP.*Random picks", re.S))
    table = pd.read_csv(download(page, "All predictions"))
    assert (len(table), table["map_x"].count(), table["yield_predicted"].count()) == (24, 24, 24)

    go(page, "Results")
    type_results(page, ["97"])
    go(page, "Insights")
    shows(page, "The predictions are older than the data")
    button(page, "Table of runs").press("Enter")
    with download(page, "Excel").open("rb") as workbook:
        runs = pd.read_excel(workbook)
    assert list(runs) == ["Entry", "Ligand", "Base", "Temperature (°C)", "Yield (%)"]
    assert (len(runs), runs["Yield (%)"].max()) == (24, 97)
    page.keyboard.press("Escape")
    report = shutil.copy(download(page, "Report"), tmp_path / "report.html")

    with browser.new_context(offline=True) as offline:
        reader, asked, faults = offline.new_page(), [], []
        reader.on("request", lambda request: asked.append(request.url))
        reader.on("pageerror", lambda error: faults.append(error))
        reader.on("console", lambda line: line.type == "error" and faults.append(line.text))
        reader.goto(report.as_uri())
        shows(reader, "The best of 24 runs gave yield 97%, with ligand </script><b>x</b>")
        shows(reader, "The predictions are older than the data")
        expect(reader.get_by_role("heading", level=2)).to_have_text(
            [
                *("Structures", "Best conditions", "Progress", "The map", "What matters"),
                *("All runs", "Methods", "Can I trust it", "Replay"),
            ]
        )
        figures = reader.locator(".plot")
        assert figures.count() == reader.locator(".plot .cartesianlayer").count() == 9
        expect(reader.locator(".ytick").get_by_text("{{7*7}}").first).to_be_visible()
        assert reader.locator("[data-title*=Share]").count() == 0
        figures.first.hover()
        with reader.expect_download() as saving:
            figures.first.locator("[data-title*=Download]").click()
        assert saving.value.path().read_bytes().startswith(b"\x89PNG")
        with reader.expect_download() as saving:
            reader.get_by_role("link", name="Word").click()
        assert "word/document.xml" in zipfile.ZipFile(saving.value.path()).namelist()
        assert [url for url in asked if not url.startswith(("file:", "blob:", "data:"))] == []
        assert faults == []
