"""The user's saved campaigns."""

import re
import uuid
from dataclasses import dataclass
from pathlib import Path

from gollum_core.campaign import edits, store
from gollum_core.campaign.records import State
from gollum_core.errors import GollumError, InputError


@dataclass(frozen=True)
class Entry:
    id: str
    name: str
    changed: str
    problem: str | None = None


class Shelf:
    """A folder of campaign files. A file's name is a random ID, so a name is only ever text."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, campaign_id: str) -> Path:
        if not re.fullmatch(r"[\w .()-]+", campaign_id):
            raise InputError("There is no such campaign.")
        return self.folder / f"{campaign_id}.gollum"

    def add(self, state: State) -> str:
        """Save a new campaign under a name that no other has, and return its ID."""
        taken = {entry.name for entry in self.entries()}
        names = (
            f"{state.setup.name} ({n})" if n > 1 else state.setup.name for n in range(1, 2**31)
        )
        state = edits.rename(state, next(name for name in names if name not in taken))
        campaign_id = uuid.uuid4().hex[:12]
        self.folder.mkdir(parents=True, exist_ok=True)
        store.save(self.path(campaign_id), store.logged(state, "Started from a sheet"))
        return campaign_id

    def entries(self) -> list[Entry]:
        """All campaigns, the most recently changed first. One that won't open says why."""
        entries = []
        for path in self.folder.glob("*.gollum"):
            try:
                name, _, changed = store.peek(path)
                entries.append(Entry(path.stem, name, changed))
            except GollumError as error:
                entries.append(Entry(path.stem, path.name, "", str(error)))
        return sorted(entries, key=lambda entry: (entry.changed, entry.name), reverse=True)
