"""A reply goes where the customer wrote."""

import json

import pytest

from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only
from tests.support.replies import consent, path

pytestmark = sqlite_only

GROUP = {"id": -1009876543210, "type": "supergroup", "title": "Harbour"}
VALUES = {"action": "testing the sensor", "next_update": "Friday", "product": "oven"}


def from_template(api, case, **more):
    [slots] = [kind["slots"] for kind in api.agent.get("/reply-kinds")["items"] if kind["kind"] == "holding"]
    values = {slot: value for slot, value in VALUES.items() if slot in slots}
    return api.agent.request(
        "POST", f"{case}/replies/from-template", {"kind": "holding", "values": values} | more
    )


def send(api, reply):
    api.manager.post(path(reply, "approve"), consent(reply))
    api.manager.post(path(reply, "send"), {})
    api.work()
    return api.agent.get(path(reply))["status"]


@pytest.mark.parametrize(
    ("chat", "fields", "place"),
    [
        ({"id": 4711, "type": "private"}, {}, {}),
        ({"id": -4711, "type": "group"}, {}, {}),
        (GROUP, {"message_thread_id": 3}, {}),
        (
            GROUP | {"is_forum": True},
            {"message_thread_id": 3, "is_topic_message": True},
            {"message_thread_id": 3},
        ),
        (
            GROUP | {"is_direct_messages": True},
            {"direct_messages_topic": {"topic_id": 88}},
            {"direct_messages_topic_id": 88},
        ),
    ],
)
def test_a_template_answers_in_the_customers_telegram_chat_and_topic(
    api, channels, telegram, chat, fields, place
):
    case, telegram.chats = api.case(), {chat["id"]: chat}
    written = channels.telegram("Any news on CL-1?", chat, **fields)
    assert send(api, from_template(api, case).json()) == "sent"
    [sent] = telegram.messages
    assert (int(sent["chat_id"]), sent["reply_parameters"]["message_id"]) == (
        chat["id"],
        written["message_id"],
    )
    assert {name: value for name, value in sent.items() if name.endswith(("thread_id", "topic_id"))} == place
    assert "Ines" in sent["text"]


def test_a_template_answers_in_the_customers_slack_thread(api, channels, slack):
    case = api.case()
    ts = channels.slack("Any news on CL-1?", team="T9")["ts"]
    assert send(api, from_template(api, case).json()) == "sent"
    assert [(post["channel"], post["thread_ts"]) for post in slack.posts] == [("C1", ts)]


def test_an_exported_groups_id_is_not_taken_for_a_persons(api):
    case = api.case()
    message = {"id": 5, "type": "message", "date": "2026-05-20T09:00:00", "from_id": "user7", "text": "Help"}
    export = {"name": "Harbour", "type": "private_supergroup", "id": 9876543210, "messages": [message]}
    api.agent.post(f"{case}/evidence", files={"file": ("result.json", json.dumps(export))})
    assert "no single address for telegram" in from_template(api, case, channel="telegram").text


@pytest.mark.parametrize("id", ["351910000123@s.whatsapp.net", "351910000123@c.us", "whatsapp:+351910000123"])
def test_a_whatsapp_id_is_a_phone_number_and_no_mail_address(api, channels, id):
    contact = {"name": "Rui Matos", "phone": "+351 910 000 123"}
    case = api.case(api.agent.post("/accounts", {"name": "Rui Matos", "contacts": [contact]})["id"])
    channels.bridge("Any news?", source="whatsapp", sender=id)
    assert channels.on(case) == ["Any news?"]
    reply = from_template(api, case).json()
    assert (reply["channel"], reply["to"]) == ("whatsapp", id)
    assert from_template(api, case, channel="email").status_code == 422
    assert from_template(api, case, channel="email", to=id).status_code == 422


def test_the_console_offers_the_chat_in_which_the_customer_wrote(api, channels, clock):
    case, agent = api.case(), Visitor(api, api.agent)

    def offered():
        page = agent.open(f"{case}/replies/new")
        forms = (page.form(ending).fields for ending in ("/new", "/from-template"))
        return {(fields["channel"], fields["to"]) for fields in forms}

    channels.bridge("About CL-1", source="whatsapp", sender="351910000123@c.us")
    assert offered() == {("whatsapp", "351910000123@c.us")}
    clock.advance(minutes=1)
    channels.telegram("About CL-1", GROUP)
    assert offered() == {("telegram", str(GROUP["id"]))}
