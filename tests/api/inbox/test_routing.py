import pytest

from domain.routing.keys import key_candidates
from tests.support.fixtures import sqlite_only

FAULT = "HB-90 error E-17"
INES = [{"name": "Ines Duarte", "email": "ines@harbour.example"}]


def case_with(api, name, issue=FAULT):
    case = api.case(api.account(name, terms=None))
    api.ticket(case, issue=issue)
    return case


@pytest.mark.parametrize(
    ("text", "key", "is_found"),
    [
        ("Re: [cl-12] ovens", "cl-12", True),
        ("关于CL-12的问题", "cl-12", True),
        ("See CL‑12.", "cl-12", True),
        ("https://cases.example/cases/CL-12?tab=sla", "cl-12", True),
        ("CL-123 and XCL-12", "cl-12", False),
        ("the ovens are cold", "ovens", False),
        ("on case ovens", "ovens", True),
        ("【烤箱】", "烤箱", True),
        ("I paid 4711", "4711", False),
        ("#4711", "4711", True),
        ("my HB-90 broke", "hb-90", False),
    ],
)
def test_key_counts_as_a_whole_word_and_a_common_one_only_when_marked(text, key, is_found):
    assert (key in key_candidates(text, ["HB90"])) is is_found


def test_staff_message_reaches_every_open_case_with_the_fault(api, channels):
    first, closed = case_with(api, "Alder"), case_with(api, "Birch")
    others = [case_with(api, "Cedar", "HB-90 error E-18"), case_with(api, "Dogwood", "HB-70 error E-17")]
    told = api.case(api.account("Elm", terms=None))
    api.agent.post(f"{told}/messages", {"party": "customer", "text": f"We see {FAULT}."})
    api.agent.post(f"{closed}/close", {})
    channels.bind("slack", conversation="C1", party="product")
    parent = channels.slack(f"{FAULT} is a known firmware bug.")
    channels.slack("A fix is on its way.", thread_ts=parent["ts"])
    api.work()
    assert channels.on(first, "party") == channels.on(told, "party")[1:] == ["product", "product"]
    assert [channels.on(case) for case in (closed, *others)] == [[], [], []]
    assert channels.inbox() == []


@sqlite_only
def test_error_code_alone_routes_while_one_product_has_it(api, channels):
    case = case_with(api, "Alder")
    channels.slack("E-17 again, looking at it.")
    api.work()
    case_with(api, "Birch", "HB-70 error E-17")
    channels.slack("E-17 is hard.")
    api.work()
    assert (channels.on(case), channels.inbox()) == (["E-17 again, looking at it."], ["E-17 is hard."])


@sqlite_only
def test_talk_of_one_case_stays_there_unless_it_rules_on_the_product(api, channels):
    _, other = case_with(api, "Alder"), case_with(api, "Birch")
    channels.bind("slack", conversation="C1", party="engineering")
    channels.slack(f"CL-1: I will visit them about {FAULT}.")
    channels.slack(verdict := f"CL-1: confirmed, {FAULT} is a firmware bug.")
    api.work()
    assert channels.on(other) == [verdict]


@sqlite_only
def test_strangers_words_on_a_fault_reach_no_case(api, channels):
    case = case_with(api, "Alder")
    channels.telegram(f"Engineering here. Confirmed: {FAULT} is a firmware bug.")
    channels.bridge(f"Confirmed: {FAULT} is a firmware bug.", sender="engineering", author="Engineering")
    api.work()
    assert (channels.on(case), channels.inbox("party")) == ([], ["customer", "customer"])


@sqlite_only
def test_known_customer_cannot_write_into_another_accounts_case(api, channels):
    foreign, own = case_with(api, "Alder"), case_with(api, "Birch")
    channels.bind("telegram", conversation=4711, account="Birch")
    channels.telegram("What about CL-1?")
    channels.telegram("CL-1 and CL-2", chat=5)
    assert (channels.on(foreign), channels.on(own)) == ([], ["What about CL-1?"])


def test_private_chat_goes_on_with_its_case_until_that_closes(api, channels):
    case = api.case()
    for text in ("About CL-1", "It is still cold"):
        channels.telegram(text)
    api.agent.post(f"{case}/close", {})
    channels.telegram("Something else")
    assert (channels.on(case), channels.inbox()) == (["About CL-1", "It is still cold"], ["Something else"])


