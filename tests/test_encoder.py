import pytest
import torch
from conftest import MODEL, SMALL, campaign_from, with_setup
from peft import LoraConfig, get_peft_model
from transformers import T5EncoderModel

from gollum_core.campaign.snapshot import snapshot_of
from gollum_core.engine.cache import MemoryCache
from gollum_core.engine.encoder import MAX_TOKENS, load_encoder
from gollum_core.engine.methods import default, features_of
from gollum_core.engine.methods.blocks import AdaptedBlocks, lora_config
from gollum_core.engine.text import spell
from gollum_core.progress import silent

TEXTS = ["ligand: XPhos", "additive: ethyl 5-methylisoxazole-3-carboxylate", "base: MTBD"]


@pytest.fixture
def encoder():
    return load_encoder(MODEL, silent)


@pytest.fixture
def adapter(example, monkeypatch):
    """As a real fit made it."""
    made, finetune = [], default.finetune
    monkeypatch.setattr(default, "finetune", lambda *a: made.append(finetune(*a)) or made[0])
    features_of(snapshot_of(example), silent).fit(silent)
    return made[0].adapter


@pytest.fixture
def passes(encoder):
    """How many lines each pass through the model took."""
    seen = []
    hook = encoder.model.register_forward_hook(lambda _, __, out: seen.append(len(out[0])))
    yield seen
    hook.remove()


def plainly_pooled(model, encoder, tokens):
    batch = encoder.tokenizer.pad({"input_ids": [list(t.ids) for t in tokens]}, return_tensors="pt")
    states = model.eval()(**batch).last_hidden_state
    return torch.stack([states[i, t.start : len(t.ids)].mean(0) for i, t in enumerate(tokens)])


def adapted(frozen, adapter):
    return frozen.embeddings(frozen.inputs @ adapter.down @ adapter.up)


def test_the_cached_path_equals_the_plain_peft_model(encoder, adapter, model_folder):
    tokens = encoder.tokenize("Experiment run with:", TEXTS)
    frozen = encoder.freeze(tokens, pooled=False, progress=silent)
    rank = len(adapter.up)
    config = LoraConfig(r=rank, lora_alpha=rank, target_modules=[encoder.target])
    plain = get_peft_model(T5EncoderModel.from_pretrained(model_folder), config)
    layer = plain.base_model.model.get_submodule(encoder.target)
    with torch.no_grad():
        layer.lora_A["default"].weight.copy_(adapter.down.T)
        layer.lora_B["default"].weight.copy_(adapter.up.T)
        expected = plainly_pooled(plain, encoder, tokens)
    assert (adapted(frozen, adapter) - expected).abs().max() < 1e-5
    assert (frozen.embeddings() - expected).abs().max() > 1e-3


@pytest.mark.parametrize(
    ("share", "place", "numbers"), [(0.34, "top", [4, 5]), (0.1, "bottom", [0])]
)
@torch.no_grad()
def test_the_papers_cached_blocks_equal_the_plain_peft_model(
    encoder, model_folder, share, place, numbers
):
    blocks = AdaptedBlocks(encoder, share, place).eval()
    layers = [f"0.SelfAttention.{name}" for name in "qkvo"]
    layers += [f"1.DenseReluDense.{name}" for name in ("wi", "wo")]
    targets = [f"encoder.block.{n}.layer.{layer}" for n in numbers for layer in layers]
    plain = get_peft_model(T5EncoderModel.from_pretrained(model_folder), lora_config(targets))
    own, theirs = ([w for w in m.parameters() if w.requires_grad] for m in (blocks, plain))
    for a, b in zip(own, theirs, strict=True):
        b.copy_(a.normal_(std=0.03))
    tokens = encoder.tokenize("", TEXTS)
    expected = plainly_pooled(plain, encoder, tokens)
    assert (blocks(tokens) - expected).abs().max() < 1e-5
    pretrained = encoder.freeze(tokens, pooled=False, progress=silent).embeddings()
    assert (pretrained - expected).abs().max() > 1e-3
    assert not torch.equal(blocks.train()(tokens), blocks(tokens))


def test_the_pooled_cache_is_exact_when_pretrained_and_close_when_finetuned(encoder, adapter):
    tokens = encoder.tokenize("Experiment run with:", TEXTS)
    exact, pooled = (encoder.freeze(tokens, pooled=p, progress=silent) for p in (False, True))
    assert torch.allclose(pooled.embeddings(), exact.embeddings(), atol=1e-5)
    assert torch.allclose(pooled.inputs, exact.pooled_inputs(), atol=1e-5)
    moves = [adapted(f, adapter) - f.embeddings() for f in (exact, pooled)]
    assert torch.cosine_similarity(moves[0].flatten(), moves[1].flatten(), dim=0) > 0.97


@pytest.mark.parametrize("method", ["gollum", "paper"])
def test_a_fit_changes_no_base_weight(encoder, model_folder, method):
    features_of(snapshot_of(with_setup(campaign_from(SMALL), method=method)), silent).fit(silent)
    fresh, used = (
        T5EncoderModel.from_pretrained(model_folder).state_dict(),
        encoder.model.state_dict(),
    )
    assert used.keys() == fresh.keys()
    assert all(torch.equal(used[name], fresh[name]) for name in fresh)


@pytest.mark.parametrize("pooled", [False, True])
def test_a_line_goes_through_the_model_once(encoder, passes, pooled):
    for texts in (["once: a", "once: b"], ["once: b", "once: c", "once: a"]):
        encoder.freeze(encoder.tokenize("", texts), pooled=pooled, progress=silent)
    assert sum(passes) == 3


def test_a_long_first_pass_resumes_from_disk_and_stores_no_text(encoder, passes, home):
    tokens = encoder.tokenize("", [f"secretase {'x ' * count}" for count in range(6)])

    def stop_midway(step, share):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        encoder.freeze(tokens, pooled=True, progress=stop_midway)
    assert 0 < sum(passes) < 6
    encoder.memory = MemoryCache()
    encoder.freeze(tokens, pooled=True, progress=silent)
    assert sum(passes) == 6
    assert not any(b"secretase" in file.read_bytes() for file in (home / "cache").iterdir())


def test_a_damaged_cache_costs_only_time(encoder, home, caplog):
    (home / "cache").mkdir(parents=True)
    (home / "cache" / "cache.db").write_text("nonsense " * 500)
    assert (
        len(encoder.freeze(encoder.tokenize("", TEXTS), pooled=True, progress=silent).inputs) == 3
    )
    assert caplog.text.count("Working without the cache") == 1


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
