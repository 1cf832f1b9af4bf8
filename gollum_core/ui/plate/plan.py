"""The plan for each plate, and the current plate's layout."""

import html
from typing import Literal

import streamlit as st

from gollum_core.campaign.edits.bench import plates
from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.records.plans import MAX_BATCH, Zones
from gollum_core.campaign.reports.run_sheet import (
    by_plate,
    describe_zones,
    plate_layout,
    shared_conditions,
)
from gollum_core.campaign.reports.run_warnings import sealed_note
from gollum_core.campaign.snapshot.standings import within_limits
from gollum_core.campaign.state import Run, State
from gollum_core.ui.common.saving import Field
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.widgets import labelled_row, labels, row, say
from gollum_core.ui.plate.well_caps import well_caps
from gollum_core.ui.plate.zones import MODELS_PICK, MOST_TO_LIST, zones
from gollum_core.ui.space.amounts import setting_box
from gollum_core.utils.wording import listing

_Hold = tuple[Literal["varies", "held", "zoned"], str | None]
"""What a parameter does on a plate, and any level that it is held at."""
_AS_PICKED = "held, as the model picks"
_CAP_WIDTH = 240


def plan(campaign: Opened) -> None:
    now = plates.plan_of(campaign.state)
    say(
        "Hold what one plate cannot vary, or give it zones. Cap what takes long to weigh out.",
        "quiet",
    )
    for index, parameter in enumerate(campaign.parameters.values(), start=1):
        own = now.zones if now.zones and now.zones.parameter == parameter.name else None
        with row(f"plan-{index}"):
            with st.container(width="stretch"):
                say("", lead=parameter.name)
            _hold(campaign, index, parameter, zoned=bool(own))
            with st.container(width=_CAP_WIDTH), row():
                if parameter.name not in now.holds and not own:
                    _cap(campaign, index, parameter.name)
                elif parameter.span and not own:
                    _held_amount(campaign, index, parameter)
        # The container is always there, so that the rows below keep their places.
        with st.container():
            if own:
                zones(campaign, own)
    _reserved(campaign)
    _sealed(campaign)
    well_caps(campaign)
    if problem := plates.why_impossible(campaign.state):
        say(problem, "warning", lead=f"For a plate of {now.size}:")


def _hold(campaign: Opened, index: int, parameter: Parameter, *, zoned: bool) -> None:
    name, holds = parameter.name, campaign.state.setup.plate.holds
    # A range has a box for its amount.
    held = None if parameter.span else holds.get(name)
    now = ("zoned" if zoned else "held" if name in holds else "varies", held)
    levels = [] if parameter.span else list(filter(None, [*parameter.usable[:MOST_TO_LIST], held]))
    label = labels(levels)
    words: dict[_Hold, str] = {
        ("varies", None): "varies",
        ("held", None): "held" if parameter.span else _AS_PICKED,
        ("zoned", None): "in zones",
    }
    for level in levels:
        words["held", level] = f"held at {label(level)}"
    hold = Field(campaign, now, f"Changed how {name} is held", _set_hold, name)
    hold.menu(f"Parameter {index} on a plate", words, words.__getitem__, bare=True, width=200)


def _held_amount(campaign: Opened, index: int, parameter: Parameter) -> None:
    name = parameter.name

    def hold(state: State, level: str | None) -> State:
        return plates.set_hold(state, name, True, level)

    say("at", "label")
    level, event = campaign.state.setup.plate.holds[name], f"Changed how {name} is held"
    setting_box(
        campaign, parameter, level, event, hold, f"Amount of parameter {index}", MODELS_PICK
    )


def _set_hold(state: State, name: str, hold: _Hold) -> State:
    way, level = hold
    if way == "zoned":
        return plates.set_zones(state, Zones(name, (None, None)))
    return plates.set_hold(state, name, way == "held", level)


def _cap(campaign: Opened, index: int, name: str) -> None:
    most = campaign.state.setup.plate.most_levels.get(name)
    say("at most", "label")
    cap = Field(campaign, most, f"Changed the cap on {name}", _set_cap, name)
    cap.amount(f"Most levels of parameter {index}", placeholder="any")
    say("levels", "label")


def _set_cap(state: State, name: str, most: float | None) -> State:
    return plates.set_most_levels(state, name, None if most is None else int(most))


def _sealed(campaign: Opened) -> None:
    def set_sealed(state: State, sealed: bool) -> State:
        return plates.set_plan(state, sealed=sealed)

    state = campaign.state
    field = Field(
        campaign, state.setup.plate.sealed, "Changed whether vials are sealed", set_sealed
    )
    about = "Runs above a boiling point are then not flagged, but marked as under pressure."
    field.box(st.checkbox, "Sealed vials", help=about)
    with st.container():
        if note := sealed_note(state, state.bench()):
            say(note, "info")


def _reserved(campaign: Opened) -> None:
    state, now = campaign.state, campaign.state.setup.plate
    best = [*within_limits(state), *state.made()][:MOST_TO_LIST]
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
        if zoned := describe_zones(state, number):
            say(zoned)
        grid = plate_layout(state, own[number])
        rows = [["", *list(grid)[1:]], *zip(*grid.values(), strict=True)]
        cells = ([f"<td>{html.escape(str(text or ''))}</td>" for text in line] for line in rows)
        body = "".join(f"<tr>{''.join(line)}</tr>" for line in cells)
        st.html(f'<table class="plate">{body}</table>')
