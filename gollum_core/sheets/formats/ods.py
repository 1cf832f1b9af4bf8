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
from gollum_core.sheets.formats import workbook
from gollum_core.sheets.limits import check_size

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
_ERROR = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")


@dataclass
class _Fonts:
    """By style, what it says of the font, if it says anything."""

    raised: dict[str | None, bool] = field(default_factory=dict)
    struck: dict[str | None, bool] = field(default_factory=dict)

    def add(self, name: str, properties: Element) -> None:
        lines = {properties.get(f"{_STYLE}text-line-through-{each}") for each in ("style", "type")}
        if lines != {None}:
            self.struck[name] = "none" not in lines
        if position := properties.get(_STYLE + "text-position"):
            self.raised[name] = bool(re.match("super|[1-9]", position))

    def pieces(self, element: Element, around: workbook.Piece) -> Iterator[workbook.Piece]:
        style = element.get(_TEXT + "style-name")
        raised = self.raised.get(style, around.raised)
        struck = self.struck.get(style, around.struck)
        spacing = element.tag in (_TEXT + "s", _TEXT + "tab", _TEXT + "line-break")
        own = workbook.Piece(" " if spacing else element.text or "", raised, struck)
        yield own
        for child in element:
            yield from self.pieces(child, own)
            yield workbook.Piece(child.tail or "", raised, struck)

    def read(self, cell: Element) -> workbook.Cell:
        space = workbook.Piece(" ", False, self.struck.get(cell.get(_TABLE + "style-name"), False))
        if (text := _stored(cell)) is not None:
            return text, space.struck
        pieces: list[workbook.Piece] = []
        # A comment's paragraphs lie deeper, and are left out.
        for paragraph in cell.findall(_TEXT + "p"):
            pieces += [*self.pieces(paragraph, space), space]
        return workbook.formatted(pieces)


@dataclass
class _Table:
    """Takes in a sheet's rows. Equal neighbours are stored once, with a count."""

    fonts: _Fonts
    contents: list[workbook.Row | workbook.Merge] = field(default_factory=list)
    filled_rows: int = 0
    next_row: int = 1
    width: int = 0

    def add(self, row: Element) -> None:
        numbers = range(self.next_row, self.next_row + _count(row, "rows-repeated"))
        self.next_row = numbers.stop
        cells: dict[int, workbook.Cell] = {}
        column = 1
        for cell in row:
            after = column + _count(cell, "columns-repeated")
            text, struck = self.fonts.read(cell)
            if text and cell.tag == _TABLE + "table-cell":
                self.width = max(self.width, after - 1)
                check_size(self.filled_rows + len(numbers), self.width)
                cells |= dict.fromkeys(range(column, after), (text, struck))
                down = _count(cell, "rows-spanned")
                if down > 1 and _count(cell, "columns-spanned") == 1:
                    self.contents.append(workbook.Merge(column, numbers[0], numbers[0] + down - 1))
            column = after
        if cells:
            hidden = row.get(_TABLE + "visibility", "visible") != "visible"
            _, texts, mark = workbook.row_of(numbers.start, cells, hidden=hidden)
            self.contents += [workbook.Row(number, texts, mark) for number in numbers]
            self.filled_rows += len(numbers)


def tabs(archive: zipfile.ZipFile) -> list[workbook.Tab]:
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise InputError(workbook.PASSWORD)
    if b"spreadsheet" not in archive.read("mimetype"):
        raise InputError("This file is not a spreadsheet. Save the table as .ods, .xlsx or CSV.")
    xml = archive.read("content.xml")
    for part in xml.split(b"</table:table>"):
        workbook.check_xml_size(part, b"</table:table-row>", [b"office:value-type="])
    found = []
    hidden_styles: set[str] = set()
    table = _Table(_Fonts())
    for _, element in iterparse(io.BytesIO(xml)):
        if element.tag == _TABLE + "table-row":
            table.add(element)
            element.clear()
        elif element.tag == _TABLE + "table":
            visible = element.get(_TABLE + "style-name") not in hidden_styles
            found.append(
                workbook.Tab(element.get(_TABLE + "name", ""), visible, table.contents.copy)
            )
            table = _Table(table.fonts)
        elif element.tag == _STYLE + "style":
            for properties in element:
                if properties.get(_TABLE + "display") == "false":
                    hidden_styles.add(element.attrib[_STYLE + "name"])
                table.fonts.add(element.attrib[_STYLE + "name"], properties)
    return found


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _stored(cell: Element) -> str | None:
    """The value of a cell that holds no text."""
    kind = "string" if cell.get(_ERROR) == "error" else cell.get(_OFFICE + "value-type")
    if kind in ("float", "currency", "percentage"):
        return workbook.shown(
            float(cell.attrib[_OFFICE + "value"]), "%" if kind == "percentage" else ""
        )
    if kind == "date":
        return workbook.shown(datetime.datetime.fromisoformat(cell.attrib[_OFFICE + "date-value"]))
    if kind == "time" and (found := _DURATION.fullmatch(cell.attrib[_OFFICE + "time-value"])):
        hours, minutes, seconds = (float(found[1] + part) for part in found.groups()[1:])
        return workbook.shown(datetime.timedelta(hours=hours, minutes=minutes, seconds=seconds))
    if kind == "boolean":
        return workbook.shown(cell.get(_OFFICE + "boolean-value") == "true")
    if kind is None and _TABLE + "formula" in cell.attrib and cell.find(_TEXT + "p") is None:
        return workbook.NOT_CALCULATED
    return None
