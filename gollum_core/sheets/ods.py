"""The sheets of an .ods workbook.

Read from its XML: calamine gives neither percentages nor merges, and the OpenDocument libraries
hold the whole tree in memory.
"""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import iterparse

from gollum_core.errors import InputError
from gollum_core.sheets.limits import check_size
from gollum_core.sheets.workbook import (
    NOT_CALCULATED,
    PASSWORD,
    Marks,
    Rows,
    Tab,
    check_xml_size,
    shown,
)

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
_ERROR = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")


@dataclass
class _Table:
    """Takes in a sheet's rows. Equal neighbours are stored once, with a count."""

    struck_styles: set[str]
    filled: dict[int, dict[int, str]] = field(default_factory=dict)
    marks: Marks = field(default_factory=Marks)
    next_row: int = 1
    width: int = 0

    def add(self, row: Element) -> None:
        numbers = range(self.next_row, self.next_row + _count(row, "rows-repeated"))
        self.next_row = numbers.stop
        cells: dict[int, str] = {}
        column, struck = 1, False
        for cell in row:
            after = column + _count(cell, "columns-repeated")
            if cell.tag == _TABLE + "table-cell" and (text := _text(cell)):
                self.width = max(self.width, after - 1)
                check_size(len(self.filled) + len(numbers), self.width)
                cells |= dict.fromkeys(range(column, after), text)
                struck |= cell.get(_TABLE + "style-name") in self.struck_styles
                down = _count(cell, "rows-spanned")
                if down > 1 and _count(cell, "columns-spanned") == 1:
                    self.marks.merges.append((column, numbers[0], numbers[0] + down - 1))
            column = after
        if cells:
            self.filled |= dict.fromkeys(numbers, cells)
            if row.get(_TABLE + "visibility", "visible") != "visible":
                self.marks.hidden.update(numbers)
            if struck:
                self.marks.struck.update(numbers)

    def rows(self, marks: Marks) -> Rows:
        vars(marks).update(vars(self.marks))
        return iter(self.filled.items())


def tabs(archive: zipfile.ZipFile) -> list[Tab]:
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise InputError(PASSWORD)
    if b"spreadsheet" not in archive.read("mimetype"):
        raise InputError("This file is not a spreadsheet. Save the table as .ods, .xlsx or CSV.")
    xml = archive.read("content.xml")
    for part in xml.split(b"</table:table>"):
        check_xml_size(part, b"</table:table-row>", [b"office:value-type="])
    found = []
    hidden_styles: set[str] = set()
    table = _Table(set())
    for _, element in iterparse(io.BytesIO(xml)):
        if element.tag == _TABLE + "table-row":
            table.add(element)
            element.clear()
        elif element.tag == _TABLE + "table":
            visible = element.get(_TABLE + "style-name") not in hidden_styles
            found.append(Tab(element.get(_TABLE + "name", ""), visible, table.rows))
            table = _Table(table.struck_styles)
        elif element.tag == _STYLE + "style":
            for properties in element:
                if properties.get(_TABLE + "display") == "false":
                    hidden_styles.add(element.attrib[_STYLE + "name"])
                if properties.get(_STYLE + "text-line-through-style", "none") != "none":
                    table.struck_styles.add(element.attrib[_STYLE + "name"])
    return found


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _text(cell: Element) -> str:
    kind = "string" if cell.get(_ERROR) == "error" else cell.get(_OFFICE + "value-type")
    if kind in ("float", "currency", "percentage"):
        return shown(float(cell.attrib[_OFFICE + "value"]), "%" if kind == "percentage" else "")
    if kind == "date":
        return shown(datetime.datetime.fromisoformat(cell.attrib[_OFFICE + "date-value"]))
    if kind == "time" and (found := _DURATION.fullmatch(cell.attrib[_OFFICE + "time-value"])):
        hours, minutes, seconds = (float(found[1] + part) for part in found.groups()[1:])
        return shown(datetime.timedelta(hours=hours, minutes=minutes, seconds=seconds))
    if kind == "boolean":
        return shown(cell.get(_OFFICE + "boolean-value") == "true")
    # A comment's paragraphs lie deeper, and are left out.
    paragraphs = cell.findall(_TEXT + "p")
    if not paragraphs and kind is None and _TABLE + "formula" in cell.attrib:
        return NOT_CALCULATED
    return shown(" ".join("".join(_pieces(paragraph)) for paragraph in paragraphs))


def _pieces(element: Element) -> Iterator[str]:
    spacing = element.tag in (_TEXT + "s", _TEXT + "tab", _TEXT + "line-break")
    yield " " if spacing else element.text or ""
    for child in element:
        yield from _pieces(child)
        yield child.tail or ""
