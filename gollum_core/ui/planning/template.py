"""Editing the template, beside a preview."""

from dataclasses import replace

import streamlit as st

from gollum_core.campaign.columns.parameters import conditions_of
from gollum_core.campaign.columns.template import MAX_LENGTH, template_text
from gollum_core.campaign.edits.setup import set_template
from gollum_core.campaign.records.state import State
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.errors import GollumError, InputError
from gollum_core.ui.common.session import Opened, was_refused
from gollum_core.ui.common.text import say
from gollum_core.utils.progress import duration
from gollum_core.utils.wording import listing

_LONG_SECONDS = 15


def editor(campaign: Opened) -> str | None:
    """Show the text, and return what is wrong with it, if anything."""
    setup = campaign.state.setup
    stored = template_text(setup)
    # The key ignores refusals, so that a text with a mistake stays in the box to be mended.
    versions = sum('"template"' in (event.changes or "") for event in campaign.state.events)
    resets = st.session_state.get("template resets", 0)
    key = f"template-{campaign.id}-{hash((stored, versions, resets))}"

    unsaved = f"unsaved template {campaign.id}"

    def save() -> None:
        typed = st.session_state[key]
        if not _problem(campaign.state, typed):
            campaign.change("Edited the template", set_template, typed)
            st.session_state[unsaved] = typed if was_refused() else None

    def reset() -> None:
        st.session_state["template resets"] = st.session_state.get("template resets", 0) + 1
        campaign.change("Reset the template", set_template, None)

    text = st.text_area(
        "Template",
        stored,
        height=260,
        max_chars=max(MAX_LENGTH, len(stored)),
        key=key,
        on_change=save,
        persist_state="session",
        label_visibility="collapsed",
    )
    problem = _problem(campaign.state, setup.template if text == stored else text)
    with st.container():
        if st.session_state.get(unsaved) not in (None, text):
            say("\n" + st.session_state[unsaved], "sample", lead="Your text, which was not saved:")
    placeholders = (f"{{{name}}}" for name in setup.named("parameter") + setup.named("structure"))
    say("  ".join(placeholders), "quiet", lead="Placeholders:")
    st.button(
        "Back to the default", on_click=reset, disabled=setup.template is None and text == stored
    )
    return f"Not saved. {problem}" if problem and text != stored else problem


def _problem(state: State, text: str | None) -> str | None:
    try:
        snapshot_of(replace(state, setup=replace(state.setup, template=text)))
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
    reading_notice(campaign)
    runs = campaign.state.with_status("done") or campaign.state.runs
    for run in runs[:: max(1, len(runs) // 3)][:3]:
        conditions = conditions_of(run.cells, snapshot.parameters)
        say(snapshot.template.render(conditions, snapshot.parameters), "sample")


def reading_notice(campaign: Opened) -> None:
    """Warn ahead of a long first pass through the language model, or a long fit."""
    cost, snapshot = campaign.cost, campaign.snapshot
    method = snapshot.method
    if cost.reading > _LONG_SECONDS:
        joined = any(len(line.parameters) > 1 for line in snapshot.template.lines)
        wait = (
            f"The first fit reads {cost.texts:,} different lines: roughly {duration(cost.reading)}."
        )
        if joined and method.reads == "lines":
            wait += " It is much quicker with each placeholder on a line of its own."
        say(wait, "warning")
    if method.adapts_blocks and cost.fit > _LONG_SECONDS:
        say(
            f"With the method chosen under Advanced, each fit takes roughly {duration(cost.fit)}.",
            "warning",
        )
