"""A new campaign from a sheet."""

import itertools
import re
from collections.abc import Mapping, Sequence

from gollum_core.campaign.columns.parameters import parameters_of
from gollum_core.campaign.columns.results.numbers import read_results
from gollum_core.campaign.edits.deviations import spread_out
from gollum_core.campaign.edits.levels import blank_is_none, blanks_are_zero, follow_references
from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.records.setup import Setup
from gollum_core.campaign.records.state import RUN_ID, Run, State
from gollum_core.campaign.roles import surf
from gollum_core.campaign.roles.evidence import Evidence, evidence_of
from gollum_core.campaign.roles.goal import Proposal, is_direction_sure, propose_goal
from gollum_core.campaign.roles.proposal import propose_columns
from gollum_core.campaign.space.inferred_rules import sheet_ties
from gollum_core.errors import InputError
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import is_gap
from gollum_core.sheets.cells.results import is_nd, is_no_value
from gollum_core.sheets.table import Sheet, tidy
from gollum_core.utils.wording import listing

USUAL_RESULT = "yield"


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
    for wanted in [*([] if result is None else [result]), *(parameters or ()), *results]:
        if wanted not in cells:
            raise InputError(f"There is no column “{wanted}”. There are: {listing(cells, 20)}.")

    notes, evidence = sheet.notes, evidence_of(cells)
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
    rows = zip(sheet.row_numbers, zip(*cells.values(), strict=True), strict=True)
    # An export marks the runs that were excluded.
    labels = cells.get("state", [""] * len(sheet.rows))
    runs = tuple(
        Run(
            run_id,
            "listed",
            dict(zip(cells, row, strict=True)),
            sheet_row=number,
            excluded=label == "excluded",
        )
        for run_id, (number, row), label in zip(_run_ids(sheet), rows, labels, strict=True)
    )
    state = State(setup, tuple(sorted(runs, key=lambda run: run.id)))
    for each in setup.named("result"):
        # A few are failed runs. So many are a program's blanks, in a list of candidates.
        gaps = list(filter(is_no_value, cells[each]))
        if len(gaps) > len(cells[each]) / 2:
            state = state.with_column(each, readings=dict.fromkeys(sorted(gaps), "pending"))
    state = read_results(state)
    lost = [run for run in state.with_status("lost") if not is_nd(state.measurement(run).typed)]
    if result is not None and not state.values() and len(lost) > 1:
        raise InputError(f"“{result}” holds no numbers, so it cannot be the result to improve.")
    state = _with_evident_blanks(state, evidence)
    if parameters is None:
        state = spread_out(state)
    return _with_evident_zeros(_with_references(state, evidence), evidence)


def _with_evident_blanks(state: State, sheet: Mapping[str, Evidence]) -> State:
    """A blank means that none was used in SURF, and beside a lone mark such as `yes`."""
    for column in state.setup.columns:
        own = sheet[column.name]
        if column.role != "parameter" or column.numeric or len(own.filled) == len(own.cells):
            continue
        if surf.is_surf(sheet) or (len(own.distinct) == 1 and not own.cells[0]):
            state = blank_is_none(state, column.name)
    return state


def _with_references(state: State, sheet: Mapping[str, Evidence]) -> State:
    labels = next(
        (own.cells for name, own in sheet.items() if headers.names_identifier(name)), None
    )
    for name in state.setup.named("parameter"):
        if labels and name in sheet and not state.setup.column(name).numeric:
            state = follow_references(state, name, sheet[name].cells, labels)
    return state


def _with_evident_zeros(state: State, sheet: Mapping[str, Evidence]) -> State:
    """A blank or a dash is 0 where the other ingredients make up the total in each such row."""
    amounts = [c.name for c in state.setup.columns if c.role == "parameter" and c.numeric]
    if not any(
        is_gap(cell) for name in amounts if name in sheet for cell in set(sheet[name].cells)
    ):
        return state
    parameters = parameters_of(state)
    zeros: set[str] = set()
    for tie in sheet_ties(state, parameters):
        if tie.mixture:
            zeros |= tie.mixture.left_blank - tie.mixture.unrecorded
    for parameter in parameters:
        if parameter.name in zeros:
            state = blanks_are_zero(state, parameter)
    return state


def _run_ids(sheet: Sheet) -> list[int]:
    """The sheet's own `run_id` where it has one, and else the next free number."""
    labels = sheet.column(RUN_ID) if RUN_ID in sheet.headers else [""] * len(sheet.rows)
    own = [int(label) if re.fullmatch(r"[0-9]{1,15}", label) else None for label in labels]
    free = itertools.count(1 + max((each for each in own if each is not None), default=0))
    ids: dict[int, None] = {}
    for each in own:
        ids[next(free) if each is None or each in ids else each] = None
    return list(ids)
