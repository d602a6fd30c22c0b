import pytest

from tests.support.clients import TERMS
from tests.support.compensation import (
    approve,
    credit,
    decision,
    grounds,
    issue,
    issued,
    proposal,
    propose,
    refused_credit,
    set_policy,
    step,
    would_escalate,
)
from tests.support.fixtures import sqlite_only
from tests.support.folders import Folder
from tests.support.shared import CASES, needs_shared

WHY = {"reason": "Because."}


@pytest.fixture
def account(api):
    return api.account()


@pytest.fixture
def case(api, account):
    """With one breach, worth 600 USD."""
    api.ticket(case := api.case(account))
    return case


def rule(api, case, applies):
    api.legal.post(f"{case}/legal-guidance", {"summary": "Ruled.", "exclusion_applies": applies})


def change_channel(client, account, channel):
    client.post(f"/accounts/{account}", {"purchase_channel": channel}, method="PATCH")


def relog(api, source, target, ticket_id="T-1", **facts):
    api.agent.post(f"{source}/tickets/T-1/retract", WHY)
    api.ticket(target, ticket_id, **facts)


def paid(offer):
    return [(payment["ticket_id"], payment["amount"]) for payment in offer["breaches"]]


@needs_shared
def test_the_sample_credit_waits_for_legal_then_a_manager_and_is_paid_once(api, cli, tmp_path):
    case = "/cases/xr500"
    for day in ("day1", "day2"):
        folder = Folder(tmp_path / day, CASES / "xr500" / day)
        folder.without(*(file.name for file in folder.path.iterdir() if file.suffix in (".jpg", ".mp3")))

    def analyze(day):
        cli("analyze", day, "--case", "xr500", "--out", "out")

    analyze("day1")
    assert refused_credit(api.agent, case, 1200) == "exclusion_pending"
    assert [item["subject"] for item in api.legal.get("/escalations")["items"]] == ["non_authorized_channel"]
    position = api.position
    analyze("day1")
    assert api.position == position

    analyze("day2")
    assert api.legal.get("/escalations")["items"] == []
    request = credit(api.agent, case, 1200)
    assert (request["status"], paid(request)) == ("escalated", [("TK-004", "600.00"), ("TK-006", "600.00")])
    approve(api.manager, case, request)
    issue(api.agent, case, request)
    account = api.agent.get(case)["account_id"]
    assert issued(api, account) == {"USD": "1200.00"}

    other = api.case(account)
    ticket = api.agent.get(f"{case}/tickets/TK-004")
    api.ticket(other, "tk 004", opened_at=ticket["opened_at"], hours=ticket["response_time_h"])
    assert [refused_credit(api.manager, path, 1) for path in (case, other)] == ["nothing_owed"] * 2


def test_a_credit_pays_the_unpaid_breaches_in_order_and_never_more(api, case):
    api.ticket(case, "T-0", opened_at="2026-05-10T09:00:00Z")
    assert refused_credit(api.agent, case, "1200.01") == "exceeds_credit_owed"
    assert refused_credit(api.agent, case, 5, unit="EUR") == "nothing_owed"
    first, second = credit(api.agent, case, 400), credit(api.agent, case, 700)
    assert (first["status"], paid(first)) == ("approved", [("T-0", "400.00")])
    assert paid(second) == [("T-0", "200.00"), ("T-1", "500.00")]
    assert refused_credit(api.agent, case, 101) == "exceeds_credit_owed"
    approve(api.manager, case, second, amount="250")
    assert paid(issue(api.agent, case, second)) == [("T-0", "200.00"), ("T-1", "50.00")]
    api.agent.post(step(case, first, "decline"))
    assert paid(credit(api.agent, case, 950)) == [("T-0", "400.00"), ("T-1", "550.00")]


@sqlite_only
def test_a_credit_may_name_its_breaches(api, case):
    api.ticket(case, "T-0", opened_at="2026-05-10T09:00:00Z")
    assert refused_credit(api.agent, case, 601, breaches=["T-1", "t 1"]) == "exceeds_credit_owed"
    assert paid(credit(api.agent, case, 600, breaches=["t1"])) == [("T-1", "600.00")]
    api.agent.refused(422, f"{case}/compensations", proposal(5, basis="sla_credit", breaches=["T-9"]))


@sqlite_only
def test_a_credit_needs_a_breach_and_confirmed_terms(api):
    account = api.account(terms=None)
    api.ticket(case := api.case(account))
    assert refused_credit(api.agent, case, 5) == "nothing_owed"
    terms = api.agent.post(f"/accounts/{account}/contracts", TERMS)
    assert refused_credit(api.agent, case, 5) == "terms_unconfirmed"
    api.manager.post(f"/accounts/{account}/contracts/{terms['id']}/confirm")
    assert credit(api.agent, case, 5)["status"] == "approved"


@sqlite_only
def test_the_cap_holds_across_cases(api):
    capped = {"clause": "7", "metric": "response", "percent_per_breach": "1", "cap_percent_per_year": "1.5"}
    account = api.account(terms=TERMS | {"credits": [capped]})
    api.ticket(first := api.case(account))
    credit(api.agent, first, 600)
    api.ticket(second := api.case(account), "T-0", opened_at="2026-05-10T09:00:00Z")
    assert refused_credit(api.agent, second, 301) == "exceeds_credit_owed"
    assert paid(credit(api.agent, second, 300)) == [("T-0", "300.00")]


