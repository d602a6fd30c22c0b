"""Nobody is paid on the proposer's own word."""

import pytest

from tests.support.casework import WHY, merge, say, to
from tests.support.clients import TERMS
from tests.support.compensation import (
    approve,
    credit,
    decision,
    grounds,
    issue,
    issued,
    pay,
    propose,
    refused_credit,
    step,
    would_escalate,
)
from tests.support.fixtures import sqlite_only
from tests.support.imports import upload

ROWS = "ticket_id,priority,opened_at,response_time_h,case\nT-1,P2,2026-05-20T09:00:00Z,30,ovens\n"
OUTAGE = {"outage_id": "INC-1", "started_at": "2026-05-04T00:00:00Z", "ended_at": "2026-05-04T06:00:00Z"}


def usd(amount):
    return {"amount": str(amount), "unit": "USD"}


def terms(**credit):
    return TERMS | {"credits": [{"clause": "7", "metric": "response"} | credit]}


CAPPED = terms(amount_per_breach=usd(100), caps=[{"amount": usd(100), "period": "month"}])
WINDOWED = terms(percent_per_breach="1", claim_within_days=5)
UPTIME = TERMS | {
    "uptime": {"percent": "99.5"},
    "credits": [{"metric": "uptime", "tiers": [{"below": "99.5", "amount": usd(100)}]}],
}


@pytest.fixture
def account(api):
    return api.account()


@pytest.fixture
def case(api, account):
    return api.case(account, key="ovens")


@pytest.fixture
def colleague(api):
    return api.person("Another agent", "agent")


@pytest.fixture
def deputy(api):
    return api.person("The deputy", "manager")


def why(client, case, amount=50, **more):
    return would_escalate(client, case, amount, basis="sla_credit", **more)


def correct(client, case, ticket_id="T-1", **facts):
    client.post(f"{case}/tickets/{ticket_id}", facts | WHY, "PATCH")


def contract(api, account):
    return (
        f"/accounts/{account}/contracts/{api.agent.get(f'/accounts/{account}/contracts')['items'][-1]['id']}"
    )


def test_an_invented_ticket_goes_to_a_second_person_who_is_shown_that(api, account, case):
    api.ticket(case, by=api.agent)
    request = credit(api.agent, case, 300)
    api.agent.refused(409, step(case, request, "issue"))
    [shown] = api.manager.get("/escalations")["items"][0]["compensation"]["grounds"]
    assert shown == {
        "code": "unverified_ticket",
        "message": "It rests on the proposer's own word: they entered ticket T-1.",
    }
    approve(api.manager, case, request)
    issue(api.agent, case, request)
    assert issued(api, account) == {"USD": "300.00"}


def test_a_credit_on_the_helpdesks_facts_or_a_colleagues_needs_nobody(api, case, colleague):
    api.ticket(case)
    api.ticket(case, "T-2", by=colleague)
    api.ticket(case, "T-3", by=api.agent)
    correct(api.agent, case, product="PV-40", status="solved")
    assert why(api.agent, case, breaches=["T-1"]) == why(api.agent, case, breaches=["T-2"]) == []


@sqlite_only
@pytest.mark.parametrize("door", ["batch", "import", "upload", "worker"])
def test_it_is_their_word_by_whichever_door(api, account, case, door):
    if door == "batch":
        ticket = dict(zip(*(line.split(",") for line in ROWS.split()), strict=True))
        api.agent.post(f"/accounts/{account}/tickets", {"items": [ticket]}, "PUT")
    elif door == "import":
        upload(api.agent, "tickets", ROWS, account=account)
    else:
        if door == "worker":
            api.ticket(case, hours=2)
        file = api.agent.post(f"{case}/evidence", files={"file": ("tickets.csv", ROWS.encode())})
        if door == "worker":
            api.ticket(case, hours=3)
            api.agent.post(f"{case}/tickets/T-1/retract", WHY)
            api.ticket(case, hours=3, by=api.manager)
            api.agent.post(f"{case}/evidence/{file['id']}/read")
            api.work()
    assert why(api.agent, case) == ["unverified_ticket"]


