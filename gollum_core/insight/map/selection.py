"""What some points of the map have in common, and how they did."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from gollum_core.campaign.records.state import State
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.insight.map.markers import Marker
from gollum_core.insight.map.traits import Trait
from gollum_core.insight.view import View
from gollum_core.utils.wording import counted, shortened

_MAJORITY = 0.6
_MOST_TRAITS = 4


def in_common(chosen: Sequence[int], traits: Sequence[Trait]) -> str:
    """The traits that most of the chosen points have, and clearly more often than the map.

    They are ranked by p³ log(p / q), for a trait's share p among them and q on the whole map.
    """
    offers = []
    for trait in traits:
        share, usual = float(trait.holds[list(chosen)].mean()), float(trait.holds.mean())
        if share >= _MAJORITY and share - usual >= 0.4 * (1 - usual):
            offers.append((share**3 * np.log(share / usual), share, usual, trait))
    said: dict[object, str] = {}
    for _, share, usual, trait in sorted(offers, key=lambda offer: -offer[0]):
        how_many = "all" if share == 1 else f"{min(share, 0.99):.0%}"
        # A molecule has many groups, but a run only one level or range of a parameter.
        said.setdefault(
            trait.phrase if trait.is_group else trait.parameter,
            f"{how_many} have {shortened(trait.phrase, 80)} ({max(usual, 0.01):.0%} of the map)",
        )
    if not said:
        return "No level stands out among them."
    text = "; ".join(list(said.values())[:_MOST_TRAITS])
    return f"{text[0].upper()}{text[1:]}."


def how_they_did(chosen: Sequence[Marker], state: State, snapshot: Snapshot, view: View) -> str:
    result, text = snapshot.goal.result, snapshot.scale.text
    values = [value for marker in chosen for value in marker.results(state, result)]
    everything = state.values()
    if not values:
        said = "None of them has been measured."
    elif len(values) == 1:
        said = f"Only one has been measured: {result} {text(values[0])}."
    else:
        said = (
            f"Their {len(values):,} results average {text(fmean(values))} "
            f"({text(min(values))} to {text(max(values))})."
        )
    if values and (others := len(everything) - len(values)):
        mean = (sum(everything) - sum(values)) / others
        said += f" The {counted(others, 'other result')}: {text(mean)} on average."
    if not view.trusts(result):
        return said
    rows = [marker.conditions for marker in chosen if marker.kind != "measured"]
    if predicted := [each.value for row in rows if (each := view.prediction(result, row))]:
        said += f" Predicted for the {len(predicted):,} not measured: {text(fmean(predicted))}."
    return said
