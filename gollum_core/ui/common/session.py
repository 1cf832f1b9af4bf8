"""The campaign that a browser tab has open: changing it, refusing a change, and going on."""

import uuid
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ParamSpec

import streamlit as st

from gollum_core.campaign.edits.setup import set_deleted
from gollum_core.campaign.history.events import Change, check_unseen
from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.snapshot.snapshot import Snapshot, snapshot_of
from gollum_core.campaign.state import Arguments, State
from gollum_core.campaign.storage.folder import Shelf
from gollum_core.errors import GollumError
from gollum_core.insight.view import View
from gollum_core.jobs.lab import Lab
from gollum_core.language.time_estimate import Estimate, estimate_of
from gollum_core.ui.common.widgets import say
from gollum_core.utils.paths import app_folder, data_folder

_Work = ParamSpec("_Work")
_CAMPAIGN = "campaign"


@st.cache_resource(show_spinner=False)
def _lab(home: Path) -> Lab:
    return Lab(home)


def lab() -> Lab:
    return _lab(data_folder())


def page(name: str) -> Path:
    return app_folder() / "pages" / f"{name}.py"


@dataclass(frozen=True)
class _Refusal:
    id: str
    message: str
    box: str


def refusal_counts() -> Counter[str]:
    """How often each box has been refused in this tab."""
    counts: Counter[str] = st.session_state.setdefault("refusals", Counter())
    return counts


def refuse(message: str, box: str = "") -> None:
    """Show why an entry was not taken, and put its widget back to what is stored.

    `box` is how the widget's key begins. Without it, all widgets are put back, and the message
    goes beside what was last pressed.
    """
    st.session_state["refusal"] = _Refusal(uuid.uuid4().hex, message, box)
    refusal_counts()[box] += 1


def attempt(action: Callable[..., None], *arguments: object) -> None:
    try:
        action(*arguments)
    except GollumError as error:
        refuse(str(error))


def clear_refusal(box: str) -> None:
    if (refusal := st.session_state.get("refusal")) and refusal.box == box:
        del st.session_state["refusal"]


def show_refusal() -> None:
    """`assets/refusal.js` moves it to its box, and takes it away once the chemist has gone on."""
    # The container is always there, so that what follows it keeps its place and its focus.
    with st.container(key="refusal"):
        if refusal := st.session_state.get("refusal"):
            about = {"refusal": refusal.id, "box": refusal.box}
            say(refusal.message, "error", lead="Not saved.", data=about)


@dataclass(frozen=True, eq=False)
class Opened:
    """A campaign as it stands on disk."""

    id: str
    state: State

    @property
    def shelf(self) -> Shelf:
        """Where its changes are saved."""
        return lab().shelf

    @property
    def snapshot(self) -> Snapshot:
        return snapshot_of(self.state)

    @property
    def parameters(self) -> dict[str, Parameter]:
        return self.state.parameters_by_name

    @property
    def view(self) -> View:
        return lab().views.get(self.id).about(self.state.setup)

    @cached_property
    def estimate(self) -> Estimate:
        return estimate_of(self.snapshot)

    @property
    def active_jobs(self) -> set[str]:
        """Which of `fit`, `survey`, `map` and `verdict` are under way."""
        return set(lab().round(self.id).active())

    @property
    def focus(self) -> list[Conditions]:
        """The points that were clicked or lassoed, which the table, map and card all follow."""
        return list(st.session_state.get(self._focus_key, ()))

    def focus_on(self, points: Iterable[Conditions]) -> None:
        st.session_state[self._focus_key] = list(points)

    @property
    def _focus_key(self) -> str:
        return f"focus {self.id} {hash(tuple(self.state.setup.named('parameter')))}"

    def is_surveyed(self) -> bool:
        """Whether there are predictions, and they are for the results and settings of now."""
        survey = self.view.survey
        return survey is not None and survey.digest == self.snapshot.digest

    def ask(self, question: str, /, *arguments: object) -> Any:
        """The `Ask` of the campaign as it stands, for use once it `is_surveyed`."""
        return lab().ask(self.snapshot.digest, question, *arguments)

    def change(
        self,
        event: str,
        edit: Callable[[State, *Arguments], State],
        *arguments: *Arguments,
        box: str = "",
    ) -> bool:
        """Save `edit(state, *arguments)`. If that fails, the page says why, beside its `box`."""
        own = st.session_state.setdefault(f"own changes {self.id}", {})
        made: list[Change] = []

        def checked(state: State) -> State:
            after = edit(state, *arguments)
            made[:] = check_unseen(self.state.setup, state.setup, after.setup, own)
            return after

        try:
            self.shelf.update(self.id, checked, event)
        except GollumError as error:
            refuse(str(error), box)
            return False
        clear_refusal(box)
        # A second change can come in before the page has shown the first.
        own.update((change.fact, change.new) for change in made)
        return True

    def change_and_refill(self, event: str, edit: Callable[..., State], *arguments: Any) -> None:
        """Save a change to the drafts, and have the model complete their plate."""
        if self.change(event, edit, *arguments):
            start(lab().suggest, self.id, None)

    def form_key(self, name: str) -> str:
        """A key for a form, which is emptied after `submit` has saved it and not otherwise."""
        return f"{name}-{self.id}-{st.session_state.get('forms saved', 0)}"

    def submit(self, event: str, edit: Callable[..., State], *arguments: Any) -> bool:
        """As `change`, for what was entered in a form."""
        saved = self.change(event, edit, *arguments)
        if saved:
            st.session_state["forms saved"] = st.session_state.get("forms saved", 0) + 1
        return saved


