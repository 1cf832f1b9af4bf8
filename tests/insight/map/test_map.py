import json
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from conftest import campaign_from
from coupling import replace_drafts
from scipy.spatial import KDTree
from viewing import drawn, to_draw, view_of

from gollum_core.campaign.edits import example as playing
from gollum_core.campaign.edits.bench.plates import add_own
from gollum_core.campaign.edits.bench.runs import start_runs
from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.snapshot.snapshot import Request, snapshot_of
from gollum_core.chemistry.functional_groups import groups_in
from gollum_core.engine.analysis import survey as surveying
from gollum_core.engine.analysis.survey import fitted_space, pretrained_space
from gollum_core.engine.gp import kernel as kernels
from gollum_core.engine.methods.catalogue import features_of
from gollum_core.engine.tasks.engine import Engine
from gollum_core.figures.latent_map import map_caption, map_figure
from gollum_core.figures.map_colours import Colouring, colourings_of
from gollum_core.figures.style import VIRIDIS, result_colours
from gollum_core.insight.map.layout import pca_map
from gollum_core.insight.map.markers import markers
from gollum_core.insight.map.regions import regions
from gollum_core.insight.map.spacing import spaced
from gollum_core.insight.map.traits import in_common, traits_of
from gollum_core.jobs.worker import map_worker
from gollum_core.utils.progress import silent


def fitted(state, size=4):
    engine = Engine()
    state = replace_drafts(state, engine.suggest(snapshot_of(state), Request(size), silent).picks)
    return state, to_draw(state, engine)


def viewed(state):
    return replace(view_of(state), map=pca_map(*to_draw(state, Engine()), None))


@pytest.fixture(scope="module")
def umap_map():
    """UMAP runs in a process of its own, as in the app: it can clash with torch's threads."""
    with closing(map_worker()) as worker:
        yield partial(drawn, worker)


def test_good_and_bad_yields_form_regions_that_are_named(example, all_yields, umap_map):
    latent = umap_map(*fitted(example)[1])
    truth = all_yields.set_index(latent.parameters)["yield"]
    yields = np.array([truth[point] for point in latent.points])
    xy = np.array(latent.finetuned.positions)
    apart, near = KDTree(xy).query(xy, 51)
    assert latent.method == "UMAP"
    for count in (10, 50):
        assert np.mean((yields[near[:, 1 : count + 1]].mean(1) - yields) ** 2) < 0.45 * yields.var()
    assert np.corrcoef(xy[:, 1], yields)[0, 1] > 0.6
    assert np.quantile(apart[:, 1], 0.05) > 0.015
    assert np.abs(xy - latent.pretrained.positions).mean() > 0.03
    assert len(latent.finetuned.regions) > 3
    best, worst = latent.finetuned.regions[:2]
    assert (best.standing, worst.standing) == ("best", "worst")
    assert "chlor" in worst.label
    around = KDTree(xy).query([[best.x, best.y], [worst.x, worst.y]], 20)[1]
    assert yields[around[0]].mean() > np.quantile(yields, 0.75)
    assert yields[around[1]].mean() < np.quantile(yields, 0.3)


def test_the_pretrained_layout_stays_as_it_is_from_fit_to_fit(example, umap_map):
    state, space = fitted(example)
    first = umap_map(*space)
    second = umap_map(*fitted(playing.reveal(state))[1], first)
    assert second.pretrained == first.pretrained
    assert second.finetuned != first.finetuned


@pytest.mark.parametrize("method", ["UMAP", "PCA"])
def test_the_next_map_is_the_same_way_up(example, umap_map, method):
    draw = umap_map if method == "UMAP" else pca_map
    state, space = fitted(example)
    first = draw(*space, None)
    # However the last map lay, the next one follows it.
    mirrored = [[y, x] for x, y in first.finetuned.positions]
    first = replace(first, finetuned=replace(first.finetuned, positions=mirrored))
    second = draw(*fitted(playing.reveal(state))[1], first)
    for axis in (0, 1):
        before, after = (np.array(each.finetuned.positions)[:, axis] for each in (first, second))
        assert np.corrcoef(before, after)[0, 1] > 0.7


