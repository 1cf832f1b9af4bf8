"""The calls of `Campaign` that read off the model: predictions, the report and the replay."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gollum_core.api.base import CampaignBase
from gollum_core.campaign.importing.rows import rows_to_predict
from gollum_core.campaign.reports.export import prediction_columns
from gollum_core.campaign.snapshot.dials import why_no_profile
from gollum_core.campaign.snapshot.replay_pool import rules_for
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.errors import InputError
from gollum_core.insight.predictions_table import predictions_table
from gollum_core.insight.profiler.profiles import Profiler
from gollum_core.insight.profiler.tables import curves_table, plane_table
from gollum_core.insight.scope import ranking_table
from gollum_core.insight.view import View
from gollum_core.jobs.study import view_of
from gollum_core.jobs.worker import InProcess, map_worker
from gollum_core.outputs import Ask, Replay
from gollum_core.sheets.frames import from_frame, to_frame
from gollum_core.sheets.table import cell_of
from gollum_core.utils.paths import check_replaceable, write_whole
from gollum_core.utils.progress import Progress, log, silent

if TYPE_CHECKING:
    import pandas as pd


class ModelCalls(CampaignBase):
    def predict(self, rows: pd.DataFrame, *, progress: Progress = silent) -> pd.DataFrame:
        """A copy of the rows, in order, with the predicted results and their 90% intervals."""
        snapshot, conditions = rows_to_predict(self.state, from_frame(rows))
        self._check_ready()
        said = self._engine().predict(snapshot, conditions, progress)
        for result in self.state.setup.measured_aims():
            columns = prediction_columns(result, [each.get(result) for each in said])
            rows = rows.assign(**to_frame(columns).astype(float).set_axis(rows.index))
        return rows

    def profile(
        self, at: Mapping[str, object] | None = None, *, progress: Progress = silent
    ) -> pd.DataFrame:
        """The predictions along each parameter in turn, with the others held.

        They are held at the best predicted run, but for what `at` sets otherwise.
        """
        profiler = self._profiler(progress)
        settings = profiler.settings_given(_as_cells(at))
        curves = profiler.profile(settings, range(len(settings)), None).curves
        return to_frame(curves_table(self.state, curves))

    def contour(
        self,
        across: str,
        up: str,
        at: Mapping[str, object] | None = None,
        *,
        progress: Progress = silent,
    ) -> pd.DataFrame:
        """The predictions on a grid of two amounts, with the others held as in `profile`."""
        profiler = self._profiler(progress)
        settings = profiler.settings_given(_as_cells(at))
        plane = profiler.profile(settings, (), profiler.pair_given(across, up)).plane
        assert plane
        return to_frame(plane_table(self.state, plane))

    def predictions(self, *, progress: Progress = silent) -> pd.DataFrame:
        """Every run and scored candidate, with its predictions and its place on the map."""
        return to_frame(predictions_table(self.state, self.view(progress)))

    def ranking(self, *, progress: Progress = silent) -> pd.DataFrame:
        """The conditions for the whole scope, the best first, with predictions."""
        snapshot = snapshot_of(self.state)
        if snapshot.across is None:
            raise InputError('A ranking is over a scope. Set one first, as in across("substrate").')
        self._check_ready()
        ranking = self._engine().rank(snapshot, progress)
        if not ranking.is_whole:
            log.warning("There are too many conditions to rank all. These are the most promising.")
        return to_frame(ranking_table(self.state, ranking))

    def report(
        self,
        path: str | os.PathLike[str],
        *,
        with_others: bool = False,
        progress: Progress = silent,
    ) -> None:
        """Fit, and write one HTML file that needs no network.

        Only `with_others` does it name the backgrounds, and say how the next runs did in them.
        """
        from gollum_core.figures.report import report_page

        check_replaceable(Path(path))
        view, ask = self.view(progress), self._asking(progress)
        page = report_page(self.state, view, ask, with_others=with_others)
        write_whole(Path(path), page.encode())

    def write_runs(self, path: str | os.PathLike[str]) -> None:
        """Write the table of runs for a paper, as .docx or .xlsx. Nothing is fitted."""
        from gollum_core.figures.report.runs_table import runs_file

        content = runs_file(self.state, Path(path).suffix)
        check_replaceable(Path(path))
        write_whole(Path(path), content)

    def view(self, progress: Progress = silent) -> View:
        """The fit's predictions, map and checks, which are kept until the campaign changes."""
        self._check_ready()

        def made() -> View:
            with closing(map_worker()) as mapper:
                return view_of(self.state, InProcess(self._engine(), progress), mapper)

        return self.state.memo.get("view", self.state, made)

    def replay(self, batch: int, repeats: int, progress: Progress) -> Replay:
        """Play the search again among the measured runs, `batch` of them a round."""
        snapshot = snapshot_of(self.state)
        rules = rules_for(snapshot, batch, repeats)
        return self._engine().replay(snapshot, rules, progress)

    def _asking(self, progress: Progress) -> Ask:
        self._check_ready()
        return partial(self._engine().answer, snapshot_of(self.state), progress=progress)

    def _profiler(self, progress: Progress) -> Profiler:
        ask, snapshot = self._asking(progress), snapshot_of(self.state)
        if problem := why_no_profile(snapshot):
            raise InputError(problem)
        survey = self.state.memo.get(
            "survey", self.state, lambda: self._engine().survey(snapshot, (), None, progress)[1]
        )
        return Profiler(snapshot, survey, ask)


def _as_cells(levels: Mapping[str, object] | None) -> dict[str, str]:
    if not isinstance(levels, Mapping | None):
        raise InputError(f'Give the settings as in {{"temperature": 70}}, not {levels}.')
    return {name: cell_of(level) for name, level in (levels or {}).items()}
