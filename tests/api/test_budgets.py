"""The limit follows the customer, and a budget the person."""

import pytest

from tests.support.casework import WHY
from tests.support.compensation import approve, grounds, issue, pay, propose, set_policy, step, would_escalate
from tests.support.fixtures import sqlite_only

NAMES = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Ginkgo", "Hazel", "Ilex", "Juniper", "Kauri"]


@pytest.fixture
def new_case(api):
    """Each on an account of its own."""
    names = iter(NAMES)
    return lambda: api.case(api.account(next(names), terms=None))


def account_of(api, case):
    return api.agent.get(case)["account_id"]


def paid(client, case, amount=500, unit="USD"):
    issue(client, case, propose(client, case, amount, unit))
    return case


def test_one_person_decides_ten_times_their_limit_alone_in_thirty_days(api, clock, new_case):
    for number in range(10):
        paid(api.agent, new_case(), unit="points" if number % 2 else "USD")
    last = new_case()
    api.ledger.rebuild()
    clock.advance(days=29)
    assert would_escalate(api.agent, last, 1) == ["over_budget"]
    assert would_escalate(api.manager, last, 500) == []
    clock.advance(days=1)
    assert would_escalate(api.agent, last, 500) == []


@sqlite_only
def test_the_budget_is_set_in_the_policy_and_counts_only_what_was_decided_alone(api, clock, new_case):
    set_policy(api, budget_multiple="1.5", budget_days=7)
    approve(api.manager, big := new_case(), propose(api.agent, big, 9000))
    held = propose(api.agent, first := new_case(), 500)
    last = new_case()
    assert (would_escalate(api.agent, last, 250), would_escalate(api.agent, last, 251)) == (
        [],
        ["over_budget"],
    )
    clock.advance(days=8)
    assert would_escalate(api.agent, last, 251) == ["over_budget"], "it could still be issued"
    api.agent.post(step(first, held, "withdraw"))
    assert would_escalate(api.agent, last, 500) == []


@sqlite_only
def test_an_offer_that_is_held_back_still_counts_against_the_limit(api, clock, new_case):
    pay(api.bridge, account := account_of(api, case := new_case()))
    propose(api.agent, case, 500, basis="refund", payment_id="INV-1")
    clock.advance(days=31)
    assert would_escalate(api.agent, api.case(account), 1) == ["over_limit_together"]


def test_a_manager_who_paid_four_accounts_leaves_merging_them_to_another(api, clock, new_case):
    survivor, *others = (account_of(api, paid(api.manager, new_case())) for _ in range(4))
    deputy = api.person("The deputy", "manager")
    clock.advance(days=40)
    for other in others:
        path, body = f"/accounts/{other}/merge", WHY | {"into": survivor}
        assert api.manager.refused(403, path, body)["code"] == "needs_second_person"
        [warning] = deputy.post(path, body)["warnings"]
    assert f"{api.manager.id} alone decided 2,000 USD" in warning


@sqlite_only
def test_accounts_that_were_paid_within_the_limit_together_merge_freely(api, new_case):
    one, other = (account_of(api, paid(api.manager, new_case(), 250)) for _ in range(2))
    assert api.manager.post(f"/accounts/{other}/merge", WHY | {"into": one})["warnings"] == []


@sqlite_only
@pytest.mark.parametrize("first_paid", [0, 1])
def test_dismissing_a_duplicate_flag_makes_no_room_for_whoever_dismissed_it(api, first_paid):
    accounts = [api.account(name, terms=None) for name in ("Harbour Bakeries", "Harbour Bakeries Europe")]
    api.manager.post(f"/accounts/{accounts[1]}/duplicates/{accounts[0]}/dismiss", WHY)
    paid(api.manager, api.case(accounts[first_paid]))
    case = api.case(accounts[1 - first_paid])
    assert would_escalate(api.manager, case, 1) == ["over_limit_together", "repeat_goodwill"]
    assert grounds(propose(api.agent, case, 500)) == []


@sqlite_only
def test_retracting_an_earlier_grant_makes_no_room_for_whoever_retracted_it(api, new_case):
    grants = f"/accounts/{account_of(api, case := new_case())}/earlier-grants"
    grant = api.bridge.post(grants, {"amount": "50", "unit": "USD", "granted_at": "2026-01-05"})
    api.manager.post(f"{grants}/{grant['id']}/retract", WHY)
    assert (would_escalate(api.manager, case, 5), would_escalate(api.agent, case, 5)) == (
        ["repeat_goodwill"],
        [],
    )
