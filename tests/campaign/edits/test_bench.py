"""Drafts on their way to the bench, and what is shown of runs after a fit."""

import pytest
from conftest import SMALL, campaign_from
from engine.acquisition.test_plates import fitted, wells
from viewing import view_of

from gollum_core import Campaign, InputError
from gollum_core.campaign.edits import example, goals, rules
from gollum_core.campaign.edits.bench import plates, runs
from gollum_core.campaign.edits.bench.ruled_out import (
    empty_ruled_out,
    replaced_by_a_fit,
    start_drafts,
    why_ruled_out,
)
from gollum_core.campaign.edits.bench.runs import withdrawable
from gollum_core.campaign.edits.parameters import add_levels, set_available, set_given
from gollum_core.campaign.levels.parameters import conditions_of
from gollum_core.campaign.records.plans import Clause, Exclusion, Limit
from gollum_core.campaign.results.result_range import scale_of
from gollum_core.campaign.snapshot.replicates import closest_to_goal
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.engine.methods.base import Features
from gollum_core.engine.tasks.engine import Engine
from gollum_core.figures.report import report_page
from gollum_core.insight.map.markers import markers
from gollum_core.insight.predictions_table import predictions_table
from gollum_core.insight.wording import describe_point
from gollum_core.jobs.study import further_runs
from gollum_core.utils.progress import silent


def ids(state, *statuses):
    return [run.id for run in state.with_status(*statuses)]


def started(state, size):
    state = fitted(state, size)
    return start_drafts(state, ids(state, "draft"), ())


def point_of(state, run):
    (point,) = markers([conditions_of(run.cells, snapshot_of(state).parameters)], state)
    return point


@pytest.mark.parametrize(("taken", "stays", "next_plate"), [(2, 1, 2), (1, 2, 3)])
def test_a_plate_goes_back_alone_and_the_other_keeps_its_wells(taken, stays, next_plate):
    state = started(started(campaign_from(SMALL), 2), 2)
    on_bench = withdrawable(state)
    assert [(plate, len(own)) for plate, own in on_bench.items()] == [(2, 2), (1, 2)]
    after = fitted(runs.withdraw_runs(state, on_bench[taken]), 2)
    assert after.with_status("running") == [run for run in state.runs if run.plate == stays]
    assert {run.plate for run in after.with_status("draft")} == {next_plate}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda s: set_available(s, "base", "DBU", False), "base DBU is withdrawn"),
        (lambda s: set_given(s, "base", "K2CO3"), "base is given as K2CO3"),
        (
            lambda s: rules.add_rule(s, Exclusion((Clause("base", ("DBU",)),))),
            "against the rule “No base DBU”",
        ),
    ],
)
def test_drafts_that_are_ruled_out_start_only_once_confirmed(change, reason):
    state = fitted(add_levels(campaign_from(SMALL), "temp", {"100": ""}), 9)
    assert why_ruled_out(state) == {}
    drafts = ids(state, "draft")
    with_dbu = [run.id for run in state.with_status("draft") if run.cells["base"] == "DBU"]
    state = change(state)
    assert why_ruled_out(state) == dict.fromkeys(with_dbu, reason)
    with pytest.raises(InputError, match=f"No run was started.*{reason}"):
        start_drafts(state, drafts, with_dbu[1:])
    assert ids(start_drafts(state, drafts, with_dbu), "running") == drafts

    refilled = wells(fitted(empty_ruled_out(state)))
    assert {run.cells["base"] for run in refilled.values()} == {"K2CO3"}
    assert all(refilled[w].id == r.id for w, r in wells(state).items() if r.id not in with_dbu)


def test_a_pinned_draft_is_not_among_those_that_a_fit_replaces():
    state = fitted(campaign_from(SMALL), 3)
    pinned, *others = state.with_status("draft")
    state = plates.set_pinned(state, pinned.id, True)
    assert replaced_by_a_fit(state) == others
    withdrawn = set_available(state, "ligand", pinned.cells["ligand"], False)
    assert len(replaced_by_a_fit(withdrawn)) == 3


def limited(limit, *rows):
    lines = (f"L{number},{row}" for number, row in enumerate(rows, start=1))
    state = campaign_from("\n".join([f"ligand,yield,{limit.result}", *lines]), result="yield")
    return goals.set_limit(state, limit)


def test_where_no_run_meets_a_limit_the_closest_are_repeated():
    state = limited(Limit("ee", 95), "0,", "0,", "70,93", "82,91", "88,40", "3,94")
    batch = Campaign(state).suggest(2, replicates=2)
    assert sorted(batch["ligand"]) == ["L3", "L4"]


