"""The report's conclusion in each state of a campaign, its scheme, and its table of runs."""

import io
import itertools
import random
import zipfile
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from conftest import SMALL, campaign_from
from defusedxml import ElementTree
from viewing import view_of

from gollum_core import Campaign, InputError
from gollum_core.campaign.edits.bench.runs import record_results
from gollum_core.campaign.edits.example import example_campaign
from gollum_core.campaign.edits.goals import set_limit, set_trade_off
from gollum_core.campaign.records.plans import Goal, Limit
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.chemistry.structures import picture
from gollum_core.figures.check_charts import progress_figure
from gollum_core.figures.report import report_page
from gollum_core.figures.report.conclusion import conclusion
from gollum_core.figures.report.runs_table import made_runs, runs_file, runs_table
from gollum_core.figures.report.scheme import scheme_of
from gollum_core.insight.rounds import rounds_of
from gollum_core.insight.view import Subject, View

LIGANDS = {"XPhos": 30, "SPhos": 10, "dppf": -15, "PPh3": -25}
BASES = {"DBU": 8, "KOH": 0, "CsF": -8}
SOLVENTS = ("THF", "MeCN", "toluene", "DMF")
TWO = """ligand,temp_C,yld,ee
L1,60,90,70
L2,60,75,94.6
L3,60,40,99
L1,80,30,60
"""
SHEET = """ligand,base,base_eq,temp_C,time (h),operator,yld
XPhos,DBU,2,60,18,Ann,>95
SPhos,DBU,2,80,18,Ann,lost
=1+1,DBU,2,80,18,Ann,12.345
<b>&,DBU,2,60,18,Ann,40
XPhos,DBU,2,80,18,Ann,trace
"""


def screen(keep=lambda ligand, base, solvent: True):
    generator = random.Random(0)
    rows = [
        (a, b, c, round(45 + LIGANDS[a] + BASES[b] + generator.gauss(0, 1), 1))
        for a, b, c in itertools.product(LIGANDS, BASES, SOLVENTS)
        if keep(a, b, c)
    ]
    table = pd.DataFrame(rows, columns=["ligand", "base", "solvent", "yield"])
    return Campaign.from_table(table, method="no-language-model").state


def concluded(state, view=None):
    return conclusion(Subject(state, snapshot_of(state), view or View(), state.setup.goal.result))


def test_without_results_or_with_equal_ones_nothing_is_called_the_best():
    empty = Campaign.from_levels({"ligand": ["a", "b"], "temp": "30 to 110"}, {"yield": "max"})
    assert concluded(empty.state).best.startswith("There are no results yet")
    page = BeautifulSoup(report_page(empty.state, View()), "html.parser")
    assert [each.text for each in page.select("h2")] == ["Methods", "Can I trust it"]
    with pytest.raises(InputError, match="no results yet"):
        runs_file(empty.state, ".docx")
    failed = campaign_from("ligand,yield\nL1,0\nL2,0\nL3,0\n")
    assert concluded(failed).best.startswith("All 3 runs gave yield 0")


@pytest.mark.parametrize(
    ("repeat", "said"),
    [
        ("", "It was run only once, so part of its lead may be luck; the model has not been"),
        ("L2,DBU,80,93\n", "It held up in 1 repeat (93%)"),
        ("L2,DBU,80,55\n", "It did not hold up in 1 repeat (55%)"),
    ],
)
def test_a_best_run_is_as_sure_as_its_repeats(repeat, said):
    found = concluded(campaign_from(SMALL + repeat))
    assert found.best.endswith(
        "gave yield 95%, with ligand L2, base DBU and temperature 80 °C (entry 2)."
    )
    assert found.sureness.startswith(said)
    assert "Stop" not in found.advice


def test_limits_several_goals_and_a_value_to_hit():
    state = campaign_from(TWO).with_setup(goal=Goal("yld", "max"))
    within = concluded(set_limit(state, Limit("ee", 90))).best
    assert within.startswith("The best of the 2 runs with ee ≥ 90% gave yield 75% and ee 94.6%")
    none = concluded(set_limit(state, Limit("ee", 99.5)))
    assert none.best.startswith("No run of 4 is known to have ee ≥ 99.5%")
    assert none.conditions is None
    traded = concluded(set_trade_off(state, "ee", Goal("ee", "max"))).best
    assert traded.startswith("None of 4 runs is best in every goal: of the 3 best compromises")
    aimed = concluded(state.with_setup(goal=Goal("yld", "target", 42))).best
    assert aimed.startswith("The closest to 42% of 4 runs gave yield 40%")


def test_the_advice_follows_what_is_left_to_gain_and_the_verdict():
    early = screen(lambda a, b, c: a != "XPhos" or b == "CsF")
    view = view_of(early)
    found = concluded(early, view)
    assert "the model, which predicts unseen runs to about" in found.sureness
    assert found.advice.startswith("Go on: the best untried conditions are probably about")

    late = screen(lambda a, b, c: (a, c) != ("PPh3", "DMF"))
    assert concluded(late, view_of(late)).advice.startswith("Repeat the best run, and stop if")

    changed = record_results(early, "yield", {early.runs[0].id: "50"})
    assert concluded(changed, view).advice.startswith("Update the model before")

    values = [run.typed("yield") for run in late.runs]
    random.Random(1).shuffle(values)
    shuffled = record_results(
        late, "yield", dict(zip((r.id for r in late.runs), values, strict=True))
    )
    found = concluded(shuffled, view_of(shuffled))
    assert found.sureness.endswith("the model predicts no better than guessing.")
    assert found.advice.endswith("what is left to gain cannot be told yet.")


