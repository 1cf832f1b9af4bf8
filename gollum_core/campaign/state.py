"""Everything a campaign knows, as immutable records."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, wraps
from itertools import compress, count
from operator import attrgetter
from string import ascii_uppercase
from typing import Any, Literal, TypeVar, TypeVarTuple, cast

from gollum_core.campaign.levels.matches import Match, Matcher, beside_ligands
from gollum_core.campaign.levels.other_columns import column_matcher, typed_matcher
from gollum_core.campaign.levels.parameters import (
    Conditions,
    Parameter,
    check_parameters,
    conditions_of,
    conditions_of_each,
    parameter_of,
)
from gollum_core.campaign.records.dosing import Basis
from gollum_core.campaign.records.plans import Background
from gollum_core.campaign.records.setup import Reading, Setup
from gollum_core.chemistry.substances import Substance
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.results import is_pending
from gollum_core.utils.grouping import grouped
from gollum_core.utils.memo import Memo
from gollum_core.utils.wording import listing

RUN_ID = "run_id"
LOST = "lost"
_KNOWN_AHEAD = re.compile("cost|price|theor|expected", re.IGNORECASE)
"""Results that a candidate can have before it is run."""

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
"""What a function takes after the state."""

Stage = Literal["listed", "draft", "replaced", "running", "closed"]
"""Where a run stands: a row of the sheet, suggested, superseded by a newer suggestion, on the
bench, or taken off the bench by the first fit after its result came in."""

Status = Literal["candidate", "draft", "replaced", "running", "done", "lost", "excluded"]
"""What a run means for the goal, from its stage and its result."""

Kind = Literal["", "own", "control", "replicate", "rejected"]
"""Why a run has its well, where the model did not pick it, or that the well awaits a refill."""
Cells = Mapping[str, str]
"""A row's texts, by header."""


@dataclass(frozen=True, slots=True)
class Measurement:
    typed: str
    value: float | None


_NOT_MEASURED = Measurement("", None)


@dataclass(frozen=True)
class Prediction:
    """A predicted result and the 90% interval for one new run."""

    value: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Dose:
    level: str
    amount: float | None
    """None where the molar mass is not known, or the amount is in a unit such as ppm or mM."""
    unit: str
    basis: Basis | None = None


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    stage: Stage
    cells: Mapping[str, str]
    sheet_row: int | None = None
    plate: int | None = None
    well: int | None = None
    """The run's place in its plate, counted from 1 along the rows."""
    results: Mapping[str, Measurement] = field(default_factory=dict)
    predictions: Mapping[str, Prediction] = field(default_factory=dict)
    """As they stood when the run was suggested. An exploring run has none."""
    per_row: int = 12
    """How many wells a row of its plate has."""
    kind: Kind = ""
    pinned: bool = False
    excluded: bool = False
    doses: Mapping[str, Dose] | None = None
    """By reagent, what the run was started with. None until that is fixed."""
    uploaded: Mapping[str, str] = field(default_factory=dict)
    """By header, what the last sheet that was merged into the run said."""

    @property
    def place(self) -> str:
        """Where the chemist finds it."""
        return f"row {self.sheet_row}" if self.sheet_row else f"run {self.id}"

    @property
    def well_name(self) -> str:
        """As in `B3`. It is blank for a run that has no well, or has given it up."""
        if self.well is None or (self.stage in ("listed", "replaced") and self.kind != "rejected"):
            return ""
        row, column = divmod(self.well - 1, self.per_row)
        return f"{ascii_uppercase[row % 26]}{column + 1}"

    @property
    def purpose(self) -> str:
        return "own idea" if self.kind == "own" else self.kind

    @property
    def is_on_record(self) -> bool:
        """Whether it is a row of the sheet or was started. What it has cannot be deleted."""
        return bool(self.sheet_row) or self.stage not in ("draft", "replaced")

    def typed(self, result: str) -> str:
        return self.results.get(result, _NOT_MEASURED).typed

    def set_aside(self) -> "Run":
        """A row of the sheet is a candidate again, and any other draft counts as replaced."""
        return replace(self, stage="listed" if self.sheet_row else "replaced")


@dataclass(frozen=True)
class Event:
    time: str
    text: str
    changes: str | None = None
    """As JSON, each fact that changed with its old and new value. Without it there is no undo."""
    undoes: int | None = None
    """The place of an earlier event in the history."""


