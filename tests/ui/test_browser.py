"""The chemist's work, in Chromium, against the real server and workers."""

import re

import pandas as pd
from conftest import SMALL
from driving import (
    PLOT,
    button,
    cell,
    choose,
    colour_by,
    download,
    go,
    open_columns,
    play_two_plates_of_the_example,
    result_box,
    running_app,
    saved,
    shows,
    start,
    type_results,
    upload,
    wait_for_colour_bars,
    wait_for_map,
)
from playwright.sync_api import expect


def test_from_a_sheet_to_the_second_batch(page, tmp_path, example_table, model_folder):
    with running_app(tmp_path) as app:
        start(page, app, tmp_path / "amination.csv", example_table.to_csv(index=False))
        page.get_by_text("Candidates: suggest only from these rows").click()
        shows(page, "731 candidates: the rows of the sheet that have no result")

        go(page, "Template")
        box = page.get_by_role("textbox", name="Template")
        box.fill("Amination\nligand: {ligand} gave {yield}")
        box.blur()
        shows(page, "{yield} in the template is a result")
        box.fill("Amination\nligand: {ligand}\nhalide: {aryl halide}\nadditive: {additive}")
        box.blur()
        shows(page, "The template leaves out base")
        expect(page.locator(".say.sample").first).to_contain_text("halide: 3-bromopyridine")

        button(page, "Continue to the next experiments").click()
        button(page, "Suggest experiments").click()
        wait_for_map(page, Measured=60, Suggested=8, Candidate=723)
        shows(page, re.compile(r"Predicts to about ±\d+ points"))
        expect(page.get_by_text("UMAP of the latent space")).to_be_visible(timeout=600_000)
        expect(cell(page, 0, 7)).to_have_text(re.compile(r"\d+ \(\d+ to \d+\)"))
        table = page.locator(".frame").bounding_box()
        plot = page.locator(".latent-map").bounding_box()
        assert table["x"] + table["width"] <= plot["x"]
        assert plot["y"] < table["y"] + table["height"]
        assert page.get_by_test_id("stMain").evaluate("e => e.scrollHeight <= e.clientHeight")

        wait_for_colour_bars(page, "yield (%)")
        colour_by(page, "Both")
        wait_for_colour_bars(page, "yield (%)", "uncertainty, ± points")
        colour_by(page, "Uncertainty")
        wait_for_colour_bars(page, "uncertainty, ± points")
        page.locator(".scatterlayer .trace").nth(2).locator(".point").first.hover(force=True)
        expect(page.locator(".hovertext")).to_contain_text(re.compile(r"ligand: .*±\d+ points"))

        first_x = f"{PLOT}._fullData[0].x[0]"
        rest = page.evaluate(first_x)
        page.get_by_text("▶ Play").click(force=True)
        page.wait_for_function(f"{first_x} != {rest}")
        page.wait_for_function(f"{first_x} == {rest}")

        ids = [int(cell(page, row, 0).text_content()) for row in range(3)]
        type_results(page, ["61,5", "0", ">99"])
        wait_for_map(page, Measured=63, Suggested=5)
        shows(page, "Out of date")
        runs = {run.id: run for run in saved(page, tmp_path).runs}
        assert [runs[each].results["yield"].value for each in ids] == [61.5, 0, 99]

        button(page, "Suggest experiments").click()
        wait_for_map(page, Measured=63, Suggested=8)
        expect(page.get_by_text("Out of date")).to_have_count(0)
        from_csv = pd.read_csv(download(page, "CSV"))
        wait_for_map(page, Running=8, Suggested=0)
        pd.testing.assert_frame_equal(
            pd.read_excel(download(page, "Excel")), from_csv, check_dtype=False
        )
        assert list(from_csv["amine"]) == ["p-toluidine"] * 8
        assert not set(from_csv["run_id"]) & set(ids)
        shows(page, "Predicts to about")

        page.reload()
        wait_for_map(page, Measured=63, Running=8)
        expect(cell(page, 0, 0)).to_have_text(str(from_csv["run_id"][0]))

    with running_app(tmp_path) as app:
        page.goto(app.url)
        shows(page, "amination")
        page.get_by_role("button", name="Open", exact=True).click()
        wait_for_map(page, Measured=63, Running=8)
        shows(page, "Predicts to about")
        go(page, "Template")
        expect(page.get_by_role("textbox")).to_have_value(re.compile("^Amination"))


