"""Asking for conditions for a whole scope, and reading their table, in Chromium."""

import pandas as pd
from driving import button, choose, download, go, shows, start
from playwright.sync_api import expect
from scopes import everything


def test_a_scope_is_set_suggested_for_and_ranked(page, app, tmp_path):
    table = everything().drop(columns="ee")
    table = table[table.index % 11 != 2]
    start(page, app, tmp_path / "scope.csv", table.to_csv(index=False))
    go(page, "Goals")
    choose(page, "What to look for", "One set of conditions for every substrate", exact=False)
    shows(page, "Suggestions compare conditions over all 6 levels of substrate.")

    go(page, "Next experiments")
    shows(page, "Most tried:")
    button(page, "Suggest experiments").click()
    shows(page, "over all 6, with bold · mild")
    expect(page.get_by_text("Best measured:")).to_have_count(0)

    go(page, "Insights")
    shows(page, "Best predicted for every substrate:")
    first = page.locator(".scope tbody tr").first
    expect(first).to_contain_text("bold")
    expect(first.locator(".measured")).to_have_text(["78", "14", "82", "88", "84"])
    expect(first.locator(".predicted")).to_contain_text("~")
    ranking = pd.read_csv(download(page, "The whole table"))
    assert ranking.loc[0, ["ligand", "base", "measured"]].tolist() == ["bold", "mild", 5]
    assert ranking["easy measured"].isna()[0]
    assert (len(ranking), ranking["easy predicted"].count()) == (12, 12)

    go(page, "Goals")
    choose(page, "What counts over the scope", "the worst case", exact=False)
    shows(page, "as the worst case over every")
    go(page, "Insights")
    shows(page, "No ranking yet.")
    go(page, "Next experiments")
    button(page, "Suggest experiments").click()
    shows(page, "over all 6, with steady · mild")
    go(page, "Insights")
    expect(page.locator(".scope th").nth(3)).to_have_text("Worst case (90%)")
    expect(first).to_contain_text("steady")
