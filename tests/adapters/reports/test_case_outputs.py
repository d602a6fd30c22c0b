from email import message_from_bytes, policy

import pytest

from adapters.reports.briefing import briefing_mail
from adapters.reports.outputs import SENDER, summary_text
from application.findings.reviewing import case_report
from domain.replies.checks import admits_fault
from tests.projections.findings.given import BLAME, BUG, brief, csv_rows, download, reporting, say
from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only

DEMAND = "We demand a permanent fix by Friday, or we will switch vendors."


def mail_of(api, case, **params):
    return message_from_bytes(download(api, f"{case}/briefing", **params), policy=policy.SMTP)


def briefing(api, case, **params):
    return " ".join(mail_of(api, case, **params).get_content().split())


def decisions(api, case, **params):
    return [(d["who"], d["what"], d["due"]) for d in api.agent.get(f"{case}/report", **params)["decisions"]]


def test_decisions_follow_the_credit_from_exclusion_to_issue(api):
    case = api.case(api.account(purchase_channel="Gadget Hut"))
    api.ticket(case)

    def next_step():
        ((who, what, _),) = decisions(api, case)
        return f"{who}: {what}"

    assert next_step().startswith("Legal: Rule on")
    ruling = {"summary": "Reviewed.", "exclusion": "non_authorized_channel", "exclusion_applies": False}
    api.legal.post(f"{case}/legal-guidance", ruling)
    assert "Offer the SLA credit of 600 USD. It is over the limit of 500 USD" in next_step()
    body = {"basis": "sla_credit", "amount": "600", "unit": "USD", "reason": "Owed."}
    credit = api.agent.post(f"{case}/compensations", body)
    assert next_step() == "Manager: Approve, lower or reject: SLA credit of 600 USD."
    api.manager.post(f"{case}/escalations/{credit['escalation_id']}/approve", {"reason": "Owed."})
    assert next_step() == "Case owner: Issue what was approved: SLA credit of 600 USD."
    api.agent.post(f"{case}/compensations/{credit['id']}/issue", {})
    assert decisions(api, case) == []
    assert "The credit of 600 USD for 1 SLA breach (T-1) has been issued." in briefing(api, case)


def test_customers_deadline_dates_the_decisions_until_someone_answers(api):
    case = api.case()
    say(api, case, "customer", DEMAND, at="2026-05-26T09:00:00Z")
    assert [(who, due) for who, _, due in decisions(api, case, as_of="2026-05-27T09:00:00Z")] == [
        ("Manager", "2026-05-29"),
        ("Engineering", "2026-05-29"),
    ]
    assert "Their deadline of 2026-05-29 passed" in briefing(api, case)

    api.agent.post(f"{case}/phone-answers", {"to": "Ann Lee", "text": "A technician comes on Friday."})
    assert [who for who, _, _ in decisions(api, case)] == ["Engineering"]


def test_many_clocks_do_not_crowd_a_decision_out_of_the_briefing(api):
    case = api.case()
    for number in range(12):
        api.ticket(case, f"T-{number}", hours=None, opened_at="2026-06-01T08:00:00Z")
    api.agent.post(f"{case}/escalations", {"reason": "May we name the cause?", "to": "legal"})
    assert "Attend to 10 more clocks, listed in the report. 4. Legal: Answer a question." in briefing(
        api, case
    )


def test_briefing_tells_what_changed_since_the_last_one(api):
    case = reporting(api, "Harbour Bakeries")
    say(api, case, "product", BUG)
    say(api, case, "engineering", BLAME)
    assert "NEW SINCE" not in briefing(api, case)
    brief(api, case)
    assert "NEW SINCE THE LAST BRIEFING - Nothing." in briefing(api, case)

    say(api, case, "engineering", BUG)
    api.ticket(case, "T-2")
    news = briefing(api, case).partition("NEW SINCE")[2].partition("DECISIONS")[0]
    assert "Engineering and product reported a firmware or software bug (E-17)." in news
    assert "Legal has not confirmed it" in news
    assert "Superseded: the blame" in news
    assert "The credit was nothing. It is now 600 USD owed" in news


