import io
import re
import signal
import subprocess
import sys

import pandas as pd
import pytest
from conftest import SMALL
from driving import running_app

from gollum_core import Campaign
from gollum_core.cli.main import main


@pytest.fixture(autouse=True)
def sheet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs.csv").write_text(SMALL)


def test_prints_only_the_table_and_agrees_with_the_library(capsys, tmp_path):
    template = "Coupling at {temp} °C\n{ligand}"
    (tmp_path / "text.txt").write_text(template, encoding="utf-8-sig")
    options = "--target yield:min --parameters ligand,temp,base --template text.txt --seed 4"
    assert main(["suggest", "runs.csv", "--batch", "3", *options.split()]) == 0
    out, err = capsys.readouterr()
    printed = pd.read_csv(io.StringIO(out))
    campaign = Campaign.from_table(
        pd.read_csv("runs.csv"), {"yield": "min"}, None, template, seed=4
    )
    expected = campaign.suggest(3)
    pd.testing.assert_frame_equal(printed[list(expected)], expected, check_dtype=False, atol=0.06)
    assert "Fitting the results" in err


def test_the_method_and_the_acquisition_reach_the_engine(capsys):
    printed = set()
    for options in ("", "--method descriptors", "--method descriptors --acquisition thompson"):
        assert main(["suggest", "runs.csv", *options.split()]) == 0
        printed.add(capsys.readouterr().out)
    assert len(printed) == 3


@pytest.mark.parametrize(("name", "read"), [("out.csv", pd.read_csv), ("out.xlsx", pd.read_excel)])
def test_writes_a_file(name, read, capsys):
    assert main(["suggest", "runs.csv", "--batch", "3", "--hold", "temp", "-o", name]) == 0
    assert capsys.readouterr().out == ""
    assert (len(read(name)), read(name)["temp"].nunique()) == (3, 1)


def test_a_header_may_hold_a_comma(tmp_path, capsys):
    (tmp_path / "runs.csv").write_text(SMALL.replace("temp", '"temp, C"') + "L4,DBU,60,1\n")
    assert main(["suggest", "runs.csv", "--parameters", "temp, C, ligand"]) == 0
    assert capsys.readouterr().out.startswith('run_id,plate,well,ligand,"temp, C",yield_predicted')


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("suggest missing.csv", "missing.csv cannot be read"),
        ("suggest runs.csv --target ee", "no column “ee”"),
        ("suggest runs.csv --batch 97", "1 to 96"),
        ("suggest runs.csv --hold yield", "not a parameter"),
        ("suggest runs.csv -o ./runs.csv", "would replace your own file"),
        ("suggest runs.csv -o nowhere/out.csv", "cannot be written"),
        ("--port 70000", "Port 70000"),
    ],
)
def test_a_fault_exits_with_2_and_a_plain_message(arguments, message, capsys):
    assert main(arguments.split()) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert message in err.splitlines()[-1]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
def test_ctrl_c_stops_the_app_without_a_traceback(tmp_path):
    with running_app(tmp_path) as app:
        app.process.send_signal(signal.SIGINT)
        assert app.process.wait(60) == 0


def test_read_prints_the_table_as_understood(tmp_path, capsys):
    text = (
        "Screen\nbase;temp;yield\nCs2CO3;80,0;85,5\nCs2 CO3;60;>99\n=1+1;80;cracked\nCs2CO3;60;-\n"
    )
    (tmp_path / "runs.csv").write_text(text)
    assert main(["read", "runs.csv"]) == 0
    out = capsys.readouterr().out
    assert out == "base,temp,yield\nCs2CO3,80,85.5\nCs2CO3,60,99\n'=1+1,80,cracked\nCs2CO3,60,\n"
    assert main(["read", "runs.csv", "-o", "clean.xlsx"]) == main(["read", "clean.xlsx"]) == 0
    assert capsys.readouterr().out == out


@pytest.mark.parametrize(
    ("text", "question", "option", "numbers"),
    [
        ("yield\nA,50\nB,n.d.\nC,ND", "row 3, row 4.*--nd zero", "--nd zero", ["50", "0", "0"]),
        ("ee\nA,60\nB,-97\nC,3", "row 3.*--enantiomer", "--enantiomer either", ["60", "97", "3"]),
    ],
)
def test_an_open_question_names_the_cells_and_the_option(
    text, question, option, numbers, tmp_path, capsys
):
    (tmp_path / "runs.csv").write_text(f"ligand,{text}")
    assert main(["suggest", "runs.csv"]) == 2
    assert re.search(question, capsys.readouterr().err)
    assert main(["read", "runs.csv", *option.split()]) == 0
    assert [line.split(",")[1] for line in capsys.readouterr().out.split()[1:]] == numbers


def test_several_goals_limits_holds_and_background(tmp_path, capsys, caplog):
    header, *rows = SMALL.splitlines()
    lines = [f"{header},ee,size", *(f"{row},{90 + i},{7 * i % 5}" for i, row in enumerate(rows))]
    (tmp_path / "more.csv").write_text("\n".join(lines))
    options = (
        "--target yield --target size=3 --at-least ee=92 --hold temp=80 --given base=K2CO3 "
        "--most-levels ligand=1 --background runs.csv"
    )
    assert main(["suggest", "more.csv", *options.split()]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert printed[["temp", "base"]].to_numpy().tolist() == [[80, "K2CO3"]]
    assert printed[["yield_predicted", "size_predicted", "ee_predicted"]].notna().all(axis=None)
    assert "Maximising “yield” and aiming “size” at 3, with ee ≥ 92" in caplog.text


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("read", "ligand,yield\nXPhos,10\nSPhos,20\n"),
        ("suggest", "ligand,base,yield\nXPhos,KF,10\nSPhos,DBU,20\n"),
    ],
    ids=["read", "suggest"],
)
def test_a_command_does_without_pandas(tmp_path, command, text):
    (sheet := tmp_path / "runs.csv").write_text(text)
    program = (
        "import sys; from gollum_core.cli.main import main; "
        "sys.exit(main(sys.argv[1:]) or 'pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, command, sheet]).returncode == 0