@sqlite_only
@pytest.mark.parametrize("change", ["corrected", "retracted", "excluded", "ruled out"])
def test_a_credit_is_checked_again_at_approval_and_at_issue(api, account, case, change):
    offer, request = credit(api.agent, case, 300), credit(api.agent, case, 300)
    if change == "corrected":
        api.agent.post(f"{case}/tickets/T-1", {"response_time_h": 2} | WHY, method="PATCH")
    elif change == "retracted":
        api.agent.post(f"{case}/tickets/T-1/retract", WHY)
    elif change == "excluded":
        change_channel(api.agent, account, "A market stall")
    else:
        rule(api, case, applies=True)
    code = "exclusion_pending" if change == "excluded" else "credit_no_longer_owed"
    assert api.agent.refused(409, step(case, offer, "issue"))["code"] == code
    assert api.manager.refused(409, decision(case, request), WHY)["code"] == code
    assert issued(api, account) == {}


@sqlite_only
def test_a_cent_of_rounding_does_not_strand_an_approved_credit(api):
    account = api.account(terms=TERMS | {"annual_value": {"amount": "1000.50", "unit": "USD"}})
    api.ticket(case := api.case(account))
    offer = credit(api.agent, case, "10.01")
    api.ticket(case, "T-0", opened_at="2026-05-10T09:00:00Z")
    issue(api.agent, case, offer)
    assert refused_credit(api.agent, case, "10.01") == "exceeds_credit_owed"
    assert credit(api.agent, case, 10)["status"] == "approved"


@sqlite_only
@pytest.mark.parametrize("new_id", ["T-1", "#t 1", "OTHER-9"])
def test_a_paid_ticket_is_not_paid_again_on_another_case_or_under_another_id(api, account, case, new_id):
    set_policy(api, limits={"agent": {"USD": "5000"}})
    issue(api.agent, case, credit(api.agent, case, 600))
    relog(api, case, other := api.case(account), new_id)
    assert refused_credit(api.agent, other, 1) == "nothing_owed"


@sqlite_only
def test_a_credit_escalates_once_a_paid_ticket_has_been_retracted(api, case):
    issue(api.agent, case, credit(api.agent, case, 100))
    relog(api, case, case, "T-2", opened_at="2026-05-20T09:01:00Z")
    assert grounds(credit(api.agent, case, 100)) == ["paid_ticket_retracted"]


@sqlite_only
def test_a_reversed_credit_is_owed_again(api, case):
    offer = credit(api.agent, case, 400)
    issue(api.agent, case, offer)
    api.manager.post(step(case, offer, "reverse"), WHY)
    assert paid(credit(api.agent, case, 600)) == [("T-1", "600.00")]


@sqlite_only
def test_changing_the_channel_does_not_lift_an_exclusion_that_legal_was_asked_about(api, account, case):
    change_channel(api.agent, account, "A market stall")
    change_channel(api.agent, account, "Direct")
    assert refused_credit(api.agent, case, 5) == "exclusion_pending"
    rule(api, case, applies=False)
    assert credit(api.agent, case, 5)["status"] == "approved"


@sqlite_only
def test_changing_the_channel_before_the_ticket_is_logged_escalates(api):
    account = api.account(purchase_channel="A market stall")
    change_channel(api.agent, account, "Direct")
    api.ticket(case := api.case(account))
    assert grounds(credit(api.agent, case, 5)) == ["channel_changed"]


@sqlite_only
@pytest.mark.parametrize("ruled", [False, True])
def test_an_exclusion_follows_a_ticket_even_to_a_case_that_legal_cleared_before(api, account, case, ruled):
    api.agent.post(f"{case}/exclusions", {"exclusion": "non_authorized_channel"} | WHY)
    if ruled:
        rule(api, case, applies=True)
    rule(api, other := api.case(account), applies=False)
    relog(api, case, other)
    assert refused_credit(api.agent, other, 5) == ("nothing_owed" if ruled else "exclusion_pending")
    rule(api, other, applies=False)
    assert credit(api.agent, other, 5)["status"] == "approved"
    assert api.legal.get("/escalations")["items"] == []


@sqlite_only
def test_a_late_claim_escalates_even_if_the_complaint_is_retracted(api):
    account = api.account(terms=TERMS | {"credits": [TERMS["credits"][0] | {"claim_within_days": 3}]})
    api.ticket(case := api.case(account))
    complaint = api.agent.post(f"{case}/messages", {"party": "customer", "text": "You were late."})
    assert grounds(credit(api.agent, case, 5)) == ["late_claim"]
    api.agent.post(f"{case}/messages/{complaint['id']}/retract", WHY)
    assert grounds(credit(api.agent, case, 5)) == ["late_claim"]


@sqlite_only
def test_goodwill_escalates_until_the_credit_has_been_offered(api):
    account = api.account(terms=TERMS | {"annual_value": {"amount": "10000", "unit": "USD"}})
    api.ticket(case := api.case(account))
    credit(api.agent, case, 60)
    assert would_escalate(api.agent, case, 20) == ["sla_credit_first"]
    rest = credit(api.agent, case, 40)
    goodwill = propose(api.agent, case, 20)
    assert goodwill["status"] == "approved"
    api.agent.post(step(case, rest, "withdraw"))
    assert api.agent.refused(409, step(case, goodwill, "issue"))["code"] == "needs_approval"


@sqlite_only
def test_the_past_shows_the_cap_as_it_was_used_then(api):
    capped = {"clause": "7", "metric": "response", "percent_per_breach": "1", "cap_percent_per_year": "1"}
    account = api.account(terms=TERMS | {"credits": [capped]})
    api.ticket(first := api.case(account))
    offer = credit(api.agent, first, 400)
    logged = api.ticket(second := api.case(account), "T-0", opened_at="2026-05-10T09:00:00Z")
    api.agent.post(step(first, offer, "withdraw"))

    def owed(**when):
        return api.agent.get(f"{second}/sla", **when)["rows"][0]["compensation_amount"]

    assert (owed(known_at=logged["position"]), owed()) == ("200.00", "600.00")
