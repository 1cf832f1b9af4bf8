"""The Profiler page: what has to be there before the pictures, and whether they may be shown."""

import streamlit as st

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.dials import why_no_profile
from gollum_core.figures.checks import verdict_text
from gollum_core.insight.profiler.profiles import NO_MODEL, Profiler
from gollum_core.ui.common.fitting import CHECKING, show_obstacles, warn_of_long_fit
from gollum_core.ui.common.session import Opened, lab, start
from gollum_core.ui.common.widgets import row, say
from gollum_core.ui.profiler.pictures import pictures
from gollum_core.ui.profiler.settings import position_in

_ABOUT = "The profiler shows what the model predicts as you move one setting at a time."
_OLDER = "Results or settings have changed since the model was fitted."


def profiler(campaign: Opened) -> Conditions | None:
    """Show it if it can be shown, and return its settings."""
    with st.container():
        show_obstacles(campaign)
        found = _ready(campaign)
        if found is None or not _passes(campaign):
            return None
    position_in(campaign).of_window = None
    return pictures(campaign, found)


def _ready(campaign: Opened) -> Profiler | None:
    snapshot, view, active = campaign.snapshot, campaign.view, campaign.active_jobs - {"map"}
    survey, result = view.survey, snapshot.goal.result
    if problem := why_no_profile(snapshot):
        say(f"{problem} That is under Advanced, on the Next experiments page.", "info")
    elif survey and campaign.is_surveyed() and result not in survey.forecasts:
        say(f"{_ABOUT} {NO_MODEL}", "info")
    elif survey and campaign.is_surveyed() and survey.profile and view.verdict(result):
        return campaign.state.memo.get(
            "profiler", (campaign, survey), lambda: Profiler(snapshot, survey, campaign.ask)
        )
    elif active:
        say(_ABOUT if "fit" in active else CHECKING, "info")
    else:
        is_older = survey is not None and not campaign.is_surveyed()
        say(_OLDER if is_older else _ABOUT, "warning" if is_older else "info")
        warn_of_long_fit(campaign)
        st.button(
            "Update the model" if survey else "Fit the model",
            type="primary",
            help="Your drafts stay as they are.",
            on_click=start,
            args=(lab().study, campaign.id),
        )
    return None


def _passes(campaign: Opened) -> bool:
    """Curves from a model that has not shown its worth are drawn only on request, and in grey."""
    verdict = campaign.view.verdict(campaign.snapshot.goal.result)
    assert verdict
    if verdict.kind == "predicts":
        return True
    said = verdict_text(verdict)
    with row():
        say(said.text, said.tone, lead=said.lead)
        if verdict.kind == "remembered":
            return True
        return st.toggle("Show the unproven curves", key=f"unproven-{campaign.id}")
