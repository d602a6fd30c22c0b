"""Tells a file's format from its content."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import BinaryIO, TextIO

from adapters.charsets import open_text
from adapters.signatures import ODS, XLS, XLSX, DamagedContainer, describe, media_type_of
from adapters.tables.delimited import delimited_lines, find_separator, is_regular
from adapters.tables.grid import Line
from adapters.tables.json_records import PREAMBLE, json_entries, json_lines_entries, record_lines
from adapters.tables.opendocument import ods_lines
from adapters.tables.workbooks import html_lines, spreadsheet_xml_lines, xls_lines, xlsx_lines
from application.readers.ports import ReadOptions, UnreadableFile

_HEAD = 128 * 1024
_WORKBOOKS = {XLSX: xlsx_lines, XLS: xls_lines, ODS: ods_lines}
_TABLE_SUFFIXES = (".csv", ".tsv", ".xls", ".xlsx", ".xlsm", ".ods", ".jsonl", ".ndjson")
_FORMATS = "use CSV, TSV, XLSX, XLS, ODS, JSON or JSON Lines"
_JSON = re.compile(r'(?:\[\s*(?:[\[\]{"]|null|$)|\{\s*["}])')
_MAIL_HEADER = re.compile(r"^(?:from|to|received|message-id|mime-version|return-path): ", re.I | re.M)
_MARKDOWN_RULE = re.compile(r"^[ |:]{0,4}-{3,}[ :]{0,3}\|", re.MULTILINE)


class NotATable(UnreadableFile):
    pass


@dataclass(frozen=True)
class Source:
    lines: Iterator[Line]
    media_type: str
    tabular: bool = True
    """False if only known headings would show that the file is a table."""
    separator: str | None = None
    warnings: tuple[str, ...] = ()


@contextmanager
def open_source(source: BinaryIO, options: ReadOptions, name: str | None = None) -> Iterator[Source]:
    """`name` is given for evidence, which may be anything. It only decides how a failure is reported."""
    claimed = name is None or name.lower().endswith(_TABLE_SUFFIXES)
    try:
        media_type = media_type_of(source)
    except DamagedContainer as damage:
        raise UnreadableFile(str(damage)) from None
    if media_type in _WORKBOOKS:
        yield Source(_WORKBOOKS[media_type](source), media_type)
    elif media_type:
        raise NotATable(f"the file is {describe(media_type)}, not a table; {_FORMATS}")
    else:
        warnings: list[str] = []
        try:
            text = open_text(source, options.encoding, warnings.append)
        except UnreadableFile:
            raise NotATable(f"the file is not a table; {_FORMATS}") from None
        try:
            yield replace(_text_source(text, options.columns.values(), claimed), warnings=tuple(warnings))
        finally:
            text.detach()


def _text_source(text: TextIO, wanted: Collection[str], claimed: bool) -> Source:
    head = text.read(_HEAD)
    text.seek(0)
    start = head.lstrip("\ufeff \t\r\n")
    if not start:
        raise (UnreadableFile if claimed else NotATable)("the file is empty; export it again")
    if start.startswith("<"):
        if re.search(r"<(\w+:)?Workbook\b", start[:4096]):
            return Source(spreadsheet_xml_lines(text), XLS)
        if claimed and re.search("<table", start, re.IGNORECASE):
            return Source(html_lines(text), XLS)
        raise NotATable(f"the file is a web page or XML, not a table; {_FORMATS}")
    if start.startswith("{") and re.search(r'^\{ ?".*[\r\n]+\{ ?"', start, re.MULTILINE):
        return Source(record_lines(lambda: json_lines_entries(text), wanted), "application/x-ndjson")
    if _JSON.match(PREAMBLE.sub("", start)):
        lines = record_lines(lambda: json_entries(text, lone_record=claimed), wanted)
        return Source(lines, "application/json", claimed or start.startswith("["))
    if not claimed and (len(_MAIL_HEADER.findall(start[:8192])) > 1 or _MARKDOWN_RULE.search(start)):
        raise NotATable("the file is mail or Markdown")
    separator = find_separator(head)
    media_type = "text/tab-separated-values" if separator == "\t" else "text/csv"
    tabular = (claimed and separator in head) or is_regular(head, separator)
    return Source(delimited_lines(text, separator), media_type, tabular, separator)
