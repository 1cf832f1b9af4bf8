import json
from dataclasses import replace

import numpy as np
import pytest
from conftest import campaign_from
from scipy.spatial import KDTree

from gollum_core.campaign import example as playing
from gollum_core.campaign.plates import Request, replace_drafts
from gollum_core.campaign.runs import start_runs
from gollum_core.campaign.snapshot import snapshot_of
from gollum_core.engine import suggest as engine
from gollum_core.figures.latent_map import map_figure
from gollum_core.insight.layout import pca_map
from gollum_core.insight.markers import markers
from gollum_core.jobs.worker import Job, Worker
from gollum_core.progress import silent


def fitted(state, size=4):
    outcome = engine.suggest(snapshot_of(state), Request(size), silent, with_map=True)
    return replace_drafts(state, outcome.picks), outcome.space


@pytest.fixture(scope="module")
def umap_map():
    """UMAP runs in a process of its own, as in the app: it can clash with torch's threads."""
    worker = Worker()

    def draw(space, previous=None):
        answers = []
        function = "gollum_core.insight.umap_layout:umap_map"
        job = Job(function, (space, previous), on_done=answers.append, on_failure=pytest.fail)
        assert worker.submit(job).finished.wait(600)
        return answers[0]

    yield draw
    worker.close()


def test_neighbours_on_the_map_have_like_yields_and_fill_the_plot(example, all_yields, umap_map):
    latent = umap_map(fitted(example)[1])
    truth = all_yields.set_index(latent.parameters)["yield"]
    yields, xy = np.array([truth[point] for point in latent.points]), np.array(latent.positions)
    neighbours = KDTree(xy).query(xy, 11)[1][:, 1:]
    assert latent.method == "UMAP"
    assert np.mean((yields[neighbours].mean(1) - yields) ** 2) < 0.6 * yields.var()
    assert (np.histogram2d(*xy.T, bins=12)[0] > 0).mean() > 0.3
    assert np.abs(xy - latent.pretrained).mean() > 0.1


@pytest.mark.parametrize("method", ["UMAP", "PCA"])
def test_the_next_map_is_the_same_way_up(example, umap_map, method):
    draw = umap_map if method == "UMAP" else pca_map
    state, space = fitted(example)
    first = draw(space, None)
    # However the last map lay, the next one follows it.
    first = replace(first, positions=[[y, x] for x, y in first.positions])
    second = draw(fitted(playing.reveal(state))[1], first)
    for axis in (0, 1):
        before, after = (np.array(each.positions)[:, axis] for each in (first, second))
        assert np.corrcoef(before, after)[0, 1] > 0.7


@pytest.mark.parametrize("count", [3, 9])
def test_a_handful_of_points_with_one_numeric_parameter(umap_map, count):
    rows = [f"{10 * i},{i if i < 2 else ''}" for i in range(count)]
    latent = umap_map(fitted(campaign_from("\n".join(["temp,yield", *rows])))[1])
    assert len(np.unique(latent.positions, axis=0)) == count
    assert np.isfinite(latent.positions).all()


def test_a_sampled_map_keeps_every_run(example, monkeypatch):
    monkeypatch.setattr(engine, "MAX_MAP_POINTS", 100)
    state, space = fitted(example)
    kinds = [marker.kind for marker in markers(pca_map(space, None), state, snapshot_of(state))]
    assert (kinds.count("measured"), kinds.count("suggested"), space.total) == (60, 4, 791)
    assert len(kinds) <= 104


def test_the_figure_marks_colours_and_names_each_point():
    rows = "".join(f"{name},{t},\n" for name in ("<b>x</b>", "%{y}") for t in (20, 30, 50))
    text = f"<i>ligand,temp,yield\n<b>x</b>,40,10\n%{{y}},60,80\n{rows}"
    state, space = fitted(campaign_from(text), 3)
    state = start_runs(state, [state.bench()[0].id])
    latent, snapshot = pca_map(space, None), snapshot_of(state)
    points = markers(latent, state, snapshot)
    figure = map_figure(latent, points, snapshot, ["result", "uncertainty"], 500)
    by_yield, by_uncertainty = figure.data[:4], figure.data[4:8]
    assert {t.name: len(t.x) for t in by_yield} == {
        "Candidate": 3,
        "Measured": 2,
        "Running": 1,
        "Suggested": 2,
    }
    assert len({trace.marker.symbol for trace in by_yield}) == 4
    assert sorted(by_yield[1].marker.color) == [10, 80]
    assert max(by_uncertainty[1].marker.color) < min(by_uncertainty[0].marker.color)
    hover = json.dumps(list(by_yield[1].hovertext), ensure_ascii=False)
    assert "&lt;i&gt;ligand: &lt;b&gt;x&lt;/b&gt;<br>temp: 40<br><b>measured yield: 10" in hover
    assert "uncertainty: ±" in hover
    assert [frame.name for frame in figure.frames][:2] == ["pretrained", "finetuned"]
