import csv
import io

from tests.support.compensation import pay
from tests.support.fixtures import sqlite_only
from tests.support.imports import health, upload

ACCOUNTS = """Company,Email,Annual value,Renewal date,Satisfaction,Account manager
Oak Marine,ada@oak.example,"80,000 USD",2026-07-15,medium,Kim Aho
Pine Foods,bo@pine.example,"200,000 USD",2027-01-31,high,Kim Aho
Elm Works,cy@elm.example,"50,000 EUR",2026-12-01,high,
"""
BOOKS = """Date,Type,Amount,Account
2026-01-10,revenue,80000,Oak Marine
2026-02-10,refund,5000,Oak Marine
2026-01-31,revenue,200000,Pine Foods
2026-05-15,revenue,700 EUR,Pine Foods
2026-09-01,revenue,999,Pine Foods
"""
MAIL = """From,Date,Text
ada@oak.example,2026-05-20,"The outage cost us $40,000. If it happens again we will switch to another vendor."
bo@pine.example,2026-05-02,"We plan to expand to two more sites, with a budget of $60,000."
bo@pine.example,2026-05-22,"We would like to expand to three more sites, and the budget is now $90,000."
cy@elm.example,2025-01-05,We will switch to another vendor unless this is fixed.
"""
OAK = "Oak Marine"


def load(api):
    upload(api.agent, "accounts", ACCOUNTS)
    upload(api.agent, "transactions", BOOKS, unit="USD")
    upload(api.agent, "messages", MAIL)


def test_the_report_ranks_risks_and_never_adds_units_or_takes_a_loss_for_a_budget(api):
    load(api)
    report = api.agent.get("/health")
    oak, elm, pine = report["accounts"]
    assert report["totals"] == [{"amount": "50000.00", "unit": "EUR"}, {"amount": "280000.00", "unit": "USD"}]
    assert (oak["name"], oak["risk"], oak["expansion"]) == (OAK, "high", None)
    assert oak["cumulative_revenue"] == {"amount": "75000.00", "unit": "USD"}
    assert (pine["risk"], pine["expansion"]["amount"]) == ("low", "90000.00")
    assert [net["amount"] for net in pine["net_by_unit"]] == ["700.00", "200000.00"]
    assert report["expansion_order"] == [pine["id"]]
    assert (elm["cumulative_revenue"], elm["dimensions"]["financial_contribution"]) == (None, None)
    assert elm["missing"] == ["revenue", "manager"]
    assert "Threat" not in " ".join(elm["key_findings"]), "the threat is older than the lookback"
    assert api.auditor.get(f"/accounts/{oak['id']}/health") == oak


@sqlite_only
def test_the_past_holds_only_what_had_happened_and_was_known(api):
    upload(api.agent, "accounts", ACCOUNTS)
    before = api.position
    load(api)
    assert health(api, as_of="2026-05-20")["Pine Foods"]["expansion"]["amount"] == "60000.00"
    assert health(api, as_of="2026-05-19")[OAK]["score"] > health(api, as_of="2026-05-20")[OAK]["score"]
    assert health(api, known_at=before)[OAK]["cumulative_revenue"] is None


@sqlite_only
def test_a_breach_lowers_the_score_and_its_credit_is_an_expense_once_issued(api):
    account = api.account(satisfaction="high")
    upload(api.agent, "transactions", "Date,Amount\n2026-01-05,60000 USD\n", account=account)
    case = api.case(account)
    (before,) = health(api).values()
    assert (before["annual_value"]["amount"], before["renewal_date"]) == ("60000.00", "2026-12-31")
    api.ticket(case)
    offer = {"basis": "sla_credit", "amount": "400", "unit": "USD", "reason": "Late response"}
    credit = api.agent.post(f"{case}/compensations", offer)
    (after,) = health(api).values()
    assert (after["breaches"], after["open_cases"], after["cumulative_revenue"]["amount"]) == (
        1,
        1,
        "60000.00",
    )
    assert after["score"] < before["score"]
    api.agent.post(f"{case}/compensations/{credit['id']}/issue", {})
    assert health(api)["Harbour Bakeries"]["cumulative_revenue"]["amount"] == "59600.00"


@sqlite_only
def test_a_closed_ticket_from_an_export_is_no_open_case(api):
    text = "Ticket ID,Created,Status,Company\nT-1,2026-05-01,Closed,Oak\nT-2,2026-05-02,Open,Oak\n"
    upload(api.agent, "tickets", text)
    assert health(api)["Oak"]["open_cases"] == 1


@sqlite_only
def test_names_stay_text_in_markdown_and_csv(api, cli):
    assert "no accounts" in cli("health").out
    api.account("=SUM(A1) | <b>Oak</b>", None)
    assert "\\| &lt;b&gt;Oak" in cli("health").out
    served = api.agent.request("GET", "/health", params={"format": "csv"}).content.decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(served))
    assert (row["name"], row["score"], row["risk"]) == ("'=SUM(A1) | <b>Oak</b>", "", "medium")
    assert cli("health", "--format", "csv").out.removeprefix("\ufeff") == served
    api.bridge.refused(403, "/health", method="GET")


def test_one_accounts_health_is_its_row_of_the_report(api):
    for name, value in [("Quay Mills", "90000"), ("Elm Cafe", "9000"), ("Oak Marine", None)]:
        account = api.account(name, None, annual_value=value, unit="USD")
        pay(api.bridge, account, amount="2000")
    rows = api.agent.get("/health", as_of="2026-06-02")["accounts"]
    assert len({str(row["dimensions"]) for row in rows}) == 3
    assert [api.agent.get(f"/accounts/{row['id']}/health", as_of="2026-06-02") for row in rows] == rows
