import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from conftest import ROOT, SAMPLES, SMALL, campaign_from
from coupling import replace_drafts

from gollum_core import Campaign, GollumError, InputError, ModelError
from gollum_core.campaign.edits.bench.runs import record_results
from gollum_core.campaign.edits.parameters import set_settings
from gollum_core.campaign.edits.setup import rename, set_advanced, set_template
from gollum_core.campaign.history.events import last_undoable, logged, undo
from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.records.setup import Formula, MarkedRange, Span
from gollum_core.campaign.snapshot.snapshot import Pick, snapshot_of
from gollum_core.campaign.state import Measurement, Prediction
from gollum_core.campaign.storage import store
from gollum_core.campaign.storage.folder import Shelf
from gollum_core.campaign.storage.schema import FORMAT_VERSION


@pytest.fixture
def path(tmp_path):
    store.save(tmp_path / "a.gollum", campaign_from(SMALL))
    return tmp_path / "a.gollum"


def taught(state):
    """The results that each background gives the model of the main goal."""
    lessons = snapshot_of(state).memory.lessons
    return {lesson.source: sorted(lesson.screen.values) for lesson in lessons}


def test_every_change_is_saved_and_logged(path):
    def change(state):
        state = replace_drafts(
            state, [Pick(("L1", "DBU", "60"), {"yield": Prediction(1 / 3, 0, 1)})]
        )
        state = set_settings(set_template(state, "α {ligand}"), "temp", "60 70")
        return record_results(state, "yield", {7: ">99"})

    changed = store.update(path, change, "Changed")
    assert store.load(path) == changed
    assert [event.text for event in changed.events] == ["Changed"]
    assert snapshot_of(store.load(path)).digest == snapshot_of(changed).digest


def test_a_refused_change_alters_nothing(path):
    before = path.read_bytes()
    with pytest.raises(InputError):
        store.update(path, lambda state: record_results(state, "yield", {1: "5", 2: "x"}), "Typed")
    assert path.read_bytes() == before


def test_changes_from_several_tabs_all_count(path):
    def enter(run):
        store.update(path, partial(record_results, result="yield", typed={run: str(run)}), "Typed")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(enter, range(1, 7)))
    assert store.load(path).values() == [1, 2, 3, 4, 5, 6]


def test_a_newer_or_foreign_file_is_refused_and_left_untouched(path, tmp_path):
    with closing(sqlite3.connect(path)) as db:
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(SMALL)
    for file, message in ((path, "newer GOLLuM Lab"), (sheet, "not a campaign file")):
        before = file.read_bytes()
        with pytest.raises(InputError, match=message):
            Campaign.open(file)
        with pytest.raises(InputError, match=message):
            store.save(file, campaign_from(SMALL))
        assert file.read_bytes() == before


def test_the_shelf_lists_by_name_and_a_name_is_only_a_name(tmp_path):
    shelf = Shelf(tmp_path / "deep" / "shelf")
    state = rename(campaign_from(SMALL), "../../x")
    ids = [shelf.add(state), shelf.add(state)]
    (shelf.folder / "broken.gollum").write_text("nonsense " * 50)
    names = {entry.id: entry.problem or entry.name for entry in shelf.entries()}
    assert [names[each] for each in ids] == ["../../x", "../../x (2)"]
    assert "damaged" in names["broken"]
    assert {file.parent for file in tmp_path.rglob("*.gollum")} == {shelf.folder}
    with pytest.raises(InputError):
        shelf.path("../x")


