"""JSON, JSON Lines and records in memory, laid out as tables."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from decimal import Decimal
from typing import TextIO

from adapters.tables.column_use import suggests_a_field
from adapters.tables.grid import MAX_COLUMNS, MAX_ROW_CHARACTERS, Line, too_long
from adapters.tables.headings import is_known
from adapters.tables.vocabulary import HEADINGS
from application.readers.ports import UnreadableFile

MAX_DEPTH = 64
MAX_LISTS = 100
PREAMBLE = re.compile(r"\A(?:\s*+(?:```|//)[^\n]*+\n)*+\s*+")

_TOO_DEEP = f"the JSON is nested deeper than the limit of {MAX_DEPTH} levels"
_UNKNOWN_KEYS_KEPT = 200
_CHUNK = 64 * 1024
_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False)
_NOT_SPACE = re.compile(r"[^\s\x00\x1a]")
_ENVELOPES = {
    "",
    "data",
    "items",
    "records",
    "result",
    "results",
    "rows",
    "values",
    "issues",
    "cases",
    "incidents",
    "scheduled_maintenances",
    *HEADINGS,
}

Entry = tuple[str, int, object]
"""The list that a value is in, its place there, and the value or the error that stands for it."""


def record_lines(entries: Callable[[], Iterator[Entry]], wanted: Collection[str] = ()) -> Iterator[Line]:
    """Goes through the records twice, because a key may first appear in the last one."""
    keys: dict[str, dict[str, None]] = {}
    for sheet, _, value in entries():
        if isinstance(value, Mapping) and (sheet in keys or len(keys) < MAX_LISTS):
            found = keys.setdefault(sheet, {})
            for key in _flatten(value):
                if key not in found and len(found) < MAX_COLUMNS and _is_kept(key, len(found), wanted):
                    found[key] = None
    current = None
    for sheet, row, value in entries():
        if sheet not in keys:
            if isinstance(value, list):
                yield Line(row, value, sheet)
            continue
        if sheet != current:
            current = sheet
            yield Line(0, list(keys[sheet]), sheet, keys=True)
        if isinstance(value, Mapping):
            flat = _flatten(value)
            yield Line(row, [flat.get(key) for key in keys[sheet]], sheet)
        else:
            fault = str(value) if isinstance(value, UnreadableFile) else "is not an object with named fields"
            yield Line(row, (), sheet, fault)


def json_lines_entries(text: TextIO) -> Iterator[Entry]:
    text.seek(0)
    for row, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_ROW_CHARACTERS:
            raise too_long(row)
        if line.strip():
            yield "", row, _load(line.strip().removesuffix(","))


def json_entries(text: TextIO, *, lone_record: bool) -> Iterator[Entry]:
    """The items of the top list, or of each list that an envelope holds."""
    text.seek(0)
    scanner = _Scanner(text)
    lists: set[str] = set()
    while scanner.peek() not in ("", "`"):
        for entry in scanner.entries(()):
            if len(lists) < MAX_LISTS and isinstance(entry[2], dict | list):
                lists.add(entry[0].rpartition(".")[2].lower())
            yield entry
    if lone_record and lists.isdisjoint(_ENVELOPES):
        text.seek(0)
        record = _load(text.read(MAX_ROW_CHARACTERS))
        if not isinstance(record, dict) or any(record.get(name) == [] for name in _ENVELOPES):
            return
        if not lists or "id" in record or "key" in record:
            yield "", 1, record


class _Scanner:
    """Walks the outer structure, and leaves each record to the standard decoder.

    Unlike ijson, it forgives a code fence, a last comma in a list, NaN and line breaks in a string.
    """

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._held = PREAMBLE.sub("", text.read(_CHUNK))
        self._at, self._row = 0, 1

    def peek(self) -> str:
        while not (mark := _NOT_SPACE.search(self._held, self._at)):
            self._at = len(self._held)
            if not self._read_more():
                return ""
        self._at = mark.start()
        return mark[0]

    def entries(self, path: tuple[str, ...]) -> Iterator[Entry]:
        if len(path) > MAX_DEPTH:
            raise UnreadableFile(_TOO_DEEP)
        if self._takes("["):
            for row, _ in enumerate(self._members("]"), 1):
                self._row = row
                yield ".".join(path), row, self._value()
        elif self._takes("{"):
            for _ in self._members("}"):
                if not isinstance(key := self._value(), str) or not self._takes(":"):
                    raise self._broken("a name in quotes and a colon were expected")
                yield from self.entries((*path, key[:100]))
        elif path:
            self._value()
        else:
            raise self._broken("there is text after its end")

    def _members(self, closing: str) -> Iterator[None]:
        while not self._takes(closing):
            yield
            if not self._takes(",") and self.peek() != closing:
                raise self._broken(f"a comma or {closing} was expected")

    def _takes(self, mark: str) -> bool:
        found = self.peek() == mark
        self._at += found
        return found

    def _value(self) -> object:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._held, self._at)
            except json.JSONDecodeError as error:
                cut_short = error.pos > len(self._held) - 16 or error.msg.startswith("Unterminated")
                if cut_short and self._read_more():
                    continue
                raise self._broken(error.msg.removesuffix(" starting at")) from None
            except RecursionError:
                raise UnreadableFile(_TOO_DEEP) from None
            except (ValueError, ArithmeticError):
                raise self._broken("a number is out of range") from None
            # A number at the very end of what is held may go on.
            if end < len(self._held) - 2 or not self._read_more():
                if _is_too_deep(value):
                    raise UnreadableFile(_TOO_DEEP)
                self._at = end
                return value

    def _read_more(self) -> bool:
        rest = self._held[self._at :]
        if len(rest) > MAX_ROW_CHARACTERS:
            raise too_long(self._row)
        if chunk := self._text.read(max(_CHUNK, min(len(rest), MAX_ROW_CHARACTERS - len(rest)))):
            self._held, self._at = rest + chunk, 0
        return bool(chunk)

    def _broken(self, cause: str) -> UnreadableFile:
        return UnreadableFile(
            f"the JSON is broken near record {self._row} ({cause}); correct it or export it again"
        )


def _load(line: str) -> object:
    try:
        value = _DECODER.decode(line)
    except RecursionError:
        return UnreadableFile(_TOO_DEEP)
    except (ValueError, ArithmeticError) as error:
        return UnreadableFile(f"is not valid JSON ({getattr(error, 'msg', 'a number is out of range')})")
    return UnreadableFile(_TOO_DEEP) if _is_too_deep(value) else value


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        nested = (v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list))
        if not (level := [child for children in nested for child in children]):
            return False
    return True


def _is_kept(key: str, kept: int, wanted: Collection[str]) -> bool:
    return kept < _UNKNOWN_KEYS_KEPT or key in wanted or is_known(key) or suggests_a_field(key)


def _flatten(record: Mapping[str, object], prefix: str = "", depth: int = 4) -> dict[str, object]:
    flat: dict[str, object] = {}
    for key, value in record.items():
        if not isinstance(value, Mapping):
            flat[f"{prefix}{key}"] = value
        elif depth and len(prefix) + len(str(key)) < 200:
            flat |= _flatten(value, f"{prefix}{key}.", depth - 1)
    return flat
