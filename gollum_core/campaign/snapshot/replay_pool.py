"""The terms of a replay: which conditions take part, and how many runs a search gets."""

from dataclasses import dataclass

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.plans import MAX_BATCH
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.errors import InputError

METHOD_TO_BEAT = "descriptors"
"""The plain GP."""
FEWEST_CONDITIONS = 20
REPEATS = 10
MAX_REPEATS = 100
_MOST_STARTS = 10
_FEWEST_RUNS, _FEWEST_BATCHES = 100, 4


@dataclass(frozen=True)
class Rules:
    starts: int
    batch: int
    runs: int
    """The most that one search makes, its starts included."""
    repeats: int


def pool_of(snapshot: Snapshot) -> dict[Conditions, float]:
    """The mean result of each set of conditions, the best first."""
    means = snapshot.aims[0].means()
    return dict(sorted(means.items(), key=lambda each: -snapshot.goal.merit(each[1])))


def rules_for(snapshot: Snapshot, batch: int, repeats: int = REPEATS) -> Rules:
    snapshot.check_size()
    pool = pool_of(snapshot)
    if len(pool) < FEWEST_CONDITIONS or len(set(pool.values())) < 2:
        raise InputError(
            f"A replay takes at least {FEWEST_CONDITIONS} different runs, with results that are "
            "not all equal."
        )
    if not snapshot.method.learns or snapshot.method.adapts_blocks:
        why = "would take days" if snapshot.method.learns else "learns nothing"
        raise InputError(
            f"The method “{snapshot.settings.method}” {why}. Choose another for a replay."
        )
    if not 1 <= batch <= MAX_BATCH or not 1 <= repeats <= MAX_REPEATS:
        raise InputError(
            f"A replay has 1 to {MAX_BATCH} runs a round, and 1 to {MAX_REPEATS} repeats."
        )
    starts = min(_MOST_STARTS, len(pool) // 5)
    runs = min(len(pool), max(_FEWEST_RUNS, starts + _FEWEST_BATCHES * batch))
    return Rules(starts, batch, runs, repeats)
