"""A real server and a real browser, for the tests and the speed benchmark."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import expect

from gollum_core import Campaign

COMMAND = [shutil.which("gollum-lab", path=Path(sys.executable).parent)]
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def find_chromium():
    names = [os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)


class Server:
    def __init__(self, process, port):
        self.process, self.port, self.url = process, port, f"http://127.0.0.1:{port}"


@contextmanager
def running_app(folder, command=COMMAND, **environment):
    """The app, with `folder` as its home and working folder. A traceback in its log is a fault."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = folder / f"server-{port}.log"
    with log.open("w") as out:
        process = psutil.Popen(
            [*command, "--port", str(port), "--no-browser"],
            cwd=folder,
            env=os.environ | {"GOLLUM_HOME": str(folder / "home")} | environment,
            stdout=out,
            stderr=subprocess.STDOUT,
        )
    try:
        deadline = time.monotonic() + 120
        while "GOLLuM Lab is at" not in log.read_text():
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline
            time.sleep(0.02)
        yield Server(process, port)
    finally:
        for each in [*process.children(recursive=True), process] if process.poll() is None else []:
            each.kill()
        process.wait()
    assert "Traceback" not in log.read_text(), log.read_text()


def button(page, name):
    return page.get_by_role("button", name=name).first


STEPS = [
    ["Campaigns", "Data"],
    ["Space", "Reagents", "Goals", "Plate", "Template", "Memory"],
    ["Next experiments"],
    ["Results", "History"],
    ["Insights", "Profiler"],
]


def step_link(page, number):
    return page.get_by_role("link", name=f"(step {number}")


def go(page, title):
    """Open the page's step, and then the page unless the step opens at it."""
    number, titles = next(each for each in enumerate(STEPS, start=1) if title in each[1])
    step_link(page, number).click()
    if title != titles[0]:
        page.get_by_role("link", name=title, exact=True).click()


def upload(page, path):
    page.locator("input[type=file]").set_input_files(path)


def until(page, holds):
    for _ in range(900):
        if holds():
            return
        page.wait_for_timeout(100)
    raise AssertionError("The campaign never got there.")


def choose(page, name, option, *, exact=True):
    box = page.get_by_role("combobox", name=name)
    entry = page.get_by_role("option", name=option, exact=exact)
    expect(box).to_have_count(1)

    def is_open():
        # A menu closes when the page scrolls, as it does while a panel unfolds.
        if not entry.is_visible():
            box.click()
            page.wait_for_timeout(300)
        return entry.is_visible()

    until(page, is_open)
    entry.click()


def colour_by_more(page, name):
    choose(page, "Colour by something else", name, exact=False)


def colour_by(page, name):
    page.get_by_test_id("stButtonGroup").get_by_text(name, exact=True).click()


def cell(page, row, column):
    return page.locator(".frame tbody tr").nth(row).locator("td").nth(column)


def result_box(page, row):
    return page.locator(".frame input").nth(row)


def type_results(page, texts):
    """Type down the result column from the first row, with no pause between keys."""
    result_box(page, 0).click()
    page.keyboard.type("".join(f"{text}\n" for text in texts))


PLOT = "document.querySelector('.js-plotly-plot')"


def wait_for_map(page, **counts):
    """Wait until the map shows these numbers of points, by the name of their marker."""
    page.wait_for_function(
        f"counts => Object.entries(counts).every(([name, count]) => ({PLOT}?.data ?? [])"
        ".filter(trace => trace.name == name && trace.xaxis == 'x')"
        ".flatMap(trace => trace.x).length == count)",
        arg=counts,
    )


def suggest_for_the_example(page):
    """From the first page to the suggestions and their UMAP."""
    button(page, "Open the example").click()
    button(page, "Suggest experiments").click()
    wait_for_map(page, Measured=24, Suggested=8)
    page.get_by_text("UMAP of").first.wait_for()


def play_two_plates_of_the_example(page):
    button(page, "Open the example").click()
    for results in (32, 40):
        button(page, "Suggest experiments").click()
        wait_for_map(page, Suggested=8)
        button(page, "Reveal published yields").click()
        wait_for_map(page, Measured=results)


def wait_for_colour_bars(page, *titles):
    expect(page.locator(".cbtitle text")).to_have_text(list(titles))


def start(page, app, path, text):
    path.write_text(text, encoding="utf-8")
    page.goto(app.url)
    upload(page, path)
    expect(page.get_by_text("Check the columns")).to_be_visible()


def open_columns(page):
    page.get_by_text("Check the columns").click()
    expect(page.get_by_role("textbox", name="Campaign name")).to_be_visible()


def saved(page, folder):
    page.wait_for_url(re.compile("campaign="))
    campaign_id = page.url.split("campaign=")[1]
    return Campaign.open(folder / "home" / "campaigns" / f"{campaign_id}.gollum").state


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    return started.value.path()
