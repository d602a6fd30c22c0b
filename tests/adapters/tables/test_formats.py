import csv
import io
import json
import tracemalloc
import zipfile
from datetime import date, datetime, timedelta
from decimal import Decimal

import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.tables.dates import read_moment
from adapters.tables.grid import BadCell
from adapters.tables.numbers import read_amount, read_hours
from adapters.tables.reader import read_table, stream_rows
from application.readers.ports import File, ReadOptions, UnreadableFile

HEADER = ["Ticket ID", "Subject", "Created time", "Closed time", "First response time (in hrs)"]
ROW = [7, "Café & <fan>", datetime(2026, 5, 14, 9, 30), date(2026, 5, 16), timedelta(hours=26.5)]
AS_TEXT = ["7", "Café & <fan>", "2026-05-14 09:30", "2026-05-16", "26:30:00"]
RECORD = dict(zip(HEADER, AS_TEXT, strict=True))
QUICK = settings(max_examples=60, deadline=None, derandomize=True)


def xlsx():
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    sheet = book.create_sheet("Tickets")
    sheet.append(HEADER)
    sheet.append(ROW)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Tickets")
    formats = ["General", "General", "yyyy-mm-dd hh:mm", "yyyy-mm-dd", "[h]:mm:ss"]
    for column, value in enumerate([*ROW[:4], 26.5 / 24]):
        sheet.write(0, column, HEADER[column])
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=formats[column]))
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def spreadsheet_xml():
    header = "".join(f'<Cell><Data ss:Type="String">{text}</Data></Cell>' for text in ["Agent", *HEADER])
    return f"""<?xml version="1.0"?><Workbook xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
    <Worksheet ss:Name="Tickets"><Table><Row>{header}</Row><Row>
    <Cell ss:Index="2"><Data ss:Type="Number">7</Data></Cell>
    <Cell><Data ss:Type="String">Café &amp; &lt;fan&gt;</Data></Cell>
    <Cell><Data ss:Type="DateTime">2026-05-14T09:30:00.000</Data></Cell>
    <Cell><Data ss:Type="String">2026-05-16</Data></Cell><Cell><Data ss:Type="String">26:30:00</Data></Cell>
    </Row></Table></Worksheet></Workbook>""".encode()


def html():
    cells = "<td>".join(text.replace("&", "&amp;").replace("<", "&lt;") for text in AS_TEXT)
    return f"<html><table><tr><th>{'<th>'.join(HEADER)}<tr><td>{cells}</table>".encode()


FORMATS = {
    "xlsx": xlsx,
    "xls": xls,
    "xml": spreadsheet_xml,
    "html": html,
    "tsv": lambda: ("\t".join(HEADER) + "\r" + "\t".join(AS_TEXT)).encode("utf-16"),
    "json": lambda: json.dumps({"data": {"tickets": [RECORD]}}, ensure_ascii=False).encode("cp1252"),
    "json grid": lambda: json.dumps({"values": [HEADER, AS_TEXT]}).encode(),
    "json with slips": lambda: (
        f"```json\n[{json.dumps(RECORD | {'Priority': float('nan')})},\n]\n```".encode()
    ),
    "jsonl": lambda: f"{json.dumps(RECORD)}\n\n{json.dumps(RECORD)}\n".encode(),
    "one json line": lambda: json.dumps(RECORD).encode(),
}


def tickets(content):
    return stream_rows(io.BytesIO(content), "tickets", ReadOptions())


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_ticket(name):
    (found,) = tickets(FORMATS[name]())
    assert found.value.model_dump(exclude_defaults=True) == {
        "ticket_id": "7",
        "issue": ROW[1],
        "opened_at": ROW[2],
        "resolved_at": ROW[3],
        "response_time_h": Decimal("26.5"),
    }


def test_a_broken_json_line_spoils_only_itself():
    line = json.dumps(RECORD)
    good, bad = tickets(f"{line}\n{line[:30]}\n{line}\n".encode())
    assert (good.row, bad.row) == (1, 2)
    assert "not valid JSON" in bad.reason


def test_json_text_that_looks_like_a_slip_is_kept():
    records = [RECORD | {"Ticket ID": n, "Subject": 'NaN, ] "```" \\' * 9} for n in range(1, 900)]
    assert {found.value.issue for found in tickets(json.dumps(records).encode())} == {records[0]["Subject"]}


