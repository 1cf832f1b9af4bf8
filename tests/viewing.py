"""A campaign's view and map, made in the test's own process."""

from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.engine.tasks.engine import Engine
from gollum_core.insight.map.extremes import outlook_of
from gollum_core.jobs import study
from gollum_core.jobs.worker import InProcess, Job
from gollum_core.utils.progress import silent


def view_of(state):
    """Without a map."""
    return study.view_of(state, InProcess(Engine(), silent))


def to_draw(state, engine):
    """The latent space, and what the model says of its points."""
    snapshot = snapshot_of(state)
    space, survey = engine.survey(snapshot, study.further_runs(state), None, silent)
    return space, outlook_of(state, snapshot, survey, space.points)


def drawn(mapper, space, outlook, previous=None):
    said = []
    job = Job("draw", (space, outlook, previous), said.append, said.append)
    mapper.submit(job).finished.wait()
    assert not isinstance(said[0], str), said[0]
    return said[0]
