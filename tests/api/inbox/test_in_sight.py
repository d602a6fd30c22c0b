"""A customer's message is on an open case or in the inbox, whichever way it came."""

import random
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from application.inbox.mailbox import fetch_mail
from tests.support.channels import SECRETS, mail
from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only
from tests.support.replies import set_rules

INES = {"name": "Ines Duarte", "email": "ines@harbour.example"}
VAGUE, COMPLAINT, THANKS = "And last night as well.", "The oven is broken, we want a refund.", "Many thanks!"


@pytest.fixture
def more_settings(folder, slack, telegram):
    return SECRETS | slack.settings | telegram.settings | folder.settings


@pytest.fixture
def closed(api):
    case = api.case(api.account(contacts=[INES]))
    api.agent.post(f"{case}/close", {})
    return case


def post(api, case, text, **fields):
    return api.agent.post(f"{case}/messages", {"party": "customer", "text": text} | fields)["id"]


def upload(api, case, letter):
    return api.agent.post(f"{case}/evidence", files={"file": ("mail.eml", bytes(letter))})


def test_message_to_a_closed_case_waits_until_the_case_reopens(api, channels, closed):
    post(api, closed, VAGUE)
    post(api, closed, "I am away.", automatic=True)
    post(api, closed, "A note.", party="support")
    for _ in range(2):
        assert (channels.inbox(), channels.inbox("case_ids")) == ([VAGUE], [[closed.rpartition("/")[2]]])
        api.ledger.rebuild()
    api.agent.post(f"{closed}/reopen", {})
    post(api, closed, "Any news?")
    api.agent.post(f"{closed}/close", {})
    assert channels.inbox() == []
    post(api, closed, "Any news?")
    assert channels.inbox() == ["Any news?"]


@sqlite_only
def test_complaint_reopens_but_an_older_one_that_is_added_to_the_record_waits(api, channels, closed):
    upload(api, closed, mail(COMPLAINT))
    assert (api.agent.get(closed)["status"], channels.inbox()) == ("closed", [COMPLAINT])
    post(api, closed, f"{COMPLAINT} Now.")
    assert (api.agent.get(closed)["status"], channels.inbox()) == ("open", [])


@sqlite_only
@pytest.mark.parametrize(("text", "status", "waiting"), [(VAGUE, "open", []), (THANKS, "closed", [THANKS])])
def test_filing_under_a_closed_case_reopens_it_unless_it_is_thanks(
    api, channels, closed, text, status, waiting
):
    api.agent.post(f"/inbox/{channels.telegram(text)['id']}/link", {"case": "CL-1"})
    assert (api.agent.get(closed)["status"], channels.inbox(), channels.on(closed)) == (
        status,
        waiting,
        [text],
    )


@sqlite_only
def test_waiting_message_can_reopen_its_case_or_leave_it_for_a_new_one(api, channels, closed):
    new, same = post(api, closed, "Something else."), post(api, closed, VAGUE)
    api.agent.post(f"/inbox/{new}/open")
    assert (channels.on("/cases/CL-2"), channels.on(closed), channels.inbox()) == (
        ["Something else."],
        [VAGUE],
        [VAGUE],
    )
    api.agent.post(f"/inbox/{same}/link", {"case": "CL-1"})
    assert (api.agent.get(closed)["status"], channels.inbox()) == ("open", [])


@sqlite_only
def test_edit_brings_a_dismissed_message_back(api, channels, closed):
    same = {"conversation_id": "c", "message_id": 1, "case": "CL-1"}
    api.agent.post(f"/inbox/{channels.bridge(THANKS, **same)['id']}/dismiss")
    channels.bridge(VAGUE, **same)
    assert channels.inbox() == [VAGUE]


def test_thanks_and_receipts_go_at_a_stroke_and_nothing_else_does(api, channels, closed):
    post(api, closed, VAGUE)
    post(api, closed, THANKS)
    channels.bridge("Received.")
    channels.bridge("Thanks, but it is still cold.")
    channels.bridge("Your mail was read.", automatic=True)
    api.work()
    api.auditor.refused(403, "/inbox/dismiss-thanks")
    assert channels.inbox(thanks=True) == [THANKS, "Received.", "Your mail was read."]
    assert [api.agent.post("/inbox/dismiss-thanks")["dismissed"] for _ in range(2)] == [3, 0]
    assert (channels.inbox(), api.agent.get(closed)["status"]) == (
        [VAGUE, "Thanks, but it is still cold."],
        "closed",
    )


