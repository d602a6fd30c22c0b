import csv

import pytest

from tests.support.casework import WHY, merge, say
from tests.support.clients import TERMS
from tests.support.compensation import issue, propose
from tests.support.fixtures import sqlite_only

FORMATS = ("json", "csv", "markdown")


def text_of(api, path, form, **params):
    response = api.auditor.request("GET", path, params=params | {"format": form})
    assert response.status_code == 200, response.text
    return response.content.decode("utf-8-sig")


def rows_of(api, path, **params):
    return list(csv.DictReader(text_of(api, path, "csv", **params).splitlines()))


@pytest.fixture
def may(api):
    """An account's May: two tickets on time, one late, and one never answered. April has one late."""
    account = api.account()
    case = api.case(account)
    api.ticket(case, "April", opened_at="2026-04-10T09:00Z")
    api.ticket(case, "A", hours=1, resolved_at="2026-05-20T11:00Z")
    api.ticket(case, "B", hours=2, resolved_at="2026-05-20T13:00Z")
    api.ticket(case, "C")
    api.ticket(case, "D", hours=None)
    return account, case, f"/accounts/{account}/sla-report"


def test_sla_report_gives_the_months_figures_in_each_format(api, may):
    path = may[2]
    report = api.agent.get(path)
    assert (report["month"], report["tickets"], report["mean_minutes_to_resolve"]) == ("2026-05", 4, 180)
    assert [(i["ticket_id"], i["missed"]) for i in report["incidents"]][1:3] == [
        ("B", []),
        ("C", ["response"]),
    ]
    assert [(m["month"], m["missed"], m["attainment_percent"]) for m in report["trend"]] == [
        ("2026-03", 0, None),
        ("2026-04", 1, "0"),
        ("2026-05", 2, "50"),
    ]
    summary = {row["measure"]: row["value"] for row in rows_of(api, path) if row["section"] == "summary"}
    assert summary["credits"] == report["totals"][0]["amount"] == "1200.00"
    assert "- Attainment: 50%\n- Mean time to resolve: 3 h 0 min\n- Credits: 1,200 USD" in text_of(
        api, path, "md"
    )


@sqlite_only
@pytest.mark.parametrize(
    ("route", "method", "closing"),
    [
        ("tickets", "POST", {"status": "closed"}),
        ("tickets", "POST", {"resolved_at": "2026-06-01", "responded_at": "2026-06-01", "priority": "P1"}),
        ("tickets/D", "PATCH", WHY | {"status": "closed"}),
    ],
)
def test_amending_a_contract_or_closing_a_ticket_leaves_last_months_report_unchanged(
    api, may, clock, route, method, closing
):
    account, case, path = may
    before = [text_of(api, path, form) for form in FORMATS]
    clock.advance(days=3)
    [contract] = api.agent.get(f"/accounts/{account}/contracts")["items"]
    lenient = TERMS | {"targets": [{"metric": "response", "within": "90 days"}], "timezone": "Asia/Tokyo"}
    api.manager.post(f"/accounts/{account}/contracts/{contract['id']}/amendments", WHY | {"terms": lenient})
    api.agent.post(
        f"{case}/{route}", {"ticket_id": "D", "opened_at": "2026-05-20T09:00Z"} | closing, method=method
    )
    api.ticket(case, "A", hours=1, status="reopened")
    api.agent.post(f"{case}/close")
    assert [text_of(api, path, form) for form in FORMATS] == before


@sqlite_only
def test_target_that_runs_out_after_the_months_end_is_in_the_next_report(api, clock):
    account = api.account()
    api.ticket(api.case(account), hours=None, opened_at="2026-05-31T20:00Z")
    clock.advance(days=31)
    may, june = (api.agent.get(f"/accounts/{account}/sla-report", month=m) for m in ("2026-05", "2026-06"))
    assert (may["attainment"][0]["open"], may["totals"]) == (1, [])
    assert (june["tickets"], june["rows"], june["carried_over"][0]["compensation_amount"]) == (
        0,
        [],
        "600.00",
    )


@sqlite_only
def test_sla_report_holds_the_years_cap_and_closes_an_attainment_tier(api):
    tiers = {"metric": "response", "tiers_by": "attainment", "tiers": [{"below": 90, "percent": 10}]}
    cap = {"period": "year", "amount": {"amount": "700", "unit": "USD"}}
    account = api.account(terms=TERMS | {"credits": [tiers], "caps": [cap]})
    api.ticket(api.case(account), "January", opened_at="2026-01-05T09:00Z")
    api.ticket(api.case(account), "May")
    assert api.agent.get(f"/accounts/{account}/sla-report", months=1)["totals"][0]["amount"] == "200.00"


@sqlite_only
def test_report_refuses_days_that_make_no_sense(api):
    path = f"/accounts/{api.account()}/sla-report"
    for bad, cause in [
        (f"{path}?month=2026-13", "like 2026-05"),
        (f"{path}?month=2026-07", "has not begun"),
        (f"{path}?months=0", "from 1 to"),
        ("/reports/complaints?from=2026-06-02&to=2026-06-01", "before the first day"),
        ("/reports/shared-faults?from=0001-01-01", "outside the years"),
    ]:
        assert cause in api.agent.refused(422, bad, method="GET")["detail"]


