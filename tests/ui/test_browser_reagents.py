"""The Reagents page: seeing and changing matches, and the chemist's own shelf."""

import pytest
from driving import button, go, running_app, saved, shows, start, until
from playwright.sync_api import expect

SHEET = """additive,solvent,temp,yield
DMA,toluene,60,41
Et3N,toluene,60,12
our <b>salt</b>,toluene,80,77
DMA,toluene,80,55
Et3N,toluene,80,30"""
SALT = "our <b>salt</b>"


@pytest.fixture
def own_app(tmp_path):
    """The shelf would reach the campaigns of other tests."""
    with running_app(tmp_path) as server:
        yield server


def card(page, text):
    return page.locator("[class*=st-key-reagent-]").filter(has=page.get_by_text(text, exact=True))


def test_matches_are_seen_changed_and_kept_for_the_next_campaign(page, own_app, tmp_path):
    def mass(text):
        substance = saved(page, tmp_path).substance("additive", text)
        return substance and round(substance.molar_mass)

    page.set_viewport_size({"width": 1280, "height": 720})
    start(page, own_app, tmp_path / "first.csv", SHEET)
    expect(button(page, "Go on to the experiments")).to_be_enabled()
    button(page, "Choose on Reagents").click()
    shows(page, "Which substance is “DMA” under “additive”?")
    expect(card(page, "Et3N")).to_contain_text("101.19 g/mol")
    expect(card(page, "toluene").get_by_alt_text("Structure of toluene")).to_be_visible()
    page.get_by_text("87.12 g/mol").click()
    expect(card(page, "DMA")).to_contain_text("Your choice.")

    card(page, "Et3N").get_by_role("button", name="Change").click()
    other = page.get_by_role("textbox", name="Another from the list")
    other.fill("no such thing")
    button(page, "Use it").click()
    shows(page, "The reagent list has no “no such thing”")
    other.fill("diisopropylethylamine")
    button(page, "Use it").click()
    expect(card(page, "Et3N")).to_contain_text("You gave DIPEA")
    assert (mass("DMA"), mass("Et3N")) == (87, 129)

    card(page, SALT).get_by_role("button", name="Change").click()
    page.get_by_role("textbox", name="SMILES").fill("Cl.NCc1ccccc1")
    button(page, "Save").click()
    expect(card(page, SALT)).to_contain_text("143.62 g/mol")

    start(page, own_app, tmp_path / "second.csv", SHEET)
    go(page, "Reagents")
    expect(card(page, SALT)).to_contain_text("143.62 g/mol")
    button(page, "Remove").click()
    until(page, lambda: "salt" not in (tmp_path / "home" / "reagents.json").read_text())
    assert (mass(SALT), mass("Et3N")) == (144, 101)
