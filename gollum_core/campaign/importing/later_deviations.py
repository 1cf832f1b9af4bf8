"""A later sheet of deviations, in the columns that the campaign's first one was given."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from gollum_core.campaign.deviations.controls import gave_something, unwanted
from gollum_core.campaign.deviations.entries import Entry, entries_of, one_for_each
from gollum_core.campaign.deviations.finding import MOST_ROWS
from gollum_core.campaign.deviations.layout import Layout, Varied
from gollum_core.campaign.edits.deviations import layout_in_force, names_in_campaign, text_column
from gollum_core.campaign.edits.new_campaign import without_repeats
from gollum_core.campaign.state import RUN_ID, Cells, State
from gollum_core.errors import InputError
from gollum_core.sheets.table import Sheet
from gollum_core.utils.wording import listing


def in_columns(state: State, sheet: Sheet) -> tuple[State, Sheet]:
    """The sheet with the campaign's columns, and the campaign with new controls withdrawn.

    Any other campaign or sheet comes back as it is.
    """
    text = text_column(state)
    if text is None or text not in sheet.headers or not (first := layout_in_force(state, text)):
        return state, sheet
    names = names_in_campaign(state, first.columns)
    if set(names.values()) <= set(sheet.headers):
        return state, sheet
    rows = [
        (number, cells)
        for number, row in zip(sheet.row_numbers, sheet.rows, strict=True)
        for cells in one_for_each(
            dict(zip(sheet.headers, row, strict=True)), text, state.setup.named("result")
        )
    ]
    if len(rows) > MOST_ROWS:
        raise InputError(f"A sheet of deviations can have {MOST_ROWS} rows at most.")
    entries = entries_of(rows, text)
    runs = {_said(entry): run for entry, run in zip(first.entries, state.sheet_runs(), strict=True)}
    levels: dict[int, Cells] = {
        index: {name: runs[_said(entry)].cells.get(name, "") for name in names.values()}
        for index, entry in enumerate(entries)
        if _said(entry) in runs
    }
    new = [i for i, (_, cells) in enumerate(rows) if i not in levels and not cells.get(RUN_ID)]
    state, placed = _place(state, first, names, [(entries[i], rows[i][1]) for i in new])
    levels |= dict(zip(new, placed, strict=True))

    added = {name: None for each in levels.values() for name in each if name not in sheet.headers}
    headers = (*sheet.headers, *added)
    filled = tuple(
        tuple(cells.get(name) or levels.get(index, {}).get(name, "") for name in headers)
        for index, (_, cells) in enumerate(rows)
    )
    # The further alternatives of a row need numbers of their own.
    numbers = without_repeats([number for number, _ in rows])
    return state, replace(sheet, headers=headers, rows=filled, row_numbers=numbers)


def _said(entry: Entry) -> Entry:
    return replace(entry, row=0)


def _place(
    state: State, first: Layout, names: Mapping[str, str], rows: Sequence[tuple[Entry, Cells]]
) -> tuple[State, list[dict[str, str]]]:
    """The levels of new rows, which are read as if they had ended the first sheet."""
    start = len(first.entries)
    runs = state.sheet_runs()
    # No answer about a row of the first sheet may apply to the same row of this one.
    later = [replace(entry, row=-entry.row) for entry, _ in rows]
    joint = Layout([*first.entries, *later], state.setup.answers)
    unplaced = {i for d in joint.doubts if d.key not in state.setup.answers for i in d.entries}
    unplaced |= joint.left_out
    parameters = state.parameters_by_name
    worked = [False] * start + gave_something(state, [cells for _, cells in rows])
    levels: list[dict[str, str]] = [{} for _ in rows]
    lacking = []
    for column in joint.columns:
        earlier = _earlier(column, first, start)
        name = names.get(earlier.name) if earlier else column.name
        if name is None or (not earlier and name not in parameters):
            lacking.append(column)
            continue
        own = {c: run.cells.get(name, "") for c, run in zip(column.cells, runs, strict=False)}
        for each, cell in zip(levels, column.cells[start:], strict=True):
            each[name] = own.get(cell, cell)
        known = parameters[name].levels if name in parameters else ()
        unused = [c for c in unwanted(column, worked) if c not in own and c not in known]
        if unused:
            withdrawn = dict.fromkeys([*state.setup.column(name).withdrawn, *unused])
            state = state.with_column(name, withdrawn=tuple(withdrawn))
    _check_placed(joint, start, unplaced, lacking)
    return state, levels


def _check_placed(joint: Layout, start: int, unplaced: set[int], lacking: list[Varied]) -> None:
    def quoted(places: Iterable[int]) -> str:
        entries = (joint.entries[index] for index in sorted(places) if index >= start)
        return listing((f"“{entry.text}” (row {-entry.row})" for entry in entries), 8)

    faults = []
    if said := quoted(unplaced):
        faults.append(
            f"It is not clear what is changed in {said}. Write “X instead of Y”, where Y is the "
            "standard level, or take the row out."
        )
    for column in lacking:
        if said := quoted(set(column.places) - unplaced):
            faults.append(
                f"For {said}, first add the parameter “{column.name}”, with the level "
                f"“{column.standard}” for the runs so far."
            )
    if faults:
        raise InputError(" ".join(faults))


def _earlier(column: Varied, first: Layout, start: int) -> Varied | None:
    """The first sheet's column that the same entries change."""
    places = [place for place in column.places if place < start]
    alike = [each for each in first.columns if each.places == places]
    same_cells = [each for each in alike if each.cells == column.cells[:start]]
    named = [each for each in alike if each.name == column.name]
    return next(iter(named or same_cells or alike), None)
