import subprocess
import sys
import threading
import time
from dataclasses import asdict

import aminations
import psutil
import pytest
from conftest import ROOT, SMALL, campaign_from, forget_campaigns

from gollum_core import Campaign, ModelError
from gollum_core.campaign.edits.bench.runs import record_results
from gollum_core.campaign.reports.run_sheet import run_sheet
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.storage import store
from gollum_core.campaign.storage.remembered.adding import add_file
from gollum_core.campaign.storage.sharing import with_others, without_others
from gollum_core.figures.report import report_page
from gollum_core.insight.predictions_table import predictions_table
from gollum_core.jobs.lab import Lab, Views
from gollum_core.jobs.worker import Job, Worker
from gollum_core.sheets.write import to_csv_file

ONE_LINE = "{aryl halide} with {ligand}, {base} and {additive}"


def until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="module")
def shared_lab(tmp_path_factory, model_folder):
    home = tmp_path_factory.mktemp("lab")
    # Its workers keep this environment, and write their adapters there.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GOLLUM_HOME", str(home))
        lab = Lab(home)
    yield lab
    lab.close()


@pytest.fixture
def lab(shared_lab):
    # Nothing is learned ahead while the last test's verdict is being worked out.
    until(lambda: not shared_lab._is_fitting())
    forget_campaigns(shared_lab.shelf.folder.parent)
    return shared_lab


def state_of(lab, campaign):
    return store.load(lab.shelf.path(campaign))


def fit(lab, campaign, size=2):
    lab.suggest(campaign, size)
    until(lambda: "fit" not in lab.round(campaign).active())


def start_long_fit(lab, example, title):
    campaign = lab.shelf.add(example.with_setup(template=f"{title}\n{ONE_LINE}"))
    lab.suggest(campaign, 2)
    job = lab.round(campaign).jobs["fit"]
    until(lambda: job.step.startswith("Reading") and job.share > 0)
    return campaign, job


def test_a_fit_gives_drafts_a_map_and_a_verdict_that_come_back(lab, example):
    campaign = lab.shelf.add(example)
    fit(lab, campaign, 5)
    assert len(state_of(lab, campaign).with_status("draft")) == 5
    until(lambda: not lab.round(campaign).active())
    view = lab.views.get(campaign)
    digests = {view.digest, view.survey.digest, view.map.digest, view.checks.digest}
    assert digests == {snapshot_of(example).digest}
    assert (view.map.method, view.verdict("yield").kind) == ("UMAP", "predicts")
    again = Views(lab.shelf.folder.parent / "views").get(campaign)
    assert asdict(again) == asdict(view)


def test_a_study_leaves_the_drafts_and_needs_no_candidates(lab):
    rows = [f"L{a},{t},{a * t}" for a in range(4) for t in (1, 2, 3)]
    campaign = lab.shelf.add(campaign_from("\n".join(["ligand,temp,yield", *rows])))
    before = state_of(lab, campaign)
    lab.study(campaign)
    until(lambda: not lab.round(campaign).active())
    assert len(lab.views.get(campaign).map.points) == 12
    assert lab.views.get(campaign).trusts("yield")
    assert state_of(lab, campaign) == before


def test_a_cancelled_fit_stops_and_leaves_the_campaign_and_the_worker_as_they_were(lab, example):
    campaign, job = start_long_fit(lab, example, "cancelled")
    process = lab.fitter.process
    lab.cancel(campaign)
    assert not lab.round(campaign).active()
    until(job.finished.is_set)
    assert job.step.startswith("Reading")
    assert state_of(lab, campaign).bench() == []
    fit(lab, lab.shelf.add(campaign_from(SMALL)))
    assert lab.fitter.process is process


def test_a_newer_request_and_a_result_typed_meanwhile_both_count(lab, example):
    blocker, _ = start_long_fit(lab, example, "in the way")
    campaign = lab.shelf.add(campaign_from(SMALL))
    lab.suggest(campaign, 1)
    lab.suggest(campaign, 3)
    path = lab.shelf.path(campaign)
    typed = store.update(path, lambda state: record_results(state, "yield", {1: "99"}), "Typed")
    lab.cancel(blocker)
    until(lambda: lab.views.get(campaign).digest)
    assert lab.views.get(campaign).digest == snapshot_of(typed).digest
    assert [event.text for event in store.load(path).events][1:] == ["Typed", "Suggested 3 runs"]


def adapters(lab):
    return list(lab.shelf.folder.parent.glob("adapters/*"))


def settled(lab, campaign):
    until(lambda: not lab.round(campaign).active())
    assert lab.round(campaign).error is None
    return lab.shelf.load(campaign)


def test_the_adapter_is_learned_ahead_once_and_gives_way_to_another_fit(lab, example):
    for seed in (111, 112):
        lab.shelf.add(aminations.finished("earlier", seed))
    campaign, before = lab.shelf.add(aminations.new()), adapters(lab)
    go_on = threading.Event()
    lab.fitter.submit(Job("warm_up", (example.setup.model,), lambda _: go_on.wait(120)))
    lab.learn(campaign)
    first = lab.learning.under_way(campaign)
    other = lab.shelf.add(campaign_from(SMALL).with_setup(remembers=False))
    lab.suggest(other, 2)
    assert first.cancelled
    go_on.set()
    assert len(settled(lab, other).bench()) == 2

    lab.learn(campaign)
    until(lambda: not lab.learning.under_way(campaign))
    assert lab.learning.error(campaign) is None
    assert len(adapters(lab)) == len(before) + 1
    lab.learn(campaign)
    assert lab.learning.under_way(campaign) is None
    assert state_of(lab, campaign).bench() == []


