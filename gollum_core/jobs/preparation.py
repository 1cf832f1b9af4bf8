"""What the first fit and the first map would otherwise wait for, done once after an install."""

import time
from contextlib import closing

from gollum_core.campaign.records.model_settings import DEFAULT_MODEL, default_model
from gollum_core.errors import GollumError, ModelError
from gollum_core.jobs.worker import ENGINE, Job, Worker, map_worker
from gollum_core.language.model_files import fetch
from gollum_core.utils.progress import Progress, duration, log

_SECONDS_BETWEEN_REPORTS = 15


def prepare(progress: Progress) -> None:
    """Download the language model and compile UMAP, and see that both workers start.

    The app is of use without the model, so a failed download is only a warning.
    """
    model = default_model()
    failures: list[str] = []
    with closing(map_worker()) as mapper, closing(Worker(ENGINE)) as fitter:
        compiling = mapper.submit(Job("warm_up", on_failure=failures.append))
        try:
            fetch(model, progress)
        except ModelError as error:
            log.warning("%s", error)
            model = DEFAULT_MODEL
        loading = fitter.submit(Job("warm_up", (model,), on_failure=failures.append))
        for job, step in ((loading, "Starting PyTorch"), (compiling, "Compiling UMAP, once")):
            _wait_for(job, step, progress)
            if failures:
                raise GollumError(failures[0])


def _wait_for(job: Job, step: str, progress: Progress) -> None:
    """Neither job can tell how far it has come, so the time that has passed stands in."""
    began = time.monotonic()
    progress(step, 0)
    while not job.finished.wait(_SECONDS_BETWEEN_REPORTS):
        progress(f"{step}: {duration(time.monotonic() - began)} so far", 0)