def test_over_a_scope_it_names_conditions_and_no_run():
    state = screen(lambda a, b, c: (b, c) != ("DBU", "DMF")).with_setup(across="solvent")
    found = concluded(state, view_of(state))
    assert found.best.startswith(
        "The best conditions for every solvent are predicted to be ligand XPhos and base DBU"
    )
    assert found.sureness.startswith("They have been measured on 3 of its 4 levels")
    assert found.advice == "Run them on the remaining 1 level, and stop if they hold."
    assert "ligand XPhos and base KOH, gave a mean yield of" in concluded(state).best


def test_the_scheme_has_the_substrates_the_best_conditions_and_the_product():
    state = example_campaign()
    scheme = scheme_of(state, found := concluded(state))
    halide, *reagents = found.conditions
    assert [each.caption for each in scheme.substrates] == [halide, "p-toluidine"]
    assert scheme.above == reagents
    assert scheme.product == (picture("Cc1ccc(Nc2cccnc2)cc1", -1), "expected product")
    unnamed = state.with_setup(name="Screen 4")
    assert scheme_of(unnamed, found).product == (None, "product")

    rows = (f"Brc1ccccc1,N#Cc1ccccc1,{base},2,90,{n}0" for n, base in enumerate(BASES, 1))
    header = "substrate SMILES,product SMILES,base,base (equiv),temp,yield"
    state = campaign_from("\n".join([header, *rows]))
    scheme = scheme_of(state, concluded(state))
    assert scheme.substrates[0].picture == picture("Brc1ccccc1", -1)
    assert scheme.product.picture == picture("N#Cc1ccccc1", -1)
    assert (scheme.above, scheme.outcome) == (["CsF (2 equiv)"], "yield 30%")

    coded = campaign_from(TWO).with_setup(goal=Goal("yld", "max"))
    assert scheme_of(coded, concluded(coded)) is None


def test_the_table_marks_bounds_and_lost_runs_and_has_its_footnotes():
    state = campaign_from(SHEET)
    state = state.with_runs([replace(state.runs[3], excluded=True)])
    table = runs_table(state, made_runs(state), with_ids=False)
    assert table.columns == {
        "Entry": ["1", "2", "3", "4", "5"],
        "Ligand": ["XPhos", "SPhos", "=1+1", "<b>&", "XPhos"],
        "Temperature (°C)": ["60", "80", "80", "60", "80"],
        "Yield (%)": [">95ᵇ", "–ᶜ", "12.3", "40.0ᵈ", "trace"],
    }
    assert table.notes[:4] == [
        "ᵃ In all runs: base DBU (2 equiv); time 18 h.",
        "ᵇ A bound, not an exact value.",
        "ᶜ The run or its analysis was lost.",
        "ᵈ Excluded from the analysis.",
    ]
    assert "XPhos = 2-dicyclohexylphosphino" in table.notes[-1]
    chart = progress_figure(state, rounds_of(state), snapshot_of(state).aims[0])
    assert chart.data[0].x == (1, 3, 5)


def test_measured_amounts_lose_their_many_digits():
    amounts = (82.52972031, 1402.420214, 496.9924264, 60.1003)
    rows = (f"{'ab'[n % 2]},{amount},{n}0" for n, amount in enumerate(amounts))
    state = campaign_from("\n".join(["base,time (s),yield", *rows]))
    assert runs_table(state, made_runs(state)).columns["Time (s)"] == ["83", "1402", "497", "60"]


def test_the_files_for_word_and_excel_keep_text_as_text():
    state = campaign_from(SHEET)
    with zipfile.ZipFile(io.BytesIO(runs_file(state, ".docx"))) as archive:
        document = ElementTree.fromstring(archive.read("word/document.xml"))
    header, *rows = document.findall(".//{*}tr")
    assert header.find(".//{*}tblHeader") is not None
    assert [cell.text for cell in rows[3].findall(".//{*}t")] == ["4", "<b>&", "60", "40.0"]
    book = openpyxl.load_workbook(io.BytesIO(runs_file(state, ".XLSX")))
    cells = {cell.value: cell.data_type for cell in book.worksheets[0][4]}
    assert (cells["=1+1"], cells[12.3]) == ("s", "n")
    assert any("In all runs" in str(row[0]) for row in book["Notes"].values)
    with pytest.raises(InputError, match=r"\.docx or \.xlsx"):
        runs_file(state, ".pdf")


def test_the_page_opens_with_the_conclusion_ends_with_the_checks_and_has_no_raw_header():
    state = campaign_from(SHEET)
    page = BeautifulSoup(report_page(state, View()).split("</head>")[1], "html.parser")
    assert [each.text for each in page.select(".conclusion p")] == list(concluded(state)[:3])
    assert page.select("h2")[-1].text == "Can I trust it"
    before_the_template = str(page).split("<h2>Methods")[0]
    for raw in ("temp_C", "base_eq", '"yld', " yld", "<b>&"):
        assert raw not in before_the_template