def test_choosing_another_method_under_advanced(page, app, folder, tmp_path):
    start(page, app, tmp_path / "small.csv", SMALL)
    go(page, "Next experiments")
    button(page, "Suggest experiments").click()
    shows(page, "Finetuning changed next to nothing")
    button(page, "Advanced").click()
    shows(page, "A suggestion takes about 1 s")
    choose(page, "Method", "Paper: finetuning and projection", exact=False)
    shows(page, "The published recipe in full")
    choose(page, "Share of blocks", "50%", exact=False)
    shows(page, "Out of date")
    choose(page, "How to pick", "Cautious", exact=False)
    choose(page, "Method", "Random picks", exact=False)
    shows(page, "Learns nothing")
    setup = saved(page, folder).setup
    assert (setup.method, setup.acquisition, setup.adapted_share) == ("random", "pi", 0.5)
    page.keyboard.press("Escape")
    button(page, "Suggest experiments").click()
    shows(page, "These picks are random")
    expect(page.get_by_text("Predicted when suggested")).to_have_count(0)
    expect(page.get_by_text("Finetuning changed")).to_have_count(0)


def test_choosing_a_language_model_or_a_file_of_vectors(page, app, folder, tmp_path):
    menu = page.get_by_role("combobox", name="Language model")

    def pick(option):
        choose(page, "Language model", option, exact=False)

    start(page, app, tmp_path / "small.csv", SMALL)
    go(page, "Next experiments")
    button(page, "Advanced").click()
    old = menu.element_handle()
    pick("SmolLM2: 269 MB")
    # A new model makes a new menu, and the old one stays for a moment beside it.
    page.wait_for_function("menu => !menu.isConnected", arg=old)
    shows(page, "A suggestion takes")
    pick("Another, by name or folder")
    expect(page.get_by_role("textbox", name="Name or folder")).to_have_value(re.compile("SmolLM2"))
    pick("A file of vectors")
    texts = pd.read_csv(download(page, "The texts"))
    texts["embedding"] = [f"[{len(text)}, {text.count('2')}]" for text in texts["text"]]
    for name, rows in (("some.csv", texts[1:]), ("all.csv", texts)):
        rows.to_csv(tmp_path / name, index=False)
        upload(page, tmp_path / name)
        shows(page, "A file is in use" if rows is texts else "has none for 1 run")
    page.keyboard.press("Escape")
    button(page, "Suggest experiments").click()
    wait_for_map(page, Suggested=6)
    assert saved(page, folder).setup.method == "paper-projection"


def test_playing_the_example(page, app):
    page.goto(app.url)
    shows(page, "24 results and 767 candidates")
    play_two_plates_of_the_example(page)
    page.get_by_role("spinbutton", name="How many experiments").fill("96")
    button(page, "Suggest experiments").click()
    wait_for_map(page, Suggested=96)
    assert page.get_by_test_id("stMain").evaluate("e => e.scrollHeight <= e.clientHeight")


def test_a_long_fit_shows_progress_leaves_the_page_usable_and_can_be_cancelled(page, app, folder):
    page.goto(app.url)
    button(page, "Open the example").click()
    shows(page, "Suggest experiments")
    go(page, "Template")
    one_line = "Heat {aryl halide SMILES}, {ligand SMILES}, {base SMILES} and {additive SMILES}."
    page.get_by_role("textbox").fill(one_line)
    button(page, "Continue to the next experiments").click()
    shows(page, "The first fit reads 791 different lines")
    button(page, "Suggest experiments").click()
    shows(page, "Reading the conditions")
    go(page, "Data")
    shows(page, "Check the columns")
    go(page, "Next experiments")
    button(page, "Cancel").click()
    expect(page.get_by_test_id("stProgress")).to_have_count(0)
    assert saved(page, folder).bench() == []


def test_changing_roles_and_the_goal(page, app, folder, tmp_path):
    start(page, app, tmp_path / "small.csv", SMALL)
    shows(page, "6 candidates: the untested combinations of the levels (3 × 2 × 2)")
    open_columns(page)
    settings = page.get_by_role("textbox", name="Values to suggest from")
    settings.fill("60; 70; 80")
    settings.press("Enter")
    shows(page, "(3 × 2 × 3)")
    for column, said in ((4, "is the result to improve"), (2, "(3 × 3)")):
        choose(page, f"Role of column {column}", "ignored", exact=False)
        shows(page, said)
    page.get_by_text("Minimise").click()
    go(page, "Next experiments")
    shows(page, "Best measured: yield 5 with")
    assert saved(page, folder).setup.named("parameter") == ["ligand", "temp"]


