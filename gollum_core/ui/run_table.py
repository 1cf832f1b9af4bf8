"""A table of runs in which results are typed. `assets/run_table.js` draws it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from gollum_core.campaign import store
from gollum_core.campaign.checks import odd_results, rereadings
from gollum_core.campaign.records import Run
from gollum_core.campaign.roles import IDENTIFIER
from gollum_core.campaign.runs import enter_result
from gollum_core.campaign.scale import scale_of
from gollum_core.errors import GollumError, listing
from gollum_core.paths import app_folder
from gollum_core.sheets.table import tidy
from gollum_core.ui.session import Opened, lab
from gollum_core.ui.text import say


@dataclass
class _Entries:
    """What this browser tab has sent."""

    answered: list[str] = field(default_factory=list)
    saved: dict[int, str] = field(default_factory=dict)
    refused: dict[int, tuple[str, str]] = field(default_factory=dict)
    """The text and the reason, by run."""


@st.cache_resource(show_spinner=False)
def _component() -> Callable[..., Any]:
    css, js = (
        (app_folder() / "assets" / f"run_table.{e}").read_text("utf-8") for e in ("css", "js")
    )
    return st.components.v2.component("run_table", css=css, js=js)


def run_table(
    campaign: Opened, runs: Sequence[Run], height: int, *, with_ids: bool = False
) -> None:
    state = campaign.state
    result, scale = state.setup.goal.result, scale_of(state)
    key = f"runs-{campaign.id}-{hash(result)}-{with_ids}"
    entries: _Entries = st.session_state.setdefault(f"{key} entries", _Entries())
    save = partial(_save, campaign.id, result, key, entries)
    # A click can cut short the run in which the callback was due.
    if save():
        st.rerun()

    shown = [
        c.name
        for c in state.setup.columns
        if c.role == "parameter" or (with_ids and c.reason == IDENTIFIER)
    ]
    headers = [
        ("Run", ""),
        ("State", ""),
        *((name.replace("_", " "), "condition") for name in shown),
    ]
    predicted = any(result in run.predictions for run in runs)
    headers += [("Predicted (90% interval)", "prediction")] if predicted else []
    odd = {run.id: state.measurement(run).typed for run in odd_results(state, result)}

    def row(run: Run) -> dict[str, object]:
        cells = [str(run.id), state.status(run), *(run.cells.get(name, "") for name in shown)]
        if p := run.predictions.get(result):
            cells.append(f"{scale.text(p.value)} ({scale.text(p.lower)} to {scale.text(p.upper)})")
        elif predicted:
            cells.append("")
        return {
            "id": run.id,
            "cells": cells,
            "typed": state.measurement(run).typed,
            "refused": entries.refused[run.id][0] if run.id in entries.refused else None,
            "tone": "odd" if run.id in odd else "",
        }

    data = {
        "headers": [*headers, (result.replace("_", " "), "result")],
        "rows": list(map(row, runs)),
        "answered": entries.answered,
        "height": height,
    }
    _component()(key=key, data=data, on_entries_change=save)
    with st.container():
        if refused := [entries.refused[run.id][1] for run in runs if run.id in entries.refused]:
            say(" ".join(refused[:2]), "error", lead="Not saved.")
        if odd:
            named = listing(f"run {run_id} ({typed})" for run_id, typed in odd.items())
            say(f"Kept, but unlike the other results: {named}.", "warning", lead="Please check.")
        if reread := rereadings(state, runs):
            say(f"Read {reread}.", "quiet")


def _save(campaign_id: str, result: str, key: str, entries: _Entries) -> bool:
    """Save the entries that are new, each on its own, and say whether there were any."""
    sent = (st.session_state.get(key) or {}).get("entries") or []
    new = [entry for entry in sent if entry["id"] not in entries.answered]
    for entry in new:
        run, text = entry["run"], tidy(entry["text"])
        seen = {entry["was"], entries.saved.get(run, entry["was"])}
        edit = partial(enter_result, result=result, run_id=run, text=text, seen=seen)
        try:
            store.update(
                lab().shelf.path(campaign_id), edit, f"Entered {result} “{text}” for run {run}"
            )
            entries.saved[run] = text
            entries.refused.pop(run, None)
        except GollumError as error:
            entries.refused[run] = entry["text"], str(error)
        entries.answered = [*entries.answered[-500:], entry["id"]]
    return bool(new)
