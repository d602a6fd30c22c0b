import pytest

from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only

ANN = {"name": "Ann Reed", "email": "ann@example.org", "phone": "+44 7700 900123", "postcode": "LS1 4AP"}


@pytest.fixture
def ann(api):
    return api.account("Ann Reed", None, contacts=[ANN])


def offered(page):
    return [at["value"] for tag, at in page.tags if at.get("name") == "account_id"]


def test_one_request_opens_the_account_the_case_and_the_message_or_none(api):
    body = ANN | {"kind": "person", "title": "Late", "text": "I want a refund by Friday."}
    before = api.agent and api.position
    assert "mail address" in api.agent.refused(422, "/cases/intake", body | {"email": "ann@"})["detail"]
    assert api.position == before
    opened = api.agent.post("/cases/intake", body)
    [contact] = api.agent.get(f"/accounts/{opened['account_id']}")["contacts"]
    [said] = api.agent.get(f"/cases/{opened['key']}/messages")["items"]
    assert contact.items() >= ANN.items()
    assert (said["party"], said["author"]) == ("customer", "Ann Reed")
    assert api.agent.refused(409, "/cases/intake", body)["code"] == "customer_may_be_known"


@sqlite_only
@pytest.mark.parametrize(
    "told",
    [
        {"name": "ann  REED"},
        {"name": "Reed"},
        {"name": "A. N. Other", "email": "ANN@example.org"},
        {"name": "Misheard", "phone": "07700 900123", "postcode": "X1 1XX"},
    ],
)
def test_a_match_is_offered_and_never_taken(api, ann, told):
    agent = Visitor(api, api.agent)
    form, before = agent.open("/new-case").form("/open"), api.position
    assert offered(agent.send(form, intent="look", **told)) == [ann, "new"]
    asked = agent.send(form, title="Late", text="Where is it?", **told)
    kept = asked.form("/open")
    assert (asked.status, api.position, offered(asked)) == (409, before, [ann, "new"])
    assert ("account_id" in kept.fields, kept.fields["text"]) == (False, "Where is it?")
    agent.send(kept, account_id=ann)
    assert api.agent.get("/cases/CL-1")["account_id"] == ann
    assert [one | {"id": 0} for one in api.agent.get(f"/accounts/{ann}")["contacts"]] == [ANN | {"id": 0}]


@sqlite_only
def test_namesake_gets_an_account_of_their_own_once_however_often_it_is_sent(api, ann):
    agent = Visitor(api, api.agent)
    form = agent.open("/new-case").form("/open")
    for _ in range(2):
        agent.send(form, name="Ann Reed", title="Late", account_id="new")
    [case] = api.agent.get("/cases")["items"]
    assert api.agent.get(f"/accounts/{case['account_id']}")["probable_duplicate_of"] == [ann]
    assert case["owner_id"] == api.agent.id


@sqlite_only
def test_known_customer_gains_a_contact_only_when_asked(api):
    firm = api.account(terms=None)
    told = {"account_id": firm, "name": "harb", "contact": "Bo", "phone": "0113 496 0000", "title": "x"}
    Visitor(api, api.agent).do("/new-case", "/open", keep_contact="true", **told)
    account = api.agent.get(f"/accounts/{firm}")
    assert (account["name"], [one["name"] for one in account["contacts"]]) == ("Harbour Bakeries", ["Bo"])
