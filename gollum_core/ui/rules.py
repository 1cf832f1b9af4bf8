"""What may not be suggested: the sheet's own links, flagged dangers, and the chemist's rules."""

import streamlit as st

from gollum_core.campaign import rules, ties
from gollum_core.campaign.hazards import flags_of
from gollum_core.campaign.parameters import Parameter, parameters_of
from gollum_core.campaign.plans import Clause, Exclusion, Rule, Sum
from gollum_core.campaign.records import State
from gollum_core.campaign.space import Space, space_of
from gollum_core.errors import GollumError, counted
from gollum_core.ui import widgets
from gollum_core.ui.session import Opened
from gollum_core.ui.text import say

_MOST_CLAUSES = 3
_MOST_FLAGS = 12


def overview(campaign: Opened) -> None:
    state = campaign.state
    if not (parameters := parameters_of(state)):
        return
    space: Space | None = space_of(state, parameters)
    try:
        say(space.describe() if space else "", "info")
    except GollumError as error:
        say(str(error), "error")
        space = None
    for tie in ties.ties_of(state, parameters):
        _tie(campaign, tie)
    for rule in state.setup.rules():
        with widgets.row():
            text = rules.describe(rule)
            widgets.action(campaign, "Lift", f"Lifted the rule “{text}”", rules.remove_rule, rule)
            say(f"· {_effect(space, rule)}", lead=text)
    if rejected := state.setup.rejected:
        with widgets.row():
            widgets.action(campaign, "Allow again", "Allowed rejected runs again", _forget_rejected)
            say(f"{counted(len(rejected), 'suggestion')} that you rejected")
    if space:
        flags(campaign, space)


def _forget_rejected(state: State) -> State:
    return state.with_setup(rejected=())


def _effect(space: Space | None, rule: Rule) -> str:
    if space is None or not rules.in_force([rule], space.parameters):
        return "not in force"
    try:
        return f"removes {counted(space.removed_by(rule), 'candidate')}"
    except GollumError:
        return "removes more candidates than can be counted"


def _tie(campaign: Opened, tie: ties.Tie) -> None:
    kept = campaign.state.setup.kept_ties.get(tie.key, True)
    with widgets.row():
        label, event = ("Unlink", "Unlinked") if kept else ("Link", "Linked")
        widgets.action(campaign, label, f"{event} {tie.key}", ties.keep_tie, tie.key, not kept)
        say(f"{tie.text} Suggestions {'keep' if kept else 'need not keep'} to that.")


def flags(campaign: Opened, space: Space) -> None:
    """The dangers that some candidate still has, each with a button that rules it out."""
    found = flags_of(campaign.state.setup, space.parameters)
    live = (
        (f, space.removed_by(f.rule))
        for f in dict.fromkeys(found)
        if f.rule.clauses and f.rule not in space.rules
    )
    for flag in dict.fromkeys(flag for flag in found if not flag.rule.clauses):
        say(f"{flag.text}. This goes for every run.", "warning")
    shown = set()
    for flag, count in [each for each in live if each[1]][:_MOST_FLAGS]:
        if flag.rule not in shown:
            shown.add(flag.rule)
            with widgets.row():
                event = f"Added the rule “{rules.describe(flag.rule)}”"
                widgets.action(campaign, "Exclude", event, rules.add_rule, flag.rule)
                say(f"{flag.text}: {counted(count, 'candidate')}.", "warning")


def new_exclusion(campaign: Opened) -> None:
    parameters = {parameter.name: parameter for parameter in parameters_of(campaign.state)}
    key = campaign.form_key("exclusion")
    with st.expander("Exclude a combination"):
        clauses: list[Clause] = []
        while len(clauses) < _MOST_CLAUSES:
            with widgets.row(f"clause-{len(clauses)}"):
                name = st.selectbox(
                    f"Parameter {len(clauses) + 1} of the rule",
                    list(parameters),
                    None,
                    placeholder="together with…" if clauses else "Never suggest…",
                    key=f"{key} {len(clauses)}",
                    label_visibility="collapsed",
                    width=170,
                )
                if name is None:
                    break
                clauses.append(
                    _clause(parameters[name], f"{key} {len(clauses)} {name}", len(clauses) + 1)
                )
        _add(campaign, "Add the rule", Exclusion(tuple(clauses)))


def _clause(parameter: Parameter, key: str, number: int) -> Clause:
    if not parameter.numeric:
        chosen = st.multiselect(
            f"Levels {number} of the rule",
            widgets.in_order(parameter.levels, parameter),
            format_func=widgets.labels(parameter.levels),
            placeholder="any of these levels",
            key=key,
            label_visibility="collapsed",
        )
        return Clause(parameter.name, tuple(chosen))
    low, high = (
        st.number_input(
            f"{words.capitalize()} {number} of the rule",
            value=None,
            format="%g",
            placeholder=words,
            key=f"{key} {words}",
            label_visibility="collapsed",
        )
        for words in ("at or above", "at or below")
    )
    return Clause(parameter.name, (), low, high)


def new_sum(campaign: Opened) -> None:
    amounts = [parameter.name for parameter in parameters_of(campaign.state) if parameter.numeric]
    if len(amounts) < 2:
        return
    key = campaign.form_key("sum")
    with st.expander("Make amounts add up"):
        names = st.multiselect("The sum of", amounts, key=f"{key} names")
        with widgets.row():
            relation = st.selectbox("Relation", ["is", "is at most"], label_visibility="collapsed")
            total = st.number_input("Total", value=1.0, format="%g", label_visibility="collapsed")
        _add(campaign, "Add the sum", Sum(tuple(names), total, relation != "is"))


def _add(campaign: Opened, label: str, rule: Rule) -> None:
    # The rule is taken from this run of the page, which has what was typed just before the click.
    if st.button(label):
        event = f"Added the rule “{rules.describe(rule)}”"
        campaign.submit(event, lambda state: _checked(rules.add_rule(state, rule)))
        st.rerun()


def _checked(state: State) -> State:
    space_of(state, parameters_of(state)).count()
    return state
