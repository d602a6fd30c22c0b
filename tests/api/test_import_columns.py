"""Every door says what became of the columns, and the exports in `arrivals/` give their results."""

import pytest

from tests.support import compensation
from tests.support.evidence import zipped
from tests.support.fixtures import sqlite_only
from tests.support.imports import counts, upload
from tests.support.shared import CASES, needs_shared

pytestmark = sqlite_only

TICKETS = "Ticket,Opening date,Company,Shoe size\nT-1,2026-05-20 09:00,Harbour Bakeries,44\n"
DOUBTFUL = TICKETS.replace("Shoe size", "Triage priority band")
UNUSED = "Columns not used: 'Shoe size'."


@pytest.mark.parametrize(
    ("kind", "table", "field"),
    [
        ("tickets", TICKETS, "ticket_id"),
        ("accounts", "Company,Tier,Shoe size\nOak Marine,gold,44\n", "name"),
        ("transactions", "Amount,Date,Currency,Shoe size\n5,2026-05-20,USD,44\n", "amount"),
        ("grants", "Amount,Date,Currency,Shoe size\n5,2026-05-20,USD,44\n", "amount"),
        ("outages", "Date,Start,End,Type,Shoe size\n2026-05-20,09:00,10:00,major,44\n", "day"),
        ("messages", "Text,Author,Shoe size\nHello,Ines,44\n", "text"),
    ],
)
def test_every_kind_of_import_reports_its_columns(api, kind, table, field):
    api.account()
    [use] = upload(api.manager, kind, table, account="Harbour Bakeries")["columns"]
    assert (use["fields"][field], use["unused"]) == ([table.partition(",")[0]], ["Shoe size"])


def test_every_door_reports_the_columns_and_stops_at_a_look_alike(api, cli, tmp_path):
    for name, table in (("good", TICKETS), ("doubtful", DOUBTFUL)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "t.csv").write_text(table)
    flag = "--map 'priority=Triage priority band'"
    assert flag in cli("import", "tickets", "doubtful/t.csv", status=1).err
    assert api.position == 0
    assert flag in cli("analyze", "doubtful", "--account", "Harbour Bakeries", "--case", "d", status=1).err
    assert UNUSED in cli("analyze", "good", "--account", "Harbour Bakeries", "--case", "g").out
    assert UNUSED in cli("import", "tickets", "good/t.csv").err
    assert UNUSED in cli("read", "good/t.csv").out
    assert UNUSED in api.agent.post("/cases/g/evidence", files={"file": ("u.csv", TICKETS + "\n")})["columns"]
    assert upload(api.agent, "tickets", DOUBTFUL, map="priority=-")["columns"][0]["unused"] == [
        "Triage priority band"
    ]


def test_a_ticket_whose_thousands_are_set_apart_is_one_ticket_and_is_paid_once(api):
    case = api.case()
    api.ticket(case, "3 107")
    compensation.credit(api.manager, case, 600)
    api.ticket(case, "3107")
    assert len(api.agent.get(f"{case}/tickets")["items"]) == 1
    assert compensation.refused_credit(api.manager, case, 600) == "nothing_owed"


def test_a_whatsapp_export_loads_once_with_its_files_however_long_it_grows(api):
    api.account()
    chat = "23/03/2026, 09:02 - Ines: log.txt (file attached)\n" + "23/03/2026, 09:03 - Ines: Well?\n" * 2

    def load(content):
        return counts(upload(api.agent, "messages", content, account="Harbour Bakeries"))

    assert load(zipped({"WhatsApp Chat with Ines.txt": chat, "log.txt": "E-17"})) == (3, 0, 0, [])
    assert len(api.auditor.get("/events", type="evidence.read")["items"]) == 1
    assert load(chat + "24/03/2026, 10:00 - Ines: " + "Hello " * 50_000) == (1, 0, 3, [])


@needs_shared
def test_each_export_in_arrivals_gives_its_expected_result(cli):
    def tickets(name):
        flags = ("--account", "Any", "--timezone", "UTC", "--dry-run", "--json")
        return cli("import", "tickets", CASES / "arrivals" / name, *flags).json["rows"]

    def messages(name):
        return cli("read", CASES / "arrivals" / name, "--json").json["messages"]

    assert [row["resolved_at"] for row in tickets("closed-time-dropped.csv")] == ["2026-05-09T16:00:00Z"]
    assert [row["priority"] for row in tickets("priority-dropped.csv")] == ["P1"]
    assert [row["ticket_id"] for row in tickets("spaced-id.csv")] == ["1204"]
    assert [row["ticket_id"] for row in tickets("spreadsheet.ods")] == ["T-1"]
    assert counts(cli("import", "accounts", CASES / "arrivals/accounts.csv", "--json").json) == (8, 0, 0, [])
    _, photo = messages("telegram-media-dropped.json")
    assert "photo" in photo["attachments"][0]
    first, second = messages("whatsapp.txt")
    assert (first["party"], first["occurred_at"], second["occurred_at"]) == (
        "customer",
        "2026-04-25T09:14:00",
        "2026-04-25T09:40:00",
    )
    assert len({first["author"], second["author"]} - {None}) == 2


STARTS = {
    "tickets": ("Ticket,Company,Opened", "T-1,Oak Marine,2026-05-20 09:00"),
    "outages": ("Start,End,Severity", "2026-05-20 09:00,2026-05-20 10:00,major"),
    "complaints": ("Ref,Customer,Date Rec'd", "C-1,Ada Byrne,2026-01-05"),
}


def with_columns(kind, headings, cells):
    first, row = STARTS[kind]
    return f"{first},{headings}\n{row},{cells}\n"


@pytest.mark.parametrize(
    ("kind", "headings", "cells", "flag"),
    [
        ("tickets", "Importance", "High", "priority=Importance"),
        ("tickets", "Done", "2026-05-21 09:00", "resolved_at=Done"),
        ("outages", "Tenants hit", "Oak Marine", "accounts=Tenants hit"),
        ("outages", "Classification", "Scheduled work", "excluded=Classification"),
        ("outages", "Was it planned", "yes", "excluded=Was it planned"),
        ("complaints", "Signed off", "2026-02-01", "closed_at=Signed off"),
        ("complaints", "Closed,Response posted", "2026-04-01,2026-02-01", "responded_at=Response posted"),
        ("complaints", "Ruling", "Declined", "outcome=Ruling"),
        ("complaints", "Ex gratia", "20", "redress=Ex gratia"),
        ("complaints", "Redress,Goodwill", "100,25", "redress=Redress"),
        ("complaints", "Compensation,Fees refunded", "100,25", "redress=Compensation"),
    ],
)
def test_column_that_would_change_a_figure_stops_the_import_until_it_is_mapped(
    api, kind, headings, cells, flag
):
    api.account("Oak Marine")
    table = with_columns(kind, headings, cells)
    assert flag in api.manager.refused(422, f"/imports/{kind}", files={"file": ("export", table)})["detail"]
    assert counts(upload(api.manager, kind, table, map=flag, unit="GBP")) == (1, 0, 0, [])


@pytest.mark.parametrize(
    ("kind", "headings", "cells"),
    [
        ("outages", "Customers affected,Users hit", "All,120"),
        ("complaints", "Response due,Last updated", "2026-03-02,2026-01-09"),
        ("complaints", "Goodwill,Total redress", "25,125"),
        ("complaints", "Redress paid,Redress offered", "25,125"),
    ],
)
def test_column_that_changes_no_figure_stops_nothing(api, kind, headings, cells):
    assert counts(upload(api.manager, kind, with_columns(kind, headings, cells), unit="GBP")) == (1, 0, 0, [])
