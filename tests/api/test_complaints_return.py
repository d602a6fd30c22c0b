import csv
from html import unescape
from re import findall
from urllib.parse import urlencode

import pytest

from tests.support.casework import merge, say
from tests.support.compensation import approve, issue, propose
from tests.support.complaints import deadlines, load, under
from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only

RETURN = "/reports/complaints/return"
APRIL = {"from": "2026-04-01", "to": "2026-04-30"}


@pytest.fixture
def spring(api):
    """Six complaints and a ticket. Good Friday and Easter Monday are on 3 and 6 April."""
    account, cases = api.account(terms=None), {}

    def received(key, day, **facts):
        cases[key] = api.case(account, key=key)
        api.agent.post(
            f"{cases[key]}/complaint", {"received_at": day, "reason": "As stamped."} | facts, "PATCH"
        )
        return cases[key]

    def close(key, day, **how):
        api.agent.post(f"{cases[key]}/close", {"closed_at": day} | how)

    received("old", "2026-01-05", product="Loans", referred=True, referred_at="2026-05-20")
    received("easter", "2026-04-02", product="loans", vulnerable=True)
    received("slow", "2026-04-02", product="=Cards <b>", vulnerable=False, referred=False)
    received("vague", "2026-04-10")
    received("later", "2026-04-30", product="Loans")
    received("may", "2026-05-01")
    for key, amount, unit in (("old", 50, "USD"), ("easter", 30, "EUR"), ("later", 5, "USD")):
        offer = propose(api.agent, cases[key], amount, unit)
        if offer["status"] == "escalated":
            approve(api.manager, cases[key], offer)
        issue(api.agent, cases[key], offer)
    close("old", "2026-04-01", outcome="partly upheld", root_cause="Fees")
    close("easter", "2026-04-09", outcome="upheld", root_cause="fees")
    close("slow", "2026-04-10", outcome="rejected", root_cause="Delay")
    close("vague", "2026-04-10", outcome="sorted out")
    close("later", "2026-05-02", outcome="upheld")
    ticket = {"ticket_id": "1", "opened_at": "2026-04-15"}
    api.bridge.post(f"/accounts/{account}/tickets", {"items": [ticket]}, method="PUT")
    return cases


def keys(api, **params):
    return [line["key"] for line in api.auditor.get("/reports/complaints", **params)["items"]]


def column(groups, measure):
    return [(group["name"], group[measure]) for group in groups]


def test_return_counts_a_period_and_keeps_the_unknown_apart(api, spring):
    report = api.auditor.get(RETURN, **APRIL)
    assert report["total"] == {
        "open_at_start": 1,
        "received": 4,
        "closed": 4,
        "open": 1,
        "upheld": 2,
        "not_upheld": 1,
        "no_verdict": 1,
        "percent_upheld": "50.0",
        "percent_upheld_of_decided": "66.7",
        "time_to_close": {
            "within_3_business_days": 2,
            "within_8_weeks": 1,
            "over_8_weeks": 1,
            "time_unknown": 0,
        },
        "deadline_missed": 0,
        "no_deadline": 4,
        "redress": [{"amount": "30.00", "unit": "EUR"}, {"amount": "50.00", "unit": "USD"}],
        "with_redress": 2,
        "redress_unknown": 0,
        "redress_on_open": [{"amount": "5.00", "unit": "USD"}],
        "open_with_redress": 1,
        "vulnerable": 1,
        "vulnerability_unknown": 2,
        "referred": 0,
        "referral_unknown": 3,
    }
    assert column(report["by_product"], "received") == [("Loans", 2), ("=Cards <b>", 1), (None, 1)]
    assert column(report["by_cause"], "closed") == [("Delay", 1), ("Fees", 2), (None, 1)]
    assert dict(column(report["by_outcome"], "received")) == {
        "upheld": 1,
        "partly_upheld": 0,
        "not_upheld": 1,
        "still_open": 1,
        None: 1,
    }
    assert report["by_outcome"][-1]["percent_upheld"] is None
    bands = api.auditor.get(RETURN, regulator="cfpb", **APRIL)["total"]["time_to_close"]
    assert bands == {"within_15_days": 3, "within_60_days": 0, "over_60_days": 1, "time_unknown": 0}


@sqlite_only
def test_trend_carries_what_is_open_from_month_to_month(api, spring):
    trend = api.auditor.get(RETURN)["trend"]
    assert [
        (one["first"], one["received"], one["closed"], one["open"], one["referred"]) for one in trend
    ] == [
        ("2026-01-05", 1, 0, 1, 0),
        ("2026-02-01", 0, 0, 1, 0),
        ("2026-03-01", 0, 0, 1, 0),
        ("2026-04-01", 4, 4, 1, 0),
        ("2026-05-01", 1, 1, 1, 1),
        ("2026-06-01", 0, 0, 1, 0),
    ]
    years = api.auditor.get(RETURN, **{"from": "2022-07-01"})["trend"]
    assert [(one["last"], one["received"]) for one in years[-2:]] == [("2025-12-31", 0), ("2026-06-01", 6)]
    assert api.auditor.get(RETURN, to="2020-01-01")["total"]["received"] == 0


