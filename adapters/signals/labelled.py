"""Reads a table of messages, each with the signals that it is known to carry."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import BinaryIO

from adapters.signals.phrases import HAN
from adapters.tables.formats import open_source
from adapters.tables.grid import Line, label_of, says_nothing, text_of
from application.readers.ports import ReadOptions, UnreadableFile
from domain.signals import Party, SignalKind

_NEEDED = ("text", "expected")
_COLUMNS = (*_NEEDED, "party", "language", "unsure")


@dataclass(frozen=True)
class Labelled:
    row: int
    text: str
    party: Party | None
    language: str
    expected: frozenset[SignalKind]
    unsure: frozenset[SignalKind] = frozenset()
    """Kinds that a careful reader could give or not."""


def read_labelled(file: BinaryIO, encoding: str | None = None) -> list[Labelled]:
    """All or nothing: a score over the rows that happened to be readable would mislead."""
    with open_source(file, ReadOptions(encoding=encoding)) as source:
        messages = list(_messages(source.lines))
    if not messages:
        raise UnreadableFile("no message stands under a header with the columns text and expected")
    return messages


def _messages(lines: Iterator[Line]) -> Iterator[Labelled]:
    header: list[str] = []
    for line in lines:
        if line.fault:
            raise UnreadableFile(f"row {line.row}: {line.fault}")
        names = [label_of(cell).lower() for cell in line.cells]
        if set(_NEEDED) <= set(names):
            if twice := [name for name in _COLUMNS if names.count(name) > 1]:
                raise UnreadableFile(f"row {line.row}: two columns are called {twice[0]}")
            header = names
        elif header and any(names):
            if any(names[len(header) :]):
                raise UnreadableFile(f"row {line.row} has more cells than the header; quote its text")
            yield _message(line.row, dict(zip(header, map(text_of, line.cells), strict=False)))


def _message(row: int, cells: Mapping[str, str]) -> Labelled:
    if not (text := cells.get("text")):
        raise UnreadableFile(f"row {row}: text is empty")
    party = cells.get("party", "").lower() or Party.CUSTOMER
    if party not in (*Party, "document"):
        raise UnreadableFile(f"row {row}: party {party!r} is not one of {', '.join(Party)}, document")
    return Labelled(
        row,
        text,
        None if party == "document" else Party(party),
        cells.get("language", "").lower() or ("zh" if HAN.search(text) else "en"),
        _kinds(row, "expected", cells),
        _kinds(row, "unsure", cells),
    )


def _kinds(row: int, column: str, cells: Mapping[str, str]) -> frozenset[SignalKind]:
    cell = cells.get(column, "")
    names = [] if says_nothing(cell) else re.findall(r"[^\s;,|]+", cell.lower())
    if unknown := [name for name in names if name not in tuple(SignalKind)]:
        raise UnreadableFile(f"row {row}: {column} {unknown[0]!r} is not one of {', '.join(SignalKind)}")
    return frozenset(map(SignalKind, names))
