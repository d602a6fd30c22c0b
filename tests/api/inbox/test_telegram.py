import json
from unittest.mock import Mock
from uuid import UUID

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from domain.refusals import Unavailable
from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only

TEAM = {"id": -1001234567890, "type": "supergroup", "title": "Engineering"}


def test_wrong_secret_or_oversized_body_stores_nothing(api, channels):
    for secret in (None, "wrong", b"\xe9"):
        assert channels.telegram_body("{}", secret).status_code == 401
    assert channels.telegram_body(" " * (2**20 + 1)).status_code == 413
    assert api.position == 0


def test_message_id_is_unique_only_in_its_chat(channels):
    outcomes = [channels.telegram("Any news?", chat, message_id=1)["outcome"] for chat in (1, 1, 2)]
    assert outcomes == ["created", "unchanged", "created"]
    assert channels.inbox("conversation") == ["1", "2"]


def test_edits_within_one_second_apply_once_each(api, channels):
    channels.telegram("one", message_id=1)
    for text in ("one", "two", "three", "two"):
        channels.telegram(text, kind="edited_message", message_id=1, edit_date=1780000000)
    assert channels.inbox() == ["three"]


def test_hidden_link_is_placed_by_utf16_units(channels):
    link = {"type": "text_link", "offset": 3, "length": 4, "url": "https://a.example"}
    channels.telegram("😡 this is it", entities=[link])
    assert channels.inbox() == ["😡 this (https://a.example) is it"]


def test_unusable_update_is_kept_and_acknowledged(channels):
    for body in ('{"update_id": 1, "poll": {}}', '{"message": {"text": "hi"}}', b"\xff\x00", "[" * 5000):
        assert [channels.telegram_body(body).json()["outcome"] for _ in "12"] == ["created", "unchanged"]
    assert len(channels.kept()) == 4


_ANY = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["id", "file_id", "message_id", "url", "name", "ts"]), inner, max_size=2
        )
    ),
    max_leaves=4,
)
_FIELDS = (
    "text date chat from message_id photo document entities reply_to_message ts files user thread_ts team"
)


@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(_FIELDS.split()), _ANY)
def test_no_genuine_delivery_is_refused(channels, field, value):
    message = {
        "message_id": 1,
        "date": 1,
        "chat": {"id": 1},
        "text": "Hi",
        "type": "message",
        "channel": "C1",
    }
    message |= {"ts": "1780000000.1", field: value}
    assert channels.telegram_body(json.dumps({"edited_message": message})).json()["id"]
    assert channels.slack_event(message)["id"]


def test_group_speaks_as_its_binding_but_not_for_forwards_or_once_public(api, channels):
    case = api.case()
    channels.telegram("CL-1 by its title", TEAM)
    channels.bind("telegram", conversation=TEAM["id"], party="engineering")
    channels.telegram("CL-1 bound", TEAM)
    channels.telegram("CL-1 forwarded", TEAM, forward_origin={"type": "hidden_user", "sender_user_name": "X"})
    channels.telegram("CL-1 public", TEAM | {"username": "ovens"})
    assert channels.on(case, "party") == ["customer", "engineering", "customer", "customer"]


def test_binding_follows_a_group_that_becomes_a_supergroup(channels):
    channels.bind("telegram", conversation=-55, party="product")
    channels.telegram(None, {"id": -55, "type": "group"}, migrate_to_chat_id=TEAM["id"])
    channels.telegram(None, TEAM, migrate_from_chat_id=-55)
    channels.telegram("Still us", TEAM)
    assert (channels.inbox("party"), channels.kept()) == (["product"], ["chat_moved"])


def test_busy_ledger_is_not_acknowledged_but_a_fault_of_ours_is(api, channels, monkeypatch):
    update = json.dumps({"message": {"message_id": 1, "chat": {"id": 1}, "text": "Hi"}})
    for error, status, kept in ((Unavailable("busy"), 503, []), (KeyError("bug"), 200, ["not_taken"])):
        monkeypatch.setattr("application.inbox.receiving.identify", Mock(side_effect=error))
        assert (channels.telegram_body(update).status_code, channels.kept()) == (status, kept)