@pytest.mark.parametrize("how", ["revised", "corrected"])
def test_an_overwritten_response_time_is_their_word(api, case, how):
    api.ticket(case, hours=2)
    if how == "revised":
        api.ticket(case, by=api.agent)
    else:
        correct(api.agent, case, response_time_h=30)
    api.bridge.post(f"{case}/tickets", {"ticket_id": "T-1", "opened_at": "2026-05-20", "status": "solved"})
    [ground] = credit(api.agent, case, 50)["grounds"]
    assert "they changed response_time_h of ticket T-1" in ground["message"]


@sqlite_only
def test_dating_a_ticket_so_that_the_helpdesks_news_is_set_aside_is_their_word(api, case):
    api.ticket(case, hours=None)
    api.ticket(case, hours=None, by=api.agent, updated_at="2026-06-01T08:00:00Z")
    assert api.ticket(case, hours=None, priority="P4", updated_at="2026-05-20T10:00:00Z")["set_aside"]
    assert why(api.agent, case) == ["unverified_ticket"]


@sqlite_only
def test_a_ticket_is_the_helpdesks_once_it_reports_the_same(api, case):
    api.ticket(case, by=api.agent)
    api.bridge.post(f"{case}/tickets", {"ticket_id": "T-1", "opened_at": "2026-05-20T09:00:00Z"})
    assert why(api.agent, case) == ["unverified_ticket"]
    assert api.ticket(case)["outcome"] == "unchanged"
    assert why(api.agent, case) == []
    position = api.position
    assert api.ticket(case)["position"] == position


@sqlite_only
@pytest.mark.parametrize("own", [True, False])
@pytest.mark.parametrize("way", ["move", "merge", "forward", "accounts", "twin"])
def test_no_move_or_merge_changes_whose_word_a_ticket_is(api, account, case, way, own):
    is_elsewhere = way in ("accounts", "twin")
    first = api.case(other := api.account("Quayside Mills", terms=None) if is_elsewhere else account)
    if way == "forward":
        merge(api.manager, first, case)
    api.ticket(first, by=api.agent if own else api.bridge)
    mover = api.manager if own else api.agent
    if way == "move":
        mover.post(f"{first}/tickets/T-1/move", to(case))
    elif way == "merge":
        merge(mover, first, case)
    elif is_elsewhere:
        if way == "twin":
            api.ticket(case, hours=None, response_unknown=True)
        api.manager.post(f"/accounts/{other}/merge", WHY | {"into": account})
    assert why(api.agent, first if way == "accounts" else case) == (["unverified_ticket"] if own else [])


@sqlite_only
def test_bringing_a_ticket_under_better_terms_is_the_movers_word(api, case, deputy):
    api.ticket(first := api.case(api.account("Quayside Mills", terms=None)))
    deputy.post(f"{first}/tickets/T-1/move", to(case))
    assert (why(deputy, case), why(api.agent, case)) == (["unverified_ticket"], [])


@pytest.mark.parametrize(
    ("trick", "expected"),
    [
        ({"opened_at": "2026-04-20T09:00:00Z"}, ["unverified_ticket"]),
        (None, ["unverified_ticket", "paid_ticket_retracted"]),
    ],
    ids=["redated", "retracted"],
)
def test_freeing_a_cap_by_changing_a_paid_ticket_is_their_word(api, trick, expected):
    account = api.account(terms=CAPPED)
    first, second = api.case(account), api.case(account)
    api.ticket(first)
    api.ticket(second, "T-2", opened_at="2026-05-21T09:00:00Z")
    issue(api.agent, first, credit(api.agent, first, 100))
    assert refused_credit(api.agent, second, 100) == "nothing_owed"
    if trick:
        correct(api.agent, first, **trick)
    else:
        api.agent.post(f"{first}/tickets/T-1/retract", WHY)
    merge(api.manager, first, api.case(account))
    assert why(api.agent, second, 100) == expected


@sqlite_only
def test_an_approved_ticket_of_their_own_still_fills_the_cap_once_they_redate_it(api):
    case = api.case(api.account(terms=CAPPED))
    api.ticket(case, by=api.agent)
    approve(api.manager, case, credit(api.agent, case, 100))
    api.ticket(case, "T-2", opened_at="2026-05-21T09:00:00Z")
    correct(api.agent, case, opened_at="2026-04-20T09:00:00Z")
    assert why(api.agent, case, 100) == ["unverified_ticket"]


