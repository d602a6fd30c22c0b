import io
from datetime import UTC, datetime
from decimal import Decimal

import openpyxl
import pytest

from adapters.tables.reader import stream_rows
from application.readers.ports import ReadOptions, UnreadableFile
from tests.support.evidence import zipped
from tests.support.spreadsheets import ODS, cell, ods, row

REST_OF_ROW = cell(more='table:number-columns-repeated="16000"')


def read(content, kind="tickets", **options):
    return list(stream_rows(io.BytesIO(content), kind, ReadOptions(**options)))


def test_values_formats_and_repeats_are_read_as_libreoffice_saves_them():
    content = ods(
        row("Tickets in May", REST_OF_ROW),
        row(REST_OF_ROW, repeats=2),
        row("Ticket", "Subject", "Product", "Opened", "First response time", REST_OF_ROW),
        row(
            cell("0042", "float", 'office:value="42"'),
            cell('Fan<text:s text:c="2"/>belt', more='table:number-columns-repeated="2"'),
            cell("05/04/26", "date", 'office:date-value="2026-05-04T09:30:00"'),
            cell("26:30", "time", 'office:time-value="PT26H30M00S"'),
            REST_OF_ROW,
        ),
        row(REST_OF_ROW, repeats=1_048_000),
    )
    [found] = read(content, timezone="UTC")
    ticket = found.value
    assert (found.row, ticket.ticket_id, ticket.issue, ticket.product) == (
        5,
        "0042",
        "Fan  belt",
        "Fan  belt",
    )
    assert ticket.opened_at == datetime(2026, 5, 4, 9, 30, tzinfo=UTC)
    assert ticket.response_time_h == Decimal("26.5")


def test_a_cells_currency_and_percent_sign_are_kept():
    money = cell("Rp 750.000", "currency", 'office:currency="IDR" office:value="750000"')
    [account] = read(ods(row("Company", "Annual value"), row("Teluk Kopi", money)), "accounts", unit="USD")
    assert (account.value.annual_value, account.value.unit) == (750_000, "IDR")
    rate = cell("0,5 %", "percentage", 'office:value="0.005"')
    [product] = read(ods(row("Product", "Defect rate"), row("HB-90", rate)), "products")
    assert product.value.defect_rate_percent == Decimal("0.5")


@pytest.mark.parametrize(
    ("shown", "unit"),
    [
        ("[$Rp-421]#,##0", "IDR"),
        ('"R$" #,##0', "BRL"),
        ("[$€-407]0", "EUR"),
        ("[$PLN]0", "PLN"),
        ("[$₮-450]0", None),
    ],
)
def test_an_xlsx_cells_currency_is_never_taken_for_the_default(shown, unit):
    book = openpyxl.Workbook()
    book.active.append(["Company", "Annual value"])
    book.active.append(["Teluk Kopi", 750_000])
    book.active["B2"].number_format = shown
    book.save(saved := io.BytesIO())
    [found] = read(saved.getvalue(), "accounts", unit="USD")
    assert found.value.unit == unit if unit else "is not an amount" in found.reason


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ods(row(cell("x", more='table:number-columns-repeated="9999"'), repeats=9999)), "size limit"),
        (ods(row(cell("x", more='table:number-columns-repeated="999999999"'))), "16,384 columns"),
        (ods(row('a<text:s text:c="999999999"/>')), "size limit"),
        (ods(row("&a;"), prologue='<!DOCTYPE x [<!ENTITY a "b">]>'), "DOCTYPE"),
        (ods(row("Ticket"))[:200], "damaged"),
        (zipped({"mimetype": ODS, "content.xml": "<a>"}), "damaged"),
        (
            zipped({"mimetype": ODS, "content.xml": "x7", "META-INF/manifest.xml": "<encryption-data/>"}),
            "encrypted",
        ),
        (zipped({"xl/workbook.bin": "x"}), r"is a binary workbook \(XLSB\), not a table"),
        (zipped({"tickets.csv": "Ticket"}), "is a zip archive, not a table"),
        (zipped({"Index/Document.iwa": "x"}), "Apple Numbers"),
    ],
    ids=range(10),
)
def test_a_file_that_is_not_read_is_named_for_what_it_is(content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(content)
