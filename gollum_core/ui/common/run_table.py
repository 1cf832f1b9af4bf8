"""A table of runs in which results are typed. `assets/run_table.js` draws it."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

import streamlit as st

from gollum_core.campaign.edits.bench.runs import expect_entries
from gollum_core.campaign.reports.data_checks import odd_results, rereadings
from gollum_core.campaign.reports.run_warnings import over_cost_limit, safety_flags
from gollum_core.campaign.results.result_range import scale_of
from gollum_core.campaign.state import Run, State
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.ui.common import entries
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.widgets import component, say
from gollum_core.utils.wording import listing

_MOST_RESULTS = 6


def run_table(
    campaign: Opened,
    runs: Sequence[Run],
    height: int,
    *,
    whole: bool = False,
    known: Mapping[int, str] | None = None,
) -> None:
    """The bench's table or, if `whole`, one with the sheet's IDs and its further results too.

    `known` has, by run ID, what was known of its conditions before this campaign.
    """
    state = campaign.state
    results = state.setup.measured_aims()
    if whole:
        others = [name for name in state.setup.named("result") if name not in results]
        results += others[: max(0, _MOST_RESULTS - len(results))]
    inbox, focus = entries.tab_inbox(), set(campaign.focus)
    inbox.on_page = {entries.Box(campaign.id, run.id, name) for run in runs for name in results}
    odd = {(run.id, name): run for name in results for run in odd_results(state, name)}
    data = _table(state, runs, results, odd, known or {}, whole=whole) | {
        "campaign": campaign.id,
        "results": results,
        "height": height,
        "answered": inbox.answered,
        "shown": None if whole else [r.id for r in runs if state.conditions(r) in focus],
    }
    data["refused"] = [
        box._asdict() | refusal._asdict()
        for box, refusal in list(inbox.refused.items())
        if box.campaign == campaign.id
    ]
    component("run_table")(key=f"runs-{campaign.id}-{hash(tuple(results))}-{whole}", data=data)
    with st.container():
        if odd:
            typed = ((run, odd[run, name].typed(name)) for run, name in sorted(odd))
            named = listing(f"run {run} ({text})" for run, text in typed)
            say(f"Kept, but unlike the other results: {named}.", "warning", lead="Please check.")
        if reread := rereadings(runs, results):
            say(f"Read {reread}.", "quiet")
    expect_entries(state)


def _table(
    state: State,
    runs: Sequence[Run],
    results: list[str],
    odd: Container[tuple[int, str]],
    known: Mapping[int, str],
    *,
    whole: bool,
) -> dict[str, Any]:
    """The headers and the rows, as the script takes them. `odd` has run IDs with a result."""
    setup = state.setup
    columns = [
        c for c in setup.columns if c.role == "parameter" or (whole and c.kind == "identifier")
    ]
    scales = {result: scale_of(state, result) for result in results}
    predicted = any(results[0] in run.predictions for run in runs)
    flags = safety_flags(state, runs)
    costs = {} if whole else over_cost_limit(state, runs)
    names_plates = whole or len({run.plate for run in runs if run.well_name}) > 1

    def forecast(run: Run, result: str) -> tuple[str, str]:
        """The prediction, in short and with its interval."""
        scale, said = scales[result], run.predictions.get(result)
        return (f"≈{scale.text(said.value)}", scale.interval(said)) if said else ("", "")

    def row(run: Run, flagged: Sequence[str]) -> dict[str, object]:
        status, well, cost = state.status(run), run.well_name, costs.get(run.id)
        pinned = "pinned" if run.pinned and status == "draft" else ""
        label = pinned if run.kind in ("", "rejected") else run.purpose
        cells = [
            str(run.id),
            f"{status}, {label}" if label else status,
            f"{run.plate}·{well}" if well and names_plates else well,
            *(run.cells.get(c.name) or c.aliases.get("", "") for c in columns),
        ]
        if predicted:
            cells.append(forecast(run, results[0])[1])
        if known:
            cells.append(known.get(run.id, ""))
        boxes = [
            {
                "typed": run.typed(result),
                "hint": forecast(run, result) if result != results[0] else ("", ""),
                "tone": "odd" if (run.id, result) in odd else "",
            }
            for result in results
        ]
        actions = []
        if status == "draft":
            actions += ["Unpin" if run.pinned else "Pin", "Reject"]
        if whole:
            actions.append("Include" if run.excluded else "Exclude")
        return {
            "id": run.id,
            "cells": cells,
            "boxes": boxes,
            "actions": actions,
            "excluded": run.excluded,
            "flag": ". ".join(flagged),
            "warning": f"costs {write_number(cost)}, outside the limit" if cost is not None else "",
        }

    headers = [(name, "") for name in ("Run", "State", "Well")]
    headers += [(column.name.replace("_", " "), "condition") for column in columns]
    if predicted:
        headers.append(("Predicted when suggested (90%)", "prediction"))
    if known:
        headers.append(("Known before", "known"))
    return {"headers": headers, "rows": list(map(row, runs, flags))}
