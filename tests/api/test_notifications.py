from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace

import pytest

from application.escalations import deciding
from tests.support import compensation
from tests.support.fixtures import sqlite_only
from tests.support.replies import CUSTOMER, known_as, set_rules
from tests.support.slack_server import SlackServer
from tests.support.smtp_server import SmtpServer
from tests.support.telegram_server import TelegramServer

BOSS, REP, COUNSEL = "boss@ovens.example", "rep@ovens.example", "counsel@law.example"


@pytest.fixture
def to():
    with ExitStack() as stack:
        mail, slack, telegram = (stack.enter_context(k()) for k in (SmtpServer, SlackServer, TelegramServer))
        yield SimpleNamespace(mail=mail, slack=slack, telegram=telegram)


@pytest.fixture
def more_settings(to):
    chats = {"SLACK_STAFF_CHANNEL": "C0STAFF", "TELEGRAM_STAFF_CHAT": "-100"}
    return to.mail.settings | to.slack.settings | to.telegram.settings | chats


@pytest.fixture
def case(api):
    for client, email in ((api.manager, BOSS), (api.agent, REP), (api.legal, COUNSEL)):
        known_as(api, client, email=email)
    return api.case(api.account("Harbour <!channel>", contacts=[{"name": "Ines", "email": CUSTOMER}]))


def recipients(to):
    return sorted(address for mail in to.mail.mails for address in mail.recipients)


def test_an_escalation_reaches_its_deciders_with_buttons_and_the_decision_its_asker(api, case, to):
    offer = compensation.propose(api.agent, case, 5000, "points")
    api.work()
    api.work()
    [mail], [post], [message] = to.mail.mails, to.slack.posts, to.telegram.messages
    assert (mail.recipients, post["channel"], message["chat_id"]) == ([BOSS], "C0STAFF", "-100")
    assert mail["Auto-Submitted"] == "auto-generated"
    assert all("5,000 points" in text for text in (mail.get_content(), post["text"], message["text"]))
    assert "<!channel>" not in str(post)
    value = f"{case.rpartition('/')[2]}:{offer['escalation_id']}"
    buttons = [(button["action_id"], button["value"]) for button in post["blocks"][1]["elements"]]
    assert buttons == [("escalation_approve", value), ("escalation_reject", value)]

    compensation.approve(api.manager, case, offer, amount="3000")
    api.work()
    assert "3,000 points: approved" in to.mail.mailbox(REP)[0].get_content()
    assert recipients(to) == [BOSS, REP]
    assert {item["status"] for item in api.agent.get(f"{case}/notifications")["items"]} == {"sent"}


@sqlite_only
def test_a_question_for_legal_goes_to_legal_and_one_that_is_settled_to_nobody(api, case, to):
    api.agent.post(f"{case}/escalations", {"reason": "May we say so?", "to": "legal"})
    settled = api.agent.post(f"{case}/escalations", {"reason": "Take over?"})
    api.agent.post(f"{case}/escalations/{settled['id']}/withdraw", {"reason": "Solved."})
    api.work()
    assert recipients(to) == [COUNSEL]


@sqlite_only
def test_imported_history_notifies_nobody(api, case, to):
    call = replace(api.operator, quiet=True)
    question = deciding.Question(reason="From the old helpdesk.")
    deciding.ask(call, case.rpartition("/")[2], question)
    api.work()
    assert (to.mail.mails, to.slack.posts) == ([], [])
    deciding.ask(api.operator, case.rpartition("/")[2], question)
    api.work()
    assert recipients(to) == [BOSS]


@sqlite_only
def test_the_owner_is_warned_and_managers_hear_of_the_breach(api, case, to, clock):
    api.manager.post(f"{case}/assign", {"owner_id": api.agent.id})
    api.ticket(case, hours=None, opened_at=clock.now.isoformat())
    api.work()
    clock.advance(hours=23)
    api.work()
    assert recipients(to) == [REP]
    assert "nears its response target" in to.mail.mails[0]["Subject"]
    clock.advance(hours=2)
    api.work()
    assert recipients(to) == [BOSS, REP, REP]


@sqlite_only
def test_a_promise_brings_a_reminder(api, case, to, clock):
    promise = {"summary": "Send the report", "due_at": "2026-06-05T12:00:00Z", "owner_id": api.agent.id}
    api.agent.post(f"{case}/commitments", promise)
    clock.advance(days=4)
    api.work()
    assert recipients(to) == [REP]
    assert "Send the report" in to.mail.mails[0].get_content()


@sqlite_only
def test_managers_hear_of_a_phone_answer_only_if_it_has_problems(api, case, to):
    for text in ("A technician comes on Friday.", "I have refunded 900 USD."):
        api.agent.post(f"{case}/phone-answers", {"to": "Ines", "text": text})
    api.work()
    assert recipients(to) == [BOSS]


@sqlite_only
def test_a_briefing_goes_only_to_staff(api, case, to):
    set_rules(api, company_domains=["ovens.example"])
    position = api.position
    for outsider in (CUSTOMER, "a@ovens.example.net", "a@notovens.example", "other@law.example"):
        refused = api.agent.refused(409, f"{case}/briefings", {"to": [BOSS, outsider]})
        assert refused["code"] == "recipient_not_staff"
    assert api.position == position
    api.agent.post(f"{case}/briefings", {"to": ["ceo@Ovens.example", COUNSEL, COUNSEL.upper()]})
    api.work()
    assert [address.lower() for address in sorted(recipients(to), key=str.lower)] == [
        "ceo@ovens.example",
        COUNSEL,
    ]
    assert to.mail.mails[0]["Subject"].startswith("[Internal] Briefing")


@sqlite_only
def test_someone_who_is_shut_out_before_delivery_gets_nothing(api, case, to):
    set_rules(api, company_domains=["ovens.example"])
    sent = api.agent.post(f"{case}/briefings", {"to": BOSS})
    api.admin.post(f"/principals/{api.manager.id}", {"roles": []}, method="PATCH")
    api.work()
    assert to.mail.mails == []
    assert api.agent.get(f"{case}/notifications/{sent['id']}")["cause"] == "recipient_not_staff"


@sqlite_only
def test_a_doubtful_send_to_staff_is_repeated_under_the_same_id(api, case, to, clock):
    to.mail.drop_next()
    sent = api.agent.post(f"{case}/briefings", {"to": BOSS})
    for _ in range(3):
        api.work()
        clock.advance(minutes=5)
    first, second = to.mail.mails
    assert first["Message-ID"] == second["Message-ID"]
    assert api.agent.get(f"{case}/notifications/{sent['id']}")["status"] == "sent"


@sqlite_only
def test_question_that_a_reading_raised_says_so_beside_the_quotation(api, case, to):
    api.ticket(case)
    api.agent.post(
        f"{case}/messages", {"party": "customer", "text": "We bought it from Bargain Traders Ltd."}
    )
    api.work()
    api.work()
    text = to.mail.mailbox(COUNSEL)[0].get_content()
    assert "suggested by the reader, not confirmed: “We bought it from Bargain Traders" in text
