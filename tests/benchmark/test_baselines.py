"""`lapeft` and `prompt`, which only the benchmark has."""

from dataclasses import replace

import pytest
import torch
from conftest import MODEL, SMALL
from test_benchmark import folder, trial  # noqa: F401

from gollum_core.benchmark import lapeft, prompt, protocol
from gollum_core.benchmark.tasks import load_tasks
from gollum_core.cli.main import main

CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def task(folder):  # noqa: F811
    return load_tasks(folder, ["coupling2"])[0]


def test_lapeft_fits_its_rows_is_surest_there_and_picks_good_ones(task):
    own, seen = replace(trial("paper-lora"), model=MODEL, adapted_share=0.1), task.split(1, 24)[0]
    found = lapeft.posterior(task, own, protocol.campaign_with(task, [], own).state, seen)
    errors = (found.means.numpy() - task.values) ** 2
    assert errors[seen].mean() < 0.1 * task.values.var()
    assert errors.mean() < 0.4 * task.values.var()
    variances = found.covariance.diagonal()
    assert variances[seen].mean() < 0.5 * variances.mean()
    picks = lapeft._picks(task, found, seen, 10)
    assert len({*picks} - {*seen}) == 10
    assert task.values[picks].mean() < task.values.mean() - task.values.std()


def test_the_laplace_evidence_finds_the_variances_of_a_linear_model():
    torch.manual_seed(0)
    inputs = torch.randn(400, 100).double()
    targets = inputs @ (0.1 * torch.randn(100).double()) + 0.3 * torch.randn(400)
    weights = torch.linalg.solve(inputs.T @ inputs + 9 * torch.eye(100), inputs.T @ targets)
    found = lapeft._best_variances(inputs @ inputs.T, inputs @ weights - targets, weights)
    assert found == pytest.approx((0.01, 0.09), rel=0.35)


@pytest.mark.parametrize(
    ("answer", "read"),
    [
        ("aryl_halide: 1,4-Dibromo X; base: DBU; yield: 99", ("valid", 0)),
        ("Try Base = dbu; Aryl halide: '1,4-dibromoX'.", ("valid", 0)),
        ("aryl_halide: PhI; base: KOH", ("duplicate", None)),
        ("aryl_halide: PhI; base: DBU", ("outside", None)),
        ("aryl_halide: PhF; base: KOH", ("outside", None)),
        ("aryl_halide: PhI; database: KOH", ("unreadable", None)),
        ("I would try a stronger base.", ("unreadable", None)),
    ],
)
def test_each_answer_is_of_one_kind(answer, read):
    places = {
        prompt.plain(row): i for i, row in enumerate([["1,4-dibromo X", "DBU"], ["PhI", "KOH"]])
    }
    assert prompt.read_answer(answer, ["aryl_halide", "base"], places, [1]) == read


def test_keeping_the_last_questions_states_changes_no_answer(task):
    def answer(chat, rows):
        torch.manual_seed(0)
        return chat.answer(prompt.question(task, rows), "solvent:", 12)

    used = prompt.Chat(CHAT)
    answer(used, [3, 150])
    assert answer(used, [3, 150, 70]) == answer(prompt.Chat(CHAT), [3, 150, 70]) != "solvent:"


def test_a_prompted_search_counts_every_answer_and_shows_only_what_was_run(task, monkeypatch):
    asked, question = [], prompt.question
    monkeypatch.setattr(prompt, "PICKS", 3)
    monkeypatch.setattr(prompt, "question", lambda *a: asked.append(question(*a)) or asked[-1])
    played = protocol.play(task, replace(trial("prompt", size=1), model=CHAT))
    assert len(set(played.rows)) == 13
    assert [text.count("impurity: ") for text in asked] == [10, 11, 12]
    assert sum(
        v for name, v in played.figures.items() if name.startswith("answers")
    ) == pytest.approx(100)


def test_they_are_not_offered_for_real_campaigns(tmp_path, capsys):
    (tmp_path / "runs.csv").write_text(SMALL)
    assert main(["suggest", str(tmp_path / "runs.csv"), "--method", "lapeft"]) == 2
    assert "There is no method “lapeft”" in capsys.readouterr().err