def zip_bomb():
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 20_000_000)
    return saved.getvalue()


def endless_row():
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", b"")
        archive.writestr("xl/worksheets/sheet1.xml", b"<row>" + b"<c/>" * 5_000_000)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (endless_row, "over a limit"),
        (zip_bomb, "unpacks to"),
        (lambda: xlsx()[:900], "damaged"),
        (lambda: xls()[:900], "damaged"),
        (lambda: xls()[:8] + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (lambda: b"[" * 100_000, "nested deeper"),
        (lambda: b'{"a":' * 100_000, "nested deeper"),
        (lambda: json.dumps([RECORD] * 3).encode()[:-20], "broken near record 3"),
        (lambda: b'[{"id": ' + b"9" * 9000 + b"}]", "out of range"),
        (lambda: b'[{"id": 1e99999999999999999999}]', "out of range"),
        (lambda: b'[{"id": "' + b"x" * 9_000_000, "longer than the limit"),
        (lambda: b"Ticket,Date\nA," + b"x" * 9_000_000, "row 2 is longer than the limit"),
        (lambda: b'<!DOCTYPE w [<!ENTITY a "b">]><Workbook/>', "DOCTYPE"),
        (lambda: b'<Workbook><Row><Cell Index="999999999"/>', "columns"),
        (lambda: b"<Workbook>" + b"<a>" * 999, "nested deeper"),
        (lambda: b"%PDF-1.7", "not a table"),
        (lambda: b"", "empty"),
    ],
)
def test_a_corrupt_or_oversized_file_is_refused(make, cause):
    with pytest.raises(UnreadableFile, match=cause):
        tickets(make())


def test_memory_does_not_grow_with_the_rows():
    def peak(count):
        content = "Ticket,Date,Subject\n" + "".join(f"T{n},2026-05-14,{'x' * 900}\n" for n in range(count))
        source = io.BytesIO(content.encode())
        tracemalloc.start()
        try:
            assert sum(1 for _ in stream_rows(source, "tickets", ReadOptions())) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(300) * 1.5 > peak(3000)


@QUICK
@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(
        [
            "%d/%m/%Y %H:%M",
            "%d.%m.%y %H:%M:00",
            "%d/%b/%y %I:%M %p",
            "%A, %B %d, %Y at %I:%M%p",
            "%Y%m%dT%H%M",
            "%a %b %d %H:%M:00 %Y",
        ]
    ),
)
def test_a_time_survives_any_spelling(moment, spelling):
    assert read_moment(moment.strftime(spelling), "dmy") == moment.replace(second=0, microsecond=0)


@QUICK
@given(st.decimals("0.01", "999999999", places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_survives_any_marks(amount, marks):
    assert read_amount(f"{amount:,}".translate(str.maketrans(",.", marks)), None) == (amount, None)


@pytest.mark.parametrize("text", ["1.5h", "1,5 horas", "90 min", "1h 30m", "1:30", "PT1H30M", "1小时30分钟"])
def test_a_duration_may_state_its_own_unit(text):
    assert read_hours(text, None, None) == Decimal("1.5")


@pytest.mark.parametrize("text", ["2026-05-14 25:00", "14 Foo 2026", "2026", "1e9", "2026-05-14 or so"])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(BadCell):
        read_moment(text, "dmy")


@QUICK
@given(
    st.sampled_from(
        [
            ["Ticket", "Opened", "Response time (h)", "Resolved"],
            ["Company", "ARR", "NPS", "Notes"],
            ["Transaction ID", "Date", "Amount", "Currency"],
            ["Product", "Defect rate", "Industry average", "Note"],
        ]
    ),
    st.lists(
        st.lists(st.text('0123456789.,:/-+ eEhTZ%$¥²٣"\n', max_size=14), min_size=3, max_size=3), max_size=8
    ),
)
def test_every_row_is_either_read_or_rejected(header, cells):
    csv.writer(text := io.StringIO()).writerows([header, *([f"K{n}", *row] for n, row in enumerate(cells))])
    contents = read_table(File("t.csv", text.getvalue().encode()), ReadOptions(date_order="dmy"))
    assert sorted(result.row for result in (*contents.rows, *contents.rejected)) == list(
        range(2, len(cells) + 2)
    )
