"""The calls of `Campaign` for the bench: substances, amounts and the run sheet."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from gollum_core.api import arguments
from gollum_core.api.base import CampaignBase
from gollum_core.campaign.edits import dosing, substances
from gollum_core.campaign.edits.bench import plates
from gollum_core.campaign.reports.named_reagents import named_reagents
from gollum_core.campaign.reports.run_sheet import run_sheet, run_workbook
from gollum_core.campaign.reports.surf_sheet import surf_table
from gollum_core.campaign.reports.weighing_sheet import bench_notes
from gollum_core.campaign.state import Run
from gollum_core.errors import InputError
from gollum_core.sheets.frames import to_frame
from gollum_core.sheets.table import cell_of
from gollum_core.utils.paths import check_replaceable, write_whole
from gollum_core.utils.progress import log

if TYPE_CHECKING:
    import pandas as pd


class BenchCalls(CampaignBase):
    def identify(
        self,
        column: str,
        text: str,
        name: str | None = None,
        *,
        smiles: str = "",
        molar_mass: float | None = None,
        density: float | None = None,
    ) -> None:
        """Say what a column's text stands for: the list's entry `name`, or what the facts say."""
        if smiles or molar_mass is not None or density is not None:
            identity = substances.own_substance(name or text, smiles, molar_mass, density)
        else:
            identity = substances.entry_named(name or text)
        if text not in named_reagents(self.state).get(column, ()):
            raise InputError(f"No reagent is called “{text}” under “{column}”.")
        state = substances.set_identity(self.state, column, text, identity)
        self._change(f"Said what {text} is", state)

    def set_scale(self, millimoles: float, *, concentration: float | None = None) -> None:
        """Give a run's scale, and its concentration in mol/L. The sheet fills in what it says."""
        state = arguments.with_vial(self.state, millimoles, concentration)
        self._change("Changed the scale", state)

    def dose(self, name: str, amount: str, substance: str | None = None) -> None:
        """Give a column or a further reagent its amount, such as `2 equiv` or `5 mol%`.

        `substance` is a further reagent's name in the list, its SMILES or its molar mass.
        """
        state = dosing.set_amount(self.state, name, cell_of(amount))
        if substance is not None:
            state = dosing.set_substance(state, name, cell_of(substance))
        self._change(f"Changed the amount of {name}", state)

    def seal(self, sealed: bool = True) -> None:
        """Say that the vials are sealed. Runs above a boiling point are then noted, not flagged."""
        state = plates.set_plan(self.state, sealed=bool(sealed))
        self._change("Changed whether vials are sealed", state)

    def run_sheet(self, path: str | os.PathLike[str] | None = None) -> pd.DataFrame:
        """The running runs with their wells and amounts. A `path` gets the workbook to print."""
        running = self._running()
        if path is not None:
            if Path(path).suffix.lower() != ".xlsx":
                raise InputError("The run sheet is a workbook, so its name has to end in .xlsx.")
            check_replaceable(Path(path))
            write_whole(Path(path), run_workbook(self.state, running))
        for note in bench_notes(self.state, running):
            log.warning(note)
        return to_frame(run_sheet(self.state, running))

    def surf(self) -> pd.DataFrame:
        """The running runs in the columns of the SURF sheet that the campaign came from."""
        return to_frame(surf_table(self.state, self._running()))

    def _running(self) -> list[Run]:
        return [run for run in self.state.bench() if self.state.status(run) == "running"]
