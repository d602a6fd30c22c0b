from api.cli.ledger import operator_call
from application.inbox.bridge import BridgeMessage, relay
from tests.support.channels import mail
from tests.support.fixtures import sqlite_only


def test_item_is_linked_opened_or_dismissed_and_a_rebuild_agrees(api, channels):
    case = api.case()
    linked, opened, dismissed, _ = (channels.telegram(f"Item {chat}", chat)["id"] for chat in (1, 2, 3, 4))
    api.agent.post(f"/inbox/{linked}/link", {"case": "CL-1"})
    api.agent.refused(422, f"/inbox/{opened}/open")
    new = api.agent.post(f"/inbox/{opened}/open", {"account": "Alder Mills"})
    api.agent.post(f"/inbox/{dismissed}/dismiss")
    api.agent.refused(409, f"/inbox/{linked}/dismiss")
    api.agent.refused(409, f"/inbox/{opened}/open", {"account": "Alder Mills"})
    api.auditor.refused(403, f"/inbox/{dismissed}/restore")
    assert (channels.on(case), api.agent.get(f"/cases/{new['key']}")["title"]) == (["Item 1"], "Item 2")
    for _ in range(2):
        assert (channels.inbox(), channels.inbox(status="dismissed")) == (["Item 4"], ["Item 3"])
        api.ledger.rebuild()
    api.agent.post(f"/inbox/{dismissed}/restore")
    assert (channels.inbox(channel="Telegram"), channels.inbox(channel="slack")) == (["Item 3", "Item 4"], [])
    assert channels.telegram("More", 1)["place"] == "case"


@sqlite_only
def test_linking_brings_the_thread_and_can_correct_the_party(api, channels):
    case = api.case()
    parent = channels.slack("Confirmed: it is a firmware bug.")
    channels.slack("Thanks.", thread_ts=parent["ts"])
    api.work()
    api.agent.post(f"/inbox/{parent['id']}/link", {"case": "CL-1", "party": "engineering"})
    api.work()
    assert (channels.on(case, "party"), channels.inbox()) == (["engineering", "support"], [])
    assert "firmware_bug_confirmed" in channels.findings(case)


@sqlite_only
def test_remembered_sender_is_known_in_any_chat(api, channels):
    case = api.case()
    api.agent.post(f"/inbox/{channels.bridge('Hello')['id']}/link", {"case": "CL-1", "remember": True})
    channels.bridge("Me again")
    assert channels.on(case) == ["Hello", "Me again"]


@sqlite_only
def test_dismissed_message_is_not_routed_by_its_reading(api, channels):
    case = api.case()
    api.ticket(case, issue="HB-90 error E-17")
    api.agent.post(
        f"/inbox/{channels.slack('HB-90 error E-17, a test')['id']}/dismiss", {"reason": "A test."}
    )
    api.work()
    assert channels.on(case) == []


@sqlite_only
def test_imported_mail_waits_only_while_it_has_no_account(api, channels, cli, tmp_path):
    api.account(contacts=[{"name": "Ines Duarte", "email": "ines@harbour.example"}])
    for name, letter in {"a.eml": mail("Known"), "b.eml": mail("Unknown", "bo@alder.example")}.items():
        (tmp_path / name).write_bytes(bytes(letter))
        cli("import", "messages", name)
    assert (channels.inbox(), channels.inbox("proof")) == (["Unknown"], [None])


@sqlite_only
def test_erased_message_leaves_the_inbox_and_a_retry_does_not_bring_it_back(api, channels, cli):
    same = {"sender": "bo@alder.example", "conversation_id": "c", "message_id": 1}
    channels.bridge("My oven is cold.", **same)
    cli("erase", "--person", "bo@alder.example", "--reason", "Asked for it.")
    assert channels.bridge("My oven is cold.", **same)["outcome"] == "unchanged"
    api.work()
    assert channels.inbox() == []


@sqlite_only
def test_operator_binds_and_triages_on_the_command_line(cli):
    bound = cli("binding", "set", "sms", "--conversation", "1", "--party", "Sales", "--json").json
    assert "party=sales" in cli("binding", "list").out
    with operator_call() as call:
        for id in "12":
            relay(call, BridgeMessage(source="sms", conversation_id=id, message_id=id, sender="7", text="Hi"))
    first, second = cli("inbox", "list", "--json").json["items"]
    assert (first["party"], second["party"]) == ("sales", "customer")
    assert cli("inbox", "open", second["id"], "--account", "Alder").out == "Opened CL-1.\n"
    cli("inbox", "dismiss", first["id"])
    assert first["id"] in cli("inbox", "list", "--dismissed").out
    cli("inbox", "link", first["id"], "CL-1")
    cli("binding", "remove", bound["id"])
    assert cli("inbox", "list", "--dismissed", "--json").json["items"] == []
    assert cli("binding", "list", "--json").json["items"] == []
