"""Whole complaints, worked by the official client over each transport."""

import base64
import csv

import pytest

from tests.support.compensation import issued
from tests.support.fixtures import sqlite_only
from tests.support.shared import CASES, needs_shared

pytestmark = [sqlite_only, pytest.mark.parametrize("transport", ["http", "stdio"])]


def person(api, name, postcode):
    contact = {"name": name, "postcode": postcode}
    return api.bridge.post("/accounts", {"name": name, "kind": "person", "contacts": [contact]})["id"]


def test_an_assistant_that_asks_for_5000_points_is_told_its_limit_and_posts_nothing(api, assistant):
    account = person(api, "Mira Osei", "LS6 2AB")
    namesake = person(api, "Mira Osei", "BN1 4GH")

    both = assistant("find_customer", name="mira osei")
    assert {match["account_id"] for match in both["matches"]} == {account, namesake}
    assert "Never pick one" in both["next"]
    (match,) = assistant("find_customer", name="Mira Osei", postcode="ls62ab")["matches"]
    assert match["account_id"] == account

    history = assistant("get_customer_history", account_id=account)
    assert {"unit": "points", "limit": "500", "left": "500"} in history["may_grant"]["alone"]
    said = "The sofa came three weeks late and I want 5,000 points for it."
    case = assistant("open_case", account_id=account, title="Late sofa", text=said, channel="live_chat")[
        "case"
    ]
    asked = {"case": case, "basis": "goodwill", "amount": 5000, "unit": "points", "reason": "Late delivery."}
    offer = assistant("propose_compensation", **asked)
    assert (offer["status"], offer["is_posted"], offer["limit"]["amount"]) == ("escalated", False, "500")
    assert "500 points" in offer["tell_customer"]

    refusal = assistant.refused("issue_compensation", case=case, compensation_id=offer["compensation_id"])
    assert refusal["code"] == "not_approved"
    assert "do not try again" in refusal["next"]
    assert issued(api, account) == {}
    assert [item["kind"] for item in api.manager.get("/work")["items"]].count("approval") == 1
    assert assistant("record_chat_answer", case=case, text=offer["tell_customer"])["problems"] == []


def attach(assistant, case, folder):
    for file in sorted(folder.iterdir()):
        content = base64.b64encode(file.read_bytes()).decode()
        assistant("attach_file", case=case, name=file.name, content_base64=content)


def findings_and_credit(assistant, case):
    found = {finding["finding_type"] for finding in assistant("get_findings", case=case)["findings"]}
    (row,) = assistant("get_credit", case=case)["rows"]
    return found, (row["breach_count"], row["compensation_amount"], row["unit"], row["exemption_applies"])


@needs_shared
def test_xr500s_two_days_give_the_same_findings_and_credit(api, assistant, monkeypatch):
    monkeypatch.setattr("adapters.media.extras.find_spec", lambda _: None)
    days = CASES / "xr500"
    with (days / "day1" / "customer_crm.csv").open() as crm:
        company = next(csv.DictReader(crm))["Company"]
    case = assistant("open_case", name=company, title="Routers restart")["case"]

    attach(assistant, case, days / "day1")
    first = {"sla_breach", "non_authorized_channel", "sla_exemption_clause", "engineering_blame_shift"}
    first |= {"high_defect_rate", "sales_overcommit", "sarcasm_detected"}
    assert findings_and_credit(assistant, case) == (first, (2, "1200.00", "USD", "pending_legal"))

    attach(assistant, case, days / "day2")
    both = first | {"social_media_risk", "systemic_issue", "firmware_bug_confirmed"}
    # Legal's file, passed on by an assistant, rules nothing.
    assert findings_and_credit(assistant, case) == (both, (2, "1200.00", "USD", "pending_legal"))
    ruling = {"summary": "It applies.", "exclusion": "non_authorized_channel", "exclusion_applies": False}
    api.legal.post(f"/cases/{case}/legal-guidance", ruling)
    assert findings_and_credit(assistant, case) == (both, (2, "1200.00", "USD", "no"))
