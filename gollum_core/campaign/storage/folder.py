"""The user's saved campaigns."""

import re
import uuid
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from gollum_core.campaign.edits.setup import rename, set_deleted
from gollum_core.campaign.history.events import logged
from gollum_core.campaign.state import State
from gollum_core.campaign.storage import store
from gollum_core.campaign.storage.shelf import Kept, ReagentShelf, with_shelf
from gollum_core.errors import GollumError, InputError
from gollum_core.utils.memo import Memo
from gollum_core.utils.paths import explained, make_folder

_MOST_OPEN = 4


@dataclass(frozen=True)
class Entry:
    id: str
    name: str
    changed: str
    deleted: bool = False
    problem: str | None = None


class Shelf:
    """A folder of campaign files. A file's name is a random ID, so a name is only ever text."""

    def __init__(self, folder: Path, reagents: ReagentShelf | None = None) -> None:
        self.folder = folder
        self._reagents = reagents
        self._memo_of = lru_cache(_MOST_OPEN)(lambda campaign_id: Memo())
        self._writes: Counter[str] = Counter()

    def path(self, campaign_id: str) -> Path:
        if not re.fullmatch(r"[\w .()-]+", campaign_id):
            raise InputError("There is no such campaign.")
        return self.folder / f"{campaign_id}.gollum"

    def load(self, campaign_id: str) -> State:
        """The same object for as long as the file is unchanged."""
        return store.current(self.path(campaign_id), self._memo_of(campaign_id))

    def update(self, campaign_id: str, edit: store.Edit, event: str) -> State:
        def stocked(before: State) -> State:
            after = edit(before)
            is_undo = after.events != before.events
            return after if is_undo else with_shelf(after, self._kept(), before)

        state = store.update(self.path(campaign_id), stocked, event, self._memo_of(campaign_id))
        self._writes[campaign_id] += 1
        return state

    def stamps(self) -> dict[str, object]:
        """By ID, something that changes with the campaign's file. No file is opened for it."""
        found: dict[str, object] = {}
        for path in self.folder.glob("*.gollum"):
            # Some disks keep a file's time to two seconds only, so our own writes are counted.
            writes = self._writes[path.stem]
            with suppress(OSError):
                status = path.stat()
                found[path.stem] = (status.st_mtime_ns, status.st_size, writes)
        return found

    def _kept(self) -> Kept:
        """A damaged file holds up no campaign. The Reagents page reports it."""
        try:
            return self._reagents.read() if self._reagents else Kept()
        except GollumError:
            return Kept()

    def add(self, state: State, event: str = "Started from a sheet") -> str:
        """Save a new campaign under a name that no other has, and return its ID."""
        taken = {entry.name for entry in self.entries() if not entry.deleted}
        name, number = state.setup.name, 1
        while name in taken:
            number += 1
            name = f"{state.setup.name} ({number})"
        state = set_deleted(rename(state, name), False)
        # One that has a history comes from a campaign's file, and stays as it is.
        if not state.events:
            state = with_shelf(state, self._kept())
        campaign_id = uuid.uuid4().hex[:12]
        make_folder(self.folder)
        store.save(self.path(campaign_id), logged(state, event))
        return campaign_id

    def set_deleted(self, campaign_id: str, deleted: bool) -> None:
        """A deleted campaign keeps its file, and can be restored."""
        event = f"{'Deleted' if deleted else 'Restored'} the campaign"
        self.update(campaign_id, lambda state: set_deleted(state, deleted), event)

    def erase(self, campaign_id: str) -> None:
        """Remove a deleted campaign's file for good."""
        path = self.path(campaign_id)
        if not store.peek(path).deleted:
            raise InputError("This campaign has been restored meanwhile, and is kept.")
        with explained(path, "removed"):
            path.unlink()

    def entries(self) -> list[Entry]:
        """All campaigns, the most recently changed first. One that won't open says why."""
        entries = []
        for path in self.folder.glob("*.gollum"):
            try:
                glance = store.peek(path)
                entries.append(Entry(path.stem, glance.name, glance.changed, glance.deleted))
            except GollumError as error:
                entries.append(Entry(path.stem, path.name, "", problem=str(error)))
        return sorted(entries, key=lambda entry: (entry.changed, entry.name), reverse=True)
