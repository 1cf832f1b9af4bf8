"""A campaign's view and map, made in the test's own process."""

from gollum_core.engine.tasks.engine import Engine
from gollum_core.jobs import study
from gollum_core.jobs.worker import InProcess, Job
from gollum_core.utils.progress import silent


def view_of(state):
    """Without a map."""
    return study.view_of(state, InProcess(Engine(), silent))


def drawn(mapper, space, previous=None):
    said = []
    mapper.submit(Job("draw", (space, previous), said.append, said.append)).finished.wait()
    assert not isinstance(said[0], str), said[0]
    return said[0]
