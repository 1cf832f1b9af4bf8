"""`Campaign`: the same campaign and engine as in the app, for programs."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import pandas as pd

from gollum_core.campaign import edits, history, readings, runs, store
from gollum_core.campaign.account import account, enantiomer_question, nd_question
from gollum_core.campaign.checks import findings
from gollum_core.campaign.export import prediction_columns, run_table
from gollum_core.campaign.headers import names_prediction
from gollum_core.campaign.incoming import record_table, rows_to_predict
from gollum_core.campaign.records import BlankRows, Direction, Run, Setup, State, default_model
from gollum_core.campaign.snapshot import Request, snapshot_of
from gollum_core.campaign.start import start_campaign
from gollum_core.engine.weights import needs_consent
from gollum_core.errors import InputError, ModelError, counted, listing
from gollum_core.progress import Progress, silent
from gollum_core.sheets.frames import from_frame, to_frame
from gollum_core.sheets.table import Sheet

log = logging.getLogger("gollum_core")


class Campaign:
    """Runs, their results and a goal, in memory. A call that raises changes nothing.

    Remarks on the data go to the `gollum_core` logger as warnings.
    """

    def __init__(self, state: State, *, model_approved: bool = True) -> None:
        self.state = state
        self._approved_models = [state.setup.model] * model_approved

    @classmethod
    def from_table(
        cls,
        table: pd.DataFrame | Sheet,
        targets: Mapping[str, Direction] | None = None,
        parameters: Sequence[str] | None = None,
        template: str | None = None,
        method: str = "gollum",
        seed: int = 0,
        *,
        blank_rows: BlankRows = "candidates",
        nd: readings.Nd | None = None,
        enantiomer: readings.Enantiomer | None = None,
        model: str | os.PathLike[str] | None = None,
        acquisition: str = Setup.acquisition,
        adapted_share: float = Setup.adapted_share,
        adapted_place: str = Setup.adapted_place,
    ) -> Self:
        """Start from a table with one row a run. What is left as None is proposed from it.

        Rows without a result are the candidates, or under way with `blank_rows="running"`.
        `nd` and `enantiomer` are needed where the results hold `n.d.`, or both enantiomers.
        """
        if targets is not None and (not isinstance(targets, Mapping) or len(targets) != 1):
            raise InputError(
                f'Give one result to improve, as in {{"yield": "max"}}, not {targets}.'
            )
        if isinstance(parameters, str):
            raise InputError(f'Give the parameters as a list, as in ["{parameters}"].')
        result, direction = next(iter(targets.items())) if targets else (None, None)
        sheet = table if isinstance(table, Sheet) else from_frame(table)
        state = start_campaign(sheet, "Campaign", result, direction, parameters)
        state = edits.set_goal(state, state.setup.goal)
        state = edits.set_blank_rows(state, blank_rows)
        state = readings.answer(state, nd, enantiomer)
        if readings.needs_nd_answer(state):
            raise InputError(f'{nd_question(state)} Give nd="zero" or nd="missing".')
        if readings.needs_enantiomer_answer(state):
            ask = (
                f'{enantiomer_question(state)} Give enantiomer="either", "positive" or "negative".'
            )
            if direction is None:
                raise InputError(ask)
            log.warning(f"{ask} Until then, its sign counts.")
        state = edits.set_advanced(
            state,
            model=os.fspath(model or default_model()),
            method=method,
            acquisition=acquisition,
            adapted_share=adapted_share,
            adapted_place=adapted_place,
            seed=seed,
        )
        snapshot_of(state)
        state = edits.set_template(state, template)
        for remark in account(state):
            log.warning(remark)
        return cls(history.logged(state, "Started from a table"))

    @classmethod
    def open(
        cls, path: str | os.PathLike[str], *, model: str | os.PathLike[str] | None = None
    ) -> Self:
        """A model that the file names is not downloaded, unless it is given here as `model`."""
        state = store.load(Path(path))
        if model is not None and os.fspath(model) != state.setup.model:
            changed = edits.set_advanced(state, model=os.fspath(model))
            state = history.logged(changed, "Changed the language model", state)
        return cls(state, model_approved=model is not None)

    def save(self, path: str | os.PathLike[str]) -> None:
        store.save(Path(path), self.state)

    def suggest(
        self, n: int = 1, *, hold: str | None = None, progress: Progress = silent
    ) -> pd.DataFrame:
        """The next `n` runs, with their run IDs and predictions. They are now running.

        All of them share one level of the parameter `hold`.
        """
        return self._frame(self.suggest_runs(Request(n, hold), progress))

    def suggest_runs(self, request: Request, progress: Progress) -> list[Run]:
        snapshot = snapshot_of(self.state)
        snapshot.check(request)
        self._check_model()
        progress("Starting", 0)
        from gollum_core.engine.suggest import suggest

        outcome = suggest(snapshot, request, progress)
        for note in outcome.notes:
            log.warning(note)
        state = runs.replace_drafts(self.state, outcome.picks)
        picked = {run.id for run in state.with_status("draft")}
        event = f"Suggested and started {counted(len(picked), 'run')}"
        self.state = history.logged(runs.start_runs(state, picked), event, self.state)
        return sorted((r for r in self.state.runs if r.id in picked), key=lambda run: run.well or 0)

    def record(self, table: pd.DataFrame) -> None:
        """Take in results, matched by `run_id`. Rows without one are new runs."""
        if runs.RUN_ID in table.index.names:
            table = table.reset_index(runs.RUN_ID, drop=runs.RUN_ID in table)
        sheet = from_frame(table)
        state = record_table(self.state, sheet)
        columns = {runs.RUN_ID, *(column.name for column in state.setup.columns)}
        if new := [h for h in sheet.headers if h not in columns and not names_prediction(h)]:
            log.warning(f"Not recorded, since the campaign has no such column: {listing(new)}.")
        found = findings(state)
        known = findings(self.state) if found else []
        self.state = history.logged(state, f"Recorded {counted(len(table), 'row')}", self.state)
        for finding in found:
            if finding not in known:
                log.warning(finding)

    def predict(self, rows: pd.DataFrame, *, progress: Progress = silent) -> pd.DataFrame:
        """A copy of the rows, in order, with the predicted result and its 90% interval."""
        snapshot, conditions = rows_to_predict(self.state, from_frame(rows))
        self._check_model()
        from gollum_core.engine.suggest import predict

        columns = prediction_columns(snapshot.goal.result, predict(snapshot, conditions, progress))
        return rows.assign(**to_frame(columns).astype(float).set_axis(rows.index))

    def undo(self) -> str:
        """Take back the latest change that still stands, and return what it was."""
        place = history.last_undoable(self.state)
        if place is None:
            raise InputError("There is nothing to undo.")
        self.state = history.undo(self.state, place)
        return self.state.events[place].text

    @property
    def history(self) -> pd.DataFrame:
        """Every change, the oldest first, with its time in UTC."""
        rows = [(event.time, event.text) for event in self.state.events]
        return pd.DataFrame(rows, columns=["time", "change"])

    def _check_model(self) -> None:
        if needs_consent(self.state.setup, self._approved_models):
            model = self.state.setup.model
            raise ModelError(
                f"The campaign file names the language model “{model}”, which is not on this "
                f"computer. If you trust it, use Campaign.open(path, model={model!r})."
            )

    @property
    def runs(self) -> pd.DataFrame:
        """Every run that is done, running or lost, with its `state`."""
        made = self.state.with_status("done", "running", "lost")
        frame = self._frame(made, results=True)
        frame.insert(1, "state", [self.state.status(run) for run in made], allow_duplicates=True)
        return frame

    def _frame(self, chosen: Sequence[Run], *, results: bool = False) -> pd.DataFrame:
        table = run_table(self.state, chosen, rounded=False)
        for name in self.state.setup.named("result"):
            if results:
                table[name] = [
                    run.results[name].value if name in run.results else None for run in chosen
                ]
            else:
                del table[name]
        return to_frame(table)
