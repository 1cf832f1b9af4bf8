"""Which class does each method's work."""

from collections.abc import Sequence

from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.methods.base import Features
from gollum_core.engine.methods.default import DefaultFeatures
from gollum_core.engine.methods.fixed import FixedFeatures
from gollum_core.engine.methods.paper import PaperFeatures
from gollum_core.utils.progress import Progress


def features_of(
    snapshot: Snapshot, progress: Progress, extra: Sequence[Conditions] = ()
) -> Features:
    """For the snapshot's method. `random` fits nothing, and has features only for its map."""
    method = snapshot.method
    if method.adapts_blocks or method.projects:
        return PaperFeatures(snapshot, extra, progress)
    if method.kernel == "vectors":
        return FixedFeatures(snapshot, extra, progress)
    return DefaultFeatures(snapshot, extra, progress)
