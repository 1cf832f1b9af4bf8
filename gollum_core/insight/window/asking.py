"""Asks the fit for a window or a robust setting, where the verdict allows such a claim."""

from dataclasses import replace

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.snapshot.window import (
    Robustness,
    WindowAnswer,
    varied_amounts,
    window_request,
)
from gollum_core.campaign.state import State
from gollum_core.insight.view import View
from gollum_core.insight.window.wording import caveats, claim
from gollum_core.outputs import Ask

_WINDOW = "gollum_core.engine.analysis.window.window:find_window"
_ROBUST = "gollum_core.engine.analysis.window.robust:find_robust"


def why_impossible(state: State) -> str | None:
    """Why this campaign can have no window, however good its model is."""
    if snapshot_of(state).method.compares_vectors:
        return "A window takes one of the GOLLuM Lab methods, which compare amounts as numbers."
    if not varied_amounts(state):
        return "A window spans amounts, such as a temperature, and none is free to vary here."
    return None


def why_unproven(state: State, view: View) -> str | None:
    """Why the models of the goal and the limits cannot be trusted with one, if so."""
    setup = state.setup
    for result in (setup.goal.result, *(limit.result for limit in setup.limits)):
        if not setup.is_priced(result) and not view.trusts(result):
            verdict = view.verdict(result)
            said = f"“{verdict.headline}”" if verdict else "still to come"
            name = readable(result).words
            return f"A window takes a model that predicts. For {name}, the verdict is {said}."
    return None


def has_tolerances(state: State) -> bool:
    return any(state.setup.column(p.name).tolerance for p in state.parameters if p.numeric)


def window_of(state: State, ask: Ask, at: Conditions) -> WindowAnswer:
    """It is kept until the fit or the question changes."""
    request = replace(window_request(state, at), tolerances={})
    source = (snapshot_of(state).digest, request)
    answer: WindowAnswer = state.memo.get("window", source, lambda: ask(_WINDOW, request))
    return answer


def robustness_of(state: State, ask: Ask, at: Conditions) -> Robustness:
    """The campaign has to have a tolerance."""
    request = window_request(state, at)
    source = (snapshot_of(state).digest, request)
    answer: Robustness = state.memo.get("robustness", source, lambda: ask(_ROBUST, request))
    return answer


def window_sentence(state: State, view: View, ask: Ask) -> str | None:
    """For a report: the window by the campaign's settings, if there is one that may be claimed."""
    profile = view.survey.profile if view.survey else None
    if not profile or why_impossible(state) or why_unproven(state, view):
        return None
    snapshot, answer = snapshot_of(state), window_of(state, ask, profile.settings)
    return (
        " ".join([claim(snapshot, answer), *caveats(snapshot, answer)]) if answer.window else None
    )
