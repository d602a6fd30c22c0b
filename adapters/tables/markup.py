"""The two text formats that helpdesks save as .xls: SpreadsheetML, and an HTML table."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from html.parser import HTMLParser
from typing import TextIO
from xml.parsers import expat

from adapters.tables.grid import MAX_COLUMNS, MAX_ROW_CHARACTERS, Line, too_long
from adapters.tables.workbooks import as_shown
from application.intake.ports import UnreadableFile

MAX_DEPTH = 64

_CHUNK = 64 * 1024
_NOT_ALLOWED_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff]")
_NAMED_FORMATS = {"Percent": "0%", "Short Date": "d", "Medium Date": "d", "Long Date": "d"}


class _Rows:
    def __init__(self) -> None:
        self.ready: list[Line] = []
        self.sheet = ""
        self.row = self.unfinished = 0
        self.cells: list[object] = []
        self.text: list[str] | None = None

    def write(self, text: str) -> None:
        if self.text is not None:
            self.text.append(text)

    def pad_to(self, width: int) -> None:
        if width > MAX_COLUMNS:
            raise UnreadableFile(f"row {self.row} has more than the limit of {MAX_COLUMNS:,} columns")
        self.cells += [None] * (width - len(self.cells))

    def end_row(self) -> None:
        self.ready.append(Line(self.row, self.cells, self.sheet))
        self.cells, self.unfinished = [], 0

    def chunks(self, text: TextIO) -> Iterator[str]:
        while chunk := text.read(_CHUNK):
            self.unfinished += len(chunk)
            if self.unfinished > MAX_ROW_CHARACTERS:
                raise too_long(self.row)
            yield chunk

    def drain(self) -> list[Line]:
        ready, self.ready = self.ready, []
        return ready


def spreadsheet_xml_lines(text: TextIO) -> Iterator[Line]:
    rows = _SpreadsheetRows()
    parser = expat.ParserCreate("utf-8")
    parser.StartElementHandler, parser.EndElementHandler = rows.start, rows.end
    parser.CharacterDataHandler = rows.write
    parser.StartDoctypeDeclHandler = _refuse_doctype
    try:
        for index, chunk in enumerate(rows.chunks(text)):
            parser.Parse(_NOT_ALLOWED_IN_XML.sub("", chunk if index else chunk.lstrip()))
            yield from rows.drain()
        parser.Parse("", True)
    except (expat.ExpatError, ValueError) as error:
        raise UnreadableFile(f"the XML workbook is damaged near row {rows.row}; export it again") from error
    yield from rows.drain()


def html_lines(text: TextIO) -> Iterator[Line]:
    parser = _HtmlTables()
    for chunk in parser.rows.chunks(text):
        parser.feed(chunk)
        yield from parser.rows.drain()
    parser.handle_endtag("table")
    yield from parser.rows.drain()


def _refuse_doctype(*_: object) -> None:
    raise UnreadableFile("the XML workbook declares a DOCTYPE, which is not read; save it as XLSX or CSV")


class _SpreadsheetRows(_Rows):
    def __init__(self) -> None:
        super().__init__()
        self._open: list[str] = []
        self._formats: dict[str, str] = {}
        self._style = self._type = ""
        self._last_column = 0

    def start(self, name: str, qualified: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        attributes = {key.rpartition(":")[2]: value for key, value in qualified.items()}
        self._open.append(tag)
        if len(self._open) > MAX_DEPTH:
            raise UnreadableFile(f"the XML is nested deeper than the limit of {MAX_DEPTH} levels")
        if tag == "Style":
            self._style = attributes.get("ID", "")
        elif tag == "NumberFormat":
            code = attributes.get("Format", "")
            self._formats[self._style] = _NAMED_FORMATS.get(code, code if code != "General Date" else "h")
        elif tag == "Worksheet":
            self.sheet, self.row = attributes.get("Name", ""), 0
        elif tag == "Row":
            row = int(attributes.get("Index", self.row + 1))
            if row > self.row + 1:
                self.row += 1
                self.end_row()
            self.row = row
        elif tag == "Cell":
            self.pad_to(int(attributes.get("Index", 1)) - 1)
            self._last_column = len(self.cells) + 1 + int(attributes.get("MergeAcross", 0))
            self._style = attributes.get("StyleID", "")
        elif self._open[-2:] == ["Cell", "Data"]:
            self.text, self._type = [], attributes.get("Type", "String")

    def end(self, _name: str) -> None:
        if self._open[-2:] == ["Cell", "Data"]:
            self.cells.append(self._value("".join(self.text or ())))
            self.text = None
        tag = self._open.pop()
        if tag == "Cell":
            self.pad_to(self._last_column)
        elif tag == "Row":
            self.end_row()

    def _value(self, text: str) -> object:
        number_format = self._formats.get(self._style) or "h"
        with suppress(ValueError, OverflowError, TypeError):
            if self._type == "Number" and (len(text) < 16 or "." in text):  # A long id is no float.
                return as_shown(float(text), number_format)
            if self._type == "DateTime":
                moment = datetime.fromisoformat(text)
                if moment.year < 1900 or "[h" in number_format:
                    return timedelta(seconds=(moment - datetime.fromisoformat("1899-12-31")).total_seconds())
                return as_shown(moment, number_format)
        return text


class _HtmlTables(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows = _Rows()
        self._span = 1

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self.handle_endtag("tr")
            self.rows.row += 1
        elif tag in ("td", "th"):
            self.handle_endtag("td")
            span = dict(attrs).get("colspan") or ""
            self.rows.text, self._span = [], int(span) if re.fullmatch("[0-9]{1,4}", span) else 1
        elif tag in ("br", "p"):
            self.rows.write("\n")

    def handle_endtag(self, tag: str) -> None:
        rows = self.rows
        if tag in ("td", "th", "tr", "table") and rows.text is not None:
            rows.cells.append("".join(rows.text))
            rows.pad_to(len(rows.cells) + self._span - 1)
            rows.text = None
        if tag in ("tr", "table") and rows.cells:
            rows.end_row()
        if tag == "table":
            rows.end_row()

    def handle_data(self, data: str) -> None:
        self.rows.write(re.sub(r"\s+", " ", data))
