"""All that can be asked of the engine."""

from gollum_core.engine.analysis.model_checks import examine
from gollum_core.engine.analysis.predictions import survey
from gollum_core.engine.tasks.replay import replay
from gollum_core.engine.tasks.suggest import predict, suggest, warm_up


class Engine:
    """A worker process has one, and so has each `Campaign`."""

    suggest = staticmethod(suggest)
    predict = staticmethod(predict)
    survey = staticmethod(survey)
    examine = staticmethod(examine)
    replay = staticmethod(replay)
    warm_up = staticmethod(warm_up)