@sqlite_only
def test_a_change_that_frees_nothing_stops_no_credit(api):
    case = api.case(api.account(terms=CAPPED))
    api.ticket(case)
    api.ticket(case, "T-2", opened_at="2026-03-02T09:00:00Z")
    correct(api.agent, case, "T-2", opened_at="2026-04-02T09:00:00Z")
    assert why(api.agent, case, 100, breaches=["T-1"]) == []


@sqlite_only
def test_a_tier_that_their_own_tickets_reach_is_their_word(api):
    tiers = [{"at_least": 2, "amount": usd(400)}]
    account = api.account(terms=terms(tiers_by="breaches", period="month", tiers=tiers))
    api.ticket(case := api.case(account))
    api.ticket(api.case(account), "T-2", by=api.agent)
    assert why(api.agent, case) == ["unverified_ticket"]


@sqlite_only
@pytest.mark.parametrize("trick", [None, "entered", "lengthened", "moved", "maintenance retracted"])
def test_an_outage_is_their_word_like_a_ticket(api, trick):
    account = api.account(terms=UPTIME)
    case, other = api.case(account), api.case(account)
    if trick in ("entered", "moved"):
        api.agent.post(f"{other if trick == 'moved' else case}/outages", OUTAGE)
    else:
        api.bridge.post(f"{case}/outages", OUTAGE)
    if trick == "moved":
        api.manager.post(f"{other}/outages/INC-1/move", to(case))
    elif trick == "lengthened":
        api.agent.post(f"{case}/outages/INC-1", {"ended_at": "2026-05-04T09:00:00Z"}, "PATCH")
    elif trick == "maintenance retracted":
        api.bridge.post(f"{other}/outages", OUTAGE | {"outage_id": "PLAN-1", "excluded": True})
        api.agent.post(f"{other}/outages/PLAN-1/retract", WHY)
    assert why(api.agent, case) == (["unverified_outage"] if trick else [])
    if trick in ("entered", "moved"):
        assert api.bridge.post(f"{case}/outages", OUTAGE)["outcome"] == "unchanged"
        assert why(api.agent, case) == []


def claim(client, case, party="customer", day="2026-05-22"):
    return client.post(f"{case}/messages", {"party": party, "text": "We claim it.", "occurred_at": day})["id"]


def test_a_backdated_claim_is_their_word_and_the_customers_own_is_not(api):
    api.ticket(case := api.case(api.account(terms=WINDOWED)))
    say(api, case, "We want our credit.")
    assert why(api.agent, case) == ["late_claim"]
    claim(api.agent, case)
    assert why(api.agent, case) == ["unverified_claim"]
    claim(api.bridge, case, day="2026-05-23")
    assert why(api.agent, case) == []


def test_a_claim_that_was_never_made_is_late_once_the_window_has_closed(api, clock):
    case = api.case(api.account(terms=WINDOWED))
    api.ticket(case, opened_at="2026-05-30T09:00:00Z")
    claim(api.bridge, case, day="2026-02-01")
    in_time = credit(api.agent, case, 50)
    clock.advance(days=270)
    assert why(api.agent, case) == ["late_claim"]
    assert issue(api.agent, case, in_time)["status"] == "issued"


@sqlite_only
@pytest.mark.parametrize("trick", ["party", "message", "ticket", "merge"])
def test_borrowing_a_claim_is_their_word(api, trick):
    account = api.account(terms=WINDOWED)
    case, other = api.case(account), api.case(account)
    api.ticket(other if trick in ("ticket", "merge") else case)
    message = claim(
        api.bridge, other if trick == "message" else case, "support" if trick == "party" else "customer"
    )
    if trick == "party":
        api.agent.post(f"{case}/messages/{message}", WHY | {"party": "customer"}, "PATCH")
    elif trick == "merge":
        merge(api.agent, other, case)
    else:
        moved = f"messages/{message}" if trick == "message" else "tickets/T-1"
        api.agent.post(f"{other}/{moved}/move", to(case))
    assert why(api.agent, case) == [
        "unverified_claim" if trick in ("party", "message") else "unverified_ticket"
    ]


def test_an_amendment_is_its_managers_word_until_another_confirms_it(api, account, case, deputy):
    api.ticket(case, hours=20)
    stricter = TERMS | {"targets": [TERMS["targets"][0] | {"within": "8h"}]}
    deputy.post(
        f"{contract(api, account)}/amendments", WHY | {"terms": stricter, "effective_from": "2026-01-01"}
    )
    assert (why(deputy, case), why(api.agent, case)) == (["unverified_terms"], [])
    deputy.post(f"{contract(api, account)}/confirm")
    assert why(deputy, case) == ["unverified_terms"]
    api.manager.post(f"{contract(api, account)}/confirm")
    assert why(deputy, case) == why(api.manager, case) == []