def test_a_file_of_format_1_opens_whole(tmp_path):
    state = store.load(shutil.copy(ROOT / "tests" / "samples" / "format-1.gollum", tmp_path / "a"))
    setup = state.setup
    assert (setup.name, setup.goal, setup.seed) == ("Sample", Goal("impurity", "min"), 3)
    assert (setup.template, setup.blank_rows) == ("Coupling:\n{ligand} at {temp} °C", "running")
    assert [(c.name, c.role, c.follows, c.constant, c.settings) for c in setup.columns] == [
        ("ligand", "parameter", None, None, None),
        ("ligand_smiles", "structure", "ligand", None, None),
        ("temp", "parameter", None, None, (60, 70, 80)),
        ("solvent", "ignored", None, "THF", None),
        ("impurity", "result", None, None, None),
    ]
    assert [state.status(run) for run in state.runs] == [
        *("done", "lost", "running"),
        *("done", "running", "replaced", "draft"),
    ]
    run = state.runs[3]
    assert (run.stage, run.plate, run.well, run.cells["temp"]) == ("closed", 1, 1, "70")
    assert run.results == {"impurity": Measurement("<0,5", 0.5)}
    assert run.predictions == {"impurity": Prediction(2, 1, 3)}
    assert [event.text for event in state.events] == ["Started from a sheet"]
    assert snapshot_of(state).space.count() == 1


def test_a_change_makes_format_1_into_the_present_one_and_loses_nothing(tmp_path):
    samples = ROOT / "tests" / "samples"
    old, new = (Path(shutil.copy(samples / f"format-{n}.gollum", tmp_path)) for n in (1, 2))
    before = store.load(old)
    assert old.read_bytes() == (samples / old.name).read_bytes()
    assert (before.setup.acquisition, before.setup.adapted_share) == ("logei", 0.25)
    chosen = {
        "method": "paper",
        "acquisition": "ucb",
        "adapted_share": 0.5,
        "adapted_place": "bottom",
    }
    store.update(old, lambda state: set_advanced(state, **chosen), "Changed the method")
    for file in (old, new):
        state = store.load(file)
        assert (state.setup, state.runs) == (replace(before.setup, **chosen), before.runs)
        assert state.events[:-1] == before.events
    with closing(sqlite3.connect(old)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)
    assert undo(store.load(old), 1).setup == before.setup


def test_a_setting_of_a_column_that_format_1_lacked_can_be_undone():
    state = store.from_bytes((SAMPLES / "format-1.gollum").read_bytes(), "sample")
    after = logged(state.with_column("ligand", withdrawn=("L1",)), "Withdrew", state)
    assert undo(after, 1).setup == state.setup


def test_a_number_stored_under_an_earlier_rule_stays(tmp_path):
    path = shutil.copy(SAMPLES / "format-2.gollum", tmp_path / "a.gollum")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE measurements SET typed = 'n.r.', value = 0 WHERE run = 1")
    state = store.update(Path(path), lambda state: record_results(state, "impurity", {5: "3"}), "")
    assert state.values() == store.load(Path(path)).values() == [0, 0.5, 3]


def test_a_file_of_format_3_opens_whole(tmp_path):
    state = store.from_bytes((SAMPLES / "format-3.gollum").read_bytes(), "sample")
    ligand, temp, hours, minutes, ee = state.setup.columns
    assert (ligand.aliases, ligand.kept_apart) == ({"xphos": "XPhos"}, (("RuPhos", "ruphos"),))
    assert (temp.numbers, temp.numeric, hours.unit) == ({"rt": 22}, True, "h")
    assert minutes.formula == Formula(("time (h)",), 60)
    assert (ee.readings, ee.nd_is_zero, ee.either_sign) == ({"rac": 0}, False, True)
    assert state.values() == [97, 60, 0, 12, 80]
    assert (ligand.smiles, ligand.prices) == ({"PMe3": "CP(C)C"}, {"PMe3": 2.5})
    setup = state.setup
    assert [rule.describe() for rule in setup.rules()] == [
        "No ligand PMe3 with temp 80 or above",
        "temp + time (h) is at most 90",
    ]
    assert setup.describe_goals() == "Maximising “ee” and minimising “reagent cost”, with ee ≥ 50"
    assert (setup.plate.holds, setup.plate.control, setup.plate.controls) == ({"temp": None}, 1, 2)
    assert (setup.millimoles, setup.reagents[0].stocks) == (0.1, {"PMe3": 1})
    assert taught(state) == {"background: earlier": [20, 70]}
    assert snapshot_of(state).space.choices[0] == ("PMe3", "RuPhos", "XPhos")
    assert (state.runs[3].excluded, state.runs[5].pinned, state.runs[5].per_row) == (True, True, 6)
    assert state.events[-1].text == "Undid: Renamed"
    assert undo(state, last_undoable(state)).values() == [97, 60, 0, 12]


