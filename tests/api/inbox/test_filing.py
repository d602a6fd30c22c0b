"""Filing by hand: whose message it is, and what goes with it."""

import pytest

from tests.support.channels import mail
from tests.support.fixtures import sqlite_only


@pytest.fixture
def more_settings(folder):
    return folder.settings


def waiting(api):
    return [item["id"] for item in api.agent.get("/inbox")["items"]]


def test_message_of_a_customer_who_became_known_since_is_not_filed_under_another_unasked(api, channels):
    channels.bridge("Where is my parcel?", sender="wx-ann")
    theirs, other = api.account("Ann Lee", terms=None), api.account("Quay Mills", terms=None)
    channels.bind("wechat", sender="wx-ann", account=theirs)
    [id], case = waiting(api), api.case(other)
    for step, body in (("link", {"case": "CL-1"}), ("open", {"account_id": other})):
        problem = api.agent.refused(409, f"/inbox/{id}/{step}", body)
        assert (problem["code"], "Ann Lee" in problem["detail"]) == ("another_customer", True)
    assert len(api.agent.get("/cases")["items"]) == 1
    api.agent.post(f"/inbox/{id}/link", {"case": "CL-1", "other_account": True})
    assert channels.on(case) == ["Where is my parcel?"]
    refused = api.agent.refused(422, f"{case}/replies/from-template", {"kind": "holding"})
    assert refused["errors"][0]["field"] == "to"


def test_opening_a_case_takes_what_else_its_sender_has_waiting_and_nothing_more(api, channels):
    for text in ("First", "Second", "Dismissed"):
        channels.bridge(text, sender="wx-ann")
    channels.bridge("Another person", sender="wx-bob")
    channels.bridge("Another channel", sender="wx-ann", source="line")
    first, _, third, *_ = waiting(api)
    api.agent.post(f"/inbox/{third}/dismiss")
    opened = api.agent.post(f"/inbox/{first}/open", {"account": "Ann Lee"})
    assert channels.on(f"/cases/{opened['id']}") == ["First", "Second"]
    assert channels.inbox() == ["Another person", "Another channel"]
    assert [one["sender"] for one in api.agent.get("/bindings")["items"]] == ["wx-ann"]


@sqlite_only
def test_forged_mail_is_neither_remembered_nor_taken_along(api, channels, arrive):
    arrive(*(mail(f"Hello {verdict}", checked=verdict) for verdict in ("fail", "pass", "fail")))
    forged, genuine, _ = waiting(api)
    case = api.agent.post(f"/inbox/{forged}/open", {"account": "Someone"})
    assert len(channels.on(f"/cases/{case['id']}")) == 1
    assert api.agent.get("/accounts", email="ines@harbour.example")["items"] == []
    api.agent.post(f"/inbox/{genuine}/open", {"account": "Harbour Bakeries"})
    assert len(api.agent.get("/accounts", email="ines@harbour.example")["items"]) == 1
    assert len(waiting(api)) == 1


@sqlite_only
def test_search_leads_from_an_attachment_to_its_message_in_the_inbox(api, arrive):
    arrive(mail("See the note.", files=[("note.txt", b"The gasket has perished.")]))
    hits = api.agent.get("/search", q="gasket")["items"]
    assert [(hit["kind"], hit["inbox_id"]) for hit in hits] == [("evidence", *waiting(api))]
