"""The lab's campaigns, each with what the others and the added files teach it.

A campaign keeps the memory that its last suggestions had. So a result in another campaign neither
restarts its fit nor dates its plate. What is deleted or switched off is gone at once all the same.
"""

import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gollum_core.campaign.records.plans import Background
from gollum_core.campaign.state import State
from gollum_core.campaign.storage import store
from gollum_core.campaign.storage.folder import Shelf
from gollum_core.campaign.storage.remembered.items import Item, Items, read_cache, write_cache
from gollum_core.campaign.storage.shelf import ReagentShelf
from gollum_core.utils.paths import explained

Tables = tuple[Background, ...]


class LabMemory(Shelf):
    """The shelf of campaigns, whose states come with `State.earlier`."""

    def __init__(self, home: Path, reagents: ReagentShelf | None = None) -> None:
        super().__init__(home / "campaigns", reagents)
        folder = home / "memory"
        self.added = Shelf(folder / "added", reagents)
        """Old sheets and others' campaigns, which are only there to be learned from."""
        self._campaigns = Items(self, folder / "cache" / "campaigns")
        self._files = Items(self.added, folder / "cache" / "added")
        self._held_folder = folder / "held"
        self._held: dict[str, Tables | None] = {}
        self._lock = threading.RLock()

    def campaigns(self, but: str = "") -> list[Item]:
        return _newest_first(self._campaigns.all(but))

    def files(self) -> list[Item]:
        return _newest_first(self._files.all())

    def load(self, campaign_id: str) -> State:
        """The same object for as long as the file and its memory are unchanged."""
        state = super().load(campaign_id)
        return _taught(state, self._earlier(campaign_id, state), "held")

    def latest(self, campaign_id: str) -> State:
        """With the memory as it is now, which the next suggestions will have."""
        state = self.load(campaign_id)
        return _taught(state, self._present(campaign_id, state), "latest")

    def update(self, campaign_id: str, edit: store.Edit, event: str) -> State:
        def taught(state: State) -> State:
            return _taught(state, self._earlier(campaign_id, state), "held")

        after = super().update(campaign_id, lambda state: edit(taught(state)), event)
        return replace(after, earlier=self._earlier(campaign_id, after))

    def hold(self, campaign_id: str, tables: Tables) -> None:
        """From now on, this is the campaign's memory."""
        with self._lock:
            if tables != self._held_by(campaign_id):
                self._held[campaign_id] = tables
                write_cache(self._held_path(campaign_id), tables)

    def catch_up(self, campaign_id: str, state: State) -> None:
        """Give it the memory as it is now, without waiting for its next suggestions."""
        if state.setup.fitted or self._held_by(campaign_id) is not None:
            self.hold(campaign_id, self._present(campaign_id, state))

    def taught_by(self, key: str) -> list[str]:
        """The campaigns that hold it in their memory."""
        with self._lock:
            ids = {*self._held, *(path.stem for path in self._held_folder.glob("*.bin"))}
            return [own for own in ids if any(t.key == key for t in self._held_by(own) or ())]

    def erase(self, campaign_id: str) -> None:
        super().erase(campaign_id)
        self._campaigns.forget(campaign_id)
        with self._lock:
            self._release(campaign_id)
            self._forget(campaign_id)

    def remove_file(self, key: str) -> None:
        path = self.added.path(key)
        with explained(path, "removed"):
            path.unlink(missing_ok=True)
        self._files.forget(key)
        self._forget(key)

    def _present(self, campaign_id: str, state: State) -> Tables:
        if not _learns(state):
            return ()
        items = _newest_first([*self.campaigns(campaign_id), *self.files()])
        return tuple(item.table for item in items if item.table)

    def _earlier(self, campaign_id: str, state: State) -> Tables:
        held = self._held_by(campaign_id)
        if held is None:
            # Suggestions from another computer or an earlier release had none of this memory.
            return () if state.setup.fitted else self._present(campaign_id, state)
        if not held or not _learns(state):
            return ()
        there = {item.key for item in (*self.campaigns(campaign_id), *self.files())}
        return tuple(table for table in held if table.key in there)

    def _held_path(self, campaign_id: str) -> Path:
        return self._held_folder / f"{self.path(campaign_id).stem}.bin"

    def _held_by(self, campaign_id: str) -> Tables | None:
        with self._lock:
            if campaign_id not in self._held:
                path = self._held_path(campaign_id)
                self._held[campaign_id] = read_cache(path, Tables)
                if self._held[campaign_id] is None:
                    # A damaged one may still hold what is later to be erased.
                    with suppress(OSError):
                        path.unlink()
            return self._held[campaign_id]

    def _release(self, campaign_id: str) -> None:
        self._held.pop(campaign_id, None)
        path = self._held_path(campaign_id)
        with explained(path, "removed"):
            path.unlink(missing_ok=True)

    def _forget(self, key: str) -> None:
        """Take it out of what any campaign holds, or has worked out."""
        self._memo_of.cache_clear()
        with self._lock:
            for campaign_id in self.taught_by(key):
                rest = tuple(each for each in self._held_by(campaign_id) or () if each.key != key)
                # Removed first, since a full disk would leave the old file in place.
                self._release(campaign_id)
                self.hold(campaign_id, rest)


def _learns(state: State) -> bool:
    return state.setup.remembers and not state.setup.example


def _newest_first(items: list[Item]) -> list[Item]:
    return sorted(items, key=lambda item: (item.changed, item.name, item.key), reverse=True)


def _taught(state: State, earlier: Tables, slot: str) -> State:
    if state.earlier == earlier:
        return state
    return state.memo.get(
        ("taught", slot), (state, earlier), lambda: replace(state, earlier=earlier)
    )
