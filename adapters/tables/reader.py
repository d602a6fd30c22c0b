"""The ways in: a file of evidence, a file to import, and records from another service."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import BinaryIO

from adapters.tables.formats import NotATable, Source, open_source
from adapters.tables.json_records import record_lines
from adapters.tables.mapping import NoKnownTable, TableReading
from adapters.tables.vocabulary import Kind
from application.readers.complaints import ComplaintRow
from application.readers.ports import File, FileContents, FileKind, ReadOptions, Report, Row, UnreadableFile
from application.readers.rows import ColumnUse, Numbered, Rejection
from domain.cases.outcomes import Outcome

__all__ = ["Kind", "is_register", "map_records", "read_table", "stream_rows"]

READER = "table/1"
_ROWS_LOOKED_AT = 500


def read_table(file: File, options: ReadOptions) -> FileContents | None:
    """Reads every table in a file, each as the kind that its headings show. None if it holds no table."""
    source = None
    try:
        with open_source(io.BytesIO(file.content), options, file.name) as source:
            reading = TableReading(source, None, options, None)
    except UnreadableFile as error:
        doubtful = source is not None and not source.tabular
        broken_text = source is not None and source.media_type == "application/json"
        if isinstance(error, NotATable) or (doubtful and (isinstance(error, NoKnownTable) or broken_text)):
            return None
        media_type = source.media_type if source else "application/octet-stream"
        malformed = not isinstance(error, NoKnownTable)
        return FileContents(FileKind.TABLE, media_type, READER, unread=str(error), malformed=malformed)
    columns: list[ColumnUse] = []
    results = list(reading.rows(columns.append))
    return FileContents(
        FileKind.TABLE,
        source.media_type,
        READER,
        rows=tuple(result for result in results if isinstance(result, Numbered)),
        rejected=tuple(sorted((r for r in results if isinstance(r, Rejection)), key=lambda r: r.row)),
        warnings=tuple(reading.warnings),
        columns=tuple(columns),
    )


def stream_rows(
    source: BinaryIO,
    kind: Kind,
    options: ReadOptions,
    *,
    warn: Callable[[str], None] | None = None,
    report: Report | None = None,
) -> Iterator[Numbered[Row] | Rejection]:
    """The records of one kind, in flat memory, and in the same order on every run.

    The call itself reads all of `source`, which must be seekable, and raises `UnreadableFile` if the file is
    unusable or ambiguous as a whole. `warn` is told what was skipped or assumed, and `report`, after the last
    record, what became of the columns.
    """
    with open_source(source, options) as opened:
        return TableReading(opened, kind, options, warn).rows(report)


def is_register(file: File, options: ReadOptions) -> bool:
    """A register of complaints has the columns of a list of tickets, and its outcomes tell it apart."""
    with suppress(UnreadableFile):
        rows = stream_rows(io.BytesIO(file.content), "complaints", options)
        found = (row.value for row in islice(rows, _ROWS_LOOKED_AT) if isinstance(row, Numbered))
        return any(
            isinstance(row, ComplaintRow) and row.outcome not in (None, Outcome.RESOLVED) for row in found
        )
    return False


def map_records(
    records: Iterable[Mapping[str, object]] | Iterable[list[object]],
    kind: Kind,
    options: ReadOptions,
    *,
    warn: Callable[[str], None] | None = None,
    report: Report | None = None,
) -> Iterator[Numbered[Row] | Rejection]:
    """Like `stream_rows`, for records keyed by heading, or a sheet's rows. They are numbered from 1."""
    entries = [("", row, record) for row, record in enumerate(records, 1)]
    lines = record_lines(lambda: iter(entries), options.columns.values())
    return TableReading(Source(lines, "application/json"), kind, options, warn).rows(report)
