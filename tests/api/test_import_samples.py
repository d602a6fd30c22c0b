import json
from datetime import datetime
from decimal import Decimal
from itertools import permutations

import pytest

from tests.support.fixtures import sqlite_only
from tests.support.imports import counts
from tests.support.shared import CASES, needs_shared

pytestmark = [needs_shared, sqlite_only]

PORTFOLIO = {"accounts": "customers.json", "transactions": "transactions.json", "messages": "inbox.json"}


def expected(folder):
    return json.loads((CASES / folder / "expected.json").read_bytes())["files"].items()


def comparable(ticket, fields):
    return {
        f: datetime.fromisoformat(ticket[f]) if f.endswith("_at") and ticket[f] else ticket[f] for f in fields
    }


def test_each_export_gives_its_expected_tickets_and_loads_once(cli):
    for name, wanted in expected("exports"):
        command = ["import", "tickets", CASES / "exports" / name, "--account", name, "--json"]
        if "tickets_with_date_order" in wanted:
            assert "--date-order" in cli(*command, status=1).err
            command += ["--date-order", "dmy"]
            wanted = {"tickets": wanted["tickets_with_date_order"]["dmy"], "rejected_rows": []}
        tickets, bad = wanted["tickets"], wanted["rejected_rows"]
        rows = cli(*command, "--dry-run", status=int(bool(bad))).json["rows"]
        assert [comparable(row, tickets[0]) for row in rows] == [comparable(t, t) for t in tickets], name
        assert counts(cli(*command, status=None).json) == (len(tickets), 0, 0, bad), name
        assert counts(cli(*command, status=None).json) == (0, 0, len(tickets), bad), name


def test_each_mail_is_read_as_expected_and_loads_once(cli):
    for name, wanted in expected("mail"):
        path = CASES / "mail" / name
        (message,) = cli("read", path, "--json").json["messages"]
        assert (
            message["subject"],
            message["sender"].lower(),
            message["attachments"],
            message["automatic"],
        ) == (
            wanted["subject"],
            wanted["from_address"].lower(),
            wanted["attachment_names"],
            wanted["auto_submitted"] is not None,
        )
        assert counts(cli("import", "messages", path, "--json").json) == (1, 0, 0, []), name
        assert counts(cli("import", "messages", path, "--json").json) == (0, 0, 1, []), name


@pytest.mark.parametrize("order", list(permutations(PORTFOLIO)), ids="-".join)
def test_the_key_accounts_give_their_figures_in_any_order_of_import(cli, order):
    for kind in order:
        cli("import", kind, CASES / "key-accounts" / PORTFOLIO[kind], "--unit", "CNY")
    again = cli("import", order[0], CASES / "key-accounts" / PORTFOLIO[order[0]], "--unit", "CNY", "--json")
    assert counts(again.json)[:2] == (0, 0)
    report = cli("health", "--as-of", "2026-03-26", "--json").json
    assert report["totals"] == [{"amount": "9000000.00", "unit": "CNY"}]
    wanted = [
        ("Hisense", 1_420_000, 3, "critical", None),
        ("Zoomlion", 1_850_000, 4, "high", None),
        ("XinYuan", 2_650_000, 8, "low", 1_000_000),
        ("BYD", 3_960_000, 8, "low", 2_000_000),
    ]
    assert [
        (
            account["name"].split()[0],
            Decimal(account["cumulative_revenue"]["amount"]),
            int(account["score"]),
            account["risk"],
            account["expansion"] and Decimal(account["expansion"]["amount"]),
        )
        for account in report["accounts"]
    ] == wanted
