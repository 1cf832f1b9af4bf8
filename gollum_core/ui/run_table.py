"""A table of runs in which results are typed."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from gollum_core.campaign.records import Run
from gollum_core.campaign.runs import entry_problem, record_results
from gollum_core.campaign.scale import scale_of
from gollum_core.errors import listing
from gollum_core.sheets.table import tidy
from gollum_core.ui.session import Opened, refuse

_ROW_HEIGHT = 32
_RESULT = "result"


def run_table(campaign: Opened, runs: Sequence[Run], name: str, most_rows: int) -> None:
    state = campaign.state
    result, scale = state.setup.goal.result, scale_of(state)
    typed = {run.id: state.measurement(run).typed for run in runs}
    # Columns have keys of our own, since a header may be any text at all.
    table: dict[str, list[Any]] = {"run": list(typed), "state": [state.status(r) for r in runs]}
    labels = {"run": "Run", "state": "State"}
    for index, parameter in enumerate(state.setup.named("parameter")):
        table[f"parameter {index}"] = [run.cells.get(parameter, "") for run in runs]
        labels[f"parameter {index}"] = parameter
    predictions = [run.predictions.get(result) for run in runs]
    outcome: dict[str, list[Any]] = {}
    if any(predictions):
        outcome["predicted"] = [scale.text(p.value) if p else "" for p in predictions]
        outcome["interval"] = [
            f"{scale.text(p.lower)} to {scale.text(p.upper)}" if p else "" for p in predictions
        ]
    outcome[_RESULT] = list(typed.values())
    labels |= {"predicted": "Predicted", "interval": "90% interval", _RESULT: result}
    # What is read and typed comes before the conditions, which may be too wide to fit.
    table = {"run": table["run"], "state": table["state"], **outcome, **table}

    def width(column: str) -> int:
        texts = [labels[column], *map(str, table[column])]
        widest = max(5.7 * len(text) + 2.5 * sum(map(str.isupper, text)) for text in texts)
        return min(300, round(widest) + (48 if column == _RESULT else 20))

    key = _editor_key(campaign, name, typed)
    st.data_editor(
        pd.DataFrame(table, dtype=str),
        key=key,
        on_change=_save,
        args=(campaign, key, list(typed)),
        hide_index=True,
        placeholder="",
        row_height=_ROW_HEIGHT,
        height=35 + _ROW_HEIGHT * min(len(runs), most_rows),
        disabled=[column for column in table if column != _RESULT],
        column_config={
            column: st.column_config.TextColumn(labels[column], width=width(column))
            for column in table
        },
    )


def _editor_key(campaign: Opened, name: str, typed: dict[int, str]) -> str:
    """The editor keeps entries by position, and shows them over whatever it is given.

    So it is renewed when its rows change, or when a result typed in it changes elsewhere.
    """
    count = f"{name} renewals"
    key = campaign.key(name, campaign.state.setup.goal.result, *typed, st.session_state.get(count))
    sent = st.session_state.get(f"{key} sent", {})
    if key in st.session_state and all(typed[run] == text for run, text in sent.items()):
        return key
    st.session_state[count] = st.session_state.get(count, 0) + 1
    return campaign.key(name, campaign.state.setup.goal.result, *typed, st.session_state[count])


def _save(campaign: Opened, key: str, run_ids: list[int]) -> None:
    sent = st.session_state.setdefault(f"{key} sent", {})
    entries = {
        run_ids[row]: tidy(cells[_RESULT] or "")
        for row, cells in st.session_state[key]["edited_rows"].items()
    }
    new = {run: text for run, text in entries.items() if sent.get(run) != text}
    problems = {run: problem for run, text in new.items() if (problem := entry_problem(run, text))}
    good = {run: text for run, text in new.items() if run not in problems}
    sent |= good
    result = campaign.state.setup.goal.result
    event = f"Entered {result}: {listing((f'run {r} “{t}”' for r, t in good.items()), len(good))}"
    campaign.change(event, record_results, result, good)
    if problems:
        refuse(" ".join(list(problems.values())[:3]))