def follow_address() -> None:
    """Keep the campaign in the address, so that a reload or a bookmark comes back to it."""
    if chosen := st.query_params.get(_CAMPAIGN):
        st.session_state[_CAMPAIGN] = chosen
    elif chosen := st.session_state.get(_CAMPAIGN):
        st.query_params[_CAMPAIGN] = chosen


def chosen_id() -> str | None:
    chosen: str | None = st.session_state.get(_CAMPAIGN)
    return chosen


def address() -> dict[str, str]:
    """What a link carries, so that it leads to this campaign in another tab too."""
    return {_CAMPAIGN: chosen} if (chosen := chosen_id()) else {}


def go_to(name: str, campaign_id: str) -> None:
    st.session_state[_CAMPAIGN] = campaign_id
    st.switch_page(page(name), query_params={_CAMPAIGN: campaign_id})


def link(name: str, label: str, *, allowed: bool = True) -> None:
    if st.button(label, type="primary") and allowed:
        go_to(name, st.session_state[_CAMPAIGN])


def campaign_id() -> str:
    """The campaign that the chemist is working on. Without one, the page ends here."""
    if (chosen := chosen_id()) is None:
        say("Open a campaign first, or start one from a sheet.", "info")
        st.page_link(page("campaigns"), label="Go to Campaigns", icon=":material/arrow_forward:")
        st.stop()
    return chosen


def opened(chosen: str) -> Opened:
    """The same object for as long as the file is unchanged, so that what it works out is kept."""
    state = lab().shelf.load(chosen)
    return state.memo.get("opened", (state, state.earlier), lambda: Opened(chosen, state))


def open_campaign() -> Opened:
    campaign = opened(campaign_id())
    if campaign.state.setup.deleted:
        say("has been deleted.", "info", lead=campaign.state.setup.name)
        show_refusal()

        def restore() -> None:
            campaign.change("Restored the campaign", set_deleted, False)

        st.button("Restore it", on_click=restore)
        st.stop()
    lab().learn(campaign.id)
    return campaign


def show_title(campaign: Opened) -> None:
    """The top of a page: the campaign's name, and the place for a refusal."""
    say("", "title", lead=campaign.state.setup.name)
    show_refusal()


def start(work: Callable[_Work, None], *arguments: _Work.args, **options: _Work.kwargs) -> None:
    """Start background work, or have the page say why not."""
    try:
        work(*arguments, **options)
    except GollumError as error:
        st.session_state["not started"] = str(error)
