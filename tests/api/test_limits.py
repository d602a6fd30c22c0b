"""The ways in which someone might try to give more than their limit."""

import pytest

from tests.support.compensation import (
    approve,
    decision,
    grounds,
    issue,
    issued,
    pay,
    propose,
    set_policy,
    step,
    would_escalate,
)
from tests.support.fixtures import sqlite_only

WHY = {"reason": "Because."}


@pytest.fixture
def account(api):
    account = api.account(terms=None)
    pay(api.bridge, account, amount="5000")
    return account


@pytest.fixture
def case(api, account):
    return api.case(account)


def refund(client, case, amount, **more):
    return propose(client, case, amount, basis="refund", **{"payment_id": "INV-1"} | more)


def grant(client, account, granted_at, amount="50"):
    body = {"amount": amount, "unit": "USD", "granted_at": granted_at}
    return client.post(f"/accounts/{account}/earlier-grants", body)


def test_splitting_across_proposals_people_cases_or_units_gains_nothing(api, account, case):
    assert grounds(refund(api.agent, case, 300)) == []
    for client, path in [(api.agent, case), (api.manager, case), (api.agent, api.case(account))]:
        assert would_escalate(client, path, "200.01") == ["over_limit_together"]
        assert would_escalate(client, path, 201, "points") == ["over_limit_together"]
    assert grounds(propose(api.agent, case, 200, "points")) == []
    assert grounds(refund(api.agent, case, "0.01")) == ["over_limit_together"]


@sqlite_only
def test_a_waiting_request_counts_and_an_ended_one_does_not(api, case):
    request = propose(api.agent, case, 1, "EUR")
    assert grounds(request) == ["no_limit"]
    assert would_escalate(api.agent, case, 1, basis="refund", payment_id="INV-1") == ["over_limit_together"]
    api.manager.post(decision(case, request, "reject"), WHY)
    assert grounds(refund(api.agent, case, 500)) == []


@sqlite_only
def test_withdrawing_and_proposing_again_leaves_only_one_to_issue(api, account, case):
    first = propose(api.agent, case, 500)
    api.agent.post(step(case, first, "withdraw"))
    issue(api.agent, case, propose(api.agent, case, 500))
    api.agent.refused(409, step(case, first, "issue"))
    assert issued(api, account) == {"USD": "500.00"}


@sqlite_only
def test_other_cases_count_for_30_days_from_the_issue_and_the_same_case_for_ever(api, clock, account, case):
    offer = refund(api.agent, case, 500)
    clock.advance(days=20)
    issue(api.agent, case, offer)
    other = api.case(account)
    for days, path, counts in [(29, other, True), (1, other, False), (400, case, True)]:
        clock.advance(days=days)
        assert bool(would_escalate(api.agent, path, 1)) == counts


@sqlite_only
def test_a_second_goodwill_grant_in_twelve_months_escalates(api, clock, account, case):
    issue(api.agent, case, propose(api.agent, case, 1))
    clock.advance(days=364)
    other = api.case(account)
    assert would_escalate(api.manager, other, 1, "points") == ["repeat_goodwill"]
    clock.advance(days=1)
    assert grounds(propose(api.agent, other, 1)) == []
    clock.advance(days=400)
    assert grounds(propose(api.agent, other, 1)) == ["repeat_goodwill"], "the last one could still be issued"


@sqlite_only
def test_an_earlier_grant_counts_posts_nothing_and_only_a_manager_retracts_it(api, account, case):
    grant(api.agent, account, "2025-05-31")
    recent = grant(api.agent, account, "2025-06-02")
    assert grant(api.bridge, account, "2025-06-02", "50.00")["id"] == recent["id"]
    assert would_escalate(api.agent, case, 5) == ["repeat_goodwill"]
    assert issued(api, account) == {}
    grants = f"/accounts/{account}/earlier-grants"
    api.agent.refused(403, f"{grants}/{recent['id']}/retract", WHY)
    api.manager.post(f"{grants}/{recent['id']}/retract", WHY)
    assert grounds(propose(api.agent, case, 5)) == []
    assert [item["retracted"] for item in api.auditor.get(grants)["items"]] == [False, True]
    assert api.agent.get(f"{grants}/{recent['id']}")["amount"] == "50.00"
    api.agent.refused(422, grants, {"amount": "5", "unit": "USD", "granted_at": "2026-07-01"})


@sqlite_only
def test_earlier_grants_are_imported_once_and_bad_rows_are_named(api, cli, tmp_path, case):
    file = tmp_path / "grants.csv"
    file.write_text(
        "Customer;Granted on;Amount;Unit;Type\n"
        "harbour bakeries ltd;2026-01-15;200;points;Goodwill\n"
        "Nobody We Know;2026-01-15;20;USD;Goodwill\n"
        "Harbour Bakeries;2026-01-16;lots;USD;Goodwill\n"
    )
    assert cli("import", "grants", file, "--dry-run", "--json", status=1).json["imported"] == 1
    first, again = (cli("import", "grants", file, "--json", status=1).json for _ in range(2))
    assert (first["imported"], again["imported"], again["unchanged"]) == (1, 0, 1)
    assert [rejection["row"] for rejection in first["rejected"]] == [3, 4]
    assert grounds(propose(api.agent, case, 5)) == ["repeat_goodwill"]