def test_a_file_of_format_4_opens_whole():
    state = store.from_bytes((SAMPLES / "format-4.gollum").read_bytes(), "sample")
    setup, started = state.setup, state.runs[-1]
    assert [(c.name, c.role, c.kind, c.doubt) for c in setup.columns] == [
        ("entry", "ignored", "identifier", None),
        ("salt", "parameter", "varies", None),
        ("water", "parameter", "varies", None),
        ("bake", "ignored", "chosen", None),
        ("Gloss", "result", "measured", "set or measured"),
        ("Haze", "result", "measured", None),
    ]
    assert (setup.goal, setup.column("bake").former.role) == (Goal("Haze", "min"), "parameter")
    assert (setup.marked_rows, setup.answers) == ({3: "hidden"}, {"hidden rows": "exclude"})
    assert [rule.describe() for rule in setup.rules()] == ["At most 1 of salt, water"]
    assert (setup.millimoles, started.doses["ArBr"].amount) == (0.5, 20)
    assert (state.values(), state.status(started)) == ([4.31, 2.77, 6.18, 11.4, 3.05, 1.5], "done")
    assert undo(state, last_undoable(state)).values()[-1] == 15


def test_format_4_keeps_its_doses_and_spellings_and_can_be_undone_once_it_is_saved_anew(tmp_path):
    path = Path(shutil.copy(SAMPLES / "format-4-dosed.gollum", tmp_path))
    store.update(path, lambda state: rename(state, "Renamed"), "Renamed")
    campaign = Campaign.open(path)
    doses = [run.doses["base"] for run in campaign.state.runs[-2:]]
    assert [(dose.level, dose.amount) for dose in doses] == [
        ("DBU", 15.22),
        ("triethylamine", None),
    ]
    assert campaign.state.parameter("base").levels == ("DBU", "Et3N", "K2CO3", "triethylamine")
    assert [campaign.undo() for _ in range(7)][-1] == "plan"
    assert (campaign.state.setup.reagents, campaign.state.setup.plate.size) == ((), 8)


def test_a_file_of_format_5_opens_whole():
    state = store.from_bytes((SAMPLES / "format-5.gollum").read_bytes(), "sample")
    plan, vial, dose = state.setup.plate, state.setup.vial, state.runs[-1].doses["catalyst"]
    assert (plan.zones.parameter, plan.zones.levels) == ("base", ("KF", "K3PO4"))
    assert (plan.most_wells, plan.scarce) == ({"catalyst": 3}, {"catalyst": {"Pd(PPh3)4": 1}})
    assert (plan.sealed, vial.molarity, vial.solvents[0].name) == (True, 0.2, "solvent")
    assert state.substance("base", "K3PO4").name == "K3PO4·H2O"
    assert state.substance("base", "KF").molar_mass == 145
    assert (dose.unit, dose.basis.stock.origin) == ("µL", "proposed")
    assert dose.amount * dose.basis.stock.molarity / 1000 == pytest.approx(0.05 * 0.01)
    assert undo(state, last_undoable(state)).with_status("running") == []


def test_format_5_keeps_its_backgrounds_and_can_be_undone_once_it_is_saved_anew(tmp_path):
    path = Path(shutil.copy(SAMPLES / "format-5-background.gollum", tmp_path))
    both = {"background: bromide": [5, 20, 70, 85], "background: chloride": [10, 40, 75]}
    before = store.load(path)
    assert taught(before) == both
    (impurity,) = snapshot_of(before).others[0].memory.lessons
    assert (sorted(impurity.screen.values), set(impurity.places)) == ([1, 2, 6], {0, 1})
    store.update(path, lambda state: rename(state, "Renamed"), "Renamed")
    campaign = Campaign.open(path)
    assert snapshot_of(campaign.state).digest == snapshot_of(before).digest
    campaign.undo()
    assert campaign.undo() == "Renamed ligand to phosphine"
    assert taught(campaign.state) == both
    assert [list(each.cells) for each in campaign.state.setup.background] == [
        ["ligand", "temp (°C)"],
        ["ligand"],
    ]
    assert campaign.undo() == "Added “chloride” as background"
    assert list(taught(campaign.state)) == ["background: bromide"]
    campaign.save(path)


