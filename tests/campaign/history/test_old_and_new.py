"""The old and new values that the history shows."""

from dataclasses import replace

import msgspec
import pytest
from conftest import SAMPLES, SMALL, campaign_from
from driving import button, shows
from playwright.sync_api import expect
from test_history import did, played, suggest

from gollum_core.campaign.edits import goals, rules
from gollum_core.campaign.edits.bench import plates, runs
from gollum_core.campaign.edits.columns import set_role
from gollum_core.campaign.edits.goals import set_goal
from gollum_core.campaign.edits.parameters import add_levels, set_settings
from gollum_core.campaign.edits.setup import set_template
from gollum_core.campaign.history.events import changes_of, undo
from gollum_core.campaign.history.old_and_new import in_short, old_and_new
from gollum_core.campaign.records.plans import Clause, Exclusion, Goal, Limit
from gollum_core.campaign.state import Dose, Event, State
from gollum_core.campaign.storage import store
from gollum_core.campaign.storage.folder import Shelf

LONG = "A Suzuki coupling in a sealed vial under argon, stirred overnight, with {ligand} and {base}"


def with_run(state, **fields):
    return state.with_runs([replace(state.runs[0], **fields)])


def in_turn(*steps, sheet=SMALL):
    state = campaign_from(sheet)
    for step in steps:
        state = did(state, *step)
    return state


def dosed(state, amount):
    return with_run(state, doses={"ligand": Dose("L1", amount, "mg")})


@pytest.mark.parametrize(
    ("steps", "lines"),
    [
        ([(runs.record_results, "yield", {2: "9.5"})], ["Run 2, yield: 95 → 9.5"]),
        ([(runs.record_results, "yield", {2: ""})], ["Run 2, yield: 95 → (empty)"]),
        (
            [(lambda state: with_run(state, cells={**state.runs[0].cells, "temp": "65"}),)],
            ["Run 1, temp: 60 → 65"],
        ),
        ([(suggest, 5)], ["Runs 7, 8, 9 and 2 more: not planned → draft"]),
        ([(suggest,), (runs.start_runs, [7, 8])], ["Runs 7, 8: draft → started"]),
        ([(suggest,), (runs.record_results, "yield", {7: "3"})], ["Run 7, yield: (empty) → 3"]),
        ([(runs.set_excluded, [4], True)], ["Run 4: counted → excluded"]),
        ([(dosed, 2.2), (dosed, 2.5)], ["Run 1, amount of ligand: 2.2 mg → 2.5 mg"]),
        ([(set_goal, Goal("yield", "min"))], ["Goal: maximise yield → minimise yield"]),
        (
            [(goals.set_limit, Limit("yield", 50, 90)), (goals.set_limit, Limit("yield", 60, 90))],
            ["Lower limit of yield: 50 → 60"],
        ),
        ([(set_role, "temp", "ignored")], ["temp, role: parameter → ignored"]),
        (
            [(set_settings, "temp", "40; 60"), (set_settings, "temp", "40; 70")],
            ["temp, values to suggest from: 40; 60 → 40; 70"],
        ),
        (
            [(rules.add_rule, Exclusion((Clause("ligand", ("L1",)), Clause("temp", (), 80))))],
            ["Rules: added No ligand L1 with temp 80 or above"],
        ),
        ([(lambda state: plates.set_plan(state, size=24),)], ["Wells of a plate: 8 → 24"]),
        (
            [(set_template, LONG), (set_template, f"{LONG} at {{temp}}")],
            ["Template: … {ligand} and {base} → … {ligand} and {base} at {temp}"],
        ),
        ([(State.with_answer, "hidden:3", "count")], ["Answer: (not set) → count"]),
        ([(lambda state: with_run(state.with_setup(fitted="a1"), uploaded={"yield": "1"}),)], []),
    ],
)
def test_a_change_reads_from_old_to_new(steps, lines):
    assert old_and_new(in_turn(*steps).events[-1]) == lines


def test_an_undo_reads_the_other_way():
    state = undo(in_turn((runs.record_results, "yield", {2: "9.5"})), 0)
    assert old_and_new(state.events[-1]) == ["Run 2, yield: 9.5 → 95"]


def test_a_change_to_many_runs_stays_short_and_begins_with_what_was_written_over():
    rows = (f"L{i % 50},B{i // 50},{i if i >= 1_990 else ''}" for i in range(2_000))
    typed = {run: str(run / 100) for run in (*range(1, 1_500), 2_000)}
    sheet = "\n".join(["ligand,base,yield", *rows])
    lines = old_and_new(in_turn((runs.record_results, "yield", typed), sheet=sheet).events[-1])
    assert lines[:2] == ["Run 2000, yield: 1999 → 20.0", "Run 1, yield: (empty) → 0.01"]
    assert in_short(lines) == [*lines[:5], "and 1,495 more"]


def test_unknown_fields_are_passed_over_and_nonsense_is_no_crash():
    def lines(*changes):
        return old_and_new(Event("", "", msgspec.json.encode(changes).decode()))

    unknown = [(["setup", "", "x"], 1, 2), (["column", "a", "x"], 1, 2), (["run", 1, "x"], 1, 2)]
    assert lines(*unknown, (["setup", "", "seed"], 0, 3)) == ["Seed: 0 → 3"]
    for nonsense in (1, (["setup", "", "goal"], 1, 2), (["run", 1, "stage"], [], "x")):
        assert lines(nonsense) == ["The old and new values cannot be read."]


def test_every_change_that_alters_a_campaign_has_words():
    sample = store.from_bytes((SAMPLES / "format-3.gollum").read_bytes(), "sample")
    for state in [sample, *(played(seed, 15)[-1] for seed in range(20))]:
        for event in state.events:
            lines = old_and_new(event)
            assert bool(lines) == bool(changes_of(event)), event
            assert all(": " in line for line in lines), event


def test_a_later_upload_of_the_same_row_does_not_keep_an_earlier_one_from_being_undone():
    def upload(state, typed, said):
        return with_run(runs.record_results(state, "yield", typed), uploaded=said)

    state = in_turn((upload, {2: "50"}, {"notes": "a"}), (upload, {3: "60"}, {"notes": "b"}))
    undone = undo(state, 0)
    assert (undone.values()[1:3], undone.runs[0].uploaded) == ([95, 60], {"notes": "b"})


def test_the_page_shows_the_values_as_text(page, app, folder):
    level = "<b>[C@H](C)</b> *x* :red[y]"
    state = in_turn(
        (add_levels, "ligand", {level: ""}),
        (suggest, 4),
        (runs.record_results, "yield", {run: str(run) for run in range(3, 11)}),
        (runs.record_results, "yield", {2: "9.5"}),
    )
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{app.url}/history?campaign={Shelf(folder / 'home' / 'campaigns').add(state)}")
    shows(page, f"ligand, levels: added {level}")
    correction = page.locator("[class*=st-key-event]").filter(has_text="Run 2, yield: 95 → 9.5")
    correction.get_by_role("button").click()
    expect(page.locator("[class*=st-key-event]").first).to_contain_text("Run 2, yield: 9.5 → 95")
    expect(page.get_by_text("Run 10, yield")).to_be_hidden()
    button(page, "More").click()
    shows(page, "Run 10, yield: (empty) → 10")
