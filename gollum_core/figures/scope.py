"""The table of conditions by substrates, and what is said around it."""

from collections.abc import Iterator, Sequence

from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.scope import scope_of
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.state import Prediction
from gollum_core.errors import InputError
from gollum_core.figures.blocks import Block, Cell, Grid, Text
from gollum_core.insight.scope import (
    FIGURE_NAMES,
    best_overall,
    judges_limits,
    measured_rows,
    ranking_in,
)
from gollum_core.insight.view import Subject
from gollum_core.insight.wording import caveat
from gollum_core.outputs import Ranking
from gollum_core.utils.wording import counted, shortened

_DEEPEST_SHADE = 55
_PRINTED_SETS, _PRINTED_LEVELS = 10, 6


def standing(subject: Subject) -> Iterator[Block]:
    """The leading conditions and how far to trust them, or why there are none."""
    snapshot, view = subject.whole, subject.view
    scope = scope_of(snapshot)
    assert scope
    try:
        scope.check()
    except InputError as refusal:
        yield Text(str(refusal), "warning")
        return
    if not (best := best_overall(scope, view.survey)):
        yield Text(
            "The table comes with a fit to results that differ, and has the conditions that can be "
            f"run with every {readable(scope.parameter).words}.",
            "info",
            "No ranking yet.",
        )
    elif view.trusts(snapshot.goal.result) or view.remembers(snapshot.goal.result):
        best += caveat(view, snapshot.goal.result)
        yield Text(best, lead=f"Best predicted for every {readable(scope.parameter).words}:")
    elif view.verdict(snapshot.goal.result):
        why = "The model has not shown that it can predict, so go by the measured cells."
        yield Text(why, "warning", "The order is a guess.")


def legend(snapshot: Snapshot, ranking: Ranking) -> Text:
    said = (
        f"Each cell is {readable(snapshot.aims[0])} with one {readable(ranking.across).words}. "
        f"Bold and boxed is measured, and ~ is predicted. The {FIGURE_NAMES[ranking.by]} counts "
        "both"
    )
    if ranking.by == "worst":
        said += ", and allows for a predicted cell turning out worse"
    said += ". Where intervals overlap, the order is still open."
    if judges_limits(snapshot):
        said += " Conditions that probably miss a limit come last."
    if (scope := scope_of(snapshot)) and scope.rules:
        said += f" {scope.left_out()}"
    if not ranking.is_whole:
        said += f" Of too many conditions, the {len(ranking.rows):,} most promising are ranked."
    return Text(said, "quiet")


def grid(
    snapshot: Snapshot, ranking: Ranking, places: Sequence[int], levels: Sequence[str]
) -> Grid:
    """These places and levels of the ranking. Measured values are today's."""
    scale, rows = snapshot.scale, [ranking.rows[place] for place in places]
    merits = [snapshot.goal.merit(value) for value in snapshot.values]
    merits = merits or [snapshot.goal.merit(cell.value) for row in rows for cell in row.cells]
    worst, span = min(merits), (max(merits) - min(merits)) or 1

    def cell(measured: float | None, said: Prediction) -> Cell:
        value = said.value if measured is None else measured
        shade = round(_DEEPEST_SHADE * min(1, max(0, (snapshot.goal.merit(value) - worst) / span)))
        if measured is None:
            return Cell(
                f"~{scale.text(value)}", "predicted", shade, f"Predicted {scale.interval(said)}"
            )
        return Cell(scale.text(value), "measured", shade, "Measured")

    headers = ["", *(str(readable(p)) for p in snapshot.parameters if p.name != ranking.across)]
    headers += [f"{FIGURE_NAMES[ranking.by].capitalize()} (90%)", "Measured"]
    if judges_limits(snapshot):
        headers.append("Meets the limits")
    lines, columns = [], list(map(ranking.levels.index, levels))
    for place, row, measured in zip(places, rows, measured_rows(snapshot, rows), strict=True):
        texts = [str(place + 1), *(shortened(level, 30) or "(blank)" for level in row.conditions)]
        texts.append(scale.interval(row.overall))
        texts.append(f"{len(measured) - measured.count(None)} of {len(measured)}")
        if judges_limits(snapshot):
            texts.append(f"{row.within_limits:.0%}")
        lines.append((texts, [cell(measured[each], row.cells[each]) for each in columns]))
    names = [(shortened(level, 24) or "(blank)", level) for level in levels]
    return Grid(headers, names, lines)


def for_report(subject: Subject) -> Iterator[Block]:
    """The leading rows, in tables that are narrow enough to print."""
    yield from standing(subject)
    if not (ranking := ranking_in(subject.view.survey, subject.whole)):
        return
    places = range(min(_PRINTED_SETS, len(ranking.rows)))
    yield Text(f"The best {len(places)} of {counted(len(ranking.rows), 'set')} of conditions.")
    for start in range(0, len(ranking.levels), _PRINTED_LEVELS):
        yield grid(subject.whole, ranking, places, ranking.levels[start : start + _PRINTED_LEVELS])
    yield legend(subject.whole, ranking)