@pytest.mark.parametrize("count", [3, 9])
def test_a_handful_of_points_with_one_numeric_parameter(umap_map, count):
    rows = [f"{10 * i},{i if i < 2 else ''}" for i in range(count)]
    latent = umap_map(*fitted(campaign_from("\n".join(["temp,yield", *rows])))[1])
    assert latent.method == ("UMAP" if count > 7 else "PCA")
    assert len(np.unique(latent.finetuned.positions, axis=0)) == count
    assert np.isfinite(latent.finetuned.positions).all()


def test_looking_levels_up_gives_the_covariance_that_was_trained(example, monkeypatch):
    points = torch.arange(0, 791, 7)
    kernel = features_of(snapshot_of(example), silent).fit(silent).posterior.kernel
    distances = kernels.term_distances(kernel.terms, points, points)
    weights, variances = kernel.scales()
    plain = kernels.combined(torch.tensordot(weights, distances, 1), variances)
    for most in (300, 10, 0):
        monkeypatch.setattr(kernels, "_MOST_TABLED", most)
        anew = kernels.ConditionsKernel(kernel.terms, kernel.scales)
        torch.testing.assert_close(anew.covariances(points, points, 5), plain)


def test_neighbours_go_by_the_expected_difference_of_two_runs_and_the_kernel(example):
    # With fewer points than components, nothing is approximated.
    points = torch.arange(0, 791, 20)
    posterior = features_of(snapshot_of(example), silent).fit(silent).posterior
    means, covariances = posterior.joint(points)
    mean, variances = means.mean(0), covariances[0].diagonal()
    difference = (mean[:, None] - mean) ** 2 + variances[:, None] + variances - 2 * covariances[0]
    own = posterior.kernel.map_distances(points, points)
    for near, squared in (
        (fitted_space(posterior, points, mean, silent), difference + 0.2 * own),
        (pretrained_space(posterior.kernel, points, silent), own),
    ):
        np.testing.assert_allclose(near.distances**2, squared.sort().values[:, :13], atol=1e-4)


@pytest.mark.parametrize("most", [100, 20])
def test_a_sampled_map_keeps_every_run_and_says_that_it_is_a_sample(example, monkeypatch, most):
    monkeypatch.setattr(surveying, "MAX_MAP_POINTS", most)
    state = fitted(example)[0]
    state = start_runs(state, [state.bench()[0].id])
    state = add_own(state, {**state.runs[0].cells, "ligand": "a new one"})
    view = viewed(state)
    kinds = [marker.kind for marker in markers(view.map.points, state)]
    assert [kinds.count(kind) for kind in ("measured", "running", "suggested")] == [60, 1, 4]
    assert len(kinds) == max(most, 65 + most // 4)
    assert f"A sample: {len(kinds)} of 791 points" in map_caption(snapshot_of(state), view)
    assert len(view.survey.points) == 792


def test_spacing_opens_up_tight_islands_and_keeps_them_apart():
    island = np.repeat(range(4), 150)
    tight = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])[island]
    xy = spaced(tight + np.random.default_rng(0).normal(0, 0.01, (600, 2)), range(8))
    apart, near = KDTree(xy).query(xy, 5)
    assert np.quantile(apart[:, 1], 0.05) > 0.012
    assert (island[near] == island[:, None]).all()
    assert KDTree(xy[:8]).query(xy[:8], 2)[0][:, 1].min() > 0.03


def test_labels_name_what_a_region_holds_and_scattered_levels_get_none():
    halides = {
        f"1-{n}-4-ethylbenzene": f"CCc1ccc({s})cc1" for n, s in (("chloro", "Cl"), ("iodo", "I"))
    }
    rows = [
        f"{name},{smiles},{base},{temp},"
        for name, smiles in halides.items()
        for base in ("MTBD", "DBU")
        for temp in range(60)
    ]
    state = campaign_from("\n".join(["halide,halide_smiles,base,temp,yield", *rows]))
    points = snapshot_of(state).points
    traits, generator = traits_of(state.parameters, points), np.random.default_rng(0)
    corners = np.array([["iodo" in halide, base == "MTBD"] for halide, base, _ in points])
    found = regions(0.6 * corners + 0.4 * generator.random((240, 2)), traits)
    for region in found:
        corner = (
            f"{'iodide' if region.x > 0.5 else 'chloride'} · {'MTBD' if region.y > 0.5 else 'DBU'}"
        )
        assert region.label == corner or "°C" in region.label
    assert sum("°C" not in region.label for region in found) == 4

    hot = [i for i, (_, base, temp) in enumerate(points) if base == "DBU" and int(temp) >= 40]
    assert in_common(hot, traits) == (
        "All have temperature ≥ 40 °C (33% of the map); all have base DBU (50% of the map)."
    )
    assert in_common(range(0, 240, 7), traits) == "No level stands out among them."