def test_export_and_live_delivery_are_one_message(api, channels):
    case = api.case()
    channels.telegram("CL-1 It broke.", TEAM, message_id=7)
    exported = {"id": 7, "type": "message", "date": "2026-05-30T10:00:00", "text": "CL-1 It broke."}
    export = json.dumps({"id": 1234567890, "messages": [exported | {"from_id": "user1"}]})
    api.agent.post(f"{case}/evidence", files={"file": ("result.json", export)})
    assert api.agent.get(f"{case}/evidence")["items"][0]["kind"] == "chat"
    assert channels.on(case) == ["CL-1 It broke."]


def test_attachment_follows_its_message_out_of_the_inbox(api, channels, telegram, clock):
    case = api.case()
    document = {"file_id": telegram.add_file(b"It stopped."), "file_name": "notes.txt"}
    item = channels.telegram(None, caption="See this", document=document)
    channels.telegram(None, 2, document={"file_id": "huge", "file_size": 30 * 2**20})
    telegram.rate_limit_next(60)
    api.work()
    clock.advance(seconds=50)
    api.work()
    assert len(telegram.requests) == 1
    clock.advance(seconds=11)
    api.work()
    assert channels.inbox() == ["See this", ""]
    api.agent.post(f"/inbox/{item['id']}/link", {"case": "CL-1"})
    assert [file["name"] for file in api.agent.get(f"{case}/evidence")["items"]] == ["notes.txt"]


def test_attached_table_or_export_cannot_speak_as_engineering(api, channels, telegram):
    case = api.case()
    said = "Confirmed: E-17 is a firmware bug."
    export = {
        "channel_name": "engineering",
        "messages": [{"type": "message", "ts": "1780000000.1", "text": said}],
    }
    files = {
        "engineering.json": json.dumps(export),
        "m.csv": f"time,party,text\n2026-05-30,engineering,{said}\n",
    }
    for name, content in files.items():
        channels.telegram(
            "CL-1", document={"file_id": telegram.add_file(content.encode()), "file_name": name}
        )
    api.work()
    stored = api.agent.get(f"{case}/evidence")["items"]
    assert len(stored) == 2
    for file in stored:
        api.agent.post(f"{case}/evidence/{file['id']}/read", {})
    api.work()
    assert channels.on(case, "party") == ["customer", "customer"]
    assert "firmware_bug_confirmed" not in channels.findings(case)


def test_erasing_a_person_takes_their_chat_attachment(api, channels, telegram, cli):
    case = api.case(api.account(contacts=[{"name": "Ines Duarte", "email": "ines@harbour.example"}]))
    writer = {"from": {"id": 4711, "first_name": "Ines", "last_name": "Duarte"}}
    channels.telegram("CL-1", document={"file_id": telegram.add_file(b"It stopped.")}, **writer)
    api.work()
    [file] = api.agent.get(f"{case}/evidence")["items"]
    cli("erase", "--person", "ines@harbour.example", "--reason", "Asked for it.")
    with api.ledger.store.reading() as session:
        assert session.files.get(UUID(file["id"])) is None


def test_command_registers_the_webhook_with_its_secret(cli, telegram):
    assert "https://" in cli("telegram", "register", "http://cases.example", status=1).err
    run = cli("telegram", "register", "https://cases.example/")
    assert telegram.webhook["url"] == "https://cases.example/v1/webhooks/telegram"
    assert telegram.webhook["secret_token"] == "telegram_secret-1"
    assert "telegram_secret-1" not in run.out + run.err
    telegram.answer_next({"ok": False}, 401)
    assert "token_refused" in cli("telegram", "unregister", status=1).err
    cli("telegram", "unregister")
    assert telegram.webhook is None
