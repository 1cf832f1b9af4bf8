"""Puts the columns of a table of deviations into a campaign, and changes them with an answer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from gollum_core.campaign.deviations.controls import gave_something, unwanted
from gollum_core.campaign.deviations.entries import entries_of, one_for_each
from gollum_core.campaign.deviations.finding import find_column
from gollum_core.campaign.deviations.layout import NONE, OUT, STANDARD, Layout, Varied
from gollum_core.campaign.edits.columns import check_not_aimed
from gollum_core.campaign.records.plans import Clause, Exclusion
from gollum_core.campaign.records.setup import Column
from gollum_core.campaign.results.numbers import read_results
from gollum_core.campaign.roles.set_or_measured import as_parameter
from gollum_core.campaign.state import Run, State
from gollum_core.errors import InputError
from gollum_core.sheets.cells import headers
from gollum_core.utils.wording import listing

KEY = "deviations"
ACCEPT, AS_TEXT = "accept", "text"


def spread_out(state: State) -> State:
    """Give each thing that a column of deviations varies a parameter. Other sheets stay as is."""
    if text_column(state) is not None or (text := find_column(state)) is None:
        return state
    state = _with_own_roles(_with_lists_apart(state, text), text)
    layout = layout_of(state, text)
    written_out = [column for column in layout.columns if _is_written_out(state, column)]
    if len(written_out) <= len(layout.columns) / 2:
        return _changed(state, text, None, layout)
    # An export has the columns beside the text, and runs that only the columns describe.
    worked = _worked(state)
    for column in written_out:
        cells = tuple(run.cells[column.name] for run in state.sheet_runs())
        unused = unwanted(replace(column, cells=cells), worked)
        state = state.with_column(column.name, withdrawn=tuple(unused))
    return state.with_column(text, kind="notes")


def text_column(state: State) -> str | None:
    """The column of deviations that a campaign was started from."""
    for column in state.setup.columns:
        if column.kind == "deviations":
            return column.name
    return find_column(state) if KEY in state.setup.answers else None


def layout_of(state: State, text: str) -> Layout:
    rows = [(run.sheet_row or 0, run.cells) for run in state.sheet_runs()]
    return Layout(entries_of(rows, text), state.setup.answers)


def layout_in_force(state: State, text: str) -> Layout | None:
    return None if state.setup.answers.get(KEY) == AS_TEXT else layout_of(state, text)


def names_in_campaign(state: State, columns: Sequence[Varied]) -> dict[str, str]:
    """What the campaign calls these columns, which it may have renamed or deleted since."""
    runs = state.sheet_runs()
    cells = {c.name: tuple(r.cells.get(c.name, "") for r in runs) for c in state.setup.columns}
    names = {c.name: c.name for c in columns if cells.get(c.name) == c.cells}
    for column in (c for c in columns if c.name not in names):
        free = [name for name in cells if name not in names.values()]
        found = [name for name in free if cells[name] == column.cells]
        if found or column.name in free:
            names[column.name] = found[0] if found else column.name
    return names


def with_answer(state: State, text: str, key: str, word: str) -> State:
    """The campaign with this answer, and with the columns that follow from it."""
    answered = state.with_answer(key, word)
    before, after = layout_in_force(state, text), layout_in_force(answered, text)
    if (before is None) != (after is None):
        _check_none_started([run for run in state.made() if not run.sheet_row])
        if after is None:
            answered = answered.with_column(text, role="parameter", kind="chosen")
        else:
            answered = answered.with_column(text, role="ignored", kind="deviations")
    if after and word == OUT:
        # Its runs may have been counted in again by hand since the same answer.
        own = {index for doubt in after.doubts if doubt.key == key for index in doubt.entries}
        answered = _with_left_out(answered, set(), own)
    answered = _changed(answered, text, before, after)
    if after and key == KEY and KEY not in state.setup.answers:
        return with_controls_judged(answered, after)
    return answered


def with_controls_judged(state: State, layout: Layout) -> State:
    """By the goal and the readings as they are now. At the upload, those were guesses."""
    names = names_in_campaign(state, layout.columns)
    worked = _worked(state)
    for column in layout.columns:
        if name := names.get(column.name):
            others = [c for c in state.setup.column(name).withdrawn if c not in column.controls]
            withdrawn = dict.fromkeys([*others, *unwanted(column, worked)])
            state = state.with_column(name, withdrawn=tuple(withdrawn))
    return state


def _is_written_out(state: State, column: Varied) -> bool:
    runs = state.sheet_runs()
    return all(runs[index].cells.get(column.name) == column.cells[index] for index in column.places)


def _worked(state: State) -> list[bool]:
    typed = [{name: m.typed for name, m in run.results.items()} for run in state.sheet_runs()]
    return gave_something(state, typed)


def _with_lists_apart(state: State, text: str) -> State:
    free_ids = count(1 + max(run.id for run in state.runs))
    split, further = [], []
    for run in state.runs:
        first, *others = one_for_each(run.cells, text, state.setup.named("result"))
        if others:
            split.append(replace(run, cells=first, results={}))
            further += [replace(split[-1], id=next(free_ids), cells=cells) for cells in others]
    if not split:
        return state
    places = listing(run.place for run in split)
    note = f"“{text}” lists alternatives in {places}. Each counts as a run of its own."
    state = state.with_runs(split).with_setup(sheet_notes=(*state.setup.sheet_notes, note))
    return read_results(replace(state, runs=(*state.runs, *further)))


def _with_own_roles(state: State, text: str) -> State:
    """A text that differs in every row makes the other columns seem to follow from it."""
    columns = []
    for column in state.setup.columns:
        name = column.name
        if name == text:
            column = Column(name, "ignored", "deviations")
        elif (column.kind == "varies" or column.follows == text) and headers.names_identifier(name):
            column = Column(name, "ignored", "identifier")
        elif column.follows == text:
            cells = [run.cells.get(name, "") for run in state.runs]
            column = replace(as_parameter(name, cells, "varies"), unit=column.unit)
        columns.append(column)
    return state.with_setup(columns=tuple(columns))


def _changed(state: State, text: str, before: Layout | None, after: Layout | None) -> State:
    """Only what differs is touched, so that what the chemist did to the other columns stays."""
    old = {column.name: column for column in before.columns} if before else {}
    new = {column.name: column for column in after.columns} if after else {}
    was = before.left_out if before else set()
    now = after.left_out if after else set()
    state = _with_left_out(state, was, now)
    if old == new:
        return state
    names = names_in_campaign(state, list(old.values()))
    state = state.without_drafts()
    dropped = _rules(old, names)
    for name in old.keys() & names.keys() - new.keys():
        state = _without(state, names[name], old[name].standard)
    worked = _worked(state)
    previous = text
    for name, column in new.items():
        if name not in old:
            taken = {each.name.lower() for each in state.setup.columns}
            names[name] = f"{name} (deviation)" if name.lower() in taken else name
            state = _with_empty(state, names[name], column.standard, after=previous)
        if name in names and column != old.get(name):
            state = _filled(state, names[name], old.get(name), column, worked)
        previous = names.get(name, previous)
    kept = (rule for rule in state.setup.exclusions if rule not in dropped)
    return state.with_setup(exclusions=(*kept, *_rules(new, names)))


def _with_left_out(state: State, was: set[int], now: set[int]) -> State:
    if was == now:
        return state
    runs = state.sheet_runs()
    return read_results(state.with_runs(replace(runs[i], excluded=i in now) for i in was ^ now))


def _check_none_started(runs: Sequence[Run]) -> None:
    if runs:
        raise InputError(
            "The columns cannot change that way, since runs were started with them: "
            f"{listing(run.place for run in runs)}."
        )


def _without(state: State, name: str, standard: str) -> State:
    check_not_aimed(state, name)
    later = (run for run in state.made() if not run.sheet_row)
    _check_none_started([run for run in later if run.cells.get(name, standard) != standard])
    runs = (replace(r, cells={n: c for n, c in r.cells.items() if n != name}) for r in state.runs)
    columns = tuple(column for column in state.setup.columns if column.name != name)
    return replace(state, runs=tuple(runs)).with_setup(columns=columns)


def _with_empty(state: State, name: str, standard: str, after: str) -> State:
    """A new column, in which all runs are at the standard."""
    columns = list(state.setup.columns)
    place = 1 + columns.index(state.setup.column(after))
    columns.insert(place, Column(name, "parameter", "varies"))
    runs = tuple(replace(run, cells={**run.cells, name: standard}) for run in state.runs)
    return replace(state, runs=runs).with_setup(columns=tuple(columns))


def _filled(state: State, name: str, old: Varied | None, new: Varied, worked: list[bool]) -> State:
    before = old.cells if old else (new.standard,) * len(new.cells)
    rows = zip(state.sheet_runs(), before, new.cells, strict=True)
    changed = (replace(r, cells={**r.cells, name: now}) for r, was, now in rows if was != now)
    state = state.with_runs(changed)
    earlier = unwanted(old, worked) if old else []
    unused = unwanted(new, worked)
    gone = (set(before) - set(new.cells)) | (set(earlier) - set(unused))
    withdrawn = [level for level in state.setup.column(name).withdrawn if level not in gone]
    withdrawn += [level for level in unused if level not in (*earlier, *withdrawn)]
    read = as_parameter(name, new.cells, "varies")
    return state.with_column(
        name,
        numeric=read.numeric,
        settings=read.settings,
        span=read.span,
        withdrawn=tuple(withdrawn),
    )


def _rules(columns: Mapping[str, Varied], names: Mapping[str, str]) -> list[Exclusion]:
    """No amount without its reagent, and the reverse. For numbers, the sheet's ties see to that."""
    rules = []
    for name, column in columns.items():
        labels = column.standard == STANDARD and NONE in column.cells
        if labels and name in names and column.amount_of and column.amount_of in names:
            for none in (True, False):
                reagent = Clause(names[column.amount_of], (NONE,), negated=not none)
                rules.append(Exclusion((reagent, Clause(names[name], (NONE,), negated=none))))
    solvent, concentration = columns.get("solvent"), columns.get("concentration")
    if solvent and concentration and NONE in solvent.cells and names.keys() >= columns.keys():
        diluted = Clause(names[concentration.name], (concentration.standard,), negated=True)
        rules.append(Exclusion((Clause(names[solvent.name], (NONE,)), diluted)))
    return rules
