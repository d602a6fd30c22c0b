"""Excel's formats: XLSX, XLS, and the SpreadsheetML and HTML tables that helpdesks save as .xls."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from html.parser import HTMLParser
from typing import Any, BinaryIO, TextIO
from xml.parsers import expat

from adapters.tables.grid import MAX_COLUMNS, MAX_ROW_CHARACTERS, Line, Marked, too_long
from application.readers.ports import MAX_FILE_BYTES, UnreadableFile
from domain.amounts.units import units_named

MAX_UNPACKED_BYTES = 1024 * 1024 * 1024
MAX_HELD_BYTES = 16 * 1024 * 1024
MAX_SHARED_TEXT_BYTES = 128 * 1024 * 1024
MAX_PACKING_RATIO = 100
MAX_SHEET_ROWS = 1_048_576
MAX_CELLS = 50_000_000

_ALWAYS_SAFE_BYTES = 8 * 1024 * 1024
DAMAGED = "the workbook is damaged or cut short; export it again"
LOCKED = "the workbook is encrypted; save a copy without a password"
_NOT_READ = "the workbook has a part that is missing or is not read; save it again, as XLSX or CSV"

MAX_DEPTH = 64
_CHUNK = 64 * 1024
_NOT_ALLOWED_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff]")
_NAMED_FORMATS = {"Percent": "0%", "Short Date": "d", "Medium Date": "d", "Long Date": "d"}


def xlsx_lines(source: BinaryIO) -> Iterator[Line]:
    import openpyxl  # Slow to import, and most commands read no workbook.

    try:
        _check_unpacked_size(source)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(source, read_only=True, data_only=True, keep_links=False)
        seen = 0
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some writers state a wrong size.
            for row, cells in enumerate(sheet.iter_rows(), 1):
                seen += len(cells) + 10
                if row > MAX_SHEET_ROWS or seen > MAX_CELLS:
                    raise UnreadableFile(f"row {row}: the workbook is over the size limit; export it as CSV")
                values = [c.value if c.value is None else as_shown(c.value, c.number_format) for c in cells]
                yield Line(row, values, sheet.title)
    except UnreadableFile:
        raise
    except Exception as error:  # openpyxl lets through whatever its ZIP and XML parsers raise.
        is_damaged = isinstance(error, zipfile.BadZipFile | zlib.error | EOFError | SyntaxError)
        raise UnreadableFile(
            DAMAGED if is_damaged else LOCKED if "encrypted" in str(error) else _NOT_READ
        ) from error


def xls_lines(source: BinaryIO) -> Iterator[Line]:
    import xlrd

    content = source.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise UnreadableFile(f"the workbook is over the limit of {MAX_FILE_BYTES >> 20} MB; export it as CSV")
    try:
        book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
        for index in range(book.nsheets):
            sheet = book.sheet_by_index(index)
            for row in range(sheet.nrows):
                yield Line(row + 1, [_xls_value(book, cell) for cell in sheet.row(row)], sheet.name)
            book.unload_sheet(index)
    except Exception as error:  # As with openpyxl.
        raise UnreadableFile(LOCKED if "encrypted" in str(error) else DAMAGED) from error


def as_shown(value: object, number_format: str | None) -> object:
    """Keeps what a cell's format adds to its meaning: a percentage, a currency, zeros, or no time of day."""
    if isinstance(value, str):
        return re.sub(r"_x000[9AD]_", lambda code: chr(int(code[0][2:6], 16)), value)
    codes, currency = _read_format(number_format or "")
    if isinstance(value, datetime):
        value = (value + timedelta(milliseconds=500)).replace(microsecond=0)
        return value.date() if value.time() == time.min and "h" not in codes else value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    number = Decimal(format(value, ".15g"))
    if "%" in codes:
        return Marked(number.scaleb(2), "%")
    if re.fullmatch("00+", codes) and value == int(value):
        return str(int(value)).zfill(len(codes))
    return Marked(number, currency) if currency else value


@lru_cache(256)
def _read_format(number_format: str) -> tuple[str, str]:
    shown = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r'"\1"', number_format[:255])
    # A currency that we do not know must still reach the amount, or it would count as the default one.
    stated = re.findall(r"\[\$([^\]-]+)", number_format[:255])
    named = [text.strip() for text in re.findall(r'"([^"]*)"', shown) if units_named(text)[0]]
    signs = re.findall(r'[$€£¥￥₹%]|(?<=")[A-Z]{3}(?=")', shown)
    return re.sub(r'"[^"]*"|\\.', "", shown).lower(), next(iter([*stated, *named, *signs]), "")


def _xls_value(book: Any, cell: Any) -> object:
    import xlrd

    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "#VALUE!")
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    if cell.ctype not in (xlrd.XL_CELL_DATE, xlrd.XL_CELL_NUMBER):
        return cell.value
    style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    number_format = (style and style.format_str) or ""
    if cell.ctype == xlrd.XL_CELL_NUMBER or not 0 <= cell.value < 200_000:
        return as_shown(cell.value, number_format)
    if cell.value < 1 or "[h" in number_format.lower():
        return timedelta(seconds=round(cell.value * 86_400))
    return as_shown(xlrd.xldate_as_datetime(cell.value, book.datemode), number_format)


def _check_unpacked_size(source: BinaryIO) -> None:
    allowed = max(_ALWAYS_SAFE_BYTES, MAX_PACKING_RATIO * source.seek(0, io.SEEK_END))
    with zipfile.ZipFile(source) as archive:
        # zipfile stops at a member's stated size, so the directory cannot understate it.
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > min(allowed, MAX_UNPACKED_BYTES) or not all(
            _fits(archive, m) for m in archive.infolist()
        ):
            raise UnreadableFile(
                f"the workbook unpacks to {unpacked >> 20:,} MB, over a limit; export it as CSV"
            )


def _fits(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    """Whether as much of a part as must be held at once is within bounds. Sheets are held by the row."""
    if member.file_size <= MAX_HELD_BYTES or member.filename.startswith(("xl/media/", "xl/pivotCache/")):
        return True
    if not member.filename.startswith("xl/worksheets/"):
        return "sharedstrings" in member.filename.lower() and member.file_size <= MAX_SHARED_TEXT_BYTES
    unfinished = 0
    with archive.open(member) as part:
        while unfinished <= MAX_HELD_BYTES and (chunk := part.read(1 << 20)):
            unfinished = 0 if re.search(rb"</(?:\w{1,9}:)?row>", chunk) else unfinished + len(chunk)
    return unfinished <= MAX_HELD_BYTES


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
