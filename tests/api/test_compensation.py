import pytest

from application.compensation import posting
from application.escalations import deciding
from domain.refusals import Forbidden
from tests.support.compensation import (
    approve,
    decision,
    grounds,
    issue,
    issued,
    proposal,
    propose,
    set_policy,
    step,
)
from tests.support.fixtures import sqlite_only

WHY = {"reason": "Because."}


@pytest.fixture
def account(api):
    return api.account(terms=None)


@pytest.fixture
def case(api, account):
    return api.case(account)


def test_only_issuing_an_approved_grant_moves_the_balance_and_only_once(api, account, case):
    offer = propose(api.agent, case, 500, "points")
    assert (offer["status"], offer["escalation_id"]) == ("approved", None)
    assert api.agent.post(step(case, offer, "decline"), {})["status"] == "declined"
    assert api.agent.refused(409, step(case, offer, "issue"))["code"] == "compensation_ended"

    request = propose(api.agent, case, 5000, "points")
    assert (request["status"], grounds(request)) == ("escalated", ["over_limit"])
    assert "500 points" in request["tell_customer"]
    assert "may be refused" in request["tell_customer"]
    assert api.agent.refused(409, step(case, request, "issue"))["code"] == "not_approved"
    api.agent.refused(403, decision(case, request), WHY)
    approve(api.manager, case, request)
    assert issued(api, account) == {}

    posted = issue(api.agent, case, request)
    assert api.agent.refused(409, step(case, request, "issue"))["code"] == "already_issued"
    assert issued(api, account) == {"points": "5000"}
    before = api.agent.get(f"/accounts/{account}/compensation", known_at=posted["position"] - 1)
    assert (before["issued"], before["approved"]) == ([], [{"amount": "5000", "unit": "points"}])
    types = [item["type"] for item in api.agent.get(f"{case}/timeline")["items"]]
    assert {"case.compensation_proposed", "case.escalation_approved", "case.assessed"} <= set(types)


@sqlite_only
def test_a_bad_amount_or_unit_is_named_and_records_nothing(api, case):
    position = api.position
    for body, field in [
        *(
            (proposal(amount), "amount")
            for amount in ("0", "-5", "1.001", "ten", "NaN", "Infinity", "1e99", "")
        ),
        (proposal("1.5", "points"), "amount"),
        (proposal(5) | {"amount": True}, "amount"),
        (proposal(5) | {"amount": None}, "amount"),
        (proposal(5, "doubloons"), "unit"),
        (proposal(5) | {"unit": None}, "unit"),
        (proposal(5, basis="bribe"), "basis"),
        (proposal(5, reason=" "), "reason"),
        (proposal(5, remedy="replacement"), "remedy"),
        ({"basis": "goodwill", "remedy": "a laptop and 900 USD"} | WHY, "remedy"),
        (proposal(5, breaches=["T-1"]), "breaches"),
        (proposal(5, payment_id="INV-1"), "payment_id"),
        (proposal(5, status="approved"), "status"),
    ]:
        assert api.agent.refused(422, f"{case}/compensations", body)["errors"][0]["field"] == field, body
    assert api.position == position


def test_a_proposal_needs_a_key_and_a_retry_counts_once(api, case):
    def send(key, amount=50):
        return api.agent.request(
            "POST", f"{case}/compensations", proposal(amount), key and {"Idempotency-Key": key}
        )

    assert send(None).status_code == 400
    first = send("k")
    assert (first.status_code, send("k").json()) == (201, first.json())
    assert send("k", 60).status_code == 422
    assert len(api.agent.get(f"{case}/compensations")["items"]) == 1


@sqlite_only
@pytest.mark.parametrize("amount", [500, "500.01"])
def test_a_dry_run_gives_the_same_answer_and_uses_up_nothing(api, case, amount):
    path, key, position = f"{case}/compensations", {"Idempotency-Key": "k"}, api.position
    tried = api.agent.request("POST", f"{path}?dry_run=true", proposal(amount), key).json()
    assert api.agent.request("POST", f"{path}?dry_run=true", proposal(amount)).json() == tried
    assert api.position == position
    real = api.agent.request("POST", path, proposal(amount), key).json()
    same = real.keys() - {"id", "escalation_id", "position", "version"}
    assert {name: tried[name] for name in same} == {name: real[name] for name in same}
    assert real["status"] == ("approved" if amount == 500 else "escalated")


@sqlite_only
def test_nobody_decides_their_own_proposal_under_any_role(api, case):
    as_agent, as_manager = api.person("Noor", "agent"), api.person("Noor", "manager", "admin")
    for proposer in (as_agent, as_manager):
        request = propose(proposer, case, 501)
        for name in ("approve", "reject"):
            assert as_manager.refused(403, decision(case, request, name), WHY)["code"] == "own_proposal"


@sqlite_only
def test_other_roles_neither_propose_approve_nor_issue(api, case):
    offer, request = propose(api.agent, case, 5), propose(api.agent, case, 900)
    for client in (api.admin, api.legal, api.auditor, api.bridge):
        client.refused(403, f"{case}/compensations", proposal(5))
        client.refused(403, decision(case, request), WHY)
        client.refused(403, step(case, offer, "issue"))
    for use_case in (deciding.approve, deciding.reject, posting.issue, posting.reverse):
        with pytest.raises(Forbidden):
            use_case.authorise(api.operator)


