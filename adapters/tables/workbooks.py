"""Excel's binary formats: XLSX, and the XLS of Excel 97 to 2003."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any, BinaryIO

from adapters.tables.grid import Line, Marked
from application.intake.ports import MAX_FILE_BYTES, UnreadableFile

MAX_UNPACKED_BYTES = 1024 * 1024 * 1024
MAX_HELD_BYTES = 16 * 1024 * 1024
MAX_SHARED_TEXT_BYTES = 128 * 1024 * 1024
MAX_PACKING_RATIO = 100
MAX_SHEET_ROWS = 1_048_576
MAX_CELLS = 50_000_000

_ALWAYS_SAFE_BYTES = 8 * 1024 * 1024
_DAMAGED = "the workbook is damaged or cut short; export it again"
_LOCKED = "the workbook is encrypted; save a copy without a password"


def is_xlsx(source: BinaryIO) -> bool:
    try:
        with zipfile.ZipFile(source) as archive:
            return any(name.startswith("xl/workbook") for name in archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        return False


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
        raise UnreadableFile(_DAMAGED) from error


def xls_lines(source: BinaryIO) -> Iterator[Line]:
    import xlrd

    content = source.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise UnreadableFile(f"the workbook is over the limit of {MAX_FILE_BYTES >> 20} MB; export it as CSV")
    if "EncryptedPackage".encode("utf-16-le") in content:
        raise UnreadableFile(_LOCKED)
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
        raise UnreadableFile(_LOCKED if "encrypted" in str(error) else _DAMAGED) from error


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
    currency = re.search(r'[$€£¥￥₹%]|(?<=")[A-Z]{3}(?=")', shown)
    return re.sub(r'"[^"]*"|\\.', "", shown).lower(), currency[0] if currency else ""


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
