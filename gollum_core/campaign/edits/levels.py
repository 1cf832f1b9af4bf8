"""What the chemist says about a parameter's levels: merges, blanks, and numbers for words."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gollum_core.campaign.edits.columns import meant_cells
from gollum_core.campaign.levels.parameters import BLANK, Parameter
from gollum_core.campaign.levels.spans import even_step, span_between
from gollum_core.campaign.records.setup import Column, Span
from gollum_core.campaign.roles import surf
from gollum_core.campaign.roles.evidence import Evidence
from gollum_core.campaign.roles.set_or_measured import as_parameter
from gollum_core.campaign.space.inferred_rules import sheet_ties
from gollum_core.campaign.state import Run, State
from gollum_core.errors import InputError
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.amounts import holds_numbers
from gollum_core.sheets.cells.numbers import is_gap, read_quantity

_DITTO = re.compile(
    r"""[-–— ]*(?:["〃“”„″]|''|’’)[-–— ]*|[↓⬇]|do\.|-do-|(?:ditto|dito|dto|idem|ibid)\.?"""
    r"|same|(?:same )?as (?:above|before|previous)|see above|wie oben|s\. ?o\.|同上",
    re.IGNORECASE,
)
_AS_ENTRY = re.compile(
    r"(?:(?:same )?as|like|see|cf\.?) (?:in |for )?(?:entry|run|exp\.?|experiment) #?(\w+)",
    re.IGNORECASE,
)
_MOST_WORDS = 4


def is_ditto(cell: str) -> bool:
    """Whether a cell stands for the one above it."""
    return _DITTO.fullmatch(cell) is not None


def _points_elsewhere(cell: str) -> bool:
    return is_ditto(cell) or _AS_ENTRY.fullmatch(cell) is not None


def with_evident_blanks(state: State, sheet: Mapping[str, Evidence]) -> State:
    """A blank means that none was used in SURF, and beside a lone mark such as `yes`."""
    for column in state.setup.columns:
        own = sheet[column.name]
        if column.role != "parameter" or column.numeric or len(own.filled) == len(own.cells):
            continue
        if surf.is_surf(sheet) or (len(own.distinct) == 1 and not own.cells[0]):
            state = blank_is_none(state, column.name)
    return state


def with_references(state: State, sheet: Mapping[str, Evidence]) -> State:
    """`as entry 1` counts as that entry's level, where just one row above has that label."""
    labels = next((own.cells for name, own in sheet.items() if headers.names_identifier(name)), ())
    for name in state.setup.named("parameter"):
        if not labels or name not in sheet or state.setup.column(name).numeric:
            continue
        if any(map(_AS_ENTRY.fullmatch, set(sheet[name].cells))):
            state = with_aliases(state, name, _referred_to(sheet[name].cells, labels))
    return state


def _referred_to(cells: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    counts = Counter(labels)
    by_label: dict[str, str] = {}
    aliases = {}
    for label, cell in zip(labels, cells, strict=True):
        reference = _AS_ENTRY.fullmatch(cell)
        if reference and reference[1] in by_label:
            aliases[cell] = by_label[reference[1]]
        meant = aliases.get(cell, cell)
        if counts[label] == 1 and not is_gap(meant) and not _points_elsewhere(meant):
            by_label[label] = meant
    return aliases


def with_evident_zeros(state: State, sheet: Mapping[str, Evidence]) -> State:
    """A blank or a dash is 0 where the other ingredients make up the total in each such row."""
    amounts = [c.name for c in state.setup.columns if c.role == "parameter" and c.numeric]
    cells = {cell for name in amounts if name in sheet for cell in sheet[name].cells}
    if not any(map(is_gap, cells)):
        return state
    mixtures = [tie.mixture for tie in sheet_ties(state) if tie.mixture]
    for parameter in state.parameters:
        name = parameter.name
        if any(name in mixture.left_blank - mixture.unrecorded for mixture in mixtures):
            column = state.setup.column(name)
            zeros = {cell: "0" for cell, level in parameter.known_cells.items() if level == BLANK}
            settings = column.settings and tuple(sorted({0.0, *column.settings}))
            span = column.span and _from_zero(parameter, column.span)
            aliases = {**column.aliases, **zeros}
            state = state.with_column(name, aliases=aliases, settings=settings, span=span)
    return state


def _from_zero(parameter: Parameter, span: Span) -> Span:
    step = even_step(parameter.name, parameter.measured_in, span.highest)
    return span_between(0.0, span.highest, step) if span.lowest > 0 else span


def merge_levels(state: State, name: str, level: str, into: str) -> State:
    """Count one level as another. The cells keep what was typed."""
    parameter = state.parameter(name)
    if level == into or not {level, into} <= set(parameter.levels):
        raise InputError(f"Choose two different levels of “{name}”.")
    cells = [cell for cell, known in parameter.known_cells.items() if known == level]
    return with_aliases(state, name, dict.fromkeys(cells, into))


def with_synonyms(state: State, rows: Sequence[Mapping[str, str]]) -> State:
    """Ahead of new rows: another name for a level counts as that level."""
    for parameter in state.parameters:
        name = parameter.name
        new = sorted({cells[name] for cells in rows if name in cells} - {*parameter.known_cells})
        if aliases := {cell: level for cell in new if (level := parameter.synonym(cell))}:
            state = with_aliases(state, name, aliases)
    return state


def uses(state: State, parameter: Parameter, level: str) -> tuple[int, int]:
    """For sorting spellings, the likelier last: by their rows, and then the shorter."""
    cells = (run.cells.get(parameter.name, BLANK) for run in state.runs)
    return sum(parameter.level(cell) == level for cell in cells), -len(level)


def separate_level(state: State, name: str, cell: str) -> State:
    aliases = {c: level for c, level in state.setup.column(name).aliases.items() if c != cell}
    return retyped(state, state.with_column(name, aliases=aliases), name)


def keep_apart(state: State, name: str, pair: tuple[str, str]) -> State:
    return state.with_column(name, kept_apart=(*state.setup.column(name).kept_apart, pair))


def unexplained_blanks(state: State, parameter: Parameter) -> list[Run]:
    """The sheet's rows with a blank or a ditto mark, until the chemist has said what that means."""
    gaps = {level for level in parameter.levels if level == BLANK or _points_elsewhere(level)}
    # Beside ticks, a blank is a choice.
    if BLANK in parameter.choices or not gaps:
        return []
    name = parameter.name
    aliases = state.setup.column(name).aliases
    return [
        run
        for run in state.runs
        if run.sheet_row
        and (cell := run.cells.get(name, BLANK)) not in aliases
        and parameter.level(cell) in gaps
    ]


def blank_is_none(state: State, name: str) -> State:
    """Blanks join the level that says that none was used, which is 0 for an amount."""
    parameter = state.parameter(name)
    said = (each for each in parameter.levels if each.lower() in ("none", "-", "na", "n/a"))
    written = [each for each in parameter.levels if not _points_elsewhere(each)]
    return _with_blanks_as(state, name, "0" if holds_numbers(name, written) else next(said, "none"))


def blank_is_unknown(state: State, name: str) -> State:
    return _with_blanks_as(state, name, BLANK)


def _with_blanks_as(state: State, name: str, level: str) -> State:
    runs = unexplained_blanks(state, state.parameter(name))
    cells = sorted({run.cells.get(name, BLANK) for run in runs})
    return with_aliases(state, name, dict.fromkeys(cells, level))


def fill_down(state: State, name: str) -> State:
    """Blanks and ditto marks take the cell above, as in a merged cell that was saved as CSV."""
    gaps = {run.id for run in unexplained_blanks(state, state.parameter(name))}
    changed = []
    above = None
    for run in state.sheet_runs():
        if run.id not in gaps:
            above = run.cells.get(name, BLANK)
        elif above is None:
            raise InputError(f"“{name}” is blank in {run.place}, and no row is above that one.")
        else:
            changed.append(replace(run, cells={**run.cells, name: above}))
    # The blanks of a later sheet mean the same.
    filled = state.with_runs(changed).with_answer(f"blanks in {name}", "above")
    return retyped(state, filled, name)


def words_among_numbers(parameter: Parameter, column: Column) -> list[str]:
    """Levels such as `rt` and `reflux`, where the others are amounts."""
    if parameter.numeric:
        return sorted(column.numbers)
    words = [level for level in parameter.choices if not read_quantity(level) and not is_gap(level)]
    numbers = [level for level in parameter.choices if read_quantity(level)]
    are_few = len(words) <= min(_MOST_WORDS, len(numbers) + 1)
    return words if are_few and holds_numbers(column.name, numbers) else []


def set_number(state: State, name: str, word: str, number: float | None) -> State:
    """The number is in the parameter's unit. Once every word has one, it counts as amounts."""
    numbers = {w: n for w, n in state.setup.column(name).numbers.items() if w != word}
    if number is not None:
        numbers[word] = float(number)
    return retyped(state, state.with_column(name, numbers=numbers), name)


def with_aliases(state: State, name: str, new: Mapping[str, str]) -> State:
    aliases = {**state.setup.column(name).aliases, **new}
    return retyped(state, state.with_column(name, aliases=aliases), name)


def retyped(before: State, state: State, name: str) -> State:
    """A change of levels can make amounts of labels, or the reverse."""
    was, now = (holds_numbers(name, meant_cells(each, name)) for each in (before, state))
    return state if was == now else as_in_sheet(state, name)


def as_in_sheet(state: State, name: str) -> State:
    """The parameter as amounts or labels, and with the settings, that its cells give."""
    column = as_parameter(name, meant_cells(state, name), "chosen")
    return state.with_column(
        name, numeric=column.numeric, settings=column.settings, span=column.span, step=None
    )
