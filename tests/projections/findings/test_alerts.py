from datetime import date, datetime

import pytest

from projections.findings.deadlines import due_from
from tests.projections.findings.given import alerts, findings, say, upload
from tests.support.clients import TERMS
from tests.support.fixtures import sqlite_only


@sqlite_only
@pytest.mark.parametrize(
    ("party", "text", "kinds"),
    [
        ("customer", "Sort this out or we will switch vendors.", ["churn_threat"]),
        ("customer", "Our lawyers will sue you.", ["legal_threat"]),
        ("customer", "Our annual contract is $6,000.", ["contract_value_mismatch"]),
        ("customer", "Our annual contract is €60,000.", ["contract_value_mismatch"]),
        ("customer", "Our annual contract is $60,000.", []),
        ("support", "Legal says that the exclusion does not apply.", ["ruling_suggested"]),
    ],
)
def test_message_raises_an_alert_and_no_finding(api, party, text, kinds):
    case = api.case()
    say(api, case, party, text)
    found = alerts(api, case)
    assert (list(found), findings(api, case)) == (kinds, {})
    assert all(alert["evidence"][0]["quote"] == text for alert in found.values())


@sqlite_only
def test_guidance_answers_a_suggested_ruling(api):
    case = api.case(api.account(purchase_channel="Gadget Hut"))
    say(api, case, "legal", "Legal says that the exclusion does not apply.")
    assert findings(api, case)["sla_exemption_clause"]["status"] == "open"
    ruling = {"summary": "Reviewed.", "exclusion": "non_authorized_channel", "exclusion_applies": False}
    api.legal.post(f"{case}/legal-guidance", ruling)
    assert alerts(api, case) == {}


@sqlite_only
def test_unconfirmed_terms_and_a_missed_claim_window_are_alerts(api):
    account = api.account(terms=None)
    credits = [TERMS["credits"][0] | {"claim_within_days": 5}]
    api.agent.post(f"/accounts/{account}/contracts", TERMS | {"credits": credits})
    case = api.case(account)
    api.ticket(case)
    assert set(alerts(api, case)) == {"unconfirmed_terms", "claim_window_missed"}


@sqlite_only
def test_probable_duplicate_names_the_other_account(api):
    api.account("Harbour Bakeries")
    case = api.case(api.account("Harbour Bakeries North"))
    assert "the same as Harbour Bakeries." in alerts(api, case)["probable_duplicate"]["message"]


@sqlite_only
def test_unread_files_and_rejected_rows_are_named(api):
    case = api.case()
    upload(api, case, "dump.bin", bytes(range(256)))
    rows = "ticket_id,date,priority,response_time_h\nT-1,2026-05-02,P2,30\nT-2,someday,P2,4\n"
    upload(api, case, "tickets.csv", rows.encode())

    found = alerts(api, case)
    assert "dump.bin" in found["unread_file"]["message"]
    assert "1 row of tickets.csv" in found["rejected_rows"]["message"]
    assert findings(api, case)["sla_breach"]["evidence"][0]["source"] == "tickets.csv, row 2"


TUESDAY = datetime.fromisoformat("2026-05-05T16:00:00+08:00")


@pytest.mark.parametrize(
    ("wording", "due"),
    [
        ("within 24 hours", datetime.fromisoformat("2026-05-06T16:00:00+08:00")),
        ("48小时内", datetime.fromisoformat("2026-05-07T16:00:00+08:00")),
        ("within five business days", date(2026, 5, 12)),
        ("in the next 2 weeks", date(2026, 5, 19)),
        ("三天内", date(2026, 5, 8)),
        ("this week", date(2026, 5, 8)),
        ("本周内", date(2026, 5, 8)),
        ("by Monday", date(2026, 5, 11)),
        ("周四前", date(2026, 5, 7)),
        ("by noon tomorrow", date(2026, 5, 6)),
        ("by EOD", date(2026, 5, 5)),
        ("by 2026-06-02", date(2026, 6, 2)),
        ("by 2026-02-31", None),
        ("by next Friday", None),
        ("by Friday, 22 May", date(2026, 5, 22)),
        ("before June 3rd", date(2026, 6, 3)),
        ("by 2 January 2027", date(2027, 1, 2)),
        ("5月20日前", date(2026, 5, 20)),
        ("by the 3rd", None),
        ("by 5/6", None),
        ("15日内", date(2026, 5, 20)),
        ("15日前", None),
        ("asap", None),
    ],
)
def test_deadline_gets_a_date_only_if_it_has_one_reading(wording, due):
    assert due_from(wording, TUESDAY) == due
