"""A call that is made again, after the world has moved on."""

import json

import pytest

from tests.support.casework import WHY, id_of, merge
from tests.support.compensation import decision, issue, issued, propose, step
from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only


@pytest.fixture
def account(api):
    return api.account()


@pytest.fixture
def case(api, account):
    return api.case(account)


def goodwill(case, **what):
    return {"case": id_of(case), "basis": "goodwill", "reason": "Sorry."} | (
        what or {"amount": 20, "unit": "USD"}
    )


def test_neither_another_offers_end_nor_a_reversal_lets_a_retry_pay_again(api, assistant, account, case):
    first = {"id": assistant("propose_compensation", **goodwill(case))["compensation_id"]}
    issue(api.agent, case, first)
    api.manager.post(decision(case, propose(api.agent, case, 9000), "reject"), WHY)
    assert assistant("propose_compensation", **goodwill(case))["compensation_id"] == first["id"]

    api.manager.post(step(case, first, "reverse"), WHY)
    again = assistant("propose_compensation", **goodwill(case))
    assert (again["compensation_id"], again["status"]) == (first["id"], "reversed")
    assert "request_id" in again["next"]
    assert issued(api, account) == {}


def test_a_remedy_is_one_proposal_however_it_is_spelled(assistant, case):
    made = [
        assistant("propose_compensation", **goodwill(case, remedy=one)) for one in ("New seal", "new_seal")
    ]
    assert made[0]["compensation_id"] == made[1]["compensation_id"]


def test_what_a_colleague_issued_first_is_told_as_posted(api, assistant, account, case):
    issue(api.agent, case, propose(api.agent, case, 20))
    (known,) = assistant("get_customer_history", account_id=account)["compensations"]
    assert assistant("issue_compensation", case=known["case"], compensation_id=known["compensation_id"])[
        "is_posted"
    ]
    assert issued(api, account) == {"USD": "20.00"}


def test_a_retry_is_known_over_midnight_and_by_key_or_id_but_not_a_day_later(api, assistant, clock, case):
    clock.now = clock.now.replace(hour=23, minute=59)
    asked = {"to": "manager", "question": "May we collect the oven?"}
    first = assistant("ask", case=id_of(case), **asked)
    clock.advance(minutes=2)
    assert assistant("ask", case=api.agent.get(case)["key"].lower(), **asked) == first
    clock.advance(days=1)
    later = assistant("ask", case=id_of(case), **asked)
    assert later["question_id"] != first["question_id"]
    assert assistant("ask", case=id_of(case), **asked) == later


def test_a_merged_case_does_not_read_as_one_on_which_nothing_is_owed(api, assistant, account, case):
    api.ticket(case)
    merge(api.agent, case, kept := api.case(account))
    for tool in ("get_credit", "get_findings", "get_case"):
        assert id_of(kept) in assistant.refused(tool, case=id_of(case))["error"]


def test_no_retry_brings_an_erased_customer_back(api, assistant):
    opening = {"name": "Zelda Quorn", "kind": "person", "title": "Zelda's sofa", "text": "Zelda here."}
    opened = assistant("open_case", **opening)
    draft = {
        "case": opened["case"],
        "text": "We refund Zelda 900 USD.",
        "channel": "email",
        "to": "z@q.example",
    }
    assistant("draft_reply", **draft)
    api.admin.post("/erasures", WHY | {"account": opened["account_id"]})

    assert assistant.refused("open_case", **opening)["code"] == "asked_before_erasure"
    again = assistant("draft_reply", **draft)
    assert (again["status"], "tell_customer" in again, "Zelda" in json.dumps(again)) == (
        "cancelled",
        False,
        False,
    )
    assert assistant("find_customer", name="Zelda")["matches"] == []


def test_a_failure_after_the_commit_does_not_claim_that_nothing_changed(
    api, assistant, account, case, monkeypatch
):
    approved = propose(api.agent, case, 20)
    monkeypatch.setattr("api.mcp.tools.money.get_compensation", None)
    failed = assistant.refused("issue_compensation", case=id_of(case), compensation_id=approved["id"])
    assert (failed["tell_customer"], issued(api, account)) == (
        "I could not confirm that just now.",
        {"USD": "20.00"},
    )