@sqlite_only
def test_the_stroke_on_the_command_line_and_in_the_console(api, channels, cli, closed):
    post(api, closed, THANKS)
    assert cli("inbox", "dismiss-thanks").out == "Dismissed: 1.\n"
    post(api, closed, "Got it.")
    vague = post(api, closed, VAGUE)
    agent = Visitor(api, api.agent)
    assert "which is closed" in agent.open(f"/inbox/{vague}").text
    agent.do("/inbox", "/dismiss-thanks")
    assert channels.inbox() == [VAGUE]


@sqlite_only
def test_imported_mail_waits_and_old_mail_is_listed_apart(api, channels, cli, closed, tmp_path):
    for text, days in (("Lately", 2), ("Long ago", 400)):
        letter = mail(text, Date=format_datetime(datetime.now(UTC) - timedelta(days)))
        (tmp_path / "a.eml").write_bytes(bytes(letter))
        cli("import", "messages", "a.eml")
    assert (channels.inbox(), channels.inbox(status="history")) == (["Lately"], ["Long ago"])


def test_random_messages_are_in_sight_and_never_on_another_customers_case(
    api, channels, cli, folder, tmp_path, database_url
):
    chance = random.Random(database_url[:6])
    set_rules(api, company_domains=["ovens.example"])
    addresses, cases = [f"buyer@firm{number}.example" for number in range(3)], {}
    for number, address in enumerate(addresses):
        account = api.account(f"Firm {'ABC'[number]}", terms=None, contacts=[{"email": address}])
        channels.bind("telegram", conversation=100 + number, account=account)
        channels.bind("slack", conversation=f"C{number}", account=account, party="customer")
        own = cases[address] = [api.agent.get(api.case(account)) for _ in range(3)]
        api.agent.post(f"/cases/{own[0]['id']}/merge", {"into": own[1]["key"], "reason": "The same."})
        for case in own[1 : 1 + number]:
            api.agent.post(f"/cases/{case['id']}/close", {})
    ids = []

    def by_mail(text, sender, **headers):
        letter = mail(text, sender, **{"In_Reply_To": chance.choice([None, *ids])} | headers)
        ids.append(letter["Message-ID"])
        folder.deliver(letter)
        fetch_mail(api.operator)

    def by_forward(text, who):
        by_mail(
            f"--- Forwarded message ---\nFrom: {who}\nSubject: Ovens\n\n{text}",
            "tom@ovens.example",
            In_Reply_To=None,
        )

    def by_import(text, who):
        (tmp_path / "a.eml").write_bytes(bytes(mail(text, who, Date=None)))
        cli("import", "messages", "a.eml")

    def by_move(text, who):
        spare = api.case(cases[who][0]["account_id"])
        to = chance.choice(cases[who][1:])["key"]
        api.agent.post(f"{spare}/messages/{post(api, spare, text)}/move", {"to": to, "reason": "Misfiled."})
        api.agent.post(f"{spare}/close", {})

    def own_case(who):
        return f"/cases/{chance.choice(cases[who])['key']}"

    doors = [
        by_mail,
        lambda text, who: by_mail(text, "Group <support@ovens.example>", checked="pass", X_Original_From=who),
        lambda text, who: by_mail(text, "noreply@ovens.example", checked="pass", Reply_To=who),
        by_forward,
        lambda text, who: channels.telegram(text, 100 + addresses.index(who)),
        lambda text, who: channels.slack(text, f"C{addresses.index(who)}"),
        lambda text, who: channels.bridge(text, sender=who),
        lambda text, who: post(api, own_case(who), text),
        lambda text, who: upload(api, own_case(who), mail(text, who)),
        by_import,
        by_move,
    ]
    for number, door in enumerate(chance.sample(doors * 2, len(doors) * 2)):
        who, key = chance.choice(addresses), f"CL-{chance.randint(1, 9)}: " * chance.randint(0, 1)
        words = chance.choice([VAGUE, COMPLAINT, THANKS, "HB-90 error E-17", "Hm."])
        door(text := f"{key}{words} ({number})", who)
        api.work()
        places = [
            case for case in api.agent.get("/cases")["items"] if text in channels.on(f"/cases/{case['id']}")
        ]
        assert {case["account_id"] for case in places} <= {cases[who][0]["account_id"]}, text
        assert text in channels.inbox() or any(case["status"] == "open" for case in places), text
        for case in places if chance.random() < 0.6 else ():
            api.agent.request("POST", f"/cases/{case['id']}/close", {})
