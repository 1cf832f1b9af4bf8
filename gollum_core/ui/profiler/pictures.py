"""The curves, the contour and their buttons. A move runs this part of the page and no other."""

from collections.abc import Sequence
from functools import partial

import msgspec
import streamlit as st

from gollum_core.campaign.edits.bench.plates import add_own
from gollum_core.campaign.edits.bench.ruled_out import objections
from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.snapshot import Aim
from gollum_core.campaign.snapshot.window import window_request
from gollum_core.campaign.space.hazards import flag_texts
from gollum_core.errors import FitNotAtHandError, GollumError
from gollum_core.figures.profiler import captions
from gollum_core.figures.profiler.contour import contour_figure
from gollum_core.figures.profiler.curves import curves_html
from gollum_core.figures.profiler.scales import is_proven
from gollum_core.figures.style import plot_config
from gollum_core.insight.profiler.profiles import Profiler
from gollum_core.insight.window.asking import why_impossible, why_unproven
from gollum_core.insight.wording import caveat
from gollum_core.outputs import Profile
from gollum_core.ui import window
from gollum_core.ui.common.session import Opened, lab, opened, start
from gollum_core.ui.common.widgets import component, menu_words, paged, row, say
from gollum_core.ui.profiler.settings import Position, position_in

_ACROSS = 5
_A_PAGE = 10
_WAITING = "The model is being fitted, and the picture will follow."
_HOW = "Drag or click a column, or use the arrow keys."


@st.fragment
def pictures(campaign: Opened, profiler: Profiler) -> Conditions | None:
    """Return the settings, if the fitter has answered for them."""
    if opened(campaign.id) is not campaign:
        st.rerun()
    position, dials = position_in(campaign), profiler.dials
    key = f"profiler-{campaign.id}-{hash(tuple(campaign.parameters))}"
    position.take((st.session_state.get(key) or {}).get("moves"), profiler)
    if position.take_click("back"):
        position.set(None)
    settings = position.settings(profiler)
    position.of_window = position.of_window or settings
    top = row("profiler-buttons")

    leading = dials.leading_pair(profiler.order)
    left, right = st.columns([0.65, 0.35]) if leading else (st.container(), None)
    with left:
        above, below = st.container(), st.container()
    with below:
        many = len(settings) > _A_PAGE
        places = paged(profiler.order, _A_PAGE, f"{key}-page") if many else range(len(settings))
    pair, aim = None, campaign.snapshot.aims[0]
    if right and leading:
        with right:
            pair, aim = _choose_contour(campaign, profiler, leading, f"{key}-contour")

    problem = _ask(campaign, profiler, position, places, pair)
    with top:
        _buttons(campaign, profiler, position, problem)
    if position.shown:
        asked, profile = position.shown
        html = curves_html(
            asked.snapshot, campaign.view, asked.dials, profile, across=_ACROSS, live=True
        )
        with above:
            data = msgspec.json.encode({"html": html, "answered": position.answered})
            component("profiler")(key=key, data=data, on_moves_change=lambda: None)
        with below:
            say(captions.of_curves(asked.snapshot, asked.dials, profile), "quiet")
        if right:
            with right:
                _contour(campaign, asked, profile, aim, pair)
    if _is_window_behind(campaign, position.of_window, settings):
        with row():
            say("The window below is for settings that you have since changed.", "label")
            if st.button("Find it for these"):
                st.rerun()
    return None if problem else settings


def _is_window_behind(campaign: Opened, then: Conditions, now: Conditions) -> bool:
    """A search after each move would hold up the next one."""
    state = campaign.state
    if why_impossible(state) or why_unproven(state, campaign.view):
        return False
    return window_request(state, then) != window_request(state, now)


def _ask(
    campaign: Opened,
    profiler: Profiler,
    position: Position,
    places: Sequence[int],
    pair: tuple[int, int] | None,
) -> str | None:
    """Get the profile, or say why not. A fit that the worker has lost is made again, once."""
    try:
        position.shown = profiler, profiler.profile(position.settings(profiler), places, pair)
    except FitNotAtHandError as error:
        if campaign.active_jobs - {"map"}:
            return _WAITING
        if position.is_loading:
            return str(error)
        position.is_loading = True
        start(lab().study, campaign.id)
        st.rerun()
    except GollumError as error:
        return str(error)
    position.is_loading = False
    return None