def test_fast_typing_is_saved_whole_and_a_slip_costs_only_its_own_cell(page, app, folder, tmp_path):
    start(page, app, tmp_path / "small.csv", SMALL)
    go(page, "Results")
    type_results(page, ["13", "9o", "44", "850", "trace", "12 mg"])
    shows(page, "Run 6: “12 mg” is not in %")
    shows(page, "Run 2: “9o” is not clearly a number")
    shows(page, "unlike the other results: run 4 (850)")
    shows(page, "“trace” as 0")
    assert saved(page, folder).values() == [13, 95, 44, 850, 0, 7]

    paste = """(box, text) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text", text);
        box.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
    }"""
    result_box(page, 1).evaluate(paste, "90\r\n44\r\n85\r\n1\r\n12\r\n")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert saved(page, folder).values() == [13, 90, 44, 85, 1, 12]


def test_a_result_is_saved_when_the_page_is_left_without_enter(page, app, folder, tmp_path):
    start(page, app, tmp_path / "small.csv", SMALL)
    go(page, "Results")
    result_box(page, 0).fill("99.5")
    go(page, "Next experiments")
    shows(page, "Best measured: yield 99.5 with")


def test_a_stale_tab_does_not_overwrite_a_result_unseen(page, app, folder, tmp_path):
    start(page, app, tmp_path / "small.csv", SMALL)
    go(page, "Results")
    expect(result_box(page, 0)).to_have_value("12")
    other = page.context.new_page()
    other.goto(page.url)
    type_results(other, ["trace"])
    shows(other, "“trace” as 0")
    type_results(page, ["50"])
    shows(page, "Run 1 was given “trace” elsewhere")
    assert saved(page, folder).values()[0] == 0
    type_results(page, ["50"])
    expect(page.get_by_role("alert")).to_have_count(0)
    assert saved(page, folder).values()[0] == 50


def test_a_result_typed_while_a_fit_ends_stays_with_its_run(page, app, folder):
    page.goto(app.url)
    button(page, "Open the example").click()
    button(page, "Suggest experiments").click()
    button(page, "Accept and run").click()
    wait_for_map(page, Running=8)
    run = int(cell(page, 0, 0).text_content())
    box = page.get_by_label(f"Result of run {run}", exact=True)
    box.click()
    page.keyboard.type("4")
    button(page, "Suggest experiments").dispatch_event("click")
    wait_for_map(page, Running=8, Suggested=8)
    page.keyboard.type("7\n")
    wait_for_map(page, Running=7, Measured=25)
    assert saved(page, folder).runs[run - 1].results["yield"].value == 47


def test_the_map_of_one_result_is_not_shown_for_another(page, app, tmp_path):
    header, *rows = SMALL.splitlines()
    start(
        page,
        app,
        tmp_path / "two.csv",
        "\n".join([f"{header},ee", *(f"{r},{i}" for i, r in enumerate(rows))]),
    )
    go(page, "Next experiments")
    button(page, "Suggest experiments").click()
    wait_for_colour_bars(page, "yield (%)")
    go(page, "Data")
    open_columns(page)
    choose(page, "Result to improve", "ee", exact=False)
    go(page, "Next experiments")
    shows(page, "The map appears here after a fit")
    button(page, "Suggest experiments").click()
    wait_for_colour_bars(page, "ee (%)")


def test_exploring_and_text_that_looks_like_markup(page, app, tmp_path):
    levels = ["<b>x</b>", "*a*", "[C@H](C)O", ":red[hot]"]
    rows = "".join(f"{level},{temp},\n" for level in levels for temp in (20, 40))
    start(page, app, tmp_path / "__bold__.csv", f"_ligand_,temp,<i>yield\n{rows}")
    shows(page, "Raise <i>yield by changing _ligand_, temp.")
    open_columns(page)
    shows(page, "<b>x</b>, *a*, [C@H](C)O")
    go(page, "Next experiments")
    page.get_by_text("Candidates: suggest only from these rows").click()
    button(page, "Suggest experiments").click()
    shows(page, "Exploration")
    shows(page, "Too few results to tell")
    shows(page, "__bold__")
    wait_for_map(page, Suggested=8)
    assert set(page.locator(".frame td:nth-child(4)").all_text_contents()) == set(levels)
    expect(page.locator(".frame th")).to_have_text(
        ["Run", "State", "Well", "ligand", "temp", "<i>yield"]
    )


def test_a_bad_file_and_a_stale_link_get_messages(page, app, tmp_path):
    (tmp_path / "bad.csv").write_text("solvent,yield\nTHF,5\n1,4-dioxane,7\n")
    page.goto(app.url)
    upload(page, tmp_path / "bad.csv")
    shows(page, "Row 3 has 3 cells")
    page.goto(f"{app.url}/next")
    shows(page, "Open a campaign first")
    page.goto(f"{app.url}/data?campaign=gone")
    shows(page, "There is no campaign file")
