"""The three sentences that open the report: the best conditions, how sure, and whether to go on."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.snapshot import standings
from gollum_core.campaign.snapshot.names import Name
from gollum_core.campaign.snapshot.replicates import closest_to_goal
from gollum_core.campaign.snapshot.scope import Scope, scope_of
from gollum_core.campaign.state import Run, State
from gollum_core.figures.report import naming
from gollum_core.figures.report.naming import amount, difference, joined, predicted
from gollum_core.insight.coverage import untried_levels
from gollum_core.insight.rounds import entries_of
from gollum_core.insight.scope import FIGURE_NAMES, judges_limits, measured_rows, ranking_in
from gollum_core.insight.typing_errors import slips
from gollum_core.insight.verdict import accuracy
from gollum_core.insight.view import Subject
from gollum_core.outputs import Ranking
from gollum_core.utils.grouping import grouped
from gollum_core.utils.wording import counted

_WORTHWHILE = 0.05
"""The least gain that is worth more runs, as a share of the range of the results."""
_SLIM_CHANCE = 0.05
_MANY_RESULTS = 60
"""With so many, a model that only guesses is unlikely to be mended by a few more."""
_MOST_REPEATS = 4


class Conclusion(NamedTuple):
    best: str
    sureness: str
    advice: str
    conditions: Conditions | None = None
    """Those that it names as the best. Over a scope, they have one of its levels."""
    run: Run | None = None
    """The one that gave the best result."""


def conclusion(main: Subject) -> Conclusion:
    """`main` is about the main goal."""
    state, runs = main.state, standings.contenders(main.state)
    scope = scope_of(main.whole)
    if not (state.values() if scope else runs):
        return _without_results(main)
    if scope:
        return _over_scope(main, scope)
    if not (allowed := standings.within_limits(state)):
        return _outside_limits(main, runs)
    if len(runs) > 1 and all(len(set(state.values(n, runs))) < 2 for n in state.setup.aimed()):
        return Conclusion(
            f"All {len(runs):,} runs gave {_results(state, runs[0])}, so none is the best.",
            "Results that do not differ teach the model nothing about the conditions.",
            "Check the analysis with a run that is known to work, and then try other conditions.",
        )
    front = standings.pareto_front(state) if state.setup.trade_offs else []
    run = (front or allowed)[0]
    best = f"{_which(main, run, runs, allowed, front)} gave {_gave(state, run)}."
    return Conclusion(best, _sureness(main, run), _advice(main, run), state.conditions(run), run)


def _name(main: Subject) -> Name:
    return naming.result_name(main.state, main.result)


def _results(state: State, run: Run) -> str:
    known = [n for n in state.setup.aimed() if standings.result_of(state, run, n) is not None]
    return joined(
        [f"{naming.result_name(state, n).words} {naming.measured(state, run, n)}" for n in known]
    )


def _gave(state: State, run: Run) -> str:
    conditions = naming.settings(state.parameters, state.conditions(run))
    return f"{_results(state, run)}, with {conditions} (entry {entries_of(state)[run.id]})"


def _which(
    main: Subject, run: Run, runs: Sequence[Run], allowed: Sequence[Run], front: Sequence[Run]
) -> str:
    """The subject of the first sentence."""
    state, goal, name = main.state, main.aim.goal, _name(main)
    among = f"of {len(runs):,} runs"
    if state.setup.limits:
        among = f"of the {len(allowed):,} runs with {naming.limits(state)}"
    if len(allowed) == 1:
        return f"The only run with {naming.limits(state) or 'a result'}"
    if len(set(map(state.conditions, front))) > 1:
        return (
            f"None {among} is best in every goal: of the {len(front):,} best compromises, the one "
            f"that is best in {name.words}"
        )
    if front:
        return f"The best {among}, in every goal,"
    value = state.value(run, goal.result)
    level = {state.conditions(each) for each in allowed if state.value(each, goal.result) == value}
    first = "The" if len(level) == 1 else f"Level with {counted(len(level) - 1, 'other')}, the"
    if goal.target is not None:
        return f"{first} closest to {name.amount(f'{goal.target:g}')} {among}"
    return f"{first} best {among}"


def _without_results(main: Subject) -> Conclusion:
    state = main.state
    given = [naming.setting(p, p.given) for p in state.parameters if p.given is not None]
    where = f" for {joined(given)}" if given and state.values() else ""
    sureness = "Nothing here has been measured, so nothing is claimed."
    if main.view.remembers(main.result):
        sureness = "The predictions rest on earlier campaigns, and this reaction may differ."
    elif where:
        sureness = "The results below are for other levels, and may not carry over."
    waiting = len(state.with_status("draft", "running"))
    advice = f"Go on with the {counted(waiting, 'run')} listed below."
    return Conclusion(
        f"There are no results{where} yet, so no conditions can be called the best.",
        sureness,
        advice if waiting else "Go on with a first plate of suggested runs.",
    )


def _outside_limits(main: Subject, runs: Sequence[Run]) -> Conclusion:
    state, survey = main.state, main.view.survey
    at = state.by_conditions(runs)
    closest = at[next(row for row in closest_to_goal(main.whole) if row in at)][0]
    best = (
        f"No run of {len(runs):,} is known to have {naming.limits(state)}; the most promising gave "
        f"{_gave(state, closest)}."
    )
    limited = [e.result for e in state.setup.limits if not state.setup.is_priced(e.result)]
    doubts = filter(None, (_doubt(main, result) for result in limited or [main.result]))
    if (doubt := next(doubts, "")) or not survey or not survey.chances:
        sureness = f"Whether any conditions can is open, since {doubt or 'there is no model yet'}."
        return Conclusion(best, sureness, _blind_advice(main))
    places = (survey.places.get(row) for row in main.whole.candidates)
    chance = max((survey.chances[place] for place in places if place is not None), default=0)
    said = "under 1%" if chance < 0.01 else f"about {min(chance, 0.99):.0%}"
    sureness = f"The model gives the likeliest untried conditions a chance of {said} to do so."
    if chance < _SLIM_CHANCE:
        return Conclusion(best, sureness, "Go on only with new levels, wider ranges or limits.")
    return Conclusion(best, sureness, "Go on, to find a run within the limits.")


def _doubt(main: Subject, result: str) -> str:
    """Why the model of this result cannot be relied on, if it cannot."""
    survey, verdict = main.view.survey, main.view.verdict(result)
    if not main.whole.method.learns:
        return "no model is used"
    if survey is None:
        return "the model has not been fitted"
    if survey.digest != main.whole.digest:
        return "the model is older than the data"
    return {
        "predicts": "",
        "guesses": "the model predicts no better than guessing",
        "too few": "there are too few results to check the model",
        "remembered": "the model rests on earlier campaigns and is not checked here yet",
        "unchecked": "the model's predictions have not been checked",
    }[verdict.kind if verdict else "unchecked"]


def _repeats(state: State, run: Run) -> list[Run]:
    """All runs at its settings, itself among them."""

    def aimed(each: Run) -> Conditions:
        return tuple(map(Parameter.aimed_at, state.parameters, state.conditions(each)))

    return [each for each in state.with_status("done") if aimed(each) == aimed(run)]


def _worthwhile(main: Subject) -> float:
    return _WORTHWHILE * (max(main.aim.values) - min(main.aim.values))


def _is_confirmed(main: Subject, run: Run) -> bool:
    """Whether it was repeated, and the repeats came close to it."""
    merit, value = main.aim.goal.merit, main.state.measurement(run).value or 0
    others = main.state.values(runs=[r for r in _repeats(main.state, run) if r.id != run.id])
    return bool(others) and merit(value) - fmean(map(merit, others)) <= 2 * _worthwhile(main)


def _sureness(main: Subject, run: Run) -> str:
    state, view, row = main.state, main.view, main.state.conditions(run)
    others = [each for each in _repeats(state, run) if each.id != run.id]
    values = [naming.measured(state, each, main.result) for each in others]
    if len(others) > _MOST_REPEATS:
        values = [f"{amount(main, fmean(state.values(runs=others)))} on average"]
    said = "It was run only once"
    if others:
        held = "held up" if _is_confirmed(main, run) else "did not hold up"
        said = f"It {held} in {counted(len(others), 'repeat')} ({joined(values)})"
    if any(slip.run.id == run.id for slip in slips(state, main.result, view)):
        said += " and is so unlike the other results that it may be mistyped"
    found, expected = view.examination(main.result), view.prediction(main.result, row)
    if (doubt := _doubt(main, main.result)) or not found or not expected:
        luck = "" if others else ", so part of its lead may be luck"
        return f"{said}{luck}; {doubt or 'the model has no prediction for it'}."
    _, miss = accuracy([(each.value, each.prediction) for each in found.held_out])
    said += (
        f"; the model, which predicts unseen runs to about ±{difference(main, miss)}, expects "
        f"{predicted(main, expected)} from a repeat"
    )
    risky = [
        naming.result_name(state, limit.result).words
        for limit in state.setup.limits
        if (own := view.prediction(limit.result, row))
        and not (limit.holds(own.lower) and limit.holds(own.upper))
    ]
    return f"{said}, which could miss the limit on {joined(risky)}." if risky else f"{said}."


def _is_exhausted(main: Subject) -> bool:
    return not main.whole.space.count() and not main.whole.running


def _blind_advice(main: Subject) -> str:
    """Where the model cannot say what is left to gain."""
    survey, verdict = main.view.survey, main.view.verdict(main.result)
    if _is_exhausted(main):
        return "No candidate is left, so going on takes new levels or wider ranges."
    if main.whole.method.learns and (survey is None or survey.digest != main.whole.digest):
        return f"{'Update' if survey else 'Fit'} the model before deciding whether to go on."
    if verdict and verdict.kind == "guesses" and len(main.aim.values) >= _MANY_RESULTS:
        return "Before going on, repeat a few runs, to see whether scatter hides the effects."
    return "Go on if this is not good enough: what is left to gain cannot be told yet."


def _advice(main: Subject, run: Run) -> str:
    aim, goal, setup = main.aim, main.aim.goal, main.state.setup
    name, least = _name(main).words, _worthwhile(main)
    stop = "Stop here" if _is_confirmed(main, run) else "Repeat the best run, and stop if it holds"
    if setup.trade_offs:
        others = joined([naming.result_name(main.state, g.result).words for g in setup.trade_offs])
        stop = f"Go on only for a better compromise with {others}"
    bound = aim.scale.highest if goal.sign > 0 else aim.scale.lowest
    perfect = bound if goal.target is None else goal.target
    room = abs(perfect - (main.state.measurement(run).value or 0))
    if room < least:
        left = f"at most {difference(main, room)}" if room else "nothing"
        return f"{stop}: {left} can be gained in {name}."
    found = main.view.claims(main.result)
    if _doubt(main, main.result) or _is_exhausted(main) or not (found and found.headroom):
        return _blind_advice(main)
    gain, most = found.headroom, difference(main, found.headroom.upper)
    better = "better" if goal.target is None else "closer"
    if gain.value >= 0.98 * room:
        # The draws are cut there, so they say no more than that it is within reach.
        return f"Go on: untried conditions are probably {better}, by up to {most} in {name}."
    if gain.value >= least:
        return (
            f"Go on: the best untried conditions are probably about {difference(main, gain.value)} "
            f"{better} in {name} (90% interval: {aim.scale.text(gain.lower)} to {most})."
        )
    if gain.upper >= 2 * least:
        return (
            f"Go on only if runs are cheap: little is likely to be gained in {name}, though it "
            f"could be as much as {most}."
        )
    said = f"{stop}: untried conditions are unlikely to be {better} in {name}"
    said += f" by more than {most}" if gain.upper else ""
    if untried := sum(map(len, untried_levels(main.whole).values())):
        said += f", unless a level that was never tried surprises ({untried:,} on offer)"
    return f"{said}."


def _over_scope(main: Subject, scope: Scope) -> Conclusion:
    """The model's leader where it can be relied on, and else the conditions measured on most."""
    name, figure = naming.spoken(scope.parameter).words, FIGURE_NAMES[main.whole.across_by]
    ranking, doubt = ranking_in(main.view.survey, main.whole), _doubt(main, main.result)
    if ranking and not doubt:
        return _ranked(main, scope, ranking)
    goal, cells = main.aim.goal, scope.measured(main.aim).items()
    results = grouped((scope.conditions(c), v) for c, v in cells if c[scope.index] in scope.levels)
    if not results or not scope.others:
        return _without_results(main)._replace(best=f"Nothing can be said of every {name} yet.")

    def overall(values: list[float]) -> float:
        return fmean(values) if figure == "mean" else min(values, key=goal.merit)

    best, values = max(results.items(), key=lambda e: (len(e[1]), goal.merit(overall(e[1]))))
    unjudged = ", whatever the limits" if main.whole.limits else ""
    return Conclusion(
        f"The best of the most widely tried conditions{unjudged}, "
        f"{naming.settings(scope.others, best)}, gave a {figure} {_name(main).words} of "
        f"{amount(main, overall(values))} on {len(values)} of the {len(scope.levels)} levels "
        f"of {name}.",
        f"Other conditions may be better for every {name}, and {doubt or 'none are ranked'}.",
        _blind_advice(main),
        scope.cells(best)[0],
    )


