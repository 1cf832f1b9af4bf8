"""Widgets that save their own edit: a button when it is pressed, a field when it is changed."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from gollum_core.campaign.state import Arguments, State
from gollum_core.sheets.cells.amounts import read_amount, write_amount
from gollum_core.sheets.table import tidy
from gollum_core.ui.common.session import Opened, refusal_counts

AMOUNT_WIDTH = 110


def edit_button(
    campaign: Opened,
    label: str,
    event: str,
    edit: Callable[[State, *Arguments], State],
    *arguments: *Arguments,
    **looks: Any,
) -> None:
    """A button that saves `edit(state, *arguments)` as the `event`."""

    def save() -> None:
        campaign.change(event, edit, *arguments)

    st.button(label, f"{label}-{campaign.id}-{hash(repr(arguments))}", on_click=save, **looks)


def on_entry(
    save: Callable[[Any], object], widget: Callable[..., object], label: str, key: str, **looks: Any
) -> Any:
    """Draw a widget that has `save` called with each new entry, and return what it holds.

    Streamlit forgets a widget's value with the first page that lacks it, but not its `on_change`.
    If the browser is used before it shows that page, all such widgets seem to have been changed.
    """
    last = st.session_state.get(key)

    def changed() -> None:
        nonlocal last
        if (entry := st.session_state[key]) != last:
            last = entry
            save(entry)

    widget(label, key=key, on_change=changed, **looks)
    last = st.session_state[key]
    return last


class Field:
    """A stored `value`, whose widget saves `edit(state, *arguments, new_value)` as the `event`.

    The label, the event and the arguments tell the widget from all others. It starts afresh when
    an entry is refused, or when the value or `depends_on` changes. A `bare` widget has its label
    for screen readers only, and `looks` go to Streamlit as they are.
    """

    def __init__(
        self,
        campaign: Opened,
        value: Any,
        event: str,
        edit: Callable[[State, *Arguments, Any], State],
        *arguments: *Arguments,
        depends_on: object = None,
    ) -> None:
        self._campaign = campaign
        self._value = value
        self._event = event
        self._edit: Callable[[State, Any], State] = lambda state, new: edit(state, *arguments, new)
        self._identity = hash((campaign.id, event, *arguments))
        self._version = hash((repr(value), depends_on))

    def show(
        self,
        widget: Callable[..., object],
        label: str,
        *,
        bare: bool = False,
        read: Callable[[Any], object] = lambda entry: entry,
        **looks: Any,
    ) -> None:
        """Draw any widget, with the value among its `looks`. `read` makes a value of its entry."""
        box, refusals = f"{label}-{self._identity}-", refusal_counts()
        key = f"{box}{self._version}-{refusals[box]}-{refusals['']}"

        def save(entry: Any) -> None:
            self._campaign.change(self._event, lambda s: self._edit(s, read(entry)), box=box)

        visibility = "collapsed" if bare else "visible"
        on_entry(save, widget, label, key, label_visibility=visibility, **looks)

    def box(self, widget: Callable[..., object], label: str, **looks: Any) -> None:
        """A widget that takes a `value`: a text box, a number box or a tick box."""
        self.show(widget, label, value=self._value, **looks)

    def menu(
        self, label: str, options: Iterable[Any], words: Callable[[Any], str] = str, **looks: Any
    ) -> None:
        """A menu with the `words` for each option. It is empty if the value is not among them."""
        listed = list(options)
        index = listed.index(self._value) if self._value in listed else None
        self.show(st.selectbox, label, options=listed, index=index, format_func=words, **looks)

    def amount(self, label: str, *, unit: str = "", placeholder: str = "") -> None:
        """A narrow, bare box for a number in `unit`, or None. Another unit is converted."""
        # Streamlit's number box cannot be emptied once it has a value.
        self.show(
            st.text_input,
            label,
            bare=True,
            read=lambda text: read_amount(text, unit) if tidy(text) else None,
            value="" if self._value is None else write_amount(self._value, unit),
            placeholder=placeholder or unit,
            width=AMOUNT_WIDTH,
        )
