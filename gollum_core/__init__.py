"""Suggests the next experiments from a table of conditions and results."""

from typing import TYPE_CHECKING

from gollum_core.errors import GollumError, InputError, ModelError

if TYPE_CHECKING:
    from gollum_core.api.campaign import Campaign

__all__ = ["Campaign", "GollumError", "InputError", "ModelError"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the worker processes do without pandas.
    if name == "Campaign":
        from gollum_core.api.campaign import Campaign

        return Campaign
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
