"""One list of questions, by one rule, for the command line and `Campaign`."""

import io
import pickle
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from conftest import SAMPLES

from gollum_core import Campaign, InputError
from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.history.events import logged
from gollum_core.campaign.questions.asked import all_questions, answer, open_questions
from gollum_core.campaign.storage import store
from gollum_core.cli.main import main
from gollum_core.sheets.read import read_sheet

FILMS = """polymer,bake,Gloss,Haze
PVA,60,71.2,4.31
PVP,60,55.9,9.02
PEO,90,80.4,2.77
PVA,90,63.5,6.18
PVP,120,48.1,11.4
PEO,120,77.3,3.05
"""
DITTO = "ligand,base,yield\nL1,DBU,10\nL2,'',20\nL3,KOH,30\nL1,'',40\n"
MERGED = "base,ligand,yield\nDBU,L1,10\n,L2,20\n,L3,5\nKOH,L1,30\n,L2,40\n,L4,9\n"
QUICK = ["--method", "random", "--batch", "2"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(text):
    return pd.read_csv(io.StringIO(text), keep_default_na=False)


@pytest.mark.parametrize(
    "text",
    [FILMS, DITTO, MERGED, "x,Haze\na,1.23\nb,4.56\nc,", "x,y,yield\na,p,n.d.\nb,q,4\nc,p,9"],
)
def test_the_options_that_a_refusal_names_lead_to_suggestions(text, capsys):
    Path("runs.csv").write_text(text)
    options = []
    assert main(["suggest", "runs.csv", *QUICK]) == 2
    for _ in range(3):
        advice = re.findall(r"Add (--[\w-]+ (?:'[^']*'|[^ ,.]+))", capsys.readouterr().err)
        advice = [each.replace("COLUMN", "Haze") for each in advice]
        options += [word for each in advice for word in shlex.split(each)]
        if main(["suggest", "runs.csv", *QUICK, *options]) == 0:
            break
    assert capsys.readouterr().out.startswith("run_id")
    with pytest.raises(InputError, match="Give "):
        Campaign.from_table(table(Path("runs.csv").read_text()))


def test_read_shows_the_questions_and_claims_no_goal(caplog):
    Path("runs.csv").write_text(FILMS)
    assert main(["read", "runs.csv"]) == 0
    assert "--target" in caplog.text
    assert "imising" not in caplog.text


def test_answers_are_given_ahead_in_the_same_words(capsys, caplog):
    Path("runs.csv").write_text(FILMS)
    options = ["--target", "Haze:min", "--answer", "role of Gloss=result", "--answer", "a=b"]
    assert main(["suggest", "runs.csv", *QUICK, *options]) == 0
    assert "Minimising “Haze” from 6 results, over polymer, bake." in caplog.text
    assert "“a” was answered, but is not asked." in caplog.text
    answers = {"goal": "Haze", "direction": "min", "role of Gloss": "result"}
    campaign = Campaign.from_table(table(FILMS), answers=answers, method="random")
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert campaign.suggest(2)[["polymer", "bake"]].equals(printed[["polymer", "bake"]])
    with pytest.raises(InputError, match="one of max, min, not “up”"):
        Campaign.from_table(table(FILMS), answers=answers | {"direction": "up"})


def test_a_campaign_from_the_app_keeps_its_questions_until_they_are_answered():
    started = start_campaign(read_sheet(FILMS.encode()), "films")
    store.save(Path("films.gollum"), logged(started, "Started"))
    campaign = Campaign.open("films.gollum")
    assert list(campaign.questions["key"]) == ["goal"]
    for call in (campaign.suggest, campaign.predictions, lambda: campaign.predict(table(FILMS))):
        with pytest.raises(InputError, match=r'answer\("goal", '):
            call()
    campaign.answer("goal", "Gloss")
    campaign.answer("direction", "max")
    assert campaign.questions.empty
    assert len(campaign.suggest(2)) == 2
    for _ in range(3):
        campaign.undo()
    assert campaign.state.setup == started.setup


def test_the_questions_of_a_workbook_are_saved_and_their_answers_undone():
    started = start_campaign(read_sheet((SAMPLES / "screen.ods").read_bytes()), "screen")
    campaign = Campaign(store.from_bytes(store.to_bytes(started), "screen"))
    assert campaign.state == started
    campaign.answer("hidden rows", "exclude")
    assert len(campaign.state.values()) == len(started.values()) - 1
    campaign.undo()
    assert (campaign.state.setup, campaign.state.runs) == (started.setup, started.runs)


def test_a_recorded_result_is_kept_and_its_question_holds_up_the_next_plate(caplog):
    campaign = Campaign.from_table(table("x,y,yield\na,p,30\nb,q,4\nc,p,9"), method="random")
    campaign.record(campaign.suggest(1).assign(**{"yield": "n.d."}))
    assert 'answer("n.d. in yield", "zero")' in caplog.text
    with pytest.raises(InputError, match="What does that mean"):
        campaign.suggest(1)
    campaign.answer("n.d. in yield", "zero")
    assert campaign.state.values() == [30, 4, 9, 0]


def test_a_plain_blank_is_asked_in_the_app_and_has_a_default_for_scripts(caplog):
    text = "additive,base,yield\nLiCl,A,1\n,B,2\nKI,A,3\nLiCl,B,8"
    assert [q.key for q in open_questions(start_campaign(read_sheet(text.encode()), ""))] == [
        "blanks in additive"
    ]
    Campaign.from_table(table(text))
    assert "is blank in row 3. What does that mean? Taken as “unknown”." in caplog.text
    answered = Campaign.from_table(table(text), answers={"blanks in additive": "none"})
    assert answered.questions.empty


@pytest.mark.parametrize(
    ("options", "keywords", "asks"),
    [
        ([], {}, True),
        (["--target", "ee:max"], {"targets": {"ee": "max"}}, False),
        (["--target", "ee=90"], {"targets": {"ee": 90}}, False),
    ],
)
def test_one_rule_for_enantiomers(options, keywords, asks):
    text = "x,y,ee\na,p,60\nb,q,-97\nc,p,3"
    Path("runs.csv").write_text(text)
    assert main(["suggest", "runs.csv", *QUICK, *options]) == (2 if asks else 0)
    if asks:
        with pytest.raises(InputError, match="enantiomer="):
            Campaign.from_table(table(text), **keywords)
    else:
        assert Campaign.from_table(table(text), **keywords).questions.empty


def test_the_questions_are_worked_out_once_for_a_state_and_pickle_with_it():
    recipes = {"M1": "5,20", "M2": "10,35", "M3": "15,10", "M4": "25,30"}
    rows = [
        f"{label},{amounts},{hours},{7 * place + hours}.{place}"
        for place, (label, amounts) in enumerate(recipes.items())
        for hours in (1, 2, 4, 8, 16, 24)
    ]
    text = "\n".join(["Mix ID,clay,ash,time (h),yield", *rows])
    state = start_campaign(read_sheet(text.encode()), "")
    assert all_questions(state) is all_questions(state)
    copy = pickle.loads(pickle.dumps(state))
    assert [question.key for question in open_questions(copy)] == ["columns with Mix ID"]
    apart = answer(copy, "columns with Mix ID", "apart")
    assert apart.setup.named("parameter") == ["clay", "ash", "time (h)"]
    assert open_questions(apart) == []


def test_an_option_also_answers_what_later_results_raise():
    campaign = Campaign.from_table(
        table("x,y,yield,ee\na,p,30,60\nb,q,4,20\nc,p,9,5"),
        {"yield": "max", "ee": "max"},
        method="random",
        nd="zero",
        enantiomer="either",
    )
    campaign.record(campaign.suggest(2).assign(**{"yield": ["n.d.", "50"], "ee": ["n.d.", "-80"]}))
    assert campaign.questions.empty
    assert sorted(campaign.state.values()) == [0, 4, 9, 30, 50]
    assert sorted(campaign.state.values("ee")) == [5, 20, 60, 80]


@pytest.mark.parametrize(
    ("option", "start"),
    [
        ("blank_rows", "Rows without a result are “candidates” or “running”"),
        ("absent_pairs", "Absent pairs are to “exclude” or “offer”"),
        ("nd", "“n.d.” counts as “zero” or “missing”"),
        ("enantiomer", "The enantiomer is “either”, “positive” or “negative”"),
    ],
)
def test_an_option_refuses_another_word(option, start):
    with pytest.raises(InputError) as refusal:
        Campaign.from_table(table("x,yield\na,60\nb,3"), **{option: "maybe"})
    assert str(refusal.value) == f"{start}, not “maybe”."
