"""Changes to the space: parameters, their levels, and what can be had and is expected of them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from gollum_core.campaign.edits.levels import as_in_sheet
from gollum_core.campaign.levels.marks import check_mark, check_range, ranges_without
from gollum_core.campaign.levels.parameters import BLANK, Parameter
from gollum_core.campaign.levels.spans import grid_of, span_between, usual_step
from gollum_core.campaign.levels.typed_levels import as_amount, check_setting, spelt_out, typed_ends
from gollum_core.campaign.records.plans import COST, Clause, Direction, Goal
from gollum_core.campaign.records.setup import Column, Mark, MarkedRange, Setup, Span
from gollum_core.campaign.state import Run, State
from gollum_core.chemistry.structures import is_smiles
from gollum_core.errors import InputError
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.amounts import (
    holds_numbers,
    read_amount,
    read_ends,
    read_settings,
    write_amount,
)
from gollum_core.sheets.cells.numbers import Quantity, write_number
from gollum_core.sheets.limits import MAX_COLUMNS
from gollum_core.sheets.table import tidy

MAX_ADDED_LEVELS = 20_000
MAX_NAME = 500
_MOST_PARTNERS = 6


def empty_campaign(name: str, result: str, direction: Direction | None = None) -> State:
    if not (result := tidy(result)):
        raise InputError("Name the result to improve, such as yield.")
    goal = Goal(result, direction or headers.direction(result))
    is_guess = direction is None and headers.sure_direction(result) is None
    columns = (Column(result, "result"),)
    return State(Setup(tidy(name) or "Campaign", columns, goal, direction_is_guess=is_guess), ())


def add_result(state: State, name: str) -> State:
    return _with_new(state, Column(tidy(name), "result"))


def add_parameter(state: State, name: str, levels: Mapping[str, str], so_far: str = "") -> State:
    """`so_far` is the level that the campaign's earlier runs had."""
    name, so_far = tidy(name), tidy(so_far)
    ends = typed_ends(levels)
    levels = {write_amount(*end): "" for end in ends} if ends else spelt_out(levels)
    if state.made() and not so_far:
        raise InputError(f"Say which level of “{name}” the runs so far had.")
    aliases = {}
    if so_far:
        levels = {so_far: "", **levels}
        aliases[BLANK] = so_far
    column = Column(name, "parameter", numeric=holds_numbers(name, levels), aliases=aliases)
    if ends and so_far and not column.numeric:
        raise InputError(f"“{name}” is a range, so give a number for the runs so far.")
    state = _with_levels(_with_new(state.without_drafts(), column), name, levels)
    return state.with_column(name, span=_span_of(state, name, ends)) if ends else state


def add_levels(state: State, name: str, levels: Mapping[str, str]) -> State:
    """Add levels, each with a SMILES or an empty text. One that was withdrawn comes back.

    A range grows to hold new amounts, and amounts that are given a range become one.
    """
    parameter = state.parameter(name)
    if parameter.numeric and (ends := typed_ends(levels)):
        return _widened(state, name, [write_amount(*end) for end in ends])
    levels = spelt_out(levels, parameter)
    if parameter.numeric:
        levels = {as_amount(parameter, level): smiles for level, smiles in levels.items()}
    if parameter.span and levels:
        for level in parameter.withdrawn.intersection(map(parameter.level, levels)):
            state = set_available(state, name, level, True)
        return _widened(state, name, levels)
    # What a level was called before a renaming is free to name another.
    aliases = state.setup.column(name).aliases
    cells = {run.cells.get(name) for run in state.runs}
    kept = {cell: level for cell, level in aliases.items() if cell in cells or cell not in levels}
    return _with_levels(state.with_column(name, aliases=kept), name, levels)


def _with_levels(state: State, name: str, levels: Mapping[str, str]) -> State:
    parameter = state.parameter(name)
    column = state.setup.column(name)
    if not levels:
        raise InputError(
            f"Type the levels of “{name}”, one a line or with semicolons between them."
        )
    if len(levels) + len(column.added) > MAX_ADDED_LEVELS or max(map(len, levels)) > MAX_NAME:
        raise InputError(f"The limit is {MAX_ADDED_LEVELS:,} levels of {MAX_NAME} characters.")
    known = {parameter.level(level) for level in levels}
    # A level of the sheet is in its list of candidates already, in the rows that were meant.
    new = [level for level in levels if parameter.level(level) not in parameter.choices]
    withdrawn = tuple(level for level in column.withdrawn if parameter.level(level) not in known)
    state = state.with_column(name, added=(*column.added, *new), withdrawn=withdrawn)
    for level, smiles in levels.items():
        if smiles:
            same = parameter.level(level) if parameter.synonym(level) else level
            state = set_smiles(state, name, same, smiles)
    return state


