"""A table as a Word file, ruled as journals have it: above, below, and under the headers.

It is a few lines of WordprocessingML (ECMA-376, part 1, section 17), and so needs no library.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from xml.sax.saxutils import escape

Columns = Mapping[str, Sequence[str]]

_UPRIGHT, _ACROSS = 105, 165
"""The characters that fit across a page of A4, upright and on its side."""
_LONGEST, _PADDING = 24, 3
_SHORT_SIDE, _LONG_SIDE, _MARGIN = 11_906, 16_838, 1_134
"""In twentieths of a point."""
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SCHEMAS = "http://schemas.openxmlformats.org"
_TYPES = (
    f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.'
    'relationships+xml"/><Override PartName="/word/document.xml" ContentType="application/'
    'vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>'
)
_RELATIONSHIPS = (
    f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships"><Relationship Id="rId1" '
    f'Type="{_SCHEMAS}/officeDocument/2006/relationships/officeDocument" '
    'Target="word/document.xml"/></Relationships>'
)


def _width(header: str, cells: Sequence[str]) -> int:
    """In characters. A header wraps between its words, and a long cell anywhere."""
    return min(_LONGEST, max(map(len, [*header.split(), *cells]), default=0)) + _PADDING


def in_parts(columns: Columns, page: int) -> Iterator[Columns]:
    """Tables that are at most `page` characters wide, each with the first column."""
    first, *others = columns
    part, used = [first], _width(first, columns[first])
    for header in others:
        if used + (width := _width(header, columns[header])) > page:
            yield {each: columns[each] for each in part}
            part, used = [first], _width(first, columns[first])
        part.append(header)
        used += width
    yield {each: columns[each] for each in part}


def to_word(caption: str, columns: Columns, notes: Sequence[str], bold: int | None) -> bytes:
    """The headers repeat on each page. `bold` is the place of a row to stand out."""
    is_wide = sum(map(_width, columns, columns.values())) > _UPRIGHT
    across, down = (_LONG_SIDE, _SHORT_SIDE) if is_wide else (_SHORT_SIDE, _LONG_SIDE)
    body = [_paragraph(caption, bold=True, after=120)]
    for part in in_parts(columns, _ACROSS):
        body += [_table(part, across - 2 * _MARGIN, bold), _paragraph("")]
    body += [_paragraph(note, size=16) for note in notes]
    turned = ' w:orient="landscape"' if is_wide else ""
    margins = "".join(f' w:{side}="{_MARGIN}"' for side in ("top", "right", "bottom", "left"))
    document = (
        f'<w:document xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"><w:body>{"".join(body)}'
        f'<w:sectPr><w:pgSz w:w="{across}" w:h="{down}"{turned}/>'
        f'<w:pgMar{margins} w:header="0" w:footer="0" w:gutter="0"/></w:sectPr>'
        "</w:body></w:document>"
    )
    parts = {"[Content_Types].xml": _TYPES, "_rels/.rels": _RELATIONSHIPS}
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in (parts | {"word/document.xml": document}).items():
            archive.writestr(name, f'<?xml version="1.0" encoding="UTF-8"?>\n{text}')
    return out.getvalue()


def _paragraph(text: str, *, bold: bool = False, size: int = 18, after: int = 20) -> str:
    """The size is in half points."""
    return (
        f'<w:p><w:pPr><w:spacing w:before="20" w:after="{after}"/></w:pPr><w:r><w:rPr>'
        f'<w:rFonts w:ascii="Arial" w:hAnsi="Arial"/>{"<w:b/>" if bold else ""}'
        f'<w:sz w:val="{size}"/></w:rPr><w:t>{escape(_NOT_XML.sub("", text))}</w:t></w:r></w:p>'
    )


def _rule(side: str) -> str:
    return f'<w:{side} w:val="single" w:sz="6" w:space="0" w:color="000000"/>'


def _table(columns: Columns, page: int, bold: int | None) -> str:
    sizes = list(map(_width, columns, columns.values()))
    widths = [page * size // sum(sizes) for size in sizes]

    def row(texts: Sequence[str], *, is_bold: bool, is_header: bool = False) -> str:
        rule = f"<w:tcBorders>{_rule('bottom')}</w:tcBorders>" if is_header else ""
        cells = "".join(
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{rule}</w:tcPr>'
            f"{_paragraph(text, bold=is_bold)}</w:tc>"
            for text, width in zip(texts, widths, strict=True)
        )
        repeat = "<w:tblHeader/>" if is_header else ""
        return f"<w:tr><w:trPr><w:cantSplit/>{repeat}</w:trPr>{cells}</w:tr>"

    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    rows = enumerate(zip(*columns.values(), strict=True))
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="{page}" w:type="dxa"/>'
        f'<w:tblBorders>{_rule("top")}{_rule("bottom")}</w:tblBorders><w:tblLayout w:type="fixed"/>'
        f"</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{row(list(columns), is_bold=True, is_header=True)}"
        f"{''.join(row(texts, is_bold=place == bold) for place, texts in rows)}</w:tbl>"
    )
