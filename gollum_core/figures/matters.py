"""“What matters”, in words and figures."""

from collections.abc import Iterator

from gollum_core.campaign.snapshot.names import readable
from gollum_core.figures import effect_charts
from gollum_core.figures.blocks import Block, Chart, Heading, Text
from gollum_core.figures.check_charts import separation_figure
from gollum_core.insight.coverage import names_of, pairs_of, untried_levels, untried_pairs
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
    (first, second), names = found.influences[:2], names_of(subject.whole)
    yield Heading("Each parameter")
    rival = ""
    if second.share.most > first.share.shown:
        rival = f", though {names[second.parameter]} may turn out to matter more"
    yield Text(f"So far, {names[first.parameter]} makes the most difference{rival}.")
    yield Chart("importance", effect_charts.importance_figure(found, names))
    yield Text(
        f"Each one's share of how {readable(subject.aim).words} varies over all that the rules "
        "allow. “Combinations” is what no parameter explains on its own.",
        "quiet",
    )


def effects(subject: Subject) -> Iterator[Block]:
    if not (found := subject.view.claims(subject.result)):
        return
    numeric = {parameter.name: parameter.numeric for parameter in subject.snapshot.parameters}
    names = names_of(subject.whole)
    yield Heading("Each level")
    yield Text(
        "Against the parameter's average level, with the others spread evenly, and with a 90% "
        "interval. An effect is clear if its level was tried and the model is 99% sure of its "
        "direction.",
        "quiet",
    )
    if (verdict := subject.view.verdict(subject.result)) and not verdict.firm:
        yield Text(
            "The model's lead over guessing could still be luck, so none is clear yet.", "info"
        )
    sizes = [effect.size for each in found.influences for effect in each.effects]
    ends = [end for size in sizes for end in (size.lower, size.upper)]
    for each in found.influences:
        if len(each.effects) < 2:
            continue
        shown = effect_charts.shown_effects(each, subject.aim, numeric=numeric[each.parameter])
        left_out = len(each.effects) - len(shown)
        note = f"(without {left_out:,} untried or middling levels)" if left_out else ""
        yield Text(note + _TIED if each.tied else note, lead=names[each.parameter])
        figure = effect_charts.effects_figure(shown, subject.aim, (min(ends), max(ends)))
        yield Chart(f"effects of {each.parameter}", figure)


def leading_pair(subject: Subject) -> list[int]:
    """The places of the two parameters that matter most or, without a claim, the first two."""
    names = [parameter.name for parameter in subject.snapshot.parameters]
    found = subject.view.claims(subject.result)
    ranked = [each.parameter for each in found.influences] if found else names
    return [names.index(name) for name in ranked[:2]]


def pairs(subject: Subject, first: int, second: int, *, predicted: bool) -> Iterator[Block]:
    """Predictions are shown only of a model that can predict."""
    snapshot, found = subject.snapshot, subject.view.claims(subject.result)
    values, source = list(zip(snapshot.measured, snapshot.values, strict=True)), "measured"
    about = "The mean of the results with both levels. Other parameters differ between cells"
    if predicted and found and found.design:
        values = list(zip(found.design.points, found.design.values, strict=True))
        source = "predicted"
        about = "The mean prediction with both levels, and the other parameters spread evenly"
    if not values:
        yield Text("There are no results yet.", "quiet")
        return
    table = pairs_of(snapshot, first, second, values)
    yield Chart(" and ".join(table.names), effect_charts.pairs_figure(table, subject.aim, source))
    about += ". In brackets, the number of results; none means never tried."
    if table.left_out:
        about += f" Left out: the {counted(table.left_out, 'level')} tried least."
    yield Text(about, "quiet")


def levels_never_tried(subject: Subject) -> Iterator[Block]:
    for name, own in untried_levels(subject.snapshot).items():
        named = listing((shortened(level, 60) for level in own), _MOST_NAMED)
        yield Text(named if len(own) < 50 else counted(len(own), "level"), lead=f"{name}:")


def never_tried(subject: Subject) -> Iterator[Block]:
    yield Heading("Never tried")
    yield from list(levels_never_tried(subject)) or [Text("Every level on offer has a result.")]
    missing = untried_pairs(subject.snapshot)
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
