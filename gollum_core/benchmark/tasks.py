"""A folder of fully measured tables, described by its `tasks.toml`."""

import hashlib
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.records.plans import Direction, Goal
from gollum_core.campaign.state import RUN_ID
from gollum_core.errors import InputError
from gollum_core.sheets.cells.results import in_fractions, read_result, scale_hint
from gollum_core.sheets.formats.delimited import decode
from gollum_core.sheets.frames import from_frame
from gollum_core.sheets.read import read_file, read_sheet
from gollum_core.utils.wording import listing

STARTS = 10
PICKS = 50
_REACTIONS = "reaction_smiles"
Columns = Literal["all", "names", "smiles"]
"""`names` leaves the SMILES columns out, and `smiles` puts them in the text."""


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    columns: Columns
    conditions: pd.DataFrame
    """All that an optimiser may see. Of rows with the same parameters, only the first is kept."""
    values: NDArray[np.float64]
    goal: Goal
    parameters: list[str]
    smiles: dict[str, str]
    """For a parameter, the column with its structures."""
    template: str | None

    @cached_property
    def merits(self) -> NDArray[np.float64]:
        """The results, with higher as better."""
        return self.values * self.goal.sign

    @cached_property
    def digest(self) -> str:
        facts = (self.conditions.to_csv(), self.values.tolist(), self.goal, self.parameters)
        return hashlib.sha256(repr((facts, self.template)).encode()).hexdigest()[:12]

    def top(self, share: float) -> NDArray[np.bool_]:
        """Which rows are among the best `share`, or tie with one that is. The worst are not."""
        least = float(np.quantile(self.merits, 1 - share))
        return (self.merits >= least) & (self.merits > float(self.merits.min()))

    def split(self, seed: int, size: int) -> tuple[list[int], list[int]]:
        """So many random rows, and all others."""
        order = np.random.default_rng(seed).permutation(len(self.values)).tolist()
        return order[:size], order[size:]

    def starts(self, seed: int) -> list[int]:
        """Random rows that are no better than the median."""
        poor = np.flatnonzero(self.merits <= np.median(self.merits))
        return [int(row) for row in np.random.default_rng(seed).choice(poor, STARTS, replace=False)]


def load_tasks(folder: Path, names: Sequence[str] | None, kind: Columns = "all") -> list[Task]:
    """The named tasks, or all."""
    path = folder / "tasks.toml"
    try:
        entries = tomllib.loads(decode(read_file(path)) or "")
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    if not entries:
        raise InputError(f"{path} lists no tasks.")
    if unknown := [name for name in names or () if name not in entries]:
        raise InputError(f"{path} has no task {listing(unknown)}. It has: {listing(entries, 30)}.")
    tasks = []
    for name in dict.fromkeys(names or entries):
        try:
            tasks.append(_task(folder, name, entries[name], kind))
        except InputError as error:
            raise InputError(f"Task “{name}”: {error}") from error
    return tasks


def _task(folder: Path, name: str, entry: object, kind: Columns) -> Task:
    given = entry if isinstance(entry, dict) else {}
    facts = {"smiles": {}, "template": None, **given}
    if kind == "smiles":
        if "template_smiles" not in facts:
            raise InputError("It has no `template_smiles`.")
        facts["template"] = facts["template_smiles"]
    names_only = kind == "names"
    match facts:
        case {
            "file": str(file),
            "target": str(target),
            "goal": "max" | "min" as aim,
            "parameters": [_, *_] as listed,
            "smiles": dict(structures),
            "template": str() | None as template,
        }:
            direction: Direction = "max" if aim == "max" else "min"
            parameters = list(map(str, listed))
        case _:
            raise InputError(
                'It needs `file`, `target`, `goal` ("max" or "min") and a list of `parameters`. '
                "If given, `smiles` is a table and `template` a text."
            )
    sheet = read_sheet(read_file(folder / file))
    smiles = {k: str(v) for k, v in structures.items() if k == v or not names_only}
    columns = list(dict.fromkeys([*parameters, *smiles.values()]))
    if missing := [column for column in [*columns, target] if column not in sheet.headers]:
        raise InputError(f"{file} has no column {listing(missing)}.")
    if RUN_ID in (target, *columns):
        raise InputError(f"“{RUN_ID}” is neither a result nor a condition.")
    if target in columns:
        raise InputError(f"“{target}” cannot be both the result and a condition.")
    if _REACTIONS in sheet.headers and _REACTIONS not in columns and not names_only:
        columns.append(_REACTIONS)
    cells = sheet.column(target)
    fractions = in_fractions(target, map(scale_hint, cells))
    values = np.array([read_result(cell, fractions=fractions) for cell in cells], dtype=float)
    if gaps := [sheet.row_numbers[row] for row in np.flatnonzero(np.isnan(values))]:
        raise InputError(f"Every row needs a result, but row {listing(gaps)} of {file} has none.")
    table = pd.DataFrame(sheet.rows, columns=sheet.headers)[columns]
    state = start_campaign(from_frame(table.assign(**{target: cells})), name, target, parameters)
    if unlinked := sorted(smiles.keys() - {p.name for p in state.parameters if p.matcher.smiles}):
        raise InputError(
            f"`smiles` names {listing(unlinked)}, but no such parameter has its structures. "
            "Call that column “PARAMETER_smiles”, with one SMILES for each level."
        )
    table = table[~pd.Series(list(map(state.conditions, state.runs))).duplicated()]
    if np.ptp(values[table.index]) == 0:
        raise InputError(f"All results in {file} are the same.")
    if len(table) < STARTS + PICKS + 10:
        raise InputError(f"{file} has fewer than {STARTS + PICKS + 10} different rows.")
    conditions, goal = table.reset_index(drop=True), Goal(target, direction)
    return Task(name, kind, conditions, values[table.index], goal, parameters, smiles, template)
