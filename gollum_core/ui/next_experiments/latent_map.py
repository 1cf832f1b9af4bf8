"""The map of the latent space, and the verdict above it."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import msgspec
import streamlit as st

from gollum_core.figures.checks import verdict_text
from gollum_core.figures.latent_map import map_caption, map_figure
from gollum_core.figures.map_colours import Colouring, colourings_of
from gollum_core.figures.style import plot_config
from gollum_core.insight.rounds import rounds_of
from gollum_core.insight.view import Checks, View
from gollum_core.insight.wording import origins
from gollum_core.sheets.cells import headers
from gollum_core.ui.common.fitting import CHECKING
from gollum_core.ui.common.session import Opened, lab
from gollum_core.ui.common.widgets import component, row, say

_HEIGHT = 545
_MOST_KEPT = 6
_NOW = "Now"


def shown_view(campaign: Opened) -> View:
    """While a fit is checked, the verdict on the one before stands in, or the map would flicker."""
    view = campaign.view
    survey, checks = view.survey, view.checks
    if not survey or not checks or "verdict" not in campaign.active_jobs:
        return view
    verdicts = {name: each for name, each in checks.verdicts.items() if name in survey.forecasts}
    stand_in = replace(view, checks=Checks(survey.digest, verdicts, {}))
    # The same object each time, so that its figures are found again.
    return campaign.state.memo.get("view as if checked", view, lambda: stand_in)


def verdict(campaign: Opened) -> None:
    view, active = campaign.view, campaign.active_jobs
    found = view.verdict(campaign.state.setup.goal.result)
    waiting = "survey" in active and not (view.survey and view.survey.digest == view.digest)
    with st.container(key="verdict"):
        if found and not waiting:
            said = verdict_text(found)
            text = said.text
            if found.kind == "remembered" and view.survey and view.survey.from_memory:
                text = f"{origins(campaign.state, view.survey)} {text}".strip()
            say(text, said.tone, lead=said.lead)
        elif waiting or "verdict" in active:
            say(CHECKING, "info")
        else:
            say("After a fit, this says how well the model predicts.", "quiet")


def latent_map(campaign: Opened) -> None:
    view = shown_view(campaign)
    drawing = bool({"survey", "map"} & campaign.active_jobs)
    if (latent := view.map) is None:
        with st.container(border=True, height=_HEIGHT, vertical_alignment="center"):
            say("Drawing the map…" if drawing else "The map appears here after a fit.", "centred")
        return
    colourings = _colourings(campaign, view)
    plot = st.container()
    until = _slider(campaign)
    # The next map is a moment away, and drawing new colours on the old one would only delay it.
    shown = latent if drawing and lab().umap_ready() else view
    figures = campaign.state.memo.get(
        "maps", (campaign, shown), lambda: lru_cache(_MOST_KEPT)(partial(_figure, campaign, view))
    )
    drawn = figures(colourings, until)
    key = f"map-{campaign.id}"

    def choose() -> None:
        if (chosen := st.session_state[key].get("chosen")) and chosen["of"] == drawn["points"]:
            campaign.focus_on(latent.points[place] for place in chosen["places"])

    wanted = set(campaign.focus)
    places = [place for place, point in enumerate(latent.points) if point in wanted]
    data = drawn | {"chosen": places, "height": _HEIGHT, "config": plot_config("map")}
    with plot:
        component("latent_map", isolated=False)(key=key, data=data, on_chosen_change=choose)
    late = not drawing and latent.digest != campaign.snapshot.digest
    caption = _caption(campaign, view, drawing=drawing, earlier=until is not None)
    say(caption, "quiet", lead="Older than the last change." if late else "")


def _colourings(campaign: Opened, view: View) -> tuple[Colouring, ...]:
    """Three are a click away, and the others in a menu. Choosing in one empties the other."""
    result = campaign.state.setup.goal.result
    usual = Colouring("result", result), Colouring("uncertainty", result)
    word = "Yield" if headers.names_yield(result) else "Result"
    quick = {word: usual[:1], "Uncertainty": usual[1:], "Both": usual}
    offered = colourings_of(campaign.snapshot, view)
    more = {each.label: each for each in offered if each not in usual}
    exploring = usual[1] not in offered
    quick_key, menu_key = f"colour-{word}", f"colour-more-{campaign.id}"
    if st.session_state.get(menu_key) not in more:
        st.session_state[menu_key] = None
    if st.session_state[menu_key]:
        st.session_state[quick_key] = None
    elif exploring or not st.session_state.get(quick_key):
        st.session_state[quick_key] = word
    with row():
        say("Colour by", "label")
        choice = st.segmented_control(
            "Colour by",
            [word] if exploring else list(quick),
            key=quick_key,
            on_change=st.session_state.update,
            args=({menu_key: None},),
            persist_state="session",
            label_visibility="collapsed",
        )
        other = st.selectbox(
            "Colour by something else",
            list(more),
            None,
            placeholder="More…",
            key=menu_key,
            persist_state="session",
            label_visibility="collapsed",
        )
    return (more[other],) if other else quick[choice or word]


def _slider_key(campaign: Opened) -> str:
    names = tuple(each.name for each in rounds_of(campaign.state))
    return f"rounds-{campaign.id}-{hash(names)}-{campaign.view.digest}"


def is_in_the_past(campaign: Opened) -> bool:
    return bool(st.session_state.get(_slider_key(campaign), _NOW) != _NOW)


def _slider(campaign: Opened) -> int | None:
    """How many rounds to show, or None for the present."""
    names = [each.name for each in rounds_of(campaign.state)]
    with st.container(key="rounds"):
        if len(names) < 2:
            return None
        key = _slider_key(campaign)
        with row():
            say("Round", "label")
            name = st.select_slider(
                "Round", [*names, _NOW], _NOW, key=key, label_visibility="collapsed"
            )
    return None if name == _NOW else names.index(name) + 1


def _figure(
    campaign: Opened, view: View, colourings: tuple[Colouring, ...], until: int | None
) -> dict[str, Any]:
    """The figure as JSON, with a name for its list of points and one for their places."""
    assert view.map
    so_far = None if until is None else rounds_of(campaign.state)[:until]
    figure = map_figure(campaign.state, campaign.snapshot, view, colourings, _HEIGHT, so_far)
    layout = view.layout(campaign.snapshot.goal.result)
    if layout is not view.map.pretrained:
        figure["before"] = view.map.pretrained.positions
    return {
        "figure": msgspec.json.encode(figure).decode(),
        "points": str(hash(tuple(view.map.points))),
        "places": str(hash(tuple(x for x, _ in layout.positions))),
    }


def _caption(campaign: Opened, view: View, *, drawing: bool, earlier: bool) -> str:
    parts = [map_caption(campaign.snapshot, view)]
    if drawing and not lab().umap_ready():
        parts.append("UMAP is being prepared (a few minutes the first time) and will replace this.")
    elif drawing:
        parts.append("Updating…")
    elif earlier:
        parts.append("This is today's map with the results up to that round, and no predictions.")
    else:
        parts.append("Click a point, or lasso several.")
    if view.survey and view.survey.strength == 0 and not view.survey.from_memory:
        parts.append("Finetuning changed next to nothing: your results do not support it so far.")
    return " ".join(parts)