def test_undoing_a_renaming_from_format_5_does_not_drop_later_marks():
    campaign = Campaign.open(SAMPLES / "format-5-background.gollum")
    renaming = last_undoable(campaign.state)
    campaign.expect("phosphine", "SPhos", "good")
    with pytest.raises(InputError, match="a later change builds on it"):
        undo(campaign.state, renaming)
    campaign.undo()
    assert undo(campaign.state, renaming).setup.named("parameter") == ["ligand", "temp (°C)"]


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("1", "a5ac94e7579a6cc2"),
        ("2", "4a46afc9ac609380"),
        ("4", "271f5c54ca746740"),
        ("4-dosed", "e17c0ce9aa447a19"),
        ("5", "5b91dec8a670850d"),
    ],
)
def test_a_campaign_without_a_background_has_the_digest_that_0_6_0_gave_it(name, digest):
    assert snapshot_of(store.load(SAMPLES / f"format-{name}.gollum")).digest.startswith(digest)


def test_a_campaign_of_format_6_has_the_digest_that_0_7_0_gave_it():
    assert snapshot_of(store.load(SAMPLES / "format-6.gollum")).digest.startswith("c8fed1df2a2148")


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.gollum")), ids=lambda path: path.stem)
def test_a_change_brings_any_format_to_the_present_one_and_loses_nothing(sample, tmp_path):
    path = Path(shutil.copy(sample, tmp_path))
    before = store.load(path)
    store.update(path, lambda state: rename(state, "Another name"), "Renamed")
    after = store.load(path)
    assert (after.setup, after.runs) == (replace(before.setup, name="Another name"), before.runs)
    assert after.events[:-1] == before.events
    assert taught(after) == taught(before)
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)


def test_a_file_of_format_6_opens_whole():
    state = store.load(SAMPLES / "format-6.gollum")
    setup = state.setup
    assert state.parameter("ligand").expected == {"SPhos": 1, "PPh3": -1}
    assert setup.column("temp (°C)").marked_ranges == (MarkedRange(70, None, "good"),)
    assert (setup.across, setup.across_by) == ("substrate", "worst")
    assert (setup.remembers, setup.forgotten) == (False, ("background: switched off",))
    earlier, _ = setup.background
    assert (earlier.splits, earlier.units) == (("aryl halide",), {"Yield (%)": "%"})
    assert taught(state) == {"background: earlier": [3, 8, 35, 41, 60, 77]}
    assert undo(state, last_undoable(state)).setup.remembers


def test_a_file_of_format_7_opens_whole():
    campaign = Campaign.open(SAMPLES / "format-7.gollum")
    setup = campaign.state.setup
    temp, conc, time = map(setup.column, ("temp (°C)", "conc (M)", "time (h)"))
    assert (temp.span, temp.step, temp.settings) == (Span(40, 100, 5), 5, (40, 70, 100))
    assert (conc.span, time.former.span) == (Span(0.001, 10, 0.001, 2), Span(1, 24, 0.1))
    assert (temp.tolerance, conc.in_window) == (2, False)
    assert (setup.threshold.describe(), setup.window_probability) == ("yield ≥ 75", 0.8)
    assert campaign.state.values() == [81, 12, 55]
    assert [campaign.undo() for _ in range(4)][-1] == "Changed the range of temp (°C)"
    assert campaign.state.parameter("temp (°C)").choices == ("40", "70", "100")
    assert campaign.state.parameter("time (h)").span == Span(1, 24, 0.1)


def test_undoing_an_earlier_renaming_does_not_drop_a_later_range():
    campaign = Campaign.from_levels({"t": [1, 2]}, {"yield": "max"})
    campaign.rename("t", "time")
    campaign.set_range("time")
    with pytest.raises(InputError, match="a later change builds on it"):
        undo(campaign.state, 1)


def test_a_change_of_role_from_format_4_can_be_undone_after_a_renaming():
    campaign = Campaign.open(SAMPLES / "format-4.gollum")
    events = enumerate(campaign.state.events)
    place = next(place for place, event in events if '"former"' in (event.changes or ""))
    campaign.rename("salt", "brine")
    assert undo(campaign.state, place).setup.column("bake").role == "parameter"


