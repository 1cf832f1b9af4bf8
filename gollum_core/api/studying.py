"""A campaign's view, made while the caller waits. The app makes the same in the background."""

import logging
from dataclasses import replace

from gollum_core.campaign.records.state import State
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.snapshot.standings import to_beat
from gollum_core.engine.analysis.model_checks import examine
from gollum_core.engine.analysis.predictions import survey
from gollum_core.insight.map.layout import Map, pca_map
from gollum_core.insight.verdict import to_examine, verdicts
from gollum_core.insight.view import Checks, View
from gollum_core.jobs.study import DRAW, further_runs
from gollum_core.jobs.worker import Job, Worker
from gollum_core.outputs import LatentSpace
from gollum_core.utils.progress import Progress

log = logging.getLogger("gollum_core")


def view_of(state: State, mapper: Worker | None, progress: Progress) -> View:
    """Without a worker to run UMAP in, it has no map."""
    snapshot, best = snapshot_of(state), to_beat(state)
    space, surveyed = survey(snapshot, further_runs(state, snapshot), best, progress)
    found = examine(snapshot, to_examine(snapshot), best, progress)
    checks = Checks(snapshot.digest, verdicts(snapshot, found), found)
    view = replace(View().about(state.setup), survey=surveyed, checks=checks)
    if mapper is None:
        return view
    progress("Drawing the map, which takes a few minutes the first time", 0)
    return replace(view, map=drawn(mapper, space))


def drawn(mapper: Worker, space: LatentSpace, previous: Map | None = None) -> Map:
    maps: list[Map] = []
    mapper.submit(Job(DRAW, (space, previous), maps.append, log.warning)).finished.wait()
    return maps[0] if maps else pca_map(space, previous)
