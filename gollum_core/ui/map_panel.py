"""The map and the verdict."""

from functools import lru_cache

import plotly.graph_objects as go
import streamlit as st

from gollum_core.campaign import headers
from gollum_core.figures.latent_map import Colouring, map_figure
from gollum_core.insight.layout import Map
from gollum_core.insight.markers import markers
from gollum_core.jobs.views import View
from gollum_core.ui.session import Opened, lab
from gollum_core.ui.text import Tone, say

_HEIGHT = 560
_TONES: dict[str, Tone] = {
    "predicts": "good",
    "guesses": "warning",
    "too few": "info",
    "unchecked": "info",
}


def _view(campaign: Opened) -> View:
    """The last fit's view, unless it is about another result or other parameters."""
    view, setup = lab().views.get(campaign.id), campaign.state.setup
    if view.map and view.map.parameters != setup.named("parameter"):
        return View()
    return view if view.result == setup.goal.result else View()


def verdict(campaign: Opened) -> None:
    view = _view(campaign)
    with st.container(key="verdict"):
        if view.verdict and view.verdict.digest == view.digest:
            say(view.verdict.detail, _TONES[view.verdict.kind], lead=f"{view.verdict.headline}.")
        elif "verdict" in lab().round(campaign.id).active():
            say("Checking how well the model predicts results it has not seen…", "info")
        else:
            say("After a fit, this says how well the model predicts.", "quiet")


def latent_map(campaign: Opened) -> None:
    view = _view(campaign)
    drawing = "map" in lab().round(campaign.id).active()
    if view.map is None:
        with st.container(border=True, height=_HEIGHT, vertical_alignment="center"):
            say("Drawing the map…" if drawing else "The map appears here after a fit.", "centred")
        return
    result = "Yield" if headers.names_yield(campaign.state.setup.goal.result) else "Result"
    choices: dict[str, tuple[Colouring, ...]] = {
        result: ("result",),
        "Uncertainty": ("uncertainty",),
        "Both": ("result", "uncertainty"),
    }
    exploring = view.map.predicted is None
    with st.container(horizontal=True, vertical_alignment="center"):
        say("Colour by", "label")
        choice = st.segmented_control(
            "Colour by",
            list(choices),
            default=result,
            required=True,
            disabled=exploring,
            key=f"colour-{result}",
            persist_state="session",
            label_visibility="collapsed",
        )
    colourings = choices[result if exploring else choice or result]
    toolbar = [["zoom2d", "pan2d", "resetScale2d", "toImage"]]
    st.plotly_chart(
        _figure(campaign, view, colourings),
        config={"modeBarButtons": toolbar, "displaylogo": False, "showSendToCloud": False},
    )
    late = not drawing and view.map.digest != campaign.snapshot.digest
    say(
        _caption(view.map, drawing, view.strength),
        "quiet",
        lead="Older than the last change." * late,
    )


@lru_cache(maxsize=6)
def _figure(campaign: Opened, view: View, colourings: tuple[Colouring, ...]) -> go.Figure:
    assert view.map
    points = markers(view.map, campaign.state, campaign.snapshot)
    return map_figure(view.map, points, campaign.snapshot, colourings, _HEIGHT)


def _caption(latent: Map, drawing: bool, strength: float | None) -> str:
    parts = [f"{latent.method} of the latent space: neighbours look alike to the model."]
    if drawing and not lab().umap_ready():
        parts.append("UMAP is being prepared (a few minutes the first time) and will replace this.")
    elif drawing:
        parts.append("Updating…")
    elif latent.predicted is not None:
        parts.append("Play moves it from pretrained to finetuned.")
    if strength == 0:
        parts.append("Finetuning changed next to nothing: your results do not support it so far.")
    if len(latent.points) < latent.total:
        parts.append(f"A sample: {len(latent.points):,} of {latent.total:,} points.")
    return " ".join(parts)
