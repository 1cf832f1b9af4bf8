"""Whether the model can predict, in plain words."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Literal

from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.outputs import FOLDS, Examination, HeldOut

FEWEST_CONDITIONS = 10
_STANDARD_ERRORS = 1.3
_FIRM_STANDARD_ERRORS = 2.33
_LEAST_SKILL = 0.1


@dataclass(frozen=True)
class Verdict:
    kind: Literal["predicts", "guesses", "too few", "unchecked"]
    headline: str
    detail: str
    firm: bool = False
    """Whether it predicts with the 99% certainty that a clear effect takes."""


def unchecked(snapshot: Snapshot) -> Verdict | None:
    """The verdict where cross-validation is not run: it could not tell, or would take too long."""
    if not snapshot.method.learns:
        return Verdict("unchecked", "Nothing to check", "These picks are random.")
    if snapshot.method.adapts_blocks:
        detail = f"With this method, that would take {FOLDS} more fits of several minutes each."
        return Verdict("unchecked", "Predictions not checked", detail)
    if len(set(snapshot.measured)) >= FEWEST_CONDITIONS and len(set(snapshot.values)) > 1:
        return None
    detail = (
        f"Checking takes {FEWEST_CONDITIONS} different runs, with results that are not all equal."
    )
    return Verdict("too few", "Too few results to tell", detail)


def to_examine(snapshot: Snapshot) -> list[str]:
    """The results whose models can be put to the test."""
    return [
        a.goal.result for a in snapshot.aims if not a.priced and not unchecked(snapshot.about(a))
    ]


def verdicts(snapshot: Snapshot, examinations: Mapping[str, Examination]) -> dict[str, Verdict]:
    """By result, given the examinations of those that are `to_examine`."""
    each = {aim.goal.result: snapshot.about(aim) for aim in snapshot.aims if not aim.priced}
    return {
        result: unchecked(own) or judge(own, examinations[result].held_out)
        for result, own in each.items()
    }


def judge(snapshot: Snapshot, held_out: Sequence[HeldOut]) -> Verdict:
    """The model has to beat guessing the average by a margin that chance seldom gives."""
    errors = [(each.prediction.value - each.value) ** 2 for each in held_out]
    guesses = [(each.guess - each.value) ** 2 for each in held_out]
    # Replicates share one prediction, and so count as one test of it.
    by_conditions = defaultdict(list)
    for each, guess, error in zip(held_out, guesses, errors, strict=True):
        by_conditions[each.conditions].append(guess - error)
    gains = list(map(fmean, by_conditions.values()))
    error = stdev(gains) / math.sqrt(len(gains))
    predicts = fmean(gains) > max(_STANDARD_ERRORS * error, _LEAST_SKILL * fmean(guesses))

    miss, usual = (f"±{snapshot.scale.difference(math.sqrt(fmean(e)))}" for e in (errors, guesses))
    hits = sum(each.prediction.lower <= each.value <= each.prediction.upper for each in held_out)
    check = (
        f"From {FOLDS} refits, each tested on results it had not seen; "
        f"{hits} of {len(held_out)} fell in their 90% interval."
    )
    if predicts:
        headline = f"Predicts to about {miss}{snapshot.scale.unit}"
        detail = f"Guessing the average misses by {usual}. {check}"
        return Verdict("predicts", headline, detail, fmean(gains) > _FIRM_STANDARD_ERRORS * error)
    detail = f"It misses by {miss}, and the average by {usual}: no clear gain yet. {check}"
    return Verdict("guesses", "No better than guessing", detail)
