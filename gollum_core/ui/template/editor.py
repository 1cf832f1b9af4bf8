"""The text that describes a run, and a preview of it."""

import streamlit as st

from gollum_core.campaign.edits.setup import set_template
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.state import State
from gollum_core.campaign.template import MAX_LENGTH, template_text
from gollum_core.errors import GollumError, InputError
from gollum_core.ui.common.fitting import warn_of_long_fit
from gollum_core.ui.common.saving import on_entry
from gollum_core.ui.common.session import Opened, link
from gollum_core.ui.common.widgets import say
from gollum_core.utils.wording import listing


def text_box(campaign: Opened) -> str | None:
    """Show the text, and return what is wrong with it, if anything."""
    setup = campaign.state.setup
    stored = template_text(setup)
    # The key ignores refusals, so that a text with a mistake stays in the box to be mended.
    versions = sum('"template"' in (event.changes or "") for event in campaign.state.events)
    resets = st.session_state.get("template resets", 0)
    key = f"template-{campaign.id}-{hash((stored, versions, resets))}"
    unsaved = f"unsaved template {campaign.id}"

    def save(typed: str) -> None:
        if not _problem(campaign.state, typed):
            saved = campaign.change("Edited the template", set_template, typed)
            st.session_state[unsaved] = None if saved else typed

    def reset() -> None:
        st.session_state["template resets"] = st.session_state.get("template resets", 0) + 1
        campaign.change("Reset the template", set_template, None)

    text = on_entry(
        save,
        st.text_area,
        "Template",
        key,
        value=stored,
        height=170,
        max_chars=max(MAX_LENGTH, len(stored)),
        persist_state="session",
        label_visibility="collapsed",
    )
    problem = _problem(campaign.state, setup.template if text == stored else text)
    with st.container():
        if st.session_state.get(unsaved) not in (None, text):
            say("\n" + st.session_state[unsaved], "sample", lead="Your text, which was not saved:")
    placeholders = (f"{{{name}}}" for name in setup.named("parameter") + setup.named("structure"))
    say("  ".join(placeholders), "quiet", lead="Placeholders:")
    with st.container(horizontal=True):
        link("next", "Continue to the next experiments", allowed=not problem)
        is_default = setup.template is None and text == stored
        st.button("Back to the default", on_click=reset, disabled=is_default)
    return f"Not saved. {problem}" if problem and text != stored else problem


def _problem(state: State, text: str | None) -> str | None:
    try:
        snapshot_of(state.with_setup(template=text))
    except InputError as error:
        return str(error)
    return None


def preview(campaign: Opened) -> None:
    try:
        snapshot = campaign.snapshot
    except GollumError:
        return
    if left_out := snapshot.template.left_out(snapshot.parameters):
        say(
            f"The template leaves out {listing(left_out)}. The model can still tell those "
            "levels apart, but does not read their names.",
            "warning",
        )
    warn_of_long_fit(campaign)
    runs = campaign.state.with_status("done") or campaign.state.runs
    explained = snapshot.method.reads == "lines"
    for run in runs[:: max(1, len(runs) // 3)][:3]:
        conditions = campaign.state.conditions(run)
        say(
            snapshot.template.render(conditions, snapshot.parameters, explained=explained), "sample"
        )