def set_settings(state: State, name: str, text: str) -> State:
    """Set the values or the range to suggest from. A blank brings back those of the sheet.

    A withdrawn level stays withdrawn.
    """
    parameter = _amounts(state, name)
    if not text.strip() and _is_in_sheet(state, name):
        return as_in_sheet(state, name)
    if ends := read_ends(text):
        return _with_range(state, name, _span_of(state, name, ends))
    settings = read_settings(_with_numbers(text, parameter.words), parameter.measured_in)
    return _with_only(state, name, settings).with_column(name, settings=tuple(settings), span=None)


def _amounts(state: State, name: str) -> Parameter:
    column = state.setup.column(name)
    if column.role != "parameter" or not column.numeric:
        raise InputError(f"“{name}” is not a parameter that holds amounts.")
    return state.parameter(name)


def _with_only(state: State, name: str, amounts: Sequence[float]) -> State:
    """Without other added levels. Where no sheet has cells, these have to give the unit."""
    parameter, column = state.parameter(name), state.setup.column(name)
    kept = [level for level in column.added if parameter.words.get(level) in amounts]
    if parameter.unit and not _is_in_sheet(state, name):
        kept += map(parameter.level_at, amounts)
    return state.with_column(name, added=tuple(dict.fromkeys(kept)))


def _is_in_sheet(state: State, name: str) -> bool:
    return any(run.cells.get(name) for run in state.runs if run.sheet_row)


def _span_of(state: State, name: str, ends: Sequence[Quantity]) -> Span:
    unit = _amounts(state, name).measured_in
    lowest, highest = (read_amount(write_amount(*end), unit) for end in ends)
    return _span_for(state, name, lowest, highest)


def _widened(state: State, name: str, levels: Iterable[str]) -> State:
    parameter = state.parameter(name)
    amounts = (parameter.number(as_amount(parameter, level)) for level in levels)
    known = [*parameter.settings, *(amount for amount in amounts if amount is not None)]
    if parameter.span and {min(known), max(known)} <= parameter.settings.keys():
        return state
    return _with_range(state, name, _span_for(state, name, min(known), max(known)))


def _with_range(state: State, name: str, span: Span) -> State:
    state = _with_only(state, name, [span.lowest, span.highest])
    return state.with_column(name, settings=None, span=span)


def _span_for(state: State, name: str, lowest: float, highest: float) -> Span:
    """With the chemist's own step, where that suits these ends."""
    if state.has_list():
        raise InputError(f"The sheet lists the candidates, so “{name}” cannot be a range.")
    if step := state.setup.column(name).step:
        with suppress(InputError):
            return span_between(lowest, highest, step)
    unit = state.parameter(name).measured_in
    return span_between(lowest, highest, usual_step(name, unit, lowest, highest))


def set_step(state: State, name: str, step: float | None) -> State:
    """Set the finest step of a range. None brings back the usual one."""
    parameter = state.parameter(name)
    if (span := parameter.span) is None:
        raise InputError(f"“{name}” is not a range, so it has no finest step.")
    usual = usual_step(name, parameter.measured_in, span.lowest, span.highest)
    span = span_between(span.lowest, span.highest, usual if step is None else step)
    return state.with_column(name, span=span, step=step)


def set_continuous(state: State, name: str, continuous: bool) -> State:
    """Make a range of a grid, or the reverse. A range that was a grid becomes that grid again."""
    parameter, column = _amounts(state, name), state.setup.column(name)
    if continuous == bool(parameter.span):
        return state
    if parameter.span:
        grid = column.settings or grid_of(parameter.span)
        return state.with_column(name, span=None, settings=grid)
    usable = [n for n, level in parameter.settings.items() if level not in parameter.withdrawn]
    span = _span_for(state, name, min(usable, default=0), max(usable, default=0))
    return state.with_column(name, span=span, settings=tuple(parameter.settings))


def _with_numbers(text: str, words: Mapping[str, float]) -> str:
    items = map(tidy, text.split(";"))
    return ";".join(write_number(words[item]) if item in words else item for item in items)


def set_available(state: State, name: str, level: str, available: bool) -> State:
    """A withdrawn level is not suggested, and its results still teach the model."""
    parameter, level = known_level(state, name, level)
    withdrawn = [w for w in state.setup.column(name).withdrawn if parameter.level(w) != level]
    if not available:
        withdrawn.append(level)
    return state.with_column(name, withdrawn=tuple(withdrawn))


