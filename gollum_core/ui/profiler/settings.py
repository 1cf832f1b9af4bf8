"""Where a browser tab has set the profiler, and the moves that `assets/profiler.js` sends."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.dials import Dials
from gollum_core.errors import InputError
from gollum_core.insight.profiler.profiles import Profiler
from gollum_core.outputs import Profile
from gollum_core.sheets.table import tidy
from gollum_core.ui.common.session import Opened


@dataclass
class Position:
    chosen: Conditions | None = None
    """None until something is moved, so that the profiler follows the best predicted run."""
    answered: dict[str, int] = field(default_factory=dict)
    """By sender, the number of its last move that was made."""
    problem: str = ""
    """Why that move was refused, if it was."""
    shown: tuple[Profiler, Profile] | None = None
    """It stays on the page while the fitter is busy."""
    of_window: Conditions | None = None
    """The settings at the page's last whole run, for which the operating window was found."""
    clicks: set[str] = field(default_factory=set)
    """They wait for the moves that were made earlier, and outlast a rerun of the whole page."""
    is_loading: bool = False
    """Whether a fit has been started unasked, since the last answer."""

    def settings(self, profiler: Profiler) -> Conditions:
        """A level may have been renamed or a range narrowed since they were chosen."""
        try:
            for place, level in enumerate(self.chosen or ()):
                profiler.dials[place].read(level)
        except InputError:
            self.chosen = None
        return self.chosen or profiler.start

    def set(self, row: Conditions | None) -> None:
        self.chosen, self.problem = row, ""

    def take_click(self, name: str) -> bool:
        was_clicked = name in self.clicks
        self.clicks.discard(name)
        return was_clicked

    def take(self, sent: Mapping[str, Any] | None, profiler: Profiler) -> None:
        """Make the moves that are new."""
        if sent is None:
            return
        for move in sent["moves"]:
            if move["number"] > self.answered.get(sent["sender"], 0):
                self.answered[sent["sender"]] = move["number"]
                try:
                    self.set(_moved(profiler.dials, self.settings(profiler), move))
                except InputError as error:
                    self.problem = str(error)


def position_in(campaign: Opened) -> Position:
    key = f"profiler {campaign.id} {hash(tuple(campaign.parameters))}"
    position: Position = st.session_state.setdefault(key, Position())
    return position


def move_to(campaign: Opened, row: Conditions) -> None:
    """It shows once the page is run again."""
    position_in(campaign).set(row)


def _moved(dials: Dials, row: Conditions, move: Mapping[str, Any]) -> Conditions:
    if "spot" in move:
        levels = {place: dials[place].nearest(amount) for place, amount in move["spot"]}
        if (moved := dials.moved(row, levels)) is None:
            raise InputError("At that spot, no settings of the other parts make up the sum.")
        return moved
    place = move["place"]
    dial = dials[place]
    if "text" in move:
        level = dial.read(tidy(move["text"]))
    elif "steps" in move:
        level = dial.beside(row[place], move["steps"])
    else:
        level = dial.at(move["position"])
    return dials.moved_towards(row, place, level)
