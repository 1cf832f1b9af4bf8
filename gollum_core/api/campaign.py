"""`Campaign`: the same campaign and engine as in the app, for programs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from gollum_core.api import arguments, backgrounds
from gollum_core.api.bench import BenchCalls
from gollum_core.api.space import SpaceCalls
from gollum_core.api.window import WindowCalls
from gollum_core.campaign.edits import background
from gollum_core.campaign.edits import parameters as edits
from gollum_core.campaign.edits.bench import runs
from gollum_core.campaign.edits.setup import set_advanced, set_template
from gollum_core.campaign.edits.starters.campaigns import started_from, starter_campaign
from gollum_core.campaign.edits.starters.catalogue import ABOUT_MARKS, USUAL_SCALE, starter_named
from gollum_core.campaign.edits.starters.substrates import Given
from gollum_core.campaign.history.events import last_undoable, logged, undo
from gollum_core.campaign.history.old_and_new import in_short, old_and_new
from gollum_core.campaign.importing.intake import Intake, take_in
from gollum_core.campaign.levels.marks import mark_lines
from gollum_core.campaign.questions import asked, scripts
from gollum_core.campaign.records.model_settings import default_model
from gollum_core.campaign.records.plans import Along
from gollum_core.campaign.records.setup import BlankRows, Setup
from gollum_core.campaign.reports.data_checks import findings
from gollum_core.campaign.reports.export import run_table
from gollum_core.campaign.reports.run_warnings import cost_warnings, safety_warnings, sealed_note
from gollum_core.campaign.reports.summary import summary_lines
from gollum_core.campaign.results.numbers import Enantiomer
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.state import RUN_ID, Run
from gollum_core.campaign.storage import store
from gollum_core.errors import InputError
from gollum_core.jobs.suggestion import Order, Suggestion
from gollum_core.sheets.frames import frame_of_rows, from_frame, to_frame
from gollum_core.sheets.table import Sheet, cell_of
from gollum_core.utils.progress import Progress, log, silent
from gollum_core.utils.wording import counted, listing

if TYPE_CHECKING:
    import pandas as pd


class Campaign(SpaceCalls, BenchCalls, WindowCalls):
    """Runs, their results and the goals, in memory. A call that raises changes nothing.

    Remarks on the data go to the `gollum_core` logger as warnings.
    """

    @classmethod
    def from_table(
        cls,
        table: pd.DataFrame | Sheet,
        targets: arguments.Targets | None = None,
        parameters: Sequence[str] | None = None,
        template: str | None = None,
        method: str = "gollum",
        seed: int = 0,
        *,
        limits: arguments.Limits | None = None,
        blank_rows: BlankRows = "candidates",
        nd: arguments.Nd | None = None,
        enantiomer: Enantiomer | None = None,
        absent_pairs: arguments.AbsentPairs = "exclude",
        answers: Mapping[str, str] | None = None,
        model: str | os.PathLike[str] | None = None,
        acquisition: str = Setup.acquisition,
        adapted_share: float = Setup.adapted_share,
        adapted_place: str = Setup.adapted_place,
    ) -> Self:
        """Start from a table with one row a run. What is left as None is proposed from it.

        Rows without a result are the candidates, or under way with `blank_rows="running"`.
        Where the table leaves a question open, the error says how to answer it.
        """
        if isinstance(parameters, str):
            raise InputError(f'Give the parameters as a list, as in ["{parameters}"].')
        sheet = table if isinstance(table, Sheet) else from_frame(table)
        ahead = arguments.Answers(answers or {}, blank_rows, absent_pairs, nd, enantiomer)
        state, notes = arguments.from_sheet(sheet, targets, limits, parameters, ahead)
        scripts.check_answered(state, scripts.by_keyword)
        state = set_advanced(
            state,
            model=arguments.model_given(model or default_model()),
            method=method,
            acquisition=acquisition,
            adapted_share=adapted_share,
            adapted_place=adapted_place,
            seed=seed,
        )
        snapshot_of(state)
        state = set_template(state, template)
        defaults = scripts.defaults_taken(state, scripts.by_keyword)
        for remark in [*summary_lines(state), *defaults, *notes]:
            log.warning(remark)
        return cls(logged(state, "Started from a table"))

    @classmethod
    def from_levels(
        cls,
        levels: Mapping[str, Iterable[object]],
        targets: arguments.Targets,
        *,
        limits: arguments.Limits | None = None,
        method: str = "gollum",
        seed: int = 0,
    ) -> Self:
        """Start without any run.

        A parameter has a list of levels, a mapping to their SMILES, or a range: `"30 to 110"`.
        """
        state = arguments.from_nothing(targets, limits)
        for name, own in levels.items():
            state = edits.add_parameter(state, name, arguments.levels_given(own))
        state = set_advanced(state, method=method, seed=seed)
        snapshot_of(state)
        return cls(logged(state, "Started from levels"))

    @classmethod
    def from_starter(
        cls,
        reaction: str,
        substrates: Sequence[str | tuple[str, float]],
        millimoles: float = USUAL_SCALE,
        *,
        seed: int = 0,
    ) -> Self:
        """Start from model-labelled levels, amounts and marks.

        A substrate is a SMILES, a name on the reagent list, or a name with its molar mass.
        `millimoles` is of the first.
        """
        starter = starter_named(reaction)
        listed = [substrates] if isinstance(substrates, str) else substrates
        given = [Given(s) if isinstance(s, str) else Given(s[0], str(s[1])) for s in listed]
        state = set_advanced(starter_campaign(starter, given, millimoles), seed=seed)
        marks = mark_lines(state.setup, state.parameters)
        for note in [*state.setup.sheet_notes, *marks, ABOUT_MARKS]:
            log.warning(note)
        return cls(logged(state, started_from(starter)))

    @classmethod
    def open(
        cls, path: str | os.PathLike[str], *, model: str | os.PathLike[str] | None = None
    ) -> Self:
        """A model that the file names is downloaded only if it is on our list, or is `model`."""
        state = stored = store.load(Path(path))
        if model is not None and arguments.model_given(model) != state.setup.model:
            changed = set_advanced(state, model=arguments.model_given(model))
            state = logged(changed, "Changed the language model", state)
        campaign = cls(state, model_approved=model is not None)
        campaign._histories[Path(path).resolve()] = stored.events
        return campaign

    def save(self, path: str | os.PathLike[str]) -> None:
        file = Path(path).resolve()
        store.save(file, self.state, self._histories.get(file))
        self._histories[file] = self.state.events

    def suggest(
        self,
        n: int = 1,
        *,
        hold: str | Sequence[str] | Mapping[str, object] | None = None,
        most_levels: Mapping[str, int] | None = None,
        replicates: int = 0,
        zones: Mapping[str, int | Sequence[object]] | None = None,
        along: Along = "columns",
        most_wells: Mapping[str, int | Mapping[object, int]] | None = None,
        progress: Progress = silent,
    ) -> pd.DataFrame:
        """The next `n` runs, with their run IDs and predictions. They are now running.

        All share one level of each parameter in `hold`: the one it maps to, or the model's pick.
        `zones` maps a parameter to a number of zones, or to their levels with None for the model's
        pick. `most_wells` maps one to the most wells for each level, or to those for some levels.
        """
        names = [hold] if isinstance(hold, str) else hold or ()
        held = hold if isinstance(hold, Mapping) else dict.fromkeys(names)
        holds = {name: None if level is None else cell_of(level) for name, level in held.items()}
        each, scarce = arguments.well_caps(most_wells or {})
        split = arguments.zones_given(zones or {}, along)
        order = Order(
            n, holds, most_levels or {}, replicates, zones=split, most_wells=each, scarce=scarce
        )
        return self._frame(self.suggest_runs(order, progress))

    def suggest_runs(self, order: Order, progress: Progress) -> list[Run]:
        """Like `suggest`, but gives the records of the runs, in the order they were picked."""
        suggestion = Suggestion(self.state, order)
        self._check_ready()
        progress("Starting", 0)
        outcome = self._engine().suggest(suggestion.snapshot, suggestion.request, progress)
        state, ids = suggestion.placed(self.state, outcome)
        self._change(
            f"Suggested and started {counted(len(ids), 'run')}", runs.start_runs(state, ids)
        )
        by_id = {run.id: run for run in self.state.runs}
        picked = [by_id[run_id] for run_id in ids]
        for note in [
            *outcome.notes,
            *safety_warnings(self.state, picked),
            *filter(None, [sealed_note(self.state, picked)]),
            *cost_warnings(self.state, picked),
            *edits.lacking_partners(self.state, picked),
        ]:
            log.warning(note)
        return picked

    def record(self, table: pd.DataFrame) -> None:
        """Take in results, matched by `run_id`. Rows without one are new runs."""
        self._take_in(table, by_conditions=False)

    def merge(self, table: pd.DataFrame) -> pd.DataFrame:
        """Like `record`, but a row without a run ID is first matched by its conditions.

        Returns what became of each row.
        """
        lines = self._take_in(table, by_conditions=True).lines()
        rows = [(line.run_id, line.kind, line.text) for line in lines]
        return frame_of_rows(rows, [RUN_ID, "change", "what"])

    def _take_in(self, table: pd.DataFrame, *, by_conditions: bool) -> Intake:
        intake = take_in(self.state, _sheet(table), by_conditions=by_conditions)
        found = findings(intake.state)
        found += scripts.needed_answers(intake.state, scripts.by_call)
        known = findings(self.state) if found else []
        self._change(f"Recorded {counted(len(table), 'row')}", intake.state)
        for finding in [*intake.warnings(), *found]:
            if finding not in known:
                log.warning(finding)
        return intake

    @property
    def questions(self) -> pd.DataFrame:
        """The open questions, each with its key, the answers that it takes, and any default."""
        rows = [
            (q.key, "\n".join([q.text, *q.details]), q.words, q.usual)
            for q in asked.unanswered(self.state)
        ]
        return frame_of_rows(rows, ["key", "question", "answers", "default"])

    def answer(self, key: str, word: str) -> None:
        """Answer one of the `questions`, or change an answer."""
        self._change(f"Answered the question on {key}", asked.answer(self.state, key, word))

    def exclude(self, run_ids: Iterable[int], *, excluded: bool = True) -> None:
        """Have runs count as if they had never been made, or count again."""
        ids = list(map(int, run_ids))
        event = f"{'Excluded' if excluded else 'Included'} run {listing(ids)}"
        self._change(event, runs.set_excluded(self.state, ids, excluded))

    def add_background(
        self, table: pd.DataFrame | Campaign | str | os.PathLike[str], name: str | None = None
    ) -> None:
        """Learn from earlier work: a table, a campaign, the file of either, or a folder."""
        known = len(self.state.setup.background)
        numbered = name or f"Background {known + 1}"
        if isinstance(table, str | os.PathLike):
            state = backgrounds.with_path(self.state, Path(table), self._histories, name)
        elif table is self:
            raise InputError("A campaign cannot be its own background.")
        elif isinstance(table, Campaign):
            state = backgrounds.with_campaign(self.state, table.state, numbered)
        else:
            state = background.add_sheet(self.state, from_frame(table), numbered)
        added = listing(f"“{each.name}”" for each in state.setup.background[known:])
        self._change(f"Added {added} as background", state)

    def undo(self) -> str:
        """Take back the latest change that still stands, and return what it was."""
        place = last_undoable(self.state)
        if place is None:
            raise InputError("There is nothing to undo.")
        self.state = undo(self.state, place)
        return self.state.events[place].text

    @property
    def history(self) -> pd.DataFrame:
        """Every change, the oldest first, with its time in UTC and its old and new values."""
        rows = [(e.time, e.text, "\n".join(in_short(old_and_new(e)))) for e in self.state.events]
        return frame_of_rows(rows, ["time", "change", "values"])

    @property
    def runs(self) -> pd.DataFrame:
        """Every run that is done, running, lost or excluded, with its `state`."""
        made = self.state.with_status("done", "running", "lost", "excluded")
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


def _sheet(table: pd.DataFrame) -> Sheet:
    import pandas as pd

    if isinstance(table, pd.DataFrame) and RUN_ID in table.index.names:
        table = table.reset_index(RUN_ID, drop=RUN_ID in table)
    return from_frame(table)