@dataclass(frozen=True)
class State:
    """A campaign at one moment. What follows from it is worked out once, and never stored."""

    setup: Setup
    runs: tuple[Run, ...]
    events: tuple[Event, ...] = ()
    memo: Memo = field(default_factory=Memo, compare=False, repr=False)
    """Handed on from state to state, for what most edits leave as it was."""
    earlier: tuple[Background, ...] = field(default=(), compare=False, repr=False)
    """What the app remembers besides this campaign, the newest first. It is in no campaign file."""
    _made: dict[Hashable, Any] = field(default_factory=dict, init=False, compare=False, repr=False)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """Excluded runs, and suggestions never taken up, leave no trace in them."""
        columns, counts = self.setup.columns, self.by_run("on record", attrgetter("is_on_record"))
        if any(run.excluded for run in self.runs):
            listed = {run.id for run in self.blank_rows}
            counts = [r.is_on_record and (not r.excluded or r.id in listed) for r in self.runs]
        rows = list(
            compress(self.by_run("cells and row", attrgetter("cells", "sheet_row")), counts)
        )
        listed_only = any(column.span for column in columns) and self.has_list()
        # Most changes leave all cells as they were, and comparing is far quicker than reading.
        made = (
            parameter_of(c, columns, rows, listed_only) for c in columns if c.role == "parameter"
        )
        return self.memo.get("parameters", (columns, rows, listed_only), lambda: tuple(made))

    @cached_property
    def parameters_by_name(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for parameter in self.parameters}

    def parameter(self, name: str) -> Parameter:
        check_parameters([name], self.parameters_by_name)
        return self.parameters_by_name[name]

    def substance(self, column: str, text: str) -> Substance | None:
        """What a level, a cell or a name in a mixture is. None while unknown or in doubt.

        A reagent that is in no column has its own name for one. Of `2 M aq. K2CO3`, this is the
        pure K2CO3. `dioxane/H2O 4:1` is no substance, but each of its names is.
        """
        return self.match(column, text).substance

    def match(self, column: str, text: str) -> Match:
        return _match(self, column, text)

    def matcher(self, column: str) -> Matcher:
        return _matcher(self, column)

    def conditions(self, run: Run) -> Conditions:
        return conditions_of(run.cells, self.parameters)

    @cached_property
    def all_conditions(self) -> list[Conditions]:
        """Those of each run."""
        parameters, rows = self.parameters, self.by_run("cells", attrgetter("cells"))
        made = partial(conditions_of_each, rows, parameters)
        return self.memo.get("conditions of runs", (parameters, rows), made)

    def by_conditions(self, runs: Iterable[Run]) -> dict[Conditions, list[Run]]:
        return grouped((self.conditions(run), run) for run in runs)

    def measurement(self, run: Run) -> Measurement:
        """The run's result for the goal."""
        return run.results.get(self.setup.goal.result, _NOT_MEASURED)

    def value(self, run: Run, result: str) -> float | None:
        """The number that counts, which an excluded run has none of."""
        return None if run.excluded else run.results.get(result, _NOT_MEASURED).value

    def with_setup(self, **fields: Any) -> "State":
        return replace(self, setup=replace(self.setup, **fields))

    def with_answer(self, key: str, word: str) -> "State":
        return self.with_setup(answers={**self.setup.answers, key: word})

    def with_column(self, name: str, /, **fields: Any) -> "State":
        columns = (replace(c, **fields) if c.name == name else c for c in self.setup.columns)
        return self.with_setup(columns=tuple(columns))

    def with_runs(self, changed: Iterable[Run]) -> "State":
        by_id, runs = {run.id: run for run in changed}, list(self.runs)
        for place in self._places_of(by_id):
            runs[place] = by_id[runs[place].id]
        return replace(self, runs=tuple(runs))

    def runs_among(self, run_ids: Collection[int]) -> list[Run]:
        """Those of these runs that the campaign has, in its order."""
        return [self.runs[place] for place in self._places_of(run_ids)]

    def _places_of(self, run_ids: Collection[int]) -> list[int]:
        ids = self.by_run("id", attrgetter("id"))
        places = self.memo.get("places", (ids,), lambda: dict(zip(ids, count())))
        return sorted({places[run_id] for run_id in run_ids if run_id in places})

    def by_run(
        self, name: Hashable, work: Callable[[Run], T], source: object = None
    ) -> Sequence[T]:
        """What follows from each run and `source`. An edit costs only the runs that it changes."""
        return self.memo.each(("by run", name), self.runs, work, source)

    def changed_runs(self, before: "State") -> list[tuple[Run | None, Run]]:
        """The runs that an edit has added or made anew, each after what it was."""
        places = self.memo.replaced_places(before.runs, self.runs)
        old, new = (
            [*(runs[place] for place in places), *runs[len(others) :]]
            for runs, others in ((before.runs, self.runs), (self.runs, before.runs))
        )
        by_id = {run.id: run for run in old}
        return [(by_id.get(run.id), run) for run in new if by_id.get(run.id) is not run]

    def without_drafts(self) -> "State":
        """A draft keeps its row and prediction, in case it is still taken up on another screen."""
        return self.with_runs(run.set_aside() for run in self.runs if run.stage == "draft")

    def is_pending(self, result: str, typed: str) -> bool:
        """Whether this text in a result column means that there is no result yet."""
        chosen = self._readings[result].get(typed)
        return is_pending(typed) if chosen is None else chosen == "pending"

    @cached_property
    def _readings(self) -> dict[str, Mapping[str, Reading]]:
        return {column.name: column.readings for column in self.setup.columns}

    def status(self, run: Run) -> Status:
        measurement = self.measurement(run)
        if run.excluded:
            return "excluded"
        if measurement.value is not None:
            return "done"
        if measurement.typed and not self.is_pending(self.setup.goal.result, measurement.typed):
            return "lost"
        if run.stage == "listed":
            offered = self._came_blank(run) and self.setup.blank_rows != "running"
            return "candidate" if offered else "running"
        return "running" if run.stage == "closed" else run.stage

    def is_planned(self, run: Run) -> bool:
        return self.status(run) in ("candidate", "draft", "replaced")

    def with_status(self, *wanted: Status) -> list[Run]:
        return list(compress(self.runs, self._have(wanted)))

    def conditions_with(self, *wanted: Status) -> set[Conditions]:
        return set(self.conditions_of_runs(*wanted))

    def conditions_of_runs(self, *wanted: Status) -> list[Conditions]:
        """One entry for each of the runs `with_status`."""
        return list(compress(self.all_conditions, self._have(wanted)))

    def _have(self, wanted: Collection[Status]) -> Iterable[bool]:
        return map(set(wanted).__contains__, self._statuses)

    @cached_property
    def _statuses(self) -> list[Status]:
        return list(map(self.status, self.runs))

    def values(self, result: str | None = None, runs: Sequence[Run] | None = None) -> list[float]:
        """The values that count: by default of the goal's result, and among all runs."""
        result = result or self.setup.goal.result
        runs = self.runs if runs is None else runs
        return [v for run in runs if (v := self.value(run, result)) is not None]

    def bench(self) -> list[Run]:
        """The suggested and running runs, newest plate first.

        A run stays here after its result is typed, until the next fit has used it.
        """
        return _by_plate(
            run
            for run, status in zip(self.runs, self._statuses, strict=True)
            if run.stage in ("draft", "running") or status == "running"
        )

    def made(self) -> list[Run]:
        """The runs that are done, running, lost or excluded, newest plate first."""
        return _by_plate(self.with_status("done", "running", "lost", "excluded"))

    def sheet_runs(self) -> list[Run]:
        """The sheet's rows, in its order."""
        return sorted(filter(attrgetter("sheet_row"), self.runs), key=attrgetter("sheet_row"))

    def has_list(self) -> bool:
        """Whether the sheet lists the candidates."""
        return self.setup.blank_rows != "running" and bool(self.blank_rows)

    @cached_property
    def blank_rows(self) -> list[Run]:
        """The rows that had no result in the sheet, whatever has become of them since."""
        return list(filter(self._came_blank, self.runs))

    def _came_blank(self, run: Run) -> bool:
        """A row with any result has been run, as has a failed reaction without an ee."""
        if run.excluded and run.stage == "listed" and run.sheet_row in self.setup.marked_rows:
            # A hidden or struck row that was left out is on no list.
            return False
        for result in self._measured_columns:
            if (cell := run.cells.get(result)) and not self.is_pending(result, cell):
                return False
        return run.sheet_row is not None

    @cached_property
    def _measured_columns(self) -> list[str]:
        others = [n for n in self.setup.named("result") if not _KNOWN_AHEAD.search(n)]
        return [self.setup.goal.result, *others]


