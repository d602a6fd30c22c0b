import json
import os
import subprocess
import sys
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest

from api.composition import open_ledger
from api.settings import PREFIX, Settings
from application.jobs import Worker
from tests.support import compensation
from tests.support.fixtures import sqlite_only
from tests.support.replies import (
    CUSTOMER,
    HARMLESS,
    approved,
    codes,
    consent,
    draft,
    events_of,
    known_as,
    path,
    queued,
)
from tests.support.slack_server import SlackServer
from tests.support.smtp_server import SmtpServer
from tests.support.telegram_server import TelegramServer

ADDRESSES = {"email": CUSTOMER, "slack": "C0HARBOUR", "telegram": "4821"}


@pytest.fixture
def servers():
    with ExitStack() as stack:
        kinds = {"email": SmtpServer, "slack": SlackServer, "telegram": TelegramServer}
        yield {channel: stack.enter_context(kind()) for channel, kind in kinds.items()}


@pytest.fixture
def more_settings(servers):
    return {name: value for server in servers.values() for name, value in server.settings.items()}


def arrived(servers, channel):
    return getattr(servers[channel], {"email": "mails", "slack": "posts", "telegram": "messages"}[channel])


def status(api, reply):
    return api.agent.get(path(reply))["status"]


def work_without(settings, clock, name):
    environment = {key: value for key, value in os.environ.items() if key != PREFIX + name}
    with open_ledger(Settings(environment), clock) as ledger:
        Worker(ledger).drain()


def test_only_a_sent_reply_arrives_and_it_is_threaded(api, servers):
    case = api.case()
    for channel, source_id in {
        "email": "<m1@h.example>",
        "slack": "C0HARBOUR:17.05",
        "telegram": "4821:9",
    }.items():
        message = {"party": "customer", "text": "Any news?", "subject": "Cold oven", "sender": CUSTOMER}
        api.agent.post(f"{case}/messages", message | {"channel": channel, "source_id": source_id})
    replies = [approved(api, case, channel=channel, to=to) for channel, to in ADDRESSES.items()]
    draft(api.agent, case)
    api.work()
    assert not any(arrived(servers, channel) for channel in ADDRESSES)

    for reply in replies:
        api.manager.post(path(reply, "send"))
    api.work()
    api.work()
    [mail], [post], [message] = (arrived(servers, channel) for channel in ADDRESSES)
    assert (mail.recipients, mail.get_content().strip()) == ([CUSTOMER], HARMLESS)
    assert mail["Subject"] == replies[0]["subject"] == "Re: Cold oven"
    assert mail["In-Reply-To"] == mail["References"] == "<m1@h.example>"
    assert (post["channel"], post["thread_ts"], post["text"]) == ("C0HARBOUR", "17.05", HARMLESS)
    assert (message["reply_parameters"]["message_id"], message["text"]) == (9, HARMLESS)
    assert {status(api, reply) for reply in replies} == {"sent"}
    assert (
        api.manager.refused(409, path(replies[0], "resend"), {"reason": "Again."})["code"] == "already_sent"
    )


@sqlite_only
def test_a_default_subject_never_carries_money_or_an_admission(api):
    case = api.case()
    message = {"party": "customer", "text": "Well?", "sender": CUSTOMER, "channel": "email"}
    api.agent.post(f"{case}/messages", message | {"subject": "We will refund 900 USD"})
    assert draft(api.agent, case)["subject"] == "Your case CL-1"


@sqlite_only
def test_a_reply_waits_for_its_channel_and_goes_only_if_its_checks_still_pass(api, servers, settings, clock):
    case = api.case()
    offer = compensation.propose(api.agent, case, 50)
    plain, promise, dropped = (
        queued(api, case),
        queued(api, case, "We will credit 50 USD."),
        queued(api, case),
    )
    clock.advance(days=30)
    work_without(settings, clock, "SMTP_URL")
    assert (status(api, plain), arrived(servers, "email")) == ("queued", [])

    api.agent.post(compensation.step(case, offer, "withdraw"), {})
    api.agent.post(path(dropped, "withdraw"))
    api.work()
    assert [mail.get_content().strip() for mail in arrived(servers, "email")] == [HARMLESS]
    [stopped] = api.manager.get("/replies")["items"]
    assert (stopped["id"], stopped["status"], codes(stopped)) == (
        promise["id"],
        "blocked",
        ["unapproved_amount"],
    )
    assert api.manager.refused(409, path(promise, "send"), {})["code"] == "reply_not_approved"


