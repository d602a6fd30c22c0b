"""Rows and files that cannot be read, and what is said about them."""

import io

import pytest

from adapters.tables.reader import stream_rows
from application.readers.ports import ReadOptions, UnreadableFile
from application.readers.rows import Numbered, Rejection
from tests.support.tables import evidence, results


def test_bad_rows_after_a_gap_are_still_reported():
    found = results("Ticket,Issue,Date\nA1,Fan,2026-05-14\n\n,Fan rattles,soon\nA3,Fan,\nA4,Fan,2026-05-14\n")
    assert [result.row for result in found if isinstance(result, Rejection)] == [4, 5]


def test_an_incomplete_second_table_is_skipped_with_a_warning():
    contents = evidence("Ticket,Issue,Date\nA1,Fan,2026-05-14\n\nProduct,,Note\nZ-1,,Normal\n")
    assert (len(contents.rows), contents.rejected) == (1, ())
    assert "row 4 starts a table" in contents.warnings[0]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("B,2026-02-30,,", "Opened: '2026-02-30' is not a day"),
        ("B,,,", "opening time is missing"),
        ("B,2026-05-14,2026-05-01,", "before the ticket was opened"),
        ("B,2026-05-14,,-2", "negative"),
        ("B,2026-05-14,,1,5", "has 5 cells"),
        ('B,"2026-05-14,,', "quotation mark"),
        ("1.2E+11,2026-05-14,,", "rounded"),
        ("A,2026-05-15,,", "also in row 2"),
        ("B,2026-05-14 09:30 CST,,", "--timezone"),
    ],
)
def test_a_bad_row_is_reported_while_the_others_load(row, cause):
    found = results(f'Ticket,Opened,Resolved,Response (h)\nA,2026-05-14,,\n{row}\n"C",2026-05-14,,\n')
    (rejection,) = (result for result in found if isinstance(result, Rejection))
    assert rejection.row == 3
    assert cause in rejection.reason
    assert [result.value.ticket_id for result in found if isinstance(result, Numbered)] == ["A", "C"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Ticket,Date\nA,03/04/2026", {}, "'03/04/2026' in row 2.*--date-order"),
        ("Ticket,Date\nA,03/04/2026\nB,13/04/2026\nC,04/13/2026", {}, "row 3.*day first.*row 4.*month first"),
        (
            "Ticket,Date,Response time\nA,2026-05-14,45",
            {},
            "hours or minutes.*response_time_min=Response time",
        ),
        ("Ticket,Priority,When\nA,P1,2026-05-14", {}, "--map opened_at=COLUMN.*'When'"),
        ("Vorgang,Eingang\nA,2026-05-14", {}, "--map ticket_id=COLUMN"),
        ("Ticket,Date\nA,2026-05-14", {"columns": {"issue": "Topic"}}, "no column is called 'Topic'"),
        ("Ticket,Date\nA,2026-05-14", {"columns": {"topic": "Date"}}, "no field 'topic'"),
        ("Ticket,Date\nA,2026-05-14", {"timezone": "Mars/Base"}, "--timezone"),
        ("Company,Tier,NPS\nOrla,gold,7", {}, "holds accounts, not tickets"),
    ],
)
def test_an_unusable_file_is_refused_with_the_fix(text, options, message):
    with pytest.raises(UnreadableFile, match=message):
        stream_rows(io.BytesIO(text.encode()), "tickets", ReadOptions(**options))


@pytest.mark.parametrize(
    "text",
    [
        "Dear team,\nThe fan rattles, again.\nRegards,\nAna\n",
        "Hello, customer, message\nWe are sorry about the fan.\nIt will be replaced this week.\nBo\n",
        "account: Orla\ntier: gold\ntargets: [P1, P2]\n",
        "# Tickets\n\n| Ticket | Date |\n|---|---|\n| A | 2026-05-14 |\n",
        "From: ana@orla.example\nTo: help@elm.example\n\nTicket,Date\nA,2026-05-14\n",
        '{"account": "Orla", "tier": "gold", "targets": [{"metric": "response", "hours": 4}]}',
    ],
)
def test_other_evidence_is_not_a_table(text):
    assert evidence(text) is None


def test_a_table_of_no_known_kind_is_unread_but_not_malformed():
    contents = evidence("city,rainfall\nOslo,12\nLima,1\n")
    assert "--map" in contents.unread
    assert not contents.malformed
