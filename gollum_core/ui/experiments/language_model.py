"""Choosing the language model."""

import streamlit as st

from gollum_core.campaign.edits.model import set_advanced
from gollum_core.campaign.records.language_models import (
    DEFAULT_MODEL,
    LANGUAGE_MODELS,
    default_model,
    is_vectors,
)
from gollum_core.campaign.records.state import State
from gollum_core.campaign.reports.export import texts_table
from gollum_core.language.download import needs_consent
from gollum_core.language.vectors import MAX_MEGABYTES
from gollum_core.sheets.write import to_csv_file
from gollum_core.ui.common.downloads import file_name
from gollum_core.ui.common.session import Opened, lab
from gollum_core.ui.common.text import say

_EVENT = "Changed the language model"
_OTHER, _VECTORS = "Another, by name or folder", "A file of vectors from a closed model"


def model_question(campaign: Opened) -> None:
    """A campaign from someone else may name any model, and none is fetched on its word."""
    model = campaign.state.setup.model
    if not needs_consent(campaign.state.setup, lab().approved_models):
        return
    say(
        f"This campaign uses the language model “{model}”, which is not on this computer. Fetch "
        "it only if you trust where the campaign came from. The default model may suggest "
        "other runs.",
        "warning",
    )
    with st.container(horizontal=True):
        st.button("Allow the download", on_click=lab().approved_models.add, args=(model,))
        st.button(
            "Use the default model", on_click=campaign.change, args=(_EVENT, _use, default_model())
        )


def _use(state: State, model: str) -> State:
    lab().approved_models.add(model.strip())
    return set_advanced(state, model=model)


def _label(choice: str) -> str:
    if not (model := LANGUAGE_MODELS.get(choice)):
        return choice
    speed = "recommended" if choice == DEFAULT_MODEL else f"reads {model.slowness:.0f}× slower"
    return f"{model.label}: {model.megabytes} MB, {speed}"


def model_choice(campaign: Opened) -> None:
    model, choices = campaign.state.setup.model, [*LANGUAGE_MODELS, _OTHER, _VECTORS]
    stored = model if model in LANGUAGE_MODELS else _VECTORS if is_vectors(model) else _OTHER
    # It stays as it is when a name or a file is refused, so that another can be given.
    key = f"model choice {campaign.id} {hash(model)}"

    def chosen() -> None:
        if st.session_state[key] in LANGUAGE_MODELS:
            campaign.change(_EVENT, _use, st.session_state[key])

    choice = st.selectbox(
        "Language model", choices, choices.index(stored), _label, key=key, on_change=chosen
    )
    if choice == _OTHER:
        st.text_input(
            "Name or folder",
            model,
            help="A T5, BERT, RoBERTa, ModernBERT, Llama, Mistral or Qwen model on huggingface.co, "
            "or a folder on this computer. Any code that comes with it is not run.",
            **campaign.saving("model", model, _EVENT, _use),
        )
    elif choice == _VECTORS:
        _vectors(campaign, in_use=stored == _VECTORS)


def _vectors(campaign: Opened, *, in_use: bool) -> None:
    say(
        "Have the texts embedded, add each vector in a column “embedding”, and upload that file. "
        "The vectors then get the paper's trained projection.",
        "quiet",
        lead="A file is in use." * in_use,
    )
    st.download_button(
        "The texts",
        lambda: to_csv_file(texts_table(campaign.snapshot)),
        file_name(campaign, "texts", "csv"),
        icon=":material/download:",
        on_click="ignore",
    )
    key = campaign.key("vectors", campaign.state.setup.model)

    def take(state: State) -> State:
        return _use(
            state, str(lab().keep_vectors(campaign.id, state, st.session_state[key].getvalue()))
        )

    st.file_uploader(
        "File of vectors",
        "csv",
        key=key,
        max_upload_size=MAX_MEGABYTES,
        on_change=lambda: campaign.change(_EVENT, take) if st.session_state[key] else None,
        label_visibility="collapsed",
    )
