"""The calls of `Campaign` for an operating window, and for the most robust setting."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

from gollum_core.api import arguments
from gollum_core.api.model import ModelCalls, _as_cells
from gollum_core.campaign.edits.bench import window as edits
from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.snapshot.window import varied_amounts
from gollum_core.campaign.state import State
from gollum_core.errors import InputError
from gollum_core.insight.profiler.profiles import Profiler
from gollum_core.insight.window import asking, wording
from gollum_core.jobs.study import view_of
from gollum_core.jobs.worker import InProcess
from gollum_core.sheets.frames import to_frame
from gollum_core.sheets.table import cell_of
from gollum_core.utils.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

Threshold = float | tuple[float, float]


@dataclass(frozen=True, eq=False)
class OperatingWindow:
    """As text, it is what the app says. Where none holds, it has no `ends` and is false."""

    text: str
    ends: Mapping[str, tuple[float, float]]
    """By amount, the lowest and the highest setting."""
    probability: float | None
    """That the average result meets the threshold and all limits throughout."""
    runs: pd.DataFrame
    """Those that confirm it: its weakest corners, and last its centre."""

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        return bool(self.ends)


class WindowCalls(ModelCalls):
    def set_window(
        self,
        threshold: Threshold | None = None,
        *,
        probability: float | None = None,
        vary: Sequence[str] | None = None,
        tolerances: Mapping[str, float | None] | None = None,
    ) -> None:
        """Keep these for later calls, the report and the app. What is None stays as it is."""
        state = _with_settings(self.state, threshold, probability, vary, tolerances or {})
        self._change("Changed the window", state)

    def window(
        self,
        threshold: Threshold | None = None,
        *,
        probability: float | None = None,
        vary: Sequence[str] | None = None,
        at: Mapping[str, object] | None = None,
        progress: Progress = silent,
    ) -> OperatingWindow:
        """As wide ranges of the amounts as keep the goal's result within the threshold.

        The other parameters are held `at` the given levels, or at those of the best predicted run.
        """
        state = _with_settings(self.state, threshold, probability, vary, {})
        answer = asking.window_of(state, self._asking(progress), self._held(state, at, progress))
        snapshot, found = snapshot_of(state), answer.window
        said = [wording.claim(snapshot, answer), *wording.caveats(snapshot, answer)]
        text = " ".join(filter(None, [*said, wording.what_holds(snapshot, answer)]))
        if found is None:
            return OperatingWindow(text, {}, None, _frame(state, []))
        return OperatingWindow(text, found.ends, found.probability, _frame(state, found.confirming))

    def confirm_window(self, window: OperatingWindow) -> None:
        """Pin its runs to the plate, so that the next `suggest` has them."""
        if not window:
            raise InputError("There is no window to confirm.")
        rows = [
            tuple(p.level(cell_of(run[p.name])) for p in self.state.parameters)
            for run in window.runs.to_dict("records")
        ]
        self._change("Added runs to confirm a window", edits.add_confirming(self.state, rows))

    def robust_setting(
        self,
        tolerances: Mapping[str, float | None] | None = None,
        *,
        at: Mapping[str, object] | None = None,
        progress: Progress = silent,
    ) -> pd.DataFrame:
        """The setting with the best worst case within the tolerances, and then the plain best."""
        state = _with_settings(self.state, None, None, None, tolerances or {})
        if not asking.has_tolerances(state):
            raise InputError('Give a tolerance, as in robust_setting({"temperature": 3}).')
        found = asking.robustness_of(state, self._asking(progress), self._held(state, at, progress))
        both = (found.robust, found.best)
        columns = {}
        for result in found.best.worst:
            columns[f"{result}_predicted"] = [each.predicted[result] for each in both]
            columns[f"{result}_worst"] = [each.worst[result] for each in both]
        frame = _frame(state, [each.conditions for each in both])
        frame = frame.assign(**columns, probability=[each.probability for each in both])
        return frame.set_axis(list(wording.ROBUST_AND_BEST))

    def _held(
        self, state: State, at: Mapping[str, object] | None, progress: Progress
    ) -> Conditions:
        """The best predicted run with these levels, once the verdict allows a window."""
        if reason := asking.why_impossible(state):
            raise InputError(reason)
        given = _as_cells(at)
        if both := given.keys() & varied_amounts(state):
            raise InputError(f"“{min(both)}” varies. To hold it, leave it out of vary.")
        fitter, digest = InProcess(self._engine(), progress), snapshot_of(state).digest
        view = state.memo.get("view without a map", digest, lambda: view_of(state, fitter))
        if reason := asking.why_unproven(state, view):
            raise InputError(reason)
        assert view.survey
        profiler = Profiler(snapshot_of(state), view.survey, self._asking(progress))
        return profiler.settings_given(given)


def _with_settings(
    state: State,
    threshold: Threshold | None,
    probability: float | None,
    vary: Sequence[str] | None,
    tolerances: Mapping[str, float | None],
) -> State:
    goal = state.setup.goal
    if threshold is not None and goal.target is not None:
        state = edits.set_threshold(state, *arguments.ends_of(goal.result, threshold))
    elif threshold is not None:
        end = _number("the threshold", threshold)
        state = edits.set_threshold(state, *((end, None) if goal.sign > 0 else (None, end)))
    if probability is not None:
        state = edits.set_probability(state, _number("the probability", probability))
    if vary is not None:
        state = edits.set_varied(state, [vary] if isinstance(vary, str) else vary)
    for name, size in tolerances.items():
        state = edits.set_tolerance(state, name, _number(f"the tolerance of “{name}”", size or 0))
    return state


def _number(what: str, value: object) -> float:
    if not isinstance(value, Real):
        raise InputError(f"Give {what} as a number, not {value!r}.")
    return float(value)


def _frame(state: State, rows: Sequence[Conditions]) -> pd.DataFrame:
    """With amounts as numbers, so that it can go to `predict`."""
    return to_frame(
        {
            p.name: [row[i] if (n := p.number(row[i])) is None else n for row in rows]
            for i, p in enumerate(state.parameters)
        }
    )
