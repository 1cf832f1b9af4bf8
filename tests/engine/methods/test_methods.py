import random
import sys
from dataclasses import replace

import pytest
import torch
from conftest import SMALL, campaign_from

from gollum_core.campaign.edits import example as playing
from gollum_core.campaign.edits.bench.runs import record_results
from gollum_core.campaign.records.methods import METHODS
from gollum_core.campaign.snapshot.snapshot import Request, snapshot_of
from gollum_core.engine.encoding import adapted_blocks as blocks
from gollum_core.engine.encoding import texts
from gollum_core.engine.methods import paper
from gollum_core.engine.methods.catalogue import features_of
from gollum_core.engine.tasks.engine import Engine
from gollum_core.errors import InputError, ModelError
from gollum_core.insight.verdict import unchecked
from gollum_core.language.time_estimate import estimate_of
from gollum_core.utils.progress import silent

LEARNING = [name for name in METHODS if name != "random"]
REACTIONS = """halide,halide_smiles,temp,reaction_smiles,yield
PhCl,Clc1ccccc1,60,Clc1ccccc1.CN>>CNc1ccccc1,5
PhBr,Brc1ccccc1,60,Brc1ccccc1.CN>>CNc1ccccc1,40
PhI,Ic1ccccc1,80,Ic1ccccc1.CN>>CNc1ccccc1,80
PhBr,Brc1ccccc1,80,Brc1ccccc1.CN>>CNc1ccccc1,55
PhI,Ic1ccccc1,60,Ic1ccccc1.CN>>CNc1ccccc1,
"""


def snapshot_with(state, **settings):
    return snapshot_of(state.with_setup(**settings))


@pytest.mark.parametrize(("result", "ligand"), [("yield", "XPhos"), ("impurity", "dppf")])
@pytest.mark.parametrize("method", LEARNING)
def test_every_method_finds_a_plain_effect_and_maps_it(method, result, ligand):
    rows = [
        f"{name},{base},{value + extra if base != 'DBU' else ''}"
        for name, value in (("XPhos", 80), ("dppf", 10))
        for extra, base in enumerate(["KOH", "NaOH", "LiOH", "CsF", "DBU"])
    ]
    state = campaign_from("\n".join([f"ligand,base,{result}", *rows]))
    snapshot = snapshot_with(state, method=method)
    outcome = Engine().suggest(snapshot, Request(2), silent)
    said = {pick.conditions[0]: pick.predictions[state.setup.goal.result] for pick in outcome.picks}
    assert next(iter(said)) == ligand
    assert 100 >= said["XPhos"].upper >= said["XPhos"].value > said["dppf"].value + 20
    space, _ = Engine().survey(snapshot, (), None, silent)
    assert (
        list(space.finetuned.indices[:, 0]) == list(space.pretrained.indices[:, 0]) == [*range(10)]
    )


@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_plan_a_first_plate(method):
    state = campaign_from("ligand,base,yield\nXPhos,KOH,\nSPhos,DBU,\nXPhos,DBU,\nSPhos,KOH,")
    snapshot = snapshot_with(state, method=method)
    outcome = Engine().suggest(snapshot, Request(3), silent)
    assert len({pick.conditions for pick in outcome.picks}) == 3
    assert Engine().survey(snapshot, (), None, silent)[0].pretrained.distances.max() > 0


def test_random_picks_ignore_the_results_and_predict_nothing(example):
    snapshot = snapshot_with(example, method="random")
    mirrored = replace(snapshot, values=snapshot.values[::-1])
    reseeded = replace(snapshot, settings=replace(snapshot.settings, seed=1))
    picks, same, other = (
        Engine().suggest(each, Request(5), silent).picks for each in (snapshot, mirrored, reseeded)
    )
    assert same == picks != other
    assert [pick.predictions for pick in picks] == [{}] * 5
    assert unchecked(snapshot).kind == "unchecked"
    with pytest.raises(InputError, match="no predictions"):
        Engine().predict(snapshot, snapshot.measured, silent)


@pytest.mark.parametrize("method", ["no-language-model", "descriptors", "random"])
def test_methods_without_text_need_no_language_model(method):
    snapshot = snapshot_with(campaign_from(SMALL), method=method, model="/no/such/model")
    assert len(Engine().suggest(snapshot, Request(2), silent).picks) == 2


def test_every_setting_of_the_papers_lora_has_an_effect_and_only_those_do(monkeypatch):
    monkeypatch.setattr(paper, "PAPER_STEPS", 4)

    def said(**settings):
        snapshot = snapshot_with(campaign_from(SMALL), **{"method": "paper"} | settings)
        return Engine().predict(snapshot, snapshot.candidates[:1], silent)[0]["yield"].value

    usual = said()
    changes = [{"adapted_share": 0.5}, {"adapted_place": "bottom"}, {"seed": 1}]
    changes += [{"method": "paper-lora"}, {"method": "paper-projection"}]
    assert len({usual, *(said(**change) for change in changes)}) == 6
    torch.manual_seed(5)
    monkeypatch.setattr(blocks, "_MAX_KEPT", 0)
    assert said() == pytest.approx(usual, abs=1e-4)


