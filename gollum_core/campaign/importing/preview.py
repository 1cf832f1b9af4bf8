"""What a sheet would change, in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from gollum_core.campaign.importing.changes import Change, Hold
from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.reports.data_checks import odd_results
from gollum_core.campaign.state import Run, State
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.utils.wording import listing

_HOLDS: dict[Hold, str] = {
    "corrected": "the run had this before, and was corrected since",
    "left out before": "the last sheet said this too, and it was not kept",
    "no number": "write “lost” if the run gave no result",
    "other well": "the row has this run's ID, but another run's well",
    "other run": "both the conditions and the result differ, so this may be another run",
}


@dataclass(frozen=True)
class Item:
    change: Change
    place: str
    text: str
    doubtful: bool
    """Whether it deserves a second look."""


@dataclass(frozen=True)
class Line:
    """What becomes of one row."""

    run_id: int
    kind: Literal["new", "changed", "unchanged"]
    """New is a run or result that the campaign lacks. Changed replaces what it has."""
    text: str


def line_of(run_id: int, taken: Sequence[Item]) -> Line:
    if not taken:
        return Line(run_id, "unchanged", "")
    replaces = any(item.change.old or item.change.part == "exclusion" for item in taken)
    return Line(run_id, "changed" if replaces else "new", ", ".join(item.text for item in taken))


class Preview:
    """`after` is the campaign with every change made, and `marks` are the sheet's, by row."""

    def __init__(self, before: State, after: State, marks: Mapping[int, str]) -> None:
        self._before, self._after = before, after
        self._marks = marks
        self._results = after.setup.named("result")
        self._odd = {(run.id, name) for name in self._results for run in odd_results(after, name)}
        self._runs = {run.id: run for run in after.runs}
        self._doses = {run.id: run.doses for run in before.runs}
        self._levels = {p.name: set(p.levels) for p in before.parameters if not p.numeric}

    def item(self, change: Change) -> Item:
        run = self._runs[change.run_id]
        text, doubts = self._describe(change, run)
        if change.hold in _HOLDS:
            doubts.append(_HOLDS[change.hold])
        if change.row in self._marks:
            doubts.append(f"the row is {self._marks[change.row]}")
        if change.excluded or (run.excluded and change.part == "result" and not change.hold):
            doubts.append("excluded, so not counted")
        if doubts:
            text += f" ({'; '.join(doubts)})"
        place = f"Run {run.id} ({run.well_name})" if run.well_name else f"Run {run.id}"
        return Item(change, place, text, bool(doubts or change.old))

    def _describe(self, change: Change, run: Run) -> tuple[str, list[str]]:
        if change.part == "run":
            return self._new_run(run)
        if change.part == "exclusion":
            return "take the run out", []
        was = f"{change.old} → " if change.old else ""
        if change.part == "result":
            text, doubts = self._result(run, change.header)
            return f"{change.header} {was}{text}", doubts
        doubts = []
        if change.part == "condition":
            doubts = [*self._new_levels(change.cells), *self._unknown_doses(run)]
        return f"{change.header} {was}{change.new}", doubts

    def _new_run(self, run: Run) -> tuple[str, list[str]]:
        levels = self._after.conditions(run)
        texts, doubts = [], []
        for name in self._results:
            if name in run.results and not self._after.is_pending(name, run.typed(name)):
                text, own = self._result(run, name)
                texts.append(f"{name} {text}")
                doubts += own
        if twin := self._made.get(levels):
            doubts.append(f"a replicate of run {twin.id}; to correct that run, give its run_id")
        text = f"a new run ({', '.join(levels)}): {', '.join(texts) or 'running'}"
        return text, list(dict.fromkeys(doubts))

    def _result(self, run: Run, name: str) -> tuple[str, list[str]]:
        typed, value = run.typed(name), run.results[name].value
        if value is None:
            return typed, ["no number, so not counted"]
        quantity = read_quantity(typed)
        text = typed if quantity and quantity.value == value else f"{typed} (read as {value:g})"
        return text, ["unlike the others"] if (run.id, name) in self._odd else []

    def _new_levels(self, cells: Mapping[str, str]) -> list[str]:
        return [
            f"{level} is new to the campaign"
            for name, level in cells.items()
            if name in self._levels and level not in self._levels[name]
        ]

    def _unknown_doses(self, run: Run) -> list[str]:
        had = self._doses[run.id] or {}
        names = [
            name
            for name, dose in (run.doses or {}).items()
            if dose.amount is None and dose != had.get(name)
        ]
        if not names:
            return []
        return [f"the amount of {listing(names)} is unknown until the sheet gives it"]

    @cached_property
    def _made(self) -> dict[Conditions, Run]:
        done = self._before.with_status("done")
        return {self._after.conditions(run): run for run in done}