def test_a_downloaded_campaign_gives_a_colleague_the_same_state_and_suggestions(example, tmp_path):
    mine = Campaign(example)
    mine.record(mine.suggest(3).assign(**{"yield": [">90", "lost", ""]}))
    shelf = Shelf(tmp_path)
    path = shelf.path(shelf.add(store.from_bytes(store.to_bytes(mine.state), "sent"), "Opened"))
    theirs = Campaign.open(path)
    assert replace(theirs.state, events=theirs.state.events[:-1]) == mine.state
    assert theirs.suggest(4).equals(mine.suggest(4))


def test_a_damaged_file_opens_as_it_was_or_not_at_all(tmp_path):
    whole = (SAMPLES / "format-3.gollum").read_bytes()
    state, generator, refused = store.from_bytes(whole, "a"), random.Random(0), 0
    used = [place for place, byte in enumerate(whole) if byte]
    for trial in range(400):
        data = bytearray(whole if trial % 10 else whole[: generator.randrange(1, len(whole))])
        data[min(generator.choice(used), len(data) - 1)] ^= 1 << generator.randrange(8)
        (path := tmp_path / "a.gollum").write_bytes(data)
        for read in (partial(store.load, path), partial(store.from_bytes, bytes(data), "a")):
            try:
                assert read() == state
            except GollumError:
                refused += 1
        assert path.read_bytes() == data
    assert refused > 400


@pytest.mark.parametrize(
    "program",
    [
        "CREATE TRIGGER t AFTER INSERT ON events BEGIN DELETE FROM measurements; END",
        "DROP TABLE runs; CREATE VIEW runs AS"
        " WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id FROM n",
    ],
)
def test_no_program_in_a_file_is_run(path, program):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(program)
    with pytest.raises(InputError, match="damaged"):
        store.update(path, lambda state: rename(state, "other"), "Renamed")


@pytest.mark.parametrize("model", ["someone/their-model", "//host/share"])
def test_no_model_is_fetched_on_a_files_word(model, tmp_path, monkeypatch):
    asked = []

    def fetch(model, progress):
        asked.append(model)
        raise ModelError("offline")

    monkeypatch.setattr("gollum_core.engine.encoding.encoder.fetch", fetch)
    store.save(path := tmp_path / "a.gollum", campaign_from(SMALL).with_setup(model=model))
    campaign = Campaign.open(path)
    for call in (campaign.suggest, partial(campaign.predict, campaign.runs)):
        with pytest.raises(ModelError, match="If you trust it"):
            call()
    assert asked == []
    with pytest.raises(ModelError, match="offline"):
        Campaign.open(path, model=model).suggest()
    assert asked == [model]


def test_saving_does_not_write_over_what_was_entered_since_opening(path):
    campaign = Campaign.open(path)
    campaign.save(path)
    store.update(path, partial(record_results, result="yield", typed={1: "88"}), "Typed")
    with pytest.raises(InputError, match="changed meanwhile"):
        campaign.save(path)
    assert store.load(path).values()[0] == 88


@pytest.mark.parametrize("model", ["~nobody-here/t5", "org/t5--base", "org/t5.", "x" * 300])
def test_a_mistyped_model_is_a_message(model):
    with pytest.raises(ModelError, match="neither a folder nor"):
        Campaign(campaign_from(SMALL).with_setup(model=model), model_approved=False).suggest()


def test_deleting_can_be_undone_and_only_a_deleted_campaign_is_erased(tmp_path):
    shelf = Shelf(tmp_path)
    one = shelf.add(campaign_from(SMALL))
    before = store.load(shelf.path(one))
    shelf.set_deleted(one, True)
    assert [entry.deleted for entry in shelf.entries()] == [True]
    shelf.set_deleted(one, False)
    assert replace(store.load(shelf.path(one)), events=before.events) == before
    with pytest.raises(InputError, match="is kept"):
        shelf.erase(one)
    shelf.set_deleted(one, True)
    shelf.erase(one)
    assert list(tmp_path.iterdir()) == []