def test_descriptors_are_drfp_else_morgan_else_levels(monkeypatch):
    from drfp import DrfpEncoder

    def vectors(sheet, **choices):
        snapshot = snapshot_with(campaign_from(sheet, **choices), method="descriptors")
        features = features_of(snapshot, silent)
        return dict(zip(features.points, features.vectors, strict=True))

    def apart(rows, first, second):
        return float((rows[first] - rows[second]).square().sum())

    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "drfp", None)
        with pytest.raises(ModelError, match="pip install --no-deps drfp"):
            vectors(REACTIONS)
    bromide, iodide = DrfpEncoder.encode([f"{x}c1ccccc1.CN>>CNc1ccccc1" for x in ("Br", "I")])
    drfp = vectors(REACTIONS)
    assert apart(drfp, ("PhBr", "60"), ("PhI", "80")) == (bromide != iodide).sum() + 1
    morgan = vectors(REACTIONS.replace(">>", "."), parameters=["halide", "temp"])
    assert 2 < apart(morgan, ("PhBr", "60"), ("PhI", "60")) != (bromide != iodide).sum()
    assert apart(vectors(SMALL), ("L1", "DBU", "60"), ("L2", "DBU", "80")) == 3


def test_descriptors_see_what_the_reaction_leaves_out_and_do_not_switch_for_new_rows():
    rows = [
        f"{x},{name},{smiles},{x}c1ccccc1.CN>>CNc1ccccc1,{value if x != 'Cl' else ''}"
        for x in ("Cl", "Br", "I")
        for name, smiles, value in (("PMe3", "CP(C)C", 5), ("PEt3", "CCP(CC)CC", 90))
    ]
    state = campaign_from("\n".join(["halide,ligand,ligand_smiles,reaction_smiles,yield", *rows]))
    snapshot = snapshot_with(state, method="descriptors")
    assert len(features_of(snapshot, silent).vectors.unique(dim=0)) == 6
    with pytest.raises(InputError, match="only predict rows of the sheet"):
        Engine().predict(snapshot, [("F", "PMe3")], silent)


@pytest.mark.parametrize("exact_tokens", [texts.MAX_EXACT_TOKENS, 0], ids=["exact", "pooled"])
def test_finetuning_makes_unseen_yields_likelier(all_yields, monkeypatch, exact_tokens):
    monkeypatch.setattr(texts, "MAX_EXACT_TOKENS", exact_tokens)
    gains = []
    for seed in range(4):
        state = playing.example_campaign(results=60, seed=seed)
        truth = all_yields.set_index(state.setup.named("parameter"))["yield"].to_dict()
        densities = []
        for method in ("no-finetuning", "gollum"):
            features = features_of(snapshot_with(state, method=method), silent)
            assert features.lines[0].frozen[0].pooled == (not exact_tokens)
            rows = features.snapshot.candidates
            values = torch.tensor([truth[row] for row in rows], dtype=torch.float64)
            densities.append(
                features.fit(silent).predictive(features.indices(rows)).log_density(values)
            )
        gains.append(float((densities[1] - densities[0]).mean()))
    assert sum(gains) / len(gains) > 0.005


def test_an_adapter_that_only_learns_noise_by_heart_is_dropped():
    chance = random.Random(0)
    rows = [f"compound {chance.randrange(10**6)},{chance.gauss(50, 10):.1f}" for _ in range(40)]
    state = campaign_from("\n".join(["additive,yield", *rows, "water,"]), parameters=["additive"])
    snapshots = [snapshot_with(state, method=method) for method in ("gollum", "no-finetuning")]
    with_it, without = (Engine().suggest(each, Request(1), silent).picks for each in snapshots)
    assert [Engine().survey(each, (), None, silent)[1].strength for each in snapshots] == [0, None]
    assert with_it == without


def test_many_amounts_are_compared_as_numbers_and_not_read():
    rows = [f"{'AB'[n % 2]},{n / 7:.3f},{n if n < 35 else ''}" for n in range(40)]
    snapshot = snapshot_of(campaign_from("\n".join(["ligand,flow,yield", *rows])))
    assert [line.term.parameter for line in features_of(snapshot, silent).lines] == [0]
    assert estimate_of(snapshot).texts == 2


@pytest.mark.parametrize("method", METHODS)
def test_there_is_a_time_estimate_when_every_run_was_lost(method):
    state = record_results(campaign_from("ligand,yield\nA,\nB,"), "yield", {1: "lost", 2: "lost"})
    assert estimate_of(snapshot_with(state, method=method)).texts == 0


def test_the_time_estimate_follows_the_work(example):
    def fit(model="google-t5/t5-base", **settings):
        return estimate_of(snapshot_with(example, model=model, **settings)).fit

    assert fit("google-t5/t5-small", method="paper") < fit(method="paper") / 3
    assert fit() < 2 < 60 < fit(method="paper") < fit(method="paper", adapted_share=0.5)
    assert fit(method="paper", adapted_place="bottom") > fit(method="paper", adapted_share=0.5)
    assert estimate_of(snapshot_with(example, method="frozen")).texts == len(
        snapshot_of(example).points
    )
