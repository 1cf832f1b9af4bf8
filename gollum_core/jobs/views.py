"""Each campaign's view, kept beside the campaigns so that it comes back."""

import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from gollum_core.campaign.records.setup import Setup
from gollum_core.errors import GollumError
from gollum_core.insight.view import View
from gollum_core.utils.paths import make_folder, write_whole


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

    def change(self, campaign_id: str, setup: Setup, **parts: Any) -> None:
        """Take in parts that were made for this setup."""
        with self._lock:
            view = self._known[campaign_id] = replace(self.get(campaign_id).about(setup), **parts)
            # On a full disk, the view lasts until the app stops.
            with suppress(GollumError):
                make_folder(self._folder)
                write_whole(self._path(campaign_id), msgspec.json.encode(view))

    def forget(self, campaign_id: str) -> None:
        with self._lock:
            self._known.pop(campaign_id, None)
            self._path(campaign_id).unlink(missing_ok=True)

    def _path(self, campaign_id: str) -> Path:
        return self._folder / f"{campaign_id}.json"

    def _read(self, campaign_id: str) -> View:
        try:
            return msgspec.json.decode(self._path(campaign_id).read_bytes(), type=View)
        except (OSError, msgspec.MsgspecError):
            return View()