def known_level(state: State, name: str, cell: str) -> tuple[Parameter, str]:
    """The parameter, and the one of its levels that the cell stands for."""
    parameter = state.parameter(name)
    if (level := parameter.level(cell)) not in parameter.levels:
        check_setting(parameter, level)
        raise InputError(f"“{name}” has no level “{level}”.")
    return parameter, level


def set_smiles(state: State, name: str, level: str, smiles: str) -> State:
    if (smiles := smiles.strip()) and not is_smiles(smiles):
        raise InputError(f"“{smiles}” is not a valid SMILES, so {level} stays without one.")
    column = state.setup.column(name)
    known = {each: text for each, text in {**column.smiles, level: smiles}.items() if text}
    substances = {each: said for each, said in column.substances.items() if each != level}
    return state.with_column(name, smiles=known, substances=substances)


def partners(state: State, name: str) -> list[str]:
    """The conditions that go with a parameter's level, such as its catalyst, and not its data."""
    names = [c.name for c in state.setup.columns if c.follows == name and c.role == "ignored"]
    found = [n for n in names if headers.names_condition(n) and not headers.names_descriptor(n)]
    return found[:_MOST_PARTNERS]


def set_partner(state: State, partner: str, level: str, cell: str) -> State:
    filled = {**state.setup.column(partner).filled, level: tidy(cell)}
    return state.with_column(partner, filled=filled)


def lacking_partners(state: State, runs: Sequence[Run]) -> list[str]:
    """A note for each added level among the runs that has no cell in a partner column."""
    return [
        f"{level} has no “{partner}” yet. Give it one on the Space page, and suggest again."
        for parameter in state.parameters
        for level in map(parameter.level, state.setup.column(parameter.name).added)
        for partner in partners(state, parameter.name)
        if any(r.cells.get(parameter.name) == level and not r.cells.get(partner) for r in runs)
    ]


def set_price(state: State, name: str, level: str, price: float | None) -> State:
    if price is not None and not 0 <= price < math.inf:
        raise InputError("A price is a number, and not below 0.")
    level = state.parameter(name).level(level)
    prices = {**state.setup.column(name).prices, level: price}
    return state.with_column(name, prices={each: p for each, p in prices.items() if p is not None})


def set_given(state: State, name: str, level: str | None) -> State:
    """Suggest only for this level, as for today's substrate. None lets the model choose again."""
    parameter = state.parameter(name)
    if level is not None and (level := parameter.level(tidy(level))) not in parameter.levels:
        check_setting(parameter, level)
        raise InputError(f"“{name}” has no level “{level}”. Add it first.")
    return state.with_column(name, given=level)


def mark_level(state: State, name: str, level: str, mark: Mark | None) -> State:
    """Say that a level is probably good or poor, or neither. A marked range gives it up."""
    check_mark(mark)
    parameter, level = known_level(state, name, tidy(level))
    column = state.setup.column(name)
    marks = {cell: own for cell, own in column.marks.items() if parameter.level(cell) != level}
    if mark:
        marks[level] = mark
    ranges = column.marked_ranges
    if (amount := parameter.amount(level)) is not None:
        ranges = tuple(ranges_without(parameter, ranges, Clause(name, (), amount, amount)))
    return state.with_column(name, marks=marks, marked_ranges=ranges)


def mark_range(
    state: State, name: str, lowest: float | None, highest: float | None, mark: Mark | None
) -> State:
    """It replaces the marks within it, and also holds for amounts that are added later."""
    check_mark(mark)
    parameter, column = state.parameter(name), state.setup.column(name)
    check_range(parameter, lowest, highest)
    cut = Clause(name, (), lowest, highest)
    marks = {
        cell: own
        for cell, own in column.marks.items()
        if (amount := parameter.amount(parameter.level(cell))) is None or not cut.covers(amount)
    }
    ranges = list(ranges_without(parameter, column.marked_ranges, cut))
    if mark:
        ranges.append(MarkedRange(lowest, highest, mark))
    return state.with_column(name, marks=marks, marked_ranges=tuple(ranges))


def clear_marks(state: State) -> State:
    columns = (replace(column, marks={}, marked_ranges=()) for column in state.setup.columns)
    return state.with_setup(columns=tuple(columns))


def check_new_name(state: State, name: str) -> None:
    if not name or name in (COST, *(column.name for column in state.setup.columns)):
        raise InputError("A column needs a name that no other has.")


def _with_new(state: State, column: Column) -> State:
    check_new_name(state, column.name)
    if len(state.setup.columns) >= MAX_COLUMNS:
        raise InputError(f"The limit is {MAX_COLUMNS} columns.")
    return state.with_setup(columns=(*state.setup.columns, column))
