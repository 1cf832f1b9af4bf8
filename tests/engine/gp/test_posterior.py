import gpytorch
import pytest
import torch
from botorch.acquisition import qLogExpectedImprovement
from botorch.models import SingleTaskGP
from botorch.sampling import SobolQMCNormalSampler
from botorch.utils.multi_objective.box_decompositions import DominatedPartitioning
from peft.tuners.lora import LoraLayer

from gollum_core.campaign.records.methods import ACQUISITIONS
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.engine.acquisition import batch
from gollum_core.engine.acquisition.scores import Acquisition, Objective
from gollum_core.engine.gp.posterior import Posterior
from gollum_core.engine.gp.priors import PointMean
from gollum_core.engine.methods.catalogue import features_of
from gollum_core.engine.methods.paper_gp import PlainKernel
from gollum_core.utils.progress import silent

NOBODY = torch.zeros(0, dtype=torch.long)


def numbers(values):
    return torch.tensor(values, dtype=torch.float64)


def on_a_line(positions, targets):
    """A GP whose first points have these targets."""
    kernel = PlainKernel.untrained(numbers(positions)[:, None])
    kernel.scaled.base_kernel.lengthscale = 1.0
    known = torch.arange(len(targets)), numbers([targets])
    return Posterior(kernel, PointMean.fixed(0), *known, numbers([0.01]))


def pick(posterior, candidates, size=1, acquisition="logei", running=NOBODY, margin=0.0, seed=0):
    candidates = torch.tensor(candidates)
    function = Acquisition([Objective(posterior, posterior.targets[0])], (), acquisition, margin)
    return batch.pick_batch(function, posterior.train_x, running, candidates, size, seed=seed)


@pytest.mark.parametrize("method", ["gollum", "descriptors"])
def test_the_shortcuts_give_the_posterior_of_the_botorch_model(example, method):
    fit = features_of(snapshot_of(example.with_setup(method=method)), silent).fit(silent)
    posterior, points = fit.posterior, torch.arange(0, 790, 13)
    model = posterior.model
    assert isinstance(model, SingleTaskGP)
    assert isinstance(model.covar_module, gpytorch.kernels.Kernel)
    assert method != "gollum" or isinstance(fit.adapter, LoraLayer)
    theirs = model.posterior(points[:, None].double())
    means, covariances = posterior.joint(points)
    torch.testing.assert_close(means, theirs.mean[..., 0])
    torch.testing.assert_close(covariances, theirs.covariance_matrix)
    singly = model.posterior(points[:, None, None, None].double())
    torch.testing.assert_close(posterior.marginals(points)[1], singly.variance[..., 0, 0].T)


def test_rough_marginals_solve_for_a_part_of_very_many_results(monkeypatch):
    positions = torch.linspace(0, 900, 2_150).tolist()
    posterior = on_a_line(positions, numbers(positions[:2_100]).sin().tolist())
    points, solved = torch.arange(0, 2_150, 5), []
    means, variances = posterior.marginals(points)
    exactly = Posterior.conditioned

    def counting(self, points):
        solved.append(len(self.train_x))
        return exactly(self, points)

    monkeypatch.setattr(Posterior, "conditioned", counting)
    rough_means, rough_variances = posterior.rough_marginals(points)
    torch.testing.assert_close(rough_means, means)
    assert (rough_variances >= variances - 1e-9).all()
    assert solved == [1_000]


def test_rough_marginals_are_exact_for_fewer_results():
    posterior, points = on_a_line([0, 1, 2, 3], [0.5, -0.5]), torch.arange(4)
    assert all(map(torch.equal, posterior.rough_marginals(points), posterior.marginals(points)))


def test_the_members_disagree_less_with_more_results(example):
    features = features_of(snapshot_of(example.with_setup(method="no-finetuning")), silent)
    few, many = (features.fit(silent, range(0, 60, step)).scales for step in (15, 1))
    assert few.log_variances.std(0).mean() > many.log_variances.std(0).mean() > 0.1


