"""Embeddings from a closed model, as a file."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from conftest import SMALL, campaign_from

from gollum_core import Campaign, InputError
from gollum_core.campaign.edits.setup import set_advanced
from gollum_core.cli.main import main

QUALITY = {
    f"=L{i}": float(value) for i, value in enumerate(np.random.default_rng(0).permutation(30))
}


@pytest.fixture(autouse=True)
def sheet(tmp_path, monkeypatch):
    """Only the vectors tell which of the untried ligands are good."""
    monkeypatch.chdir(tmp_path)
    yields = [3 * value if i < 12 else None for i, value in enumerate(QUALITY.values())]
    pd.DataFrame({"ligand": list(QUALITY), "yield": yields}).to_csv("runs.csv", index=False)
    assert main(["texts", "runs.csv", "--parameters", "ligand", "-o", "texts.csv"]) == 0


def embedded():
    texts = pd.read_csv("texts.csv")
    quality = [QUALITY[text.split("ligand: ")[1]] for text in texts["text"]]
    return texts, np.outer(quality, [0.03, -0.02, 0.01]) + 0.1


def picks(capsys):
    assert main(["suggest", "runs.csv", "--parameters", "ligand", "--model", "v.csv"]) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


def test_vectors_in_one_column_or_in_many_steer_the_picks(capsys):
    texts, vectors = embedded()
    texts.assign(embedding=list(map(json.dumps, vectors.tolist()))).to_csv("v.csv", index=False)
    first = picks(capsys)
    true = [3 * QUALITY[name.lstrip("'")] for name in first["ligand"]]
    assert list(first["yield_predicted"]) == pytest.approx(true, abs=12)
    assert max(true) == 3 * max(list(QUALITY.values())[12:])
    wide = texts.join(pd.DataFrame(vectors).add_prefix("embedding_")).assign(
        **{"embedding yield": range(30)}
    )
    wide[::-1].to_csv("v.csv", index=False)
    pd.testing.assert_frame_equal(picks(capsys), first)
    for written in (list(vectors), list(map(list, vectors))):
        texts.assign(embedding=written, embedding_model="x").to_csv("v.csv", encoding="utf-8-sig")
        pd.testing.assert_frame_equal(picks(capsys), first)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda t: t[1:], "none for 1 run, such as =L0"),
        (lambda t: t.drop(columns="embedding"), "no column embedding"),
        (lambda t: t.drop(columns="ligand"), "no column ligand"),
        (lambda t: t.assign(embedding=[*t["embedding"][:-1], "[1, 2]"]), "Row 31 .* no vector"),
        (lambda t: t.assign(embedding=["[1, NaN, 3]", *t["embedding"][1:]]), "Row 2 .* no vector"),
        (lambda t: t.assign(embedding=[np.zeros(2_000)] * 30), "NumPy has cut it short"),
        (lambda t: t.assign(embedding=""), "Row 2 .* no vector"),
    ],
)
def test_a_faulty_file_is_named(spoil, said):
    texts, vectors = embedded()
    spoil(texts.assign(embedding=list(map(json.dumps, vectors.tolist())))).to_csv(
        "v.csv", index=False
    )
    campaign = Campaign.from_table(pd.read_csv("runs.csv"), parameters=["ligand"], model="v.csv")
    with pytest.raises(InputError, match=said):
        campaign.suggest(1)


def test_the_projection_comes_and_goes_with_the_file():
    state = set_advanced(campaign_from(SMALL), model="v.csv")
    assert state.setup.method == "paper-projection"
    assert set_advanced(state, method="frozen").setup.method == "frozen"
    with pytest.raises(InputError, match="needs a language model"):
        set_advanced(state, method="gollum")
    assert set_advanced(state, model="google-t5/t5-base").setup.method == "gollum"
