"""“Can I trust it” and the replay, in words and figures."""

from collections.abc import Iterator

from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.scope import scope_of
from gollum_core.campaign.snapshot.snapshot import Aim
from gollum_core.campaign.state import Prediction
from gollum_core.figures.blocks import Block, Chart, Heading, Table, Text
from gollum_core.figures.check_charts import parity_figure, progress_figure, replay_figure
from gollum_core.insight.replays import replay_table
from gollum_core.insight.rounds import rounds_of
from gollum_core.insight.typing_errors import slips
from gollum_core.insight.verdict import Verdict, accuracy, foretold
from gollum_core.insight.view import Subject
from gollum_core.outputs import FOLDS
from gollum_core.utils.wording import Tone, counted

_TONES: dict[str, Tone] = {"predicts": "good", "guesses": "warning"}
_MOST_SLIPS = 20


def verdict_text(verdict: Verdict) -> Text:
    return Text(verdict.detail, _TONES.get(verdict.kind, "info"), f"{verdict.headline}.")


def cross_validation(subject: Subject) -> Iterator[Block]:
    yield Heading("Results that the model had not seen")
    if not (verdict := subject.view.verdict(subject.result)):
        yield Text("The model has not been checked yet.", "quiet")
        return
    yield verdict_text(verdict)
    if found := subject.view.examination(subject.result):
        pairs = [(each.value, each.prediction) for each in found.held_out]
        yield Chart("cross-validation", parity_figure(pairs, subject.aim))
        yield Text(
            f"The results are split into {FOLDS} parts, and each is predicted by a new fit to "
            "the others, finetuning included.",
            "quiet",
        )


def track_record(subject: Subject) -> Iterator[Block]:
    state, result, scale = subject.state, subject.result, subject.aim.scale
    yield Heading("Predictions made before the run")
    pairs = foretold(state, result)
    if not pairs:
        yield Text("None yet. Each suggestion's prediction is saved for this.", "quiet")
        return
    hits, miss = accuracy(pairs)
    yield Text(
        f"{hits:,} of {counted(len(pairs), 'result')} fell in their 90% interval "
        f"({hits / len(pairs):.0%}). The typical miss is ±{scale.difference(miss)}{scale.unit}."
    )
    yield Chart("saved predictions", parity_figure(pairs, subject.aim))


def typing_errors(subject: Subject) -> Iterator[Block]:
    yield Heading("Results to check")
    if not (found := slips(subject.state, subject.result, subject.view)):
        yield Text(
            "None stands out as a typing error. A slip within the usual scatter would not.", "quiet"
        )
        return
    shown = found[:_MOST_SLIPS]
    yield Text(
        f"{counted(len(found), 'result')} may be mistyped, or a real surprise. None is left out; "
        "correct or exclude them on the Results page.",
        "warning",
    )
    yield Table(
        {
            "Run ID": [str(slip.run.id) for slip in shown],
            str(readable(subject.aim)): [slip.run.typed(subject.result) for slip in shown],
            "Why": [slip.why for slip in shown],
        }
    )


def progress(subject: Subject) -> Iterator[Block]:
    """Of the main goal."""
    aim = subject.whole.aims[0]
    if not (rounds := rounds_of(subject.state)):
        yield Text("There are no results yet.", "quiet")
        return
    yield Chart("progress", progress_figure(subject.state, rounds, aim))
    if scope := scope_of(subject.whole):
        name = readable(scope.parameter).words
        yield Text(
            f"These are single runs, which say little of the best for every {name}.", "quiet"
        )
        return
    found, survey = subject.view.claims(aim.goal.result), subject.view.survey
    if not found or not survey:
        said = "This cannot be estimated until the model can predict."
    elif survey.digest != subject.whole.digest:
        said = "The estimate is older than the data. Update the model for a new one."
    elif not (gain := found.headroom):
        said = "There is no candidate, or no run within the limits, to compare."
    else:
        said = _gain(gain, survey.best or 0, aim)
    yield Text(said, lead="Left to gain:")


def _gain(gain: Prediction, best: float, aim: Aim) -> str:
    scale, goal = aim.scale, aim.goal
    bound = scale.highest if goal.sign > 0 else scale.lowest
    perfect = bound if goal.target is None else goal.target

    def amount(size: float) -> str:
        number = scale.difference(size)
        return number + (scale.unit.removesuffix("s") if number == "1" else scale.unit)

    if not (room := abs(perfect - best)):
        return f"Nothing, since {scale.text(best)} cannot be beaten."
    if gain.value >= 0.98 * room:
        # The draws are cut there, so they say no more than that it is within reach.
        return f"Probably some, and at most {amount(room)}, which would be {scale.text(perfect)}."
    likely = f"about {amount(gain.value)}" if float(scale.text(gain.value)) else "nothing"
    return (
        f"Probably {likely} among the candidates (90% interval: {scale.text(gain.lower)} to "
        f"{scale.text(gain.upper)}). A level unlike all that were tried can hold more."
    )


def replay(subject: Subject) -> Iterator[Block]:
    if not (found := subject.view.replay):
        return
    if found.digest != subject.whole.digest:
        yield Text("It was played before the last change.", "warning", "Older than the data.")
    if subject.whole.across is not None:
        yield Text("The replay looks for the best single run, whatever the scope.", "info")
    yield Table(replay_table(found))
    yield Chart("replay", replay_figure(found, subject.whole.aims[0]))
    repeats = len(next(iter(found.searches.values())))
    yield Text(
        f"{repeats} searches a method among your {len(found.pool):,} measured conditions, each "
        f"from {found.starts} random runs, in rounds of {found.batch}. Lines are medians, and "
        "bands hold the middle half. The plain GP is a Gaussian process on levels, amounts and "
        "fingerprints, without a language model. Only the main goal counts. If these runs were "
        "themselves picked by a model, the replay flatters it.",
        "quiet",
    )