@sqlite_only
def test_every_figure_of_the_csv_lists_its_cases_even_after_the_ledger_has_moved_on(api, spring):
    text = api.auditor.request("GET", RETURN, params=APRIL | {"format": "csv"}).content.decode("utf-8-sig")
    rows, before = list(csv.DictReader(text.splitlines())), api.auditor.get(RETURN, **APRIL)
    api.agent.post(f"{spring['slow']}/reopen", {"reason": "New evidence."})
    assert api.auditor.get(RETURN, **APRIL)["total"]["open"] == 2
    assert api.auditor.get(RETURN, known_at=before["known_at"], **APRIL) == before
    assert "'=Cards <b>" in {row["subject"] for row in rows}
    counted = [
        row
        for row in rows
        if row["unit"] == "complaints" and (row["value"] != "0" or row["section"] == "total")
    ]
    assert len(counted) > 80
    for row in counted:
        assert len(api.auditor.get(row["cases"].removeprefix("/v1"))["items"]) == int(row["value"]), row


@sqlite_only
def test_complaint_counts_when_it_was_received_however_its_case_came_to_be(api):
    account = api.account(terms=None)
    early, kept = api.case(account), api.case(account, key="kept")
    api.agent.post(f"{early}/complaint", {"received_at": "2026-04-07", "reason": "As stamped."}, "PATCH")
    assert keys(api, **APRIL) == ["CL-1"]
    merge(api.agent, early, kept)
    assert keys(api, **APRIL) == ["kept"]
    ticket = {"ticket_id": "1", "opened_at": "2026-01-15"}
    [synced] = api.bridge.post(f"/accounts/{account}/tickets", {"items": [ticket]}, method="PUT")["items"]
    text = "This is unacceptable. I want to make a formal complaint, and I demand a refund."
    say(api, f"/cases/{synced['case_id']}", text, occurred_at="2026-04-20T09:00Z")
    assert api.auditor.get(RETURN, **APRIL)["total"]["received"] == len(keys(api, **APRIL)) == 2


@sqlite_only
@pytest.mark.parametrize(
    ("path", "params", "field"),
    [
        (RETURN, {"from": "2026-05-02", "to": "2026-05-01"}, "to"),
        (RETURN, {"regulator": "ofcom"}, "regulator"),
        ("/reports/complaints", {"measure": "happy"}, "measure"),
        ("/reports/complaints", {"name": "Loans"}, "by"),
    ],
)
def test_question_that_makes_no_sense_is_refused_at_each_door(api, path, params, field):
    assert field in api.auditor.refused(422, path, method="GET", params=params)["detail"]
    page = "/reports" if path == RETURN else "/reports/cases"
    Visitor(api, api.auditor).open(f"{page}?{urlencode(params)}", 422)


@sqlite_only
def test_console_and_command_line_give_the_same_figures_and_their_cases(api, spring, cli):
    auditor = Visitor(api, api.auditor)
    page = auditor.open("/reports?from=2026-04-01&to=2026-04-30")
    assert "Loans 2 2 1 2 0 100.0% 30 EUR 50 USD" in page.section("product")
    assert "Cards &lt;b&gt;" in page.html
    figures = dict(findall(r'<a href="([^"]+)">(\d+)</a>', page.html))
    bars = dict(findall(r'<a href="([^"]+)"><title>[^<]*: (\d+)</title>', page.html))
    assert len(figures) > 40
    assert len(bars) == 9
    for link, count in (figures | bars).items():
        assert auditor.open(unescape(link)).html.count('<th scope="row">') == int(count), link
    [download] = [link for link in page.links if "format=csv" in link]
    assert "total,2026-04-01/2026-04-30,received,4," in auditor.open(download).html

    days = ("--from", APRIL["from"], "--to", APRIL["to"], "--known-at", api.position)
    assert cli("report", "return", *days, "--json").json == api.auditor.get(
        RETURN, known_at=api.position, **APRIL
    )
    assert "| Unknown | 1 | 1 | 0 | 0 | 1 | Not known | None |" in cli("report", "return", *days).out
    listed = cli(
        "report", "complaints", *days, "--measure", "upheld", "--by", "cause", "--name", "FEES", "--json"
    )
    assert [line["key"] for line in listed.json["items"]] == ["old", "easter"]


@sqlite_only
def test_cfpb_export_is_counted_in_the_cfpbs_bands_and_says_what_it_does_not_know(api):
    under(api, "us_cfpb")
    header = (
        "Date received,Product,Issue,Company,Submitted via,Date sent to company,"
        "Company response to consumer,Timely response?,Complaint ID"
    )
    rows = (
        "2026-04-02,Mortgage,Escrow,A BANK,Web,2026-04-03,Closed with monetary relief,Yes,7001",
        "2026-04-05,Mortgage,Escrow,A BANK,Web,2026-04-05,Closed with explanation,No,7002",
    )
    load(api.agent, *rows, header=header)
    total = api.auditor.get(RETURN, **APRIL)["total"]
    assert total["time_to_close"] == {
        "within_15_days": 0,
        "within_60_days": 0,
        "over_60_days": 0,
        "time_unknown": 2,
    }
    assert (total["closed"], total["open"], total["deadline_missed"]) == (2, 0, 1)
    assert (total["percent_upheld"], total["no_verdict"], total["redress_unknown"]) == (None, 2, 1)


@sqlite_only
def test_day_of_receipt_is_the_regulators(api):
    case = api.case(api.account(terms=None), key="sydney")
    say(api, case, "My claim was refused.", occurred_at="2026-04-01T08:00+11:00")
    assert keys(api, **APRIL) == []
    api.agent.post(f"{case}/commitments", {"preset": "asic_rg271"})
    assert keys(api, **APRIL) == ["sydney"]
    under(api, "asic_rg271")
    load(api.agent, "late,Ann Lee,ann@mail.example,Loans,2026-04-30 22:15,,,")
    assert keys(api, **APRIL) == ["sydney", "late"]
    assert deadlines(api, "late")["asic_rg271"][0] == "2026-05-30"
