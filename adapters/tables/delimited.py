"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from adapters.tables.grid import MAX_COLUMNS, MAX_ROW_CHARACTERS, Line, too_long
from adapters.tables.headings import is_known
from application.readers.ports import UnreadableFile

_SEPARATORS = ",;\t|，"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*(\r\n|\r|\n)', re.IGNORECASE)
_MAX_REREAD = 4 * MAX_ROW_CHARACTERS

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))


def find_separator(head: str) -> str:
    """The separator that reveals the most known headings, or else gives the most even rows."""
    if declared := _DECLARED.match(head):
        return declared[1]

    def merit(separator: str) -> tuple[int, int, int]:
        rows = _sample(head, separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        known = (sum(map(is_known, row[:200])) for row in rows[:30] if len(row) > 1)
        return max(known, default=0), count, width

    return max(_SEPARATORS, key=merit)


def is_regular(head: str, separator: str) -> bool:
    """Whether text has the even rows and short headings of a table, unlike prose with commas in it."""
    rows = [row for row in _sample(head, separator) if any(row)]
    if len(rows) < 2:
        return False
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if width < 2 or count < 2 or count < 0.8 * len(rows):
        return False
    header = next(row for row in rows if len(row) == width)
    spaced = f"{separator} " in head.partition("\n")[0] or separator == "，"
    return not spaced and not any(len(cell) > 60 or re.search(r": |[.。!]$", cell) for cell in header)


def delimited_lines(text: TextIO, separator: str) -> Iterator[Line]:
    feed = _Feed(text)
    reader = csv.reader(feed, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        feed.start_row()
        try:
            cells: list[str] | None = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = _read_leniently(feed.taken, separator)
        if cells is None:
            feed.give_back()
            yield Line(feed.row, (), fault="a quotation mark opens a cell and none closes it")
        elif feed.row == 1 and _DECLARED.match(feed.taken[0]):
            feed.row = 0  # A spreadsheet does not show this line.
        elif len(cells) > MAX_COLUMNS:
            raise UnreadableFile(f"row {feed.row} has more than the limit of {MAX_COLUMNS:,} columns")
        elif not feed.taken[0].startswith("```"):
            yield Line(feed.row, cells)


def _sample(head: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
    return list(islice(reader, 60))


def _read_leniently(lines: list[str], separator: str) -> list[str] | None:
    """Forgives text after a closing quote, as spreadsheets do, unless that would join two rows."""
    if len(lines) > 1 and re.search(rf'(^|{re.escape(separator)}) ?"[^"\s{re.escape(separator)}]', lines[-1]):
        return None
    rows = list(csv.reader([*lines, "end"], delimiter=separator, skipinitialspace=True))
    return rows[0] if len(rows) == 2 else None


class _Feed:
    """Hands out physical lines, and takes back those that an unclosed quote swallowed."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._returned: deque[str] = deque()
        self._size = self._reread = self.row = 0
        self.taken: list[str] = []

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else self._text.readline(MAX_ROW_CHARACTERS + 1)
        if not line:
            raise StopIteration
        self._size += len(line)
        if self._size > MAX_ROW_CHARACTERS:
            raise UnreadableFile(f"{too_long(self.row)}; look for a quotation mark that is not closed")
        self.taken.append(line)
        return line

    def start_row(self) -> None:
        self.taken, self._size = [], 0
        self.row += 1

    def give_back(self) -> None:
        self._reread += self._size
        if self._reread > _MAX_REREAD:
            raise UnreadableFile(f"row {self.row}: too many quotation marks are not closed; export it again")
        self._returned.extendleft(reversed(self.taken[1:]))
