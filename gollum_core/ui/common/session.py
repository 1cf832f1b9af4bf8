"""The open campaign, and changes to it."""

import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import streamlit as st

from gollum_core.campaign.edits.setup import set_deleted
from gollum_core.campaign.history.events import Change, check_unseen
from gollum_core.campaign.records.state import State
from gollum_core.campaign.snapshot.snapshot import Snapshot, snapshot_of
from gollum_core.errors import GollumError
from gollum_core.insight.view import View
from gollum_core.jobs.lab import Lab
from gollum_core.language.time_estimate import Cost, cost_of
from gollum_core.ui.common.text import say
from gollum_core.utils.paths import app_folder, data_folder

_CAMPAIGN = "campaign"


@st.cache_resource(show_spinner=False)
def _lab(home: Path) -> Lab:
    return Lab(home)


def lab() -> Lab:
    return _lab(data_folder())


def page(name: str) -> Path:
    return app_folder() / "pages" / f"{name}.py"


@dataclass(frozen=True, eq=False)
class Opened:
    """A campaign as it stands on disk."""

    id: str
    state: State

    @cached_property
    def snapshot(self) -> Snapshot:
        return snapshot_of(self.state)

    @property
    def view(self) -> View:
        return lab().views.get(self.id).about(self.state.setup)

    @cached_property
    def cost(self) -> Cost:
        return cost_of(self.snapshot)

    def change(
        self, event: str, edit: Callable[..., State], *arguments: Any, box: str = ""
    ) -> None:
        """Save `edit(state, *arguments)`, or have the page say why not, beside its `box`."""
        own = st.session_state.setdefault(f"own changes {self.id}", {})
        made: list[Change] = []

        def checked(state: State) -> State:
            after = edit(state, *arguments)
            made[:] = check_unseen(self.state.setup, state.setup, after.setup, own)
            return after

        try:
            lab().shelf.update(self.id, checked, event)
        except GollumError as error:
            refuse(str(error), box)
            return
        if (refusal := st.session_state.get("refusal")) and refusal.box == box:
            del st.session_state["refusal"]
        # A second change can come in before the page has shown the first.
        own.update((change.fact, change.new) for change in made)

    def form_key(self, name: str) -> str:
        """A key for a form, which is emptied after `submit` has saved it and not otherwise."""
        return f"{name}-{self.id}-{st.session_state.get('forms saved', 0)}"

    def submit(self, event: str, edit: Callable[..., State], *arguments: Any) -> None:
        self.change(event, edit, *arguments)
        if not was_refused():
            st.session_state["forms saved"] = st.session_state.get("forms saved", 0) + 1

    def key(self, name: str, *shown: object) -> str:
        """A key that renews its widget when the stored value changes or an entry is refused."""
        box, refusals = self._box(name), _refusals()
        return f"{box}{hash(shown)}-{refusals[box]}-{refusals['']}"

    def _box(self, name: str) -> str:
        return f"{name}-{self.id}-"

    def saving(
        self, name: str, shown: object, event: str, edit: Callable[[State, Any], State]
    ) -> dict[str, Any]:
        """The arguments that make a widget save its value as soon as it changes."""
        key = self.key(name, shown)

        def save() -> None:
            self.change(event, edit, st.session_state[key], box=self._box(name))

        return {"key": key, "on_change": save}


def follow_address() -> None:
    """Keep the campaign in the address, so that a reload or a bookmark comes back to it."""
    if chosen := st.query_params.get(_CAMPAIGN):
        st.session_state[_CAMPAIGN] = chosen
    elif chosen := st.session_state.get(_CAMPAIGN):
        st.query_params[_CAMPAIGN] = chosen


def go_to(name: str, campaign_id: str) -> None:
    st.session_state[_CAMPAIGN] = campaign_id
    st.switch_page(page(name), query_params={_CAMPAIGN: campaign_id})


def link(name: str, label: str, *, allowed: bool = True) -> None:
    if st.button(label, type="primary") and allowed:
        go_to(name, st.session_state[_CAMPAIGN])


def campaign_id() -> str:
    """The campaign that the chemist is working on. Without one, the page ends here."""
    if _CAMPAIGN not in st.session_state:
        say("Open a campaign first, or start one from a sheet.", "info")
        st.page_link(page("campaigns"), label="Go to Campaigns", icon=":material/arrow_forward:")
        st.stop()
    chosen: str = st.session_state[_CAMPAIGN]
    return chosen


def opened(chosen: str) -> Opened:
    state = lab().shelf.load(chosen)
    return state.once(Opened, lambda: Opened(chosen, state))


def open_campaign() -> Opened:
    campaign = opened(campaign_id())
    if campaign.state.setup.deleted:
        say("has been deleted.", "info", lead=campaign.state.setup.name)
        show_refusal()
        restore = ("Restored the campaign", set_deleted, False)
        st.button("Restore it", on_click=campaign.change, args=restore)
        st.stop()
    return campaign


def start_fit(campaign_id: str, size: int | None, *, repeats_only: bool = False) -> None:
    start(partial(lab().suggest, campaign_id, size, repeats_only=repeats_only))


def start(work: Callable[[], None]) -> None:
    """Start background work, or have the page say why not."""
    try:
        work()
    except GollumError as error:
        st.session_state["not started"] = str(error)


@dataclass(frozen=True)
class _Refusal:
    id: str
    message: str
    box: str


def _refusals() -> Counter[str]:
    counts: Counter[str] = st.session_state.setdefault("refusals", Counter())
    return counts


def refuse(message: str, box: str = "") -> None:
    """Show why an entry was not taken, and put its widget back to what is stored.

    `box` is how the widget's key begins. Without it, all widgets are put back, and the message
    goes beside what was last pressed.
    """
    st.session_state["refusal"] = _Refusal(uuid.uuid4().hex, message, box)
    st.session_state["refused"] = True
    _refusals()[box] += 1


def was_refused() -> bool:
    return "refused" in st.session_state


def show_refusal() -> None:
    """`assets/refusal.js` moves it to its box, and takes it away once the chemist has gone on."""
    st.session_state.pop("refused", None)
    # The container is always there, so that what follows it keeps its place and its focus.
    with st.container(key="refusal"):
        if refusal := st.session_state.get("refusal"):
            about = {"refusal": refusal.id, "box": refusal.box}
            say(refusal.message, "error", lead="Not saved.", data=about)
