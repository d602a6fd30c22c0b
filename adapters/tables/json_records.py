"""JSON, JSON Lines and records in memory, laid out as tables."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from decimal import Decimal
from typing import TextIO

import ijson  # type: ignore[import-untyped]

from adapters.tables.grid import MAX_COLUMNS, MAX_ROW_CHARACTERS, Line, too_long
from adapters.tables.headings import is_known
from application.intake.ports import UnreadableFile

MAX_DEPTH = 64
MAX_LISTS = 100

_TOO_DEEP = f"the JSON is nested deeper than the limit of {MAX_DEPTH} levels"
_UNKNOWN_KEYS_KEPT = 200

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
    stream = _Utf8(text)
    events = ijson.basic_parse(stream, allow_comments=True)
    path: list[str] = []
    listed = False
    try:
        for event, value in events:
            if event == "start_map":
                path.append("")
                if len(path) > MAX_DEPTH:
                    raise UnreadableFile(_TOO_DEEP)
            elif event == "map_key":
                path[-1] = value[:100]
            elif event == "end_map":
                path.pop()
            elif event == "start_array":
                stream.row = 1
                while (first := next(events))[0] != "end_array":
                    item = _build(first, events, len(path) + 1)
                    listed = listed or isinstance(item, dict | list)
                    yield ".".join(path), stream.row, item
                    stream.row, stream.unfinished = stream.row + 1, 0
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        cause = (
            error.args[0] if error.args and isinstance(error, ijson.JSONError) else "a value is out of range"
        )
        cause = cause.decode(errors="replace") if isinstance(cause, bytes) else str(cause)
        raise UnreadableFile(
            f"the JSON is broken near record {stream.row} ({cause.splitlines()[0].rstrip('.')}); "
            "correct it or export it again"
        ) from None
    if lone_record and not listed:
        text.seek(0)
        if isinstance(record := _load(text.read(MAX_ROW_CHARACTERS)), dict):
            yield "", 1, record


class _Utf8:
    """Feeds the parser, and stops it before one record fills the memory."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self.row, self.unfinished = 1, 0

    def read(self, size: int) -> bytes:
        chunk = self._text.read(size)
        self.unfinished += len(chunk)
        if self.unfinished > MAX_ROW_CHARACTERS:
            raise too_long(self.row)
        return chunk.encode(errors="replace")


def _build(first: tuple[str, object], events: Iterator[tuple[str, object]], depth: int) -> object:
    event, value = first
    if depth > MAX_DEPTH:
        raise UnreadableFile(_TOO_DEEP)
    if event == "start_map":
        record = {}
        while (key := next(events))[0] != "end_map":
            record[key[1]] = _build(next(events), events, depth + 1)
        return record
    if event == "start_array":
        items = []
        while (item := next(events))[0] != "end_array":
            items.append(_build(item, events, depth + 1))
        return items
    return value


def _load(line: str) -> object:
    try:
        value = json.loads(line, parse_float=Decimal, strict=False)
    except RecursionError:
        return UnreadableFile(_TOO_DEEP)
    except (ValueError, ArithmeticError) as error:
        return UnreadableFile(f"is not valid JSON ({error})")
    level = [value]
    for _ in range(MAX_DEPTH):
        nested = (v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list))
        if not (level := [child for children in nested for child in children]):
            return value
    return UnreadableFile(_TOO_DEEP)


def _is_kept(key: str, kept: int, wanted: Collection[str]) -> bool:
    return kept < _UNKNOWN_KEYS_KEPT or key in wanted or is_known(key)


def _flatten(record: Mapping[str, object], prefix: str = "", depth: int = 4) -> dict[str, object]:
    flat: dict[str, object] = {}
    for key, value in record.items():
        if not isinstance(value, Mapping):
            flat[f"{prefix}{key}"] = value
        elif depth and len(prefix) + len(str(key)) < 200:
            flat |= _flatten(value, f"{prefix}{key}.", depth - 1)
    return flat
