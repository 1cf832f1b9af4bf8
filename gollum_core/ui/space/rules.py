"""What may not be suggested: the sheet's own links, flagged dangers, and the chemist's rules."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from gollum_core.campaign.edits.rules import add_rule, forget_rejected, keep_tie, remove_rule
from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.records.plans import AtMost, Clause, Exclusion, Rule, Sum
from gollum_core.campaign.space.candidates import Space, space_of
from gollum_core.campaign.space.combinations import in_force
from gollum_core.campaign.space.hazards import flags_of
from gollum_core.campaign.space.inferred_rules import Tie, ties_of
from gollum_core.campaign.state import State
from gollum_core.errors import GollumError
from gollum_core.sheets.cells.amounts import read_amount
from gollum_core.ui.common.saving import edit_button
from gollum_core.ui.common.session import Opened, attempt
from gollum_core.ui.common.widgets import in_order, labels, row, say, showing_errors
from gollum_core.utils.wording import counted

_MOST_CLAUSES = 3
_MOST_FLAGS = 12


def overview(campaign: Opened) -> None:
    state = campaign.state
    if not state.parameters:
        return
    space: Space | None = None
    candidates = space_of(state)
    with showing_errors():
        say(candidates.describe(), "info")
        space = candidates
    for tie in ties_of(state):
        _tie(campaign, tie)
    for rule in state.setup.rules():
        with row():
            text = rule.describe()
            edit_button(campaign, "Lift", f"Lifted the rule “{text}”", remove_rule, rule)
            say(f"· {_effect(space, rule)}", lead=text)
    if rejected := state.setup.rejected:
        with row():
            edit_button(campaign, "Allow again", "Allowed rejected runs again", forget_rejected)
            say(f"{counted(len(rejected), 'suggestion')} that you rejected")
    if space:
        _flags(campaign, space)


def _effect(space: Space | None, rule: Rule) -> str:
    if space is None or not in_force([rule], space.parameters):
        return "not in force"
    try:
        return f"removes {space.removal(rule)}"
    except GollumError:
        return "removes more candidates than can be counted"


def _tie(campaign: Opened, tie: Tie) -> None:
    kept = campaign.state.setup.kept_ties.get(tie.key, True)
    with row():
        label, event = ("Unlink", "Unlinked") if kept else ("Link", "Linked")
        edit_button(campaign, label, f"{event} {tie.key}", keep_tie, tie.key, not kept)
        say(f"{tie.text} Suggestions {'keep' if kept else 'need not keep'} to that.")


def _flags(campaign: Opened, space: Space) -> None:
    """The dangers that some candidate still has, each with a button that rules it out."""
    found = dict.fromkeys(flags_of(campaign.state.setup, space.parameters))
    for flag in found:
        if not flag.rule.clauses:
            say(f"{flag.text}. This goes for every run.", "warning")
    avoidable = [flag for flag in found if flag.rule.clauses and flag.rule not in space.rules]
    live = [flag for flag in avoidable if space.removed_by(flag.rule)]
    shown = set()
    for flag in live[:_MOST_FLAGS]:
        if flag.rule not in shown:
            shown.add(flag.rule)
            with row():
                event = f"Added the rule “{flag.rule.describe()}”"
                edit_button(campaign, "Exclude", event, add_rule, flag.rule)
                say(f"{flag.text}: {space.removal(flag.rule)}.", "warning")


def new_exclusion(campaign: Opened) -> None:
    key = campaign.form_key("exclusion")
    with st.expander("Exclude a combination"):
        clauses: list[Callable[[], Clause]] = []
        for index in range(_MOST_CLAUSES):
            with row(f"clause-{index}"):
                name = st.selectbox(
                    f"Parameter {index + 1} of the rule",
                    list(campaign.parameters),
                    None,
                    placeholder="together with…" if clauses else "Never suggest…",
                    key=f"{key} {index}",
                    label_visibility="collapsed",
                    width=170,
                )
                if name is None:
                    break
                parameter = campaign.parameters[name]
                clauses.append(_clause(parameter, f"{key} {index} {name}", index + 1))
        _add(campaign, "Add the rule", lambda: Exclusion(tuple(read() for read in clauses)))


def _clause(parameter: Parameter, key: str, number: int) -> Callable[[], Clause]:
    """The boxes for a clause, and what reads them."""
    if not parameter.numeric:
        chosen = st.multiselect(
            f"Levels {number} of the rule",
            in_order(parameter.levels, parameter),
            format_func=labels(parameter.levels),
            placeholder="any of these levels",
            key=key,
            label_visibility="collapsed",
        )
        return partial(Clause, parameter.name, tuple(chosen))
    unit = parameter.measured_in
    ends = [
        st.text_input(
            f"{words.capitalize()} {number} of the rule",
            placeholder=words,
            key=f"{key} {words}",
            label_visibility="collapsed",
        )
        for words in ("at or above", "at or below")
    ]
    if unit:
        say(unit, "label")

    def read() -> Clause:
        low, high = (read_amount(end, unit) if end.strip() else None for end in ends)
        return Clause(parameter.name, (), low, high)

    return read


def new_sum(campaign: Opened) -> None:
    units = {p.name: p.measured_in for p in campaign.state.parameters if p.numeric}
    if len(units) < 2:
        return
    key = campaign.form_key("sum")
    with st.expander("Make amounts add up"):
        names = tuple(st.multiselect("The sum of", list(units), key=f"{key} names"))
        unit = next((units[name] for name in names if units[name]), "")
        with row():
            relation = st.selectbox("Relation", ["is", "is at most"], label_visibility="collapsed")
            total = st.text_input("Total", "1", key=f"{key} total", label_visibility="collapsed")
            if unit:
                say(unit, "label")
        at_most = relation != "is"
        _add(campaign, "Add the sum", lambda: Sum(names, read_amount(total, unit), at_most))


def new_limit(campaign: Opened) -> None:
    names = list(campaign.parameters)
    if len(names) < 2:
        return
    key = campaign.form_key("at most")
    with st.expander("Use only a few ingredients at a time"):
        with row():
            say("At most", "label")
            count = st.number_input(
                "Most ingredients", 1, key=f"{key} count", label_visibility="collapsed", width=130
            )
            say("of these in a run:", "label")
        chosen = st.multiselect(
            "Ingredients",
            names,
            placeholder="parameters that can be 0 or none",
            key=f"{key} names",
            label_visibility="collapsed",
        )
        _add(campaign, "Add the limit", partial(AtMost, tuple(chosen), count))


def _add(campaign: Opened, label: str, read: Callable[[], Rule]) -> None:
    def submit() -> None:
        rule = read()
        campaign.submit(f"Added the rule “{rule.describe()}”", _add_countable, rule)

    # The rule is taken from this run of the page, which has what was typed just before the click.
    if st.button(label):
        attempt(submit)
        st.rerun()


def _add_countable(state: State, rule: Rule) -> State:
    """Refuse a rule with which the candidates can no longer be counted."""
    state = add_rule(state, rule)
    space_of(state).count()
    return state
