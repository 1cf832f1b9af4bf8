"""A scope's ranking as a table, and in words."""

from statistics import fmean

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.reports.export import cell_value, prediction_columns
from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.scope import Scope, scope_of
from gollum_core.campaign.snapshot.snapshot import Snapshot, snapshot_of
from gollum_core.campaign.state import State
from gollum_core.insight.wording import describe_levels
from gollum_core.outputs import Ranked, Ranking, Survey
from gollum_core.sheets.write import Value
from gollum_core.utils.grouping import grouped

FIGURE_NAMES = {"mean": "mean", "worst": "worst case"}


def ranking_in(survey: Survey | None, snapshot: Snapshot) -> Ranking | None:
    """The last fit's ranking, unless it was made for another scope."""
    scope, ranking = scope_of(snapshot), survey.ranking if survey else None
    if scope is None or ranking is None:
        return None
    same = (ranking.across, ranking.by) == (scope.parameter.name, snapshot.across_by)
    return ranking if same and ranking.levels == scope.levels else None


def judges_limits(snapshot: Snapshot) -> bool:
    """Whether there are limits, and each has results enough for a chance of meeting it."""
    known = (aim.priced or len(set(aim.values)) > 1 for aim in snapshot.others)
    return bool(snapshot.limits) and all(known)


def measured_rows(snapshot: Snapshot, rows: list[Ranked]) -> list[list[float | None]]:
    """For each set of conditions and each level, the mean result, if there is any."""
    scope = scope_of(snapshot)
    assert scope
    measured = scope.measured(snapshot.aims[0])
    return [list(map(measured.get, scope.cells(row.conditions))) for row in rows]


def ranking_table(
    state: State, ranking: Ranking, *, rounded: bool = False
) -> dict[str, list[Value]]:
    """A row for each set of conditions, the best first."""
    setup, rows, snapshot = state.setup, ranking.rows, snapshot_of(state)
    names = [each.name for each in snapshot.parameters if each.name != ranking.across]
    table: dict[str, list[Value]] = {
        name: [cell_value(row.conditions[index], setup.column(name)) for row in rows]
        for index, name in enumerate(names)
    }

    def add(name: str, values: list[Value]) -> None:
        while name in table:
            name += "_"
        table[name] = values

    decimals = snapshot.scale.decimals + 1 if rounded else None
    wholes = [row.overall for row in rows]
    for name, values in prediction_columns(setup.goal.result, wholes, decimals).items():
        add(name, values)
    measured = measured_rows(snapshot, rows)
    add("measured", [len(own) - own.count(None) for own in measured])
    if judges_limits(snapshot):
        add("chance_within_limits", [row.within_limits for row in rows])
    for index, level in enumerate(ranking.levels):
        said = [row.cells[index].value for row in rows]
        add(f"{level} measured".strip(), [own[index] for own in measured])
        add(
            f"{level} predicted".strip(),
            [v if decimals is None else round(v, decimals) for v in said],
        )
    return table


def most_tried(scope: Scope) -> str:
    """What stands in for the best measured run: the conditions measured on most of the scope."""
    snapshot, levels = scope.snapshot, set(scope.levels)
    goal, measured = snapshot.goal, scope.measured(snapshot.aims[0]).items()
    results = grouped((scope.conditions(c), v) for c, v in measured if c[scope.index] in levels)
    if not results:
        return "no result yet"

    def figure(values: list[float]) -> float:
        return fmean(values) if snapshot.across_by == "mean" else min(values, key=goal.merit)

    best, values = max(results.items(), key=lambda e: (len(e[1]), goal.merit(figure(e[1]))))
    return (
        f"{describe_levels(scope.others, best)}, on {len(values)} of {len(levels)}: "
        f"{FIGURE_NAMES[snapshot.across_by]} {goal.result} {snapshot.scale.text(figure(values))}"
    )


def best_overall(scope: Scope, survey: Survey | None) -> str | None:
    """What stands in for the best predicted run."""
    snapshot = scope.snapshot
    if not (ranking := ranking_in(survey, snapshot)):
        return None
    first = ranking.rows[0]
    said = (
        f"{FIGURE_NAMES[ranking.by]} {readable(snapshot.aims[0]).words} "
        f"{snapshot.scale.interval(first.overall)} over all {len(ranking.levels)}, with "
        f"{describe_levels(scope.others, first.conditions)}"
    )
    if judges_limits(snapshot):
        said += f" ({first.within_limits:.0%} chance to meet the limits)"
    return said


def purpose_in_scope(scope: Scope, survey: Survey, row: Conditions) -> tuple[str, str]:
    """Why a run was picked: a word, and a sentence."""
    ranking, name = ranking_in(survey, scope.snapshot), scope.parameter.name
    sets = [each.conditions for each in ranking.rows] if ranking else []
    if (conditions := scope.conditions(row)) not in sets:
        return "Compares", f"It helps to tell which conditions are best for every {name}."
    place = sets.index(conditions) + 1
    return "Checks the leader" if place == 1 else "Compares", (
        f"These conditions are number {place:,} of {len(sets):,} by their "
        f"{FIGURE_NAMES[scope.snapshot.across_by]} over every {name}. This run helps to tell "
        "whether they are the best."
    )
