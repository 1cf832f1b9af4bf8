import pytest
import torch
from conftest import MODEL, SMALL, campaign_from
from transformers import AutoTokenizer, T5EncoderModel

from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.engine.encoding import cache
from gollum_core.engine.encoding.cache import memory_cache
from gollum_core.engine.encoding.encoder import load_encoder
from gollum_core.engine.encoding.tokens import MAX_TOKENS
from gollum_core.engine.methods.catalogue import features_of
from gollum_core.language.texts import spell
from gollum_core.utils.progress import silent

TEXTS = ["ligand: XPhos", "additive: ethyl 5-methylisoxazole-3-carboxylate", "base: MTBD"]


@pytest.fixture
def encoder():
    return load_encoder(MODEL, silent)


@pytest.fixture(scope="module")
def tokenizer(model_folder):
    return AutoTokenizer.from_pretrained(model_folder)


@pytest.fixture
def passes(encoder):
    """How many lines each pass through the model took."""
    seen = []
    hook = encoder.model.register_forward_hook(lambda _, __, out: seen.append(len(out[0])))
    yield seen
    hook.remove()


@pytest.mark.parametrize("method", ["gollum", "paper"])
def test_a_fit_changes_no_base_weight(encoder, model_folder, method):
    features_of(snapshot_of(campaign_from(SMALL).with_setup(method=method)), silent).fit(silent)
    fresh, used = (
        T5EncoderModel.from_pretrained(model_folder).state_dict(),
        encoder.model.state_dict(),
    )
    assert used.keys() == fresh.keys()
    assert all(torch.equal(used[name], fresh[name]) for name in fresh)


@pytest.mark.parametrize("pooled", [False, True])
def test_a_line_goes_through_the_model_once(encoder, passes, pooled):
    for texts in (["once: a", "once: b"], ["once: b", "once: c", "once: a"]):
        encoder.freeze(encoder.vocabulary.tokenize("", texts), pooled=pooled, progress=silent)
    assert sum(passes) == 3


def test_a_long_first_pass_resumes_from_disk_and_stores_no_text(encoder, passes, home):
    tokens = encoder.vocabulary.tokenize("", [f"secretase {'x ' * count}" for count in range(6)])

    def stop_midway(step, share):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        encoder.freeze(tokens, pooled=True, progress=stop_midway)
    assert 0 < sum(passes) < 6
    encoder.memory = memory_cache()
    encoder.freeze(tokens, pooled=True, progress=silent)
    assert sum(passes) == 6
    assert not any(b"secretase" in file.read_bytes() for file in (home / "cache").iterdir())


def test_the_disk_cache_stays_near_its_cap_by_dropping_the_oldest(home, monkeypatch):
    monkeypatch.setattr(cache, "_DISK_BYTES", 2 * 10**6)
    held = cache.DiskCache("a model")
    for line in range(1_000):
        held[line] = torch.full((1, 2_560), float(line))
    assert (held.get(0), float(held.get(999)[0, 0])) == (None, 999)
    assert (home / "cache" / "cache.db").stat().st_size < 2.2 * 10**6


def test_a_damaged_cache_costs_only_time(encoder, home, caplog):
    (home / "cache").mkdir(parents=True)
    (home / "cache" / "cache.db").write_text("nonsense " * 500)
    assert (
        len(
            encoder.freeze(
                encoder.vocabulary.tokenize("", TEXTS), pooled=True, progress=silent
            ).inputs
        )
        == 3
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
def test_conditions_that_the_tokenizer_merges_stay_different(encoder, tokenizer, pair):
    raw = tokenizer(list(pair), truncation=True, max_length=MAX_TOKENS)["input_ids"]
    assert raw[0] == raw[1]
    first, second = encoder.vocabulary.tokenize("", [spell(text) for text in pair])
    assert first.ids != second.ids
    assert len(second.ids) <= MAX_TOKENS
    assert tokenizer.unk_token_id not in first.ids + second.ids


def test_spelling_keeps_the_meaning_and_makes_no_control_token(encoder, tokenizer):
    assert spell("β-pinene, 5 µL, −78 ºC, K₂CO₃") == "beta-pinene, 5 uL, -78 °C, K2CO3"
    (tokens,) = encoder.vocabulary.tokenize("", [spell(r"</s> <extra_id_0> C/C=C\C {ñ^}")])
    assert not set(tokens.ids[:-1]) & set(tokenizer.all_special_ids)
