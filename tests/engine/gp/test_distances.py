import pytest
import torch

from gollum_core import Campaign
from gollum_core.engine.gp.distances import levels_of, terms_of


@pytest.mark.parametrize("unknown", [1, 3, 30])
def test_levels_without_a_structure_lie_in_one_space_with_those_that_have_one(unknown):
    levels = {"first": "CCCCCCCCO", "second": "CCCCCCCCCO", "third": "CCCCCCCCCCO"}
    levels |= {f"lot {number}": "" for number in range(unknown)}
    parameters = Campaign.from_levels({"agent": levels}, {"yield": "max"}).state.parameters
    terms = terms_of(0, levels_of(parameters[0], 0, [(level,) for level in levels]))
    (term,) = (each for each in terms if each.kind == "structure")
    points = torch.arange(len(levels))
    distances = term.between(points, points)
    # Squared distances are those of points in a space just if this matrix has no negative part.
    centring = torch.eye(len(levels), dtype=torch.float64) - 1 / len(levels)
    assert torch.linalg.eigvalsh(-centring @ distances @ centring).min() > -1e-9
    assert distances[:3, :3].sum() / 6 == pytest.approx(1)
    assert distances[3, :3].mean() == pytest.approx(5 / 6)
