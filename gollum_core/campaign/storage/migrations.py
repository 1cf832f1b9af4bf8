"""Brings what an earlier format stored to the present one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from gollum_core.campaign.history.events import Change, changes_of, undone
from gollum_core.campaign.records.dosing import Reagent
from gollum_core.campaign.records.identity import UNKNOWN
from gollum_core.campaign.records.plans import PlatePlan
from gollum_core.campaign.records.setup import ColumnKind
from gollum_core.campaign.results.fractions import scales_of
from gollum_core.campaign.results.numbers import read_results, rule_of
from gollum_core.campaign.state import Dose, Event, Run, State
from gollum_core.campaign.weighing.doses import with_present_doses
from gollum_core.campaign.weighing.units import set_percentage, unit_of
from gollum_core.chemistry.structures import molar_mass

# Before version 4, a column held a sentence where it now has its kind.
_KINDS: dict[str, ColumnKind] = {
    "": "chosen",
    "as chosen": "chosen",
    "not chosen": "not chosen",
    "varies": "varies",
    "the only thing that varies": "varies",
    "the result to improve": "measured",
    "another result": "measured",
    "the same in every run": "constant",
    "an identifier": "identifier",
    "notes": "notes",
    "dates": "dates",
    "a prediction": "prediction",
    "marked as metadata": "metadata",
    "the whole reaction": "reaction",
    "empty": "empty",
}
_KINDS_BY_START: dict[str, ColumnKind] = {
    "SMILES of ": "structure",
    "follows from ": "follows",
    "in nearly all runs, follows from ": "mostly follows",
}


def with_kinds(setup: dict[str, Any]) -> dict[str, Any]:
    """The stored fields of a setup, with a kind for each column."""
    columns = [{"kind": _kind(each["reason"]), **each} for each in setup["columns"]]
    return setup | {"columns": columns}


def upgraded(state: State) -> State:
    """A campaign that was read from a format before version 4."""
    return with_former_doses(_with_stored_readings(_with_history(state, _change_with_kinds)))


def with_all_fields(state: State) -> State:
    """Version 5 added fields to some records. Undo compares them whole, with those in events."""
    setup = replace(
        state.setup,
        plate=replace(state.setup.plate),
        reagents=tuple(map(replace, state.setup.reagents)),
    )
    runs = [replace(run, doses=_remade(run.doses)) for run in state.runs if run.doses]
    return _with_history(replace(state, setup=setup).with_runs(runs), _change_with_all_fields)


def with_ranges(state: State) -> State:
    """Version 7 added the range to what a column was before. Undo compares that whole."""
    columns = (replace(c, former=c.former and replace(c.former)) for c in state.setup.columns)
    events = (
        _rewritten(event, _change_with_range) if '"former"' in (event.changes or "") else event
        for event in state.events
    )
    return replace(state.with_setup(columns=tuple(columns)), events=tuple(events))


def _change_with_range(change: Change) -> Change:
    (part, _, field), *ends = change
    if (part, field) != ("column", "former"):
        return change
    return Change(change.fact, *(end and {**end, "span": None} for end in ends))


def _remade(doses: Mapping[str, Dose]) -> dict[str, Dose]:
    return {name: replace(dose) for name, dose in doses.items()}


def _change_with_all_fields(change: Change) -> Change:
    (part, _, field), *ends = change

    def whole(end: Any) -> Any:
        if (part, field) == ("setup", "plate"):
            return replace(msgspec.convert(end, PlatePlan))
        if (part, field) == ("setup", "reagents"):
            return list(map(replace, msgspec.convert(end, list[Reagent])))
        if (part, field) == ("run", "doses"):
            return _remade(msgspec.convert(end, dict[str, Dose]))
        return end

    return Change(change.fact, *(None if end is None else whole(end) for end in ends))


def _with_history(state: State, rewrite: Callable[[Change], Change]) -> State:
    """With every change of every event rewritten, so that it can still be undone."""
    events = (_rewritten(event, rewrite) if event.changes else event for event in state.events)
    return replace(state, events=tuple(events))


def _rewritten(event: Event, rewrite: Callable[[Change], Change]) -> Event:
    changes = [rewrite(change) for change in changes_of(event)]
    return replace(event, changes=msgspec.json.encode(changes).decode())


def _kind(sentence: object) -> ColumnKind:
    text = str(sentence)
    by_start = (kind for start, kind in _KINDS_BY_START.items() if text.startswith(start))
    return _KINDS.get(text) or next(by_start, "worked out")


def _change_with_kinds(change: Change) -> Change:
    (part, name, field), *ends = change
    if (part, field) != ("column", "reason"):
        return change
    return Change((part, name, "kind"), *(None if end is None else _kind(end) for end in ends))


def _with_stored_readings(state: State) -> State:
    """Cells were read by other rules. A stored number stays, and a cell may gain one."""
    names = sorted({name for run in state.runs for name in run.results})
    for result in names:
        if stored := _read_otherwise(state, result):
            own = state.setup.column(result).readings
            state = state.with_column(result, readings={**own, **stored})
            state = _with_history(state, partial(_change_with_readings, result, stored))
    return read_results(state, names)


def _read_otherwise(state: State, result: str) -> dict[str, float]:
    """Where the chemist is asked for the scale, a number that only depends on that is left open."""
    rules = [rule_of(state, result)]
    if result in state.setup.aimed() and scales_of(state, result).doubtful:
        rules.append(replace(rules[0], fractions=not rules[0].fractions))
    stored = {m for run in state.runs if (m := run.results.get(result))}
    return {
        m.typed: m.value
        for m in sorted(stored, key=lambda m: m.typed)
        if m.value is not None and all(m.value != rule.value(m.typed) for rule in rules)
    }


def _change_with_readings(result: str, stored: dict[str, float], change: Change) -> Change:
    """As if the column had always had these readings."""
    fact, *ends = change
    if fact != ("column", result, "readings"):
        return change
    return Change(fact, *(None if end is None else stored | end for end in ends))


def with_former_doses(state: State) -> State:
    """Doses were not stored. A started run gets those at its first result, or the present ones.

    Until then, the run sheet showed whatever had been entered or corrected since the start.
    """
    started = [run for run in state.made() if run.plate or state.status(run) == "running"]
    goal = state.setup.goal.result
    ended = {run.id: run for run in started if not state.is_pending(goal, run.typed(goal))}
    running = [run for run in started if run.id not in ended]
    dosed = {run.id: run for run in _as_shown(state, running)}
    then = replace(state, events=())
    gone = undone(state.events)
    for place, event in reversed(list(enumerate(state.events))):
        changes = changes_of(event)
        entered = {name for (part, name, _), _, new in changes if part == "result" and new}
        if place not in gone:
            touched = [ended[int(name)] for name in entered & ended.keys()]
            dosed |= {run.id: run for run in _as_shown(then, touched) if run.doses}
        for fact, old, _ in changes:
            if fact == ("setup", "", "millimoles"):
                then = then.with_setup(millimoles=msgspec.convert(old, float | None))
            elif fact == ("setup", "", "reagents"):
                then = then.with_setup(reagents=msgspec.convert(old, tuple[Reagent, ...]))
    return state.with_runs(dosed.values())


def _as_shown(state: State, runs: Sequence[Run]) -> list[Run]:
    """A bare % was taken for mol%."""
    if not runs:
        return []
    for reagent in state.setup.reagents:
        if unit_of(state, reagent) == "%":
            state = set_percentage(state, reagent, "mol%")
    return with_present_doses(_without_the_list(state, runs), runs)


def _without_the_list(state: State, runs: Sequence[Run]) -> State:
    """A molar mass was typed or came from a parameter's own SMILES, and else there was none."""
    reagents, bare = [], state
    for reagent in state.setup.reagents:
        name, drawn = reagent.name, {}
        if parameter := state.parameters_by_name.get(name):
            own = {**parameter.matcher.smiles, **parameter.matcher.typed}
            drawn = {level: mass for level, smiles in own.items() if (mass := molar_mass(smiles))}
        reagents.append(replace(reagent, molar_masses={**drawn, **reagent.molar_masses}))
        if any(column.name == name for column in state.setup.columns):
            texts = {run.cells.get(name) or state.setup.constants().get(name, "") for run in runs}
            texts.update(parameter.levels if parameter else ())
            bare = bare.with_column(name, substances=dict.fromkeys(texts, UNKNOWN))
        else:
            bare = bare.with_setup(substances={**bare.setup.substances, name: UNKNOWN})
    return bare.with_setup(reagents=tuple(reagents))
