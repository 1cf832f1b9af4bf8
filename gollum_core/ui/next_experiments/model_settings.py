"""“Advanced”: the method, the language model and their settings."""

from typing import Any

import streamlit as st

from gollum_core.campaign.edits.setup import set_advanced
from gollum_core.campaign.records.methods import ACQUISITION_NAMES, ACQUISITIONS, METHODS, PLACES
from gollum_core.campaign.records.model_settings import (
    DEFAULT_MODEL,
    LANGUAGE_MODELS,
    MAX_SEED,
    is_vectors,
)
from gollum_core.campaign.reports.export import texts_table
from gollum_core.campaign.state import State
from gollum_core.language.vectors import MAX_MEGABYTES
from gollum_core.sheets.write import to_csv_file
from gollum_core.ui.common.downloads import download_button
from gollum_core.ui.common.fitting import MODEL_CHANGED, use_model
from gollum_core.ui.common.saving import Field, on_entry
from gollum_core.ui.common.session import Opened, lab, refusal_counts
from gollum_core.ui.common.widgets import say
from gollum_core.utils.progress import duration

_SHARES = (0.1, 0.25, 0.5, 1.0)
_OTHER, _VECTORS = "Another, by name or folder", "A file of vectors from a closed model"


def model_settings(campaign: Opened) -> None:
    # Drawing the widgets only while they are seen keeps the page quick.
    popover = st.popover("Advanced", type="tertiary", key="advanced", on_change="rerun")
    if popover.open:
        with popover:
            _settings(campaign)


def _settings(campaign: Opened) -> None:
    setup = campaign.state.setup
    method = setup.capabilities

    def field(setting: str, words: str) -> Field:
        return Field(campaign, getattr(setup, setting), f"Changed the {words}", _set, setting)

    with st.container(width=430):
        field("method", "method").menu("Method", METHODS, lambda name: METHODS[name].label)
        say(f"{method.about} {_time(campaign)}", "quiet")
        if method.adapts_blocks:
            shares = sorted({*_SHARES, setup.adapted_share})
            with st.container(horizontal=True):
                share = field("adapted_share", "share of finetuned blocks")
                share.menu("Share of blocks to finetune", shares, "{:.0%}".format)
                place = field("adapted_place", "place of the finetuned blocks")
                place.menu("Counted from the", PLACES)
        if method.learns:
            about = f"In order: {', '.join(ACQUISITION_NAMES.values())}."
            if has_scope := campaign.snapshot.across is not None:
                about = "With a scope, runs are picked for what they say of the best conditions."
            picking = field("acquisition", "way of picking")
            picking.menu(
                "How to pick",
                ACQUISITIONS,
                ACQUISITIONS.__getitem__,
                help=about,
                disabled=has_scope,
            )
        if method.reads != "nothing":
            _model_choice(campaign)
        about = "The same data, settings and seed give the same suggestions."
        seed = field("seed", "seed")
        seed.box(st.number_input, "Seed", min_value=0, max_value=MAX_SEED, help=about)
        if (survey := campaign.view.survey) and (strength := survey.strength) is not None:
            say(f"Held-out results set the last finetuning to {strength:.0%} strength.", "quiet")


def _set(state: State, setting: str, value: Any) -> State:
    return set_advanced(state, **{setting: value})


def _time(campaign: Opened) -> str:
    estimate = campaign.estimate
    first = (
        f", and {duration(estimate.reading)} more the first time" if estimate.reading > 5 else ""
    )
    return f"A suggestion takes about {duration(estimate.fit)}{first}."


def _label(choice: str) -> str:
    if not (model := LANGUAGE_MODELS.get(choice)):
        return choice
    speed = "recommended" if choice == DEFAULT_MODEL else f"reads {model.slowness:.0f}× slower"
    return f"{model.label}: {model.megabytes} MB, {speed}"


def _model_choice(campaign: Opened) -> None:
    choices = [*LANGUAGE_MODELS, _OTHER, _VECTORS]
    model = stored = campaign.state.setup.model
    if model not in LANGUAGE_MODELS:
        stored = _VECTORS if is_vectors(model) else _OTHER
    # It stays as it is when a name or a file is refused, so that another can be given.
    key = f"model choice {campaign.id} {hash(model)}"

    def chosen(name: str) -> None:
        if name in LANGUAGE_MODELS:
            campaign.change(MODEL_CHANGED, use_model, name)

    menu = {"options": choices, "index": choices.index(stored), "format_func": _label}
    choice = on_entry(chosen, st.selectbox, "Language model", key, **menu)
    if choice == _OTHER:
        Field(campaign, model, MODEL_CHANGED, use_model).box(
            st.text_input,
            "Name or folder",
            help="A T5, BERT, RoBERTa, ModernBERT, Llama, Mistral or Qwen model on huggingface.co, "
            "or a folder on this computer. Any code that comes with it is not run.",
        )
    elif choice == _VECTORS:
        _vectors(campaign, in_use=stored == _VECTORS)


def _vectors(campaign: Opened, *, in_use: bool) -> None:
    say(
        "Have the texts embedded, add each vector in a column “embedding”, and upload that file. "
        "The vectors then get the paper's trained projection.",
        "quiet",
        lead="A file is in use." if in_use else "",
    )
    download_button(
        campaign, "The texts", "texts", "csv", lambda: to_csv_file(texts_table(campaign.snapshot))
    )
    key = f"vectors {campaign.id} {hash(campaign.state.setup.model)} {refusal_counts()['']}"

    def take(state: State) -> State:
        path = lab().keep_vectors(campaign.id, state, st.session_state[key].getvalue())
        return use_model(state, str(path))

    def uploaded() -> None:
        if st.session_state[key]:
            campaign.change(MODEL_CHANGED, take)

    st.file_uploader(
        "File of vectors",
        "csv",
        key=key,
        max_upload_size=MAX_MEGABYTES,
        on_change=uploaded,
        label_visibility="collapsed",
    )
