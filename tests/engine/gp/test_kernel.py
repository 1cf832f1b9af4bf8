import pytest
import torch

from gollum_core.campaign.edits.setup import set_template
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.engine.gp.kernel import TrainingCovariances, combined, term_distances
from gollum_core.engine.gp.priors import KernelScales, Members
from gollum_core.engine.methods.catalogue import features_of
from gollum_core.utils.progress import silent

POINTS = torch.arange(0, 791, 17).repeat(2)
TEMPLATES = [None, "{ligand} with {base}\n{aryl halide}\n{additive}\nagain {additive}"]


def features(example, template):
    return features_of(snapshot_of(set_template(example, template)), silent)


@pytest.mark.parametrize("template", TEMPLATES)
def test_training_by_levels_gives_the_formula_and_its_gradient(example, template):
    terms = features(example, template).terms
    scales = KernelScales(terms, Members(5))
    weights, variances = scales()
    plain = combined(torch.tensordot(weights, term_distances(terms, POINTS, POINTS), 1), variances)
    found = TrainingCovariances(terms, POINTS).of(*scales()).double()
    torch.testing.assert_close(found, plain, rtol=1e-5, atol=1e-5)
    ours, theirs = (
        torch.autograd.grad(each.square().mean(), list(scales.parameters()))
        for each in (found, plain)
    )
    torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("template", TEMPLATES)
def test_moved_distances_stand_in_for_the_first_terms(example, template):
    own = features(example, template)
    terms, count = own.terms, len(own.lines)
    weights, variances = KernelScales(terms, Members())()
    among = TrainingCovariances(terms, POINTS)
    factors = torch.tensor([0.5, 3.0])
    moved = [
        factors[:, None, None] * term.between(among.examples[place], among.examples[place]).float()
        for place, term in enumerate(terms[:count])
    ]
    for factor, found in zip(factors, among.of(weights, variances, moved), strict=True):
        distances = term_distances(terms, POINTS, POINTS)
        distances[:count] *= factor
        plain = combined(torch.tensordot(weights, distances, 1), variances)[0]
        torch.testing.assert_close(found.double(), plain, rtol=1e-5, atol=1e-5)
