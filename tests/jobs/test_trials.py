"""The Template page's work, in real workers."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest
from conftest import MODEL, SMALL, campaign_from
from test_lab import until

from gollum_core import InputError
from gollum_core.campaign.edits.bench.runs import record_results
from gollum_core.campaign.edits.example import example_campaign
from gollum_core.campaign.edits.setup import set_template
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.errors import FitNotAtHandError
from gollum_core.insight.profiler.profiles import Profiler
from gollum_core.jobs.lab import Lab
from gollum_core.jobs.worker import Job

ONE_LINE = "Heat {aryl halide SMILES}, {ligand SMILES}, {base SMILES} and {additive SMILES}."


@pytest.fixture
def lab(tmp_path, model_folder):
    lab = Lab(tmp_path / "lab")
    yield lab
    lab.close()


@contextmanager
def held(worker):
    """No job starts meanwhile."""
    gate = threading.Event()
    worker.submit(Job("warm_up", (MODEL,), lambda _: gate.wait()))
    try:
        yield
    finally:
        gate.set()


def edit(lab, campaign, text):
    lab.shelf.update(campaign, lambda state: set_template(state, text), "Edited the template")


def is_done(trial):
    assert [task.error for task in trial.tasks if task.error] == []
    return all(task.found is not None for task in trial.tasks)


def test_a_trial_gives_way_to_a_suggestion_and_then_goes_on(lab):
    campaign = lab.shelf.add(example_campaign(12))
    edit(lab, campaign, "ligand: {ligand}")
    with held(lab.fitter):
        trial = lab.trials.of(campaign)
        assert [task.is_running for task in trial.tasks] == [True, True]
        lab.suggest(campaign, 2)
        assert lab.trials.of(campaign) is trial
        assert [task.is_running for task in trial.tasks] == [False, False]
    until(lambda: is_done(lab.trials.of(campaign)))
    assert lab.trials.of(campaign) is trial
    assert len(lab.shelf.load(campaign).with_status("draft")) == 2
    assert [len(each) for each in trial.held_out.found] == [12, 12]

    # Neither a new wording nor a new result is answered with the old figures.
    with held(lab.fitter):
        edit(lab, campaign, "base: {base}")
        newer = lab.trials.of(campaign)
        assert newer.before.text == "ligand: {ligand}"
        run = lab.shelf.load(campaign).with_status("draft")[0]
        lab.shelf.update(campaign, lambda s: record_results(s, "yield", {run.id: "50"}), "Typed")
        newest = lab.trials.of(campaign)
        assert [task.found for task in newer.tasks + newest.tasks] == [None] * 4
        assert [task.is_running for task in newer.tasks] == [False, False]
    until(lambda: is_done(newest))
    assert [len(each) for each in newest.held_out.found] == [13, 13]
    assert not is_done(newer)


def test_long_work_waits_to_be_asked_for_stays_out_of_the_fitter_and_can_be_stopped(lab, example):
    campaign = lab.shelf.add(example.with_setup(template=ONE_LINE))
    trial = lab.trials.of(campaign)
    assert [(task.is_long, task.job) for task in trial.tasks] == [(True, None)] * 2
    task = trial.likeness
    lab.trials.start(task)
    until(lambda: task.job.step.startswith("Reading"))
    lab.trials.give_way()
    assert task.is_running
    lab.trials.cancel(task)
    until(task.job.finished.is_set)
    assert lab.trials.of(campaign) is trial
    assert (task.is_running, task.found, task.error) == (False, None, None)
    assert lab.fitter.process is None


def test_opening_the_page_downloads_nothing_and_tests_no_handful_of_results(lab):
    state = campaign_from(SMALL).with_setup(model="someone/else", template="Add {ligand}")
    campaign = lab.shelf.add(state)
    lab.approved_models.add("someone/else")
    trial = lab.trials.of(campaign)
    assert (trial.likeness.downloads, trial.likeness.job, trial.held_out) == (True, None, None)


def test_a_campaign_with_an_open_question_is_not_tried(lab):
    campaign = lab.shelf.add(campaign_from(SMALL + "L1,K2CO3,80,\n"))
    with pytest.raises(InputError, match="Answer this first"):
        lab.trials.of(campaign)


def test_a_quick_question_goes_before_idle_work_but_not_before_a_fit(lab):
    campaign = lab.shelf.add(example_campaign(8))
    state = lab.shelf.load(campaign)
    snapshot = snapshot_of(state)
    with pytest.raises(FitNotAtHandError, match="loaded again"):
        lab.ask(snapshot.digest, "builtins:len")
    with held(lab.fitter):
        lab.study(campaign)
        with pytest.raises(FitNotAtHandError, match="being fitted"):
            lab.ask(snapshot.digest, "builtins:len")
    until(lambda: not set(lab.round(campaign).active()) - {"map"})
    survey = lab.views.get(campaign).survey
    profiler = Profiler(snapshot, survey, partial(lab.ask, snapshot.digest))
    ask = partial(profiler.profile, profiler.start, [0], None)
    with ThreadPoolExecutor() as pool:
        with held(lab.fitter):
            trial = lab.trials.of(campaign)
            assert trial.likeness.is_running
            answer = pool.submit(ask)
            until(lambda: not trial.likeness.is_running)
        said = answer.result().point.forecasts["yield"].values
    assert trial.likeness.found is None
    assert said == pytest.approx([survey.forecasts["yield"].values[survey.favourite]], rel=1e-5)
    assert lab.shelf.load(campaign) is state
    with pytest.raises(FitNotAtHandError, match="loaded again"):
        lab.ask("another snapshot", "builtins:len")

    lab.fitter.process.kill()
    until(lambda: not lab.fitter.is_alive)
    with pytest.raises(FitNotAtHandError, match="loaded again"):
        ask()