def test_a_left_out_prediction_is_that_of_a_model_without_the_result():
    means, variances = on_a_line([0, 0.4, 1], [1.0, 0.2, -1.0]).left_out()
    mean, variance = on_a_line([0, 0.4, 1], [1.0, 0.2]).marginals(torch.tensor([2]))
    assert float(means[0, 2]) == pytest.approx(float(mean))
    assert float(variances[0, 2]) == pytest.approx(float(variance) + 0.01, abs=1e-5)


def test_a_batch_is_worth_as_much_together_as_botorchs_greedy_one(monkeypatch):
    monkeypatch.setattr(batch, "_RESCORED", 4)
    posterior = on_a_line([0, 2, 5, *(index / 10 for index in range(-9, 70, 2))], [1.0, 0.8, -1.0])
    sampler = SobolQMCNormalSampler(torch.Size([4_096]), seed=0)
    together = qLogExpectedImprovement(posterior.model, 1.0, sampler)

    def worth(points):
        return float(together(numbers(points)[None, :, None]).exp())

    theirs, candidates = [], range(3, 43)
    for _ in range(4):
        theirs.append(max(candidates, key=lambda point: worth([*theirs, point])))
    singly = sorted(candidates, key=lambda point: -worth([point]))[:4]
    assert worth(pick(posterior, candidates, 4)) > 0.98 * worth(theirs) > 1.1 * worth(singly)


def test_a_trade_off_is_scored_much_as_by_botorchs_hypervolume_improvement():
    places = [0, 1, 2, 3, *(index / 5 for index in range(-7, 24, 2))]
    goals = [on_a_line(places, own) for own in ([-1, 0, 1, 0.5], [0.5, 1, -0.5, -1.5])]
    points, known = torch.arange(4, len(places)), torch.cat([each.targets for each in goals]).T
    function = Acquisition([Objective(each, each.targets[0]) for each in goals])
    ours = function.scores_at(points, torch.arange(4)).exp()

    reference, z = (
        known.amin(0) - 0.1,
        torch.randn(600, 2, generator=torch.Generator().manual_seed(0)),
    )
    before = DominatedPartitioning(reference, known).compute_hypervolume()
    means, variances = (
        torch.cat(each).T for each in zip(*(g.marginals(points) for g in goals), strict=True)
    )
    fronts = [
        torch.cat([known.expand(600, -1, -1), (mean + variance.sqrt() * z)[:, None]], 1)
        for mean, variance in zip(means, variances, strict=True)
    ]
    theirs = [
        DominatedPartitioning(reference, y).compute_hypervolume().mean() - before for y in fronts
    ]
    assert torch.corrcoef(torch.stack([ours, torch.stack(theirs)]))[0, 1] > 0.95


def test_a_run_under_way_steers_the_next_pick_away_from_its_twin():
    posterior = on_a_line([-20, 0, 0.1, 20], [0.0])
    assert pick(posterior, [1, 2, 3], 2) == [1, 3]
    assert pick(posterior, [2, 3], running=torch.tensor([1])) == [3]


def test_each_acquisition_takes_the_risk_that_it_is_named_for():
    # Beside the best result, a little further on, and far from everything.
    posterior = on_a_line([0, -0.5, 0.05, 0.5, 20], [1.0, 0.5])
    picked = [pick(posterior, [2, 3, 4], acquisition=name) for name in ("pi", "logei")]
    assert picked == [[2], [3]]
    assert pick(posterior, [2, 3, 4], acquisition="ucb") == [4]
    assert pick(posterior, [2, 3, 4], margin=1.0) == [4]


def test_thompson_sampling_picks_by_the_chance_of_being_best():
    posterior = on_a_line([0, 10, 0.01, 10.01, 20], [1.0, -3.0])
    picked = [pick(posterior, [2, 3, 4], acquisition="thompson", seed=s)[0] for s in range(200)]
    # The unknown point is N(0, 1), so it beats the sure 1 about once in six times.
    assert 20 < picked.count(4) < 50
    assert picked.count(3) == 0


@pytest.mark.parametrize("acquisition", ACQUISITIONS)
def test_a_batch_from_many_candidates_repeats_none(acquisition):
    posterior = on_a_line([index / 200 for index in range(2_000)], [0.3, 1.0])
    picked = pick(posterior, range(3, 2_000), 24, acquisition, running=torch.tensor([2]))
    assert len(set(picked) - {0, 1, 2}) == 24
