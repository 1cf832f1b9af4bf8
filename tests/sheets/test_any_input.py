"""Seeded properties: a table comes back as written, and any bytes give a table or a message."""

import io
import random
import zipfile

import pytest
from conftest import SAMPLES, SMALL

from gollum_core import InputError
from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.reports.export import understood_table
from gollum_core.campaign.reports.summary import summary_lines
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.sheets.read import read_sheet
from gollum_core.sheets.table import tidy
from gollum_core.sheets.write import to_csv_file, to_excel

PIECES = [
    *"=+-@'\",;%<>&#{}\\/:()[]*_ °µα≥−中",
    *["SUM(A1)", "78 °C", "[C@H](C)O", "<b>", "</s>", "None", "NA", "007", "1e5", "TRUE", "x"],
    *["1,4-dioxane", "_x0041_", "_x005F_", "&amp;", "#N/A", "2020-05-04", "Total", "n.d."],
]


def any_text(generator):
    return tidy("".join(generator.choices(PIECES, k=generator.randint(1, 4))))


def any_table(generator):
    rows = generator.randint(1, 8)
    table = {"run_id": list(range(1, rows + 1))}
    for _ in range(generator.randint(1, 5)):
        texts = [any_text(generator) or None for _ in range(rows)]
        numbers = [generator.uniform(-1, 1) * 10 ** generator.randint(-9, 9) for _ in range(rows)]
        values = generator.choice([texts, [float(f"{number:.15g}") for number in numbers]])
        table[any_text(generator) + "h"] = [None if generator.random() < 0.1 else v for v in values]
    return table | {"yield": [generator.randint(0, 100) for _ in range(rows)]}


@pytest.mark.parametrize(("write", "tables"), [(to_csv_file, 2_000), (to_excel, 300)])
def test_write_then_read_gives_the_same_table(write, tables):
    for seed in range(tables):
        table = any_table(random.Random(seed))
        sheet = read_sheet(write(table))
        assert {header: sheet.column(header) for header in sheet.headers} == {
            header: [
                v if isinstance(v, str) else "" if v is None else write_number(v) for v in values
            ]
            for header, values in table.items()
        }, seed


def outcome(data):
    try:
        state = start_campaign(read_sheet(data), "test")
        summary_lines(state)
        to_excel(understood_table(state))
        snapshot_of(state).space.sample(5, 0)
    except InputError:
        return "refused"
    return "read"


def mangled(data, generator, alphabet=bytes(range(256))):
    data = bytearray(data)
    for _ in range(generator.randint(1, 8)):
        place = generator.randrange(len(data))
        data[place : place + generator.choice([0, 1, 1])] = [generator.choice(alphabet)]
    return bytes(data)


def with_mangled_member(data, generator):
    out, source = io.BytesIO(), zipfile.ZipFile(io.BytesIO(data))
    chosen = generator.choice([n for n in source.namelist() if "sheet2" in n or "content" in n])
    with zipfile.ZipFile(out, "w") as archive:
        for name in source.namelist():
            member = bytearray(source.read(name))
            digits = [place for place, byte in enumerate(member) if chr(byte).isdigit()]
            for place in generator.sample(digits, 5) if name == chosen else ():
                member[place : place + 1] = generator.choice([b"0", b"7", b"-", b"99999999", b"e9"])
            archive.writestr(name, bytes(member))
    return out.getvalue()


def random_cells(generator):
    names = ["ligand", "temp", "time (h)", "time (min)", "smiles", "yield", "ee", "er", "x", ""]
    cells = [
        *PIECES,
        *"0123",
        "",
        "",
        "-1",
        "0.5",
        "0:0",
        "9:1",
        "1e99",
        "5 min",
        "2 h",
        "3 K",
        "rt",
    ]
    headers = generator.sample(names, generator.randint(1, 6))
    pools = [generator.sample(cells, generator.randint(1, 4)) for _ in headers]
    rows = [map(generator.choice, pools) for _ in range(generator.randint(0, 12))]
    return "\n".join(map("\t".join, [headers, *rows])).encode()


def sample(kind):
    return (SAMPLES / f"screen.{kind}").read_bytes()


MAKERS = {
    "bytes": (
        300,
        lambda g: g.choice([b"", b"a,b\n", b"\xff\xfe"]) + g.randbytes(g.randint(0, 60)),
    ),
    "csv": (400, lambda g: mangled(SMALL.encode(), g, b',;\t\n"{}.-0e \xb0')),
    "cells": (1_000, random_cells),
    **{kind: (150, lambda g, k=kind: mangled(sample(k), g)) for kind in ("xls", "xlsx", "ods")},
    "xlsx cells": (100, lambda g: with_mangled_member(sample("xlsx"), g)),
    "ods cells": (100, lambda g: with_mangled_member(sample("ods"), g)),
}


@pytest.mark.parametrize(("count", "make"), MAKERS.values(), ids=MAKERS)
def test_any_bytes_give_a_table_or_a_plain_message(count, make):
    assert {outcome(make(random.Random(seed))) for seed in range(count)} == {"read", "refused"}
