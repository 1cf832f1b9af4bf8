import gpytorch
import pytest
import torch
from botorch.models import SingleTaskGP

from gollum_core.campaign.records.methods import ACQUISITIONS
from gollum_core.engine.acquisition.batch import pick_batch
from gollum_core.engine.acquisition.scores import Acquisition, Objective
from gollum_core.engine.gp.posterior import Posterior
from gollum_core.engine.methods import paper_gp

NOBODY = torch.zeros(0, dtype=torch.long)


def numbers(values):
    return torch.tensor(values, dtype=torch.float64)


def on_a_line(positions, targets):
    """A GP whose first points have these targets."""
    kernel = paper_gp.PlainKernel(numbers(positions)[:, None], numbers(1.0), numbers(1.0))
    return Posterior(kernel, torch.arange(len(targets)), numbers(targets), constant=0.0, noise=0.01)


def pick(posterior, candidates, size=1, acquisition="logei", running=NOBODY, margin=0.0, seed=0):
    candidates = torch.tensor(candidates)
    function = Acquisition([Objective(posterior)], (), acquisition, margin)
    return pick_batch(function, posterior.train_x, running, candidates, size, seed=seed)


def test_the_likelihood_and_the_posterior_are_those_of_gpytorch():
    generator = torch.Generator().manual_seed(0)
    vectors = torch.rand(30, 3, generator=generator, dtype=torch.float64)
    targets = torch.randn(12, generator=generator, dtype=torch.float64)
    gp = SingleTaskGP(
        vectors[:12],
        targets[:, None],
        likelihood=gpytorch.likelihoods.GaussianLikelihood(),
        covar_module=gpytorch.kernels.ScaleKernel(gpytorch.kernels.MaternKernel(2.5)),
        outcome_transform=None,
    ).requires_grad_(False)
    evidence = gpytorch.ExactMarginalLogLikelihood(gp.likelihood, gp)(gp(vectors[:12]), targets)
    raw = torch.zeros(4, dtype=torch.float64)
    distances = paper_gp.squared_distances(vectors[:12], vectors[:12])
    assert paper_gp.plain_loss(raw, distances, targets).item() == pytest.approx(-evidence.item())
    scales = gp.covar_module.base_kernel.lengthscale[0, 0], gp.covar_module.outputscale
    kernel = paper_gp.PlainKernel(vectors, *scales)
    posterior = Posterior(kernel, torch.arange(12), targets, 0.0, gp.likelihood.noise.item())
    means, variances = posterior.marginals(torch.arange(30))
    theirs = gp.posterior(vectors)
    assert torch.allclose(means, theirs.mean[:, 0], atol=1e-8)
    assert torch.allclose(variances, theirs.variance[:, 0], atol=1e-8)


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
