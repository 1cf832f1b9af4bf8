"""The plan for each plate, and the current plate's layout."""

import html

import streamlit as st

from gollum_core.campaign.columns.parameters import Parameter, parameters_of
from gollum_core.campaign.edits.bench import plates
from gollum_core.campaign.records.plans import MAX_BATCH
from gollum_core.campaign.records.state import Run, State
from gollum_core.campaign.reports.run_sheet import by_plate, plate_layout, shared_conditions
from gollum_core.campaign.snapshot.standings import within_limits
from gollum_core.ui.common import widgets
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.text import say
from gollum_core.utils.wording import listing

_MOST_TO_LIST = 200
_CAP_WIDTH = 240


def plan(campaign: Opened) -> None:
    say("Hold what one plate cannot vary, and cap what takes long to weigh out.", "quiet")
    for index, parameter in enumerate(parameters_of(campaign.state), start=1):
        with widgets.row(f"plan-{index}"):
            with st.container(width="stretch"):
                say("", lead=parameter.name)
            _hold(campaign, index, parameter)
            with st.container(width=_CAP_WIDTH), widgets.row():
                if parameter.name not in campaign.state.setup.plate.holds:
                    _cap(campaign, index, parameter.name)
    _reserved(campaign)


def _hold(campaign: Opened, index: int, parameter: Parameter) -> None:
    name, holds = parameter.name, campaign.state.setup.plate.holds
    now = (name in holds, holds.get(name))
    levels = parameter.usable[:_MOST_TO_LIST]
    options = list(
        dict.fromkeys([(False, None), (True, None), *((True, each) for each in levels), now])
    )
    label = widgets.labels(filter(None, (level for _, level in options)))
    st.selectbox(
        f"Parameter {index} on a plate",
        options,
        options.index(now),
        lambda o: (
            f"held at {label(o[1])}" if o[1] else "held, as the model picks" if o[0] else "varies"
        ),
        label_visibility="collapsed",
        width=200,
        **campaign.saving(
            f"hold-{hash(name)}",
            now,
            f"Changed how {name} is held",
            lambda state, option: plates.set_hold(state, name, *option),
        ),
    )


def _cap(campaign: Opened, index: int, name: str) -> None:
    say("at most", "label")
    widgets.number(
        campaign,
        f"Most levels of parameter {index}",
        campaign.state.setup.plate.most_levels.get(name),
        f"Changed the cap on {name}",
        lambda state, most: plates.set_most_levels(
            state, name, None if most is None else int(most)
        ),
        about=name,
        placeholder="any",
    )
    say("levels", "label")


def _reserved(campaign: Opened) -> None:
    state, now = campaign.state, campaign.state.setup.plate
    best = [*within_limits(state), *state.made()]
    runs = {
        run.id: run
        for run in [*(r for r in state.runs if r.id == now.control), *best[:_MOST_TO_LIST]]
    }

    def count(label: str, field: str, about: str) -> None:
        st.number_input(
            label,
            0,
            MAX_BATCH,
            getattr(now, field),
            help=about,
            width=150,
            **campaign.saving(
                field,
                getattr(now, field),
                f"Changed the number of {field}",
                lambda state, value: plates.set_plan(state, **{field: value}),
            ),
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        count("Replicate wells", "replicates", "They repeat the best runs so far.")
        st.selectbox(
            "The control repeats",
            [None, *runs],
            [None, *runs].index(now.control) if now.control in runs else 0,
            lambda run_id: "no control" if run_id is None else _describe(state, runs[run_id]),
            **campaign.saving(
                "control",
                now.control,
                "Changed the control",
                lambda state, run: plates.set_plan(state, control=run, controls=now.controls or 1),
            ),
        )
        if now.control is not None:
            count("Control wells", "controls", "The Results page points out a control that drifts.")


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
        cells = (
            "".join(f"<td>{html.escape(str(text or ''))}</td>" for text in row) for row in rows
        )
        st.html(f'<table class="plate">{"".join(f"<tr>{row}</tr>" for row in cells)}</table>')