@sqlite_only
def test_withdrawing_the_terms_that_owed_less_is_their_word(api, account, case, deputy):
    api.ticket(case)
    milder = TERMS | {"targets": [TERMS["targets"][0] | {"within": "48h"}]}
    api.manager.post(
        f"{contract(api, account)}/amendments", WHY | {"terms": milder, "effective_from": "2026-01-01"}
    )
    deputy.post(f"{contract(api, account)}/withdraw", WHY)
    assert why(deputy, case) == ["unverified_terms"]


@sqlite_only
def test_terms_that_a_merge_brings_are_the_word_of_whoever_merged(api, account, deputy):
    api.ticket(case := api.case(survivor := api.account("Quayside Mills", terms=None)))
    deputy.post(f"/accounts/{account}/merge", WHY | {"into": survivor})
    assert (why(api.manager, case), why(deputy, case)) == ([], ["unverified_terms"])


def test_an_accounts_first_terms_are_not_their_recorders_word(api, case):
    api.ticket(case)
    assert why(api.manager, case) == []


@sqlite_only
@pytest.mark.parametrize("way", ["recorded again", "through a new account"])
def test_terms_that_follow_others_are_their_recorders_word(api, account, case, deputy, way):
    api.ticket(case)
    deputy.post(f"{contract(api, account)}/withdraw", WHY)
    if way == "recorded again":
        api.manager.post(f"/accounts/{account}/contracts", terms(percent_per_breach="2"))
    else:
        fresh = api.account("Quayside Mills", terms(percent_per_breach="2"))
        deputy.post(f"/accounts/{fresh}/merge", WHY | {"into": account})
    assert (why(api.manager, case), why(api.agent, case)) == (["unverified_terms"], [])


@sqlite_only
def test_a_bridge_whose_token_they_made_speaks_for_them(api, case):
    founder = api.person("The founder", "admin", "agent")
    token = founder.post("/tokens", {"name": "A helpdesk", "roles": ["bridge"]})["token"]
    api.ticket(case, by=type(founder)(api.http, token))
    assert (why(founder, case), why(api.agent, case)) == (["unverified_ticket"], [])


@pytest.mark.parametrize("amount", [300, 600], ids=["approved alone", "escalated"])
def test_their_word_after_the_proposal_stops_its_approval_and_issue(api, account, case, amount):
    api.ticket(case)
    offer = credit(api.agent, case, amount)
    api.ticket(case, hours=2)
    correct(api.agent, case, response_time_h=30)
    if amount == 600:
        refusal = api.manager.refused(409, decision(case, offer), WHY)
    else:
        refusal = api.manager.refused(409, step(case, offer, "issue"))
    assert (refusal["code"], issued(api, account)) == ("needs_approval", {})
    assert "changed response_time_h of ticket T-1" in refusal["detail"]


def test_an_approver_who_entered_the_fact_is_a_second_person(api, account, case):
    pay(api.manager, account)
    request = propose(api.agent, case, 900, basis="refund", payment_id="INV-1")
    assert approve(api.manager, case, request)["status"] == "approved"


@sqlite_only
def test_a_payment_that_they_changed_or_that_an_agent_imported_is_unverified(api, account, case, colleague):
    def refund(client, payment):
        return would_escalate(client, case, 50, basis="refund", payment_id=payment)

    entry = f"/transactions/{pay(api.bridge, account)['id']}"
    api.manager.post(entry, WHY | {"category": "Fees"}, "PATCH")
    assert refund(api.manager, "INV-1") == []
    api.manager.post(entry, WHY | {"amount": "950"}, "PATCH")
    assert (refund(api.manager, "INV-1"), refund(api.agent, "INV-1")) == (["unverified_payment"], [])
    upload(
        api.agent,
        "transactions",
        "transaction_id,amount,unit,date\nINV-2,90,USD,2026-05-04\n",
        account=account,
    )
    assert refund(api.agent, "INV-2") == refund(colleague, "INV-2") == ["unverified_payment"]
    assert grounds(propose(api.agent, case, 50, basis="refund", payment_id="INV-1")) == []
