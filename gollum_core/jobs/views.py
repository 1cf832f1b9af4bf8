"""The last fit's map, verdict and notes, kept beside the campaigns so that they come back."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gollum_core.errors import GollumError
from gollum_core.insight.layout import Map
from gollum_core.insight.verdict import Verdict
from gollum_core.paths import write_whole


@dataclass(frozen=True, eq=False)
class View:
    """The parts arrive one by one, so each says which snapshot it was made from."""

    digest: str | None = None
    """That of the snapshot behind the suggestions."""
    result: str | None = None
    """The result that the map and the verdict are about."""
    notes: tuple[str, ...] = ()
    strength: float | None = None
    best: str | None = None
    """The conditions that are predicted to be best, in words."""
    map: Map | None = None
    verdict: Verdict | None = None


class Views:
    """Any fit makes a view anew, so a file that cannot be read counts as no view."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[str, View] = {}
        self._lock = threading.RLock()

    def get(self, campaign_id: str) -> View:
        with self._lock:
            if campaign_id not in self._known:
                self._known[campaign_id] = self._read(campaign_id)
            return self._known[campaign_id]

    def change(self, campaign_id: str, **parts: Any) -> None:
        with self._lock:
            view = self._known[campaign_id] = replace(self.get(campaign_id), **parts)
            # On a full disk, the view lasts until the app stops.
            with suppress(OSError, GollumError):
                self._folder.mkdir(parents=True, exist_ok=True)
                write_whole(self._path(campaign_id), json.dumps(view, default=vars).encode())

    def forget(self, campaign_id: str) -> None:
        with self._lock:
            self._known.pop(campaign_id, None)
            self._path(campaign_id).unlink(missing_ok=True)

    def _path(self, campaign_id: str) -> Path:
        return self._folder / f"{campaign_id}.json"

    def _read(self, campaign_id: str) -> View:
        try:
            parts = json.loads(self._path(campaign_id).read_bytes())
            latent, verdict = parts["map"], parts["verdict"]
            if latent:
                latent = Map(**latent | {"points": list(map(tuple, latent["points"]))})
            verdict = verdict and Verdict(**verdict)
            return View(
                **parts | {"notes": tuple(parts["notes"]), "map": latent, "verdict": verdict}
            )
        except (OSError, ValueError, KeyError, TypeError):
            return View()
