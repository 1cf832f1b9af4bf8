"""“What matters”, in words and figures."""

from collections.abc import Iterator

from gollum_core.figures import effect_charts
from gollum_core.figures.blocks import Block, Chart, Heading, Text
from gollum_core.figures.check_charts import separation_figure
from gollum_core.insight.coverage import pairs_of, untried_levels, untried_pairs
from gollum_core.insight.view import Subject
from gollum_core.utils.wording import counted, listing, shortened

_MOST_NAMED = 12
_TIED = "(more of it means less of another, and the effect is that of both)"


def importance(subject: Subject) -> Iterator[Block]:
    if not (found := subject.view.claims(subject.result)):
        why = "The model has not shown that it can predict, so no effect is claimed."
        yield Text(why, "info", "No effects yet.")
        return
    if len(found.influences) < 2:
        return
    first, second = found.influences[:2]
    yield Heading("Each parameter")
    rival = ""
    if second.share.most > first.share.shown:
        rival = f", though {second.parameter} may turn out to matter more"
    yield Text(f"So far, {first.parameter} makes the most difference{rival}.")
    yield Chart("importance", effect_charts.importance_figure(found))
    yield Text(
        f"Each one's share of how {subject.result} varies over your runs and candidates. "
        "“Combinations” is what no parameter explains on its own.",
        "quiet",
    )


def effects(subject: Subject) -> Iterator[Block]:
    if not (found := subject.view.claims(subject.result)):
        return
    numeric = {parameter.name: parameter.numeric for parameter in subject.snapshot.parameters}
    yield Heading("Each level")
    yield Text(
        "Against the parameter's average level, with a 90% interval. An effect is clear if its "
        "level was tried and the model is 99% sure of its direction.",
        "quiet",
    )
    if (verdict := subject.view.verdict(subject.result)) and not verdict.firm:
        yield Text(
            "The model's lead over guessing could still be luck, so none is clear yet.", "info"
        )
    for each in found.influences:
        if len(each.effects) < 2:
            continue
        shown = effect_charts.shown_effects(each, subject.aim, numeric=numeric[each.parameter])
        left_out = len(each.effects) - len(shown)
        note = f"(without {left_out:,} untried or middling levels)" if left_out else ""
        yield Text(note + _TIED if each.tied else note, lead=each.parameter)
        yield Chart(
            f"effects of {each.parameter}", effect_charts.effects_figure(shown, subject.aim)
        )


def leading_pair(subject: Subject) -> list[int]:
    """The places of the two parameters that matter most or, without a claim, the first two."""
    names = [parameter.name for parameter in subject.snapshot.parameters]
    found = subject.view.claims(subject.result)
    ranked = [each.parameter for each in found.influences] if found else names
    return [names.index(name) for name in ranked[:2]]


def pairs(subject: Subject, first: int, second: int, *, predicted: bool) -> Iterator[Block]:
    """Predictions are shown only of a model that can predict."""
    snapshot, survey = subject.snapshot, subject.view.survey
    values, source = list(zip(snapshot.measured, snapshot.values, strict=True)), "measured"
    about = "The mean of the results with both levels. Other parameters differ between cells"
    if predicted and survey and subject.view.trusts(subject.result):
        values = list(zip(survey.points, survey.forecasts[subject.result].values, strict=True))
        source = "predicted"
        about = "The mean prediction for the runs and candidates with both levels"
    if not values:
        yield Text("There are no results yet.", "quiet")
        return
    table = pairs_of(snapshot, first, second, values)
    yield Chart(" and ".join(table.names), effect_charts.pairs_figure(table, subject.aim, source))
    about += ". In brackets, the number of results; none means never tried."
    if table.left_out:
        about += f" Left out: the {counted(table.left_out, 'level')} tried least."
    yield Text(about, "quiet")


def never_tried(subject: Subject) -> Iterator[Block]:
    yield Heading("Never tried")
    levels, missing = untried_levels(subject.snapshot), untried_pairs(subject.snapshot)
    for name, own in levels.items():
        named = listing((shortened(level, 60) for level in own), _MOST_NAMED)
        yield Text(named if len(own) < 50 else counted(len(own), "level"), lead=f"{name}:")
    if not levels:
        yield Text("Every level on offer has a result.")
    for (first, second), cells in sorted(missing.items(), key=lambda each: len(each[1]))[:6]:
        named = listing((" with ".join(shortened(each, 40) for each in cell) for cell in cells), 3)
        yield Text(named, "quiet", f"{first} with {second}:")


def diagnostics(subject: Subject) -> Iterator[Block]:
    if not (found := subject.view.examination(subject.result)):
        yield Text("These come with the check of the model.", "quiet")
        return
    before, after = found.separations
    yield Text(
        f"{before.lengthscale_over_distance:.2f} pretrained, and "
        f"{after.lengthscale_over_distance:.2f} after the fit.",
        lead="Lengthscale over mean distance:",
    )
    yield Chart("distances", separation_figure(before, after))
    yield Text(
        "Pairs from the highest and the lowest quarter of the results. The fit has seen these "
        "results, so a gap between the kinds is no proof that it predicts.",
        "quiet",
    )