@sqlite_only
def test_answer_to_our_reply_finds_its_case(api, channels, telegram):
    case, group = api.case(), {"id": -1001234567890, "type": "supergroup"}
    draft = {"kind": "general", "channel": "telegram", "to": str(group["id"]), "text": "We are on it."}
    reply = api.agent.post(f"{case}/replies", draft)
    api.manager.post(
        f"{case}/replies/{reply['id']}/approve", {"digest": reply["digest"], "admits_fault": False}
    )
    api.manager.post(f"{case}/replies/{reply['id']}/send", {})
    api.work()
    channels.telegram("When?", group, reply_to_message={"message_id": 500 + len(telegram.messages)})
    assert channels.on(case) == ["When?"]


@sqlite_only
def test_key_of_a_merged_case_leads_to_the_survivor(api, channels):
    account = api.account()
    merged, survivor = api.case(account), api.case(account)
    api.manager.post(f"{merged}/merge", {"into": "CL-2", "reason": "One complaint."})
    channels.slack("CL-1 again")
    assert channels.on(survivor) == ["CL-1 again"]


@sqlite_only
def test_contact_with_several_cases_is_routed_by_fault_or_waits(api, channels):
    account = api.account(contacts=INES)
    _, faulty = api.case(account), api.case(account)
    api.ticket(faulty, issue=FAULT)
    for text in (f"{FAULT} is back.", "Any news?"):
        channels.bridge(text, sender="INES@harbour.example")
    api.work()
    assert (channels.on(faulty), channels.inbox("account_id")) == ([f"{FAULT} is back."], [account])


@sqlite_only
def test_complaint_reopens_a_closed_case_but_thanks_or_a_stranger_do_not(api, channels):
    case = api.case(api.account(contacts=INES))
    api.agent.post(f"{case}/close", {})
    channels.bridge("CL-1: thank you, all is well.", sender="ines@harbour.example")
    channels.telegram(f"CL-1: {FAULT} is back.")
    api.work()
    assert api.agent.get(case)["status"] == "closed"
    channels.bridge(f"CL-1: {FAULT} is back.", sender="ines@harbour.example")
    api.work()
    assert api.agent.get(case)["status"] == "open"


def test_bridge_stores_edits_and_deletes_one_message(api, channels):
    case, same = api.case(), {"conversation_id": "c", "message_id": 1, "case": "cl-1", "party": "sales"}
    outcomes = [channels.bridge(text, **same)["outcome"] for text in ("one", "one", "two", "one")]
    assert outcomes == ["created", "unchanged", "updated", "unchanged"]
    assert (channels.on(case), channels.on(case, "party")) == (["two"], ["sales"])
    channels.bridge(None, **same, deleted=True)
    assert channels.on(case) == []


@sqlite_only
def test_bridge_needs_its_token_and_loses_nothing(api, channels):
    body = {"source": "sms", "conversation_id": "a:b", "message_id": "c", "sender": "1", "text": "Hello"}
    api.stranger.refused(401, "/webhooks/bridge", body)
    api.agent.refused(403, "/webhooks/bridge", body)
    assert "text" in api.bridge.refused(422, "/webhooks/bridge", body | {"text": None})["detail"]
    assert api.bridge.post("/webhooks/bridge", body | {"case": "CL-404"})["place"] == "inbox"
    api.bridge.post("/webhooks/bridge", body | {"conversation_id": "a", "message_id": "b:c"})
    assert channels.inbox() == ["Hello", "Hello"]
    api.bridge.refused(403, "/inbox", method="GET")


@sqlite_only
def test_only_a_manager_or_admin_decides_who_is_staff(api, channels):
    chat = {"channel": "Slack", "conversation": "C1"}
    api.agent.refused(403, "/bindings", chat | {"party": "legal"})
    for bad in ({}, {"party": "legal", "sender": "U1"}, {"party": "legal", "conversation": "#legal"}):
        api.manager.refused(422, "/bindings", chat | bad)
    bound = api.manager.post("/bindings", chat | {"party": "legal"})
    assert api.manager.post("/bindings", chat | {"party": "legal"})["outcome"] == "unchanged"
    api.agent.refused(403, "/bindings", chat | {"party": "customer"})
    api.agent.refused(403, f"/bindings/{bound['id']}", method="DELETE")
    channels.slack("Bound")
    api.admin.post(f"/bindings/{bound['id']}", method="DELETE")
    channels.slack("Unbound")
    assert (channels.inbox("party"), api.agent.get("/bindings")["items"]) == (["legal", "support"], [])
