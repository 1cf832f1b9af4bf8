"""The plan for each plate, and the current plate's layout."""

import html

import streamlit as st

from gollum_core.campaign.edits.bench import plates
from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.records.plans import MAX_BATCH
from gollum_core.campaign.reports.run_sheet import by_plate, plate_layout, shared_conditions
from gollum_core.campaign.snapshot.standings import within_limits
from gollum_core.campaign.state import Run, State
from gollum_core.ui.common.saving import Field
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.widgets import labelled_row, labels, row, say
from gollum_core.utils.wording import listing

_Hold = tuple[bool, str | None]
"""Whether a parameter is held, and at which level."""
_AS_PICKED = "held, as the model picks"
_MOST_TO_LIST = 200
_CAP_WIDTH = 240


def plan(campaign: Opened) -> None:
    say("Hold what one plate cannot vary, and cap what takes long to weigh out.", "quiet")
    for index, parameter in enumerate(campaign.parameters.values(), start=1):
        with row(f"plan-{index}"):
            with st.container(width="stretch"):
                say("", lead=parameter.name)
            _hold(campaign, index, parameter)
            with st.container(width=_CAP_WIDTH), row():
                if parameter.name not in campaign.state.setup.plate.holds:
                    _cap(campaign, index, parameter.name)
    _reserved(campaign)


def _hold(campaign: Opened, index: int, parameter: Parameter) -> None:
    name, holds = parameter.name, campaign.state.setup.plate.holds
    now = (name in holds, holds.get(name))
    levels = [*parameter.usable[:_MOST_TO_LIST], holds.get(name)]
    label = labels(filter(None, levels))
    words: dict[_Hold, str] = {(False, None): "varies", (True, None): _AS_PICKED}
    for level in levels:
        words[True, level] = f"held at {label(level)}" if level else _AS_PICKED
    hold = Field(campaign, now, f"Changed how {name} is held", _set_hold, name)
    hold.menu(f"Parameter {index} on a plate", words, words.__getitem__, bare=True, width=200)


def _set_hold(state: State, name: str, hold: _Hold) -> State:
    return plates.set_hold(state, name, *hold)


def _cap(campaign: Opened, index: int, name: str) -> None:
    most = campaign.state.setup.plate.most_levels.get(name)
    say("at most", "label")
    cap = Field(campaign, most, f"Changed the cap on {name}", _set_cap, name)
    cap.amount(f"Most levels of parameter {index}", placeholder="any")
    say("levels", "label")


def _set_cap(state: State, name: str, most: float | None) -> State:
    return plates.set_most_levels(state, name, None if most is None else int(most))


def _reserved(campaign: Opened) -> None:
    state, now = campaign.state, campaign.state.setup.plate
    best = [*within_limits(state), *state.made()][:_MOST_TO_LIST]
    present = [run for run in state.runs if run.id == now.control]
    words = {None: "no control"} | {run.id: _describe(state, run) for run in present + best}

    def set_control(state: State, run_id: int | None) -> State:
        return plates.set_plan(state, control=run_id, controls=now.controls or 1)

    with labelled_row():
        _wells(campaign, "Replicate wells", "replicates", "They repeat the best runs so far.")
        chosen = now.control if present else None
        control = Field(campaign, chosen, "Changed the control", set_control)
        control.menu("The control repeats", words, words.__getitem__)
        if now.control is not None:
            about = "The Results page points out a control that drifts."
            _wells(campaign, "Control wells", "controls", about)


def _wells(campaign: Opened, label: str, kind: str, about: str) -> None:
    def set_count(state: State, count: int) -> State:
        return plates.set_plan(state, **{kind: count})

    count = getattr(campaign.state.setup.plate, kind)
    field = Field(campaign, count, f"Changed the number of {kind}", set_count)
    field.box(st.number_input, label, min_value=0, max_value=MAX_BATCH, help=about, width=150)


def _describe(state: State, run: Run) -> str:
    levels = (run.cells.get(name, "") for name in state.setup.named("parameter"))
    return f"run {run.id}: {listing(levels, 8)}"


def layouts(campaign: Opened) -> None:
    state = campaign.state
    current = {run.plate for run in state.bench()}
    own = by_plate([run for run in state.runs if run.plate in current])
    if not own:
        say("The layout appears here once experiments are suggested.", "quiet")
    for number in sorted(own, reverse=True)[:3]:
        shared = listing(shared_conditions(state, own[number]), 8)
        say(f"· in all wells: {shared}" if shared else "", lead=f"Plate {number}")
        grid = plate_layout(state, own[number])
        rows = [["", *list(grid)[1:]], *zip(*grid.values(), strict=True)]
        cells = ([f"<td>{html.escape(str(text or ''))}</td>" for text in line] for line in rows)
        body = "".join(f"<tr>{''.join(line)}</tr>" for line in cells)
        st.html(f'<table class="plate">{body}</table>')
