"""The XR-500 complaint, with no folder and no import: every fact comes the way it would at work."""

import csv
from datetime import datetime
from decimal import Decimal
from email import message_from_string

import pytest
import yaml

from application.jobs import Worker
from tests.support.channels import SECRETS, mail
from tests.support.notion_server import NotionServer
from tests.support.replies import known_as
from tests.support.shared import CASES, needs_shared
from tests.support.sheets_server import SheetsServer
from tests.support.smtp_server import SmtpServer

DAY_1 = {
    "sla_breach",
    "non_authorized_channel",
    "sla_exemption_clause",
    "engineering_blame_shift",
    "high_defect_rate",
    "sales_overcommit",
    "sarcasm_detected",
}
DAY_2 = DAY_1 | {"social_media_risk", "systemic_issue", "firmware_bug_confirmed"}
CASE, MANAGER = "/cases/CL-1", "manager@ovens.example"


@pytest.fixture
def office(tmp_path):
    with NotionServer() as notion, SheetsServer(tmp_path) as sheet, SmtpServer() as smtp:
        yield notion, sheet, smtp


@pytest.fixture
def more_settings(office, folder, slack, telegram):
    settings = dict(SECRETS)
    for service in (*office, folder, slack, telegram):
        settings |= service.settings
    return settings


def text_of(name):
    return (CASES / "xr500" / name).read_text(encoding="utf-8-sig")


def rows_of(name):
    return list(csv.DictReader(text_of(name).splitlines()))


def credit(api):
    rows = api.agent.get(f"{CASE}/sla")["rows"]
    return [
        (row["breach_count"], Decimal(row["compensation_amount"]), row["exemption_applies"]) for row in rows
    ]


@needs_shared
def test_both_days_through_the_channels_give_the_same_findings_and_credit(
    api, channels, clock, office, folder, monkeypatch
):
    # The models for photos and calls have tests of their own, and would make this one slow.
    monkeypatch.setattr("adapters.media.extras.find_spec", lambda _: None)
    notion, sheet, smtp = office

    def at(moment):
        clock.now = datetime.fromisoformat(moment)
        api.work()

    at("2026-03-23T08:00:00+08:00")
    letter = message_from_string(text_of("day1/complaint_email.txt"))
    customer, [crm] = letter["From"], rows_of("day1/customer_crm.csv")
    page = notion.add(crm | {"Email": customer})
    api.bridge.post("/sync/notion")
    terms = yaml.load(text_of("day1/contract_terms.yaml"), yaml.BaseLoader)
    account_name = terms.pop("account")
    [account] = api.agent.get("/accounts")["items"]
    api.manager.post(f"/accounts/{account['id']}/contracts", terms)
    for row in rows_of("day1/defect_rates.csv"):
        rates = {
            "defect_rate_percent": row["Defect Rate"],
            "industry_average_percent": row["Industry Average"],
        }
        api.agent.post("/products", {"name": row["Product"]} | {k: v.rstrip("%") for k, v in rates.items()})
    known_as(api, api.manager, email=MANAGER)
    for party in ("product", "engineering"):
        channels.bind("slack", conversation=f"C{party}", party=party)
    channels.bind("telegram", conversation=4711, account=account_name)

    files = [(path.name, path.read_bytes()) for path in (CASES / "xr500/day1").glob("*.jpg")]
    headers = {"Subject": letter["Subject"], "Date": "22 Mar 2026 10:00 +0800"}
    folder.deliver(mail(letter.get_payload(), customer, files=files, **headers))
    Worker(api.ledger).schedule_recurring()
    tickets = rows_of("day2/complaint_tickets.csv")
    sheet.rows[:] = [[*tickets[0], "Case"]]
    api.work()
    sheet.rows += [[*row.values(), "CL-1"] for row in tickets if row["Customer"] == account_name]
    api.bridge.post("/sync/sheets")

    manager, product, engineering, chat = rows_of("day1/messages.csv")
    folder.deliver(mail(manager["text"], MANAGER, checked="pass", Date="24 Mar 2026 08:30 +0800"))
    at(product["time"])
    channels.slack(product["text"], "Cproduct")
    question = channels.slack("Where does CL-1 stand?", "Cengineering")
    at(engineering["time"])
    channels.slack(engineering["text"], "Cengineering", thread_ts=question["ts"])
    at(chat["time"])
    channels.telegram(chat["text"])
    at("2026-03-24T09:00:00+08:00")
    assert (channels.findings(CASE), credit(api)) == (DAY_1, [(2, 1200, "pending_legal")])
    api.agent.post(f"{CASE}/briefings", {"to": MANAGER})

    at("2026-03-25T08:00:00+08:00")
    notion.edit(page, {"Note": rows_of("day2/customer_crm.csv")[0]["Note"]})
    sheet.rows += [[*row.values()] for row in tickets if row["Customer"] != account_name]
    [engineering] = rows_of("day2/messages.csv")
    at(engineering["time"])
    guidance = yaml.load(text_of("day2/legal_guidance.yaml"), yaml.BaseLoader)
    del guidance["from"]
    api.legal.post(f"{CASE}/legal-guidance", guidance)
    channels.slack(engineering["text"], "Cengineering")
    at("2026-03-25T09:00:00+08:00")
    assert (channels.findings(CASE), credit(api)) == (DAY_2, [(2, 1200, "no")])
    assert "firmware_bug_confirmed" in channels.findings("/cases/CL-2")
    assert channels.inbox() == []
    api.agent.post(f"{CASE}/briefings", {"to": MANAGER})

    draft = {"kind": "holding", "channel": "email", "to": customer, "text": "We will write again on Friday."}
    reply = api.agent.post(f"{CASE}/replies", draft)
    api.work()
    notices = api.agent.get(f"{CASE}/notifications")["items"]
    subjects = {notice["subject"] for notice in notices if notice["topic"] == "briefing"}
    assert len([one for one in smtp.mailbox(MANAGER) if one["Subject"] in subjects]) == 2
    assert smtp.mailbox(customer) == []
    api.manager.post(
        f"{CASE}/replies/{reply['id']}/approve", {"digest": reply["digest"], "admits_fault": False}
    )
    api.manager.post(f"{CASE}/replies/{reply['id']}/send", {})
    api.work()
    assert [one.get_content().strip() for one in smtp.mailbox(customer)] == [draft["text"]]
