"""What all calls of `Campaign` share: its state, its history and its engine."""

from pathlib import Path
from typing import TYPE_CHECKING

from gollum_core.campaign.history.events import logged
from gollum_core.campaign.questions import scripts
from gollum_core.campaign.state import Event, State
from gollum_core.errors import ModelError
from gollum_core.language.model_files import needs_consent
from gollum_core.utils.garbage import uncollected

if TYPE_CHECKING:
    from gollum_core.engine.tasks.engine import Engine


class CampaignBase:
    def __init__(self, state: State, *, model_approved: bool = True) -> None:
        self.state = state
        self._histories: dict[Path, tuple[Event, ...]] = {}
        """What each file held when this campaign last read or wrote it."""
        self._approved_models = [state.setup.model] if model_approved else []

    def _change(self, event: str, state: State) -> None:
        self.state = logged(state, event, self.state)

    def _engine(self) -> "Engine":
        # Loaded on first use, since torch takes seconds to import.
        with uncollected():
            from gollum_core.engine.tasks.engine import Engine

        return self.state.memo.get("engine", None, Engine)

    def _check_ready(self) -> None:
        scripts.check_answered(self.state, scripts.by_call)
        if needs_consent(self.state.setup, self._approved_models):
            model = self.state.setup.model
            raise ModelError(
                f"The campaign file names the language model “{model}”, which is not on this "
                f"computer. If you trust it, use Campaign.open(path, model={model!r})."
            )
