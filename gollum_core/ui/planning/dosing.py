"""The scale and the reagents, for amounts on the run sheet."""

import pandas as pd
import streamlit as st

from gollum_core.campaign.columns.parameters import parameters_of
from gollum_core.campaign.edits import dosing
from gollum_core.campaign.records.plans import Reagent
from gollum_core.campaign.records.state import Run, State
from gollum_core.campaign.reports.doses import about_totals, dose_totals
from gollum_core.campaign.weighing import units
from gollum_core.campaign.weighing.kept_doses import with_other_doses
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.ui.common import widgets
from gollum_core.ui.common.paging import paged
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.text import say
from gollum_core.utils.wording import shortened

_LEVELS_AT_ONCE = 12
_MOST_PLATES = 3
_BOX_WIDTH = 110


def amounts(campaign: Opened) -> None:
    state, setup = campaign.state, campaign.state.setup
    say("With these, the run sheet has mg or µL for each well, and totals.", "quiet")
    constants = {c.name: c.constant for c in setup.columns if c.constant}
    names = [p.name for p in parameters_of(state) if not p.numeric]
    names += [name for name, cell in constants.items() if not read_quantity(cell)]
    with widgets.row():
        say("Scale of one run", "label")
        widgets.number(
            campaign,
            "Scale in mmol",
            setup.millimoles,
            "Changed the scale",
            dosing.set_scale,
            unit="mmol",
        )
        st.selectbox(
            "Add a reagent",
            [name for name in names if name not in (reagent.name for reagent in setup.reagents)],
            None,
            placeholder="Add a reagent: choose, or type a name",
            accept_new_options=True,
            label_visibility="collapsed",
            **campaign.saving(
                "reagent", len(setup.reagents), "Added a reagent", dosing.add_reagent
            ),
        )
    with st.container():
        _started_plates(campaign)
    for index, reagent in enumerate(setup.reagents, start=1):
        with st.container(border=True):
            _amount(campaign, index, reagent)
            with st.container():
                if units.unit_of(state, reagent) in units.SHARES:
                    _whole(campaign, index, reagent)
                if reasons := dosing.lacking(state, reagent):
                    say(" ".join(reasons), "warning", lead="The run sheet shows “?”.")
            _headings()
            levels = list(enumerate(dosing.levels_to_dose(state, reagent).items(), start=1))
            for place, (level, mass) in paged(levels, _LEVELS_AT_ONCE, f"dose {reagent.name}"):
                with widgets.row():
                    _figures(campaign, f"{index}.{place}", reagent, level, mass)
    if (totals := dose_totals(state, state.bench()))["reagent"]:
        about = about_totals(state, state.bench())
        say(about, lead="Totals for the suggested and running experiments.")
        st.dataframe(pd.DataFrame(totals).map(lambda v: str(v).removesuffix(".0")), hide_index=True)


def _started_plates(campaign: Opened) -> None:
    plates: dict[int, list[Run]] = {}
    for run in with_other_doses(campaign.state):
        plates.setdefault(run.plate or 0, []).append(run)
    for number in sorted(plates, reverse=True)[:_MOST_PLATES]:
        what = f"plate {number}" if number else "the runs without a plate"
        had = "with other" if any(run.doses for run in plates[number]) else "without"
        with widgets.row():
            say(f"You started {what} {had} amounts.", "info")
            widgets.action(
                campaign,
                f"Use these for {what}" if number else "Use these",
                f"Changed the amounts of {what}",
                dosing.use_present_amounts,
                frozenset(run.id for run in plates[number]),
            )


def _amount(campaign: Opened, index: int, reagent: Reagent) -> None:
    name, state = reagent.name, campaign.state
    event = f"Changed the amount of {name}"
    columns = [
        column.name
        for column in state.setup.columns
        if column.role != "result"
        and (
            column.numeric
            or column.formula
            or column.name == reagent.amount_from
            or _holds_amounts(campaign, column.name)
        )
    ]
    with widgets.row():
        with st.container(width=100):
            say("", lead=name)
        st.selectbox(
            f"Amount of reagent {index}",
            [None, *columns],
            [None, *columns].index(reagent.amount_from) if reagent.amount_from in columns else 0,
            lambda column: f"as in {column}" if column else "always",
            label_visibility="collapsed",
            **campaign.saving(
                f"from-{hash(name)}",
                reagent.amount_from,
                event,
                lambda state, column: dosing.change_reagent(state, name, amount_from=column),
            ),
        )
        if reagent.amount_from is None:
            widgets.number(
                campaign,
                f"Equivalents of reagent {index}",
                reagent.equivalents,
                event,
                lambda state, value: dosing.change_reagent(state, name, equivalents=value or 0),
                about=name,
            )
        _unit(campaign, index, reagent)
        widgets.action(campaign, "Remove", f"Stopped dosing {name}", dosing.remove_reagent, name)


def _unit(campaign: Opened, index: int, reagent: Reagent) -> None:
    name, unit = reagent.name, units.unit_of(campaign.state, reagent)
    stated = units.stated_unit(campaign.state, reagent.amount_from)
    if stated not in ("", "%"):
        say(unit, "label")
        return

    def save(state: State, chosen: str) -> State:
        if stated:
            return units.set_percentage(state, reagent, chosen)
        return dosing.change_reagent(state, name, per_cent=chosen == "mol%")

    options = units.PERCENTAGES if stated else ("equiv", "mol%")
    st.selectbox(
        f"Unit of reagent {index}",
        options,
        options.index(unit) if unit in options else None,
        placeholder="%",
        label_visibility="collapsed",
        width=100,
        **campaign.saving(
            f"unit-{hash(name)}", (stated, unit), f"Changed the unit of {name}", save
        ),
    )


def _whole(campaign: Opened, index: int, reagent: Reagent) -> None:
    state, name = campaign.state, reagent.name
    unit, whole = units.unit_of(state, reagent), units.whole_of(state, reagent)
    if not (options := units.wholes(state, reagent)):
        return
    with widgets.row():
        say(f"{unit} of the {'mass of' if unit == units.BY_MASS else 'volume from'}", "label")
        st.selectbox(
            f"What reagent {index} is a share of",
            options,
            options.index(whole) if whole else None,
            label_visibility="collapsed",
            **campaign.saving(
                f"whole-{hash(name)}",
                (unit, whole),
                f"Changed what {name} is a share of",
                lambda state, chosen: units.set_whole(state, reagent, chosen),
            ),
        )


def _holds_amounts(campaign: Opened, name: str) -> bool:
    column = campaign.state.setup.column(name)
    cells = (run.cells.get(name, "") for run in campaign.state.runs[:50])
    return bool(column.constant or column.follows) and any(map(read_quantity, cells))


def _headings() -> None:
    with widgets.row():
        st.space("stretch")
        for heading in ("g/mol", "or stock, mol/L"):
            with st.container(width=_BOX_WIDTH):
                say(heading, "quiet")


def _figures(
    campaign: Opened, place: str, reagent: Reagent, level: str, mass: float | None
) -> None:
    say(shortened(level, 120))
    for figure, label, usual, unit in (
        ("molar_masses", "Molar mass", f"{mass:.2f}" if mass else "", ""),
        ("stocks", "Stock", "", "M"),
    ):
        widgets.number(
            campaign,
            f"{label} {place}",
            getattr(reagent, figure).get(level),
            f"Changed the {label.lower()} of {shortened(level, 40)}",
            lambda state, value, figure=figure: dosing.set_figure(
                state, reagent.name, figure, level, value
            ),  # type: ignore[misc]
            about=(reagent.name, level),
            placeholder=usual,
            unit=unit,
        )