def test_a_triflate_is_no_fluoride():
    assert {"fluoride", "CF3"} & groups_in("O=S(=O)(Oc1ccccc1)C(F)(F)F") == {"CF3"}
    assert "fluoride" in groups_in("Fc1ccccc1")


def test_the_brightest_colour_goes_to_a_value_to_hit(example):
    aim = replace(snapshot_of(example).aims[0], goal=Goal("yield", "target", 25))
    colours = result_colours(aim, [0, None, 100])
    assert (colours[10], colours[-1]) == (VIRIDIS[-1], VIRIDIS[0])


def test_points_in_no_order_get_no_label(example):
    snapshot = snapshot_of(example)
    scattered = np.random.default_rng(0).random((len(snapshot.points), 2))
    assert regions(scattered, traits_of(snapshot.parameters, snapshot.points)) == []


def test_the_figure_marks_colours_and_names_each_point():
    rows = "".join(f"{name},{t},\n" for name in ("<b>x</b>", "%{y}") for t in (20, 30, 50))
    text = f"<i>ligand,temp,yield\n<b>x</b>,40,10\n%{{y}},60,80\n{rows}"
    state = fitted(campaign_from(text), 3)[0]
    state = start_runs(state, [state.bench()[0].id])
    both = [Colouring("result", "yield"), Colouring("uncertainty", "yield")]
    traces = map_figure(state, snapshot_of(state), viewed(state), both, 500)["data"]
    by_yield, by_uncertainty = traces[:4], traces[4:8]
    counts = {trace["name"]: len(trace["x"]) for trace in by_yield}
    assert counts == {"Candidate": 3, "Measured": 2, "Running": 1, "Suggested": 2}
    assert len({trace["marker"]["symbol"] for trace in by_yield}) == 4
    assert sorted(by_yield[1]["marker"]["color"]) == [10, 80]
    assert max(by_uncertainty[1]["marker"]["color"]) < min(by_uncertainty[0]["marker"]["color"])
    hover = json.dumps(by_yield[1]["hovertext"], ensure_ascii=False)
    assert (
        "&lt;i&gt;ligand: &lt;b&gt;x&lt;/b&gt;<br>temperature (°C): 40<br><b>measured yield: 10"
        in hover
    )
    assert "uncertainty: ±" in hover


def test_each_colouring_has_its_own_values_and_a_title(example):
    view, snapshot, seen = viewed(example), snapshot_of(example), {}
    for colouring in colourings_of(snapshot, view):
        figure = map_figure(example, snapshot, view, [colouring], 500)
        title = figure["layout"]["coloraxis"]["colorbar"]["title"]["text"]
        seen[title] = repr([trace["marker"]["color"] for trace in figure["data"][:2]])
    assert list(seen) == [
        *("measured yield (%)", "predicted yield (%)", "uncertainty, ± points"),
        *("acquisition value (% of the highest)", "chance to beat the best (%)"),
        *("aryl halide", "ligand", "base", "additive"),
    ]
    assert len(set(seen.values())) == len(seen)


def test_a_model_that_cannot_predict_has_muted_colours_and_the_pretrained_layout(example, shuffled):
    for state, muted in ((example, False), (shuffled, True)):
        view, colouring = viewed(state), Colouring("result", "yield")
        figure = map_figure(state, snapshot_of(state), view, [colouring], 500)
        candidates, measured = figure["data"][:2]
        assert measured["marker"]["coloraxis"] == "coloraxis"
        assert candidates["marker"]["coloraxis"] == ("coloraxis2" if muted else "coloraxis")
        assert view.layout("yield") is (view.map.pretrained if muted else view.map.finetuned)
        # The fit has its favourite region even among random results.
        assert view.map.finetuned.regions[0].standing == "best"
        labels = repr(figure["layout"]["annotations"])
        assert ("Best:" in labels, "Worst:" in labels) == (not muted, not muted)
        rests_on = "before any result" if muted else "the predicted yield"
        assert rests_on in map_caption(snapshot_of(state), view)