def _ranked(main: Subject, scope: Scope, ranking: Ranking) -> Conclusion:
    name, merit = naming.spoken(scope.parameter).words, main.aim.goal.merit
    first, *others = ranking.rows
    best = (
        f"The best conditions for every {name} are predicted to be "
        f"{naming.settings(scope.others, first.conditions)}, with a {FIGURE_NAMES[ranking.by]} "
        f"{_name(main).words} of {predicted(main, first.overall)}."
    )
    (cells,) = measured_rows(main.whole, [first])
    missing = cells.count(None)
    floor = min(merit(first.overall.lower), merit(first.overall.upper)) + _worthwhile(main)
    rivals = sum(max(merit(r.overall.lower), merit(r.overall.upper)) > floor for r in others)
    sureness = f"They have been measured on {len(cells) - missing} of its {len(cells)} levels"
    if judges_limits(main.whole):
        sureness += f", have a {first.within_limits:.0%} chance to meet the limits"
    others_said = counted(rivals, "other set") if rivals else "no other set"
    sureness += f", and {others_said} of conditions could still turn out clearly better."
    if _is_exhausted(main):
        advice = _blind_advice(main)
    elif rivals:
        advice = "Go on, until one set of conditions is clearly ahead."
    elif missing:
        advice = f"Run them on the remaining {counted(missing, 'level')}, and stop if they hold."
    else:
        advice = f"Stop here: they are measured with every {name}, and have no clear rival."
    return Conclusion(best, sureness, advice, scope.cells(first.conditions)[0])