def test_register_has_one_line_for_each_complaint_received(api):
    account = api.account()
    old, kept, june = api.case(account), api.case(account, title="=SUM(A1) | <b>"), api.case(account)
    say(api, old, "The oven is cold.", occurred_at="2026-04-20T08:00Z")
    issue(api.agent, old, propose(api.agent, old, 50))
    merge(api.agent, old, kept)
    api.agent.post(f"{kept}/commitments", {"preset": "asic_rg271"})
    api.agent.post(f"{kept}/close", {"outcome": "upheld", "root_cause": "firmware"})
    [line] = rows_of(api, "/reports/complaints", **{"from": "2026-04-01", "to": "2026-04-30"})
    assert (line["key"], line["title"], line["days_open"]) == ("CL-2", "'=SUM(A1) | <b>", "42")
    assert (line["root_cause"], line["regulatory_status"], line["compensation"]) == (
        "firmware",
        "overdue",
        "50 USD",
    )
    [line] = api.agent.get("/reports/complaints", **{"from": "2026-05-01"}, account_id=account)["items"]
    assert june.endswith(line["case_id"])
    assert r"\=SUM(A1) \| &lt;b&gt;" in text_of(api, "/reports/complaints", "markdown")


def test_fault_is_shared_only_while_different_accounts_report_it(api):
    harbour, quayside = api.case(), api.case(api.account("Quayside Mills"))
    for case, id, fault in [
        (harbour, "1", "H-17"),
        (harbour, "2", "H-9"),
        (harbour, "3", "H-9"),
        (quayside, "4", "h17"),
    ]:
        api.ticket(case, id, product="PV-40", fault=fault)
    [row] = rows_of(api, "/reports/shared-faults")
    assert (row["product"], row["fault"], row["accounts"]) == (
        "PV-40",
        "H-17",
        "Harbour Bakeries; Quayside Mills",
    )
    assert api.agent.get("/reports/shared-faults", to="2026-05-19")["items"] == []
    before = api.position
    api.agent.post(f"{quayside}/tickets/4/retract", WHY)
    assert "There are none" in text_of(api, "/reports/shared-faults", "markdown")
    assert len(api.agent.get("/reports/shared-faults", known_at=before)["items"]) == 1


@sqlite_only
def test_command_line_gives_the_same_reports(api, may, cli, tmp_path):
    sla = ("report", "sla", "--account", "harbour bakery", "--month", "2026-05", "--known-at", api.position)
    assert cli(*sla, "--json").json == api.agent.get(may[2])
    assert cli(*sla).out.strip() == text_of(api, may[2], "markdown").strip()
    cli(*sla, "--out", "may.csv")
    assert (tmp_path / "may.csv").read_bytes().decode("utf-8-sig") == text_of(api, may[2], "csv")
    assert (
        "CL-1,Harbour Bakeries,2026-04-10"
        in cli("report", "complaints", "--format", "csv", "--status", "open").out
    )
    assert cli("report", "shared-faults", "--json").json["items"] == []
    assert "No account" in cli("report", "sla", "--account", "Nobody", status=1).err
    assert "not a date" in cli("report", "complaints", "--from", "May", status=2).err


@sqlite_only
def test_synced_tickets_are_reported_in_their_own_month_with_its_outages(api):
    account = api.account(terms=TERMS | {"uptime": {"percent": "99.9"}})
    tickets = [{"ticket_id": day, "opened_at": day} for day in ("2026-03-31", "2026-04-30")]
    synced = api.bridge.post(f"/accounts/{account}/tickets", {"items": tickets}, method="PUT")["items"]
    outage = {"outage_id": "INC-1", "started_at": "2026-04-30T16:48Z", "ended_at": "2026-05-01T03:00Z"}
    api.agent.post(f"/cases/{synced[0]['case_id']}/outages", outage)
    path = f"/accounts/{account}/sla-report"
    april = api.agent.get(path, month="2026-04")
    assert (april["tickets"], april["uptime_percent"], april["outages"][0]["ended_at"]) == (1, "99", None)
    assert "| INC-1 | 2026-04-30 16:48 UTC | not over | yes |" in text_of(api, path, "md", month="2026-04")
    api.agent.post(f"/cases/{synced[1]['case_id']}/complaint", {"is_complaint": True}, method="PATCH")
    register = api.agent.get("/reports/complaints", **{"from": "2026-04-01", "to": "2026-04-30"})
    assert [line["case_id"] for line in register["items"]] == [synced[1]["case_id"]]


@sqlite_only
def test_shared_fault_with_no_code_is_named_in_a_tickets_words(api):
    harbour, quayside = api.case(), api.case(api.account("Quayside Mills"))
    api.ticket(harbour, "1", product="PV-40", issue="The handle is wobbling again")
    api.ticket(quayside, "2", product="PV-40", issue="Handle wobbles.")
    for case, id in ((harbour, "3"), (quayside, "4")):
        api.ticket(case, id, product="PV-50", fault="Dial sticks")
    assert sorted((row["product"], row["fault"]) for row in rows_of(api, "/reports/shared-faults")) == [
        ("PV-40", "Handle wobbles"),
        ("PV-50", "Dial sticks"),
    ]
    findings = api.agent.get(f"{harbour}/findings")["items"]
    named = [one["headline"].partition("reported ")[2] for one in findings if "Systemic" in one["headline"]]
    # A case's finding may leave the company, so it quotes no other customer.
    assert sorted(name.strip("“").replace("”", "") for name in named) == [
        "Dial sticks on PV-50",
        "The handle is wobbling again on PV-40",
    ]
