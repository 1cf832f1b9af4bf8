"""Roughly how long a method takes on two cores."""

from dataclasses import dataclass

from gollum_core.campaign.records.methods import MAX_TRAINING_ROWS, PAPER_STEPS
from gollum_core.campaign.records.model_settings import LANGUAGE_MODELS, is_vectors
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.language.texts import lines_to_read, whole_texts

_SECONDS_PER_LINE = 0.0025
_SECONDS_PER_CHARACTER = 0.00018
_SLOWNESS = 4
"""Of a model that is not on the list."""
_SECONDS_PER_REACTION = 0.015
_SECONDS_PER_FIT = 0.5
_SECONDS_PER_RESULT = 0.004


@dataclass(frozen=True)
class Estimate:
    texts: int
    """How many different ones the first fit has to read."""
    reading: float
    """The seconds for that."""
    fit: float
    """The seconds for each fit."""


def estimate_of(snapshot: Snapshot) -> Estimate:
    method, results = snapshot.method, len(snapshot.values)
    fit = _SECONDS_PER_FIT + _SECONDS_PER_RESULT * results
    if method.reads == "nothing":
        reactions = len(snapshot.reactions)
        return Estimate(reactions, _SECONDS_PER_REACTION * reactions, fit)
    if method.reads == "lines":
        texts = [text for line in lines_to_read(snapshot) for text in line.texts]
        context = len(texts) * len(snapshot.template.context) / 2
    else:
        texts, context = whole_texts(snapshot, snapshot.points).texts, 0
    reading = len(texts) * _SECONDS_PER_LINE
    reading += (sum(map(len, texts)) + context) * _SECONDS_PER_CHARACTER
    if is_vectors(snapshot.settings.model):
        return Estimate(0, 0, fit)
    known = LANGUAGE_MODELS.get(snapshot.settings.model)
    reading *= known.slowness if known else _SLOWNESS
    if method.adapts_blocks and results:
        # Each step takes the results up through the blocks and back; then all texts go up.
        share, place = snapshot.settings.adapted_share, snapshot.settings.adapted_place
        passes = 1 + 2 * PAPER_STEPS * min(results, MAX_TRAINING_ROWS) / len(texts)
        fit += reading * passes * (share if place == "top" else 1)
    return Estimate(len(texts), reading, fit)
