"""OpenDocument spreadsheets (ODS), as LibreOffice saves them."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING, BinaryIO

from adapters.tables.grid import MAX_COLUMNS, MAX_ROW_CHARACTERS, Line, Marked
from adapters.tables.workbooks import DAMAGED, LOCKED, MAX_SHEET_ROWS
from application.readers.ports import UnreadableFile

if TYPE_CHECKING:
    from odfdo import Cell, Element

MAX_CONTENT_BYTES = 64 * 1024 * 1024
MAX_CELLS = 5_000_000
"""With each repeat written out."""

_TOO_LARGE = "the spreadsheet is over the size limit; save it as XLSX or CSV"
_SPACES = re.compile(rb":c\s*=\s*[\"']\s*\+?([\d_]+)")


def ods_lines(source: BinaryIO) -> Iterator[Line]:
    seen = 0
    try:
        for sheet in _content(source).get_elements("office:body/office:spreadsheet/table:table"):
            name, number = sheet.get_attribute_string("table:name") or "", 1
            for row in sheet.get_elements(".//table:table-row[not(ancestor::table:table-cell)]"):
                cells, repeats = _cells(row), _repeats(row, "rows")
                seen += len(cells) * repeats
                if cells and (seen > MAX_CELLS or number + repeats - 1 > MAX_SHEET_ROWS):
                    raise UnreadableFile(f"row {number}: {_TOO_LARGE}")
                # A sheet ends in one empty row that is repeated a million times.
                yield from (Line(number + step, cells, name) for step in range(repeats if cells else 1))
                number += repeats
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, SyntaxError):
        raise UnreadableFile(DAMAGED) from None
    except (ValueError, NotImplementedError):
        raise UnreadableFile("the spreadsheet has a part that is not read; save it as XLSX or CSV") from None


def _content(source: BinaryIO) -> "Element":
    # Slow to import, and most commands read no spreadsheet.
    from lxml import etree
    from odfdo import Element

    with zipfile.ZipFile(source) as archive:
        if "content.xml" not in archive.namelist() and "encrypted-package" in archive.namelist():
            raise UnreadableFile(LOCKED)
        content = _part(archive, "content.xml")
        if b"<" not in content[:4] and b"encryption-data" in _part(archive, "META-INF/manifest.xml"):
            raise UnreadableFile(LOCKED)
    # A run of spaces is stored as its length.
    if sum(int(count[:12]) for count in _SPACES.findall(content)) > MAX_ROW_CHARACTERS:
        raise UnreadableFile(_TOO_LARGE)
    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, encoding="utf-8"))
    if root.getroottree().docinfo.doctype:
        raise UnreadableFile("the spreadsheet declares a DOCTYPE, which is not read; save it as XLSX or CSV")
    return Element.from_tag(root)


def _part(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    if member.flag_bits & 1:
        raise UnreadableFile(LOCKED)
    if member.file_size > MAX_CONTENT_BYTES or member.compress_type > zipfile.ZIP_DEFLATED:
        raise UnreadableFile(_TOO_LARGE)
    with archive.open(member) as part:
        return part.read(member.file_size + 1)


def _repeats(element: "Element", of: str) -> int:
    return max(1, int(element.get_attribute_string(f"table:number-{of}-repeated") or 1))


def _cells(row: "Element") -> list[object]:
    from odfdo import Cell

    cells: list[object] = []
    width = 0
    for cell in row.children:
        start, width = width, width + _repeats(cell, "columns")
        if isinstance(cell, Cell) and (value := _value(cell)) not in (None, ""):
            if width > MAX_COLUMNS:
                raise UnreadableFile(f"a row has more than the limit of {MAX_COLUMNS:,} columns")
            cells += [None] * (start - len(cells)) + [value] * (width - start)
    return cells


def _value(cell: "Cell") -> object:
    """Keeps what the format adds to a number's meaning: a percentage, a currency, or zeros."""
    try:
        value = cell.value
    except (ValueError, OverflowError):
        value = None
    if value is not None and (isinstance(value, bool) or not isinstance(value, int | Decimal)):
        return value
    shown = "\n".join(paragraph.inner_text for paragraph in cell.get_elements("text:p"))
    if value is None or re.fullmatch(r"0\d+", shown):
        return shown
    if cell.type == "percentage":
        return Marked(Decimal(value).scaleb(2), "%")
    if cell.type == "currency" and (mark := cell.currency or re.sub(r"[-+()\d.,\s]", "", shown)):
        return Marked(Decimal(value), mark)
    return value
