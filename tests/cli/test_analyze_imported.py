"""`analyze` beside tickets that were imported before it."""

import pytest
import yaml

from tests.support.clients import TERMS
from tests.support.fixtures import sqlite_only

EXPORT = """Ticket ID,Account,Priority,Created,First response time (h),Subject
HD-101,Lindqvist Mills,P2,2026-05-04 09:00 UTC,30,Sieve jams
4411,Lindqvist Mills,P2,2026-05-06 09:00 UTC,40,Sieve jams again
900,Lindqvist Mills,P2,2026-05-07 09:00 UTC,50,Belt slips
HD-7,Lindqvist Mills,P2,2026-01-05 09:00 UTC,60,Old matter
HD-102,Other Firm,P2,2026-05-04 09:00 UTC,30,Not theirs
"""


@pytest.fixture
def analyze(cli, tmp_path):
    (tmp_path / "export.csv").write_text(EXPORT)
    cli("import", "tickets", "export.csv")

    def run(text, case="mills"):
        folder = tmp_path / case
        folder.mkdir(exist_ok=True)
        (folder / "terms.yaml").write_text(yaml.safe_dump(TERMS | {"account": "Lindqvist Mills"}))
        head = "From: ida@mills.example\nDate: Mon, 11 May 2026 08:00:00 +0000\nSubject: Slow answers\n"
        (folder / "mail.eml").write_text(f"{head}Content-Type: text/plain; charset=utf-8\n\n{text}\n")
        done = cli("analyze", folder, "--json")
        return sorted(breach["ticket_id"] for breach in done.json["sla"]["breaches"]), done.err

    return run


def test_tickets_that_the_mail_names_are_used_and_no_other_customers(analyze):
    breached, told = analyze("We waited days on hd-101, HD-102 and ticket no. 4411. It cost us 900 EUR.")
    assert breached == ["4411", "HD-101"]
    assert "which its messages name" in told


@sqlite_only
@pytest.mark.parametrize("text", ["See tickets 900 and 4411.", "See #900, #4411.", "工单900和4411都没人理。"])
def test_numbers_count_where_they_are_called_tickets(analyze, text):
    assert analyze(text)[0] == ["4411", "900"]


def test_mail_that_names_none_gets_the_accounts_recent_tickets(analyze):
    breached, told = analyze("Your answers take days.")
    assert breached == ["4411", "900", "HD-101"]
    assert "3 tickets since 2026-02-08" in told
    assert analyze("Your answers take days.") == (breached, "Reading terms.yaml\n")


@sqlite_only
def test_ticket_of_an_earlier_complaint_stays_there(analyze):
    analyze("HD-101 was slow.")
    breached, told = analyze("HD-101 and HD 7 were slow.", case="second")
    assert breached == ["HD-7"]
    assert "Ticket HD-101 is on case mills, and stays there." in told
