"""A new campaign from a sheet."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import count, repeat
from operator import attrgetter

from gollum_core.campaign.edits import dosing, levels
from gollum_core.campaign.edits.deviations import spread_out
from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.records.setup import Setup
from gollum_core.campaign.results.numbers import read_results
from gollum_core.campaign.results.typed import first_reading
from gollum_core.campaign.roles.evidence import Evidence, evidence_of
from gollum_core.campaign.roles.goal import Proposal, is_direction_sure, propose_goal
from gollum_core.campaign.roles.proposal import propose_columns
from gollum_core.campaign.state import RUN_ID, Run, State
from gollum_core.campaign.weighing.stated import states_amounts
from gollum_core.errors import InputError
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.results import is_nd, is_no_value
from gollum_core.sheets.table import Sheet, tidy
from gollum_core.utils.garbage import uncollected
from gollum_core.utils.wording import listing

USUAL_RESULT = "yield"
_WHOLE_NUMBER = re.compile(r"[0-9]{1,15}")


@uncollected()
def start_campaign(
    sheet: Sheet,
    name: str,
    result: str | None = None,
    parameters: Sequence[str] | None = None,
    results: Sequence[str] = (),
) -> State:
    """A campaign with proposed roles and goal, where the caller has not chosen them."""
    if not sheet.rows or not sheet.headers:
        raise InputError("The table is empty.")
    cells = dict(zip(sheet.headers, zip(*sheet.rows, strict=True), strict=True))
    result = None if result is None else tidy(str(result))
    parameters = None if parameters is None else [tidy(str(each)) for each in parameters]
    for wanted in [result, *(parameters or ()), *results]:
        if wanted is not None and wanted not in cells:
            raise InputError(f"There is no column “{wanted}”. There are: {listing(cells, 20)}.")

    notes = sheet.notes
    evidence = evidence_of(cells)
    proposal = propose_goal(evidence, results, parameters, sheet.units) if result is None else None
    goal = result or (proposal.result if proposal else USUAL_RESULT)
    if goal in (parameters or ()):
        raise InputError(f"“{goal}” cannot be both the result and a parameter.")
    if goal not in cells:
        cells[goal] = ("",) * len(sheet.rows)
        evidence[goal] = Evidence(cells[goal])
        notes += (f"No column looks like a result, so an empty one, “{goal}”, was added.",)
    if proposal is None:
        columns = propose_columns(evidence, [goal, *results], parameters, sheet.units)
        proposal = Proposal(goal, (), columns)
    setup = Setup(
        name=tidy(name) or "Campaign",
        columns=proposal.columns,
        goal=Goal(goal, headers.direction(goal)),
        goal_candidates=proposal.candidates,
        direction_is_guess=not is_direction_sure(goal, evidence[goal]),
        sheet_notes=notes,
        marked_rows=dict(sheet.marked),
    )
    state = State(setup, _runs(sheet, cells, setup.named("result")))
    for each in setup.named("result"):
        # A few are failed runs. So many are a program's blanks, in a list of candidates.
        gaps = sorted(filter(is_no_value, evidence[each].distinct))
        if sum(map(cells[each].count, gaps)) > len(cells[each]) / 2:
            state = state.with_column(each, readings=dict.fromkeys(gaps, "pending"))
    state = read_results(state)
    if result is not None and not state.values():
        lost = [run for run in state.with_status("lost") if not is_nd(run.typed(goal))]
        if len(lost) > 1:
            raise InputError(f"“{result}” holds no numbers, so it cannot be the result to improve.")
    state = levels.with_evident_blanks(state, evidence)
    if parameters is None:
        state = spread_out(state)
    state = levels.with_evident_zeros(levels.with_references(state, evidence), evidence)
    return dosing.prefill(state) if states_amounts(state) else state


def _runs(
    sheet: Sheet, cells: Mapping[str, Sequence[str]], results: Sequence[str]
) -> tuple[Run, ...]:
    """A run has the sheet's own `run_id`, if that is a number."""
    ids: Sequence[int] = range(1, len(sheet.rows) + 1)
    if RUN_ID in cells:
        labels = cells[RUN_ID]
        ids = without_repeats(
            [int(own) if _WHOLE_NUMBER.fullmatch(own) else None for own in labels]
        )
    measured = cache(first_reading)
    rows = map(dict, map(zip, repeat(cells), zip(*cells.values(), strict=True)))
    runs = []
    for run_id, number, row in zip(ids, sheet.row_numbers, rows, strict=True):
        own = {}
        for name in results:
            if text := row[name]:
                own[name] = measured(text)
        # An export marks the runs that were excluded.
        excluded = row.get("state") == "excluded"
        runs.append(Run(run_id, "listed", row, number, results=own, excluded=excluded))
    return tuple(sorted(runs, key=attrgetter("id")))


def without_repeats(numbers: Sequence[int | None]) -> tuple[int, ...]:
    """The next free number takes the place of None, and of one that has come before."""
    free = count(1 + max(filter(None, numbers), default=0))
    found: dict[int, None] = {}
    for each in numbers:
        found[next(free) if each is None or each in found else each] = None
    return tuple(found)
