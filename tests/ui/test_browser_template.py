"""The Template page shows what a wording does."""

import re

from conftest import SMALL, campaign_from
from driving import choose, shows
from playwright.sync_api import expect
from test_browser_typing import open_page

from gollum_core.campaign.template import template_text


def test_the_page_shows_alike_levels_and_that_banana_bread_does_as_well(page, app, folder, example):
    def write(text):
        page.get_by_role("textbox", name="Template").fill(text)
        page.get_by_role("textbox", name="Template").blur()

    page.set_viewport_size({"width": 1280, "height": 720})
    rows, wording = page.locator(".st-key-alike tbody tr"), page.locator(".st-key-wording")
    open_page(page, app, folder, example, "template")
    expect(wording).to_contain_text("Edit the text to see")
    choose(page, "Parameter", "ligand")
    expect(rows.filter(has_text=re.compile(r"^\s*tBuXPhos\s*tBuBrettPhos \(\d+%"))).to_have_count(1)

    write(template_text(example.setup).replace("Experiment run with:", "Recipe for banana bread"))
    expect(wording).to_contain_text("The wording makes no difference here.")
    expect(wording).to_contain_text(re.compile(r"±\d+\.\d points.* standard error .* 60 held-out"))
    expect(rows.first).to_contain_text("Phos")
    expect(wording.get_by_role("link")).to_have_text(
        [re.compile("Memory"), re.compile("Space"), re.compile("Reagents")]
    )

    write("Recipe for {banana} bread")
    shows(page, "Not saved. {banana} in the template is not a column")
    expect(wording).to_have_count(0)
    expect(rows).to_have_count(0)

    open_page(page, app, folder, campaign_from(SMALL), "template")
    expect(wording).to_contain_text("Too few results to tell")
    expect(rows).to_have_count(3)
