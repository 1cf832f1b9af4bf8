"""What the chemist expects: marks on levels and on ranges of amounts."""

from collections import Counter

import streamlit as st

from gollum_core.campaign.edits.parameters import clear_marks, mark_level, mark_range
from gollum_core.campaign.edits.starters.catalogue import ABOUT_MARKS, starter_notes
from gollum_core.campaign.levels.marks import MARKS, marks_in_words
from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.records.plans import Clause
from gollum_core.campaign.records.setup import Mark
from gollum_core.sheets.cells.amounts import read_amount
from gollum_core.ui.common.saving import edit_button, on_entry
from gollum_core.ui.common.session import Opened, attempt
from gollum_core.ui.common.widgets import labelled_row, say
from gollum_core.utils.wording import shortened

_NO_OPINION = "no opinion"
_CHOICES: dict[str, Mark | None] = {_NO_OPINION: None} | {f"probably {m}": m for m in MARKS}
_BY_SIGN = {0: _NO_OPINION, 1: "probably good", -1: "probably poor"}
_MENU_WIDTH = 150


def level_menu(campaign: Opened, parameter: Parameter, index: int, level: str) -> None:
    """Unlike a `Field`, it keeps its key and so the keyboard's focus, for going down the list."""
    name = parameter.name
    box = f"mark-{hash((campaign.id, name, level))}-"
    stored = _BY_SIGN[parameter.expected.get(level, 0)]
    # A mark that was changed elsewhere gets a new menu, since the browser may yet send the old one.
    renewed: Counter[str] = st.session_state.setdefault("mark menus", Counter())
    if st.session_state.get(f"{box}{renewed[box]}", stored) != stored:
        renewed[box] += 1

    def save(choice: str) -> None:
        event = f"Changed what is expected of {name} {shortened(level, 40)}"
        campaign.change(event, mark_level, name, level, _CHOICES[choice], box=box)

    on_entry(
        save,
        st.selectbox,
        f"What you expect of level {index + 1}",
        f"{box}{renewed[box]}",
        options=list(_CHOICES),
        index=list(_CHOICES).index(stored),
        label_visibility="collapsed",
        width=_MENU_WIDTH,
    )


def overview(campaign: Opened) -> None:
    """The marks of all parameters."""
    setup = campaign.state.setup
    said = marks_in_words(setup, campaign.state.parameters)
    for mark, text in said.items():
        say(text, lead=f"Probably {mark}:")
    how = "Marks steer the first picks, and give way to your results. They rule nothing out."
    if not said:
        say(f"Beside each level, you can mark it as probably good or poor. {how}", "quiet")
        return
    say(f"{how} {ABOUT_MARKS}" if starter_notes(setup) else how, "quiet")
    edit_button(campaign, "Take off all marks", "Took off all marks", clear_marks)


def new_range(campaign: Opened) -> None:
    units = {p.name: p.measured_in for p in campaign.state.parameters if p.numeric}
    if not units:
        return
    key = f"marked range {campaign.id}"

    def submit() -> None:
        name, choice, *ends = (
            st.session_state[f"{key} {part}"] for part in ("name", "mark", "from", "to")
        )
        lowest, highest = (read_amount(end, units[name]) if end.strip() else None for end in ends)
        amounts = Clause(name, lowest=lowest, highest=highest).describe()
        event = f"Changed what is expected of {amounts}"
        campaign.change(event, mark_range, name, lowest, highest, _CHOICES[choice])

    with st.expander("Mark a range of amounts"), st.form(key, border=False):
        with labelled_row(wrap=False):
            st.selectbox("Amounts of", list(units), key=f"{key} name")
            for end, open_end in (("from", "the lowest"), ("to", "the highest")):
                st.text_input(end.capitalize(), key=f"{key} {end}", placeholder=open_end, width=105)
        with labelled_row(wrap=False):
            st.selectbox("What you expect there", list(_CHOICES), 1, key=f"{key} mark")
            st.form_submit_button("Mark the range", on_click=attempt, args=(submit,))