@pytest.mark.parametrize(
    ("limit", "rows", "order"),
    [
        (Limit("ee", 95), ("90,94", "40,96", "60,99", "95,"), "3214"),
        (Limit("impurity", None, 2), ("0,0", "80,2.5", "85,9", "30,1"), "4231"),
    ],
)
def test_runs_within_the_limits_lead_unless_they_gave_nothing(limit, rows, order):
    ranked = closest_to_goal(snapshot_of(limited(limit, *rows)))
    assert ranked == [(f"L{number}",) for number in order]


def test_the_example_reveals_an_added_run_and_a_repeat():
    state, sheet = example.example_campaign(), example.published()
    published = dict(zip(sheet.row_numbers, sheet.column("yield"), strict=True))
    rows = [state.with_status("candidate")[5], state.with_status("done")[0]]
    for row in rows:
        state = plates.add_own(state, row.cells)
    state = add_levels(state, "base", {"DBU": ""})
    state = plates.add_own(state, {**rows[0].cells, "base": "DBU"})
    revealed = example.reveal(state)
    typed = [revealed.measurement(run).typed for run in revealed.bench()]
    assert typed == [*(published[row.sheet_row] for row in rows), ""]
    assert example.unpublished(revealed) == [revealed.bench()[-1].id]


@pytest.mark.parametrize("method", ["gollum", "descriptors"])
def test_a_lost_run_is_listed_as_lost(method):
    state = started(campaign_from(SMALL).with_setup(method=method), 2)
    lost = state.bench()[0]
    state = runs.record_results(state, "yield", {lost.id: "lost"})
    assert point_of(state, lost).kind == "lost"
    table = predictions_table(state, view_of(state))
    assert table["runs"][table["state"].index("lost")] == str(lost.id)
    again = plates.add_own(state, lost.cells)
    point = point_of(again, lost)
    said = describe_point(point, again, snapshot_of(again), view_of(again))
    assert point.kind == "suggested"
    assert f"Run {lost.id} was lost." in said


def test_a_lost_run_stays_on_the_map_without_a_second_fit(monkeypatch):
    state, engine = campaign_from(SMALL + "L1,DBU,60,spilled\n"), Engine()
    snapshot = snapshot_of(state)
    engine.suggest(snapshot, plates.request_for(state, 2), silent)
    monkeypatch.delattr(Features, "fit")
    space, _ = engine.survey(snapshot, further_runs(state), None, silent)
    assert ("L1", "DBU", "60") in space.points


def test_after_an_update_the_older_prediction_is_labelled_everywhere():
    state = started(campaign_from(SMALL), 3)
    *made, waiting = state.bench()
    before = view_of(state)
    assert "when suggested" not in report_page(state, before).split("<body")[1]
    assert "When run" not in describe_point(
        point_of(state, waiting), state, snapshot_of(state), before
    )

    state = runs.record_results(state, "yield", {run.id: "2" for run in made})
    view, snapshot = view_of(state), snapshot_of(state)
    point, saved = point_of(state, waiting), waiting.predictions["yield"]
    latest = view.survey.forecasts["yield"].at(view.survey.places[point.conditions])
    old, new = map(snapshot.scale.interval, (saved, latest))
    assert old != new
    card = describe_point(point, state, snapshot, view)
    assert f"Predicted yield {new}" in card
    assert f"When run {waiting.id} was suggested: yield {old}." in card
    assert f"{new}; {old} when suggested" in report_page(state, view)
    table = predictions_table(state, view)
    row = table["runs"].index(str(waiting.id))
    assert table["yield_predicted"][row] == pytest.approx(latest.value, abs=0.06)
    assert table["yield_predicted_when_suggested"][row] == pytest.approx(saved.value, abs=0.06)


@pytest.mark.parametrize(
    ("header", "values", "shown"),
    [
        ("overpotential", "0.361 0.364 0.357 0.412 0.52", "0.361"),
        ("overpotential", "0.361 0.364 0.357 0.25 0.48 0.61 0.73", "0.361"),
        ("overpotential", "0.361 0.364 0.357 0.372 999", "0.361"),
        ("overpotential", "0.361", "0.361"),
        ("refractive index", "1.5912 1.5934 1.5921 1.5907 14", "1.5912"),
        ("ee", "98.2 98.6 99.1 97.9 0", "98.2"),
        ("yield", "85.34 12.5 47.12 63.9 3.01", "85"),
        ("yield", "85 86 84 83 2", "85"),
        ("yield", "0.85 0.12 0.47 0.63 0.03", "0.85"),
    ],
)
def test_close_results_read_differently_and_no_digits_are_made_up(header, values, shown):
    rows = (f"L{number},{value}" for number, value in enumerate(values.split()))
    state = campaign_from("\n".join([f"ligand,{header}", *rows]), result=header)
    assert scale_of(state).text(state.values()[0]) == shown
