"""A filled-in sheet taken into a campaign, so that nothing in it counts twice."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from gollum_core.campaign.importing import columns
from gollum_core.campaign.importing.agreement import is_respelt
from gollum_core.campaign.importing.changes import Change, Key, applied
from gollum_core.campaign.importing.comparing import Comparer, exclusion
from gollum_core.campaign.importing.later_deviations import in_columns
from gollum_core.campaign.importing.matching import in_other_wells, match
from gollum_core.campaign.importing.preview import Item, Line, Preview, line_of
from gollum_core.campaign.importing.rows import rows_of, with_stored_marks
from gollum_core.campaign.importing.without_ids import waiting_twins
from gollum_core.campaign.reports.surf_sheet import planned_cells
from gollum_core.campaign.state import RUN_ID, Cells, Run, State
from gollum_core.errors import InputError
from gollum_core.sheets.table import Sheet
from gollum_core.utils.garbage import uncollected
from gollum_core.utils.grouping import grouped
from gollum_core.utils.wording import listing

_MOST_WARNINGS = 100


@dataclass(frozen=True)
class Intake:
    before: State
    """The campaign that the changes are made to, with any new controls withdrawn."""
    state: State
    """With every change but those that are held back."""
    items: list[Item]
    run_ids: Mapping[int, int]
    """By its number, the run that each row is about."""
    notes: list[str]

    def taken(self, turned: Collection[Key]) -> list[Item]:
        """`turned` are the changes where the chemist has decided against the proposal."""
        return [i for i in self.items if bool(i.change.hold) == (i.change.key in turned)]

    def lines(self, turned: Collection[Key] = ()) -> list[Line]:
        by_row = grouped((item.change.row, item) for item in self.taken(turned))
        return [line_of(run_id, by_row.get(row, ())) for row, run_id in self.run_ids.items()]

    def warnings(self) -> list[str]:
        """What the preview points out, for a program, which has none."""
        doubts = [
            f"{item.place}{', left out' if item.change.hold else ''}: {item.text}"
            for item in sorted(self.items, key=lambda item: not item.change.hold)
            if item.doubtful
        ]
        if len(doubts) > _MOST_WARNINGS:
            doubts[_MOST_WARNINGS:] = [f"… and {len(doubts) - _MOST_WARNINGS:,} more changes."]
        return [*self.notes, *doubts]


@uncollected()
def take_in(state: State, sheet: Sheet, *, by_conditions: bool = True) -> Intake:
    """A row without a run ID is a new run, unless matched `by_conditions`. Blanks erase nothing."""
    sheet = columns.with_present_names(state, columns.with_stored_headers(state, sheet))
    if not set(state.setup.named("result")) & set(sheet.headers):
        goal = state.setup.goal.result
        raise InputError(f"The sheet has no column “{goal}” to take the results from.")
    state, sheet = in_columns(state, sheet)
    changes, run_ids, notes = _compare(state, sheet, by_conditions)
    after = applied(state, changes)
    items = list(map(Preview(state, after, sheet.marked).item, changes))
    if any(change.hold for change in changes):
        after = applied(state, [change for change in changes if not change.hold])
    return Intake(state, after, items, run_ids, notes)


def merge_as_shown(
    state: State, sheet: Sheet, shown: Sequence[Item], turned: Collection[Key] = ()
) -> State:
    intake = take_in(state, sheet)
    if intake.items != shown:
        raise InputError("The campaign has changed since that preview. Check the new one.")
    if not turned:
        return intake.state
    refused = [i.change for i in shown if i.change.key in turned and not i.change.hold]
    return applied(intake.before, [item.change for item in intake.taken(turned)], refused)


def _news(state: State, cells: Cells, run: Run) -> Cells:
    """The row without what only repeats the run's plate and well, as an export wrote them."""
    planned = planned_cells(state, run).items()
    return {**cells, **{n: "" for n, cell in planned if n in cells and is_respelt(cells[n], cell)}}


def _compare(
    state: State, sheet: Sheet, by_conditions: bool
) -> tuple[list[Change], dict[int, int], list[str]]:
    """The changes, each row's run ID, and notes on the sheet."""
    rows = rows_of(state, sheet)
    if by_conditions:
        rows = with_stored_marks(state, rows)
    # A filter that was left on hides rows, which says nothing against them.
    struck = {number for number, mark in sheet.marked.items() if mark != "hidden"}
    matches = match(state, rows, struck, by_conditions=by_conditions)
    misplaced = in_other_wells(state, rows, matches)
    added, unused = columns.further_columns(state, sheet)
    comparer = Comparer(state, sheet.headers, added)
    free_ids = count(1 + max((run.id for run in state.runs), default=0))
    changes, run_ids, skipped = [], {}, []
    for number, cells in rows.items():
        run = matches.get(number)
        if run is None and cells.get(RUN_ID):
            skipped.append(number)
            continue
        run_id = run.id if run else next(free_ids)
        try:
            if run:
                own = comparer.changes(number, _news(state, cells, run), run)
            else:
                own = [comparer.new_run(number, cells, run_id)]
        except InputError as error:
            if number not in struck:
                raise InputError(f"Row {number}: {error}") from error
            skipped.append(number)
            continue
        if number in misplaced:
            own = [replace(change, hold="other well") for change in own]
        if number in struck:
            if run and state.status(run) == "done" and not any(c.excluded for c in own):
                own.append(exclusion(number, run, "struck through"))
            own = [replace(change, hold="struck through") for change in own]
        changes += own
        run_ids[number] = run_id
    changed = {change.row for change in changes}
    idle = [number for number in matches if number not in changed and not rows[number].get(RUN_ID)]
    remarks = {
        "Taken for a finished run, though a replicate waits for its result; if it is that one's, "
        "give its run_id": waiting_twins(state, matches, idle),
        "Kept as notes, which the model does not see": added,
        "Not recorded, since the campaign has no such column": unused,
        "Not recorded, since it is no amount to add": comparer.unread,
        "Left out, since the row is struck through": [f"row {number}" for number in skipped],
    }
    return changes, run_ids, [f"{why}: {listing(own)}." for why, own in remarks.items() if own]