def per_state(work: Callable[[State, *Arguments], T]) -> Callable[[State, *Arguments], T]:
    """A cached property for other modules: the state keeps what `work` gives for each argument."""

    @wraps(work)
    def kept(state: State, *arguments: *Arguments) -> T:
        key = (kept, *arguments)
        if key not in state._made:
            state._made[key] = work(state, *arguments)
        return cast(T, state._made[key])

    return kept


@per_state
def _matcher(state: State, name: str) -> Matcher:
    if parameter := state.parameters_by_name.get(name):
        return parameter.matcher
    for column in state.setup.columns:
        if column.name == name:
            return column_matcher(column, state.setup, [run.cells for run in state.runs])
    return typed_matcher(name, state.setup)


@per_state
def _match(state: State, column: str, text: str) -> Match:
    if parameter := state.parameters_by_name.get(column):
        if parameter.numeric:
            return Match()
        text = parameter.known_cells.get(text, text)
    match = state.matcher(column).match(text)
    others = (p for p in state.parameters if p.name != column and not p.numeric)
    if match.is_open and any("ligand" in headers.words(p.name) and p.levels[1:] for p in others):
        return beside_ligands(text, match)
    return match


def _by_plate(runs: Iterable[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: (-(run.plate or 0), run.well or 0, run.id))


def places(runs: Iterable[Run], most: int = 5) -> str:
    return listing((run.place for run in runs), most)
