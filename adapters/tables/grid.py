"""What every format is reduced to: numbered lines of cells."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from application.readers.ports import UnreadableFile

MAX_COLUMNS = 16_384
MAX_ROW_CHARACTERS = 8_000_000

_PLACEHOLDERS = frozenset(
    {"", "-", "--", "---", "–", "—", "——", "?", "/", "\\n", "n/a", "n.a.", "na", "#n/a", "nan", "nat", "<na>"}
    | {"null", "(null)", "<null>", "nil", "none", "(none)", "-none-", "-- none --", "(empty)", "(blank)"}
    | {"(no value)", "undefined", "no product", "no company", "000000000000000aaa", "n/d", "s/d"}
    | {"ninguno", "ninguna", "sin datos", "无", "無", "空", "暂无", "暫無"}
)
_YES = frozenset({"1", "true", "yes", "y", "sí", "si", "sim", "是"})
_FLAGS = _YES | {"0", "false", "no", "n", "não", "否"}
_INVISIBLE = re.compile(r"\x1b\[[0-9;]{0,20}m|[\x00\x1a\u200b\u200e\u200f\ufeff]")
_FULL_WIDTH_WORD = {code: code - 0xFEE0 for code in range(0xFF10, 0xFF5B) if chr(code).isalnum()}


class BadCell(ValueError):
    """The message completes a sentence that starts with the cell's value."""


class BadRow(ValueError):
    pass


class NotARecord(Exception):
    """Nothing is wrong with the row, and it holds nothing to import."""


@dataclass(frozen=True, slots=True)
class Line:
    row: int
    cells: Sequence[object]
    sheet: str = ""
    fault: str | None = None
    """Why the line could not be split into cells."""
    keys: bool = False
    """The cells are the keys of the records that follow, so no later line of the sheet is a header."""


@dataclass(frozen=True, slots=True)
class Marked:
    """A number whose sign for percent or currency comes from the cell's format."""

    number: Decimal
    mark: str

    def __str__(self) -> str:
        return f"{self.number:f} {self.mark}"


def text_of(cell: object) -> str:
    if isinstance(cell, str):
        if cell.isascii() and cell.isprintable():
            text = cell.strip()
        else:
            text = _INVISIBLE.sub("", unicodedata.normalize("NFC", cell)).replace("\xa0", " ")
            text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
        # ="007" is how an export stops a spreadsheet from dropping zeros.
        return text[2:-1] if text.startswith('="') and text.endswith('"') else text
    if cell is None:
        return ""
    if isinstance(cell, float):
        return format(cell, ".15g")
    if isinstance(cell, Decimal) and cell.is_finite() and abs(cell.adjusted()) < 30:
        return format(cell, "f")
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, Mapping):
        return text_of(cell.get("name"))
    if isinstance(cell, list | tuple):
        return ", ".join(filter(None, map(text_of, cell)))
    return str(cell)


def label_of(cell: object) -> str:
    """A cell as one line of ordinary letters."""
    text = text_of(cell)
    return " ".join((text if text.isascii() else text.translate(_FULL_WIDTH_WORD)).split())


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip(" \t\r\n\xa0\u3000\x00\x1a\ufeff"))


def says_nothing(cell: object) -> bool:
    """Empty, or one of the things that exports write in place of empty."""
    return not isinstance(cell, list | tuple) and text_of(cell).lower() in _PLACEHOLDERS


def is_flag(cell: object) -> bool:
    return text_of(cell).lower() in _FLAGS


def says_yes(cell: object) -> bool:
    return text_of(cell).lower() in _YES


def quoted(cell: object) -> str:
    text = label_of(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def too_long(row: int) -> UnreadableFile:
    return UnreadableFile(f"row {row} is longer than the limit of {MAX_ROW_CHARACTERS:,} characters")