def _buttons(campaign: Opened, profiler: Profiler, position: Position, problem: str | None) -> None:
    """Their row keeps its height, or what is being dragged would jump."""
    state, space, settings = campaign.state, campaign.snapshot.space, position.settings(profiler)
    draft = next((r for r in state.with_status("draft") if state.conditions(r) == settings), None)
    reasons = [] if space.runnable([settings]) else list(objections(space, settings))
    if problem and problem != _WAITING:
        say(problem, "warning", lead="The picture is not up to date." if position.shown else "")
        if st.button("Try again"):
            start(lab().study, campaign.id)
            st.rerun()
    elif position.problem:
        say(position.problem, "warning")
    elif reasons:
        say(f"{'; '.join(reasons)}.", "warning", lead="This run cannot be added:")
    elif draft:
        say(f"This is run {draft.id}, in well {draft.well_name} of the next plate.", "good")
    elif problem:
        say(problem, "info")
    elif flags := flag_texts(state.setup, state.parameters, [settings])[0]:
        say(f"{'; '.join(flags)}.", "warning")
    else:
        say(_standing(campaign) if settings == profiler.start else _HOW, "line")
    st.button("Back to the best", on_click=position.clicks.add, args=("back",))
    barred = bool(reasons or draft or problem)
    add = partial(position.clicks.add, "add")
    st.button("Add to the plate", type="primary", disabled=barred, on_click=add)
    # A click can come before the button has been disabled.
    if position.take_click("add") and not barred:
        cells = dict(zip(campaign.parameters, settings, strict=True))
        position.set(settings)
        campaign.change_and_refill("Added a run from the profiler", add_own, cells)
        st.rerun()


def _standing(campaign: Opened) -> str:
    view, result = campaign.view, campaign.snapshot.goal.result
    if view.survey and view.survey.favourite is None:
        return f"No run is predicted to meet the limits. This is the best without them. {_HOW}"
    within = " within the limits" if campaign.snapshot.limits else ""
    return f"This is the best predicted run{within}{caveat(view, result)}. {_HOW}"


def _choose_contour(
    campaign: Opened, profiler: Profiler, leading: tuple[int, int], key: str
) -> tuple[tuple[int, int] | None, Aim]:
    names, dials = list(campaign.parameters), profiler.dials
    amounts = [name for place, name in enumerate(names) if dials[place].amounts]
    aims = {aim.goal.result: aim for aim in profiler.aims}
    result = campaign.snapshot.goal.result
    with row():
        if len(aims) > 1:
            result = _menu("Contour of", list(aims), result, key)
        across = names.index(_menu("Across", amounts, names[leading[0]], key))
        up = names.index(_menu("Up", amounts, names[leading[1]], key))
    return (across, up) if dials.can_cross(across, up) else None, aims[result]


def _menu(label: str, headers: list[str], first: str, key: str) -> str:
    said = menu_words(headers)
    return st.selectbox(label, headers, headers.index(first), said, key=f"{key}-{label}")


def _contour(
    campaign: Opened, profiler: Profiler, profile: Profile, aim: Aim, pair: tuple[int, int] | None
) -> None:
    if pair is None:
        say("Choose two different amounts, which do not make up a sum by themselves.", "quiet")
    elif (plane := profile.plane) and plane.slice.rows and aim.goal.result in plane.forecasts:
        snapshot, settings = profiler.snapshot, profile.settings
        names = [snapshot.parameters[place].name for place in plane.slice.places]
        found = window.known(campaign, settings)
        ends = found.ends if found and found.covers(snapshot.parameters, settings, names) else {}
        figure = contour_figure(snapshot, profiler.dials, settings, plane, aim, ends)
        config = plot_config("contour") | {"modeBarButtons": [["toImage"]]}
        data = msgspec.json.encode(figure | {"config": config, "pair": plane.slice.places})
        component("contour", isolated=False)(key=f"contour-{campaign.id}", data=data)
        lead = "" if is_proven(campaign.view, aim) else "By an unproven model."
        say(captions.of_contour(snapshot), "quiet", lead=lead)