def test_a_result_in_another_campaign_neither_restarts_a_fit_nor_dates_its_plate(lab, example):
    old = lab.shelf.add(aminations.finished("earlier", 111))
    campaign, go_on = lab.shelf.add(aminations.new()), threading.Event()
    lab.fitter.submit(Job("warm_up", (example.setup.model,), lambda _: go_on.wait(120)))
    lab.suggest(campaign, 4)
    work = lab.round(campaign)
    lab.shelf.update(old, lambda state: record_results(state, "yield", {1: "99"}), "Typed")
    go_on.set()
    until(work.jobs["fit"].finished.is_set)
    assert lab.round(campaign) is work
    state = settled(lab, campaign)
    assert state.setup.fitted == snapshot_of(state).digest == lab.views.get(campaign).survey.digest
    latest = snapshot_of(lab.shelf.latest(campaign)).digest
    assert latest != state.setup.fitted
    lab.suggest(campaign, 4)
    assert settled(lab, campaign).setup.fitted == latest


def test_no_export_speaks_of_other_campaigns_unless_that_is_ticked(lab, tmp_path):
    old = lab.shelf.add(aminations.finished("Project Kestrel", 111))
    campaign = lab.shelf.add(aminations.new())
    lab.suggest(campaign, 4)
    state, view = settled(lab, campaign), lab.views.get(campaign)
    report = report_page(state, view).split("<body")[1]
    assert "Without them, the suggestions may differ" in report
    exports = [
        report.encode(),
        store.to_bytes(without_others(state)),
        to_csv_file(run_sheet(state, state.bench())),
        to_csv_file(predictions_table(state, view)),
    ]
    for word in ("Kestrel", old, "did well", "your one"):
        assert [data for data in exports if word.encode() in data] == []
    ticked = report_page(state, view, with_others=True)
    assert "It drew on Project Kestrel" in ticked
    assert "did well in your one" in ticked

    (tmp_path / "ticked.gollum").write_bytes(store.to_bytes(with_others(state)))
    elsewhere = Campaign.open(tmp_path / "ticked.gollum")
    elsewhere.suggest(4)
    here, there = (
        [(each.conditions(run), run.predictions["Yield (%)"].value) for run in each.bench()]
        for each in (state, elsewhere.state)
    )
    assert dict(there) == pytest.approx(dict(here), abs=0.01)


@pytest.mark.parametrize("is_file", [False, True], ids=["campaign", "added file"])
def test_erasing_leaves_nothing_in_any_file(lab, is_file):
    home, seed = lab.shelf.folder.parent, 113 + is_file
    if is_file:
        key = add_file(lab.shelf, aminations.sheet(seed).encode(), "Project Tern.csv")[0].key
    else:
        key = lab.shelf.add(aminations.finished("Project Tern", seed))
    campaign = lab.shelf.add(aminations.new())
    lab.suggest(campaign, 4)
    drafts = settled(lab, campaign).bench()

    def traces():
        files = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
        words = (b"Project Tern", key.encode())
        return {path.parent.name for path, data in files.items() if any(map(data.count, words))}

    assert traces() >= {"held", "views"}
    assert adapters(lab)
    if is_file:
        lab.remove_file(key)
    else:
        lab.shelf.set_deleted(key, True)
        lab.erase(key)
    assert (traces(), adapters(lab), list(home.rglob(f"{key}*"))) == (set(), [], [])
    assert lab.shelf.load(campaign).bench() == drafts


def test_a_dead_worker_is_reported_and_replaced(lab, example):
    campaign, job = start_long_fit(lab, example, "killed")
    lab.fitter.process.kill()
    until(job.finished.is_set)
    assert "Try again" in lab.round(campaign).error
    other = lab.shelf.add(campaign_from(SMALL))
    fit(lab, other)
    assert len(state_of(lab, other).bench()) == 2


def test_a_model_that_only_the_campaign_names_is_not_fetched(lab):
    campaign = lab.shelf.add(campaign_from(SMALL).with_setup(model="someone/their-model"))
    with pytest.raises(ModelError, match="Say first"):
        lab.suggest(campaign, 2)
    assert not lab.round(campaign).jobs


def test_a_missing_model_is_a_message(lab, tmp_path):
    campaign = lab.shelf.add(campaign_from(SMALL).with_setup(model=str(tmp_path)))
    fit(lab, campaign)
    assert "lacks config.json" in lab.round(campaign).error


def test_a_job_that_will_not_stop_is_killed(tmp_path):
    (tmp_path / "stubborn.py").write_text(
        "import time\nclass Deaf:\n    def work(self, progress):\n"
        "        progress('deaf', 0)\n        time.sleep(600)\n"
    )
    worker = Worker("stubborn:Deaf", {"PYTHONPATH": str(tmp_path)})
    job = worker.submit(Job("work"))
    until(lambda: job.step == "deaf", 60)
    worker.cancel(job)
    assert job.finished.wait(60)
    worker.close()


def test_a_worker_does_not_outlive_a_killed_app():
    script = (
        "from gollum_core.jobs.worker import Job, Worker\nworker = Worker('builtins:dict')\n"
        "worker.submit(Job('update')).finished.wait()\n"
        "print(worker.process.pid, flush=True)\ninput()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, **pipes) as app:
        child = psutil.Process(int(app.stdout.readline()))
        app.kill()

    def gone():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(gone, 30)
