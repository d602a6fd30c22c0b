import pytest

from tests.support.clients import TERMS
from tests.support.compensation import credit, propose
from tests.support.fixtures import sqlite_only

WHY = {"reason": "Because."}
RULING = {"summary": "We sold it ourselves.", "exclusion_applies": False}


@pytest.fixture
def excluded(api):
    """An account whose purchase channel triggers the exclusion."""
    return api.account(purchase_channel="A market stall")


def queue(client, **params):
    return client.get("/escalations", **params)["items"]


def sync(api, account, *numbers, hours=30):
    ticket = {"priority": "P2", "opened_at": "2026-05-20T09:00:00Z", "response_time_h": hours}
    items = [ticket | {"ticket_id": f"T-{number}"} for number in numbers]
    api.bridge.post(f"/accounts/{account}/tickets", {"items": items}, method="PUT")


def test_each_role_has_its_queue(api):
    case = api.case()
    money = propose(api.agent, case, 900)["escalation_id"]
    question = api.agent.post(f"{case}/escalations", WHY)["id"]
    legal = api.agent.post(f"{case}/escalations", WHY | {"to": "Legal"})["id"]

    def ids(client, **params):
        return [item["id"] for item in queue(client, **params)]

    assert (ids(api.manager), ids(api.legal)) == ([money, question], [legal])
    assert ids(api.agent) == ids(api.manager, to="all") == [money, question, legal]
    assert ids(api.manager, cursor=api.manager.get("/escalations", limit=1)["next"]) == [question]
    api.manager.post(f"{case}/escalations/{question}/reject", WHY)
    assert (ids(api.manager), ids(api.manager, status="rejected")) == ([money], [question])
    assert ids(api.manager, status="all") == [money, question]
    api.agent.refused(422, "/escalations?to=nobody", method="GET")
    api.agent.refused(422, f"{case}/escalations", WHY | {"to": "nobody"})


@sqlite_only
def test_the_manager_who_approves_a_takeover_owns_the_case(api):
    case = api.case()
    asked = api.agent.post(f"{case}/escalations", WHY | {"topic": "takeover"})
    approval = f"{case}/escalations/{asked['id']}/approve"
    api.manager.refused(422, approval, WHY | {"amount": "5"})
    api.manager.post(approval, WHY)
    assert api.agent.get(case)["owner_id"] == api.manager.id


@sqlite_only
def test_a_question_is_withdrawn_by_whoever_asked_or_a_manager(api):
    case = api.case()
    for client in (api.agent, api.manager):
        path = f"{case}/escalations/{api.agent.post(f'{case}/escalations', WHY)['id']}/withdraw"
        api.person("Another agent", "agent").refused(403, path)
        assert client.post(path)["status"] == "withdrawn"


@sqlite_only
def test_the_approver_sees_the_calculation_as_it_stood(api):
    api.ticket(case := api.case())
    ids = credit(api.agent, case, 600)["escalation_id"], api.agent.post(f"{case}/escalations", WHY)["id"]
    assert not api.manager.get(f"{case}/escalations/{ids[0]}")["calculation_changed"]
    api.ticket(case, "T-2")
    for id in ids:
        seen = api.manager.get(f"{case}/escalations/{id}")
        assert [row["compensation_amount"] for row in seen["assessment"]["rows"]] == ["600.00"]
        assert [finding["finding_type"] for finding in seen["assessment"]["findings"]] == ["sla_breach"]
        assert seen["calculation_changed"]


def test_a_pending_exclusion_asks_legal_once_and_only_a_ruling_settles_it(api, excluded):
    case = api.case(excluded)
    api.ticket(case, "T-0", hours=1)
    assert queue(api.legal) == []
    api.ticket(case)
    api.ticket(case, "T-2")
    [question] = queue(api.legal)
    assert (question["subject"], question["raised_by"]) == ("non_authorized_channel", None)
    for name in ("approve", "reject", "withdraw"):
        refusal = api.manager.refused(403, f"{case}/escalations/{question['id']}/{name}", WHY)
        assert refusal["code"] == "needs_legal_guidance"

    api.agent.post(f"{case}/escalations", WHY | {"to": "legal"})
    api.agent.post(f"{case}/messages", {"party": "legal", "text": "The exclusion does not apply."})
    assert len(queue(api.legal)) == 2
    api.legal.post(f"{case}/legal-guidance", {"summary": "It was our fault.", "fault_confirmed": True})
    assert queue(api.legal) == [question]
    api.legal.post(f"{case}/legal-guidance", RULING)
    api.ticket(case, "T-3")
    assert [item["status"] for item in api.agent.get(f"{case}/escalations")["items"]] == ["answered"] * 2


@sqlite_only
@pytest.mark.parametrize("last", ["terms", "channel", "message", "person"])
def test_legal_is_asked_whichever_fact_comes_last(api, last):
    stall = {"purchase_channel": "A market stall"}
    account = api.account(terms=None, **stall) if last == "terms" else api.account()
    api.ticket(case := api.case(account))
    assert queue(api.legal) == []
    if last == "terms":
        api.manager.post(f"/accounts/{account}/contracts", TERMS)
    elif last == "channel":
        api.bridge.post(f"/accounts/{account}", stall, method="PATCH")
    elif last == "message":
        api.agent.post(f"{case}/messages", {"party": "customer", "text": "We bought it from Gadget Barn."})
    else:
        api.agent.post(f"{case}/exclusions", {"exclusion": "non_authorized_channel"} | WHY)
    assert len(queue(api.legal)) == 1


@sqlite_only
def test_legal_is_asked_when_an_unanswered_ticket_becomes_overdue(api, clock, excluded):
    api.ticket(api.case(excluded), hours=None, opened_at=clock.now.isoformat())
    api.work()
    assert queue(api.legal) == []
    clock.advance(hours=25)
    api.work()
    assert len(queue(api.legal)) == 1


@sqlite_only
def test_new_terms_reach_every_open_case_of_a_large_account(api):
    account = api.account(terms=None, purchase_channel="A market stall")
    sync(api, account, *range(60))
    sync(api, account, 99, hours=1)
    api.manager.post(f"/accounts/{account}/contracts", TERMS)
    assert 0 < len(queue(api.legal)) < 60
    api.work()
    assert len(queue(api.legal)) == 60


@sqlite_only
def test_the_question_goes_with_a_synced_ticket_into_its_complaint(api, excluded):
    sync(api, excluded, 1, 2)
    assert len(queue(api.legal)) == 2
    case = api.case(excluded)
    api.ticket(case, "T-1")
    api.ticket(case, "T-2")
    assert [f"/cases/{item['case_id']}" for item in queue(api.legal)] == [case]
    api.legal.post(f"{case}/legal-guidance", RULING)
    assert credit(api.agent, case, 1200)["status"] == "escalated"
