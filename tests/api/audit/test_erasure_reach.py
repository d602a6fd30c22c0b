"""Erasure where a person's name travels: replies, notices, the books, search, feeds and chats."""

import pytest

from tests.support.channels import SECRETS, Channels
from tests.support.compensation import pay
from tests.support.personal_data import ADDRESS, NAME, complaint, files_holding, tables_holding
from tests.support.receiver import Receiver
from tests.support.replies import known_as, queued
from tests.support.smtp_server import SmtpServer

TRACES = ("Varnhagen", "Ilse", ADDRESS)
BOSS = "boss@ovens.example"


@pytest.fixture
def smtp():
    with SmtpServer() as server:
        yield server


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


@pytest.fixture
def more_settings(smtp):
    return SECRETS | smtp.settings | {"FEED_ALLOWED_HOSTS": "127.0.0.1"}


@pytest.mark.parametrize("whom", [{"person": ADDRESS}, {"account": "Quayside Mills"}], ids=min)
def test_a_name_goes_from_wherever_it_travelled_and_feeds_go_on(api, ledger, smtp, receiver, tmp_path, whom):
    case, channels = complaint(api), Channels(api)
    known_as(api, api.manager, email=BOSS)
    queued(api, case, "Dear Mrs. Varnhagen, we will write again on Friday.", to=ADDRESS)
    api.agent.post(f"{case}/phone-answers", {"to": NAME, "text": "We are looking into it."})
    api.agent.post(f"{case}/escalations", {"reason": "Varnhagen wants a manager."})
    api.agent.post(f"{case}/tags", {"tags": ["Varnhagen"]})
    pay(api.bridge, api.agent.get(case)["account_id"], description=f"Paid by {NAME}")
    channels.telegram("Any news?", **{"from": {"id": 4711, "first_name": "Ilse", "last_name": "Varnhagen"}})
    channels.slack(f"{NAME} rang again.")
    api.work()
    assert len(smtp.mails) == 2

    feed = {"url": receiver.url, "types": ["case.ticket_logged"], "description": f"Set up for {NAME}"}
    api.admin.post("/subscriptions", feed)
    api.ticket(case, "T-2")
    api.agent.post(f"{case}/briefings", {"to": BOSS})
    assert api.agent.get("/search", q="Varnhagen")["items"]
    request = whom | {"reason": "She asked."}
    unlinked = api.admin.post("/erasures/preview", request)["elsewhere"]
    assert sorted(one["kind"] for one in unlinked) == ["message", "message", "subscription"]
    api.admin.post("/erasures", request | {"also_erase": [one["id"] for one in unlinked]})
    api.work()

    assert tables_holding(ledger, *TRACES) == files_holding(tmp_path, *TRACES) == []
    assert api.agent.get("/search", q="Varnhagen")["items"] == []
    assert not any(b"Varnhagen" in mail.raw for mail in smtp.mails[2:])
    assert [event["data"]["ticket_id"] for event in receiver.accepted] == ["T-2"]
