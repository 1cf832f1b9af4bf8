"""How the runs were picked, and with which versions."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

from gollum_core.campaign.records.methods import ACQUISITION_NAMES
from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.storage.sharing import teachers
from gollum_core.campaign.template import template_text
from gollum_core.figures.blocks import Block, Text
from gollum_core.insight.view import Subject

_PACKAGES = ("gollum-lab", "torch", "transformers", "botorch", "umap-learn", "rdkit")


def methods(main: Subject, with_others: bool) -> Iterator[Block]:
    setup, method = main.state.setup, main.whole.method
    said = "Runs were picked at random."
    if method.learns:
        results = "results"
        if main.view.survey and main.view.survey.from_memory:
            results = "results of earlier campaigns"
        said = (
            f"A Gaussian process was fitted to the {results} by its marginal likelihood. The "
            f"method was “{setup.method}”. ({method.about})"
        )
        if method.reads != "nothing":
            said += f" The language model was {setup.model}, with the template below."
        way = ACQUISITION_NAMES[setup.acquisition]
        if main.whole.across is not None:
            across = readable(main.whole.parameters[main.whole.across])
            way = f"what they would say of the best conditions for every {across.words}"
        said += f" Runs were picked by {way}."
    if (survey := main.view.survey) and survey.strength is not None:
        said += f" Held-out results set the finetuning (LoRA) to {survey.strength:.0%} strength."
    if names := [table.name for table in teachers(main.state)]:
        which = "earlier campaigns, which this report leaves out"
        said += f" It drew on {', '.join(names) if with_others else which}."
        said += " Without them, the suggestions may differ."
    if not survey and method.learns:
        said = f"No model has been fitted yet. With today's settings, this would hold: {said}"
    if survey and survey.digest != main.whole.digest:
        said = f"These are today's settings, which the older predictions may not have had. {said}"
    yield Text(
        f"{said} The seed was {setup.seed}. The method builds on GOLLuM (Ranković and Schwaller, "
        "arXiv 2504.06265)."
    )
    if method.reads != "nothing":
        yield Text(template_text(setup), "quiet")
    versions = [f"{name} {version(name)}" for name in _PACKAGES]
    yield Text(", ".join([*versions, f"Python {platform.python_version()}"]), "quiet", "Versions:")