@sqlite_only
@pytest.mark.parametrize("channel", ADDRESSES)
def test_a_doubtful_send_is_repeated_only_by_a_manager(api, servers, clock, channel):
    case = api.case()
    reply = queued(api, case, channel=channel, to=ADDRESSES[channel])
    servers[channel].drop_next()
    for _ in range(3):
        api.work()
        clock.advance(days=1)
    assert (status(api, reply), len(arrived(servers, channel))) == ("outcome_unknown", 1)
    assert api.manager.refused(409, path(reply, "send"), {})["code"] == "delivery_unsettled"
    api.agent.refused(403, path(reply, "resend"), {"reason": "It never came."})
    api.manager.post(path(reply, "resend"), {"reason": "It never came."})
    api.work()
    assert (status(api, reply), len(arrived(servers, channel))) == ("sent", 2)


def test_a_worker_killed_in_the_middle_of_a_send_leaves_a_doubt_and_no_second_mail(api, servers, clock):
    clock.now = datetime.now(UTC) - timedelta(minutes=1)
    known_as(api, api.manager, telegram="77")
    reply = queued(api, api.case())
    servers["email"].hold_next()
    command = [sys.executable, "-m", "api.cli", "worker", "--once"]
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}) as worker:
        try:
            assert servers["email"].holding.wait(60)
        finally:
            worker.kill()
    assert status(api, reply) == "sending"

    clock.advance(hours=1)
    api.work()
    seen = api.agent.get(path(reply))
    assert (seen["status"], seen["delivery"]["cause"]) == ("outcome_unknown", "worker_lost")
    assert len(arrived(servers, "email")) == 1
    assert sum("may or may not have been sent" in one["text"] for one in arrived(servers, "telegram")) == 1
    assert api.manager.post(path(reply, "confirm-sent"))["status"] == "sent"


@sqlite_only
@pytest.mark.parametrize("channel", ["slack", "telegram"])
def test_retry_after_holds_back_the_whole_channel(api, servers, clock, channel):
    case = api.case()
    replies = [queued(api, case, channel=channel, to=ADDRESSES[channel]) for _ in range(2)]
    servers[channel].rate_limit_next(120)
    api.work()
    clock.advance(seconds=110)
    api.work()
    assert len(servers[channel].requests) == 1
    clock.advance(seconds=11)
    api.work()
    assert [status(api, reply) for reply in replies] == ["sent", "sent"]


@sqlite_only
def test_a_passing_refusal_is_tried_for_four_days_and_a_lasting_one_once(api, servers, clock):
    case, mail = api.case(), servers["email"]
    mail.refusals = {CUSTOMER: "451 Busy", "gone@harbour.example": "550 No such user gone@harbour.example"}
    busy, gone = queued(api, case), queued(api, case, to="gone@harbour.example")
    seen = []
    for _ in range(4):
        api.work()
        seen.append((status(api, busy), status(api, gone)))
        clock.advance(hours=40)
    assert seen == [("queued", "failed")] * 3 + [("failed", "failed")]
    assert [event["data"]["cause"] for event in events_of(api, case, "reply.delivery_failed")] == [
        "smtp_550",
        "smtp_451",
    ]
    mail.refusals = {}
    fixed = api.agent.post(path(gone), {"to": CUSTOMER}, method="PATCH")
    api.manager.post(path(fixed, "approve"), consent(fixed))
    api.manager.post(path(fixed, "send"))
    api.work()
    assert (status(api, fixed), len(mail.mails)) == ("sent", 1)


@sqlite_only
def test_no_token_reaches_a_log_or_an_event(api, servers, capfd, caplog):
    case = api.case()
    for channel in ("slack", "telegram"):
        server = servers[channel]
        server.answer_next({"ok": False, "error": server.token, "description": server.token}, 400)
        server.drop_next()
        for _ in range(2):
            queued(api, case, channel=channel, to=ADDRESSES[channel])
    api.work()
    events = events_of(api, case, "reply.")
    assert sum("cause" in event["data"] for event in events) == 4
    written = json.dumps(events) + "".join(capfd.readouterr()) + caplog.text
    assert not any(servers[channel].token in written for channel in ("slack", "telegram"))


def test_an_erased_person_gets_nothing_that_was_queued_or_is_drafted_later(api, servers):
    case = api.case(api.account(contacts=[{"name": "Ines Duarte", "email": CUSTOMER}]))
    waiting, other = queued(api, case), queued(api, case, to="tom@harbour.example")
    api.admin.post("/erasures", {"person": CUSTOMER, "reason": "She asked."})
    later = draft(api.agent, case)
    assert api.manager.refused(409, path(later, "approve"), consent(later))["code"] == "reply_erased"
    api.work()
    assert (status(api, waiting), status(api, other)) == ("cancelled", "sent")
    assert [mail.recipients for mail in arrived(servers, "email")] == [["tom@harbour.example"]]
