"""Reads a table that a test gives as text, or as data for JSON."""

import io
import json

from adapters.tables.reader import read_table, stream_rows
from application.readers.ports import File, ReadOptions
from application.readers.rows import Rejection


def results(content, kind="tickets", **options):
    content = content if isinstance(content, str) else json.dumps(content)
    return list(stream_rows(io.BytesIO(content.encode()), kind, ReadOptions(**options)))


def rows(content, kind="tickets", **options):
    found = results(content, kind, **options)
    assert [result for result in found if isinstance(result, Rejection)] == []
    return [result.value for result in found]


def evidence(text, name="upload"):
    return read_table(File(name, text.encode()), ReadOptions())
