"""Each method's features and fit."""

from collections.abc import Sequence

from gollum_core.campaign.parameters import Conditions
from gollum_core.campaign.snapshot import Snapshot
from gollum_core.engine.fitting import Features
from gollum_core.engine.methods.default import DefaultFeatures
from gollum_core.engine.methods.fixed import FixedFeatures
from gollum_core.engine.methods.paper import PaperFeatures
from gollum_core.progress import Progress


def features_of(
    snapshot: Snapshot, progress: Progress, extra: Sequence[Conditions] = ()
) -> Features:
    """For the snapshot's method. `random` fits nothing, and has features only for its map."""
    if snapshot.method in ("paper", "paper-lora", "paper-projection"):
        return PaperFeatures(snapshot, extra, progress)
    if snapshot.method in ("frozen", "descriptors"):
        return FixedFeatures(snapshot, extra, progress)
    return DefaultFeatures(snapshot, extra, progress)
