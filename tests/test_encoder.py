import pytest
import torch
from conftest import MODEL
from peft import LoraConfig, get_peft_model
from transformers import T5EncoderModel

from gollum_core.campaign.snapshot import snapshot_of
from gollum_core.engine.encoder import MAX_TOKENS, RANK, load_encoder
from gollum_core.engine.fitting import Features
from gollum_core.engine.text import spell
from gollum_core.progress import silent

TEXTS = ["ligand: XPhos", "additive: ethyl 5-methylisoxazole-3-carboxylate", "base: MTBD"]


@pytest.fixture
def encoder():
    return load_encoder(MODEL, silent)


@pytest.fixture
def finetuned(encoder, example):
    """Frozen states of some lines, with the encoder's adapter as a real fit left it."""
    tokens = encoder.tokenize("Experiment run with:", TEXTS)
    exact, pooled = (encoder.freeze(tokens, pooled=p, progress=silent) for p in (False, True))
    Features(snapshot_of(example), silent).fit(silent)
    return tokens, exact, pooled


@torch.no_grad()
def test_the_cached_path_equals_the_plain_peft_model(encoder, finetuned, model_folder):
    tokens, frozen, _ = finetuned
    config = LoraConfig(r=RANK, lora_alpha=RANK, target_modules=[encoder.target])
    plain = get_peft_model(T5EncoderModel.from_pretrained(model_folder), config).eval()
    layer = plain.base_model.model.get_submodule(encoder.target)
    layer.lora_A["default"].weight.copy_(encoder.down.weight)
    layer.lora_B["default"].weight.copy_(encoder.up.weight)
    batch = encoder.tokenizer.pad({"input_ids": [list(t.ids) for t in tokens]}, return_tensors="pt")
    states = plain(**batch).last_hidden_state
    expected = torch.stack([states[i, t.start : len(t.ids)].mean(0) for i, t in enumerate(tokens)])

    cached = encoder.embed(frozen, encoder.update(frozen))
    assert (cached - expected).abs().max() < 1e-5
    assert (encoder.embed(frozen) - expected).abs().max() > 1e-3


@torch.no_grad()
def test_the_pooled_cache_is_exact_when_pretrained_and_close_when_finetuned(encoder, finetuned):
    _, exact, pooled = finetuned
    assert torch.allclose(encoder.embed(pooled), encoder.embed(exact), atol=1e-5)
    moves = [encoder.embed(f, encoder.update(f)) - encoder.embed(f) for f in (exact, pooled)]
    assert torch.cosine_similarity(moves[0].flatten(), moves[1].flatten(), dim=0) > 0.97


def test_a_fit_changes_the_adapter_and_no_base_weight(encoder, finetuned, model_folder):
    fresh = T5EncoderModel.from_pretrained(model_folder).state_dict()
    base = {
        name.replace(".base_layer", ""): weight
        for name, weight in encoder.model.state_dict().items()
        if "lora_" not in name
    }
    assert base.keys() == fresh.keys()
    assert all(torch.equal(base[name], fresh[name]) for name in fresh)
    assert encoder.up.weight.abs().max() > 0


def test_a_line_goes_through_the_model_once(encoder):
    passes = []
    hook = encoder.model.register_forward_hook(lambda *_: passes.append(1))
    for texts in (["once: a", "once: b"], ["once: b", "once: c", "once: a"]):
        encoder.freeze(encoder.tokenize("", texts), pooled=False, progress=silent)
    hook.remove()
    assert len(passes) == 3


TWINS = [
    ("α-pinene", "β-pinene"),
    ("Δ-Ir", "Λ-Ir"),
    ("≥99", "≤99"),
    ("<5", "~5"),
    ("−78", "±78"),
    ("甲苯", "乙醇"),
    ("10²", "102"),
    ("x " * 600 + "a", "x " * 600 + "b"),
]


@pytest.mark.parametrize("pair", TWINS, ids=lambda pair: ascii(pair[0][:9]))
def test_conditions_that_the_tokenizer_merges_stay_different(encoder, pair):
    raw = encoder.tokenizer(list(pair), truncation=True, max_length=MAX_TOKENS)["input_ids"]
    assert raw[0] == raw[1]
    first, second = encoder.tokenize("", [spell(text) for text in pair])
    assert first.ids != second.ids
    assert len(second.ids) <= MAX_TOKENS
    assert encoder.tokenizer.unk_token_id not in first.ids + second.ids


def test_spelling_keeps_the_meaning_and_makes_no_control_token(encoder):
    assert spell("β-pinene, 5 µL, −78 ºC, K₂CO₃") == "beta-pinene, 5 uL, -78 °C, K2CO3"
    (tokens,) = encoder.tokenize("", [spell(r"</s> <extra_id_0> C/C=C\C {ñ^}")])
    assert not set(tokens.ids[:-1]) & set(encoder.tokenizer.all_special_ids)