@sqlite_only
def test_a_manager_may_approve_less_but_never_more(api, account, case):
    request = propose(api.agent, case, 900)
    path = decision(case, request)
    assert api.manager.refused(409, path, WHY | {"amount": "901"})["code"] == "more_than_proposed"
    for wrong in ({"amount": "0"}, {"amount": "1.001"}, {"amount": "5", "unit": "EUR"}):
        api.manager.refused(422, path, WHY | wrong)
    assert "600 USD" in approve(api.manager, case, request, amount="600")["tell_customer"]
    assert api.manager.refused(409, path, WHY)["code"] == "already_decided"
    api.agent.refused(422, step(case, request, "issue"), {"amount": "900"})
    issue(api.agent, case, request)
    assert issued(api, account) == {"USD": "600.00"}


@sqlite_only
@pytest.mark.parametrize("name", ["decline", "withdraw"])
def test_ending_a_request_takes_it_out_of_the_queue(api, case, name):
    request = propose(api.agent, case, 900)
    api.agent.post(step(case, request, name))
    assert api.manager.get("/escalations")["items"] == []
    assert api.manager.refused(409, decision(case, request), WHY)["code"] == "already_decided"


@sqlite_only
def test_only_a_managers_reversal_undoes_an_issue(api, account, case):
    offer = propose(api.agent, case, 200, "rmb")
    assert api.manager.refused(409, step(case, offer, "reverse"), WHY)["code"] == "not_issued"
    issue(api.agent, case, offer)
    for name in ("withdraw", "decline"):
        assert api.agent.refused(409, step(case, offer, name))["code"] == "already_issued"
    api.agent.refused(403, step(case, offer, "reverse"), WHY)
    api.manager.refused(422, step(case, offer, "reverse"), {})
    assert issued(api, account) == {"CNY": "200.00"}
    assert api.manager.post(step(case, offer, "reverse"), WHY)["status"] == "reversed"
    assert issued(api, account) == {}
    api.agent.refused(409, step(case, offer, "issue"))


@sqlite_only
def test_an_id_works_only_under_its_own_case(api, account, case):
    offer, other = propose(api.agent, case, 900), api.case(account)
    api.agent.refused(404, step(other, offer, "issue"))
    api.manager.refused(404, decision(other, offer), WHY)


@sqlite_only
def test_a_remedy_always_escalates_and_posts_no_amount(api, account, case):
    request = api.manager.post(f"{case}/compensations", {"basis": "goodwill", "remedy": "Free Repair"} | WHY)
    assert (request["remedy"], grounds(request)) == ("free_repair", ["non_cash_remedy"])
    approve(api.person("Second manager", "manager"), case, request)
    assert issue(api.agent, case, request)["status"] == "issued"
    assert issued(api, account) == {}


def test_a_desk_alone_decides_its_unit_and_has_its_own_queue(api, case):
    member = api.person("Dana Reyes", "manager")
    points, dollars = propose(api.agent, case, 5000, "points"), propose(api.agent, case, 900)
    set_policy(api, desks={"loyalty": {"units": ["points"], "members": ["dana reyes"]}})

    def queue(client, **params):
        return [item["compensation_id"] for item in client.get("/escalations", **params)["items"]]

    assert queue(api.manager) == [dollars["id"]]
    assert queue(member) == [points["id"], dollars["id"]]
    assert queue(api.agent, to="loyalty") == [points["id"]]
    assert api.manager.refused(403, decision(case, points), WHY)["code"] == "not_on_desk"
    assert approve(member, case, points)["status"] == "approved"


@sqlite_only
def test_splitting_does_not_get_round_a_ceiling(api, account, case):
    set_policy(api, ceilings={"USD": "1000"})
    other = api.case(account)
    first, second = propose(api.agent, case, 1200), propose(api.agent, other, 700)
    assert api.manager.refused(409, decision(case, first), WHY)["code"] == "over_ceiling"
    approve(api.manager, case, first, amount="800")
    assert api.manager.refused(409, decision(other, second), WHY)["code"] == "over_ceiling"
    assert approve(api.manager, other, second, amount="200")["status"] == "approved"


@sqlite_only
def test_what_staff_are_told_to_say_passes_the_reply_checks_in_every_status(api, case):
    def problems(text):
        return api.agent.post(f"{case}/replies/check", {"kind": "general", "text": text})["problems"]

    def check(offer):
        seen = api.agent.get(f"{case}/compensations/{offer['id']}")
        assert problems(seen["tell_customer"]) == [], seen

    assert problems(api.agent.post(f"{case}/escalations", WHY)["tell_customer"]) == []
    remedy = {"basis": "goodwill", "remedy": "replacement"} | WHY
    for body in (proposal(5000, "points"), proposal("49.90", basis="refund"), proposal(80, "EUR"), remedy):
        rejected, declined, withdrawn, paid = (
            api.agent.post(f"{case}/compensations", body) for _ in range(4)
        )
        check(paid)
        api.manager.post(decision(case, rejected, "reject"), WHY)
        api.agent.post(step(case, declined, "decline"))
        api.agent.post(step(case, withdrawn, "withdraw"))
        approve(api.manager, case, paid, **({"amount": "40"} if body.get("unit") == "EUR" else {}))
        for offer in (rejected, declined, withdrawn, paid):
            check(offer)
        check(issue(api.agent, case, paid))
        check(api.manager.post(step(case, paid, "reverse"), WHY))