def test_breach_that_only_the_clock_brought_is_news(api):
    case = api.case()
    api.ticket(case, hours=None, opened_at="2026-06-01T08:00:00Z")
    brief(api, case)
    assert "BRIEFING - We missed the P2 response target of 24 h on T-1." in briefing(
        api, case, as_of="2026-06-03T09:00:00Z"
    )


@pytest.mark.parametrize("legal_confirms", [False, True])
def test_briefing_admits_no_fault_whatever_others_wrote(api, legal_confirms):
    admission = "Our firmware is defective."
    case = reporting(api, "Harbour Bakeries")
    brief(api, case)
    reporting(api, f"Orchard Mills. {admission}")
    api.agent.post("/products", {"name": "PV-40", "defect_rate_percent": 9, "industry_average_percent": 2})
    say(api, case, "engineering", BUG)
    say(api, case, "customer", "Replace this faulty unit today. I will post on Reddit that it is defective.")
    api.agent.post(f"{case}/findings", {"finding_type": "high_defect_rate", "reason": admission})
    api.legal.post(f"{case}/legal-guidance", {"summary": admission, "fault_confirmed": legal_confirms})

    for since in (None, 0):
        mail = mail_of(api, case, **{} if since is None else {"since": since})
        assert not admits_fault(f"{mail['Subject']}\n\n{mail.get_content()}")
        assert "Engineering reported a firmware" in mail.get_content()
        assert "The defect rate on record for PV-40 is 9%" in mail.get_content()


@pytest.mark.parametrize(
    "name", ["海港面包有限公司" * 12, "Harbour\r\nBcc: x@example.org", "=?utf-8?q?a=0Ab?="]
)
def test_briefing_is_a_valid_mail_whatever_the_account_is_called(api, name):
    case = api.case(api.account(name))
    report = case_report(api.operator, case.rpartition("/")[2])
    raw = briefing_mail(report, sender=SENDER, to="lead@example.org")
    mail = message_from_bytes(raw, policy=policy.SMTP)

    assert (mail.defects, mail["To"], mail["Bcc"]) == ([], "lead@example.org", None)
    assert mail["Date"].datetime.tzinfo
    assert mail["Message-ID"].startswith("<")
    assert name.split()[0][-10:] in mail["Subject"]
    assert name.split()[0][:10] in mail.get_content()
    assert max(map(len, raw.split(b"\r\n"))) <= 998


def test_users_text_stays_text_in_the_report_the_csv_and_the_terminal(api):
    name = "=1+1 <b>x</b> | [a](b)\n# Heading \x1b[2J"
    case = api.case(api.account(name), title=name)
    api.ticket(case, issue=name)

    report = download(api, f"{case}/report", format="markdown").decode()
    assert not any(markup in report for markup in ("<b>", "[a](", "\n# Heading", "</b> |", "\x1b"))
    assert csv_rows(api, case)[0]["affected_party"].startswith("'=1+1")
    assert "\x1b" not in summary_text(case_report(api.operator, case.rpartition("/")[2]))


def test_report_leads_with_decisions_and_holds_the_whole_timeline(api):
    case = api.case()
    api.ticket(case, issue="PV-40 reboots")
    say(api, case, "customer", f"Our annual contract is $6,000. The outage cost us $9,000. {DEMAND}")
    report = download(api, f"{case}/report", format="markdown").decode()

    assert [line for line in report.splitlines() if line.startswith("## ")][:4] == [
        "## Bottom line",
        "## Decisions needed",
        "## What the customer wants",
        "## What we owe, and why",
    ]
    assert "1 × 1% × 60,000 USD = 600 USD" in report
    assert "60,000 USD, but the customer says 6,000 USD" in report
    assert "“The outage cost us $9,000.”" in report
    timeline = report.partition("## Timeline")[2]
    assert all(f"| {item['position']} |" in timeline for item in api.agent.get(f"{case}/timeline")["items"])