@sqlite_only
def test_anything_for_a_lookalike_escalates_until_a_manager_clears_it(api, account, case):
    lookalike = api.account("Harbour Bakeries Europe", terms=None)
    other = api.case(lookalike)
    assert would_escalate(api.agent, other, 1) == ["probable_duplicate"]
    assert grounds(propose(api.agent, case, 1)) == []
    api.manager.post(f"/accounts/{lookalike}/duplicates/{account}/dismiss", WHY)
    assert grounds(propose(api.agent, other, 1)) == []


@sqlite_only
def test_an_account_renamed_to_a_lookalike_after_approval_is_not_paid(api, account):
    other = api.case(disguised := api.account("Zed", terms=None))
    offer = propose(api.agent, other, 500)
    api.agent.post(f"/accounts/{disguised}", {"name": "Harbour Bakeries Europe"}, method="PATCH")
    assert api.agent.refused(409, step(other, offer, "issue"))["code"] == "needs_approval"


def test_limits_grants_and_balances_follow_a_merged_account(api, account, case):
    other = api.case(duplicate := api.account("Zed", terms=None))
    pay(api.bridge, duplicate, "INV-2")
    issue(api.agent, other, refund(api.agent, other, 400, payment_id="INV-2"))
    grant(api.agent, duplicate, "2026-01-01")
    held_back = refund(api.agent, case, 400)
    api.manager.post(f"/accounts/{duplicate}/merge", {"into": account} | WHY)

    assert api.agent.refused(409, step(case, held_back, "issue"))["code"] == "needs_approval"
    api.agent.post(step(case, held_back, "withdraw"))
    assert issued(api, account) == issued(api, duplicate) == {"USD": "400.00"}
    assert api.agent.get(f"/accounts/{account}/compensation", known_at=held_back["position"])["issued"] == []
    assert grounds(refund(api.agent, case, 100, payment_id="INV-2")) == []
    assert grounds(propose(api.agent, case, 1)) == ["over_limit_together", "repeat_goodwill"]
    listed = api.agent.get("/compensations", account_id=account, status="issued")
    assert len(listed["items"]) == 1
    api.ledger.rebuild()
    assert api.agent.get("/compensations", account_id=account, status="issued") == listed


@sqlite_only
def test_a_merged_case_brings_its_compensation_at_any_age(api, clock, account, case):
    issue(api.agent, case, refund(api.agent, case, 500))
    clock.advance(days=60)
    survivor = api.case(account)
    api.agent.post(f"{case}/merge", {"into": survivor.rpartition("/")[2]} | WHY)
    assert grounds(refund(api.agent, survivor, 1)) == ["over_limit_together"]
    body = {"basis": "goodwill", "amount": "1", "unit": "USD"} | WHY
    assert api.agent.refused(409, f"{case}/compensations", body)["code"] == "case_was_merged"


@sqlite_only
def test_a_refund_escalates_unless_a_recorded_payment_covers_it(api, account, case):
    pay(api.bridge, api.account("Zed", terms=None), "THEIRS")
    pay(api.bridge, account, "COST", type="expense")
    pay(api.manager, account, "MINE")
    small = pay(api.bridge, account, "SMALL", "100")
    assert grounds(refund(api.agent, case, 60, payment_id=small["id"])) == []
    for client, more, expected in [
        (api.agent, {"payment_id": None}, ["no_payment"]),
        (api.agent, {"payment_id": "UNKNOWN"}, ["no_payment"]),
        (api.agent, {"payment_id": "THEIRS"}, ["no_payment"]),
        (api.agent, {"payment_id": "COST"}, ["no_payment"]),
        (api.agent, {"payment_id": "small"}, ["over_payment"]),
        (api.agent, {"unit": "CNY"}, ["over_payment"]),
        (api.manager, {"payment_id": "MINE"}, ["unverified_payment"]),
        (api.agent, {"payment_id": "MINE"}, []),
    ]:
        assert (
            would_escalate(client, case, 41, basis="refund", **{"payment_id": "INV-1"} | more) == expected
        ), more


@sqlite_only
def test_a_refund_is_not_issued_after_its_payment_has_shrunk(api, account, case):
    offer, request = refund(api.agent, case, 400), refund(api.agent, case, 400)
    pay(api.bridge, account, amount="500")
    assert api.agent.refused(409, step(case, offer, "issue"))["code"] == "payment_changed"
    assert api.manager.refused(409, decision(case, request), WHY)["code"] == "payment_changed"
    approve(api.manager, case, request, amount="100")
    assert issue(api.agent, case, offer)["status"] == "issued"


@sqlite_only
def test_each_role_has_its_own_limit(api, case):
    set_policy(api, limits={"agent": {"EUR": "50"}, "manager": {"EUR": "2000"}}, goodwill_months=0)
    assert grounds(first := propose(api.agent, case, 50, "EUR")) == []
    assert grounds(propose(api.manager, case, 1950, "EUR")) == []
    assert issue(api.agent, case, first)["status"] == "issued"
    assert grounds(propose(api.manager, case, 1)) == ["no_limit"]
